//! The errors of the checks that the agent ran by itself, kept as private evidence for `brief`.

mod edits;
mod hindsight;
mod mending;
mod obstacles;
mod reading;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;

use crate::evidence::{Batch, CommandError, Diagnostic, ErrorClass, Evidence};
use crate::git::Repo;
use crate::text;
use crate::transcript::{CheckRun, Transcript, WorkStep, name_of_check, redact};
use hindsight::Hindsight;
use mending::Mending;
use reading::{ReadRun, Step, checks_for, read};

/// Records what is not recorded yet, and returns how many errors that is.
pub fn record(repo: &Repo, transcript: &Transcript, dry_run: bool) -> Result<usize> {
    let steps = steps_of(transcript);
    let (Ok(head), false) = (repo.head(), steps.is_empty()) else { return Ok(0) };
    let evidence = Evidence::open(repo);
    let known = evidence.recent::<CommandError>(CommandError::WINDOW)?;
    let known: HashMap<_, _> = known.iter().map(|record| (&record.event, record)).collect();
    let ended = transcript.ended.unwrap_or_else(Timestamp::now);
    let mut errors = of(&steps, ended);
    errors.retain(|error| known.get(&error.event).is_none_or(|earlier| says_more(error, earlier)));
    let count = errors.len();
    // Making a record gives the clone its id, which is a write.
    if dry_run {
        return Ok(count);
    }
    let mut news = Vec::new();
    let hindsight = std::cell::LazyCell::new(|| Hindsight::of(&steps, ended));
    for earlier in known.values() {
        // Its own errors have just been read again, but an obstacle may go long after.
        if earlier.context.as_ref() == Some(&transcript.id) && earlier.class != ErrorClass::Obstacle
        {
            continue;
        }
        news.extend(hindsight.revise(earlier).map(|revised| (revised, earlier.context.as_ref())));
    }
    news.extend(errors.into_iter().map(|error| (error, Some(&transcript.id))));
    let mut batch = Batch::default();
    for (error, conversation) in news {
        let mut record = evidence.record(head, error);
        (record.private, record.context) = (true, conversation.cloned());
        batch.add(&mut record)?;
    }
    evidence.store(batch)?;
    Ok(count)
}

/// More of a conversation may show a fix, or that one was undone.
fn says_more(now: &CommandError, earlier: &CommandError) -> bool {
    // A later conversation may have seen the obstacle gone.
    if now.class == ErrorClass::Obstacle && !now.is_mended {
        return false;
    }
    let differs = (now.is_mended, now.is_left, now.is_in_old_code, &now.fix)
        != (earlier.is_mended, earlier.is_left, earlier.is_in_old_code, &earlier.fix);
    differs && now.until >= earlier.until
}

fn steps_of(transcript: &Transcript) -> Vec<Step<'_>> {
    let root = transcript.cwd.as_deref().unwrap_or_default();
    let steps = transcript.steps.iter().map(|step| match step {
        WorkStep::Edit(edit) => Step::Edit(edit),
        WorkStep::Check(run) => Step::Check(read(run, root)),
        WorkStep::Setup(command) => Step::Setup(command),
        WorkStep::OtherWork => Step::OtherWork,
    });
    steps.collect()
}

/// One for each distinct error, with the best fix that any of its reports had.
fn of(steps: &[Step<'_>], until: Timestamp) -> Vec<CommandError> {
    let mut found = indexmap::IndexMap::<&str, CommandError>::new();
    let mut first_red = HashSet::new();
    for (at, step) in steps.iter().enumerate() {
        let Step::Check(failed) = step else { continue };
        for error in &failed.errors {
            if mending::is_in_new_test(error, &steps[..at]) {
                first_red.insert(&error.key);
            }
            let is_told = found.get(error.key.as_str()).is_some_and(|known| known.fix.is_some());
            if is_told || first_red.contains(&error.key) {
                continue;
            }
            let later = &steps[at + 1..];
            let mended = mending::of(error, failed, &steps[..at], later);
            // Many a project lives with its warnings, so one counts only if it was mended.
            if mended.is_none() && failed.only_warns {
                continue;
            }
            let entry =
                found.entry(&error.key).or_insert_with(|| first_report(error, failed, until));
            // `grep` may have left only the rule's name of an earlier report.
            if entry.title == entry.key {
                entry.title = redact(&error.title);
            }
            if entry.is_in_old_code {
                entry.is_in_old_code =
                    mended.is_none() && !mending::is_in_own_work(error, &steps[..at]);
            }
            // The last report decides.
            entry.is_left = mending::is_left(error, failed, later);
            if let Some(Mending { fix }) = mended {
                if fix.is_some() {
                    (entry.title, entry.command) =
                        (redact(&error.title), command_of(error, failed.run));
                }
                (entry.is_mended, entry.fix) = (true, fix.as_deref().map(redact));
            }
        }
    }
    found.into_values().collect()
}

fn first_report(error: &Diagnostic, failed: &ReadRun<'_>, until: Timestamp) -> CommandError {
    CommandError {
        event: text::digest([&failed.run.event, &error.key])[..32].to_owned(),
        command: command_of(error, failed.run),
        class: error.class,
        key: error.key.clone(),
        title: redact(&error.title),
        // The advice for an obstacle is ours, and supposes that the command was the right one.
        help: if error.class == ErrorClass::Obstacle {
            None
        } else {
            error.help.as_deref().map(redact)
        },
        paths: error.place.iter().map(|place| place.path.clone()).collect(),
        is_mended: false,
        is_left: false,
        may_be_gone: false,
        is_in_old_code: true,
        fix: None,
        at: failed.run.time.unwrap_or(until),
        until,
    }
}

/// The command that reported the error, or `check` where several could have.
fn command_of(error: &Diagnostic, run: &CheckRun) -> String {
    let mut names: Vec<_> = checks_for(error, run).into_iter().map(name_of_check).collect();
    names.dedup();
    match &names[..] {
        [Some(name)] => redact(name),
        _ => CommandError::SOME_CHECK.to_owned(),
    }
}
