//! The class, key and title of an error.

use crate::evidence::{Diagnostic, ErrorClass, Place};
use crate::text::{self, regex};

const LONGEST_KEY: usize = 60;
const LONGEST_TITLE: usize = 110;
/// A linter often says what to do only at the end of its message.
const LONGEST_LINT_TITLE: usize = 160;
const LONGEST_MESSAGE: usize = 240;

/// An error that its tool knows by a code or a rule's name.
pub fn coded(class: ErrorClass, code: &str, message: &str) -> Diagnostic {
    // Its message only spells out the white space to change.
    let gist = if code == "prettier/prettier" {
        "unformatted code".into()
    } else if class == ErrorClass::Lint {
        gist(message, LONGEST_LINT_TITLE)
    } else {
        gist(message, LONGEST_TITLE)
    };
    let is_number = regex!(r"^(?:[A-Z]+|xUnit)\d+$").is_match(code);
    let title = if is_number || gist.is_empty() {
        format!("{code} {gist}")
    } else {
        format!("{gist} ({code})")
    };
    let is_slip = regex!(
        r"(?x)^(?: E04(?:05|12|22|25|26|32|33) | E0531 | E07(?:58|6[2-6]) | TS1[01]\d\d | TS1434 | TS2304
          | TS255[12] | TS2724 | F82[12] | E902 | E999 | E0001 | E0602 | SC10(?:09|4[6-9]|7[23]|89)
          | (?:invalid-)?syntax(?:-error)? | name-defined | no-undef | undefined-(?:name|variable)
          | reportUndefinedVariable | lint/correctness/noUndeclaredVariables )$"
    );
    // A rule's own message may well say "expected" or "missing", so only its code counts.
    let is_slip = is_slip.is_match(code) || class == ErrorClass::Compile && is_misspelling(message);
    new(if is_slip { ErrorClass::Slip } else { class }, code, &title, message)
}

/// An error that is known only by its words.
pub fn uncoded(class: ErrorClass, message: &str) -> Diagnostic {
    let class = if is_slip(message) { ErrorClass::Slip } else { class };
    new(class, &constant_part(message), &gist(message, LONGEST_TITLE), message)
}

/// `kind` is the exception's type, such as `KeyError` or `panic`.
pub fn exception(kind: &str, message: &str) -> Diagnostic {
    let name = kind.rsplit(['.', ':']).next().unwrap_or(kind);
    let is_slip = matches!(name, "IndentationError" | "TabError" | "NameError")
        || name == "SyntaxError" && !message.contains("JSON")
        || name == "ReferenceError" && message.contains("is not defined")
        || is_misspelling(message);
    // V8 quotes code with no quotation marks.
    let general =
        regex!(r"^\S+ (is not (?:a function|iterable|a constructor))").replace(message, "$1");
    new(
        if is_slip { ErrorClass::Slip } else { ErrorClass::Exception },
        &format!("{name} {}", constant_part(&general)),
        &format!("{name} {}", gist(message, LONGEST_TITLE)),
        &if message.is_empty() { kind.to_owned() } else { format!("{kind}: {message}") },
    )
}

pub fn assertion(test: &str, message: &str) -> Diagnostic {
    let name = regex!(r"\[.*\]$|\(\)$| \([\d.]+ ?m?s\)$").replace(test.trim(), "");
    let name = regex!(r"^(?:\w+(?:::|\.))+(\w+)$").replace(&name, "$1");
    let name = regex!(r" [>›] ").replace_all(&name, " ").replace('`', "'");
    let mut key = key_words(&name);
    if key.chars().count() > LONGEST_KEY {
        // The tests of one suite often differ only at the end.
        let digest: String = text::digest([&key]).chars().take(6).collect();
        key = format!("{} {digest}", key.chars().take(LONGEST_KEY - 7).collect::<String>());
    }
    let title = format!("test `{}`", text::shorten(&name, LONGEST_TITLE - 10));
    new(ErrorClass::Assertion, &key, &title, message)
}

pub fn new(class: ErrorClass, key: &str, title: &str, message: &str) -> Diagnostic {
    let (key, title, message) = (as_key(key), bounded(title), bounded(message));
    Diagnostic { class, key, title, message, place: None, help: None }
}

/// `diagnostic` with its place, and the first piece of advice that does not just silence it.
pub fn complete<'a>(
    diagnostic: Diagnostic,
    place: Option<Place>,
    advice: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    let is_no_help = regex!(
        r"(?i)allow\(|expect\(\w+\)\]|noqa|type: ignore|disable|suppress|silence|-Wno-|https?://|^(?:try|change this to|use):?$"
    );
    let help = advice.into_iter().find(|help| !help.is_empty() && !is_no_help.is_match(help));
    Diagnostic { place, help: help.map(bounded).or(diagnostic.help.clone()), ..diagnostic }
}

