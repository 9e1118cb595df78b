//! Masking a piece of code in any language. It may be cut at either end, or be no code at all, so
//! a word is kept only where its neighbours show that it is a name.

use super::words::{Committed, GAP, introduces_a_name, is_plain_name, words_of};
use crate::text::regex;

pub struct MaskedCode {
    pub text: String,
    /// The words that were taken out.
    pub removed: Vec<String>,
}

impl MaskedCode {
    pub fn of(code: &str, committed: &Committed) -> Self {
        let mut masked = Self { text: String::new(), removed: Vec::new() };
        if committed.has(code) {
            return Self { text: code.to_owned(), ..masked };
        }
        let tokens = regex!(
            r#"(?xs) [&<]'[a-z]{1,6}[\ >,]
            | (?<string> "(?:\\.|[^"\\])*"? | '(?:\\.|[^'\\])*'? | `[^`]*`? )
            | \w+://(?<address> [^\s"'`]+ )
            | (?:^|\s)(?:\#\s|//|/\*|--\s)\s*(?<comment> .* )
            | (?<name> \w+(?:(?:\.|::|->)\w+)* )
            | ."#
        );
        // For each open bracket, whether it holds a call's arguments or an index.
        let mut brackets = Vec::new();
        let mut at = 0;
        while let Some(found) = tokens.captures_at(code, at) {
            let (token, before) = (&found[0], &code[..at]);
            at += token.len();
            let is_argument = brackets.contains(&true);
            if let Some(value) = setting_value(before, &code[before.len()..], is_argument) {
                at = before.len() + value.len();
                masked.push_value(value, value, committed);
            } else if found.name("string").is_some() {
                masked.push_string(token, committed);
            } else if let Some(value) = found.name("address").or(found.name("comment")) {
                masked.push_value(token, value.as_str(), committed);
            } else if found.name("name").is_some() {
                let is_name =
                    is_argument || stands_as_a_name(before, &code[at..]) || is_shell_marker(code);
                let may_stay = |word| committed.knows_word(word) || is_name && is_plain_name(word);
                if words_of(token).all(may_stay) {
                    masked.text += token;
                } else {
                    masked.push_value(token, token, committed);
                }
            } else {
                match token {
                    "(" | "[" => brackets.push(regex!(r"[\w!)\]]$").is_match(last_part(before))),
                    ")" | "]" => drop(brackets.pop()),
                    _ => {}
                }
                masked.text += token;
            }
        }
        Self { text: with_gaps_joined(&masked.text), ..masked }
    }

    fn push_string(&mut self, literal: &str, committed: &Committed) {
        let content = literal[1..].strip_suffix(&literal[..1]).unwrap_or(&literal[1..]);
        // Quoting a shell variable is a lesson in itself.
        let is_variable = regex!(r"^\$\{?(?:[0-9@*]|[a-z_]+|[A-Z_]+)\}?$").is_match(content);
        if is_variable || committed.has(literal) {
            self.text += literal;
        } else {
            self.push_value(literal, content, committed);
        }
    }

    /// Adds `token`, less the `value` in it unless that is committed.
    fn push_value(&mut self, token: &str, value: &str, committed: &Committed) {
        match token.rsplit_once(value) {
            Some((before, after)) if !committed.has(value) => {
                self.text.extend([before, GAP, after]);
                self.removed.extend(words_of(value).map(str::to_owned));
            }
            _ => self.text += token,
        }
    }
}

/// The value that starts `rest`, if this is `NAME=value` or `--flag=value`. It needs no quotation
/// marks there, whatever it holds.
fn setting_value<'a>(before: &str, rest: &'a str, is_argument: bool) -> Option<&'a str> {
    if is_argument || !regex!(r"\w=$").is_match(last_part(before)) {
        return None;
    }
    regex!(r#"^[^\s"'`=]\S*"#).find(rest).map(|value| value.as_str())
}

/// Whether it is called, indexed, assigned to, declared, or an operand.
fn stands_as_a_name(before: &str, after: &str) -> bool {
    let before = last_part(before);
    let keyword = regex!(r"(\w+) $").captures(before);
    keyword.is_some_and(|found| introduces_a_name(&found[1]))
        || regex!(r"^<[A-Z]").is_match(after)
        || regex!(r"\b[A-Z]\w*<$").is_match(before) && after.starts_with(['>', ','])
        || regex!(r"(?:\s(?:[=!<>]=+|[<+*/%]|&&|\|\|)\s|[)\]]\.|\s\$\{?)$").is_match(before)
        || regex!(r"^(?:!?[(\[]|\s*[:+]?=\s*[^=\s]|:\s|\s(?:[=!<>]=+|[<+*/%]|&&|\|\||is None|is not)(?:\s|:|$))")
            .is_match(after)
}

/// A whole line such as `echo DEBUG` or `unset PROXY`: one word in capitals, which goes to no program.
fn is_shell_marker(code: &str) -> bool {
    regex!(r"^\s*(?:echo|export|unset) [A-Z_]+\s*$").is_match(code)
}

/// Enough of the end of `text` to see its last word, however long the line is.
fn last_part(text: &str) -> &str {
    &text[text.floor_char_boundary(text.len().saturating_sub(24))..]
}

/// The signs between two gaps are part of the same value.
pub fn with_gaps_joined(text: &str) -> String {
    regex!(r#"…(?:[^\w()\[\]{}"'`,;:→]*…)+"#).replace_all(text, GAP).into_owned()
}
