//! What got the agent past a missing program or module.

use super::reading::{ReadRun, Step};
use crate::distill::{self, conversations::cure_by};
use crate::evidence::Diagnostic;
use crate::lang::tools::Tool;
use crate::text::regex;
use crate::transcript::name_of_check;

/// More commands than this are a search for the cure, and not the cure.
const MOST_SETUPS: usize = 2;
/// A later check is no longer a try at getting past the obstacle.
const MOST_TRIES: usize = 3;

/// `between` are the steps from the failure to the pass of the same check.
pub fn cure(between: &[Step<'_>]) -> Option<String> {
    let is_manifest =
        regex!(r"(?:package\.json|pyproject\.toml|requirements[\w-]*\.txt|go\.mod|Gemfile)$");
    let mut commands = Vec::new();
    for step in between {
        match step {
            Step::Setup(command) if !commands.contains(command) => commands.push(*command),
            // It was missing because it was new, which will not happen again.
            Step::Edit(edit) if is_manifest.is_match(&edit.path) => return None,
            _ => {}
        }
    }
    // In a monorepo, a package is missing until it is built.
    if let [Step::Check(only)] = between
        && let [build] = &only.run.checks[..]
        && name_of_check(build).is_some_and(|name| name.ends_with("build"))
        && only.has_passed()
    {
        commands.push(build);
    }
    if commands.is_empty() || commands.len() > MOST_SETUPS {
        return None;
    }
    Some(cure_by(&distill::whole_quote(&commands.join(" && "))?))
}

/// What the next checks did to get past the obstacle.
pub fn way_round(error: &Diagnostic, failed: &ReadRun<'_>, later: &[Step<'_>]) -> Option<String> {
    let mut tries = later.iter().take(MOST_TRIES).map_while(|step| match step {
        Step::Check(next) => Some(next),
        _ => None,
    });
    let first = tries.clone().next()?;
    by_another_program(error, failed, first)
        .or_else(|| tries.find_map(|next| by_another_name(error, next)))
}

/// `python3` after `python`, or `bin/lint` after `lint`. It was found, whether or not its work then passed.
fn by_another_name(error: &Diagnostic, next: &ReadRun<'_>) -> Option<String> {
    let missing = error.key.strip_prefix("missing program ")?;
    let is_it = |program: &&str| {
        let is_versioned = program
            .strip_prefix(missing)
            .is_some_and(|version| regex!(r"^[0-9][0-9.]*$").is_match(version));
        is_versioned || program.ends_with(&format!("/{missing}"))
    };
    let found = next.run.checks.iter().filter_map(|check| check.split(' ').next()).find(is_it)?;
    if regex!(r"(?i)not found|no such file").is_match(&next.output) {
        return None;
    }
    Some(format!("use {}", distill::whole_quote(found)?))
}

/// A pass of the same work: `uv run pytest tests` after `python3 -m pytest tests`.
fn by_another_program(
    error: &Diagnostic,
    failed: &ReadRun<'_>,
    next: &ReadRun<'_>,
) -> Option<String> {
    let ([blocked], [passed]) = (&failed.run.checks[..], &next.run.checks[..]) else { return None };
    let work = blocked.split(' ').rfind(|word| !word.starts_with('-'))?;
    let missing = error.key.rsplit(' ').next()?;
    let shares_a_tool =
        blocked.split(' ').any(|word| Tool::named(word).is_some() && passed.contains(word));
    // The last word is not enough: `.` and `test` are the work of any number of tools.
    let is_same_work =
        passed.split(' ').any(|word| word == work) && (passed.contains(missing) || shares_a_tool);
    let is_other_program = blocked.split(' ').next() != passed.split(' ').next();
    if is_same_work && is_other_program && next.has_passed() {
        Some(format!("{} worked instead", distill::whole_quote(passed)?))
    } else {
        None
    }
}
