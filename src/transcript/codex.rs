//! Codex: `{timestamp, type, payload}` on each line.
//!
//! The user's words are in events, which have two dialects. Response items repeat them among
//! injected text, and are believed only in a file that has no such events.

use serde::Deserialize;
use serde_json::Value;

use super::actions::{ToolAction, added_words};
use super::builder::{Builder, RecordReader};
use super::checks::edits_of_patch;
use super::injected::element;
use super::raw::{AnyShape, RawJson};
use super::running::RunningCommands;
use super::scan;
use super::{LineNo, TranscriptFormat, Voice};
use crate::text::regex;

const KINDS: &[&str] =
    &["session_meta", "turn_context", "response_item", "event_msg", "compacted", "world_state"];
/// The lines of a file from before September 2025, which has no envelope.
const BARE_KINDS: &[&str] = &["message", "function_call", "function_call_output", "reasoning"];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct CodexRecord<'a> {
    r#type: RawJson<'a>,
    timestamp: RawJson<'a>,
    payload: AnyShape<CodexPayload<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct CodexPayload<'a> {
    r#type: RawJson<'a>,
    id: RawJson<'a>,
    cwd: RawJson<'a>,
    model: RawJson<'a>,
    role: RawJson<'a>,
    message: RawJson<'a>,
    content: RawJson<'a>,
    item: RawJson<'a>,
    info: RawJson<'a>,
    name: RawJson<'a>,
    call_id: RawJson<'a>,
    arguments: RawJson<'a>,
    input: RawJson<'a>,
    output: RawJson<'a>,
    success: RawJson<'a>,
    status: RawJson<'a>,
    num_turns: RawJson<'a>,
    changes: RawJson<'a>,
}

#[derive(Default)]
struct Codex {
    cwd: String,
    /// It is a subagent's conversation, whose prompts another agent wrote.
    is_delegated: bool,
    has_user_events: bool,
    user_items: Vec<(LineNo, String)>,
    running: RunningCommands,
}

pub fn recognise(record: &Value) -> Option<Box<dyn RecordReader>> {
    let kind = record["type"].as_str()?;
    let is_bare = kind == "message" && record["content"][0]["type"] == "input_text";
    let is_codex = KINDS.contains(&kind) && record["payload"].is_object() || is_bare;
    let is_delegated = record["payload"]["source"].get("subagent").is_some();
    if is_codex { Some(Box::new(Codex { is_delegated, ..Codex::default() })) } else { None }
}

impl RecordReader for Codex {
    fn take(&mut self, json: &str, out: &mut Builder) -> Option<usize> {
        let (record, length) = scan::first::<CodexRecord<'_>>(json)?;
        out.at_time(record.timestamp.name());
        match (record.r#type.name(), record.payload) {
            (kind @ ("session_meta" | "turn_context"), AnyShape::One(payload)) => {
                self.cwd = payload.cwd.text();
                let id = if kind == "session_meta" { payload.id.name() } else { "" };
                out.identify(id, || self.cwd.clone());
                out.model(payload.model.name());
            }
            ("event_msg", AnyShape::One(payload)) => self.event(&payload, out),
            ("response_item", AnyShape::One(payload)) => self.item(&payload, out),
            ("compacted", _) => out.compacted(),
            (kind, _) if BARE_KINDS.contains(&kind) => self.item(&scan::first(json)?.0, out),
            (kind, _) => {
                out.transcript.counts.unknown_records += usize::from(kind != "world_state")
            }
        }
        Some(length)
    }

    fn finish(self: Box<Self>, out: &mut Builder) {
        out.transcript.format = TranscriptFormat::Codex;
        let last = out.line;
        for (line, turn) in self.user_items {
            out.line = line;
            out.user_turn(request_in(&turn));
        }
        out.line = last;
        if self.is_delegated {
            for message in out.transcript.messages.iter_mut().filter(|said| said.voice.is_user()) {
                message.voice = Voice::Agent;
            }
        }
    }
}

