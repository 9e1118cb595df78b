//! What a later conversation shows about the errors of an earlier one.

use std::collections::HashMap;

use jiff::Timestamp;

use super::edits::is_file;
use super::reading::Step;
use crate::distill::rule::ShownFix;
use crate::evidence::{CommandError, ErrorClass};
use crate::transcript::TextEdit;

/// What one conversation did.
pub struct Hindsight<'a> {
    /// When each command last passed, by its name.
    passes: HashMap<String, Timestamp>,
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
        let (mut passes, mut edits) = (HashMap::new(), Vec::new());
        for step in steps {
            time = time_of(step).unwrap_or(time);
            match step {
                Step::Check(check) if check.run.time.is_some() && check.has_passed() => {
                    passes.extend(check.names().map(|name| (name, time)));
                }
                Step::Edit(edit) => edits.push((*edit, time)),
                _ => {}
            }
        }
        Self { passes, edits }
    }

    /// The error as it is known now, if that is otherwise.
    pub fn revise(&self, earlier: &CommandError) -> Option<CommandError> {
        if earlier.class == ErrorClass::Obstacle {
            let has_passed =
                self.passes.get(&earlier.command).is_some_and(|at| *at > earlier.until);
            if earlier.is_mended || !has_passed {
                return None;
            }
            return Some(CommandError { is_mended: true, ..earlier.clone() });
        }
        // A later `until` keeps a second reading of its own conversation from bringing the fix back.
        let until = self.reverted_at(earlier)?;
        Some(CommandError { is_mended: false, fix: None, until, ..earlier.clone() })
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
            earlier.paths.iter().any(|path| is_file(edit, path))
                && before.matches(fixed).count() > after.matches(fixed).count()
                && before.matches(faulty).count() < after.matches(faulty).count()
        };
        let mut later = self.edits.iter().filter(|(_, time)| *time > earlier.until);
        later.find(|(edit, _)| reverts(edit)).map(|(_, time)| *time)
    }
}
