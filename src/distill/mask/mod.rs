//! Taking out of a lesson whatever could be a secret and is in no commit.
//!
//! A password has no shape to be known by, so this goes the other way round: a lesson keeps the
//! names and the structure of code, a tool's plain words, and text that is committed. Every other
//! value becomes `…`. It works on the finished bullet, so it holds whoever wrote the words.

mod code;
#[cfg(test)]
mod tests;
mod words;

use std::collections::HashSet;

use bstr::ByteSlice;
use regex::Regex;

use crate::evidence::Draft;
use crate::git::{CommitId, Hunk, Repo, RepoPath, Source};
use crate::text::{self, regex};
use code::MaskedCode;
use words::{Committed, GAP, is_plain_word, is_rule_code, words_of};

/// Of a committed file, or of an uncommitted line. Anything larger is data.
const MOST_BYTES: usize = 1 << 20;

/// What is known about the work that a lesson is from.
#[derive(Default)]
pub struct Mask {
    committed: Committed,
    /// The words of the values in uncommitted lines, in lower case.
    secrets: HashSet<String>,
    /// The words of those lines that are names, and no values.
    names: HashSet<String>,
}

impl Mask {
    /// `commits` are in the history that the lesson is for. Of their files, `paths` are read.
    pub fn new(repo: &Repo, commits: &[CommitId], paths: &[RepoPath]) -> Self {
        let mut mask = Self::default();
        for files in commits.iter().filter_map(|&commit| repo.files(commit).ok()) {
            for path in paths {
                let bytes = files.read(path).ok().flatten().unwrap_or_default();
                if !bytes.is_empty() && bytes.len() <= MOST_BYTES {
                    mask.committed.add(&path.text());
                    mask.committed.add(&text::decode(&bytes));
                }
            }
        }
        mask
    }

    /// A tool or a model may repeat a value of these changes with no quotation marks around it.
    pub fn note_uncommitted(&mut self, hunks: &[Hunk], bullet: &str) {
        let relevant = self.starts_of_unknown_words(bullet);
        for line in hunks.iter().flat_map(|hunk| hunk.added.lines()) {
            let line = line[..line.len().min(MOST_BYTES)].to_str_lossy();
            if relevant.as_ref().is_none_or(|relevant| relevant.is_match(&line)) {
                self.note_line(&line);
            }
        }
    }

    /// Finds the lines that can matter to a bullet, so that large new files cost little.
    fn starts_of_unknown_words(&self, bullet: &str) -> Option<Regex> {
        let unknown = words_of(bullet).filter(|word| !self.committed.knows_word(word));
        let starts: Vec<_> = unknown.map(|word| word.chars().take(5).collect::<String>()).collect();
        // A key has an N for each number.
        Regex::new(&format!("(?i){}", starts.join("|").replace('N', "(?:N|[0-9]+)"))).ok()
    }

    fn note_line(&mut self, line: &str) {
        let code = MaskedCode::of(line, &self.committed);
        self.names.extend(words_of(&code.text).map(str::to_owned));
        for word in code.removed {
            // A key has an N for each number.
            self.secrets.insert(regex!(r"\d+").replace_all(&word, "N").to_lowercase());
            self.secrets.insert(word.to_lowercase());
        }
    }

    pub fn draft(&self, draft: Draft) -> Draft {
        Draft { bullet: self.bullet(&draft.bullet), masked: true, ..draft }
    }

