//! Reviewing what one conversation changed, within the time that its agent allows a hook.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use crate::check::cache;
use crate::consolidate;
use crate::evidence::Evidence;
use crate::git::{Range, Repo};
use crate::reconcile::{Review, WorkReview};
use crate::review::Finding;
use crate::{snapshot, text};

/// What was found in a conversation's work. A stored format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Judgement {
    /// Warnings too.
    pub findings: Vec<Finding>,
    pub is_strict: bool,
    /// Why some of it could not be judged.
    pub obstacle: Option<String>,
    /// Whether that was the time limit, which a second try would only reach again.
    pub ran_out_of_time: bool,
}

impl Judgement {
    fn of(review: Review, obstacle: Option<String>) -> Self {
        let findings = [review.findings, review.warnings].concat();
        Self { findings, is_strict: review.is_strict, obstacle, ran_out_of_time: false }
    }

    pub fn is_clear(&self) -> bool {
        self.findings.is_empty() && self.obstacle.is_none()
    }
}

/// What reading shows stands even if the runs then fail or take too long. They end with this
/// process.
pub fn within(limit: Duration, baseline: &Baseline, conversation: &str) -> Judgement {
    let (sender, receiver) = mpsc::channel();
    let (baseline, conversation) = (baseline.clone(), conversation.to_owned());
    let work = move || {
        let report = |step| drop(sender.send(step));
        if let Err(error) = review(&baseline, &conversation, &report) {
            report(Step::Failed(error));
        }
    };
    // If it cannot start, its sender is dropped.
    drop(std::thread::Builder::new().stack_size(8 << 20).spawn(work));
    let (deadline, mut read) = (Instant::now() + limit, Review::default());
    let next_step = || receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    loop {
        let obstacle = match next_step() {
            Ok(Step::Read(review)) => {
                read = review;
                continue;
            }
            Ok(Step::Judged(judgement)) => {
                // Lessons are drafted in the time that is left. The judgement stands without them.
                drop(next_step());
                return judgement;
            }
            Ok(Step::Failed(error)) => text::tidy(&format!("{error:#}"), 300),
            Err(RecvTimeoutError::Disconnected) => "git-yoke crashed".into(),
            Err(RecvTimeoutError::Timeout) => {
                let obstacle = format!(
                    "the checks took more than the {} s that this hook has",
                    limit.as_secs()
                );
                return Judgement { ran_out_of_time: true, ..Judgement::of(read, Some(obstacle)) };
            }
        };
        return Judgement::of(read, Some(obstacle));
    }
}

enum Step {
    Read(Review),
    Judged(Judgement),
    Failed(anyhow::Error),
}

fn review(baseline: &Baseline, conversation: &str, report: &dyn Fn(Step)) -> Result<()> {
    let repo = Repo::discover()?;
    if let Some(operation) = repo.operation_in_progress() {
        let obstacle = format!("a `git {operation}` is under way");
        report(Step::Judged(Judgement::of(Review::default(), Some(obstacle))));
        return Ok(());
    }
    let scratch = cache::open_scratch(&repo)?;
    let now = snapshot::uncommitted_work(&scratch)?;
    let range = Range { base: baseline.base_for(&scratch, now)?, tip: now };
    let Some(work) = WorkReview::read(&repo, &scratch, range, conversation)? else {
        report(Step::Judged(Judgement::default()));
        return Ok(());
    };
    report(Step::Read(work.reading.clone()));
    let (review, obstacles) = work.run()?;
    report(Step::Judged(Judgement::of(review, obstacles.into_iter().next())));
    // A lesson that cannot be drafted now is drafted after the next check.
    if repo.head().is_ok() {
        drop(consolidate::draft_lessons(&repo, &Evidence::open_for_an_answer(&repo)));
    }
    Ok(())
}
