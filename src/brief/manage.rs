//! `lesson add`, `list`, `keep` and `drop`.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::all;
use super::lesson::{Lesson, LessonSource, advice_in};
use crate::distill::rule::{self, DerivedRule};
use crate::error::{Hint, bail_with_hint};
use crate::evidence::ErrorClass;
use crate::git::Repo;
use crate::lesson::history::{self, PastMatches};
use crate::lesson::{self, Entry, LessonFile, LessonId, Rule};
use crate::process::quote;
use crate::reflect::{KeptOrder, Offer, standing_orders};

/// A lesson that came back this often, although agents were told it, needs enforcing.
const RETURNS: usize = 2;
const MOST_PROPOSED_RULES: usize = 5;
const LONGEST_LESSON: usize = 500;
const HOW_TO_FIND: &str = "`git yoke lesson list` shows the ids";

pub struct AddRequest<'a> {
    pub text: &'a str,
    pub forbid: Option<&'a str>,
    pub globs: &'a [String],
    pub dry_run: bool,
}

/// The lesson or standing order that was added, kept or dropped.
#[derive(Serialize, JsonSchema)]
pub struct LessonChange {
    /// Its id.
    pub id: LessonId,
    /// Its words.
    pub text: String,
    /// The file that was changed, or that a dropped order was moved to.
    pub file: Option<String>,
    /// For a new rule, what it would have matched in the history.
    pub matches: Option<PastMatches>,
    #[serde(skip)]
    pub is_rule: bool,
}

/// All that agents are told, and what is proposed.
#[derive(Serialize, JsonSchema)]
pub struct LessonList {
    /// In the order of the brief.
    pub lessons: Vec<Lesson>,
    /// The user's standing orders.
    pub orders: Vec<ListedOrder>,
    /// Standing orders that wait for someone to confirm them.
    pub offered: Vec<Offer>,
    /// For the lessons that keep coming back.
    pub proposed_rules: Vec<ProposedRule>,
}

