//! The built-in distiller: what a failure and its fix teach, with no model.

mod advice;
mod bullet;
pub mod conversations;
#[cfg(test)]
mod corpus;
mod edit;
pub mod first_red;
mod fix;
pub mod later_state;
pub mod mask;
mod nearby;
mod never;
pub mod rule;
#[cfg(test)]
mod tests;
mod whole;

use std::collections::HashSet;

use indexmap::IndexMap;

pub use advice::{Advice, Repair};
pub use bullet::{as_printed, without_citation};
pub use edit::whole_quote;
pub use never::{suppression, teaches_nothing};

use crate::check::diagnostics::as_key;
use crate::evidence::{Diagnostic, ErrorClass};
use crate::git::RepoPath;
use fix::Basis;

const MOST_LESSONS: usize = 5;

/// Advice for each distinct error that is worth a lesson, what the project demands first.
pub fn from_repair(repair: &Repair) -> Vec<Advice> {
    let cured = repair.diagnostics.iter().filter(|error| !repair.passing_keys.contains(&error.key));
    let advised = by_key(cured).filter_map(|same| advise(&same, repair));
    let (faults, rules): (Vec<_>, Vec<_>) = advised.partition(|(_, advice)| {
        matches!(advice.class, ErrorClass::Compile | ErrorClass::Exception | ErrorClass::Assertion)
    });
    let rules = rules.into_iter().map(|(_, advice)| advice);
    rules.chain(without_knock_ons(faults)).take(MOST_LESSONS).collect()
}

/// The fix of one error as code, if these hunks show it whole.
pub fn shown_fix(error: &Diagnostic, repair: &Repair) -> Option<String> {
    let fix = fix::find(error, repair)?;
    if fix.basis <= Basis::HunkNearby { Some(fix.text) } else { None }
}

/// One fault breaks many tests. Where the fix is at one error's own place, the errors that it
/// cured from afar only followed from that one; and one fix from afar is told once.
fn without_knock_ons(faults: Vec<(Basis, Advice)>) -> Vec<Advice> {
    let has_root = faults.iter().any(|(basis, _)| *basis <= Basis::HunkNearby);
    let mut told = HashSet::new();
    let is_own_lesson = |(basis, advice): &(Basis, Advice)| {
        *basis <= Basis::Help || !has_root && told.insert(advice.fix.clone())
    };
    faults.into_iter().filter(is_own_lesson).map(|(_, advice)| advice).collect()
}

/// Advice for a check that both failed and passed on the same content.
pub fn from_flake(diagnostics: &[Diagnostic]) -> Vec<Advice> {
    let obstacles = diagnostics.iter().filter(|error| error.class == ErrorClass::Obstacle);
    let obstacles = by_key(obstacles)
        .filter_map(|same| Some(advice(same.first()?, &same, fix::fixed(same.first()?))));
    let obstacles: Vec<_> = obstacles.take(MOST_LESSONS).collect();
    if !obstacles.is_empty() {
        return obstacles;
    }
    let flake = |key: &str, name: &str, paths| Advice {
        class: ErrorClass::Flake,
        key: as_key(&format!("flaky {key}")),
        pattern: format!("flaky {name}"),
        fix: "failed and passed on the same content; rerun before changing code".into(),
        paths,
    };
    let named: Vec<_> = by_key(diagnostics.iter())
        .filter_map(|same| Some(flake(&same.first()?.key, &same.first()?.title, paths(&same))))
        .collect();
    // When much fails at once, the check is at fault and not any one test.
    if (1..=3).contains(&named.len()) { named } else { vec![flake("check", "check", Vec::new())] }
}

fn by_key<'a>(
    errors: impl Iterator<Item = &'a Diagnostic>,
) -> impl Iterator<Item = Vec<&'a Diagnostic>> {
    let mut groups: IndexMap<&str, Vec<_>> = IndexMap::new();
    errors.for_each(|error| groups.entry(&error.key).or_default().push(error));
    groups.into_values()
}

/// `same` are the reports of one error. The one with the clearest fix speaks for all.
fn advise(same: &[&Diagnostic], repair: &Repair) -> Option<(Basis, Advice)> {
    let honest = same.iter().filter(|error| !teaches_nothing(error, repair.hunks));
    let fixes = honest.filter_map(|error| Some((error, fix::find(error, repair)?)));
    let (error, fix) = fixes.min_by_key(|(_, fix)| (fix.basis, fix.text.len()))?;
    let mut advice = advice(error, same, fix.text);
    if error.class == ErrorClass::Assertion {
        match (repair.earlier_repairs)(&error.key) {
            0 => return None,
            1 => advice.pattern.push_str(" broke twice"),
            earlier => {
                advice.pattern.push_str(&format!(" broke {} times", earlier.saturating_add(1)))
            }
        }
    }
    Some((fix.basis, advice))
}

fn advice(error: &Diagnostic, same: &[&Diagnostic], fix: String) -> Advice {
    let (key, pattern) = (error.key.clone(), error.title.clone());
    Advice { class: error.class, key, pattern, fix, paths: paths(same) }
}

fn paths(same: &[&Diagnostic]) -> Vec<RepoPath> {
    let mut paths: Vec<_> =
        same.iter().filter_map(|error| Some(error.place.as_ref()?.path.clone())).collect();
    paths.sort();
    paths.dedup();
    paths
}
