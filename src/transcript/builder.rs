//! What the readers of all formats fill in, and the pairing of calls with their results.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::path::Path;

use foldhash::quality::RandomState;
use indexmap::IndexMap;

use super::actions::{TaskChange, ToolAction};
use super::checks::{TextEdit, WorkStep};
use super::injected::{self, is_slash_command};
use super::{
    AgentTask, LineNo, Message, Transcript, Unfinished, Voice, Words, Write, WriteTarget, redact,
};
use crate::text::{self, regex};

/// Once the agents' words have taken this much memory, only the ends of a reply are kept.
const MAX_REPLY_BYTES: usize = 24 << 20;
const REPLY_END: usize = 200;
/// Once checks and edits have taken this much memory, the older half of them goes.
const MAX_STEP_BYTES: usize = 8 << 20;

/// A format that has a record on each line.
pub trait RecordReader {
    /// Reads the record at the start of `json` and returns its length, or `None` if it cannot.
    fn take(&mut self, json: &str, out: &mut Builder) -> Option<usize>;

    fn finish(self: Box<Self>, out: &mut Builder);
}

#[derive(Default)]
pub struct Builder {
    pub transcript: Transcript,
    pub line: LineNo,
    pub was_interrupted: bool,
    /// The id of the record that is being read, where the format has one.
    pub record_id: String,
    last_time: String,
    step_bytes: usize,
    last_prompt: String,
    rewound_prompts: usize,
    reply_bytes: usize,
    pending: IndexMap<String, PendingCall, RandomState>,
    /// Subagents that were started in the background, by their id.
    running: IndexMap<String, Unfinished>,
    seen: HashSet<u64, RandomState>,
    hasher: RandomState,
}

struct PendingCall {
    line: LineNo,
    tool: String,
    action: ToolAction,
}

impl Builder {
    /// Whether this is the first sight of an id. A missing id is always new.
    pub fn is_new(&mut self, kind: &str, id: &str) -> bool {
        id.is_empty() || self.seen.insert(self.hasher.hash_one((kind, id)))
    }

    pub fn at_time(&mut self, time: &str) {
        if self.transcript.started.is_none() {
            self.transcript.started = time.parse().ok();
        }
        if time > self.last_time.as_str() {
            time.clone_into(&mut self.last_time);
        }
    }

    pub fn identify(&mut self, id: &str, cwd: impl FnOnce() -> String) {
        if self.transcript.id.is_empty() {
            id.clone_into(&mut self.transcript.id);
        }
        if self.transcript.cwd.is_none() {
            self.transcript.cwd = Some(cwd()).filter(|cwd| !cwd.is_empty());
        }
    }

    pub fn model(&mut self, model: &str) {
        if !model.is_empty() && self.transcript.model.as_deref() != Some(model) {
            self.transcript.model = Some(model.to_owned());
        }
    }

    pub fn context_tokens(&mut self, tokens: u64) {
        let counts = &mut self.transcript.counts;
        if tokens > 0 {
            self.transcript.is_just_compacted = false;
            counts.context_tokens = tokens;
            counts.peak_context_tokens = counts.peak_context_tokens.max(tokens);
        }
    }

    pub fn compacted(&mut self) {
        self.transcript.counts.compactions += 1;
        self.transcript.is_just_compacted = true;
    }

    /// A turn in the user's role, of which any part may be injected.
    pub fn user_turn(&mut self, turn: &str) {
        self.was_interrupted |= injected::is_interrupt(turn);
        if let Some((voice, words)) = injected::users_part(turn) {
            self.say(voice, words);
        }
    }

    pub fn queued(&mut self, turn: &str) {
        if !is_slash_command(turn)
            && let Some((_, words)) = injected::users_part(turn)
        {
            self.say(Voice::Queued, words);
        }
    }

    pub fn say(&mut self, voice: Voice, mut text: String) -> Option<&mut Message> {
        if text.trim().is_empty() {
            return None;
        }
        if !voice.is_user() {
            if self.reply_bytes > MAX_REPLY_BYTES {
                text = ends_of(&text);
            }
            self.reply_bytes += text.len();
        }
        let follows_interrupt = voice.is_user() && std::mem::take(&mut self.was_interrupted);
        let mut message =
            Message { line: self.line, voice, text, follows_interrupt, ..Message::default() };
        if voice.is_user() {
            (message.event, message.time) =
                (self.event(&message.text), self.last_time.parse().ok());
            self.last_prompt.clone_from(&message.event);
        }
        self.transcript.messages.push(message);
        self.transcript.messages.last_mut()
    }

