//! What the agent or a subagent raised, and nobody took up.

use std::collections::{HashMap, HashSet};

use super::finder::PlaceFinder;
use super::risk::{LIKELY, Unwritten};
use crate::reflect::gather::Conversation;
use crate::reflect::item::{ItemKind, QuotedItem};
use crate::reflect::language::prose::{self, topic_words};
use crate::reflect::language::replies;
use crate::text;
use crate::transcript::{LineNo, Message, Transcript, Voice, Words, redact};

/// Agents raise much in passing, and the user's own words matter more.
const MAX_OF_EACH: usize = 2;
/// Only so many replies, from the end, are searched; and so many messages for an echo.
const MAX_SEARCHED: usize = 60;
const MAX_SHORT_REPORT: usize = 1200;
const ECHO_WITHIN: usize = 12;

pub fn of(
    conversation: &Conversation<'_>,
    finder: &PlaceFinder<'_>,
    after: LineNo,
) -> Vec<Unwritten> {
    let Conversation { transcript, turns, .. } = conversation;
    let mut search =
        LooseEndSearch { transcript, finder, words: HashMap::new(), quoted: HashSet::new() };
    let later = transcript.messages.iter().filter(|message| message.line > after);
    let reports = later.filter(|message| message.voice == Voice::Subagent);
    let findings = reports.rev().take(MAX_SEARCHED).filter_map(|report| search.in_message(report));
    let mut found: Vec<_> = ranked(findings).collect();
    // The last reply is in the continuation brief, and one that the user agrees to is taken up.
    let passed_over = turns.windows(2).rev().filter(|pair| !pair[1].assents());
    let replies = passed_over.filter_map(|pair| pair[0].closing).filter(|reply| reply.line > after);
    found.extend(ranked(replies.take(MAX_SEARCHED).filter_map(|reply| search.in_message(reply))));
    found
}

/// Only a report that never came is surely lost. Of the others, the first is the likeliest.
fn ranked(found: impl Iterator<Item = QuotedItem>) -> impl Iterator<Item = Unwritten> {
    found.take(MAX_OF_EACH).enumerate().map(|(place, item)| {
        let is_sure = item.file.is_some();
        let rank = match place {
            _ if is_sure => LIKELY + 2,
            0 => LIKELY,
            _ => 1,
        };
        Unwritten { item, rank, is_sure }
    })
}

/// It asks or announces, and does not say what is wrong.
fn is_heading(sentence: &str) -> bool {
    sentence.trim_end_matches('*').ends_with(['?', ':'])
}

struct LooseEndSearch<'a> {
    transcript: &'a Transcript,
    finder: &'a PlaceFinder<'a>,
    words: HashMap<usize, Words>,
    quoted: HashSet<String>,
}

impl LooseEndSearch<'_> {
    fn in_message(&mut self, message: &Message) -> Option<QuotedItem> {
        let (is_report, never_came) =
            (message.voice == Voice::Subagent, message.elsewhere.is_some());
        let text = redact(&message.text);
        let sentences = prose::sentences(&text);
        let is_cued = if is_report { replies::is_finding } else { replies::is_loose_end };
        // A long report is a review that was asked for, and is full of faults that were dealt with.
        let is_review = is_report && text.len() > MAX_SHORT_REPORT;
        let cued = sentences.iter().filter(|sentence| {
            is_cued(sentence)
                && !is_heading(sentence)
                && (!is_review || replies::is_by_the_way(sentence))
        });
        // A report that never came is lost whole, whatever it says.
        let uncued = if never_came { &sentences[..] } else { &[] };
        cued.chain(uncued).find_map(|sentence| {
            let kind = if is_report { ItemKind::Finding } else { ItemKind::Deferred };
            let by = if is_report { "A subagent" } else { "The agent" };
            let text = format!("{by}: {}", text::tidy(sentence, 320));
            let mut item =
                QuotedItem::new(kind, text, prose::quote_of(sentence), 0).said_in(message);
            (item.candidate, item.words) = (true, topic_words(sentence));
            let is_lost = item.words.len() >= 4
                && self.finder.place_of(&item, message.line, message.line).is_none()
                && !self.is_echoed(&item.words, message)
                && self.quoted.insert(item.quote.clone());
            if is_lost { Some(item) } else { None }
        })
    }

    /// Whether the main thread took the words up soon after.
    fn is_echoed(&mut self, words: &Words, source: &Message) -> bool {
        let messages = &self.transcript.messages;
        let next = messages.partition_point(|message| message.line <= source.line);
        // Nothing says when an undelivered report was made, so any of the last replies may have it.
        let from =
            if source.elsewhere.is_some() { next.saturating_sub(MAX_SEARCHED) } else { next };
        let echoes = (from..messages.len()).filter(|&at| messages[at].voice != Voice::Subagent);
        echoes.take(ECHO_WITHIN + next - from).any(|at| {
            words.share_in(self.words.entry(at).or_insert_with(|| Words::of(&messages[at].text)))
                >= 0.5
        })
    }
}
