//! Whether the edits after a failed command mended its error, and which of them did.

use bstr::ByteSlice;

use super::edits::{hunks_of, is_file, is_plain_edit_of, is_undone_by, line_in};
use super::obstacles;
use super::reading::{ReadRun, Step, checks_for};
use crate::distill::{self, Repair};
use crate::evidence::{Diagnostic, ErrorClass, Place};
use crate::lang::paths;
use crate::text::regex;
use crate::transcript::TextEdit;

/// A pass that comes more steps than this after a failure is of other work.
const REACH: usize = 40;

pub struct Mending {
    /// `None` if it cannot be shown whole.
    pub fix: Option<String>,
}

/// Whether the `later` steps neither edit the error's file nor show its check passing.
pub fn is_left(error: &Diagnostic, failed: &ReadRun<'_>, later: &[Step<'_>]) -> bool {
    let Some(place) = &error.place else { return false };
    let checks = checks_for(error, failed.run);
    !later.iter().take(REACH).any(|step| match step {
        Step::Edit(edit) => is_file(edit, &place.path),
        Step::Check(next) => {
            let edits_by_itself =
                |check: &String| regex!(r"--(?:fix|write)\b|:fix\b").is_match(check);
            next.reruns(&checks) && next.has_passed() || next.run.checks.iter().any(edits_by_itself)
        }
        Step::Setup(_) | Step::OtherWork => false,
    })
}

/// `earlier` and `later` are the steps around `failed`. It is `None` unless the same check then
/// passed on the same work, with nothing else newly red, and not by a suppression or a weaker test.
pub fn of(
    error: &Diagnostic,
    failed: &ReadRun<'_>,
    earlier: &[Step<'_>],
    later: &[Step<'_>],
) -> Option<Mending> {
    let is_missing = error.class == ErrorClass::Obstacle && error.key.starts_with("missing ");
    if is_missing && let Some(fix) = obstacles::way_round(error, failed, later) {
        return Some(Mending { fix: Some(fix) });
    }
    let (between, after) = later.split_at(next_pass(error, failed, later)?);
    if error.class == ErrorClass::Obstacle {
        return Some(Mending { fix: if is_missing { obstacles::cure(between) } else { None } });
    }
    let last_edit = between.iter().rposition(|step| matches!(step, Step::Edit(_)));
    let red = red_checks(&later[last_edit.map_or(between.len(), |at| at + 1)..]);
    if red.iter().any(|run| !run.errors.is_empty() || last_passed(run, earlier, between)) {
        return None;
    }
    if error.class == ErrorClass::Format {
        return Some(Mending { fix: None });
    }
    let mending = by_edits(error, failed, &edits_in(between), &edits_in(after))?;
    // Nothing shows that those checks were red before the edit.
    Some(if red.is_empty() { mending } else { Mending { fix: None } })
}

/// The place among the `later` steps where the error's check passes.
fn next_pass(error: &Diagnostic, failed: &ReadRun<'_>, later: &[Step<'_>]) -> Option<usize> {
    let checks = checks_for(error, failed.run);
    let is_obstacle = error.class == ErrorClass::Obstacle;
    // What was missing is there once the command runs at all, on whichever files.
    let reruns = |next: &ReadRun<'_>| {
        let is_same = next.reruns(&checks) || is_obstacle && next.runs_the_like_of(&checks);
        is_same && next.is_in_folder_of(failed)
    };
    // After an install, agents often go through the package manager, from the root.
    let reruns_after = |setup: &str, next: &ReadRun<'_>| {
        let is_same = next.runs_the_like_of(&checks) || next.launches(&checks, setup);
        is_obstacle && is_same && (next.is_in_folder_of(failed) || next.is_above(failed))
    };
    let mut last_setup = None;
    for (at, step) in later.iter().take(REACH).enumerate() {
        match step {
            Step::OtherWork => return None,
            Step::Setup(command) => last_setup = Some(*command),
            // The edits so far did not mend it. That later report has the ones that did.
            Step::Check(next) if next.errors.iter().any(|other| is_same(error, other)) => {
                return None;
            }
            Step::Check(next) if next.has_passed() => {
                if reruns(next) || last_setup.is_some_and(|setup| reruns_after(setup, next)) {
                    return Some(at);
                }
                // Another folder was enough, so an install that follows is not the cure.
                if is_obstacle && last_setup.is_none() && next.runs_the_like_of(&checks) {
                    return None;
                }
            }
            _ => {}
        }
    }
    None
}

