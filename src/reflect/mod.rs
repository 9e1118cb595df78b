//! Sorting a conversation against what is durable: settled, heating up, at risk.
//!
//! `gather` finds what stands beside the transcript, `language` reads what was said, `sort` decides
//! by rules, a model or an agent, and `write` keeps the result.

mod continuation;
mod disk;
mod errors;
mod gather;
mod item;
mod language;
mod reflection;
mod sort;
pub mod standing_orders;
mod write;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use gather::state::WorkState;
pub use item::{Dropped, QuotedItem, TopicStart};
pub use reflection::Reflection;
pub use sort::answer::{SortAnswer, Sorter};
pub use sort::offers::Offer;
pub use write::orders::KeptOrder;
pub use write::saved::{conversation_count, handover, marker};

use crate::error::bail_with_hint;
use crate::git::Repo;
use crate::limits::TRANSCRIPT_LINE;
use crate::model::Model;
use crate::process::Lock;
use crate::text;
use crate::transcript::{LineNo, Transcript, locate};
use gather::{Conversation, gather};
use sort::answer::StoredAnswer;
use sort::offers::{self, ask_the_same};
use sort::{model_sorter, worksheet};
use write::memory::MemoryFolder;
use write::saved::{self, SavedConversation, SavedOffer};

#[derive(Default)]
pub struct ReflectRequest<'a> {
    /// With none, the repository's current conversation.
    pub transcript: Option<&'a Path>,
    pub repo: Option<&'a Repo>,
    /// Only cut the conversation down, for an agent to sort.
    pub wants_worksheet: bool,
    /// That agent's answer.
    pub answer: Option<SortAnswer>,
    pub memory: Option<&'a Path>,
    /// Lines whose words the user wants in memory.
    pub remember: &'a [LineNo],
    /// Forget how an agent or a model sorted it before.
    pub again: bool,
    pub may_ask_model: bool,
    pub may_ask_gh: bool,
    pub dry_run: bool,
}

pub enum Reflected {
    Worksheet(String),
    Sorted(Box<Reflection>),
}

/// `note` and `progress` are told of the work as it goes on.
pub fn run(
    request: &ReflectRequest<'_>,
    note: &dyn Fn(&str),
    progress: &dyn Fn(&str),
) -> Result<(Transcript, Reflected)> {
    let transcript = read(request, note)?;
    let reflected = if request.wants_worksheet {
        let ReflectRequest { repo, memory, may_ask_gh, .. } = *request;
        Reflected::Worksheet(worksheet::render(&gather(&transcript, repo, memory, may_ask_gh)?))
    } else {
        Reflected::Sorted(Box::new(run_on(&transcript, request, progress)?))
    };
    Ok((transcript, reflected))
}

fn read(request: &ReflectRequest<'_>, note: &dyn Fn(&str)) -> Result<Transcript> {
    let transcript = if let Some(path) = request.transcript {
        Transcript::read(path)?
    } else if let Some(path) = request.repo.and_then(|repo| locate::current(repo.work_dir())) {
        note(&format!("the current conversation is {}", text::one_line(&path.to_string_lossy())));
        Transcript::read(&path)?
    } else {
        bail_with_hint!(
            "no conversation of Claude Code, Codex or Gemini CLI was held in this repository",
            "name a transcript: `git yoke reflect FILE`"
        );
    };
    let counts = &transcript.counts;
    let kinds = [
        (counts.unparseable_lines, "torn or unreadable line"),
        (counts.unknown_records, "unknown record"),
    ];
    let passed_over = kinds.iter().filter(|(number, _)| *number > 0);
    let passed_over: Vec<_> =
        passed_over.map(|(number, noun)| text::count(*number, noun)).collect();
    if !passed_over.is_empty() {
        note(&format!("passed over {}", passed_over.join(" and ")));
    }
    if counts.oversized_lines > 0 {
        note(&format!(
            "passed over {} {TRANSCRIPT_LINE}",
            text::count(counts.oversized_lines, "line")
        ));
    }
    Ok(transcript)
}

