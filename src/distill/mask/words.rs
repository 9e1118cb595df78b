//! Which words can be no secret.

use std::collections::HashSet;

use crate::text::{self, regex};

/// Stands for what was taken out.
pub const GAP: &str = "…";

/// Text that the user has committed.
#[derive(Default)]
pub struct Committed {
    /// With each run of white space as one space, as a bullet has it.
    text: String,
    words: HashSet<String>,
}

impl Committed {
    pub fn add(&mut self, text: &str) {
        self.words.extend(words_of(text).map(str::to_owned));
        self.text += &text::one_line(text);
        self.text.push('\n');
    }

    /// Whether `text` is there as it stands, and not as part of a longer word.
    pub fn has(&self, text: &str) -> bool {
        let text = text.trim().trim_matches('…');
        let words: Vec<_> = words_of(text).collect();
        match words[..] {
            [] => text.chars().count() <= 3,
            [word] if word == text => self.knows_word(word),
            _ => words.iter().all(|word| self.words.contains(*word)) && self.text.contains(text),
        }
    }

    /// Whether the word is committed, belongs to a language, or is too short to hide anything.
    pub fn knows_word(&self, word: &str) -> bool {
        self.words.contains(word) || word.chars().count() <= 2 || is_keyword(word)
    }
}

pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    regex!(r"\w+").find_iter(text).map(|word| word.as_str())
}

/// Whether it reads as a word of a sentence, or as several joined: not as random letters or digits.
pub fn is_plain_word(word: &str) -> bool {
    word.split('_').all(|part| part.chars().count() <= 3 || reads_as_words(part))
}

/// A name in code may also end in a number, as `sha256` does.
pub fn is_plain_name(name: &str) -> bool {
    is_plain_word(&regex!(r"(\p{L})\d{1,3}(_|$)").replace_all(name, "$1$2"))
}

/// Such as `T201` or `SC2086`.
pub fn is_rule_code(word: &str) -> bool {
    regex!(r"^[A-Z]{1,5}\d{2,5}$").is_match(word)
}

fn reads_as_words(letters: &str) -> bool {
    let humps: Vec<_> = regex!(r"\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+")
        .find_iter(letters)
        .map(|hump| hump.len())
        .collect();
    letters.chars().all(char::is_alphabetic)
        && 3 * humps.len() <= letters.len() + 1
        && (!letters.is_ascii() || humps.iter().all(|&length| length <= 18))
}

/// Whether a name follows this word in code.
pub fn introduces_a_name(word: &str) -> bool {
    regex!(
        r"(?x)^(?: import|from|use|mod|package|as|let|mut|var|const|def|fn|func|function|class|struct
          |enum|impl|interface|new|del|global|return|raise|throw|except|await|yield|assert|if|elif|while )$"
    )
    .is_match(word)
}

fn is_keyword(word: &str) -> bool {
    let others = regex!(
        r"(?x)^(?: and|not|for|else|then|done|try|catch|finally|with|match|switch|case|break|continue
          |pass|async|pub|public|private|static|final|unsafe|export|lambda|type|typeof|defer|debugger
          |self|this|super|true|false|True|False|None|null|nil|undefined|Some|Err|Exception
          |int|str|bool|float|bytes|list|dict|void|char|any|Any|string|String|number|usize|[iuf](?:16|32|64)
          |print|println|printf|echo|eval|exec|exit|local|TODO|FIXME|XXX|HACK|redacted )$"
    );
    introduces_a_name(word) || others.is_match(word)
}
