//! Codex's `exec` tool, whose input is JavaScript that runs the commands.

use serde_json::Value;

use crate::text::regex;

/// The commands that it names in so many words, one on each line.
pub fn commands_in(script: &str) -> String {
    values_of(regex!(r#"\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*")"#), script).collect::<Vec<_>>().join("\n")
}

pub fn folder_in(script: &str) -> Option<String> {
    values_of(regex!(r#"\bworkdir"?\s*:\s*("(?:[^"\\]|\\.)*")"#), script).next()
}

fn values_of<'a>(field: &'a regex::Regex, script: &'a str) -> impl Iterator<Item = String> + 'a {
    field.captures_iter(script).filter_map(|found| serde_json::from_str(&found[1]).ok())
}

/// What a script printed, with each command's result as plain lines and not as JSON.
pub fn plain_output(printed: &str) -> String {
    let mut plain = String::new();
    for line in printed.lines() {
        let result = line.starts_with("{\"chunk_id\"").then(|| serde_json::from_str::<Value>(line));
        let Some(Ok(result)) = result else {
            plain.extend([line, "\n"]);
            continue;
        };
        plain.extend([result["output"].as_str().unwrap_or_default(), "\n"]);
        if let Some(code) = result["exit_code"].as_i64() {
            plain += &format!("Exit code {code}\n");
        }
    }
    plain
}
