//! An agent's conversation, read in one pass: who said what, and what was written meanwhile.
//!
//! The formats are their makers' own and unstable. A record that cannot be read is counted and
//! passed over; a file in which nobody speaks is an error, since that is how a new dialect looks.

mod actions;
mod builder;
mod checks;
mod claude;
mod codex;
mod commands;
mod gemini;
mod injected;
pub mod locate;
mod open;
mod raw;
mod running;
mod scan;
mod script;
mod stream;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

pub use checks::{CheckRun, TextEdit, WorkStep};
pub use commands::name_of_check;
pub use injected::OWN_TAG;
pub use stream::strings_on_line;
pub use words::{Stem, Words, for_each_stem, redact};

/// A line of the transcript file, from 1.
pub type LineNo = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Cursor,
    Copilot,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(transform = crate::text::schema::may_gain_words)]
pub enum TranscriptFormat {
    #[default]
    Claude,
    Codex,
    GeminiJson,
    GeminiJsonl,
}

#[derive(Debug, Default)]
pub struct Transcript {
    pub path: PathBuf,
    pub format: TranscriptFormat,
    /// The agent's id for the conversation, or else the file's name.
    pub id: String,
    /// Where the agent was started, as its own machine spells it.
    pub cwd: Option<String>,
    pub model: Option<String>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub bytes: u64,
    pub lines: LineNo,
    pub counts: Counts,
    pub files_edited: BTreeSet<String>,
    /// Whether the context was compacted after `counts.context_tokens` was measured.
    pub is_just_compacted: bool,
    /// In the order of their lines, as are the writes.
    pub messages: Vec<Message>,
    pub writes: Vec<Write>,
    /// What the user said in turns that were rewound. It is not redacted yet.
    pub rewound: Vec<String>,
    pub steps: Vec<WorkStep>,
    pub tasks: Vec<AgentTask>,
    /// Calls with no result, and subagents that have not reported.
    pub unfinished: Vec<Unfinished>,
    /// The lines that hold a tool's call or result.
    pub tool_lines: Vec<LineNo>,
    /// Where the agent ran `reflect` or `brief`. What it says next repeats them.
    pub own_runs: Vec<LineNo>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Counts {
    /// What the user typed, less what was injected.
    pub user_turns: usize,
    /// The agent's replies.
    pub assistant_turns: usize,
    /// Its calls of tools.
    pub tool_calls: usize,
    /// Edits that failed.
    pub failed_edit_calls: usize,
    /// How often the context was compacted.
    pub compactions: usize,
    /// In the context at the last reply.
    pub context_tokens: u64,
    /// The most that it held.
    pub peak_context_tokens: u64,
    /// Only Codex states it.
    pub context_window: Option<u64>,
    /// Torn or unreadable lines.
    pub unparseable_lines: usize,
    /// Records of a kind that is not known.
    pub unknown_records: usize,
    /// Lines that are past the limit for one, and were not read.
    pub oversized_lines: usize,
    /// Records that share a line with the one before.
    pub glued_records: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(transform = crate::text::schema::may_gain_words)]
pub enum Voice {
    #[default]
    Prompt,
    /// The user's comment on refusing a tool.
    Rejection,
    /// An option that the user picked from the agent's list.
    Choice,
    /// The user's own answer to the agent's question.
    Answer,
    /// Typed while the agent worked.
    Queued,
    /// The arguments of a slash command.
    Command,
    Agent,
    Subagent,
}

#[derive(Clone, Debug, Default)]
pub struct Message {
    pub line: LineNo,
    pub voice: Voice,
    /// Not redacted yet: pass it through [`redact`] before any of it is cut, shown or stored.
    pub text: String,
    /// The question that a choice or an answer is to.
    pub asked: Option<String>,
    /// For the user's words: an id that is the same in every fork of the conversation.
    pub event: String,
    pub time: Option<Timestamp>,
    pub follows_interrupt: bool,
    /// Whether it is a comment on refusing a tool other than an edit or a plan.
    pub stops_an_action: bool,
    /// A subagent's own file and line, for a report that never reached the main thread.
    pub elsewhere: Option<(PathBuf, LineNo)>,
}

/// A call that put words somewhere, and succeeded.
#[derive(Clone, Debug)]
pub struct Write {
    pub line: LineNo,
    pub target: WriteTarget,
    pub words: Words,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum WriteTarget {
    /// As the agent spelt it.
    File(String),
    /// With the id that git printed, unless it was quiet.
    Commit(Option<String>),
    /// A pull request or an issue, by the address that the tool gave back or else its id.
    Link(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct AgentTask {
    #[serde(skip)]
    pub id: String,
    /// The task.
    pub subject: String,
    /// As the agent left it.
    pub status: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Unfinished {
    /// The line of the transcript, from 1.
    pub line: LineNo,
    /// What was started.
    pub what: String,
}

impl Agent {
    pub const ALL: [Self; 5] =
        [Self::Claude, Self::Codex, Self::Gemini, Self::Cursor, Self::Copilot];

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
            Self::Copilot => "copilot",
        }
    }
}

impl Voice {
    pub fn is_user(self) -> bool {
        !matches!(self, Self::Agent | Self::Subagent)
    }
}

impl Transcript {
    pub fn agent(&self) -> Agent {
        match self.format {
            TranscriptFormat::Claude => Agent::Claude,
            TranscriptFormat::Codex => Agent::Codex,
            TranscriptFormat::GeminiJson | TranscriptFormat::GeminiJsonl => Agent::Gemini,
        }
    }

    /// How many tokens the context holds. Claude's is one of two sizes, and it does not say which.
    pub fn context_window(&self) -> u64 {
        self.counts.context_window.unwrap_or(match self.agent() {
            Agent::Claude | Agent::Codex if self.counts.peak_context_tokens <= 200_000 => 200_000,
            _ => 1_000_000,
        })
    }

    pub fn last_reply(&self) -> Option<&Message> {
        self.messages.iter().rfind(|message| message.voice == Voice::Agent)
    }

    pub fn user_messages(&self) -> impl DoubleEndedIterator<Item = &Message> {
        self.messages.iter().filter(|message| message.voice.is_user())
    }
}
