//! The checks that an agent runs by itself, and the edits that it makes between them.

use jiff::Timestamp;

use super::commands;
use crate::text::regex;

/// Of each end of a command's output.
const OUTPUT_END_BYTES: usize = 24 << 10;
/// A longer edit is a rewrite, of which only the path is kept.
const MOST_EDIT_BYTES: usize = 8 << 10;

/// In the order in which they happened.
#[derive(Clone, Debug)]
pub enum WorkStep {
    Check(CheckRun),
    Edit(TextEdit),
    /// A command that installs something or chooses the tools. It is not redacted yet.
    Setup(String),
    /// The files were put aside or taken from another commit.
    OtherWork,
}

#[derive(Clone, Debug, Default)]
pub struct CheckRun {
    /// The same in every fork of the conversation.
    pub event: String,
    pub time: Option<Timestamp>,
    /// The parts of its command that check something.
    pub checks: Vec<String>,
    /// Where it ran, as the agent spelt it, if the command says.
    pub folder: Option<String>,
    /// No failure would show for certain: all but its last lines were thrown away, or a script kept
    /// its exit code back.
    pub must_say_it_passed: bool,
    /// The exit code says so. One that says otherwise may be that of `tail`.
    pub has_failed: bool,
    /// Not redacted yet. Empty where the command surely passed.
    pub output: String,
}

#[derive(Clone, Debug, Default)]
pub struct TextEdit {
    /// As the agent spelt it.
    pub path: String,
    /// The text before and after, not redacted yet. `None` for a whole file or a long edit.
    pub change: Option<(String, String)>,
}

impl TextEdit {
    pub fn new(path: &str, old: &str, new: &str) -> Self {
        let is_kept = !old.is_empty() && old.len() + new.len() <= MOST_EDIT_BYTES;
        let change = if is_kept { Some((old.to_owned(), new.to_owned())) } else { None };
        Self { path: path.to_owned(), change }
    }

    pub fn bytes(&self) -> usize {
        self.path.len() + self.change.as_ref().map_or(0, |(old, new)| old.len() + new.len())
    }
}

/// A command that is about to run, and checks something.
#[derive(Clone, Debug)]
pub struct CheckCommand {
    checks: Vec<String>,
    pub folder: Option<String>,
    hides_exit_code: bool,
    shows_only_the_end: bool,
    is_in_a_script: bool,
}

impl CheckCommand {
    pub fn of(command: &str) -> Option<Self> {
        let checks = commands::checks_in(command);
        if checks.is_empty() {
            return None;
        }
        Some(Self {
            checks,
            folder: commands::folder_of(command),
            hides_exit_code: command.trim().contains(['|', ';', '\n']),
            shows_only_the_end: regex!(r"\| *tail -(?:n ?)?[1-3](?:$|[^0-9])").is_match(command),
            is_in_a_script: false,
        })
    }

    pub fn in_a_script(self, folder: Option<String>) -> Self {
        Self { folder: self.folder.or(folder), hides_exit_code: true, is_in_a_script: true, ..self }
    }

    /// `None` if its result is not known, since it went on in the background.
    pub fn ended(
        self,
        is_ok: bool,
        output: &str,
        event: String,
        time: Option<Timestamp>,
    ) -> Option<CheckRun> {
        if regex!(r"^Command (?:running in background|did not complete within)").is_match(output) {
            return None;
        }
        // Codex once wrapped what a command printed.
        let wrapped: serde_json::Value = if output.starts_with("{\"output\"") {
            serde_json::from_str(output).unwrap_or_default()
        } else {
            Default::default()
        };
        let output = wrapped["output"].as_str().unwrap_or(output);
        let says_so = regex!(r"(?m)^(?:Exit [Cc]ode:?|Process exited with code) -?[1-9]");
        let has_failed = !is_ok || says_so.is_match(output);
        let must_say_it_passed =
            self.shows_only_the_end || self.is_in_a_script && !output.contains("Exit code 0");
        let output =
            if has_failed || self.hides_exit_code { ends_of(output) } else { String::new() };
        let Self { checks, folder, .. } = self;
        Some(CheckRun { event, time, checks, folder, must_say_it_passed, has_failed, output })
    }
}

/// Cut at line ends, since half a secret would not be recognised later.
fn ends_of(output: &str) -> String {
    if output.len() <= 2 * OUTPUT_END_BYTES {
        return output.to_owned();
    }
    let head = &output[..output.floor_char_boundary(OUTPUT_END_BYTES)];
    let tail = &output[output.ceil_char_boundary(output.len() - OUTPUT_END_BYTES)..];
    let head = head.rsplit_once('\n').map_or("", |(lines, _)| lines);
    format!("{head}\n{}", tail.split_once('\n').map_or("", |(_, lines)| lines))
}

/// The edits of a patch, in Codex's format or as a unified diff of the file `path`.
pub fn edits_of_patch(patch: &str, path: &str) -> Vec<TextEdit> {
    let (mut edits, mut path) = (Vec::new(), path);
    let (mut old, mut new) = (String::new(), String::new());
    for line in patch.lines().chain(["@@"]) {
        if line.starts_with("@@") || line.starts_with("*** ") {
            if old != new {
                edits.push(TextEdit::new(path, &old, &new));
            }
            (old, new) = Default::default();
            path = line.split_once(" File: ").map_or(path, |(_, named)| named.trim());
        } else if let Some((sign, code)) = line.split_at_checked(1) {
            if sign != "+" {
                old.extend([code, "\n"]);
            }
            if sign != "-" {
                new.extend([code, "\n"]);
            }
        }
    }
    edits
}
