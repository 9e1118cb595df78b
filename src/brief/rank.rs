//! Which lessons an agent should read first.

use jiff::Timestamp;

use super::lesson::{Lesson, LessonSource};
use crate::evidence::ErrorClass;
use crate::git::RepoPath;
use crate::text;

const HALF_LIFE_DAYS: f64 = 30.0;
/// Less than this has no room for names beside its lessons.
const SMALL_BUDGET: usize = 600;

/// Sorts the lessons: those about the paths in hand first, then people's, then by how many
/// conversations met each, then by how often and how lately.
pub fn rank(lessons: &mut Vec<Lesson>, in_hand: &[RepoPath], now: Timestamp) {
    let standing = |lesson: &Lesson| {
        (nearness(lesson, in_hand), lesson.source == LessonSource::Person, recurrence(lesson))
    };
    let mut scored: Vec<_> =
        lessons.drain(..).map(|lesson| (standing(&lesson), weight(&lesson, now), lesson)).collect();
    scored.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    lessons.extend(scored.into_iter().map(|(.., lesson)| lesson));
}

fn recurrence(lesson: &Lesson) -> usize {
    let count = lesson.conversations.max(1);
    if is_common_knowledge(lesson) { count.div_ceil(2) } else { count }
}

/// A lint says what this project demands. A compiler error mostly says what the reader knows.
fn is_common_knowledge(lesson: &Lesson) -> bool {
    matches!(lesson.class, Some(ErrorClass::Compile | ErrorClass::Exception))
}

/// What fits a budget.
pub struct Fitted {
    pub lessons: Vec<Lesson>,
    /// The rare lints, and those that did not fit, by name alone.
    pub names: Option<String>,
}

/// The best lessons whose lines fit into `budget` characters. No lesson is cut.
pub fn within_budget(ranked: &[Lesson], budget: usize) -> Fitted {
    const OPENING: &str = "- Also seen: ";
    let (lessons, left_out, _) = fill(ranked, budget);
    let names_of = |left_out: Vec<&Lesson>| -> Vec<String> {
        let has_a_name = |lesson: &&Lesson| match lesson.class {
            Some(ErrorClass::Lint) => true,
            Some(ErrorClass::Compile) => lesson.is_only_named,
            _ => false,
        };
        let lints = left_out.into_iter().filter(has_a_name);
        lints.filter_map(|lesson| lesson.error_key().map(str::to_owned)).collect()
    };
    // A name takes a tenth of the room of its lesson, and an agent knows most lints by name.
    let wanted = text::list(names_of(left_out)).chars().count();
    if wanted == 0 || budget < SMALL_BUDGET {
        return Fitted { lessons, names: None };
    }
    let reserved = (wanted + 100).min(budget / 4);
    let (lessons, left_out, spare) = fill(ranked, budget - reserved);
    let mut names = names_of(left_out);
    let mut room = (reserved + spare).saturating_sub(OPENING.len());
    names.retain(|name| {
        let left = room.checked_sub(name.chars().count() + 2);
        room = left.unwrap_or(room);
        left.is_some()
    });
    Fitted { lessons, names: Some(format!("{OPENING}{}", text::list(names))) }
}

/// Those that fit, those that do not, and the room that is left.
fn fill(ranked: &[Lesson], mut budget: usize) -> (Vec<Lesson>, Vec<&Lesson>, usize) {
    let (mut kept, mut left_out) = (Vec::new(), Vec::new());
    for lesson in ranked {
        if !lesson.is_only_named
            && let Some(left) = budget.checked_sub(lesson.line().chars().count() + 1)
        {
            budget = left;
            kept.push(lesson.clone());
        } else {
            left_out.push(lesson);
        }
    }
    (kept, left_out, budget)
}

