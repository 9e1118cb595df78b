//! The lessons of people, of sensors and of conversations, as one list.

use std::collections::HashSet;

use anyhow::Result;

use super::lesson::{Lesson, LessonSource, advice_in};
use super::memory::Memory;
use super::{conversations, rank, switched_off};
use crate::evidence::{CommandError, Evidence};
use crate::git::{Repo, RepoPath};
use crate::lesson::LessonFile;
use crate::reflect;

/// Less those that were dropped.
pub fn load(repo: &Repo) -> Result<Vec<Lesson>> {
    let (evidence, people) = (Evidence::open(repo), LessonFile::in_work_tree(repo)?);
    let Memory { mut lessons, dropped, .. } = Memory::load(repo, &evidence)?;
    // A dropped lesson takes with it what conversations know of its error.
    lessons.extend(dropped);
    let errors = evidence.recent(CommandError::WINDOW)?;
    let from_conversations =
        conversations::merge(&mut lessons, &errors, reflect::conversation_count(repo)?);
    lessons.extend(from_conversations);
    lessons.retain(|lesson| !people.has_dropped(&lesson.id));
    lessons.extend(people.lessons().map(Lesson::of_person));
    Ok(lessons)
}

/// The most useful first, and each piece of advice once.
pub fn ranked(repo: &Repo, in_hand: &[RepoPath]) -> Result<Vec<Lesson>> {
    let mut lessons = load(repo)?;
    switched_off::leave_out(repo, &mut lessons);
    rank::rank(&mut lessons, in_hand, jiff::Timestamp::now());
    // A lesson that has become a rule is told as the rule.
    let is_persons = |lesson: &Lesson| lesson.source == LessonSource::Person;
    let adopted: HashSet<_> =
        lessons.iter().filter(|lesson| is_persons(lesson)).map(Lesson::title).collect();
    let is_adopted = |lesson: &Lesson| {
        adopted.contains(&lesson.title())
            || lesson.key.as_ref().is_some_and(|key| adopted.contains(key))
    };
    lessons.retain(|lesson| is_persons(lesson) || !is_adopted(lesson));
    let mut said = HashSet::new();
    lessons.retain(|lesson| said.insert(advice_in(&lesson.text).to_owned()));
    Ok(lessons)
}
