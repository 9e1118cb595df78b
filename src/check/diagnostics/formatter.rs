//! Formatters in check mode. Whatever they list, the error is one and so is its fix.

use super::blocks::until;
use super::describe;
use super::suspects::{Suspects, Weight};
use crate::evidence::{Diagnostic, ErrorClass, Place};
use crate::text::regex;

/// A word in the check's command, and the command that formats.
const FORMATTERS: &[(&str, &str)] = &[
    ("ruff", "ruff format"),
    ("black", "black"),
    ("prettier", "prettier --write"),
    ("gofumpt", "gofumpt -w"),
    ("goimports", "goimports -w"),
    ("gofmt", "gofmt -w"),
    ("shfmt", "shfmt -w"),
    ("terraform fmt", "terraform fmt"),
];

pub fn read(line: &str, rest: &[&str], suspects: &mut Suspects) -> Option<usize> {
    let (path, mut command) = announced(line, rest).or_else(|| listed(line, rest, suspects))?;
    let place = suspects.tracked.place(path, "0");
    // Another toolchain formats otherwise.
    if command == "cargo fmt"
        && let Some(with_toolchain) = regex!(r"cargo \+[\w.-]+ fmt").find(suspects.command)
    {
        command = with_toolchain.as_str();
    }
    suspects.add(Weight::Error, unformatted(line, place, command));
    let is_detail = regex!(r"^(?:[ +@-]|\d+ +[|+-]|$)");
    Some(until(rest, |line| !is_detail.is_match(line) || line.starts_with("--- FAIL")).len())
}

/// `command` is the one that formats.
pub fn unformatted(line: &str, place: Option<Place>, command: &str) -> Diagnostic {
    let error = describe::new(ErrorClass::Format, "formatting", "unformatted code", line);
    let mut advice = format!("run `{command}` before committing");
    // The check may leave files out, which a run over the whole tree would rewrite. `cargo fmt`
    // takes no files.
    if !command.starts_with("cargo ") {
        advice += ", on the files that you changed";
    }
    describe::complete(error, place, [&advice[..]])
}

/// The file and the formatting command, from a line that only one formatter prints.
fn announced<'a>(line: &'a str, rest: &[&'a str]) -> Option<(&'a str, &'static str)> {
    let found = regex!(
        r"(?x)^(?: Diff\ in\ (?<rustfmt>.+?)(?::|\ at\ line\ )\d+: | Would\ reformat:\ (?<ruff>.+)
        | would\ reformat\ (?<black>.+) | \[warn\]\ (?<prettier>\S+\.\w+) | diff\ (?:-u\ )?\S+\.orig\ (?<gofmt>\S+\.go)
        | (?<ruff_diff>\S*unformatted\S*\ File\ would\ be\ reformatted) | (?<ruff_line>\S+?):\d+:\d+:\ unformatted:.*
        | (?:ERROR:\ )(?<isort>\S+)\ Imports\ are\ incorrectly\ sorted.*
        | (?<clang>\S+?):\d+:\d+:\ \w+:\ code\ should\ be\ clang-formatted.* )$"
    );
    let found = found.captures(line)?;
    if found.name("ruff_diff").is_some() {
        let path = rest.first()?.trim_start_matches([' ', '-', '>']).split(':').next()?;
        return Some((path, "ruff format"));
    }
    let commands = [
        ("rustfmt", "cargo fmt"),
        ("ruff", "ruff format"),
        ("ruff_line", "ruff format"),
        ("black", "black"),
        ("prettier", "prettier --write"),
        ("gofmt", "gofmt -w"),
        ("isort", "isort"),
        ("clang", "clang-format -i"),
    ];
    commands.into_iter().find_map(|(tool, command)| Some((found.name(tool)?.as_str(), command)))
}

/// The same from a bare file name or a diff, which only the check's command can explain.
fn listed<'a>(
    line: &'a str,
    rest: &[&str],
    suspects: &Suspects,
) -> Option<(&'a str, &'static str)> {
    let next = rest.first().unwrap_or(&"");
    let path = match line.strip_prefix("--- ") {
        Some(header) if next.starts_with("+++ ") => {
            header.split('\t').next()?.trim_end_matches(".orig")
        }
        _ if line.contains(' ') || next.starts_with(' ') => return None,
        _ => line,
    };
    suspects.tracked.file(path)?;
    let named = FORMATTERS.iter().find(|(word, _)| suspects.command.contains(word));
    let command =
        named.map(|(_, command)| *command).or(line.ends_with(".go").then_some("gofmt -w"));
    Some((path, command?))
}
