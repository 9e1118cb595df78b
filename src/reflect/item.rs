//! The things that a conversation is sorted into.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::language::conduct::Conduct;
use super::language::prose::topic_of;
use super::language::standing::StandingOrder;
use crate::text;
use crate::transcript::{LineNo, Message, Voice, Words};

#[derive(Clone, Debug, Default)]
pub struct Sort {
    pub topics: Vec<TopicStart>,
    pub settled: Vec<QuotedItem>,
    pub heating_up: Vec<QuotedItem>,
    /// The gravest first.
    pub at_risk: Vec<QuotedItem>,
    /// The sorter's own words on where things stand.
    pub summary: Option<String>,
    /// What lives nowhere, and of which the rules cannot tell whether it matters.
    pub unsorted: Vec<QuotedItem>,
    pub dropped: Vec<Dropped>,
}

/// One topic, up to the next one's line.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct TopicStart {
    /// The topic.
    pub title: String,
    /// Where it starts.
    pub line: LineNo,
    /// Its first words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens_with: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct QuotedItem {
    /// In a sentence.
    pub text: String,
    /// Verbatim, but for secrets.
    pub quote: String,
    /// Where the quote is.
    pub line: LineNo,
    /// The subagent's file that the line is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// What sort of thing it is.
    pub kind: ItemKind,
    /// Whose words the quote is; null for a tool's.
    pub voice: Option<Voice>,
    /// Picked by rule, and so often wrong.
    pub candidate: bool,
    /// If settled, where it is written.
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// Where the transcript shows it written, when that place cannot be looked at from here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unconfirmed: Option<String>,
    /// If heating up, what it waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depends: Option<String>,
    /// If at risk, when it will matter again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resurface: Option<String>,
    #[serde(skip)]
    pub standing: StandingOrder,
    #[serde(skip)]
    pub conduct: Conduct,
    /// Whether it surely says that the agent did something wrong.
    #[serde(skip)]
    pub is_correction: bool,
    /// What to look for in the places where it may live.
    #[serde(skip)]
    pub words: Words,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(transform = crate::text::schema::may_gain_words)]
pub enum ItemKind {
    Correction,
    Preference,
    Decision,
    Question,
    Deferred,
    Tradeoff,
    Finding,
    #[default]
    #[serde(other)]
    Remark,
}

/// An item of a sorter's answer that was not believed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Dropped {
    /// The item.
    pub text: String,
    /// Why not.
    pub reason: String,
}

impl QuotedItem {
    pub fn new(kind: ItemKind, text: String, quote: String, line: LineNo) -> Self {
        Self { text, quote, line, kind, ..Self::default() }
    }

    pub fn said_in(mut self, message: &Message) -> Self {
        (self.voice, self.line) = (Some(message.voice), message.line);
        if let Some((file, line)) = &message.elsewhere {
            (self.file, self.line) = (Some(file.to_string_lossy().into_owned()), *line);
        }
        self
    }

    /// Code that obeys a preference does not record it, and no edit does what was put off.
    pub fn must_be_stated(&self) -> bool {
        matches!(self.kind, ItemKind::Preference | ItemKind::Deferred)
            || self.conduct != Conduct::No
    }

    /// One sentence on what would bring it back.
    pub fn usual_resurface(&self) -> String {
        if self.conduct != Conduct::No {
            return "It comes back when a new conversation, which was never told, works the old way.".into();
        }
        let topic = topic_of(&self.text, &self.words);
        let when = match self.kind {
            ItemKind::Correction => {
                format!("a new conversation makes the same mistake about {topic}")
            }
            ItemKind::Preference => {
                format!("a new conversation works on {topic} without knowing it")
            }
            ItemKind::Decision => format!("someone reopens {topic} and finds no reason on file"),
            ItemKind::Question => format!("work on {topic} needs the answer"),
            ItemKind::Deferred => {
                return format!("Only an issue or a TODO on {topic} would bring it back.");
            }
            ItemKind::Tradeoff => format!("the cost that was accepted in {topic} is felt"),
            ItemKind::Finding | ItemKind::Remark => format!("someone runs into {topic} again"),
        };
        format!("It comes back when {when}.")
    }

    /// An item whose place cannot be looked at. "Could not tell" is not settled.
    pub fn written_to(self, place: &str) -> Self {
        let depends = format!("It is settled only if {place} still holds it.");
        Self { unconfirmed: Some(place.to_owned()), depends: Some(depends), place: None, ..self }
    }

    /// The quote on one line, unless the text has it already.
    pub fn quote_beside_text(&self, limit: usize) -> Option<String> {
        let quote = text::one_line(&self.quote);
        if self.text.contains(&quote) {
            None
        } else {
            Some(format!("“{}”", text::shorten(&quote, limit)))
        }
    }

    pub fn is_the_users(&self) -> bool {
        self.voice.is_some_and(Voice::is_user)
    }
}

impl ItemKind {
    pub const ALL: [Self; 8] = [
        Self::Correction,
        Self::Preference,
        Self::Decision,
        Self::Question,
        Self::Deferred,
        Self::Tradeoff,
        Self::Finding,
        Self::Remark,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Correction => "Correction",
            Self::Preference => "Preference",
            Self::Decision => "Decision",
            Self::Question => "Question",
            Self::Deferred => "Deferred",
            Self::Tradeoff => "Trade-off",
            Self::Finding => "Finding",
            Self::Remark => "Remark",
        }
    }
}

impl Sort {
    pub fn items(&self) -> impl Iterator<Item = &QuotedItem> {
        self.settled.iter().chain(&self.heating_up).chain(&self.at_risk).chain(&self.unsorted)
    }

    /// Adds the sort of a later part of the conversation.
    pub fn extend(&mut self, later: Self) {
        self.topics.extend(later.topics);
        self.settled.extend(later.settled);
        self.heating_up.extend(later.heating_up);
        self.at_risk.extend(later.at_risk);
        self.unsorted.extend(later.unsorted);
        // The summary was of where things stood then.
        self.summary = later.summary;
    }

    /// A sorter's word does not bring back an order that the user has dropped.
    pub fn forget_as_orders(&mut self, dropped: &[String]) {
        for item in self.heating_up.iter_mut().chain(&mut self.at_risk) {
            if dropped.contains(&text::one_line(&item.quote)) {
                item.standing = StandingOrder::No;
            }
        }
    }

    /// Moves each open item for which `place_of` names a place to the settled ones.
    pub fn settle(&mut self, mut place_of: impl FnMut(&QuotedItem) -> Option<String>) {
        for open in [&mut self.heating_up, &mut self.at_risk, &mut self.unsorted] {
            for item in std::mem::take(open) {
                match place_of(&item) {
                    None => open.push(item),
                    place => self.settled.push(QuotedItem {
                        place,
                        unconfirmed: None,
                        depends: None,
                        resurface: None,
                        ..item
                    }),
                }
            }
        }
        self.settled.sort_by_key(|item| item.line);
    }
}