impl Codex {
    fn event(&mut self, event: &CodexPayload<'_>, out: &mut Builder) {
        match event.r#type.name() {
            "user_message" => self.user_event(&event.message.text(), out),
            "agent_message" => agent_says(event.message.text(), out),
            "thread_rolled_back" => {
                let prompts =
                    out.transcript.messages.iter().filter(|said| said.voice == Voice::Prompt);
                let first_dropped = prompts.rev().take(event.num_turns.number() as usize).last();
                if let Some(line) = first_dropped.map(|prompt| prompt.line) {
                    out.rewind_to(line - 1);
                }
            }
            "turn_aborted" => out.was_interrupted = true,
            "patch_apply_end" if event.success.is_true() => self.changes(event, out),
            "token_count" => {
                let info = event.info.value();
                out.context_tokens(info["last_token_usage"]["total_tokens"].as_u64().unwrap_or(0));
                let window = &mut out.transcript.counts.context_window;
                *window = info["model_context_window"].as_u64().or(*window);
            }
            "item_completed" => {
                let item: CodexPayload<'_> = event.item.parse();
                match item.r#type.name() {
                    "UserMessage" => self.user_event(&item.content.text(), out),
                    "AgentMessage" => agent_says(item.content.text(), out),
                    "FileChange" if !matches!(item.status.name(), "failed" | "declined") => {
                        self.changes(&item, out);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn user_event(&mut self, turn: &str, out: &mut Builder) {
        self.has_user_events = true;
        self.user_items.clear();
        out.user_turn(request_in(turn));
    }

    /// Edits as the harness reports them, which includes those made from inside a script.
    fn changes(&self, report: &CodexPayload<'_>, out: &mut Builder) {
        if out.is_pending_edit(report.call_id.name()) {
            return;
        }
        let changes = report.changes.value();
        let by_name = changes.as_object().into_iter().flatten();
        let listed = changes.as_array().into_iter().flatten();
        let listed = listed.filter_map(|change| Some((change["path"].as_str()?, change)));
        for (path, change) in by_name.map(|(path, change)| (path.as_str(), change)).chain(listed) {
            let diff = change["unified_diff"].as_str().or(change["diff"].as_str()).unwrap_or("");
            let added: Vec<_> = diff.lines().filter(|line| line.starts_with('+')).collect();
            let content =
                if change["type"] == "delete" { None } else { change["content"].as_str() };
            let words = added_words(content.unwrap_or(&added.join("\n")));
            out.text_edits(edits_of_patch(diff, path));
            out.edited(out.line, self.absolute(path), words);
        }
    }

    fn item(&mut self, item: &CodexPayload<'_>, out: &mut Builder) {
        match (item.r#type.name(), item.role.name()) {
            ("message", "assistant") => {
                out.transcript.counts.assistant_turns += 1;
                agent_says(item.content.text(), out);
            }
            ("message", "user") => {
                let turn = item.content.text();
                if let Some(notice) = element(&turn, "subagent_notification") {
                    let notice: Value = serde_json::from_str(notice).unwrap_or_default();
                    let id = notice["agent_path"].as_str().or(notice["agent_id"].as_str());
                    let report = notice["status"]["completed"].as_str();
                    out.reported(id.unwrap_or(""), report.unwrap_or(""));
                } else if !self.has_user_events {
                    self.user_items.push((out.line, turn));
                }
            }
            ("function_call" | "custom_tool_call", _) => {
                let mut action = ToolAction::of(item.name.name(), || {
                    serde_json::from_str(&item.arguments.text())
                        .unwrap_or_else(|_| item.input.value())
                });
                action.edits.iter_mut().for_each(|(path, _)| *path = self.absolute(path));
                match item.name.name() {
                    "write_stdin" | "wait" => {
                        self.running.poll(item.call_id.name(), item.arguments.json())
                    }
                    "exec" => self.running.poll(item.call_id.name(), item.input.json()),
                    _ => {}
                }
                out.call(item.call_id.name(), item.name.name(), action);
            }
            ("function_call_output" | "custom_tool_call_output", _) => {
                if item.output.json().starts_with(r#""{\"status\":{"#) {
                    waited_for(&item.output.text(), out);
                }
                self.running.answer(item.call_id.name(), &item.output, out);
            }
            _ => {}
        }
    }

    fn absolute(&self, path: &str) -> String {
        if self.cwd.is_empty() || regex!(r"^(/|[A-Za-z]:[/\\])").is_match(path) {
            return path.to_owned();
        }
        let separator = if self.cwd.contains('\\') { '\\' } else { '/' };
        format!("{}{separator}{}", self.cwd, path.trim_start_matches("./"))
    }
}

/// The editor and the app put open files, selections and attachments before the prompt.
fn request_in(turn: &str) -> &str {
    match regex!(r"(?m)^#+ My request(?: for \w+)?:").find_iter(turn).last() {
        Some(heading) if turn.trim_start().starts_with('#') => &turn[heading.end()..],
        _ => turn,
    }
}

/// The event and the response item carry the same reply, in either order.
fn agent_says(reply: String, out: &mut Builder) {
    if out.transcript.messages.last().is_none_or(|last| last.text != reply) {
        out.say(Voice::Agent, reply);
    }
}

/// The result of `wait_agent`: the state of each subagent, by its id.
fn waited_for(output: &str, out: &mut Builder) {
    let output: Value = serde_json::from_str(output).unwrap_or_default();
    for (id, state) in output["status"].as_object().into_iter().flatten() {
        if let Some(report) = state["completed"].as_str() {
            out.reported(id, report);
        }
    }
}