    pub fn bullet(&self, bullet: &str) -> String {
        let cited = regex!(
            r"^(.*?)((?: \[(?:[0-9a-f.]|\+dirty)+\])? \(cycle \d+, fix-instruction )([^()]*)\)$"
        );
        let (advice, citation, key) = match cited.captures(bullet).map(|found| found.extract()) {
            Some((_, [advice, citation, key])) => (advice, citation, key),
            None => (bullet, "", ""),
        };
        let spans: Vec<_> = regex!("`` (.+?) ``|`([^`]+)`")
            .captures_iter(advice)
            .filter_map(|found| found.get(1).or(found.get(2)))
            .collect();
        let mut prose = Prose { mask: self, names: Vec::new(), removed: Vec::new() };
        if is_rule_code(key) {
            prose.names.push(key.to_owned());
        }
        for span in &spans {
            let code = MaskedCode::of(span.as_str(), &self.committed);
            prose.names.extend(words_of(&code.text).map(str::to_owned));
            prose.removed.extend(code.removed.iter().map(|word| word.to_lowercase()));
        }
        let (mut masked, mut end) = (String::new(), 0);
        for span in spans {
            masked += &prose.masked(&advice[end..span.start()]);
            masked += &prose.masked_code(span.as_str());
            end = span.end();
        }
        masked += &prose.masked(&advice[end..]);
        if citation.is_empty() {
            return masked;
        }
        let mut masked_key = prose.masked(key);
        if masked_key != key {
            // A merge keeps one lesson for each key, and two keys may be masked alike.
            masked_key = format!("{masked_key} {}", &text::digest([&masked, citation])[..6]);
        }
        format!("{masked}{citation}{masked_key})")
    }
}

/// Masks the words around the code of one bullet.
struct Prose<'a> {
    mask: &'a Mask,
    /// The words that its code keeps.
    names: Vec<String>,
    /// The words that its code loses, in lower case.
    removed: Vec<String>,
}

impl Prose<'_> {
    /// A tool puts a lone name in backticks, and the code beside it shows that it is one.
    fn masked_code(&self, code: &str) -> String {
        if regex!(r"^[\w.:]+$").is_match(code) && words_of(code).all(|word| self.is_name(word)) {
            return code.to_owned();
        }
        MaskedCode::of(code, &self.mask.committed).text
    }

    fn masked(&self, prose: &str) -> String {
        let pieces = regex!(
            r#"(?x) (?<quoted> "[^"]*"? | \B'.*?(?:'\B|$) | ‘[^’]*’? | “[^”]*”? )
            | (?<value> \w+://[^\s`]+ | [^\s`]+@[^\s`]+ )
            | \b\ ?=\ ?(?<assigned> [^\s`"'=][^\s`]* )
            | \w+"#
        );
        let masked = pieces.replace_all(prose, |found: &regex::Captures<'_>| {
            let whole = &found[0];
            if let Some(quoted) = found.name("quoted") {
                let content = quoted.as_str().trim_matches(['"', '\'', '‘', '’', '“', '”']);
                return self.kept_if_known(whole, content);
            }
            match found.name("value").or(found.name("assigned")) {
                Some(value) => self.kept_if_known(whole, value.as_str()),
                None if self.may_keep(whole) => whole.to_owned(),
                None => GAP.to_owned(),
            }
        });
        code::with_gaps_joined(&masked)
    }

    fn kept_if_known(&self, whole: &str, value: &str) -> String {
        match whole.rsplit_once(value) {
            Some((before, after)) if !self.is_name(value) && !self.mask.committed.has(value) => {
                format!("{before}{GAP}{after}")
            }
            _ => whole.to_owned(),
        }
    }

    fn is_name(&self, text: &str) -> bool {
        self.mask.names.contains(text) || self.names.iter().any(|name| name == text)
    }

    fn may_keep(&self, word: &str) -> bool {
        if self.is_name(word) || self.mask.committed.knows_word(word) {
            return true;
        }
        let lower = word.to_lowercase();
        // A long message is cut, and may end in the start of a secret.
        let is_secret = |secret: &String| {
            lower.len() > 3 && *secret == lower || lower.len() > 8 && secret.starts_with(&lower)
        };
        (is_plain_word(word) || is_rule_code(word))
            && !self.mask.secrets.iter().chain(&self.removed).any(is_secret)
    }
}
