//! Ranking what lives nowhere by how likely it is to be a real loss, and listing the sure ones.

use std::cmp::Reverse;

use crate::reflect::item::{ItemKind, QuotedItem};
use crate::reflect::language::conduct::{self, Conduct};
use crate::reflect::language::scope;
use crate::reflect::language::standing::{SHORT_TURN, StandingOrder};
use crate::reflect::language::turns::Turn;

pub type Rank = i32;

/// A long list would hide the right ones.
const MAX_LISTED: usize = 7;
pub const LIKELY: Rank = 5;
/// How many of the next turns show whether the talk went on about an item.
const NEXT_TURNS: usize = 4;

/// `is_traced` is whether something was written in answer to it, though not in its words.
pub fn rank(item: &QuotedItem, turns: &[Turn<'_>], at: usize, is_traced: bool) -> Rank {
    let turn = &turns[at];
    let by_kind = match item.kind {
        ItemKind::Preference if item.conduct == Conduct::Perhaps => 3,
        ItemKind::Preference => 6,
        ItemKind::Deferred => 5,
        ItemKind::Correction | ItemKind::Tradeoff => 3,
        ItemKind::Question | ItemKind::Finding => 2,
        ItemKind::Decision | ItemKind::Remark => 0,
    };
    let mut next = turns[at + 1..].iter().take(NEXT_TURNS);
    let signs = [
        (item.conduct == Conduct::Clearly, 2),
        (turn.is_conceded, 1),
        (turn.stops_the_agent(), 1),
        // What comes back did not come up only once.
        (next.any(|next| item.words.shared_with(&next.words) >= 2), -1),
        // Too few words name nothing, and many are an argument about the work in hand.
        (item.words.len() < 2 && !item.must_be_stated(), -2),
        (item.words.len() > 9 && item.conduct == Conduct::No, -1),
        (item.kind == ItemKind::Deferred && item.quote.ends_with('?'), -2),
        (turn.is_mostly_pasted(), -3),
        (is_traced, -3),
    ];
    by_kind + signs.iter().filter(|(is_so, _)| *is_so).map(|(_, weight)| weight).sum::<Rank>()
}

/// The few kinds of remark that the rules are mostly right to call a loss. `is_in_a_document` is
/// whether a plan or the like took up some of its words.
pub fn is_sure(item: &QuotedItem, turns: &[Turn<'_>], at: usize, is_in_a_document: bool) -> bool {
    match item.kind {
        ItemKind::Preference if item.standing >= StandingOrder::Likely => !is_in_a_document,
        ItemKind::Preference => {
            // An opening prompt of many sentences sets the terms of one task.
            let is_of_this_task = at == 0 && turns[at].sentences.len() > SHORT_TURN
                || turns[at].is_mostly_pasted()
                || scope::has_a_number(&item.quote)
                || item.quote.starts_with("Then ");
            // Other words of style, and other bans, are mostly about the work in hand, unless they
            // corrected the agent.
            let corrects = turns[at].stops_the_agent() || turns[at].is_conceded;
            let is_a_way_of_working = conduct::holds_for_other_work(&item.quote)
                && (corrects || conduct::habit(&item.quote).is_some());
            is_a_way_of_working && !is_of_this_task && !is_in_a_document
        }
        ItemKind::Deferred => scope::puts_off(&item.quote) && !is_in_a_document,
        _ => false,
    }
}

/// What lives nowhere.
pub struct Unwritten {
    pub item: QuotedItem,
    pub rank: Rank,
    pub is_sure: bool,
}

/// Those that are at risk, and the rest, which stay unsorted. In both the likeliest come first.
pub fn shortlist(mut all: Vec<Unwritten>) -> (Vec<QuotedItem>, Vec<QuotedItem>) {
    all.sort_by_key(|unwritten| (Reverse(unwritten.rank), unwritten.item.line));
    let (mut listed, mut unsorted) = (Vec::<QuotedItem>::new(), Vec::new());
    for Unwritten { item, rank, is_sure } in all {
        // A way of working that was asked for three times must not push out two other things.
        let repeats = |first: &QuotedItem| {
            first.conduct.min(item.conduct) != Conduct::No
                && first.words.shared_with(&item.words) > 1
        };
        if is_sure && rank >= LIKELY - 2 && listed.len() < MAX_LISTED && !listed.iter().any(repeats)
        {
            listed.push(item);
        } else {
            unsorted.push(item);
        }
    }
    (listed, unsorted)
}
