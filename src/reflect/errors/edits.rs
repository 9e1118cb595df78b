//! Which of the agent's edits is on the line of an error, and whether it can be shown as the fix.

use bstr::ByteSlice;

use super::reading::ReadRun;
use crate::distill;
use crate::evidence::{Diagnostic, Place};
use crate::git::{Change, Entry, EntryKind, Hunk, HunkKind, ObjectId, RepoPath, split_into_hunks};
use crate::text::{regex, words};
use crate::transcript::TextEdit;

/// A longer edit does more than mend one line.
const MOST_LINES: usize = 6;
/// Keeps the lines of one edit apart from those of the next, since where they lie is not known.
const LINES_BETWEEN_EDITS: u32 = 10_000;

pub fn is_file(edit: &TextEdit, path: &RepoPath) -> bool {
    std::path::Path::new(&edit.path.replace('\\', "/")).ends_with(path.as_path())
}

/// `at_fault` is the name that the tool gave to one of the files.
pub fn hunks_of(edits: &[&TextEdit], at_fault: &RepoPath) -> Vec<Hunk> {
    // No blob holds these pieces of files, so the two ids only have to differ.
    let kind = gix::hash::Kind::Sha1;
    let [before, after] = [ObjectId::null(kind), ObjectId::empty_blob(kind)]
        .map(|id| Some(Entry { kind: EntryKind::Blob, id }));
    let mut hunks = Vec::new();
    for (edit, number) in edits.iter().zip(0..) {
        let Some((old, new)) = &edit.change else { continue };
        let path = if is_file(edit, at_fault) {
            at_fault.clone()
        } else {
            RepoPath::new(edit.path.replace('\\', "/"))
        };
        let change = Change { old_path: path.clone(), path, old: before, new: after };
        let [old, new] = [old, new].map(|code| format!("{}\n", code.trim_end_matches('\n')));
        for mut hunk in split_into_hunks(&change, old.as_bytes(), new.as_bytes()) {
            if let HunkKind::Lines { old, .. } = &mut hunk.kind {
                *old = old.start + number * LINES_BETWEEN_EDITS
                    ..old.end + number * LINES_BETWEEN_EDITS;
            }
            hunks.push(hunk);
        }
    }
    hunks
}

/// The line of the hunks that the error was on: one that the tool quoted, the only one with the
/// name that it complains of, or the only one that changed in the file, if it has a word of the
/// message.
pub fn line_in(
    hunks: &[Hunk],
    error: &Diagnostic,
    place: &Place,
    failed: &ReadRun<'_>,
) -> Option<u32> {
    let in_file: Vec<_> = hunks.iter().filter(|hunk| *hunk.path() == place.path).collect();
    let mut removed = Vec::new();
    for hunk in &in_file {
        let HunkKind::Lines { old, .. } = &hunk.kind else { continue };
        let lines = hunk.removed.lines().map(|line| line.trim().to_str_lossy().into_owned());
        removed.extend((old.start + 1..).zip(lines).filter(|(_, code)| !code.is_empty()));
    }
    let only = |is_it: &dyn Fn(&str) -> bool| {
        let mut lines = removed.iter().filter(|(_, code)| is_it(code));
        match (lines.next(), lines.next()) {
            (Some((line, _)), None) => Some(*line),
            _ => None,
        }
    };
    if let Some(quoted) = quoted_source(&failed.output, place) {
        return only(&|code| code.len() >= 6 && quoted.contains(code) || code == quoted);
    }
    let name = regex!(r#"['`"]([\w.]{2,})['`"]"#).captures(&error.message);
    let is_in_file =
        |other: &&Diagnostic| other.place.as_ref().is_some_and(|other| other.path == place.path);
    let is_alone = failed.errors.iter().filter(is_in_file).count() == 1;
    let by_name = name.and_then(|name| only(&|code| code.contains(&name[1])));
    // The output may be cut short, so a line that merely changed too can be another error's.
    let message = error.message.to_lowercase();
    let named: Vec<_> = words(&message).filter(|word| word.len() > 3).collect();
    let shares_a_word = |hunk: &&Hunk| {
        let code = [&hunk.removed, &hunk.added].map(|code| code.to_str_lossy().to_lowercase());
        code.iter().flat_map(|code| words(code)).any(|word| named.contains(&word))
    };
    if by_name.is_none() && is_alone && in_file.iter().any(shares_a_word) {
        only(&|_| true)
    } else {
        by_name
    }
}

/// The line of source that a tool printed with the error: above a caret, or after its number.
fn quoted_source<'a>(output: &'a str, place: &Place) -> Option<&'a str> {
    let (_, after) = output.split_once(&format!("{}:{}:", place.path, place.line))?;
    let lines: Vec<_> = after.lines().skip(1).take(6).collect();
    let numbered = lines.iter().find_map(|line| {
        let (number, code) = line.split_once(['|', '│'])?;
        if number.trim_matches([' ', '>']) == place.line.to_string() { Some(code) } else { None }
    });
    let above_caret = match lines[..] {
        [code, caret, ..] if caret.trim_start().starts_with('^') => Some(code),
        _ => None,
    };
    numbered.or(above_caret).map(str::trim)
}

