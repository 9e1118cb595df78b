//! One line with a place and a message, as most compilers, linters and home-made scripts print.

use super::blocks::until;
use super::suspects::{Suspects, Weight};
use super::{describe, obstacle, trace};
use crate::evidence::{Diagnostic, ErrorClass};
use crate::text::regex;

struct Placed<'a> {
    path: &'a str,
    line: &'a str,
    level: Option<&'a str>,
    message: &'a str,
}

pub fn read(line: &str, rest: &[&str], suspects: &mut Suspects) -> Option<usize> {
    match unwrapped(line, rest) {
        Some((whole, taken)) => Some(taken + read_line(&whole, &rest[taken..], suspects)?),
        None => read_line(line, rest, suspects),
    }
}

/// mypy's `pretty` wraps a message, so its code ends a later line. Returns the message on one
/// line, and how many more lines it took.
fn unwrapped(line: &str, rest: &[&str]) -> Option<(String, usize)> {
    let (start, code) =
        (regex!(r"^\S+\.pyi?:[\d:]+ (?:error|note):"), regex!(r"(?:^|  )\[[a-z-]+\]$"));
    if !start.is_match(line) || code.is_match(line) {
        return None;
    }
    let more =
        until(&rest[..rest.len().min(8)], |line| line.starts_with(' ') || start.is_match(line));
    let taken = 1 + more.iter().position(|line| code.is_match(line))?;
    let whole = format!("{line} {}", more[..taken].join(" "));
    let (message, code) = whole.rsplit_once(" [")?;
    Some((format!("{}  [{code}", message.trim_end()), taken))
}

fn read_line(line: &str, rest: &[&str], suspects: &mut Suspects) -> Option<usize> {
    // Elixir closes the frame of a warning with its place, and the function that it is in.
    if line.trim_start().starts_with("└─") {
        return None;
    }
    // Astro's way of writing TypeScript's codes.
    let line = &regex!(r" - (error|warning) ts\((\d+)\):").replace(line, " - $1 TS$2:");
    let Placed { path, line: number, level, message } = split(line)?;
    let place = suspects.tracked.place(path, number);
    if place.is_none() && (level.is_none() || path.contains(' ') || !path.contains('.')) {
        return None;
    }
    if level.is_none() && is_quoted_source(line) {
        let mut error = describe::uncoded(ErrorClass::Lint, message);
        // A line such as `console.log(x);` has no constant words, and must not be lost for that.
        if error.key.is_empty() {
            error = describe::new(ErrorClass::Lint, "forbidden line", "forbidden line", message);
        }
        suspects.add(Weight::Quoted, describe::complete(error, place, []));
        return Some(0);
    }
    // A frame of pytest's short traceback, whose error is not in sight.
    if level.is_none() && regex!(r"^in [\w<>]+$").is_match(message) {
        return Some(0);
    }
    // cargo's short form puts the advice on the same line.
    let message = message.split(": help: ").next()?;
    let (code, message) = linter_of_go(line, message).unwrap_or_else(|| split_code(message));
    let level = level.map(str::to_lowercase);
    let weight = match (level.as_deref(), code) {
        (Some("note" | "info" | "hint"), None) => return Some(0),
        (Some("note" | "info" | "hint" | "style" | "warning" | "warn" | "w"), _) => Weight::Warning,
        (None, None) if regex!(r"^\w*Warning: ").is_match(message) => Weight::Warning,
        (None, None) if message.starts_with("recipe for target") => return Some(0),
        (None, None) => Weight::Placed,
        _ => Weight::Error,
    };
    let is_detail = regex!(r"^(?: *[\d+]* +\|[ +]|help:  |\s+\^|\t(?:have|want) )");
    let details = until(rest, |line| !is_detail.is_match(line));
    let note = regex!(r"^help: (.+)|^\S+: note: ((?:include|use|add) .+)");
    let advice = rest.iter().take(details.len() + 1).filter_map(|line| {
        note.captures(line)?.iter().skip(1).flatten().next().map(|group| group.as_str())
    });
    suspects.add(weight, describe::complete(error(line, path, code, message), place, advice));
    Some(details.len())
}

