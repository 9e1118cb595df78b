//! Whether a change tells agents of a mistake, or adds a rule that refuses it.

use anyhow::Result;
use bstr::ByteSlice;

use crate::distill::rule::ShownFix;
use crate::feedback::Pattern;
use crate::git::{CommitId, Repo, RepoPath};
use crate::lesson::{LessonFile, LessonId, history};
use crate::text::regex;
use crate::transcript::Words;

/// Whether the change adds words about the pattern to a file that agents are given.
pub fn tells_of(repo: &Repo, pattern: &Pattern, before: CommitId, after: CommitId) -> Result<bool> {
    let mut changes = repo.changes(repo.commit(before)?.tree, repo.commit(after)?.tree)?;
    changes.retain(|change| is_given_to_agents(&change.path));
    // The first word of its name is the check's, and says nothing of the error.
    let error = pattern.name.split_once(' ').map_or(&*pattern.name, |(_, error)| error);
    let title =
        pattern.derived_lesson().and_then(|lesson| lesson.split(": ").next()).unwrap_or_default();
    let about = Words::of(&format!("{error} {title}"));
    let needed = about.len().div_ceil(4).max(1);
    Ok(repo.hunks_in(&changes)?.iter().any(|hunk| {
        let [added, removed] =
            [&hunk.added, &hunk.removed].map(|lines| Words::of(&lines.to_str_lossy()));
        let gained = about.iter().filter(|&word| added.has(word) && !removed.has(word)).count();
        gained >= needed || hunk.added.contains_str(error) && !hunk.removed.contains_str(error)
    }))
}

fn is_given_to_agents(path: &RepoPath) -> bool {
    regex!(
        r"(?i)^\.yoke/(?:lessons\.yaml|sensors/)|(?:^|/)(?:agents|claude|gemini|skill|contributing|conventions|[^/]*instructions)[^/]*\.md$|\.mdc$|^\.\w+rules$|^\.\w+/(?:rules|steering)/"
    )
    .is_match(&path.text())
}

/// A rule that the change adds against the pattern.
pub struct NewRule {
    pub id: LessonId,
    /// Whether it refuses a line of the pattern's evidence or of the history.
    pub refuses_it: bool,
}

pub fn new_rules(
    repo: &Repo,
    pattern: &Pattern,
    before: CommitId,
    after: CommitId,
) -> Result<Vec<NewRule>> {
    let old = LessonFile::load(&repo.files(before)?).unwrap_or_default();
    let (old, new) = (old.rules(), LessonFile::load(&repo.files(after)?)?);
    // What a tool said of the mistake is no line of code.
    let recorded =
        pattern.confirmed().filter(|seen| !["check", "reflect"].contains(&&*seen.source));
    let evidence: Vec<_> = recorded.flat_map(|seen| &seen.evidence).collect();
    let fix = pattern.derived_lesson().and_then(ShownFix::of);
    // Without the very line, one in the history has to stand for it.
    let is_quoted_whole = fix.as_ref().is_some_and(|fix| !fix.old.contains('…'));
    let paths: Vec<_> = pattern.proposal.remedy.affected.iter().map(RepoPath::new).collect();
    let (about, mut found) = (Words::of(&pattern.name), Vec::new());
    for (entry, rule) in new.rules() {
        if old.iter().any(|(_, old)| old.covers(&rule)) {
            continue;
        }
        let is_about_it = about.share_in(&Words::of(&entry.text)) >= 0.5
            || pattern.derived_lesson() == Some(&entry.text);
        // A mistake that was never committed is quoted only in its lesson.
        let refuses_the_quote = fix.as_ref().is_some_and(|fix| rule.forbids(fix.old))
            && paths.iter().any(|path| rule.is_about(path));
        let refuses_the_fix =
            fix.as_ref().is_some_and(|fix| !fix.new.is_empty() && rule.forbids(fix.new));
        let refuses_it = !refuses_the_fix
            && (refuses_the_quote
                || evidence.iter().any(|line| rule.forbids(line))
                || is_about_it && !is_quoted_whole && history::matches(repo, &rule)?.lines > 0);
        if refuses_it || is_about_it {
            found.push(NewRule { id: entry.id.clone(), refuses_it });
        }
    }
    Ok(found)
}
