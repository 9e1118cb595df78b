//! One event that counts for or against a pattern, and who was at work in it.

use std::collections::BTreeSet;
use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::evidence::{Observation, Record, Remedy, Ruling, Severity};
use crate::git::CommitId;
use crate::text;

#[derive(Clone, Debug)]
pub struct Sighting {
    pub seen: Observation,
    pub time: Timestamp,
    pub context: Context,
    pub run: String,
    pub commit: CommitId,
    /// Whether the mistake lies in that commit, and was not merely reported while it was checked out.
    pub is_in_commit: bool,
    pub is_private: bool,
    /// Some of its words are from a private record, though a shared one may tell of it too.
    pub quotes_private: bool,
    /// How often the same event was recorded again.
    pub repeats: usize,
    /// What the evidence suggests, for where nobody says better.
    pub guess: Remedy,
}

impl Sighting {
    pub fn new<T>(record: &Record<T>, seen: Observation, context: Context) -> Self {
        Self {
            // A date in the future could never be resolved, and would never age.
            time: seen.observed_at.map_or(record.time, |time| time.min(record.time)),
            run: seen.run_id.clone().unwrap_or_else(|| record.run.clone()),
            commit: record.commit,
            is_in_commit: false,
            is_private: record.private,
            quotes_private: record.private,
            repeats: 0,
            guess: Remedy::default(),
            seen,
            context,
        }
    }
}

impl std::ops::Deref for Sighting {
    type Target = Observation;

    fn deref(&self) -> &Observation {
        &self.seen
    }
}

/// One event that counts for or against a pattern.
#[derive(Serialize, JsonSchema)]
pub struct SightingJson<'a> {
    /// The name under which it was recorded.
    pattern: &'a str,
    /// The command that recorded it.
    source: &'a str,
    /// What it turned out to be.
    outcome: Ruling,
    /// How bad it was.
    severity: Severity,
    /// Whether the fault lies in the system, and not in one use of it.
    systemic: bool,
    /// When it happened.
    #[schemars(with = "crate::text::schema::Time")]
    observed_at: Timestamp,
    /// Who was at work.
    context_id: String,
    /// The run in which it was seen.
    run_id: &'a str,
    /// The commit that it is about.
    commit: CommitId,
    /// The skill at work.
    skill: Option<&'a str>,
    /// Its version.
    skill_version: Option<&'a str>,
    /// The agent program at work.
    host: Option<&'a str>,
    /// The model at work.
    model: Option<&'a str>,
    /// The kind of work.
    task_class: Option<&'a str>,
    /// What shows that it happened.
    evidence: &'a [String],
    /// How often the same event was recorded again.
    repeats: usize,
}

impl JsonSchema for Sighting {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Sighting".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        SightingJson::json_schema(generator)
    }
}

impl Serialize for Sighting {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shown = SightingJson {
            pattern: &self.pattern,
            source: &self.source,
            outcome: self.outcome,
            severity: self.severity,
            systemic: self.systemic,
            observed_at: self.time,
            context_id: self.context.to_string(),
            run_id: &self.run,
            commit: self.commit,
            skill: self.skill.as_deref(),
            skill_version: self.skill_version.as_deref(),
            host: self.host.as_deref(),
            model: self.model.as_deref(),
            task_class: self.task_class.as_deref(),
            evidence: &self.evidence,
            repeats: self.repeats,
        };
        shown.serialize(serializer)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Context {
    Known(String),
    Unknown { author: String, branch: Option<String> },
}

impl Context {
    /// `author` is `Name <email>`. People respell their names more often than their addresses.
    pub fn new(known: Option<&str>, author: &str, branch: Option<&str>) -> Self {
        if let Some(known) = known.map(text::one_line).filter(|known| !known.is_empty()) {
            return Self::Known(known);
        }
        let address = author.rsplit_once('<').map(|(_, address)| address.trim_end_matches('>'));
        Self::Unknown {
            author: text::one_line(address.filter(|address| !address.is_empty()).unwrap_or(author))
                .to_lowercase(),
            branch: branch.filter(|branch| *branch != "HEAD").map(text::one_line),
        }
    }

    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Known(name) => Some(name),
            Self::Unknown { .. } => None,
        }
    }

    /// How many of these are surely different. Work on no known branch may be the same author's
    /// work on any other.
    pub fn count<'a>(contexts: impl IntoIterator<Item = &'a Self>) -> usize {
        let mut distinct: BTreeSet<Self> = contexts.into_iter().cloned().collect();
        for context in distinct.clone() {
            if let Self::Unknown { author, branch: Some(_) } = context {
                distinct.remove(&Self::Unknown { author, branch: None });
            }
        }
        distinct.len()
    }
}

impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(name) => f.write_str(name),
            Self::Unknown { author, branch } => {
                f.write_str(if author.is_empty() { "unknown" } else { author })?;
                branch.iter().try_for_each(|branch| write!(f, " on {branch}"))
            }
        }
    }
}
