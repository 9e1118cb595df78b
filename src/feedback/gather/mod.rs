//! From records to sightings. Each event is here once, however often it was recorded.

mod authors;
mod conversations;
mod events;
mod grades;
mod guess;
mod runs;

use anyhow::Result;
use indexmap::IndexMap;
use indexmap::map::Entry;

use super::proposal;
use super::sighting::{Context, Sighting};
use crate::evidence::{CommandError, Evidence, Observation, Purpose, Record, Run};
use crate::git::Repo;
use crate::sensor::Status;
use authors::Authors;

/// Oldest first. `scratch` sees snapshots as well as commits.
pub fn sightings(scratch: &Repo, evidence: &Evidence<'_>) -> Result<Vec<Sighting>> {
    let mut runs = evidence.read::<Run>()?;
    runs.retain(|run| run.purpose != Purpose::Trial && run.outcome.status != Status::Skip);
    let authors = Authors::new(scratch, evidence.authorships()?, &runs);
    let mut all = runs::sightings(&authors, &runs, &evidence.drafts()?);
    all.extend(conversations::sightings(&evidence.recent(CommandError::WINDOW)?, &all));
    all.extend(grades::sightings(&authors, &evidence.read()?));
    all.extend(observed(scratch, evidence.read()?));
    all.sort_by_key(|sighting| sighting.time);
    Ok(all)
}

fn observed(repo: &Repo, records: Vec<Record<Observation>>) -> impl Iterator<Item = Sighting> {
    let mut events = IndexMap::<_, Sighting>::new();
    for record in records {
        let author =
            record.author.clone().or_else(|| Some(repo.commit(record.commit).ok()?.author));
        let context = Context::new(
            record.context.as_deref(),
            &author.unwrap_or_default(),
            record.branch.as_deref(),
        );
        // Records come from other clones too, so their texts are not taken to be tidy.
        let seen = Observation {
            pattern: Observation::tidy_pattern(&record.pattern),
            ..record.data.clone()
        };
        let event = seen.event.clone().unwrap_or_else(|| record.id.clone());
        match events.entry((seen.pattern.clone(), seen.outcome, event, seen.observed_at)) {
            Entry::Occupied(mut first) => {
                let first = first.get_mut();
                // One sighting may be kept twice: in private, and shared without its details.
                if first.time != record.time || first.is_private == record.private {
                    first.repeats += 1;
                }
                if first.seen.evidence.is_empty() {
                    first.seen.evidence.clone_from(&seen.evidence);
                }
                first.is_private &= record.private;
                first.quotes_private |= record.private;
                proposal::fill(&mut first.seen.remedy, &seen.remedy);
            }
            Entry::Vacant(place) => drop(place.insert(Sighting::new(&record, seen, context))),
        }
    }
    events.into_values()
}
