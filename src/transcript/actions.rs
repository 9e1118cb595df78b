//! What a tool call sets out to do, in terms that all agents share.

use std::collections::HashSet;

use foldhash::fast::RandomState;
use serde_json::Value;

use super::checks::{CheckCommand, TextEdit, edits_of_patch};
use super::raw::strings_in;
use super::{AgentTask, Words, commands, redact, script};
use crate::text::{self, regex};

#[derive(Clone, Debug, Default)]
pub struct ToolAction {
    /// The files given to an edit tool, each with the words that it gains.
    pub edits: Vec<(String, Words)>,
    /// The same, for a shell's redirections.
    pub redirects: Vec<(String, Words)>,
    /// What its edits replace, and with what.
    pub text_edits: Vec<TextEdit>,
    pub check: Option<CheckCommand>,
    /// The parts of its command that install something or choose the tools.
    pub setups: Vec<String>,
    pub replaces_the_work: bool,
    pub commit: Option<Words>,
    /// What it sends to a tracker of issues or pull requests.
    pub filing: Option<Words>,
    /// The issue that it names, for a tracker that answers with no address.
    pub ticket: Option<String>,
    pub tasks: Option<TaskChange>,
    /// What a subagent is asked to do.
    pub delegation: Option<String>,
    pub runs_reflect: bool,
}

#[derive(Clone, Debug)]
pub enum TaskChange {
    Replace(Vec<AgentTask>),
    Create(String),
    Update { id: String, status: String },
}

impl ToolAction {
    /// `input` is called only for a tool that can change something.
    pub fn of(tool: &str, input: impl FnOnce() -> Value) -> Self {
        let nothing = Self::default();
        match tool {
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "write_file" | "replace" => {
                let input = input();
                Self {
                    edits: edit(&input).into_iter().collect(),
                    text_edits: text_edits(&input),
                    ..nothing
                }
            }
            "apply_patch" => {
                let text = strings_in(&input()).join("\n");
                Self { edits: patch(&text), text_edits: edits_of_patch(&text, ""), ..nothing }
            }
            "Bash" | "PowerShell" | "run_shell_command" | "exec_command" | "shell"
            | "shell_command" | "exec" => {
                let input = input();
                let command = input.get("command").or(input.get("cmd")).unwrap_or(&input);
                let command = strings_in(command).join(" ");
                if tool == "exec" && command.contains("tools.") {
                    return Self::of_script(&command);
                }
                let mut action = Self::of_shell(&command);
                if let Some(check) = action.check.as_mut().filter(|check| check.folder.is_none()) {
                    check.folder = input["workdir"].as_str().map(str::to_owned);
                }
                action
            }
            "TodoWrite" | "write_todos" | "update_plan" | "TaskCreate" | "TaskUpdate" => {
                Self { tasks: task_change(tool, &input()), ..nothing }
            }
            "Task" | "Agent" | "spawn_agent" => {
                let what = redact(field(&input(), &["description", "message", "prompt"]));
                Self { delegation: Some(text::tidy(&what, 100)), ..nothing }
            }
            _ if files_something(tool) => {
                let input = input();
                let tracker = tool.rsplit("__").nth(1).unwrap_or(tool);
                let id = field(&input, &["issueId", "issue_id", "issueKey", "id"]);
                let ticket =
                    if id.is_empty() { None } else { Some(format!("{tracker} issue {id}")) };
                Self { filing: Some(Words::of(&strings_in(&input).join("\n"))), ticket, ..nothing }
            }
            _ => nothing,
        }
    }

    pub fn of_shell(command: &str) -> Self {
        let is_a_patch = command.contains("*** Begin Patch");
        Self::writes_of(command).running(if is_a_patch { "" } else { command })
    }

    fn of_script(script: &str) -> Self {
        let mut action = Self::writes_of(script).running(&script::commands_in(script));
        action.check = action.check.map(|check| check.in_a_script(script::folder_in(script)));
        action
    }

    fn running(self, command: &str) -> Self {
        Self {
            check: CheckCommand::of(command),
            setups: commands::setups_in(command),
            replaces_the_work: commands::replaces_the_work(command),
            ..self
        }
    }