fn split(line: &str) -> Option<Placed<'_>> {
    let place_first = regex!(
        r"(?x)^\s* (?:\[?(?<lead>(?i:error|fail(?:ed)?|warn(?:ing)?|info)|[ew])[\]:]\ +|vet:\ )?
          (?<path>[^\s:][^:]*?)
          (?: :(?<a>\d+)(?:[:.]\d+(?:-\d+)?)?(?::|\ -\ |\ ) | \((?<b>\d+)(?:,\d+)*\)\ ?: | :\[(?<c>\d+),\d+\] | :\ (?:line\ )?(?<d>\d+): )
          \s* (?:(?:fatal\ )?\[?(?<level>(?i:error|warning|note|info|hint|style))(?:[:\]]\ *|\ (?<coded>(?:[A-Z]+|xUnit)\d)))? (?<message>.*)"
    );
    let place_last = regex!(
        r"^(?:(?<lead>(?i:error|fail|warning)): )?(?<message>[^\s#].*?) at (?<path>\S+) line (?<a>\d+)(?:\.$|, )"
    );
    let github = regex!(
        r"^::(?<level>error|warning) .*?file=(?<path>[^,]+),line=(?<a>\d+).*?::(?:\S+:\d+:\d+: )?(?<message>.+?)(?:%0A|$)"
    );
    let found = [github, place_first, place_last].iter().find_map(|form| form.captures(line))?;
    let group = |name: &str| found.name(name).map(|group| group.as_str());
    let message = match found.name("coded") {
        Some(code) => line.get(code.start()..)?,
        None => group("message")?,
    };
    Some(Placed {
        path: group("path")?,
        line: ["a", "b", "c", "d"].into_iter().find_map(group)?,
        level: group("level").or(group("lead")),
        message,
    })
}

/// `grep -n` puts no space after the colon, so what follows is flush or is the line's indentation.
fn is_quoted_source(line: &str) -> bool {
    regex!(r"^[^:]+:\d+:(?:[^\s\d]|\t|  )").is_match(line)
}

/// golangci-lint ends each message with its linter's name, and may begin it with that linter's rule.
fn linter_of_go<'a>(line: &str, message: &'a str) -> Option<(Option<&'a str>, &'a str)> {
    // A test's own log lines are indented.
    if !regex!(r"^\S+\.go:\d+").is_match(line) {
        return None;
    }
    let found = regex!(r"^(.+) \(([a-z][a-z0-9_]{2,})\)$").captures(message)?;
    let (text, linter) = (found.get(1)?.as_str(), found.get(2)?.as_str());
    Some((if linter == "typecheck" { None } else { Some(linter) }, text))
}

fn split_code(message: &str) -> (Option<&str>, &str) {
    let forms = [
        regex!(
            r"^(?<code>(?:[A-Z]{1,5}|xUnit)\d{3,5})(?:/[\w/-]+)?:? (?:\[\*\] )?(?<text>.+?)(?: \([a-z-]+\))?$"
        ),
        regex!(r"^[CWEFR]: (?:\[Correctable\] )?(?<code>\w+/\w+): (?<text>.+)"),
        regex!(
            r"^(?<text>.+?) +\[(?:-Werror[=,])?(?:-W|Error/|Warning/)?(?<code>[A-Za-z@][\w@/.:+-]+)(?:=\d?)?\]$"
        ),
        regex!(r"^(?<text>.+?) \((?<code>[a-z]+(?:-[a-z]+)+|report[A-Z]\w+)\)$"),
        regex!(r"^\[(?<code>[A-Za-z][\w/.-]+)\] (?<text>.+)"),
        regex!(r"^(?<code>invalid-syntax|[a-z]+(?:-[a-z]+)+): (?:\[\*\] )?(?<text>.+)"),
    ];
    let split = forms.iter().find_map(|form| {
        let found = form.captures(message)?;
        Some((Some(found.name("code")?.as_str()), found.name("text")?.as_str()))
    });
    split.unwrap_or((None, message))
}

fn error(line: &str, path: &str, code: Option<&str>, message: &str) -> Diagnostic {
    let is_compiled =
        regex!(r"\.(?:[ch](?:pp|xx)?|cc|rs|java|kt|cs|swift|scala|zig)$").is_match(path);
    // mypy leaves two spaces before its code.
    let is_type_error = regex!(r"(?:error (?:TS|CS)\d+:|error\[E\d+\]|  \[[a-z-]+\]$)")
        .is_match(line)
        || code.is_none() && is_compiled && line.contains("error")
        || path.ends_with(".go")
            && regex!(r"^(?:cannot |invalid |(?:too many|not enough) )").is_match(message);
    let class = if is_type_error { ErrorClass::Compile } else { ErrorClass::Lint };
    // go vet has no codes, and names variables without quoting them.
    let is_printf =
        path.ends_with(".go") && regex!(r"^\S+ (?:format %|call (?:needs|has))").is_match(message);
    match code {
        Some(code) => describe::coded(class, code, message),
        None if is_printf => describe::coded(class, "printf", message),
        None if obstacle::is_named_in(message) => describe::uncoded(ErrorClass::Other, message),
        None => match trace::thrown(message) {
            Some((kind, _)) if trace::is_assertion(kind) => {
                describe::uncoded(ErrorClass::Assertion, message)
            }
            Some((kind, message)) => describe::exception(kind, message),
            None if trace::compares_values(message) && class == ErrorClass::Lint => {
                describe::uncoded(ErrorClass::Assertion, message)
            }
            None => describe::uncoded(class, message),
        },
    }
}
