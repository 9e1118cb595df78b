//! Choosing what a lesson says to do.

use std::cmp::Reverse;

use super::nearby::{self, covering, in_file, is_bystander, is_remark, near, shared_words};
use super::{Repair, edit, whole};
use crate::evidence::{Diagnostic, ErrorClass, Place};
use crate::git::{Hunk, HunkKind, RepoPath};
use crate::lang::paths::is_test;
use crate::text;

/// More files than this say nothing about where to look.
const MOST_FILES: usize = 3;

pub struct Fix {
    pub basis: Basis,
    pub text: String,
}

/// What a fix rests on, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    LineRewritten,
    LineRemoved,
    HunkNearby,
    Help,
    HunkElsewhere,
    Files,
}

pub fn find(error: &Diagnostic, repair: &Repair) -> Option<Fix> {
    let hunks = repair.hunks;
    let fix = |basis, text: Option<String>| text.map(|text| Fix { basis, text });
    match error.class {
        ErrorClass::Obstacle | ErrorClass::Format => fix(Basis::Help, Some(fixed(error))),
        // An assertion's place is the test, not the fault, and its words are about values.
        ErrorClass::Assertion => {
            let is_fault = |hunk: &&Hunk| is_suspect(hunk, error) && !is_test(hunk.path());
            let suspects: Vec<_> = hunks.iter().filter(is_fault).collect();
            fix(Basis::HunkElsewhere, only(error, &suspects, repair))
                .or_else(|| fix(Basis::Files, files(error, &suspects)))
        }
        _ => {
            let suspects: Vec<_> = hunks.iter().filter(|hunk| is_suspect(hunk, error)).collect();
            let place = error.place.as_ref();
            place
                .and_then(|place| at_place(error, place, repair))
                .or_else(|| fix(Basis::Help, error.help.clone()))
                .or_else(|| fix(Basis::HunkElsewhere, elsewhere(error, &suspects, repair)))
                .or_else(|| fix(Basis::Files, without_hunk(error, &suspects)))
        }
    }
}

/// The fix of an obstacle or of formatting, which owes nothing to the next commit.
pub fn fixed(error: &Diagnostic) -> String {
    let otherwise = match error.class {
        ErrorClass::Format => "run the formatter before committing",
        _ => "the environment is at fault, not the code; put it right and rerun",
    };
    error.help.as_deref().unwrap_or(otherwise).to_owned()
}

fn at_place(error: &Diagnostic, place: &Place, repair: &Repair) -> Option<Fix> {
    let hunks = repair.hunks;
    if let Some((hunk, at)) = covering(hunks, place) {
        let basis = if edit::rewritten(hunk, at).is_some() {
            Basis::LineRewritten
        } else {
            Basis::LineRemoved
        };
        let line = edit::rewritten(hunk, at).map(|(_, new)| new);
        let text = edit::of_line(hunk, at)?;
        let is_about_layout =
            text::regex!(r"(?i)long|length|len\b|wid(e|th)|\bline|lll|statements");
        if text == edit::SPLIT && !is_about_layout.is_match(&error.title) {
            return None;
        }
        // How one long line was reworded says nothing of the next.
        let is_too_long = text::regex!(r"(?i)line too long|(?:line|sentence) length|max-len");
        if text != edit::SPLIT && is_too_long.is_match(&error.title) {
            return Some(Fix { basis, text: "shorten the line".into() });
        }
        let text = whole::completed(text, line.as_deref(), hunk, repair)?;
        return Some(Fix { basis, text });
    }
    let words = nearby::error_words(error);
    // A comment or a blank line can be just what a linter asked for, but then it says so.
    let wants_remark =
        text::regex!(r"(?i)doc|comment|blank|empty line|newline|header|licen[sc]e|copyright")
            .is_match(&error.title);
    let hunk = near(hunks, place)
        .filter(|hunk| wants_remark || !is_remark(hunk))
        .min_by_key(|hunk| (shared_words(hunk, &words) == 0, nearby::distance(hunk, place)))?;
    // What names the error from afar, such as an import, beats a neighbour that does not.
    let is_named_elsewhere = || in_file(hunks, place).any(|hunk| shared_words(hunk, &words) > 1);
    if shared_words(hunk, &words) == 0 && is_named_elsewhere() {
        return None;
    }
    Some(Fix { basis: Basis::HunkNearby, text: whole_hunk(hunk, error, repair)? })
}

