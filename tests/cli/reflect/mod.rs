//! `git yoke reflect` and the agents' hooks, on conversations that the tests make up.

mod corpus;
mod finding;
mod hooks;
mod install;
mod losses;
mod outdating;
mod reading;
mod remembering;
mod sorters;
mod sorting;
mod writing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const NOON: &str = "2026-03-01T12:00:00Z";

/// A conversation of Claude Code.
#[derive(Clone)]
pub struct Chat {
    id: String,
    cwd: String,
    tokens: u64,
    records: Vec<Value>,
}

impl Chat {
    fn new(repo: &Sandbox) -> Self {
        Self::named(repo, "11111111-aaaa")
    }

    fn named(repo: &Sandbox, id: &str) -> Self {
        let cwd = repo.dir.to_string_lossy().into_owned();
        Self { id: id.into(), cwd, tokens: 1000, records: Vec::new() }
    }

    fn record(mut self, fields: Value) -> Self {
        let uuid = format!("u{}", self.records.len());
        let mut record =
            json!({"uuid": uuid, "sessionId": self.id, "cwd": self.cwd, "timestamp": NOON});
        record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.records.push(record);
        self
    }

    pub fn user(self, words: &str) -> Self {
        self.record(json!({"type": "user", "message": {"role": "user", "content": words}}))
    }

    fn reply(self, block: Value) -> Self {
        let usage = json!({"input_tokens": 1, "cache_read_input_tokens": self.tokens - 1});
        let message = json!({"id": format!("m{}", self.records.len()), "model": "m", "content": [block], "usage": usage});
        self.record(json!({"type": "assistant", "message": message}))
    }

    pub fn agent(self, words: &str) -> Self {
        self.reply(json!({"type": "text", "text": words}))
    }

    fn call(self, tool: &str, input: Value, output: &str, is_error: bool) -> Self {
        let id = format!("t{}", self.records.len());
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error});
        self.reply(json!({"type": "tool_use", "id": id, "name": tool, "input": input}))
            .record(json!({"type": "user", "message": {"content": [result]}}))
    }

    fn write(self, path: &str, content: &str) -> Self {
        let path = Path::new(&self.cwd).join(path);
        self.call("Write", json!({"file_path": path, "content": content}), "ok", false)
    }

    fn shell(self, command: &str, output: &str) -> Self {
        self.call("Bash", json!({"command": command}), output, false)
    }

    /// Enough other talk that what came before is no longer in play.
    fn moves_on(self) -> Self {
        ["run the tests", "push", "continue", "thanks"]
            .iter()
            .fold(self, |chat, order| chat.user(order).agent("Done."))
    }

    pub fn text(&self) -> String {
        lines(&self.records)
    }

    fn save(&self, repo: &Sandbox) -> String {
        repo.write_outside(&format!("{}.jsonl", self.id), self.text())
    }
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn project() -> Sandbox {
    Sandbox::with(&[("README.md", "A shop.\n")])
}

/// A decision that is written (line 1), a side remark (5) and an open question at the end (15).
pub fn usual_chat(repo: &Sandbox) -> Chat {
    let decision = "Prices are stored as integer cents, to avoid rounding.\n";
    repo.write("docs/prices.md", decision);
    Chat::new(repo)
        .user("No, don't use floats: store prices as integer cents instead.")
        .write("docs/prices.md", decision)
        .agent("You're right. Prices are now cents.")
        .user("We should revisit the webhook retry backoff later.")
        .agent("Noted.")
        .moves_on()
        .user("I'm not sure whether refunds belong in the ledger table.")
        .agent("Both work. Shall I give refunds a table of their own?")
}

#[track_caller]
fn reflect(repo: &Sandbox, args: &[&str]) -> Value {
    repo.yoke([&["reflect", "--json"], args].concat()).success().json()
}

fn lines_in(result: &Value, list: &str) -> Vec<u64> {
    result[list].as_array().unwrap().iter().map(|item| item["line"].as_u64().unwrap()).collect()
}

fn record_of(result: &Value) -> String {
    std::fs::read_to_string(result["record"].as_str().unwrap()).unwrap()
}

/// Every file below `dir`, as text.
fn files_in(dir: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for path in std::fs::read_dir(dir).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        match std::fs::read(&path) {
            Ok(bytes) => drop(files.insert(path, String::from_utf8_lossy(&bytes).into_owned())),
            Err(_) => files.extend(files_in(&path)),
        }
    }
    files
}

/// Claude's folder for the sandbox's repository.
fn claude_folder(repo: &Sandbox) -> PathBuf {
    let name = repo.dir.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    repo.outside("home/.claude/projects").join(name)
}

fn evidence(repo: &Sandbox) -> Vec<Value> {
    crate::linted::evidence(repo).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
