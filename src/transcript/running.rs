//! Codex's slow commands, which print a part in answer to their own call, and the rest to the calls
//! that poll them.

use std::collections::HashMap;

use super::builder::Builder;
use super::raw::RawJson;
use super::script;
use crate::text::regex;

/// Of what a check printed before it ended.
const MOST_KEPT_BYTES: usize = 1 << 18;

/// By session, by a script's cell, or by the call that is polling one of those.
#[derive(Default)]
pub struct RunningCommands(HashMap<String, RunningCommand>);

struct RunningCommand {
    /// The id of the call that started it.
    call: String,
    printed: String,
}

impl RunningCommands {
    /// `input` is that of the call `id`, as JSON.
    pub fn poll(&mut self, id: &str, input: &str) {
        let names_one = regex!(r#"(session|cell)_id(?:\\")?: ?(?:\\")?([0-9]+)"#);
        if let Some(found) = names_one.captures(input)
            && let Some(command) = self.0.remove(&format!("{} {}", &found[1], &found[2]))
        {
            self.0.insert(id.to_owned(), command);
        }
    }

    /// Ends the call `id`, and the one that it polled, unless their command goes on.
    pub fn answer(&mut self, id: &str, output: &RawJson<'_>, out: &mut Builder) {
        let mut command = RunningCommand { call: id.to_owned(), printed: String::new() };
        if let Some(polled) = self.0.remove(id) {
            out.result(id, true, String::new);
            command = polled;
        }
        let is_a_check = out.is_pending_check(&command.call);
        let (json, text) = (output.json(), || script::plain_output(&output.text()));
        match still_running_as(json, is_a_check) {
            Some(key) if !shows_what_was_made(json) => {
                if is_a_check && command.printed.len() < MOST_KEPT_BYTES {
                    command.printed += &text();
                }
                self.0.insert(key, command);
            }
            _ => out.result(&command.call, !has_failed(json), || command.printed + &text()),
        }
    }
}

/// A commit or an address, which a command can print long before it ends.
fn shows_what_was_made(output: &str) -> bool {
    regex!(r" [0-9a-f]{7,64}\] |/(pull|issues)/[0-9]").is_match(output)
}

/// An output has no flag for failure: it says so near its start, or in metadata at its end.
fn has_failed(output: &str) -> bool {
    let head = &output[..output.floor_char_boundary(200)];
    let tail = &output[output.ceil_char_boundary(output.len().saturating_sub(80))..];
    let at_start = regex!(
        r#"(exited with code|Exit code:) -?[1-9]|"(Script failed|apply_patch verification failed|[a-z_ ]*(rejected|aborted|failed)[ :])"#
    );
    at_start.is_match(head) || regex!(r#"exit_code\\": ?-?[1-9]"#).is_match(tail)
}

/// The session or cell in which a command goes on. A script says so wherever it likes, which is
/// worth a search only for a check.
fn still_running_as(output: &str, is_a_check: bool) -> Option<String> {
    let head = &output[..output.floor_char_boundary(200)];
    if let Some(found) = regex!(r"running with (session|cell) ID ([0-9]+)").captures(head) {
        return Some(format!("{} {}", &found[1], &found[2]));
    }
    if !is_a_check || !head.contains("Script completed") {
        return None;
    }
    let found = regex!(r#"(?:session_id\\":|SESSION_ID=)([0-9]+)"#).captures(output)?;
    Some(format!("session {}", &found[1]))
}
