//! Finding the durable place that holds an item.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::fast::RandomState;

use crate::reflect::gather::place::{DurablePlace, Medium, Presence};
use crate::reflect::item::{ItemKind, QuotedItem};
use crate::reflect::language::conduct::Conduct;
use crate::reflect::language::standing::StandingOrder;
use crate::transcript::{LineNo, Stem, Voice, Words};

/// A place holds an item when it has this share of the item's words.
const HOLDS: f64 = 0.5;
/// Text that this conversation did not write needs more, since nothing else ties it to the item.
const HELD_ALREADY: f64 = 0.75;
/// A write of so many different words has half of any sentence by chance, and needs that much too.
const LONG: usize = 150;
const SHORT: usize = 40;
/// A word is looked for in only so many of the writes that have it, the nearest first. That keeps
/// the search linear, and a word that is in more says little.
const MAX_WRITES_WITH_WORD: usize = 64;

pub fn is_negative(words: &Words) -> bool {
    static NEGATIONS: LazyLock<Words> =
        LazyLock::new(|| Words::of("never not don't avoid without"));
    NEGATIONS.shared_with(words) > 0
}

pub struct PlaceFinder<'a> {
    /// Those that were there, and then the writes by line.
    places: Vec<&'a DurablePlace>,
    /// For each word, the places that have it.
    with_word: HashMap<Stem, Vec<usize>, RandomState>,
}

impl<'a> PlaceFinder<'a> {
    pub fn new(places: impl IntoIterator<Item = &'a DurablePlace>) -> Self {
        let mut places: Vec<_> = places.into_iter().collect();
        places.sort_by_key(|place| place.line);
        let mut with_word = HashMap::<Stem, Vec<usize>, _>::default();
        for (at, place) in places.iter().enumerate() {
            place.words.iter().for_each(|stem| with_word.entry(stem).or_default().push(at));
        }
        Self { places, with_word }
    }

    fn between(&self, from: LineNo, to: LineNo) -> Range<usize> {
        let first_from = |line| self.places.partition_point(|place| place.line < Some(line));
        first_from(from)..first_from(to.max(from))
    }

    /// The places that were there or were written from line `from` on, with how many of the words
    /// each has; and those written before line `to` even if they have none.
    fn sharing(&self, words: &Words, from: LineNo, to: LineNo) -> Vec<(&'a DurablePlace, usize)> {
        let (standing, near) = (self.between(0, 0).start, self.between(from, to));
        let mut hits: Vec<_> = near.clone().collect();
        for all in words.iter().filter_map(|stem| self.with_word.get(&stem)) {
            let later = &all[all.partition_point(|&at| at < near.end)..];
            hits.extend(all.iter().take_while(|&&at| at < standing));
            hits.extend(later.iter().take(MAX_WRITES_WITH_WORD));
        }
        hits.sort_unstable();
        let counted = hits.chunk_by(|a, b| a == b).map(|same| {
            let (place, is_near) = (self.places[same[0]], near.contains(&same[0]));
            (place, if is_near { words.shared_with(&place.words) } else { same.len() })
        });
        counted.collect()
    }

    pub fn has_write_between(&self, from: LineNo, to: LineNo) -> bool {
        self.places[self.between(from, to)].iter().any(|place| place.medium != Medium::Commit)
    }

    /// Whether a document that was written in answer, before line `to`, has some of its words.
    pub fn is_in_a_document(&self, item: &QuotedItem, to: LineNo) -> bool {
        let has_some = |place: &&DurablePlace| {
            let is_document = !matches!(place.medium, Medium::Code | Medium::Commit);
            is_document && item.words.shared_with(&place.words) >= item.words.len().min(2)
        };
        self.places[self.between(item.line, to)].iter().any(has_some)
    }