/// The checks that fail before the work changes again, and do not pass on a second try.
fn red_checks<'a, 'b>(steps: &'a [Step<'b>]) -> Vec<&'a ReadRun<'b>> {
    let mut red = Vec::<&ReadRun<'_>>::new();
    for step in steps.iter().take(REACH) {
        match step {
            // A commit also fails with nothing staged.
            Step::Check(run) if run.run.checks == ["git commit"] && run.errors.is_empty() => {}
            Step::Check(run) if run.has_failed() => red.push(run),
            Step::Check(run) => red.retain(|failed| failed.run.checks != run.run.checks),
            Step::Setup(_) => {}
            Step::Edit(_) | Step::OtherWork => break,
        }
    }
    red
}

/// Whether the same checks passed when they last ran before the last edit.
fn last_passed(run: &ReadRun<'_>, earlier: &[Step<'_>], between: &[Step<'_>]) -> bool {
    let before_edit = between.iter().rev().skip_while(|step| !matches!(step, Step::Edit(_)));
    let last = before_edit.chain(earlier.iter().rev().take(REACH)).find_map(|step| match step {
        Step::Check(other) if other.run.checks == run.run.checks => Some(other),
        _ => None,
    });
    last.is_some_and(ReadRun::has_passed)
}

fn edits_in<'a>(steps: &[Step<'a>]) -> Vec<&'a TextEdit> {
    let edits = steps.iter().take(5 * REACH).filter_map(|step| match step {
        Step::Edit(edit) => Some(*edit),
        _ => None,
    });
    edits.collect()
}

/// `edits` led to the pass, and `later_edits` came after it.
fn by_edits(
    error: &Diagnostic,
    failed: &ReadRun<'_>,
    edits: &[&TextEdit],
    later_edits: &[&TextEdit],
) -> Option<Mending> {
    let place = error.place.as_ref()?;
    // Otherwise the error is as likely to have been filtered out, or mended by someone else.
    let is_in_its_file = matches!(error.class, ErrorClass::Lint | ErrorClass::Compile);
    if is_in_its_file && !edits.iter().any(|edit| is_file(edit, &place.path)) {
        return None;
    }
    let hunks = hunks_of(edits, &place.path);
    let line = line_in(&hunks, error, place, failed);
    let placed = Diagnostic {
        place: Some(Place { path: place.path.clone(), line: line.unwrap_or(0) }),
        ..error.clone()
    };
    let unplaced = Diagnostic { place: None, ..error.clone() };
    let is_dishonest = distill::teaches_nothing(&placed, &hunks)
        || line.is_none() && distill::teaches_nothing(&unplaced, &hunks);
    if edits.is_empty() || is_dishonest {
        return None;
    }
    let can_be_shown = |line: u32| {
        is_plain_edit_of(line, error, &hunks)
            && !later_edits.iter().any(|later| is_undone_by(later, line, &hunks))
    };
    if !line.is_some_and(can_be_shown) {
        return Some(Mending { fix: None });
    }
    let diagnostics = std::slice::from_ref(&placed);
    let repair = Repair { diagnostics, hunks: &hunks, passing_keys: &[], earlier_repairs: &|_| 0 };
    let fix = distill::shown_fix(&placed, &repair);
    // Several lines, joined and cut at both ends, cannot be read.
    let adds_lines =
        hunks.iter().any(|hunk| hunk.added.lines().count() > hunk.removed.lines().count());
    let is_unclear = |fix: &String| adds_lines && regex!("→ `…[^`]*…`$").is_match(fix);
    Some(Mending { fix: fix.filter(|fix| !is_unclear(fix)) })
}

fn is_same(error: &Diagnostic, other: &Diagnostic) -> bool {
    let path = |error: &'_ Diagnostic| error.place.as_ref().map(|place| place.path.clone());
    error.key == other.key && path(error) == path(other)
}

/// Whether the error is in a file that this conversation has just been writing.
pub fn is_in_own_work(error: &Diagnostic, earlier: &[Step<'_>]) -> bool {
    let Some(place) = &error.place else { return false };
    let writes_it =
        |step: &Step<'_>| matches!(step, Step::Edit(edit) if is_file(edit, &place.path));
    earlier.iter().rev().take(5 * REACH).any(writes_it)
}

/// Whether a test fails before its code exists.
pub fn is_in_new_test(error: &Diagnostic, earlier: &[Step<'_>]) -> bool {
    let Some(place) = &error.place else { return false };
    let is_of_a_test = match error.class {
        ErrorClass::Lint | ErrorClass::Format => false,
        _ => paths::is_test(&place.path),
    };
    let is_unwritten = regex!(r"(?i)not ?(?:yet )?implemented").is_match(&error.message);
    is_unwritten || is_of_a_test && is_in_own_work(error, earlier)
}
