//! What an agent is told before it starts: the lessons, and where the last conversation stopped.

mod all;
mod conversations;
pub mod handover;
mod lesson;
pub mod manage;
mod memory;
mod rank;
mod rarity;
mod record;
mod switched_off;
mod trace;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

pub use lesson::{Lesson, advice_in};
pub use memory::Memory;
pub use record::TrackRecord;

use crate::git::{Repo, RepoPath};

const HEADING: &str = "What this project's checks have caught before:";

pub struct BriefRequest<'a> {
    /// Files or folders whose lessons come first.
    pub in_hand: &'a [RepoPath],
    /// In characters, line ends included.
    pub budget: usize,
}

/// What an agent should know before it starts.
#[derive(Serialize, JsonSchema)]
pub struct Brief {
    /// The most useful first.
    pub lessons: Vec<Lesson>,
    /// How many lessons did not fit the budget.
    pub left_out: usize,
    /// Lines on a failed or stale verdict, standing preferences and the last conversation.
    pub handover: Vec<String>,
    /// All of it as text, within the budget.
    #[serde(skip)]
    pub lines: Vec<String>,
    /// How many lessons keep coming back, and could be rules.
    #[serde(skip)]
    pub recurring: usize,
}

pub fn run(repo: &Repo, request: &BriefRequest<'_>) -> Result<Brief> {
    let ranked = all::ranked(repo, request.in_hand)?;
    let handover = handover::lines(repo, None, request.budget / 2)?;
    let (lessons, mut lines) = fitted(&ranked, request.budget - handover::size(&handover));
    lines.extend(handover.iter().cloned());
    let recurring =
        ranked.iter().filter(|lesson| manage::rule_for(lesson, &ranked).is_some()).count();
    let left_out = ranked.iter().filter(|lesson| !lesson.is_only_named).count() - lessons.len();
    Ok(Brief { left_out, lessons, handover, lines, recurring })
}

/// The lines of the lessons that fit the budget, for an agent's hook.
pub fn lesson_lines(repo: &Repo, budget: usize) -> Result<Vec<String>> {
    Ok(fitted(&all::ranked(repo, &[])?, budget).1)
}

/// The lessons that fit, and their lines.
fn fitted(ranked: &[Lesson], budget: usize) -> (Vec<Lesson>, Vec<String>) {
    let rank::Fitted { lessons, names } = rank::within_budget(ranked, budget);
    let mut lines: Vec<_> = lessons.iter().map(Lesson::line).chain(names).collect();
    // A lesson is worth more than the heading.
    if !lines.is_empty() && handover::size(&lines) + HEADING.len() < budget {
        lines.insert(0, HEADING.to_owned());
    }
    (lessons, lines)
}
