//! The lints that agents meet in their own commands, as the pattern `lint <error key>`.

use std::collections::HashMap;

use super::guess::telling_agents;
use crate::distill::conversations::by_error;
use crate::evidence::{CommandError, ErrorClass, Layer, Observation, Record, Remedy, Severity};
use crate::feedback::proposal::ADD_LESSON;
use crate::feedback::sighting::{Context, Sighting};

/// `of_checks` are the sightings of the gate. An error that the gate has met too keeps the name
/// that it has there, and counts once in each conversation.
pub fn sightings(records: &[Record<CommandError>], of_checks: &[Sighting]) -> Vec<Sighting> {
    let mut by_key = HashMap::<&str, Vec<&Sighting>>::new();
    for sighting in of_checks {
        if let Some((_sensor, key)) = sighting.pattern.split_once(' ') {
            by_key.entry(key).or_default().push(sighting);
        }
    }
    let mut found = Vec::new();
    for reports in by_error(records) {
        let best = reports.best;
        let (ErrorClass::Lint, Some(lesson)) = (best.class, reports.words()) else { continue };
        // The key of an error with no code is made of its message, which is private.
        if best.key.contains(' ') {
            continue;
        }
        let in_gate = by_key.get(&*best.key).map_or(&[][..], Vec::as_slice);
        // The name must stay the same whichever command meets the error next.
        let pattern =
            in_gate.first().map_or(format!("lint {}", best.key), |seen| seen.pattern.clone());
        for event in &reports.events {
            let context = Context::new(event.context.as_deref(), "", None);
            if in_gate.iter().any(|seen| event.was_also_seen(seen.context.known(), seen.time)) {
                continue;
            }
            let evidence = format!("`{}`: {}", event.command, event.title);
            let seen = Observation {
                severity: Severity::Minor,
                observed_at: Some(event.at),
                ..Observation::new(&pattern, "reflect", &evidence)
            };
            let guess = guess(event, &lesson);
            found.push(Sighting { guess, ..Sighting::new(event, seen, context) });
        }
    }
    found
}

/// No commit holds the mistake, so only a rule can be its test.
fn guess(error: &CommandError, lesson: &str) -> Remedy {
    let CommandError { command, key, paths, .. } = error;
    let cause = Remedy {
        root_layer: Some(Layer::Instruction),
        causal_hypothesis: Some(format!(
            "`{command}` catches this only once it is written, and nothing kept its writers from it"
        )),
        affected: paths.iter().map(ToString::to_string).collect(),
        ..Remedy::default()
    };
    let effect = format!("`{command}` no longer reports {key} on new work");
    telling_agents(cause, format!("{ADD_LESSON}{lesson}"), effect)
}
