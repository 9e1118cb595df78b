//! The standing orders that are offered to be kept. The rules never write one themselves.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lesson::LessonId;
use crate::reflect::item::{ItemKind, Sort};
use crate::reflect::language::conduct;
use crate::reflect::language::prose::{self, topic_words};
use crate::reflect::language::scope::{has_a_number, is_bounded};
use crate::reflect::language::signals;
use crate::reflect::language::standing::{self, StandingOrder};
use crate::reflect::language::turns::Turn;
use crate::reflect::language::withdrawal::Stance;
use crate::text::regex;
use crate::transcript::{LineNo, Voice, Words};

/// More at once is a pasted style guide, not a person's preferences.
const MOST_OFFERS: usize = 5;
const MOST_WISHES: usize = 50;
/// The share of their words that two wishes must have in common.
const SAME_WISH: f64 = 0.7;

/// A preference that is written once someone confirms that it is to last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Offer {
    /// For `git yoke lesson keep`.
    pub id: LessonId,
    /// For --remember.
    pub line: LineNo,
    /// The user's words.
    pub quote: String,
    /// In how many conversations the user has said this, or the like.
    pub conversations: usize,
}

/// A sentence on how the work is to be done, which may be for this once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wish {
    /// The same in every fork of the conversation, and in every use of one ready-made prompt.
    event: String,
    line: LineNo,
    quote: String,
    /// Its words say that it is to last.
    is_general: bool,
    /// It stands in an opening prompt of several sentences, which sets the terms of one job.
    #[serde(default)]
    is_in_a_job: bool,
}

pub fn order_id(quote: &str) -> LessonId {
    LessonId::of("order", &crate::text::one_line(quote))
}

