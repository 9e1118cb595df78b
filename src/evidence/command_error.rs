//! An error of a check that an agent ran by itself. This is a stored format: add optional fields,
//! change none.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ErrorClass, Kind, Record};
use crate::git::RepoPath;

/// The first time that one conversation, the record's context, met one error. It is always private.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandError {
    /// The same in every fork of the conversation. A later record of one event says more.
    pub event: String,
    /// The part of the command that checks, such as `npm run lint`.
    pub command: String,
    pub class: ErrorClass,
    pub key: String,
    pub title: String,
    pub help: Option<String>,
    pub paths: Vec<RepoPath>,
    /// Whether a true fix followed.
    pub is_mended: bool,
    /// Whether the conversation saw it, and went on without touching its file.
    #[serde(default)]
    pub is_left: bool,
    /// Whether it was left, and a later conversation then passed its command or edited its file.
    #[serde(default)]
    pub may_be_gone: bool,
    /// Whether the conversation had not edited its file before any report, and did not mend it.
    #[serde(default)]
    pub is_in_old_code: bool,
    /// The fix, if it can be shown whole.
    pub fix: Option<String>,
    /// When the error was printed.
    pub at: Timestamp,
    /// When the conversation had got to as it was read.
    pub until: Timestamp,
}

impl CommandError {
    /// How many records everyday commands look back over.
    pub const WINDOW: usize = 2000;
    /// The `command` where any of several could have reported the error.
    pub const SOME_CHECK: &str = "check";
}

impl Record<CommandError> {
    /// Whether a hook or `git yoke check` that met this error, in that context and at that time,
    /// saw the same failure.
    pub fn was_also_seen(&self, context: Option<&str>, time: Timestamp) -> bool {
        if context.is_some() {
            context == self.context.as_deref()
        } else {
            (self.at..=self.until).contains(&time)
        }
    }
}

impl Kind for CommandError {
    const NAME: &'static str = "command-error";
}