fn is_suspect(hunk: &Hunk, error: &Diagnostic) -> bool {
    let is_named = error.place.as_ref().is_some_and(|place| place.path == hunk.change.old_path);
    // A check of the project's own may be about anything, prose and comments included.
    matches!(error.class, ErrorClass::Other | ErrorClass::Lint)
        && (is_named || error.place.is_none())
        || error.class == ErrorClass::Other
        || !is_bystander(hunk.path()) && !is_remark(hunk) && error.class != ErrorClass::Lint
}

fn whole_hunk(hunk: &Hunk, error: &Diagnostic, repair: &Repair) -> Option<String> {
    whole::completed(edit::of_hunk(hunk, &nearby::error_words(error))?, None, hunk, repair)
}

fn only(error: &Diagnostic, suspects: &[&Hunk], repair: &Repair) -> Option<String> {
    let [hunk] = suspects else { return None };
    Some(format!("{} in {}", whole_hunk(hunk, error, repair)?, hunk.path()))
}

/// The only hunk, or the one that shares more words with the error than any other.
fn elsewhere(error: &Diagnostic, suspects: &[&Hunk], repair: &Repair) -> Option<String> {
    let words = nearby::error_words(error);
    let score = |hunk: &Hunk| shared_words(hunk, &words) + kinship(error, hunk.path()).min(1);
    let mut scored: Vec<_> = suspects.iter().map(|hunk| (score(hunk), *hunk)).collect();
    scored.sort_by_key(|(score, _)| Reverse(*score));
    let hunk = match scored[..] {
        [(_, hunk)] => hunk,
        // Another hunk that names the error may be the other half of its fix.
        [(best, hunk), (next, other), ..] if best > next && shared_words(other, &words) == 0 => {
            hunk
        }
        _ => return None,
    };
    match hunk.kind {
        HunkKind::Mode => Some(format!("change the executable bit of {}", hunk.path())),
        HunkKind::Renamed => Some(format!("rename {} to {}", hunk.change.old_path, hunk.path())),
        HunkKind::Deleted if error.class == ErrorClass::Other => {
            Some(format!("delete {}", hunk.path()))
        }
        HunkKind::Deleted => None,
        _ if hunk.change.old.is_none() => Some(format!("add {}", hunk.path())),
        _ => Some(format!("{} in {}", whole_hunk(hunk, error, repair)?, hunk.path())),
    }
}

/// A project's rule is worth knowing even when nothing shows how it was met.
fn without_hunk(error: &Diagnostic, suspects: &[&Hunk]) -> Option<String> {
    let is_rule = matches!(error.class, ErrorClass::Lint | ErrorClass::Other);
    let is_gone = suspects.iter().any(|hunk| {
        hunk.kind == HunkKind::Deleted
            && error.place.as_ref().is_some_and(|place| &place.path == hunk.path())
    });
    let rule = || match &error.place {
        Some(place) => format!("this check rejects it, as it did in {}", place.path),
        None => "this check fails on it; see to it before committing".to_owned(),
    };
    match files(error, suspects) {
        _ if is_gone => None,
        None if is_rule => Some(rule()),
        found => found,
    }
}

/// The changed files that are closest to the error, if they are few.
fn files(error: &Diagnostic, suspects: &[&Hunk]) -> Option<String> {
    let mut paths: Vec<_> = suspects.iter().map(|hunk| hunk.path()).collect();
    paths.dedup();
    if paths.len() > MOST_FILES {
        let closest = paths.iter().map(|path| kinship(error, path)).max()?;
        paths.retain(|path| kinship(error, path) == closest);
    }
    if paths.is_empty() || paths.len() > MOST_FILES {
        return None;
    }
    Some(format!("the fix was in {}", text::list(paths)))
}

/// 2 for the error's own file or the one that its test is named after, 1 for a file that it mentions.
fn kinship(error: &Diagnostic, path: &RepoPath) -> usize {
    let stem = |path: &RepoPath| nearby::words(path.file_name().split('.').next().unwrap_or(""));
    let name = stem(path);
    match &error.place {
        Some(place) if &place.path == path || !stem(&place.path).is_disjoint(&name) => 2,
        _ => usize::from(!nearby::error_words(error).is_disjoint(&name)),
    }
}
