//! Turning evidence into lessons and costs in the sensor files.
//!
//! `learn` gathers: it words lessons from failures that were fixed. `plan` decides what each
//! sensor file lacks. `write` commits what was accepted.

mod costs;
mod episodes;
mod gather;
mod import;
mod learn;
mod model_distiller;
mod plan;
mod recurring;
mod refine;
mod write;
mod written;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

pub use gather::{Consolidation, draft_lessons};
pub use model_distiller::errors_of;
pub use plan::{Edit, Plan, Proposal};
pub use recurring::{is_outdated, unfixed_error};
pub use write::Summary;
pub use written::WrittenLessons;

use crate::check::Progress;
use crate::config::{Config, Mode};
use crate::evidence::Evidence;
use crate::git::Repo;
use crate::model::Model;

pub struct ConsolidateRequest<'a> {
    /// With none, the project's setting.
    pub mode: Option<Mode>,
    pub dry_run: bool,
    /// Is shown the plan before anything is asked or written, with its diff where that is wanted.
    pub show: &'a dyn Fn(&Plan, Option<&str>),
    /// `None` when nobody is there to ask.
    pub ask: Option<Ask<'a>>,
    pub progress: Progress<'a>,
}

pub type Ask<'a> = &'a dyn Fn(&[Proposal]) -> Choice;

pub enum Choice {
    /// Whatever is in neither list keeps waiting.
    Write {
        accepted: Vec<Proposal>,
        rejected: Vec<Proposal>,
    },
    KeepDrafts,
    Cancel,
}

/// What was proposed for the sensor files, and what was committed.
#[derive(Default, Serialize, JsonSchema)]
pub struct Consolidated {
    #[serde(flatten)]
    pub summary: Summary,
    /// Every change on offer, whether or not it was applied.
    pub proposals: Vec<Proposal>,
    /// Sensor files and verdicts that could not be read. Any makes the exit code 2.
    pub problems: Vec<String>,
    /// Whether proposals were accepted or rejected.
    #[serde(skip)]
    pub is_decided: bool,
    /// Why some that were accepted are not written yet.
    #[serde(skip)]
    pub held_back: Vec<String>,
    #[serde(skip)]
    pub unreviewed: Option<Unreviewed>,
}

/// Proposals that wait because nobody was asked.
pub enum Unreviewed {
    All,
    Refinements(usize),
}

pub fn run(repo: &Repo, request: &ConsolidateRequest<'_>) -> Result<Consolidated> {
    let config = Config::in_work_tree(repo)?;
    let mode = request.mode.unwrap_or(config.consolidation);
    if mode == Mode::Skip {
        return Ok(Consolidated::default());
    }
    if !request.dry_run && (mode == Mode::Auto || request.ask.is_some()) {
        repo.ensure_branch_is_free()?;
    }
    let (evidence, model) = (Evidence::open(repo), Model::configured(&|key| repo.setting(key))?);
    let mut consolidation =
        Consolidation::gather(repo, &evidence, model.as_ref(), request.progress)?;
    let plan = &consolidation.plan;
    let diff = if mode == Mode::Review || request.dry_run { Some(plan.preview()?) } else { None };
    (request.show)(plan, diff.as_deref());

    let (refinements, automatic): (Vec<_>, Vec<_>) =
        plan.proposals.iter().cloned().partition(Proposal::changes_definition);
    let mut result = Consolidated {
        summary: Summary::of(plan, &[]),
        proposals: plan.proposals.clone(),
        problems: plan.problems.clone(),
        ..Consolidated::default()
    };
    if mode == Mode::Auto && !refinements.is_empty() {
        result.unreviewed = Some(Unreviewed::Refinements(refinements.len()));
    }
    let choice = if request.dry_run {
        Choice::Cancel
    } else if plan.proposals.is_empty() {
        Choice::KeepDrafts
    } else if mode == Mode::Auto {
        Choice::Write { accepted: automatic, rejected: Vec::new() }
    } else if let Some(ask) = request.ask {
        ask(&plan.proposals)
    } else {
        result.unreviewed = Some(Unreviewed::All);
        Choice::KeepDrafts
    };
    match choice {
        Choice::Write { accepted, rejected } => {
            result.summary = consolidation.write(&config, &accepted, &rejected)?;
            result.is_decided = true;
            result.held_back = std::mem::take(&mut consolidation.plan.held_back);
        }
        Choice::KeepDrafts => consolidation.keep_drafts()?,
        Choice::Cancel => {}
    }
    Ok(result)
}
