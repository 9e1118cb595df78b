//! What the errors of agents' own commands teach, taken over all conversations.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::rule::is_about_one_name;
use crate::check::diagnostics::constant_part;
use crate::evidence::{CommandError, ErrorClass, Record};
use crate::lang::paths::{is_code, is_prose};
use crate::text::regex;

/// A compiler's error with no fix to show must have been made and mended this often.
const ALIKE_WITH_NO_FIX: usize = 3;
/// A title of so many bytes says what is wrong.
const WHOLE_ENOUGH: usize = 50;
const CURE_ENDS: &str = " first";

/// One error, with a record for each conversation that met it, oldest first.
pub struct Reports<'a> {
    pub events: Vec<&'a Record<CommandError>>,
    /// The one that says most.
    pub best: &'a Record<CommandError>,
}

/// The fix of an obstacle that a command took away.
pub fn cure_by(quoted_command: &str) -> String {
    format!("run {quoted_command}{CURE_ENDS}")
}

/// The fix that [`cure_by`] made, less the flags, since one install is much like another.
pub fn cure_of(error: &CommandError) -> Option<&str> {
    let fix = error.fix.as_deref()?;
    if error.class != ErrorClass::Obstacle || !fix.ends_with(CURE_ENDS) {
        return None;
    }
    Some(&fix[..fix.find(" -").or(fix.rfind('`'))?])
}

/// What its lesson is known by.
pub fn cause_of(error: &CommandError) -> &str {
    cure_of(error).unwrap_or(&error.key)
}

/// `records` are oldest first.
pub fn by_error(records: &[Record<CommandError>]) -> Vec<Reports<'_>> {
    let mut by_key = IndexMap::<&str, IndexMap<&str, &Record<CommandError>>>::new();
    for record in records {
        by_key.entry(&record.key).or_default().insert(&record.event, record);
    }
    let all = by_key.into_values().filter_map(|events| Reports::of(events.into_values().collect()));
    // A work tree with nothing installed lacks another module each time, and has one cure.
    let mut by_cause = IndexMap::<&str, Vec<_>>::new();
    for Reports { events, best } in all {
        let known: &mut Vec<&Record<CommandError>> = by_cause.entry(cause_of(best)).or_default();
        let earlier: Vec<_> = known.iter().map(|event| event.context.clone()).collect();
        known.extend(events.into_iter().filter(|event| !earlier.contains(&event.context)));
    }
    let mut all: Vec<_> = by_cause.into_values().filter_map(Reports::of).collect();
    // Output that was cut short may have lost the name of a rule that is known from another run.
    let named = all.iter().map(|reports| reports.best).filter(|best| has_code(best));
    let messages: HashSet<_> =
        named.filter_map(|best| Some(constant_part(best.title.rsplit_once(" (")?.0))).collect();
    all.retain(|Reports { best, .. }| {
        has_code(best) || !messages.contains(&constant_part(&best.title))
    });
    all
}

impl<'a> Reports<'a> {
    fn of(mut events: Vec<&'a Record<CommandError>>) -> Option<Self> {
        events.sort_by_key(|event| event.at);
        let worth = |event: &&&Record<CommandError>| {
            // A terminal may have cut the others short.
            let length = event.title.len().min(WHOLE_ENOUGH);
            (event.fix.is_some(), has_message(event), event.is_mended, length)
        };
        let best = *events.iter().max_by_key(worth)?;
        Some(Self { events, best })
    }

    /// A command that is known to report it.
    pub fn command(&self) -> &str {
        let mut commands = self.events.iter().chain([&self.best]).map(|event| &event.data.command);
        commands.rfind(|command| *command != CommandError::SOME_CHECK).unwrap_or(&self.best.command)
    }

    /// Whether it is a lint that conversations see, and mostly leave.
    pub fn is_tolerated(&self) -> bool {
        let left = self.count(|event| event.is_left);
        self.best.class == ErrorClass::Lint
            && self.best.fix.is_none()
            && left >= 2
            && 2 * left > self.events.len()
            && left > self.count(|event| event.is_mended)
    }