    fn writes_of(command: &str) -> Self {
        let mut action = Self::default();
        if !regex!(r"commit|gh |glab |yoke|>|tee |Begin Patch").is_match(command) {
            return action;
        }
        let words_if = |pattern: &regex::Regex| pattern.find(command).map(|_| Words::of(command));
        action.commit = words_if(regex!(r"(?-u:\b)git( -[Cc] \S+)* commit( |$)"));
        action.filing = words_if(regex!(
            r"(?-u:\b)(gh|glab) (pr|mr|issue) (create|edit|comment|note|update|review) "
        ));
        action.runs_reflect = regex!(r"git[ -]yoke (reflect|brief)").is_match(command);
        if command.contains("*** Begin Patch") {
            let text = command.replace(r"\n", "\n");
            (action.redirects, action.text_edits) = (patch(&text), edits_of_patch(&text, ""));
            return action;
        }
        let redirect = regex!(
            r#"(?x) (?-u:\b) (?: (?:cat|echo|printf)\ (?:[^\n|;&]*?[^-=0-9\n])?>>?\ * | tee\ (?:-a\ )? )
               ["']? ( [[:word:]~./-]+ \. [[:alnum:]]+ )"#
        );
        if !is_own_answer(command) {
            let paths = redirect.captures_iter(command).take(8).map(|found| found[1].to_owned());
            action.redirects = paths.map(|path| (path, Words::of(command))).collect();
        }
        action
    }

    pub fn needs_output(&self) -> bool {
        self.commit.is_some()
            || self.check.is_some()
            || !self.setups.is_empty()
            || self.filing.is_some()
            || self.delegation.is_some()
            || matches!(self.tasks, Some(TaskChange::Create(_)))
    }
}

fn field<'a>(input: &'a Value, names: &[&str]) -> &'a str {
    names.iter().find_map(|name| input[name].as_str()).unwrap_or_default()
}

/// A filled-in worksheet quotes everything, and settles nothing.
fn is_own_answer(text: &str) -> bool {
    text.contains("\"at_risk\"") && text.contains("\"quote\"")
}

/// Tools of an issue tracker's MCP server, such as `mcp__linear__create_issue`.
fn files_something(tool: &str) -> bool {
    tool.contains('_')
        && regex!(r"(?i)(create|save|update|add|write).*(issue|ticket|pull|comment)|issue_write")
            .is_match(tool)
}

fn edit(input: &Value) -> Option<(String, Words)> {
    let path = Some(field(input, &["file_path", "notebook_path", "path"]))
        .filter(|path| !path.is_empty())?;
    let mut added = String::new();
    for change in input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice) {
        let old: HashSet<_, RandomState> = field(change, &["old_string"]).lines().collect();
        let new = field(change, &["new_string", "content", "new_source"]).lines();
        added.extend(new.filter(|line| !old.contains(line)).flat_map(|line| [line, "\n"]));
    }
    Some((path.to_owned(), added_words(&added)))
}

fn text_edits(input: &Value) -> Vec<TextEdit> {
    let path = field(input, &["file_path", "notebook_path", "path"]);
    let changes = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let edit = |change| {
        TextEdit::new(path, field(change, &["old_string"]), field(change, &["new_string"]))
    };
    changes.iter().map(edit).collect()
}

/// Codex's patch format.
fn patch(text: &str) -> Vec<(String, Words)> {
    let mut files: Vec<(&str, String)> = Vec::new();
    for line in text.lines() {
        let named = ["*** Add File: ", "*** Update File: ", "*** Delete File: "]
            .iter()
            .find_map(|heading| line.strip_prefix(heading));
        match (named, files.last_mut()) {
            (Some(path), _) => files.push((path.trim(), String::new())),
            (None, Some((path, _))) if line.starts_with("*** Move to: ") => {
                *path = line[13..].trim()
            }
            (None, Some((_, added))) if line.starts_with('+') => added.extend([&line[1..], "\n"]),
            _ => {}
        }
    }
    files.into_iter().map(|(path, added)| (path.to_owned(), added_words(&added))).collect()
}

pub fn added_words(added: &str) -> Words {
    Words::of(if is_own_answer(added) { "" } else { added })
}

fn task_change(tool: &str, input: &Value) -> Option<TaskChange> {
    Some(match tool {
        "TaskCreate" => TaskChange::Create(AgentTask::of(input).subject),
        "TaskUpdate" => TaskChange::Update {
            id: id_of(&input["taskId"]),
            status: text::tidy(input["status"].as_str()?, 20),
        },
        _ => {
            let list = input["todos"].as_array().or(input["plan"].as_array())?;
            TaskChange::Replace(list.iter().map(AgentTask::of).collect())
        }
    })
}

fn id_of(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}

impl AgentTask {
    /// A task in any agent's shape. It is redacted when it is shown.
    pub fn of(task: &Value) -> Self {
        Self {
            id: id_of(&task["id"]),
            subject: field(task, &["subject", "content", "step", "description"]).to_owned(),
            status: task["status"].as_str().unwrap_or("pending").to_owned(),
        }
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.status.as_str(), "completed" | "deleted" | "cancelled")
    }
}