/// Whether the edit of this line is small, final, and of the kind that the error asks for.
pub fn is_plain_edit_of(line: u32, error: &Diagnostic, hunks: &[Hunk]) -> bool {
    let Some(at) = hunk_of(line, hunks) else { return false };
    let (old, new) = (&hunks[at].removed, &hunks[at].added);
    // Where several lines give way, it is a guess which of the new ones stands for this one.
    let is_small = old.lines().count() == 1 && new.lines().count() <= MOST_LINES;
    let is_edited_again = hunks[at + 1..].iter().any(|later| {
        new.lines().any(|line| line.trim().len() > 3 && later.removed.contains_str(line.trim()))
    });
    let only_moves = old.fields().eq(new.fields())
        && !regex!(r"(?i)space|indent|tab|blank|line").is_match(&error.title);
    let adds_more_of_it =
        regex!(r#"['`"]([^'`"]+)['`"]"#).captures(&error.message).is_some_and(|quoted| {
            quoted[1].len() == 1
                && new.find_iter(&quoted[1]).count() > old.find_iter(&quoted[1]).count()
        });
    // What takes the place of this code is then on some other line.
    let only_takes_away = words(&new.to_str_lossy()).all(|word| old.contains_str(word))
        && new.fields().count() < old.fields().count();
    let has_other_edits = hunks.iter().filter(|hunk| hunk.path() == hunks[at].path()).count() > 1;
    let is_in_the_way = distill::rule::is_about_one_name(&error.title);
    let shows_half = regex!(r"(?i)\bmove\b").is_match(&error.message)
        || only_takes_away
            && (error.message.contains("instead") || has_other_edits && !is_in_the_way);
    // A bracket or a tag that only opens says nothing without the lines that follow it.
    let is_a_fragment = regex!(r"^\s*(?:\W*|<\w+\s*)$").is_match(&old.to_str_lossy());
    let is_comment = |code: &[u8]| regex!(r"^\s*(?://|#|/\*)").is_match(&code.to_str_lossy());
    let is_commented_out = is_comment(new) && !is_comment(old) && new.lines().count() == 1;
    is_small
        && !is_a_fragment
        && !shows_half
        && !hunks
            .iter()
            .any(|hunk| edit_of(hunk) == edit_of(&hunks[at]) && renames_an_open_tag(hunk))
        && !is_commented_out
        && !distill::suppression().is_match(&new.to_str_lossy())
        && !is_edited_again
        && !only_moves
        && !adds_more_of_it
        && !callee_changes_too(hunks, at)
        && !(is_in_the_way && name_moves_elsewhere(error, hunks, at))
}

/// Whether another hunk of the file brings in the name that the hunk `at` takes out.
fn name_moves_elsewhere(error: &Diagnostic, hunks: &[Hunk], at: usize) -> bool {
    let Some(quoted) = regex!(r#"(\w{2,})['`"]"#).captures(&error.message) else { return false };
    let has_name = |code: &[u8]| words(&code.to_str_lossy()).any(|word| word == &quoted[1]);
    let mut others = hunks[..at].iter().chain(&hunks[at + 1..]);
    others.any(|other| other.path() == hunks[at].path() && has_name(&other.added))
}

/// Whether an element becomes another, whose closing tag and children are on other lines.
fn renames_an_open_tag(hunk: &Hunk) -> bool {
    let (old, new) = (&*hunk.removed.to_str_lossy(), &*hunk.added.to_str_lossy());
    let tag = regex!(r"(?:^|[\s(>])<([A-Za-z][\w.-]*)");
    let [Some(before), Some(after)] = [old, new].map(|code| tag.captures(code)) else {
        return false;
    };
    before[1] != after[1] && !old.contains("</") && !old.contains("/>")
}

/// Whether another hunk changes the first line of a function that the hunk `at` calls, and so
/// holds the other half of its fix.
fn callee_changes_too(hunks: &[Hunk], at: usize) -> bool {
    let definition = regex!(r"\b(?:def|fn|func|function) (?:\([^)]*\) )?(\w+\()");
    let mut others = hunks[..at].iter().chain(&hunks[at + 1..]);
    others.any(|other| {
        let removed = other.removed.to_str_lossy();
        definition.captures_iter(&removed).any(|found| hunks[at].added.contains_str(&found[1]))
    })
}

/// Whether `later` takes out again what the hunk of this line put in.
pub fn is_undone_by(later: &TextEdit, line: u32, hunks: &[Hunk]) -> bool {
    let (Some(at), Some((old, new))) = (hunk_of(line, hunks), &later.change) else { return false };
    let takes_out = |written: &str| {
        let overlaps =
            old.contains(written) || old.trim().len() > 3 && written.contains(old.trim());
        written.len() > 3 && overlaps && !new.contains(written)
    };
    is_file(later, hunks[at].path())
        && hunks[at].added.to_str_lossy().lines().map(str::trim).any(takes_out)
}

/// The number of the edit that the hunk is from.
fn edit_of(hunk: &Hunk) -> Option<u32> {
    let HunkKind::Lines { old, .. } = &hunk.kind else { return None };
    Some(old.start / LINES_BETWEEN_EDITS)
}

fn hunk_of(line: u32, hunks: &[Hunk]) -> Option<usize> {
    let holds_it = |hunk: &Hunk| matches!(&hunk.kind, HunkKind::Lines { old, .. } if old.contains(&(line - 1)));
    hunks.iter().position(holds_it)
}
