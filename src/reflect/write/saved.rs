//! What a clone remembers of each conversation that it reflected on. It is never synced.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::git::Repo;
use crate::process::files;
use crate::reflect::disk::key_of;
use crate::reflect::sort::answer::StoredAnswer;
use crate::reflect::sort::offers::{Offer, Wish};
use crate::transcript::locate::{modified, newest_first};

const VERSION: u32 = 1;
/// How many conversations are looked back over.
const MOST_RECENT: usize = 200;
/// After this long the agents have deleted the transcript too.
const HANDOVER_LASTS: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedConversation {
    version: u32,
    /// The sort of an agent or a model, so that a later run by rules does not undo it.
    pub sorted: Option<StoredAnswer>,
    /// The keys of the memory entries that were written.
    pub entries: Vec<String>,
    pub handover: Handover,
    /// For telling which recur in other conversations.
    #[serde(default)]
    pub wishes: Vec<Wish>,
    #[serde(default)]
    pub offers: Vec<SavedOffer>,
}

/// An offer, with all that confirming it takes: the transcript may be gone by then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedOffer {
    pub offer: Offer,
    pub conversation: String,
    pub said: Timestamp,
    pub memory: PathBuf,
}

/// What the next conversation is told.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Handover {
    pub record: PathBuf,
    pub date: String,
    pub work_dir: Option<PathBuf>,
    pub branch: Option<String>,
    pub brief: Vec<String>,
    pub at_risk: Vec<String>,
}

pub fn folder(repo: Option<&Repo>) -> Result<PathBuf> {
    Ok(repo.map_or_else(files::cache_home, |repo| Ok(repo.state_dir()))?.join("reflect"))
}

/// Where the files of withdrawn and dropped orders go.
pub fn archive(repo: Option<&Repo>) -> Result<PathBuf> {
    Ok(folder(repo)?.join("withdrawn"))
}

/// The words of the orders and offers that someone dropped.
pub fn declined(repo: Option<&Repo>) -> Vec<String> {
    let read =
        || serde_json::from_slice(&std::fs::read(folder(repo).ok()?.join("declined")).ok()?).ok();
    read().unwrap_or_default()
}

pub fn store_declined(repo: Option<&Repo>, declined: &[String]) -> Result<()> {
    files::write(&folder(repo)?.join("declined"), serde_json::to_vec(declined)?)
}

pub fn path_for(repo: Option<&Repo>, conversation: &str) -> Result<PathBuf> {
    Ok(folder(repo)?.join(format!("{}.json", key_of(conversation))))
}

/// A file beside what is saved of a conversation, whose presence says that something was done.
pub fn marker(repo: &Repo, conversation: &str, name: &str) -> Result<PathBuf> {
    Ok(path_for(Some(repo), conversation)?.with_extension(name))
}

impl SavedConversation {
    /// One that cannot be read is only a lost convenience.
    pub fn load(path: &Path) -> Option<Self> {
        let saved: Option<Self> = serde_json::from_slice(&std::fs::read(path).ok()?).ok();
        saved.filter(|saved| saved.version == VERSION)
    }

    pub fn store(mut self, path: &Path) -> Result<()> {
        self.version = VERSION;
        if Self::load(path).as_ref() == Some(&self) {
            return Ok(());
        }
        files::write(path, serde_json::to_vec(&self)?)
    }
}

/// The handover of this conversation if it has one, else the newest of this work tree, else the
/// newest of this branch. A record that was deleted hands nothing over.
pub fn handover(repo: &Repo, conversation: Option<&str>) -> Result<Option<Handover>> {
    let is_usable = |handover: &Handover| handover.record.is_file();
    if let Some(id) = conversation
        && let Some(own) = SavedConversation::load(&path_for(Some(repo), id)?)
        && is_usable(&own.handover)
    {
        return Ok(Some(own.handover));
    }
    let (branch, mut of_branch) = (repo.branch()?, None);
    let is_fresh = |path: &Path| modified(path).elapsed().unwrap_or_default() < HANDOVER_LASTS;
    for (_, SavedConversation { handover, .. }) in
        recent(Some(repo))?.take_while(|(path, _)| is_fresh(path))
    {
        if !is_usable(&handover) {
            continue;
        }
        if handover.work_dir.as_deref() == Some(repo.work_dir()) {
            return Ok(Some(handover));
        }
        if of_branch.is_none() && branch.is_some() && handover.branch == branch {
            of_branch = Some(handover);
        }
    }
    Ok(of_branch)
}

/// The newest first, each read only when it is asked for.
pub fn recent(
    repo: Option<&Repo>,
) -> Result<impl Iterator<Item = (PathBuf, SavedConversation)> + use<>> {
    let paths = newest_first(all_paths(repo)?).take(MOST_RECENT);
    Ok(paths.filter_map(|path| Some((path.clone(), SavedConversation::load(&path)?))))
}

/// How many conversations `reflect` has read here.
pub fn conversation_count(repo: &Repo) -> Result<usize> {
    Ok(all_paths(Some(repo))?.len())
}

fn all_paths(repo: Option<&Repo>) -> Result<Vec<PathBuf>> {
    let mut paths = files::entries(&folder(repo)?);
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    Ok(paths)
}