#[derive(Serialize, JsonSchema)]
pub struct ListedOrder {
    /// For `git yoke lesson drop`.
    pub id: LessonId,
    /// The user's words.
    pub text: String,
    /// Its memory entry.
    pub file: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ProposedRule {
    /// The lesson's id.
    pub lesson: LessonId,
    /// How often its mistake was made anew.
    pub came_back: usize,
    /// The regular expression that no added line would be allowed to match.
    pub forbid: String,
    /// The command that adds the rule.
    pub command: String,
    /// What it would have matched.
    pub matches: PastMatches,
}

impl LessonChange {
    fn new(id: &LessonId, text: &str, file: Option<String>) -> Self {
        Self { id: id.clone(), text: text.to_owned(), file, matches: None, is_rule: false }
    }
}

pub fn add(repo: &Repo, request: &AddRequest<'_>) -> Result<LessonChange> {
    let entry = Entry::new(request.text, request.forbid, request.globs);
    if entry.text.is_empty() || entry.text.chars().count() > LONGEST_LESSON {
        bail_with_hint!(
            "a lesson has from 1 to {LONGEST_LESSON} characters",
            "say what to do in a sentence: git yoke lesson add 'Keep money in whole cents'"
        );
    }
    let how = "write it as for `grep -E`, such as --forbid 'console\\.log\\(' --in 'src/**'";
    let rule = entry.rule().hint(how)?;
    lesson::check_globs(request.globs).hint(how)?;
    let known = LessonFile::in_work_tree(repo)?;
    if let Some((_, old)) = known.rules().into_iter().find(|(old, _)| old.id == entry.id)
        && !rule.as_ref().is_some_and(|new| new.covers(&old))
    {
        let id = &entry.id;
        bail_with_hint!(
            "the rule {id} has these words already, and this one may forbid less",
            "word this one otherwise, or first run `git yoke lesson drop {id}`"
        );
    }
    let mut change = LessonChange::new(&entry.id, &entry.text, None);
    change.is_rule = rule.is_some();
    if let Some(rule) = rule
        && repo.head().is_ok()
    {
        change.matches = Some(history::matches(repo, &rule)?);
    }
    if !request.dry_run {
        lesson::append(repo, &entry)?;
        change.file = Some(lesson::PATH.into());
    }
    Ok(change)
}

pub fn list(repo: &Repo) -> Result<LessonList> {
    let (mut lessons, kept) = (all::ranked(repo, &[])?, standing_orders::kept(repo)?);
    lessons.retain(|lesson| !lesson.is_only_named);
    let mut proposed_rules = Vec::new();
    let proposals = lessons.iter().filter_map(|lesson| Some((lesson, rule_for(lesson, &lessons)?)));
    for (lesson, DerivedRule { forbid, globs }) in proposals.take(MOST_PROPOSED_RULES) {
        let mut command = format!("git yoke lesson add --forbid {}", quote(&forbid));
        globs.iter().for_each(|glob| command += &format!(" --in {}", quote(glob)));
        command += &format!(" -- {}", quote(&lesson.words()));
        let matches = history::matches(repo, &Rule::new(&forbid, &globs)?)?;
        let (lesson, came_back) = (lesson.id.clone(), lesson.came_back);
        proposed_rules.push(ProposedRule { lesson, came_back, forbid, command, matches });
    }
    let listed = |kept: &KeptOrder| ListedOrder {
        id: kept.id.clone(),
        text: kept.order.clone(),
        file: kept.path.to_string_lossy().into_owned(),
    };
    let (orders, offered) =
        (kept.iter().map(listed).collect(), standing_orders::offered(repo, &kept)?);
    Ok(LessonList { lessons, orders, offered, proposed_rules })
}

/// The rule for a lesson that keeps coming back, unless one of `all` is that rule.
pub(super) fn rule_for(lesson: &Lesson, all: &[Lesson]) -> Option<DerivedRule> {
    if lesson.came_back < RETURNS
        || !matches!(lesson.class, Some(ErrorClass::Lint | ErrorClass::Other))
    {
        return None;
    }
    let derived = rule::derive(&lesson.text, &lesson.paths)?;
    let is_added = all.iter().any(|other| other.forbid.as_ref() == Some(&derived.forbid));
    if is_added { None } else { Some(derived) }
}

pub fn keep(repo: &Repo, id: &str, dry_run: bool) -> Result<LessonChange> {
    if dry_run {
        let offers = standing_orders::offered(repo, &standing_orders::kept(repo)?)?;
        let Some(offer) = offers.iter().find(|offer| offer.id.is(id)) else {
            bail_with_hint!("no standing order `{id}` is on offer", "{HOW_TO_FIND}");
        };
        return Ok(LessonChange::new(&offer.id, &offer.quote, None));
    }
    let Some(kept) = standing_orders::keep(repo, id)? else {
        bail_with_hint!("no standing order `{id}` is on offer", "{HOW_TO_FIND}");
    };
    Ok(LessonChange::new(&kept.id, &kept.order, Some(kept.path.to_string_lossy().into_owned())))
}

/// A learned lesson keeps its bullet, since sensor files are append-only.
pub fn drop(repo: &Repo, id: &str, dry_run: bool) -> Result<LessonChange> {
    let lessons = all::load(repo)?;
    if let Some(found) = lessons.iter().find(|lesson| lesson.id.is(id)) {
        if dry_run {
            let change = LessonChange::new(&found.id, &found.text, None);
            return Ok(LessonChange { is_rule: found.forbid.is_some(), ..change });
        }
        // Two checks may have learned the same advice, of which only one was listed.
        for same in lessons.iter().filter(|other| advice_in(&other.text) == advice_in(&found.text))
        {
            if same.source != LessonSource::Person {
                lesson::append(
                    repo,
                    &Entry { id: same.id.clone(), dropped: true, ..Entry::default() },
                )?;
            } else if same.id == found.id {
                lesson::remove(repo, &same.id)?;
            }
        }
        let change = LessonChange::new(&found.id, &found.text, Some(lesson::PATH.into()));
        return Ok(LessonChange { is_rule: found.forbid.is_some(), ..change });
    }
    let kept = standing_orders::kept(repo)?;
    let mut change = None;
    for order in kept.iter().filter(|order| order.id.is(id)) {
        if dry_run {
            return Ok(LessonChange::new(&order.id, &order.order, None));
        }
        let moved = standing_orders::drop_kept(repo, order)?.to_string_lossy().into_owned();
        change = Some(LessonChange::new(&order.id, &order.order, Some(moved)));
    }
    if let Some(change) = change {
        return Ok(change);
    }
    let Some(offer) =
        standing_orders::offered(repo, &kept)?.into_iter().find(|offer| offer.id.is(id))
    else {
        bail_with_hint!("there is no lesson `{id}`", "{HOW_TO_FIND}");
    };
    if !dry_run {
        standing_orders::decline(repo, &offer.quote)?;
    }
    Ok(LessonChange::new(&offer.id, &offer.quote, None))
}