    /// The write before line `to` that has most of the words of the item's whole turn, if enough.
    pub fn place_soon_after(
        &self,
        item: &QuotedItem,
        words: &Words,
        to: LineNo,
    ) -> Option<&'a DurablePlace> {
        let places = self.places[self.between(item.line, to)].iter().copied();
        let (shared, place) = places
            .map(|place| (words.shared_with(&place.words), place))
            .max_by_key(|pair| pair.0)?;
        // A decision is carried out, and a discussion filed, in other words. A correction or a doubt
        // that led to no write of its own is easily passed over, so it needs more.
        let is_carried_out = item.kind == ItemKind::Decision || place.medium == Medium::Tracker;
        let needed = if is_carried_out { HOLDS / 2.0 } else { HELD_ALREADY };
        let holds = !item.must_be_stated() && shared >= 2 && words.share_in(&place.words) >= needed;
        if holds { Some(place) } else { None }
    }

    /// The best place for an item, among those written from line `from` on and those that were
    /// there. What was written before `turn_end` was written in answer to it.
    pub fn place_of(
        &self,
        item: &QuotedItem,
        from: LineNo,
        turn_end: LineNo,
    ) -> Option<&'a DurablePlace> {
        let is_negative = is_negative(&Words::of(&item.quote));
        let shared = self.sharing(&item.words, from, turn_end).into_iter();
        let scored = shared.filter_map(|(place, shared)| {
            let share = shared as f64 / item.words.len().max(1) as f64;
            let overlap = Overlap { item, place, shared, share };
            let Some(line) = place.line else {
                // "Never squash" is not held by "always squash".
                let agrees = !is_negative || self::is_negative(&place.words);
                return if overlap.reaches(HELD_ALREADY) && agrees {
                    Some((share, place))
                } else {
                    None
                };
            };
            let is_in_answer = line < turn_end;
            let holds = match item.must_be_stated() {
                true => overlap.states_it(is_in_answer),
                false => overlap.carries_it_out(is_in_answer),
            };
            // A long file has many words by chance.
            let bulk = f64::from((place.words.len() + 1).ilog2()) / 36.0;
            let score = share + if is_in_answer { 0.6 } else { 0.0 } - bulk;
            if holds { Some((score, place)) } else { None }
        });
        let rank = |(_, place): &(f64, &DurablePlace)| place.presence == Presence::Confirmed;
        let best = scored.rev().max_by(|a, b| rank(a).cmp(&rank(b)).then(a.0.total_cmp(&b.0)));
        best.map(|(_, place)| place)
    }
}

/// How many of an item's words a place has.
struct Overlap<'a> {
    item: &'a QuotedItem,
    place: &'a DurablePlace,
    shared: usize,
    share: f64,
}

impl Overlap<'_> {
    /// Two words in common are chance, unless they are much of both.
    fn reaches(&self, share: f64) -> bool {
        let is_focused = self.place.words.len() < SHORT || self.place.medium == Medium::Tracker;
        self.share >= share
            && (self.shared >= 3 || self.shared == 2 && self.share > 0.6 && is_focused)
    }

    fn is_enough(&self) -> bool {
        self.reaches(if self.place.words.len() < LONG { HOLDS } else { HELD_ALREADY })
    }

    fn carries_it_out(&self, is_in_answer: bool) -> bool {
        match self.item.voice {
            _ if !is_in_answer => self.is_enough(),
            // The agent was at work on something else when these words were queued.
            Some(Voice::Queued) => {
                self.shared > 0 && self.place.medium == Medium::Code || self.is_enough()
            }
            _ => self.shared > 0 || self.place.medium != Medium::Commit,
        }
    }

    fn states_it(&self, is_in_answer: bool) -> bool {
        let Self { item, place, shared, share } = *self;
        let is_put_off = item.kind == ItemKind::Deferred;
        // Whoever is asked to write a thing down puts it in other words.
        let is_reworded = is_in_answer && share >= HOLDS / 2.0 && shared >= item.words.len().min(2);
        match place.medium {
            Medium::Code if !(is_put_off && place.words.has(Words::hash("todo"))) => false,
            Medium::Commit if !is_put_off => false,
            _ if item.standing >= StandingOrder::Likely => share >= HELD_ALREADY,
            Medium::Guide => is_reworded || self.is_enough(),
            // A plan or an issue that obeys has the same words, and nobody looks there.
            medium if item.conduct != Conduct::No && !is_put_off => {
                medium == Medium::Prose && shared >= 3 && share >= HELD_ALREADY
            }
            Medium::Tracker if is_put_off && is_in_answer => true,
            _ => is_put_off && is_reworded || self.is_enough(),
        }
    }
}
