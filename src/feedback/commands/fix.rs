//! Taking a recurring mistake on in one step, with its remedy taken from the evidence.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::state::{Feedback, PatternRequest, Recorded};
use crate::distill::mask::Mask;
use crate::distill::rule::{ShownFix, derive};
use crate::error::Hint;
use crate::evidence::Action;
use crate::feedback::{Pattern, Stage};
use crate::git::RepoPath;
use crate::lesson::history::{self, PastMatches};
use crate::lesson::{self, Entry, LessonFile, Rule};
use crate::text::{self, regex};

pub struct FixRequest<'a> {
    pub about: PatternRequest<'a>,
    pub forbid: Option<&'a str>,
    pub globs: &'a [String],
}

/// A mistake that was taken on, and the lesson or rule against it.
#[derive(Serialize, JsonSchema)]
pub struct Fixed {
    #[serde(flatten)]
    pub recorded: Recorded,
    /// What was added to .yoke/lessons.yaml. Null where the proposal names another change.
    pub lesson: Option<String>,
    /// If it is a rule, the regular expression that no added line may match.
    pub forbid: Option<String>,
    /// What that rule would have matched in the history.
    pub matches: Option<PastMatches>,
}

impl Feedback<'_> {
    pub fn fix(&self, request: &FixRequest<'_>) -> Result<Fixed> {
        let patterns = self.patterns()?;
        let pattern = patterns.find(request.about.pattern)?;
        let is_open = |stage| !matches!(stage, Stage::Verified | Stage::Rejected | Stage::Retired);
        pattern.ensure(is_open, "fixed")?;
        let entry = self.lesson_against(pattern, request)?;
        let rule = entry.as_ref().map(Entry::rule).transpose().hint("correct --forbid or --in")?;
        let matches = rule.flatten().map(|rule| history::matches(self.repo, &rule)).transpose()?;
        if let Some(entry) = &entry
            && !request.about.dry_run
        {
            let known = LessonFile::in_work_tree(self.repo)?;
            // A rule with these words must not give way to a weaker entry.
            if known.rules().iter().all(|(other, _)| other.id != entry.id)
                || request.forbid.is_some()
            {
                lesson::append(self.repo, entry)?;
            }
        }
        let recorded = self.record_step("as accepted", pattern, Action::Accepted, request.about)?;
        let (lesson, forbid) = entry.map_or((None, None), |entry| (Some(entry.text), entry.forbid));
        Ok(Fixed { recorded, lesson, forbid, matches })
    }

    fn lesson_against(&self, pattern: &Pattern, request: &FixRequest<'_>) -> Result<Option<Entry>> {
        let has_own_change =
            pattern.proposal.remedy.change.is_some() && !pattern.has_derived_change();
        if has_own_change && request.forbid.is_none() {
            return Ok(None);
        }
        let words = match (pattern.derived_lesson(), pattern.name.strip_prefix("user correction: "))
        {
            (Some(lesson), _) => lesson.to_owned(),
            (None, Some(correction)) => correction.to_owned(),
            (None, None) => warning_of(pattern),
        };
        let paths: Vec<_> = pattern.proposal.remedy.affected.iter().map(RepoPath::new).collect();
        let derived = derive(&words, &paths);
        let is_from_conversations =
            pattern.derived_lesson().is_some() && pattern.proposal.remedy.regression_test.is_none();
        let words = if is_from_conversations {
            self.without_private_words(pattern, &words, &paths)?
        } else {
            words
        };
        let words = text::shorten(&words, 500);
        if request.forbid.is_none()
            && let Some(derived) = derived
        {
            let globs = if request.globs.is_empty() { &derived.globs } else { request.globs };
            // A match in code that passes shows that it forbids more than the check does.
            let rule = Rule::new(&derived.forbid, globs)?;
            if !history::is_broken_in(&self.repo.files(self.repo.head()?)?, &rule)? {
                return Ok(Some(Entry::new(&words, Some(&derived.forbid), globs)));
            }
        }
        Ok(Some(Entry::new(&words, request.forbid, request.globs)))
    }

    /// A conversation's work may never have been committed, and a linter's message may repeat any of
    /// its values. So only the rule's name and the shape of the fix go into a tracked file.
    fn without_private_words(
        &self,
        pattern: &Pattern,
        lesson: &str,
        paths: &[RepoPath],
    ) -> Result<String> {
        let key = pattern.name.split_once(' ').map_or(&*pattern.name, |(_sensor, key)| key);
        let Some(fix) = ShownFix::of(lesson) else {
            return Ok(format!("Keep new code free of the lint {key}"));
        };
        let mask = Mask::new(self.repo, &[self.repo.head()?], paths);
        Ok(format!("{key}{}", mask.bullet(&lesson[fix.title.len()..])))
    }
}

/// For a mistake whose fix is not known. A check's pattern is only a code, so its message is added.
fn warning_of(pattern: &Pattern) -> String {
    let reports = pattern.confirmed().rev().filter(|seen| seen.source == "check");
    let message = reports.filter(|seen| !seen.is_private).find_map(|seen| {
        let placed = regex!(r"^\S+: \S+:\d+: (.+?)(?: \(fixed in \S+\))?$");
        Some(placed.captures(seen.evidence.first()?)?[1].to_owned())
    });
    match message {
        Some(message) => format!("Avoid this mistake: {} ({message})", pattern.name),
        None => format!("Avoid this mistake: {}", pattern.name),
    }
}
