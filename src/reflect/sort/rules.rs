//! Sorting with no model: what became of each thing that is worth keeping.

use std::collections::HashSet;

use super::finder::PlaceFinder;
use super::keep::{KeptItem, worth_keeping};
use super::risk::Unwritten;
use super::{loose_ends, risk, topics};
use crate::reflect::gather::Conversation;
use crate::reflect::gather::place::Presence;
use crate::reflect::item::{ItemKind, QuotedItem, Sort};
use crate::reflect::language::turns::Turn;
use crate::text;
use crate::transcript::{LineNo, Voice};

/// What is unwritten this near to the end is still in play.
const LIVE_TURNS: usize = 3;
/// A topic that the user came back to this often is in play too.
const RETURNS: usize = 2;
const RETURNS_WITHIN: usize = 40;
const DESIGN_TURNS: usize = 9;

/// Sorts what was said after line `after`.
pub fn sort(conversation: &Conversation<'_>, after: LineNo) -> Sort {
    let Conversation { turns, places, .. } = conversation;
    let finder = PlaceFinder::new(places);
    let first = turns.partition_point(|turn| turn.message.line <= after);
    let mut sort = Sort { topics: topics::of(&turns[first..]), ..Sort::default() };
    let (mut at_risk, mut quoted) = (Vec::new(), HashSet::new());
    // Of words that were said twice, the later have the fate that counts.
    for kept in (first..turns.len()).rev().flat_map(|at| worth_keeping(turns, at, &finder)) {
        let KeptItem { item, turn, end, is_aside } = kept;
        if !quoted.insert(item.text.clone()) {
            continue;
        }
        // The work of a turn answers its main point, not what was said beside it.
        let answered_until = if is_aside && !item.must_be_stated() { item.line } else { end };
        let place = finder.place_of(&item, item.line, answered_until).or_else(|| {
            if is_aside {
                return None;
            }
            let soon = end_of_discussion(&turns[turn..], &item, &finder);
            finder.place_soon_after(&item, &turns[turn].words, soon)
        });
        match (place, in_play(turns, turn, &item, is_aside)) {
            (Some(place), _) if place.presence == Presence::Confirmed => {
                sort.settled.push(QuotedItem { place: Some(place.name.clone()), ..item });
            }
            (Some(place), _) => sort.heating_up.push(item.written_to(&place.name)),
            (None, Some(depends)) => {
                sort.heating_up.push(QuotedItem { depends: Some(depends), ..item })
            }
            (None, None) => {
                let is_traced =
                    !is_aside && !item.must_be_stated() && finder.has_write_between(item.line, end);
                let rank = risk::rank(&item, turns, turn, is_traced);
                let is_sure =
                    risk::is_sure(&item, turns, turn, finder.is_in_a_document(&item, end));
                at_risk.push(Unwritten { item, rank, is_sure });
            }
        }
    }
    at_risk.extend(loose_ends::of(conversation, &finder, after));
    (sort.at_risk, sort.unsorted) = risk::shortlist(at_risk);
    for item in &mut sort.at_risk {
        item.resurface = Some(item.usual_resurface());
    }
    sort.settled.reverse();
    sort.heating_up.reverse();
    sort
}

/// A discussion often ends in its write two turns later, in other words. A design's decisions wait
/// for the first write that there is.
fn end_of_discussion(turns: &[Turn<'_>], item: &QuotedItem, finder: &PlaceFinder<'_>) -> LineNo {
    let mut ends = turns.iter().map(|turn| turn.end).take(DESIGN_TURNS);
    let soon = ends.by_ref().take(3).last().unwrap_or(item.line);
    let is_written_by = |end: &LineNo| finder.has_write_between(item.line, *end);
    if item.kind != ItemKind::Decision || is_written_by(&soon) {
        return soon;
    }
    ends.find(is_written_by).unwrap_or(soon)
}

/// What depends on an unwritten item, if it is still in play.
fn in_play(turns: &[Turn<'_>], at: usize, item: &QuotedItem, is_aside: bool) -> Option<String> {
    if item.must_be_stated() {
        return None;
    }
    let is_about_it = |turn: &&Turn<'_>| {
        let shared = item.words.shared_with(&turn.words);
        shared >= 2 && shared * 3 >= item.words.len()
    };
    let later = turns[at + 1..].iter().take(RETURNS_WITHIN);
    let returns: Vec<_> = later.filter(is_about_it).map(|turn| turn.message.line).collect();
    let is_passed_over = is_aside || item.voice == Some(Voice::Queued) && at + 1 < turns.len();
    let has_moved_on = || {
        let (said, replied) = (&turns[at].words, &turns[at].reply_words);
        let is_other =
            |turn: &Turn<'_>| turn.words.shared_with(said) + turn.words.shared_with(replied) == 0;
        turns[at + 1..].iter().any(|turn| turn.words.len() >= 2 && is_other(turn))
    };
    if returns.len() >= RETURNS {
        let lines = text::list(returns.iter().take(5));
        Some(format!("The discussion at lines {lines} builds on it."))
    } else if turns.len() - at <= LIVE_TURNS && !is_passed_over && !has_moved_on() {
        Some("The next step depends on it: the conversation stopped before it was written.".into())
    } else if item.kind == ItemKind::Decision && !is_passed_over {
        // A choice that the next turn agrees to or goes on about is a step of a discussion.
        let next = turns.get(at + 1).filter(|next| next.assents() || next.is_about(&turns[at]))?;
        Some(format!("The discussion at line {} builds on it.", next.message.line))
    } else {
        None
    }
}
