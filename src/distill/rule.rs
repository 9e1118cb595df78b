//! The rule that would enforce a lesson.

use crate::git::RepoPath;
use crate::text::{self, regex};

/// What `lesson add` takes as `--forbid` and `--in`.
#[derive(Clone, Debug, PartialEq)]
pub struct DerivedRule {
    pub forbid: String,
    pub globs: Vec<String>,
}

/// The parts of a lesson that quotes its fix.
pub struct ShownFix<'a> {
    pub title: &'a str,
    pub old: &'a str,
    /// Empty for a removal.
    pub new: &'a str,
}

impl<'a> ShownFix<'a> {
    pub fn of(lesson: &'a str) -> Option<Self> {
        let found =
            regex!(r"^(.*?): (?:remove `([^`]+)`|`([^`]+)` → `([^`]+)`)").captures(lesson)?;
        let part = |group| found.get(group).map(|part| part.as_str());
        Some(Self { title: part(1)?, old: part(2).or(part(3))?, new: part(4).unwrap_or_default() })
    }
}

/// Whether the error with this title is about one name, which is fine anywhere else.
pub fn is_about_one_name(title: &str) -> bool {
    regex!(r"(?i)unused|never (?:used|read)|not used|undefined|shadow|redeclared").is_match(title)
}

/// Whether the tool objects to a way of using something, and not to the thing: a rule against
/// `.clone(` is no cure for a redundant clone.
fn objects_to_some_uses(title: &str) -> bool {
    regex!(
        r"(?x) unnecessary|redundant|useless|needless|manual|comparison|simplif|unchecked|not\ checked|blind
        | \b(?:with|without|when|inside|within|followed\ by|loop|defaults?|too|empty|unit\ struct)\b"
    )
    .is_match(title)
}

/// Whether the code around the call and its arguments stayed. In `v.len() == 0` it did not.
fn is_all_that_changed(call: &str, old: &str, new: &str) -> bool {
    let Some((before, arguments)) = old.split_once(call) else { return false };
    let mut depth = 1;
    let is_the_end = |character: char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0
    };
    let after = arguments.split_once(is_the_end).map_or("", |(_, after)| after);
    let around = format!("{before} {after}");
    let mut parts = regex!(r"\w+|[=!<>]=|[<>!]").find_iter(&around);
    parts.all(|part| new.contains(part.as_str()))
}

/// Forbids the call or the word that the lesson's fix took out. `paths` are where its error was seen.
pub fn derive(lesson: &str, paths: &[RepoPath]) -> Option<DerivedRule> {
    let ShownFix { title, old, new } = ShownFix::of(lesson)?;
    let title = title.to_lowercase();
    if is_about_one_name(&title) || objects_to_some_uses(&title) {
        return None;
    }
    let is_named = |code: &str| {
        text::words(code).any(|word| word.len() >= 3 && title.contains(&word.to_lowercase()))
    };
    let old = regex!(r#""[^"]*"|'[^']*'"#).replace_all(old, "");
    let gone = |pattern: &regex::Regex| -> Vec<&str> {
        let found = pattern.find_iter(&old).map(|code| code.as_str());
        found.filter(|code| !new.contains(code)).collect()
    };
    let calls = gone(regex!(r"\.?[A-Za-z_]\w*(?:(?:\.|::)\w+)*!?\("));
    let words = gone(regex!(r"\b[A-Za-z_]\w{2,}\b"));
    let forbid = if let Some(call) = calls.iter().find(|call| is_named(call)) {
        if !is_all_that_changed(call, &old, new) {
            return None;
        }
        // What stands before a method is a variable, unless the tool names it.
        let call = match call.rsplit_once('.') {
            Some((receiver, _))
                if !is_named(receiver) && !new.contains(&call[receiver.len()..]) =>
            {
                &call[receiver.len()..]
            }
            _ => call,
        };
        format!("{}{}", if call.starts_with('.') { "" } else { r"\b" }, regex::escape(call))
    } else {
        // A message is full of common words, so only a marker or what a rule's name forbids will do.
        let is_forbidden = |word: &str| {
            let is_marker = !word.contains(char::is_lowercase);
            let mut names = regex!(r"\bno-[\w-]+").find_iter(&title);
            is_marker && is_named(word)
                || names.any(|name| name.as_str().ends_with(&format!("-{word}")))
        };
        format!(r"\b{}\b", words.iter().find(|word| is_forbidden(word))?)
    };
    let endings = paths
        .iter()
        .filter_map(|path| Some(format!("*.{}", path.as_path().extension()?.to_str()?)));
    let mut globs: Vec<_> = endings.collect();
    globs.sort();
    globs.dedup();
    Some(DerivedRule { forbid, globs })
}
