//! Whether a preference is meant for later conversations too.

use super::conduct;
use super::prose::topic_words;
use super::scope::{is_bounded, is_general, looks_past_this_work};
use super::signals::{Cue, cues_in, only_describes, says};
use super::turns::{Turn, last_sentences};
use super::withdrawal::{retracts, withdraws};
use crate::transcript::{Voice, redact};

/// In sentences.
pub const SHORT_TURN: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum StandingOrder {
    #[default]
    No,
    /// It is a preference, which may be for this once.
    Perhaps,
    /// Its words say that it is to last, so it is offered.
    Likely,
    /// An agent or a model says that it is to last, so it is written.
    Confirmed,
}

pub fn of_sentence(sentence: &str) -> StandingOrder {
    if only_describes(sentence) || is_bounded(sentence) || is_reported(sentence) {
        StandingOrder::No
    } else if (is_general(sentence) || conduct::objects_to_a_habit(sentence))
        && sentence.len() < 240
        && names_something(sentence)
    {
        StandingOrder::Likely
    } else if cues_in(sentence).contains(&Cue::Rule) {
        StandingOrder::Perhaps
    } else {
        StandingOrder::No
    }
}

/// "Always do that" cannot be obeyed by someone who was not there.
fn names_something(sentence: &str) -> bool {
    topic_words(sentence).len() >= 1
        && !says!(sentence, r"\b(it|this|that|them|but|and)\W*$|^(\w+ ){1,3}(these|those)\b|:\W*$")
}

fn is_reported(sentence: &str) -> bool {
    says!(sentence, r"\b(said|says|wrote|writes|told (me|us)|claims|according to)\b")
        && !says!(sentence, r"\bi (already |just )?said\b")
}

/// Whether its "always" or "never" is about what is being built, and not about later work: it says
/// what a program does, is one line of a longer task, answers the agent's question of design, or the
/// sentences around it describe the same thing.
pub fn is_design(turn: &Turn<'_>, sentence: &str) -> bool {
    if looks_past_this_work(sentence) || conduct::is_about_working(sentence) {
        return false;
    }
    let is_what_a_program_does = says!(
        sentence,
        r"\b(always|never) (only )?(show|display|render|hide|reset|redirect|scroll|select|highlight|be|stay)\b"
    );
    let is_of_writing_code = says!(
        sentence,
        r"\b(use|prefer|write|name|import|edit|touch|modify|delete|store|log|pin|mock|hard-?code)\b"
    );
    let is_part_of_a_task = turn.sentences.len() > SHORT_TURN || turn.is_mostly_pasted();
    // "I prefer truncation" picks one of today's options, unless it is of style or names its rival.
    let only_picks = says!(sentence, r"\bi (prefer|(always|never) want)\b")
        && !says!(
            sentence,
            r"\b(over|rather than|instead of|not|you|quotes|tabs|spaces|imports|functions|names|types|comments)\b"
        )
        || says!(sentence, r"\bi prefer\b.* but\b");
    if is_what_a_program_does
        || only_picks
        || is_part_of_a_task && !is_of_writing_code && !lists_rules(&turn.message.text)
    {
        return true;
    }
    let asks_to_choose = |said: &String| {
        said.trim_end_matches('*').ends_with('?')
            && says!(said, r"\b(which|prefer|options?|approach|or)\b")
    };
    let answers =
        turn.before.is_some_and(|reply| last_sentences(reply, 1).iter().any(asks_to_choose));
    let words = topic_words(sentence);
    let describes_the_same = |other: &String| {
        other != sentence
            && !says!(other, r"\b(you|again)\b")
            && topic_words(other).shared_with(&words) >= 2
    };
    answers && turn.sentences.first().is_some_and(|first| first == sentence)
        || turn.sentences.iter().any(describes_the_same)
}

/// Whether the sentence is part of something that the user only shows.
pub fn is_quoted(turn: &Turn<'_>, sentence: &str) -> bool {
    let text = redact(&turn.message.text);
    let before = text.split_once(sentence).map_or("", |(before, _)| before);
    let introduces_text = says!(
        before,
        r#":\s*\n|\b(translat|proofread|rephras|reword|summari[sz])\w+|\b(this|these|following|below) (\w+ )?(lines?|sentences?|text|paragraph|quote|e-?mail|message|comment|excerpt)\b|\b(says|said|wrote|reads|states)[:.]|\b((this|these)( is| are)?|copied|pasted) from\b.*\n|\b(to|say|with) this\.?\s*\n"#
    );
    let is_in_quotes = before.matches(['"', '“', '”']).count() % 2 == 1;
    turn.is_review || is_in_quotes || introduces_text && !lists_rules(before)
}

fn lists_rules(text: &str) -> bool {
    says!(
        text,
        r"\b(my|our|some|few|two|three|ground|house|the) (\w+ )?(rules|preferences|conventions|things)( are)?:\s*\n|\b(remember|from now on|going forward):\s*\n"
    )
}

/// Whether a later sentence or turn takes it back.
pub fn is_taken_back(turns: &[Turn<'_>], at: usize, sentence: &str) -> bool {
    let rest = turns[at].sentences.iter().skip_while(|said| *said != sentence).skip(1);
    let limits = |said: &String| {
        retracts(said)
            || says!(
                said,
                r"^(but |well,? )?(not until|until|at least (until|for)|(only|just) (for|until|while|today|this)|for (now|today))\b"
            )
    };
    let mut later = turns[at + 1..].iter().enumerate();
    rest.take(1).any(limits)
        || later.any(|(distance, turn)| withdraws(turn, sentence, distance == 0))
}

/// Whether it is the user's own word, and still stands.
pub fn stands(turns: &[Turn<'_>], at: usize, sentence: &str) -> bool {
    !is_quoted(&turns[at], sentence) && !is_taken_back(turns, at, sentence)
}

pub fn in_turn(turns: &[Turn<'_>], at: usize, sentence: &str) -> StandingOrder {
    // A long message is likely to hold pasted text, and a choice is in the agent's words.
    let is_typed = !turns[at].is_long() && turns[at].message.voice != Voice::Choice;
    match of_sentence(sentence) {
        StandingOrder::No => StandingOrder::No,
        _ if !stands(turns, at, sentence) => StandingOrder::No,
        standing if is_typed && !is_design(&turns[at], sentence) => standing,
        _ => StandingOrder::Perhaps,
    }
}