    /// A fork copies records with their ids and times, so those tell a copy from a repetition.
    fn event(&self, what: &str) -> String {
        let is_undated = self.last_time.is_empty();
        let when = if is_undated { &self.transcript.id } else { &self.last_time };
        // With no UUID, two conversations may have a record alike, but hardly all that led to it.
        let before = if self.record_id.len() >= 32 { "" } else { &self.last_prompt };
        text::digest([&self.record_id, when, before, what])[..32].to_owned()
    }

    /// Takes back what was said after `line`. What was written stays, as it may on disk.
    pub fn rewind_to(&mut self, line: LineNo) {
        let messages = &mut self.transcript.messages;
        let rewound = messages.drain(messages.partition_point(|message| message.line <= line)..);
        for message in rewound.filter(|message| message.voice.is_user()) {
            self.rewound_prompts += usize::from(message.voice == Voice::Prompt);
            self.transcript.rewound.push(message.text);
        }
    }

    pub fn text_edits(&mut self, edits: Vec<TextEdit>) {
        for edit in edits {
            self.step(edit.bytes(), WorkStep::Edit(edit));
        }
    }

    fn step(&mut self, bytes: usize, step: WorkStep) {
        let steps = &mut self.transcript.steps;
        self.step_bytes += bytes + size_of::<WorkStep>();
        if self.step_bytes > MAX_STEP_BYTES {
            steps.drain(..steps.len() / 2);
            self.step_bytes /= 2;
        }
        steps.push(step);
    }

    pub fn call(&mut self, id: &str, tool: &str, action: ToolAction) {
        self.transcript.counts.tool_calls += usize::from(self.is_new("call", id));
        self.begin(id, tool, action);
    }

    /// A call that is not one of the main thread's, and so is not counted.
    pub fn begin(&mut self, id: &str, tool: &str, action: ToolAction) {
        self.transcript.tool_lines.push(self.line);
        if action.runs_reflect {
            self.transcript.own_runs.push(self.line);
        }
        self.pending
            .insert(id.to_owned(), PendingCall { line: self.line, tool: tool.to_owned(), action });
    }

    pub fn pending_tool(&self, id: &str) -> Option<&str> {
        self.pending.get(id).map(|call| call.tool.as_str())
    }

    pub fn is_pending_check(&self, id: &str) -> bool {
        self.pending.get(id).is_some_and(|call| call.action.check.is_some())
    }

    pub fn is_pending_edit(&self, id: &str) -> bool {
        self.pending.get(id).is_some_and(|call| !call.action.edits.is_empty())
    }

    /// The result of a call. `output` is asked for only when it names what was made.
    pub fn result(&mut self, id: &str, is_ok: bool, output: impl FnOnce() -> String) {
        self.transcript.tool_lines.push(self.line);
        let Some(PendingCall { line, action, .. }) = self.pending.swap_remove(id) else { return };
        let output = if action.needs_output() { output() } else { String::new() };
        if action.replaces_the_work {
            self.step(0, WorkStep::OtherWork);
        }
        // A pipe or a script may hide that a setup failed.
        let complains = || {
            regex!(r"(?m)^\W*(?:npm )?(?:error|ERROR|ERR|E:|fatal|Exit code [1-9])")
                .is_match(&output)
        };
        if is_ok && !action.setups.is_empty() && !complains() {
            for setup in action.setups {
                self.step(setup.len(), WorkStep::Setup(setup));
            }
        }
        if let Some(check) = action.check
            && let Some(run) =
                check.ended(is_ok, &output, self.event(id), self.last_time.parse().ok())
        {
            self.step(run.output.len(), WorkStep::Check(run));
        }
        // A commit stands even when a push in the same command failed.
        let made = regex!(r"\[[^\]\n]+ ([0-9a-f]{7,64})\] ").captures(&output);
        if let Some(words) = action.commit
            && (is_ok || made.is_some())
        {
            self.write(line, WriteTarget::Commit(made.map(|made| made[1].to_owned())), words);
        }
        if !is_ok {
            self.transcript.counts.failed_edit_calls += usize::from(!action.edits.is_empty());
            return;
        }
        self.text_edits(action.text_edits);
        for (path, words) in action.edits {
            self.edited(line, path, words);
        }
        for (path, words) in action.redirects {
            self.write(line, WriteTarget::File(path), words);
        }
        // A push prints `pull/new/<branch>`, which is no pull request.
        let link = regex!(
            r"https://[[:word:].-]+/[[:word:]./-]*(pull|issues?|merge_requests|browse)/([A-Za-z]+-)?[0-9]+"
        );
        let link = link.find(&output).map(|link| link.as_str().to_owned()).or(action.ticket);
        if let Some((words, link)) = action.filing.zip(link) {
            self.write(line, WriteTarget::Link(link), words);
        }
        if let Some(change) = action.tasks {
            self.change_tasks(change, &output);
        }
        if let Some(what) = action.delegation {
            self.delegated(Unfinished { line, what: format!("subagent: {what}") }, &output);
        }
    }