/// Sorts a transcript that is read already, as a hook's is.
pub fn run_on(
    transcript: &Transcript,
    request: &ReflectRequest<'_>,
    progress: &dyn Fn(&str),
) -> Result<Reflection> {
    let ReflectRequest { repo, remember, dry_run, .. } = *request;
    let model = match repo {
        Some(repo) if request.may_ask_model && request.answer.is_none() => {
            Model::configured(&|key| repo.setting(key))?
        }
        _ => None,
    };
    let mut conversation = gather(transcript, repo, request.memory, request.may_ask_gh)?;
    let (saved_path, mut notes) = (saved::path_for(repo, &transcript.id)?, Vec::new());
    let before = SavedConversation::load(&saved_path).and_then(|saved| saved.sorted);
    let mut sorted = if request.again { None } else { before.clone() };
    sorted.take_if(|earlier| earlier.through > transcript.lines);
    if let Some(answer) = request.answer.clone().map(SortAnswer::redacted) {
        sorted = Some(StoredAnswer { by: Sorter::Agent, through: transcript.lines, answer });
    } else if let Some(model) = &model {
        let failure;
        (sorted, failure) = model_sorter::sort(model, &conversation, sorted, progress);
        let label = model.label();
        notes.extend(failure.map(|why| format!("{label} did not sort, so the rules did: {why}")));
    }

    // A model may take minutes, so the lock is taken only now, and a sort stored meanwhile wins.
    let lock = saved_path.with_file_name("lock");
    let waiting = || progress("waiting for another reflect");
    let _lock = if dry_run { None } else { Some(Lock::acquire(&lock, waiting)?) };
    let mut saved = SavedConversation::load(&saved_path).unwrap_or_default();
    if saved.sorted == before || request.answer.is_some() {
        saved.sorted = sorted;
    }
    let (memory, withdrawn) = without_withdrawn(&mut conversation, dry_run)?;
    let (mut sort, rules_after) = sort::decide(&conversation, saved.sorted.as_ref());
    let declined = saved::declined(repo);
    sort.forget_as_orders(&declined);
    saved.wishes = offers::wishes(&conversation.turns);
    let mut offered = offers_of(&saved.wishes, &sort, &memory, declined, repo, &saved_path)?;
    sort::add_chosen(&mut sort, &conversation.turns, remember, &offered)?;
    // Of a line that holds an offer, only the offer's words are meant.
    let is_chosen = |item: &QuotedItem| {
        let offer = offered.iter().find(|offer| offer.line == item.line);
        remember.contains(&item.line)
            && item.is_the_users()
            && offer.is_none_or(|offer| offer.quote == item.quote)
    };
    let entries = memory.settle(&mut sort, &is_chosen, &saved.entries);
    offered.retain(|offer| entries.iter().all(|entry| entry.item.line != offer.line));
    let mut reflection = Reflection {
        sorter: saved.sorted.as_ref().map_or(Sorter::Rules, |sorted| sorted.by),
        rules_after,
        brief: continuation::parts(&conversation, &sort),
        offered,
        withdrawn,
        command_errors: repo.map_or(Ok(0), |repo| errors::record(repo, transcript, dry_run))?,
        observations: write::corrections::record(&conversation, &sort, dry_run)?,
        sort,
        state: conversation.state.clone(),
        record: PathBuf::new(),
        written: Vec::new(),
        notes,
    };
    write::files(&mut reflection, &conversation, &entries, dry_run)?;
    if !dry_run {
        saved.entries.extend(entries.into_iter().map(|entry| entry.key));
        saved.handover = write::handover_of(&reflection, &conversation);
        let with_origin = |offer: &Offer| SavedOffer {
            offer: offer.clone(),
            conversation: transcript.id.clone(),
            said: write::time_of(transcript, offer.line),
            memory: conversation.folders.memory.clone(),
        };
        saved.offers = reflection.offered.iter().map(with_origin).collect();
        saved.store(&saved_path)?;
    }
    Ok(reflection)
}

/// The memory folder less the orders that the user has taken back, and the words of those.
fn without_withdrawn(
    conversation: &mut Conversation<'_>,
    dry_run: bool,
) -> Result<(MemoryFolder, Vec<String>)> {
    let mut memory = MemoryFolder::load(&conversation.folders.memory);
    let mut withdrawn = memory.orders();
    withdrawn.retain(|kept| kept.is_withdrawn(conversation.transcript, &conversation.turns));
    for kept in &withdrawn {
        if !dry_run {
            kept.remove(&saved::archive(conversation.repo)?)?;
        }
        memory.forget(&kept.path);
        conversation.places.retain(|place| Path::new(&place.name) != kept.path);
    }
    Ok((memory, withdrawn.into_iter().map(|kept| kept.order).collect()))
}

fn offers_of(
    wishes: &[offers::Wish],
    sort: &item::Sort,
    memory: &MemoryFolder,
    declined: Vec<String>,
    repo: Option<&Repo>,
    own_path: &Path,
) -> Result<Vec<Offer>> {
    let mut earlier = Vec::new();
    // With no repository, the other conversations are of other projects.
    if repo.is_some() && !wishes.is_empty() {
        let others = saved::recent(repo)?.filter(|(path, _)| path != own_path);
        earlier.extend(others.map(|(_, other)| other.wishes));
    }
    let mut known = declined;
    known.extend(memory.orders().into_iter().map(|kept| kept.order));
    let is_known = |quote: &str| {
        memory.states(quote)
            || known.iter().any(|known| known == quote || ask_the_same(known, quote))
    };
    Ok(offers::offers(wishes, &earlier, sort, &is_known))
}

/// What a hook tells the agent that is at work, so that it sorts its own conversation.
pub fn request_to_sort(transcript: &Path) -> String {
    let transcript = crate::process::quote(&transcript.to_string_lossy()).to_string();
    format!(
        "What was only said in this conversation is lost when its context is compacted. Run \
         `git yoke reflect {transcript} --worksheet` and answer it as it says, then go on as you were."
    )
}
