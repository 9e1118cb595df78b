//! One piece of advice for the next agent.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::distill;
use crate::evidence::ErrorClass;
use crate::git::RepoPath;
use crate::lesson::{Entry, LessonId};
use crate::sensor::Section;
use crate::text;

/// Who or what a lesson is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LessonSource {
    /// The runs of a check, or its sensor file.
    Sensor,
    /// The commands that agents ran by themselves.
    Conversations,
    /// `.yoke/lessons.yaml`.
    Person,
}

/// One piece of advice for the next agent.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Lesson {
    /// For `git yoke lesson drop`.
    pub id: LessonId,
    /// Who or what it is from.
    pub source: LessonSource,
    /// The sensor's id, the command that failed, or `lesson` or `rule` for a person's.
    pub sensor: String,
    /// The section of the sensor file.
    pub section: Section,
    /// The bullet, less its dash.
    pub text: String,
    /// The error's key; null for a bullet with no citation.
    pub key: Option<String>,
    /// Not in the sensor file yet.
    pub draft: bool,
    /// What kind of thing went wrong, if known.
    pub class: Option<ErrorClass>,
    /// The files in which the error was seen.
    pub paths: Vec<RepoPath>,
    /// On how many commits and snapshots the error was seen here.
    pub seen: usize,
    /// In how many conversations it was seen. A sighting in no known one counts as one.
    pub conversations: usize,
    /// Who saw it and when, where that is known.
    #[serde(skip)]
    pub(super) sightings: Vec<(Option<String>, Timestamp)>,
    /// It is too rare for a line of its own, and the brief gives only its name.
    #[serde(skip)]
    pub(super) is_only_named: bool,
    /// For a rule, the regular expression that no added line may match.
    pub forbid: Option<String>,
    /// The globs of the files that a person's lesson is about.
    #[serde(rename = "in")]
    pub globs: Vec<String>,
    /// How often the mistake was made anew after the lesson was written.
    pub came_back: usize,
    /// When it was last seen.
    #[schemars(with = "Option<crate::text::schema::Time>")]
    pub last_seen: Option<Timestamp>,
}

impl Lesson {
    pub(super) fn new(sensor: &str, section: Section, text: &str, key: Option<&str>) -> Self {
        Self {
            sensor: sensor.to_owned(),
            section,
            id: LessonId::of(sensor, key.unwrap_or(text)),
            source: LessonSource::Sensor,
            conversations: 0,
            sightings: Vec::new(),
            is_only_named: false,
            forbid: None,
            globs: Vec::new(),
            text: distill::as_printed(&text::one_line(text)),
            key: key.map(str::to_owned),
            draft: false,
            class: None,
            paths: Vec::new(),
            seen: 0,
            came_back: 0,
            last_seen: None,
        }
    }

    pub(super) fn of_person(entry: &Entry) -> Self {
        let label = if entry.forbid.is_some() { "rule" } else { "lesson" };
        Self {
            id: entry.id.clone(),
            source: LessonSource::Person,
            forbid: entry.forbid.clone(),
            globs: entry.globs.clone(),
            ..Self::new(label, Section::FrequentErrors, &entry.text, None)
        }
    }

    /// The key of its error, which a lesson that knows no fix has inside its own.
    pub(super) fn error_key(&self) -> Option<&str> {
        let key = self.key.as_deref()?;
        Some(crate::consolidate::unfixed_error(key).unwrap_or(key))
    }

    /// Its text, less where and how often it was seen.
    pub(super) fn words(&self) -> String {
        let words = distill::without_citation(&self.text);
        text::regex!(r" \[\d+ conversations?\]$").replace(&words, "").into_owned()
    }

    /// Its words, less the code of its fix.
    pub(super) fn title(&self) -> String {
        text::regex!(r": (?:remove )?`[^`]+`(?: → .*)?$").replace(&self.words(), "").into_owned()
    }

    /// Its line in the brief.
    pub fn line(&self) -> String {
        let mut line =
            format!("- [{}{}] {}", self.sensor, if self.draft { ", draft" } else { "" }, self.text);
        if let Some(forbid) = &self.forbid {
            line = format!(
                "{}; no new line may match `{}`",
                line.trim_end_matches('.'),
                text::printable(forbid)
            );
        }
        if !self.globs.is_empty() {
            line += &format!(" (in {})", text::one_line(&text::list(&self.globs)));
        }
        line
    }
}

/// A bullet less its cycle and key. Two checks that catch one mistake, as `go vet` and `go test`
/// do, both learn the same advice, and it is told once.
pub fn advice_in(bullet: &str) -> &str {
    bullet.rsplit_once(" (cycle ").map_or(bullet, |(advice, _)| advice)
}