/// The newest first.
pub fn wishes(turns: &[Turn<'_>]) -> Vec<Wish> {
    let mut wishes = Vec::new();
    for (at, turn) in turns.iter().enumerate().rev() {
        let message = turn.message;
        if turn.is_long() || message.voice == Voice::Choice || signals::is_forwarded(&message.text)
        {
            continue;
        }
        for (place, text) in turn.sentences.iter().enumerate() {
            let is_general = standing::of_sentence(text) == StandingOrder::Likely
                && !standing::is_design(turn, text);
            if (is_general || is_wish(text)) && standing::stands(turns, at, text) {
                let (event, quote) = (event_of(turn, place), prose::quote_of(part_that_asks(text)));
                let is_in_a_job = at == 0 && turn.sentences.len() >= standing::SHORT_TURN;
                wishes.push(Wish { event, line: message.line, quote, is_general, is_in_a_job });
            }
        }
        if wishes.len() >= MOST_WISHES {
            break;
        }
    }
    wishes
}

/// Nobody types three sentences twice alike, so the one at `place` in them is from a ready-made prompt,
/// and is one wish however often it comes.
fn event_of(turn: &Turn<'_>, place: usize) -> String {
    let around = place.checked_sub(1).and_then(|first| turn.sentences.get(first..first + 3));
    around.map_or_else(|| turn.message.event.clone(), crate::text::digest)
}

/// People add a way of working to the order of the moment: "yes, go on, and commit as you go".
fn part_that_asks(sentence: &str) -> &str {
    if sentence.starts_with('/')
        && let Some((_command, wish)) = sentence.split_once(" - ")
        && is_wish(wish)
    {
        return wish;
    }
    let Some(habit) = conduct::habit(sentence) else { return sentence };
    let asks = |part: &&str| conduct::habit(part) == Some(habit) && part.split(' ').count() >= 3;
    let clause = prose::clauses(sentence).map(str::trim).find(asks).unwrap_or(sentence);
    let clause = clause.split(" and let's ").find(asks).unwrap_or(clause);
    let mut after_an_and =
        clause.rmatch_indices(" and ").map(|(at, and)| &clause[at + and.len()..]);
    let part = after_an_and.find(asks).unwrap_or(clause);
    let lead = regex!(r"^(?:and|but|[0-9]+[.)]) ").find(part);
    &part[lead.map_or(0, |lead| lead.end())..]
}

fn is_wish(text: &str) -> bool {
    let asks =
        conduct::is_plain_order(text) || conduct::rules_out(text) && topic_words(text).len() >= 1;
    // "Can we write the tests first?" is no question.
    let is_limited = (is_bounded(text) || has_a_number(text)) && conduct::habit(text).is_none();
    text.len() <= 200 && asks && !is_limited && !conduct::starts_a_skill(text)
}

/// What recurs in the most conversations comes first. `earlier` has the wishes of each other
/// conversation, and `is_kept` knows what is in memory already.
pub fn offers(
    own: &[Wish],
    earlier: &[Vec<Wish>],
    sort: &Sort,
    is_kept: &dyn Fn(&str) -> bool,
) -> Vec<Offer> {
    let earlier: Vec<Vec<_>> =
        earlier.iter().map(|wishes| wishes.iter().map(Meaning::of).collect()).collect();
    let (mut offers, mut offered) = (Vec::new(), Vec::<Meaning<'_>>::new());
    let is_settled = |quote: &str| {
        is_kept(quote)
            || sort
                .settled
                .iter()
                .any(|item| item.kind == ItemKind::Preference && item.quote.contains(quote))
    };
    let meanings: Vec<_> = own.iter().map(Meaning::of).collect();
    for wish in own {
        let meaning = Meaning::of(wish);
        // A fork holds its original's wishes, so each conversation counts by its first.
        let first_in = |wishes: &'_ [Meaning<'_>]| {
            wishes.iter().rfind(|other| other.is_same(&meaning)).map(|other| other.event.to_owned())
        };
        let events: HashSet<_> =
            earlier.iter().chain([&meanings]).filter_map(|wishes| first_in(wishes)).collect();
        let conversations = events.len().max(1);
        let needed = if wish.is_in_a_job && meaning.habit.is_none() { 3 } else { 2 };
        if !wish.is_general && conversations < needed
            || offered.iter().any(|other| other.is_same(&meaning))
        {
            continue;
        }
        if !is_settled(&wish.quote) {
            let (line, quote) = (wish.line, wish.quote.clone());
            offers.push(Offer { id: order_id(&quote), line, quote, conversations });
        }
        offered.push(meaning);
    }
    let sorted = sort.heating_up.iter().chain(&sort.at_risk).filter(|item| !item.candidate);
    for item in sorted.filter(|item| item.standing >= StandingOrder::Likely) {
        if offers.iter().all(|offer| offer.line != item.line) && !is_settled(&item.quote) {
            let (line, quote) = (item.line, item.quote.clone());
            offers.push(Offer { id: order_id(&quote), line, quote, conversations: 1 });
        }
    }
    // A sorter has read the conversation, and the rules have not.
    offers.retain(|offer| {
        !sort.items().any(|item| {
            !item.candidate && item.line == offer.line && item.standing == StandingOrder::No
        })
    });
    offers.sort_by_key(|offer| (std::cmp::Reverse(offer.conversations), offer.line));
    offers.truncate(MOST_OFFERS);
    offers
}

/// Whether two sentences ask for the same.
pub fn ask_the_same(one: &str, other: &str) -> bool {
    Meaning::of_words(one, "").is_same(&Meaning::of_words(other, ""))
}

struct Meaning<'a> {
    event: &'a str,
    habit: Option<&'static str>,
    words: Words,
    stance: Option<Stance>,
}

impl<'a> Meaning<'a> {
    fn of(wish: &'a Wish) -> Self {
        Self::of_words(&wish.quote, &wish.event)
    }

    fn of_words(quote: &str, event: &'a str) -> Self {
        Self {
            event,
            habit: conduct::habit(quote),
            words: topic_words(quote),
            stance: Stance::of(quote),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        if self.habit.is_some() || other.habit.is_some() {
            return self.habit == other.habit;
        }
        let is_opposed =
            self.stance.as_ref().zip(other.stance.as_ref()).is_some_and(|(one, other)| {
                let turned = |from: &Stance, to: &Stance| {
                    from.wanted.iter().any(|word| to.unwanted.has(word) && !to.wanted.has(word))
                };
                turned(one, other) || turned(other, one)
            });
        let shared = self.words.shared_with(&other.words) as f64;
        let sizes = (self.words.len() + other.words.len()).max(1) as f64;
        !is_opposed && 2.0 * shared / sizes >= SAME_WISH
    }
}