    /// The lesson, if the error is worth one.
    pub fn words(&self) -> Option<String> {
        if !self.is_worth_telling() {
            return None;
        }
        let best = self.best;
        // A linter's hint is a guess, and whoever mended the error may well have done otherwise.
        let is_mended = self.count(|event| event.is_mended) > 0;
        let hint = if best.class == ErrorClass::Format {
            // Where some ran `cargo +nightly fmt`, that is the one that the project needs.
            self.events
                .iter()
                .filter_map(|event| event.help.as_ref())
                .max_by_key(|help| help.contains(" +"))
        } else {
            best.help.as_ref().filter(|_| !is_mended)
        };
        let mut words = if has_message(best) { best.title.clone() } else { best.key.clone() };
        let has_other_titles = self.count(|event| event.title != best.title) > 0;
        if self.events.iter().any(|event| event.key != best.key) {
            words = format!(
                "various things are missing, such as {}",
                words.trim_start_matches("missing ")
            );
        } else if self.events.iter().any(|event| rule_within(event) != rule_within(best)) {
            words = format!("various rules of {}, such as {words}", best.key);
        } else if is_about_unused_code(best) && has_other_titles && !self.is_tolerated() {
            // The name is one conversation's, and may be in use by now.
            words = format!("leave no unused code. One case was {words}");
        }
        if !words.contains(&best.key) && has_code(best) {
            words += &format!(" ({})", best.key);
        }
        if self.is_tolerated() {
            words += ": keeps being reported, and is often left unfixed";
            // One file's old fault says nothing of what new code may do.
            let left = self.events.iter().filter(|event| event.is_left);
            let paths: HashSet<_> = left.flat_map(|event| &event.paths).collect();
            if let [path] = Vec::from_iter(paths)[..] {
                words += &format!(" in {path}");
            }
        } else if let Some(advice) = best.fix.as_ref().or(hint) {
            words += &format!(": {advice}");
        } else if best.class == ErrorClass::Obstacle {
            words += ": it keeps stopping this command";
        }
        Some(words)
    }

    pub fn count(&self, is_so: impl Fn(&CommandError) -> bool) -> usize {
        self.events.iter().filter(|event| is_so(event)).count()
    }

    fn is_worth_telling(&self) -> bool {
        let (best, recurs) = (self.best, self.events.len() >= 2);
        match best.class {
            // It says what this project demands, unless it is a leftover of one edit.
            ErrorClass::Lint => {
                let is_in_code = best.paths.iter().any(|path| is_code(path) || is_prose(path));
                let is_clear = has_message(best) && !is_about_one_name(&best.title);
                recurs || best.is_mended && is_in_code && is_clear
            }
            // Once may be a formatter or a program that the project does not use.
            ErrorClass::Format => recurs,
            // With no cure, it is of help only if it stays, and names its command and what is
            // missing. An agent's own sandbox often refuses a connection.
            ErrorClass::Obstacle => {
                let is_clear =
                    best.command != CommandError::SOME_CHECK && best.key.starts_with("missing");
                // A module is often missing only on one branch, or for a day.
                let needed = if best.key.starts_with("missing module") { 3 } else { 2 };
                let since_last_gone = self.events.iter().rev().take_while(|event| !event.is_mended);
                let stays = since_last_gone.count() >= needed;
                recurs && (best.fix.is_some() || is_clear && stays)
            }
            ErrorClass::Compile if is_of_strict_settings(&best.key) => recurs && best.is_mended,
            // One code or type stands for many faults, most of them the noise of work in progress.
            ErrorClass::Compile | ErrorClass::Other | ErrorClass::Exception => {
                let alike = self.count(|event| event.title == best.title);
                let made_anew = self.count(|event| event.title == best.title && event.is_mended);
                let is_a_habit = best.fix.is_some() && alike >= 2 || made_anew >= ALIKE_WITH_NO_FIX;
                let says_what = if best.class == ErrorClass::Exception {
                    best.fix.is_some()
                } else {
                    has_code(best) && best.title.split(' ').count() > 3
                };
                is_a_habit && 2 * alike > self.events.len() && says_what
            }
            ErrorClass::Slip | ErrorClass::Flake | ErrorClass::Assertion => false,
        }
    }
}

/// Whether a type checker reports it only where a project asks, which makes it a lint in all but name.
fn is_of_strict_settings(key: &str) -> bool {
    regex!(
        r"(?x)^(?: no-untyped-(?:def|call) | no-any-return | type-arg | unused-ignore | redundant-cast
          | explicit-override | TS(?:1484|2375|2379|4111|4114|6133|6192|6196) )$"
    )
    .is_match(key)
}

pub fn is_about_unused_code(error: &CommandError) -> bool {
    regex!(r"(?i)\bunused\b|ineffectual|never (?:used|read|constructed)").is_match(&error.title)
        && !regex!(r"directive|Redefinition").is_match(&error.title)
        && rule_within(error).is_none()
}

/// One of golangci-lint's linters may have many rules, and begins a message with the one that failed.
fn rule_within(error: &CommandError) -> Option<&str> {
    Some(regex!(r"^([\w-]+): .* \([a-z]+\)$").captures(&error.title)?.get(1)?.as_str())
}

/// Whether the tool knows the error by a code or a rule's name.
fn has_code(error: &CommandError) -> bool {
    error.key.is_ascii() && !error.key.contains(' ')
}

/// Output that went through `grep` may hold only the rule's name.
fn has_message(error: &CommandError) -> bool {
    let message = error.title.replace(&error.key, "");
    message.contains(char::is_alphabetic) || !has_code(error)
}
