//! Whether the user takes a standing order back, or gives its opposite.

use std::sync::LazyLock;

use super::prose::topic_words;
use super::scope::{holds_everywhere, is_bounded};
use super::signals::{folded, says};
use super::turns::Turn;
use crate::text::regex;
use crate::transcript::Words;

/// The share of an order's words that its opposite has.
const SAME_THING: f64 = 0.6;

/// Whether the sentence takes back something that was said before.
pub fn retracts(sentence: &str) -> bool {
    says!(
        sentence,
        r"\b(never ?mind|(scratch|disregard|cancel) that|(forget|ignore|disregard) (that\W*$|that,|what i|my (earlier|last|previous))|(forget|ignore|drop|dropped|removed?|lifted|scrap|withdraw|revoked?) (about )?(the|that|my) ([\w-]+ ){0,4}(rule|order|preference|instruction)|changed my mind|on second thoughts?|take (that|it) back|no longer (applies|holds))\b"
    )
}

/// `is_next` is whether the turn directly follows the order, so that "scratch that" is enough.
pub fn withdraws(turn: &Turn<'_>, order: &str, is_next: bool) -> bool {
    let words = topic_words(order);
    let shared = words.shared_with(&turn.words);
    let names_a_rule =
        || turn.sentences.iter().any(|said| says!(said, r"\b(rule|what i said|preference)\b"));
    let is_about_it = shared > 0 && (shared * 2 >= words.len() || is_next || names_a_rule())
        || is_next && turn.words.len() < 3;
    if turn.is_mostly_pasted() || !is_about_it && shared == 0 && !has_rivals(&words, &turn.words) {
        return false;
    }
    turn.sentences
        .iter()
        .filter(|said| !said.contains(order) && !is_bounded(said))
        .any(|said| is_about_it && retracts(said) || is_lasting(said) && contradicts(said, order))
}

/// An order to do it otherwise once is an exception, and leaves the rule standing.
fn is_lasting(sentence: &str) -> bool {
    holds_everywhere(sentence)
        || says!(
            sentence,
            r"\b(any ?more|after all)\W*$|\b(we|you) no longer\b|^(please )?stop \w+ing|^actually,? (don't|do not|use|you can)\b|\b(we|i)('ve| have)? (switched|moved) (to|from)\b|\b(fine|ok|okay) to .* now\W*$"
        )
}

fn contradicts(said: &str, order: &str) -> bool {
    let (Some(new), Some(old)) = (Stance::of(said), Stance::of(order)) else { return false };
    let is_mostly_in =
        |words: &Words, other: &Words| words.len() > 0 && words.share_in(other) >= SAME_THING;
    let forbids_it = is_mostly_in(&old.wanted, &new.unwanted)
        || new.unwanted.len() > 0 && new.unwanted.share_in(&old.wanted) >= 1.0;
    forbids_it
        || is_mostly_in(&old.unwanted, &new.wanted) && new.unwanted.shared_with(&old.unwanted) == 0
        || chooses_another(said, order)
        || chooses_the_rival(&new.wanted, &old.wanted)
}

/// "Prefer double quotes", after "prefer single quotes".
fn chooses_the_rival(new: &Words, old: &Words) -> bool {
    let only_in = |words: &Words, other: &Words| -> Words {
        words.iter().filter(|&word| !other.has(word)).collect()
    };
    let (gained, lost) = (only_in(new, old), only_in(old, new));
    gained.len() == 1 && lost.len() == 1 && has_rivals(&gained, &lost)
}

/// Whether each names one of the same few choices, of which a project takes only one.
fn has_rivals(one: &Words, other: &Words) -> bool {
    static RIVALS: LazyLock<[Words; 5]> = LazyLock::new(|| {
        [
            "single double",
            "tabs spaces",
            "british american",
            "npm pnpm yarn bun",
            "relative absolute",
        ]
        .map(Words::of)
    });
    RIVALS.iter().any(|choices| one.shared_with(choices) > 0 && other.shared_with(choices) > 0)
}

/// "Use spaces for indentation", after "use tabs for indentation".
fn chooses_another(said: &str, order: &str) -> bool {
    let choice = |sentence: &str| {
        let form = regex!(
            r"\buse (?<what>.+?) (?:for|as) (?<purpose>.+)|\b(?:write|format|show) (?<thing>.+?) (?:in|as) (?<form>.+)"
        );
        let sentence = folded(sentence);
        let found = form.captures(&sentence)?;
        let words = |one, other| Some(topic_words(found.name(one).or(found.name(other))?.as_str()));
        Some((words("what", "form")?, words("purpose", "thing")?))
    };
    let is_positive =
        |sentence| Stance::of(sentence).is_some_and(|stance| stance.unwanted.len() == 0);
    let (Some((new, purpose)), Some((old, same))) = (choice(said), choice(order)) else {
        return false;
    };
    is_positive(said)
        && is_positive(order)
        && purpose.len() > 0
        && purpose == same
        && old.share_in(&new) < 1.0
}

/// What a sentence asks for, and what it forbids.
pub struct Stance {
    pub wanted: Words,
    pub unwanted: Words,
}

impl Stance {
    /// `None` where one clause is negated twice, as in "never commit without tests".
    pub fn of(sentence: &str) -> Option<Self> {
        let negation = regex!(
            r"\b(?:never|not|don'?t|no longer|stop|avoid|without|instead of|rather than|(?:switched|moved) from)\b"
        );
        let sentence = folded(sentence);
        let sentence = regex!(r"\b(?:any ?more|after all|from now on|going forward)\b")
            .replace_all(&sentence, "");
        let (mut wanted, mut unwanted) = (String::new(), String::new());
        for clause in regex!(r"[,;:]| - | but ").split(&sentence) {
            let mut parts = negation.split(clause);
            wanted.extend([parts.next()?, " "]);
            unwanted.extend([parts.next().unwrap_or_default(), " "]);
            if parts.next().is_some() {
                return None;
            }
        }
        Some(Self { wanted: topic_words(&wanted), unwanted: topic_words(&unwanted) })
    }
}
