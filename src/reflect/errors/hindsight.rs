//! What a later conversation shows about the errors of an earlier one.

use std::collections::HashMap;

use jiff::Timestamp;

use super::edits::is_file;
use super::reading::{ReadRun, Step};
use crate::distill::conversations::cure_of;
use crate::distill::rule::ShownFix;
use crate::evidence::{CommandError, ErrorClass};
use crate::text::regex;
use crate::transcript::TextEdit;

/// What one conversation did.
pub struct Hindsight<'a> {
    /// When each command last passed, by its name.
    passes: HashMap<String, Timestamp>,
    /// When each last ran with nothing missing, and with no help to find its program.
    unaided_runs: HashMap<String, Timestamp>,
    /// Each with the time of the last check before it, or else of the first after it.
    edits: Vec<(&'a TextEdit, Timestamp)>,
}

impl<'a> Hindsight<'a> {
    pub fn of(steps: &[Step<'a>], ended: Timestamp) -> Self {
        let time_of = |step: &Step<'_>| match step {
            Step::Check(check) => check.run.time,
            _ => None,
        };
        let mut time = steps.iter().find_map(time_of).unwrap_or(ended);
        let (mut passes, mut unaided_runs, mut edits) =
            (HashMap::new(), HashMap::new(), Vec::new());
        let mut is_set_up = false;
        for step in steps {
            time = time_of(step).unwrap_or(time);
            match step {
                Step::Check(check) if check.run.time.is_some() => {
                    if check.has_passed() {
                        passes.extend(check.names().map(|name| (name, time)));
                    }
                    if !is_set_up && finds_all_by_itself(check) {
                        unaided_runs.extend(check.names().map(|name| (name, time)));
                    }
                }
                Step::Edit(edit) => edits.push((*edit, time)),
                Step::Setup(_) => is_set_up = true,
                _ => {}
            }
        }
        Self { passes, unaided_runs, edits }
    }

    /// The error as it is known now, if that is otherwise.
    pub fn revise(&self, earlier: &CommandError) -> Option<CommandError> {
        let since = |times: &HashMap<String, Timestamp>| {
            times.get(&earlier.command).copied().filter(|time| *time > earlier.until)
        };
        // A later `until` keeps a second reading of its own conversation from undoing this.
        if earlier.class == ErrorClass::Obstacle {
            let until = match &earlier.fix {
                None if !earlier.is_mended => since(&self.passes).or(since(&self.unaided_runs))?,
                // Every new work tree needs the install again.
                Some(_) if cure_of(earlier).is_none() => since(&self.unaided_runs)?,
                _ => return None,
            };
            return Some(CommandError { is_mended: true, fix: None, until, ..earlier.clone() });
        }
        if earlier.is_left && !earlier.may_be_gone {
            let edited = || self.edits_since(earlier).next().map(|(_, time)| time);
            let until = since(&self.passes).or_else(edited)?;
            return Some(CommandError { may_be_gone: true, until, ..earlier.clone() });
        }
        let until = self.reverted_at(earlier)?;
        Some(CommandError { is_mended: false, fix: None, until, ..earlier.clone() })
    }

    /// The later edits of the error's file.
    fn edits_since(
        &self,
        earlier: &CommandError,
    ) -> impl Iterator<Item = (&'a TextEdit, Timestamp)> {
        self.edits.iter().copied().filter(|(edit, time)| {
            *time > earlier.until && earlier.paths.iter().any(|path| is_file(edit, path))
        })
    }

    /// When an edit put back the code that the error's fix had replaced.
    fn reverted_at(&self, earlier: &CommandError) -> Option<Timestamp> {
        let lesson = format!(": {}", earlier.fix.as_ref()?);
        let ShownFix { old, new, .. } = ShownFix::of(&lesson)?;
        let [faulty, fixed] = [old, new].map(|code| code.trim_matches('…'));
        // What was only removed may come back for a new reason.
        if fixed.is_empty() {
            return None;
        }
        let reverts = |edit: &TextEdit| {
            let Some((before, after)) = &edit.change else { return false };
            before.matches(fixed).count() > after.matches(fixed).count()
                && before.matches(faulty).count() < after.matches(faulty).count()
        };
        self.edits_since(earlier).find(|(edit, _)| reverts(edit)).map(|(_, time)| time)
    }
}

/// Whether its programs ran under their plain names. Their work may still have failed.
fn finds_all_by_itself(check: &ReadRun<'_>) -> bool {
    let lacks_something = regex!(r"(?i)not found|no such|no module|cannot find|not installed");
    let has_run =
        check.has_passed() || check.run.checks.len() == 1 && check.output.lines().count() > 5;
    has_run
        && !check.run.checks.iter().any(|command| command.starts_with(['/', '~', '$']))
        && !check.errors.iter().any(|error| error.key.starts_with("missing "))
        && !lacks_something.is_match(&check.output)
}
