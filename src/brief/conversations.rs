//! The lessons of the checks that agents ran by themselves.

use super::lesson::{Lesson, LessonSource};
use super::rarity::is_rare;
use crate::distill::conversations::{Reports, by_error, cause_of};
use crate::evidence::{CommandError, ErrorClass, Record};
use crate::lesson::LessonId;
use crate::sensor::Section;
use crate::text;

/// Adds what conversations met to the lessons of the same errors, and returns lessons for the rest.
/// `records` are oldest first, and come from so many `conversations`.
pub fn merge(
    lessons: &mut [Lesson],
    records: &[Record<CommandError>],
    conversations: usize,
) -> Vec<Lesson> {
    let all = by_error(records);
    let mut new = Vec::new();
    for reports in &all {
        let mut is_known = false;
        for lesson in lessons.iter_mut() {
            if lesson.error_key() == Some(&reports.best.key) {
                add_to(lesson, reports.events.iter().copied());
                is_known = true;
            }
        }
        if !is_known && let Some(lesson) = lesson_of(reports) {
            new.push(Lesson { is_only_named: is_rare(reports, &all, conversations), ..lesson });
        }
    }
    new
}

fn add_to<'a>(lesson: &mut Lesson, events: impl Iterator<Item = &'a Record<CommandError>>) {
    for event in events {
        let mut sightings = lesson.sightings.iter();
        if !sightings.any(|(context, time)| event.was_also_seen(context.as_deref(), *time)) {
            lesson.conversations += 1;
            lesson.seen += 1;
            lesson.came_back +=
                usize::from(lesson.sightings.first().is_none_or(|first| first.1 < event.at));
            lesson.last_seen = lesson.last_seen.max(Some(event.at));
        }
    }
}

fn lesson_of(reports: &Reports<'_>) -> Option<Lesson> {
    let Reports { events, best } = reports;
    let words = format!("{} [{}]", reports.words()?, text::count(events.len(), "conversation"));
    let mut paths: Vec<_> = events.iter().flat_map(|event| event.paths.clone()).collect();
    paths.sort();
    paths.dedup();
    // It was in the brief of each conversation that began after it had become a lesson.
    let told_from = if events[0].is_mended { 1 } else { 2 };
    let section = if best.class == ErrorClass::Obstacle || reports.is_tolerated() {
        Section::KnownIssues
    } else {
        Section::FrequentErrors
    };
    Some(Lesson {
        id: LessonId::of("conversations", cause_of(best)),
        source: LessonSource::Conversations,
        class: Some(best.class),
        paths,
        seen: events.len(),
        conversations: events.len(),
        came_back: events.len().saturating_sub(told_from),
        last_seen: events.last().map(|event| event.at),
        ..Lesson::new(reports.command(), section, &words, Some(&best.key))
    })
}