fn weight(lesson: &Lesson, now: Timestamp) -> f64 {
    let age_in_days = |seen: Timestamp| {
        (now.as_millisecond() - seen.as_millisecond()).max(0) as f64 / 86_400_000.0
    };
    let freshness =
        lesson.last_seen.map_or(0.5, |seen| 0.5_f64.powf(age_in_days(seen) / HALF_LIFE_DAYS));
    let worth = if is_common_knowledge(lesson) { 0.2 } else { 1.0 };
    worth * lesson.seen.max(1) as f64 * (0.25 + 0.75 * freshness)
}

/// 3 for the same file or a folder in hand, 2 for the same folder, 1 for the same kind of file.
fn nearness(lesson: &Lesson, in_hand: &[RepoPath]) -> u8 {
    let near = |wanted: &RepoPath, seen: &RepoPath| {
        let is_same_kind = wanted
            .as_path()
            .extension()
            .is_some_and(|kind| Some(kind) == seen.as_path().extension());
        if seen.is_within(wanted) {
            3
        } else {
            u8::from(is_same_kind) * (1 + u8::from(wanted.parent() == seen.parent()))
        }
    };
    let by_place =
        in_hand.iter().flat_map(|wanted| lesson.paths.iter().map(move |seen| near(wanted, seen)));
    // A person's lesson that names no files is about all.
    let is_for_all = lesson.source == LessonSource::Person && lesson.globs.is_empty();
    let is_named = in_hand.iter().any(|wanted| {
        !wanted.is_root() && lesson.text.contains(&*wanted.text())
            || is_for_all
            || lesson.globs.iter().any(|glob| crate::lesson::glob_matches(glob, wanted))
    });
    by_place.max().unwrap_or(0).max(3 * u8::from(is_named))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sensor::Section;

    const DAY: i64 = 86_400;

    fn lesson(text: &str, seen: usize, day: i64, path: &str) -> Lesson {
        Lesson {
            seen,
            last_seen: Timestamp::from_second(day * DAY).ok(),
            paths: vec![path.into()],
            ..Lesson::new("lint", Section::FrequentErrors, text, None)
        }
    }

    fn order(in_hand: &[RepoPath]) -> Vec<String> {
        let mut lessons = vec![
            Lesson { class: Some(ErrorClass::Compile), ..lesson("compiler", 1, 100, "a.rs") },
            lesson("old", 1, 0, "web/app.js"),
            lesson("recent", 1, 100, "b.rs"),
            lesson("frequent", 4, 90, "c.rs"),
        ];
        rank(&mut lessons, in_hand, Timestamp::from_second(100 * DAY).unwrap());
        lessons.into_iter().map(|lesson| lesson.text).collect()
    }

    #[test]
    fn frequent_and_recent_lessons_come_first_unless_a_path_says_otherwise() {
        assert_eq!(order(&[]), ["frequent", "recent", "old", "compiler"]);
        assert_eq!(order(&["web".into()])[0], "old");
        assert_eq!(order(&["other/new.js".into()])[0], "old");
    }

    #[test]
    fn what_most_conversations_met_leads_and_a_lint_that_does_not_fit_is_named() {
        let lint = |number: usize| Lesson {
            class: Some(ErrorClass::Lint),
            key: Some(format!("rule-{number}")),
            conversations: number,
            ..lesson(&"x".repeat(150), 30 - number, 0, "a")
        };
        let mut lessons = (1..=20).map(lint).collect();
        rank(&mut lessons, &[], Timestamp::UNIX_EPOCH);
        let Fitted { lessons, names } = within_budget(&lessons, 1000);
        let names = names.unwrap();
        assert_eq!(lessons[0].conversations, 20);
        assert_eq!(lessons.len() + names.matches("rule-").count(), 20);
        assert!(
            lessons.iter().map(|lesson| lesson.line().len() + 1).sum::<usize>() + names.len()
                < 1000
        );
    }

    #[test]
    fn the_budget_drops_whole_lessons() {
        let lessons = vec![lesson(&"x".repeat(50), 1, 0, "a"), lesson("short", 1, 0, "a")];
        let kept = within_budget(&lessons, 20).lessons;
        assert_eq!(kept.iter().map(Lesson::line).collect::<Vec<_>>(), ["- [lint] short"]);
    }
}