/// Any text as a key that can stand in a citation. A key is left as it is.
pub fn as_key(text: &str) -> String {
    let key = key_words(&text::redact(text));
    if key.chars().count() <= LONGEST_KEY {
        return key;
    }
    let head: String = key.chars().take(LONGEST_KEY + 1).collect();
    match head.rsplit_once(' ') {
        Some((words, _)) => words.to_owned(),
        None => head.chars().take(LONGEST_KEY).collect(),
    }
}

fn key_words(text: &str) -> String {
    let is_gap = |c: char| ":()`<".contains(c) || c.is_whitespace() || text::is_disruptive(c);
    let words: Vec<_> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
    words.join(" ").replace("fix-instruction", "fix instruction")
}

fn bounded(text: &str) -> String {
    text::tidy(text, LONGEST_MESSAGE)
}

/// The message less what differs from run to run, short enough to name a lesson.
fn gist(message: &str, longest: usize) -> String {
    let passing = regex!(
        r"(?x) \ ?(?:at\ )?\b0x[0-9a-fA-F]{5,} | \[Errno\ -?\d+\] | \ \{aka\ [^}]*\} | \(?https?://\S+
        | \[?\b(?:\d{4}-\d\d-\d\d[T\ ])?\d\d:\d\d:\d\d[\d.,]*Z?\]? | \ \(?(?:in\ |after\ )?\d+\.\d+\ ?m?s\b\)?
        | \ \(\d+\ ?m?s\) | \ \(pid\ \d+\) | \ \[Context:\ .* | \ \[\S+proj\]$ | ^\d+-\d+\ "
    );
    let message = passing.replace_all(message, "");
    let message = regex!(r#"/(?:tmp|var/folders)/[^\s'"`]*"#).replace_all(&message, "…");
    let message = regex!(r"(\.[A-Za-z]\w*):\d+(?:[:-]\d+)?").replace_all(&message, "$1");
    let message = text::one_line(&message.replace(['‘', '’'], "`"));
    let first_sentence = regex!(r"^(.{20,}?[^.\s]{2})\. [A-Z]").captures(&message);
    let message = first_sentence.as_ref().map_or(&message[..], |found| &found[1]);
    text::shorten(message.trim_end_matches(['.', ':', '!']), longest).into_owned()
}

/// The words that every report of this error shares: no quoted text, path or number.
pub fn constant_part(message: &str) -> String {
    let quoted = regex!(
        r#"`[^`]*`|"[^"]*"|‘[^’]*’|(?:\b[bru]|\B)'[^']*'|\{[^}]*\}|\[[^\]]*\]|<[^>]*>|\([^)]*\)"#
    );
    let blanked = quoted.replace_all(message, " ");
    // After a whole phrase, a colon introduces the particulars.
    let is_label = regex!(r"(?i)^\s*\S*\s*$|(?:fail(?:ed|ure)?|error|check|violation)\s*$");
    let phrase = blanked.split(": ").next().filter(|head| !is_label.is_match(head));
    let varies = regex!(r"^[^A-Za-z]*\d|\d.*\d.*\d|[/\\%$@]|\w\.[a-z]\w{0,4}\b|^\W*$");
    let words = phrase.unwrap_or(&blanked).split_whitespace().filter(|word| !varies.is_match(word));
    let words: Vec<_> =
        words.map(|word| word.trim_end_matches(['.', ',', ';', ':', '!'])).collect();
    words.join(" ")
}

fn is_misspelling(message: &str) -> bool {
    regex!(r#"(?i)(?:did you mean|; maybe):? ['"‘`]\w+['"’`]"#).is_match(message)
}

fn is_slip(message: &str) -> bool {
    let slip = regex!(
        r#"(?xi) syntax\ ?error | invalid\ syntax | pars(?:e|ing)\ error | (?:cannot|failed\ to)\ parse
        | ^expected\ (?:one\ of|expression|identifier|item|pattern|type,|declaration|statement|['‘`"][^\w\s])
        | ['’`>]\ expected$ | ^expected\ .*\ before\ | ^missing\ '.'\ | unexpected\ (?:token|eof|end\ of\ file|closing)
        | unclosed\ (?:delimiter|string) | mismatched\ closing | ^unterminated | missing\ (?:terminating|separator)
        | illegal\ start\ of | end\ of\ file\ while\ parsing | ^not\ a\ statement | unknown\ start\ of\ token
        | ^undefined:\ | \ undefined\ \(type | undefined\ name | \ undeclared | undeclared\ identifier
        | was\ not\ declared | cannot\ find\ (?:symbol|macro) | requires\ explicit\ package\ name"#
    );
    slip.is_match(message) || is_misspelling(message)
}
