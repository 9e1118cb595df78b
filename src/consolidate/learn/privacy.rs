//! Keeping what the user did not commit out of lessons.

use super::Learned;
use crate::consolidate::episodes::{Episode, Failure};
use crate::consolidate::written::WrittenLessons;
use crate::distill::mask::Mask;
use crate::evidence::{Draft, Record};
use crate::git::{CommitId, RepoPath};
use crate::sensor;

impl Learned<'_> {
    /// The record of a lesson from this failure and its fix.
    pub(super) fn draft_record(
        &self,
        episode: &Episode<'_>,
        failure: &Failure<'_>,
        draft: Draft,
    ) -> Record<Draft> {
        let (failed, passed) = (failure.run, episode.pass);
        let private = failed.private || passed.private;
        let base = passed.on_top_of.unwrap_or(passed.commit);
        // An amend is how a secret is taken out of a commit, and a lesson must not put it back.
        if !private && self.repo.is_ancestor(failed.commit, base) {
            return self.evidence.record(failed.commit, draft);
        }
        let earlier = failed.on_top_of.filter(|&commit| self.repo.is_ancestor(commit, base));
        let uncommitted = [
            self.hunks_between(earlier.unwrap_or(base), failed.commit),
            self.hunks_between(base, passed.commit),
        ]
        .concat();
        let mut paths = paths_of(&draft);
        paths.extend(uncommitted.iter().map(|hunk| hunk.path().clone()));
        paths.sort();
        paths.dedup();
        let commits: Vec<_> = earlier.into_iter().chain([base]).collect();
        let mut mask = Mask::new(self.repo, &commits, &paths);
        mask.note_uncommitted(&uncommitted, &draft.bullet);
        Record { private, ..self.evidence.record(failed.commit, mask.draft(draft)) }
    }

    /// The record of a lesson from text that is in no commit, and of which no more is known.
    pub(super) fn private_draft_record(&self, head: CommitId, draft: Draft) -> Record<Draft> {
        let masked = Mask::new(self.repo, &[head], &paths_of(&draft)).draft(draft);
        Record { private: true, ..self.evidence.record(head, masked) }
    }

    /// The unwritten drafts as they may be committed on `head`. One is masked now if its commits have left
    /// that history or were never in it, or if the version that drafted it did not mask.
    pub fn drafts_for(&self, head: CommitId, written: &WrittenLessons) -> Vec<Record<Draft>> {
        let mut drafts = self.drafts.clone();
        drafts.retain(|draft| !written.has(draft));
        for draft in &mut drafts {
            if !draft.masked && !self.is_from_history_of(head, draft) {
                let mask = Mask::new(self.repo, &[head], &paths_of(draft));
                draft.data = mask.draft(draft.data.clone());
            }
        }
        drafts
    }

    fn is_from_history_of(&self, head: CommitId, draft: &Record<Draft>) -> bool {
        let cited = draft.cited_commits();
        if draft.private || cited.is_empty() {
            return false;
        }
        let is_behind_head =
            |commits: &Vec<_>| commits.iter().any(|&commit| self.repo.is_ancestor(commit, head));
        let named = self.repo.commits_by_prefix(cited.into_iter().collect());
        named.is_ok_and(|named| named.values().all(is_behind_head))
    }
}

/// The files whose committed text a lesson is likely to repeat.
fn paths_of(draft: &Draft) -> Vec<RepoPath> {
    draft.paths.iter().cloned().chain([sensor::path_of(&draft.sensor)]).collect()
}
