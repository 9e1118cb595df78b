//! Listing, confirming and dropping standing orders, with no transcript at hand.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::disk::{MEMORY_INDEX, real};
use super::gather::folders::{claude_memory, keep_out_of_commits, own_memory};
use super::item::{ItemKind, QuotedItem};
use super::sort::offers::{Offer, ask_the_same};
use super::write::memory::{self, MemoryFolder};
use super::write::orders::KeptOrder;
use super::write::saved::{self, SavedConversation};
use crate::git::Repo;
use crate::process::{Lock, files};

/// Those of the agents' folders, and of any other that `reflect` wrote to for this repository.
pub fn kept(repo: &Repo) -> Result<Vec<KeptOrder>> {
    let mut folders: BTreeSet<_> =
        claude_memory(Some(repo)).into_iter().chain([own_memory(repo)]).collect();
    for (_, saved) in saved::recent(Some(repo))? {
        folders.extend(saved.handover.record.parent().map(PathBuf::from));
        folders.extend(saved.offers.into_iter().map(|offer| offer.memory));
    }
    let folders: BTreeSet<_> = folders.iter().map(|folder| real(folder)).collect();
    Ok(folders.iter().flat_map(|folder| MemoryFolder::load(folder).orders()).collect())
}

/// The orders for agents with no memory folder of their own.
pub fn for_brief(repo: &Repo) -> Vec<String> {
    MemoryFolder::load(&own_memory(repo)).orders().into_iter().map(|kept| kept.order).collect()
}

/// The offers that wait for someone to confirm them. What recurs most comes first.
pub fn offered(repo: &Repo, kept: &[KeptOrder]) -> Result<Vec<Offer>> {
    let all = saved::recent(Some(repo))?.flat_map(|(_, saved)| saved.offers);
    let mut all: Vec<_> = all.map(|saved| saved.offer).collect();
    all.sort_by_key(|offer| std::cmp::Reverse(offer.conversations));
    let (mut open, declined) = (Vec::<Offer>::new(), saved::declined(Some(repo)));
    for offer in all {
        let is_same = |known: &String| *known == offer.quote || ask_the_same(known, &offer.quote);
        if kept.iter().map(|kept| &kept.order).chain(&declined).any(is_same) {
            continue;
        }
        match open.iter_mut().find(|open| is_same(&open.quote)) {
            // The shortest wording has the least of one day's work in it.
            Some(first) if offer.quote.len() < first.quote.len() => {
                *first = Offer { conversations: first.conversations, ..offer };
            }
            Some(_) => {}
            None => open.push(offer),
        }
    }
    Ok(open)
}

/// Writes the offer of this id to memory. `None` if there is no such offer.
pub fn keep(repo: &Repo, id: &str) -> Result<Option<KeptOrder>> {
    let _lock = Lock::acquire(&saved::folder(Some(repo))?.join("lock"), || {})?;
    let has_it = |(path, saved): (PathBuf, SavedConversation)| {
        let offer = saved.offers.iter().find(|saved| saved.offer.id.is(id))?.clone();
        Some((path, saved, offer))
    };
    let Some((path, mut saved, offered)) = saved::recent(Some(repo))?.find_map(has_it) else {
        return Ok(None);
    };
    let written =
        || MemoryFolder::load(&offered.memory).orders().into_iter().find(|kept| kept.id.is(id));
    if let Some(kept) = written() {
        return Ok(Some(kept));
    }
    let Offer { quote, line, .. } = offered.offer.clone();
    saved.handover.at_risk.retain(|item| !item.contains(&quote));
    let item = QuotedItem::new(ItemKind::Preference, quote.clone(), quote, line);
    let entry = MemoryFolder::load(&offered.memory).entry_for(item);
    let index = real(&offered.memory.join(MEMORY_INDEX));
    let (indexed, _) = memory::indexed(&index, std::slice::from_ref(&entry))?;
    let text = entry.text(&offered.conversation, offered.said, &saved.handover.record);
    for (path, bytes) in [(&entry.path, text.into_bytes()), (&index, indexed)] {
        keep_out_of_commits(repo, path)?;
        files::write(path, bytes)?;
    }
    saved.entries.push(entry.key);
    saved.store(&path)?;
    Ok(written())
}

/// Takes the order out of memory, and returns where its file now is.
pub fn drop_kept(repo: &Repo, kept: &KeptOrder) -> Result<PathBuf> {
    decline(repo, &kept.order)?;
    kept.remove(&saved::archive(Some(repo))?)
}

/// Never offers these words again, nor their like.
pub fn decline(repo: &Repo, quote: &str) -> Result<()> {
    let _lock = Lock::acquire(&saved::folder(Some(repo))?.join("lock"), || {})?;
    let mut declined = saved::declined(Some(repo));
    declined.push(quote.to_owned());
    saved::store_declined(Some(repo), &declined)
}