    pub fn edited(&mut self, line: LineNo, path: String, words: Words) {
        self.transcript.files_edited.insert(path.clone());
        self.write(line, WriteTarget::File(path), words);
    }

    pub fn write(&mut self, line: LineNo, target: WriteTarget, words: Words) {
        self.transcript.writes.push(Write { line, target, words });
    }

    fn change_tasks(&mut self, change: TaskChange, output: &str) {
        let tasks = &mut self.transcript.tasks;
        match change {
            TaskChange::Replace(all) => *tasks = all,
            TaskChange::Create(subject) => {
                let id = regex!(r"#([[:word:]]+)").captures(output);
                let id = id.map_or((tasks.len() + 1).to_string(), |id| id[1].to_owned());
                tasks.push(AgentTask { id, subject, status: "pending".into() });
            }
            TaskChange::Update { id, status } => {
                if let Some(task) = tasks.iter_mut().rfind(|task| task.id == id) {
                    task.status = status;
                }
            }
        }
    }

    fn delegated(&mut self, subagent: Unfinished, output: &str) {
        let id = regex!(r#"(?:agentId: |"agent_id": ?")([[:word:]-]+)"#).captures(output);
        if output.starts_with('{') || output.starts_with("Async agent launched") {
            let id = id.map_or_else(|| subagent.line.to_string(), |id| id[1].to_owned());
            self.running.insert(id, subagent);
        } else {
            let report = output.split("\nagentId: ").next().unwrap_or(output);
            self.say(Voice::Subagent, injected::without_elements(report));
        }
    }

    /// The report of a subagent that ran in the background.
    pub fn reported(&mut self, id: &str, report: &str) {
        self.running.swap_remove(id);
        if !report.is_empty() && self.is_new(id, report) {
            self.say(Voice::Subagent, report.to_owned());
        }
    }

    pub fn finish(self, path: &Path) -> Transcript {
        let mut transcript = self.transcript;
        transcript.path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        transcript.lines = self.line;
        transcript.ended = self.last_time.parse().ok();
        if transcript.id.is_empty() {
            transcript.id = transcript.path.to_string_lossy().into_owned();
        }
        transcript.id = text::tidy(&transcript.id, 300);
        transcript.messages.sort_by_key(|message| message.line);
        transcript.writes.sort_by_key(|write| write.line);
        drop_repeats_of_queued(&mut transcript.messages);
        let prompts = transcript.messages.iter().filter(|message| message.voice == Voice::Prompt);
        transcript.counts.user_turns = prompts.count() + self.rewound_prompts;
        // An older call with no result was given up.
        let last_word = transcript.messages.last().map_or(0, |message| message.line);
        let calls = self.pending.into_values().filter(|call| call.line >= last_word);
        let calls = calls.map(|call| Unfinished {
            line: call.line,
            what: format!("{} call", text::tidy(&call.tool, 60)),
        });
        transcript.unfinished = calls.chain(self.running.into_values()).collect();
        transcript.unfinished.sort_by_key(|unfinished| unfinished.line);
        transcript
    }
}

/// Words typed mid-turn are logged when they are queued, and often again when they are delivered.
fn drop_repeats_of_queued(messages: &mut Vec<Message>) {
    const DELIVERED_WITHIN: usize = 8;
    let users: Vec<_> = (0..messages.len()).filter(|&at| messages[at].voice.is_user()).collect();
    for (place, &at) in users.iter().enumerate() {
        let mut later = users[place + 1..].iter().take(DELIVERED_WITHIN).map(|&at| &messages[at]);
        let queued = &messages[at];
        if queued.voice == Voice::Queued && later.any(|later| later.text.contains(&queued.text)) {
            messages[at].text.clear();
        }
    }
    messages.retain(|message| !message.text.is_empty());
}

fn ends_of(reply: &str) -> String {
    if reply.len() <= 2 * REPLY_END {
        return reply.to_owned();
    }
    // Half a secret would not be recognised later.
    let reply = redact(reply);
    let head = reply.floor_char_boundary(REPLY_END);
    let tail = reply.ceil_char_boundary(reply.len().saturating_sub(REPLY_END)).max(head);
    format!("{}\n{}", &reply[..head], &reply[tail..])
}
