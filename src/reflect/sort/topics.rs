//! Cutting a conversation into topics where its words change most, and naming each by its own.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::reflect::item::TopicStart;
use crate::reflect::language::prose::{self, topic_words};
use crate::reflect::language::turns::Turn;
use crate::text::regex;
use crate::transcript::{Stem, Voice, redact};

const MAX_TOPICS: usize = 12;
const TITLE_WORDS: usize = 10;
/// A title is taken from so many of a topic's first sentences.
const MOST_SENTENCES: usize = 20;
const TURNS_TO_A_TOPIC: usize = 4;
/// How many turns on each side of a cut are compared.
const WINDOW: usize = 3;
/// Turns that share more of their words than this are one topic.
const SAME_TOPIC: f64 = 0.4;

#[derive(Default)]
struct WordUse {
    turns: usize,
    last: Option<usize>,
}

pub fn of(turns: &[Turn<'_>]) -> Vec<TopicStart> {
    // For each word of each turn: the last turn before that had it, and whether the user said it.
    let mut seen = HashMap::<Stem, WordUse, RandomState>::default();
    let mut words_of = |(at, turn): (usize, &Turn<'_>)| -> Vec<(Option<usize>, bool)> {
        let replied = turn.reply_words.iter().filter(|&stem| !turn.words.has(stem));
        let all =
            turn.words.iter().map(|stem| (stem, true)).chain(replied.map(|stem| (stem, false)));
        let noted = all.map(|(stem, is_users)| {
            let seen = seen.entry(stem).or_default();
            seen.turns += 1;
            (seen.last.replace(at), is_users)
        });
        noted.collect()
    };
    let words: Vec<_> = turns.iter().enumerate().map(&mut words_of).collect();
    let likeness = |at: usize| {
        let share_from_before = |lasts: &mut dyn Iterator<Item = Option<usize>>| {
            let lasts = lasts.filter(|&last| last < Some(at));
            let (shared, all) = lasts.fold((0_u32, 0_u32), |(shared, all), last| {
                (shared + u32::from(last >= Some(at.saturating_sub(WINDOW))), all + 1)
            });
            f64::from(shared) / f64::from(all)
        };
        let after = words[at..].iter().take(WINDOW).flatten();
        let users = words[at].iter().filter(|(_, is_users)| *is_users);
        (share_from_before(&mut after.map(|(last, _)| *last))
            + share_from_before(&mut users.map(|(last, _)| *last)))
            / 2.0
    };
    let can_open =
        |at: &usize| turns[*at].words.len() >= 3 && turns[*at].message.voice != Voice::Choice;
    let mut cuts = Vec::from_iter((1..turns.len()).filter(can_open).map(|at| (at, likeness(at))));
    cuts.retain(|&(_, likeness)| likeness < SAME_TOPIC);
    cuts.sort_by(|a, b| a.1.total_cmp(&b.1));
    let wanted = (turns.len() / TURNS_TO_A_TOPIC + 2).min(MAX_TOPICS);
    let gap = if turns.len() <= TURNS_TO_A_TOPIC { 1 } else { (turns.len() / wanted / 2).max(2) };
    let mut starts = vec![0_usize];
    for (at, _) in cuts {
        if starts.len() < wanted && starts.iter().all(|start| start.abs_diff(at) >= gap) {
            starts.push(at);
        }
    }
    starts.sort_unstable();

    let rarity = |stem| {
        (1.0 + turns.len() as f64 / seen.get(&stem).map_or(1.0, |seen| seen.turns as f64)).ln()
    };
    let ends = starts.iter().skip(1).copied().chain([turns.len()]);
    let ranges = starts.iter().zip(ends).map(|(&start, end)| start..end);
    ranges.filter_map(|range| named(&turns[range], &rarity)).collect()
}

/// The title is the user's phrase with the words that both sides use most here, and little elsewhere.
fn named(turns: &[Turn<'_>], rarity: &dyn Fn(Stem) -> f64) -> Option<TopicStart> {
    let sentences = || turns.iter().flat_map(|turn| &turn.sentences);
    let mut uses = HashMap::<Stem, f64, RandomState>::default();
    for stem in turns.iter().flat_map(|turn| turn.words.iter().chain(turn.reply_words.iter())) {
        *uses.entry(stem).or_default() += 1.0;
    }
    let weight = |stem: Stem| (uses.get(&stem).unwrap_or(&1.0) - 0.8) * rarity(stem);
    let phrases = sentences().take(MOST_SENTENCES).flat_map(|sentence| phrases(sentence));
    let scored = phrases.zip(0..).map(|(phrase, at)| {
        let words = topic_words(phrase).iter().map(weight).sum::<f64>();
        // A topic is mostly named as it begins.
        let score = words / (1.0 + f64::from(at) / 4.0);
        // A long phrase has more words by chance, and may have been cut.
        (score / (phrase.split(' ').count() as f64).sqrt(), phrase)
    });
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    let title = match best {
        Some((_, phrase)) => Some(crate::text::tidy(phrase, 80)),
        None => turns.iter().find_map(agents_phrase),
    };
    let opening = sentences()
        .find(|sentence| topic_words(sentence).len() >= 2 && sentence.split(' ').count() >= 4)
        .or(sentences().next());
    Some(TopicStart {
        title: title.unwrap_or_else(|| "untitled".into()),
        line: turns.first()?.message.line,
        opens_with: opening.map(|sentence| prose::ends(sentence, 160)),
    })
}

/// How the agent says what it is about to do, for a user who gave only a link or a word.
fn agents_phrase(turn: &Turn<'_>) -> Option<String> {
    let reply = redact(&turn.opening?.text);
    let first = prose::sentences(&reply).into_iter().flat_map(phrases).next()?;
    Some(crate::text::tidy(first, 80))
}

/// Whether a phrase begins or ends inside code or brackets.
fn is_torn(phrase: &str) -> bool {
    let count = |mark: char| phrase.matches(mark).count();
    let closes_code_first = regex!(r"^[^`]*[^`\s]`").is_match(phrase);
    count('`') % 2 == 1 || closes_code_first || count('(') != count(')')
}

/// A clause that is too long for a title is cut where a lesser one begins, and not inside that.
fn main_clause(clause: &str) -> &str {
    let count = |words: &str| words.split_whitespace().count();
    let joins = regex!(r" (?:when|because|if|so|but|and|which|that|while|since|after|before) ");
    let starts = joins.find_iter(clause).map(|join| &clause[..join.start()]);
    let fitting = starts.filter(|start| (4..=TITLE_WORDS).contains(&count(start))).last();
    if count(clause) > TITLE_WORDS { fitting.unwrap_or(clause) } else { clause }
}

/// Each clause from its first telling word to its last, if it is short, or else as far as fits.
fn phrases(sentence: &str) -> Vec<&str> {
    let opening = regex!(
        r"(?i)^(?:(?:ok(?:ay)?|yes|yeah|no|so|and|but|also|now|then|please|let'?s|i think|(?:can|could|should) (?:you|we))[,!]? +)*"
    );
    let mut phrases = Vec::new();
    for clause in regex!(r"[,;:.!?]+(?: |$)| - | \(|\)(?: |$)").split(sentence) {
        let clause = &clause[opening.find(clause).map_or(0, |found| found.end())..];
        let clause = main_clause(clause);
        let words = regex!(r"\S+").find_iter(clause).take(TITLE_WORDS);
        let last = words.filter(|word| topic_words(word.as_str()).len() > 0).last();
        let is_short = clause.split_whitespace().count() <= TITLE_WORDS;
        if let Some(last) = last {
            phrases.push(if is_short { clause.trim() } else { clause[..last.end()].trim() });
        }
    }
    phrases.retain(|phrase| !phrase.contains("://") && phrase.contains(' ') && !is_torn(phrase));
    phrases
}
