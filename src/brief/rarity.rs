//! Which errors of conversations are not worth a line of their own. The brief still names such a lint.

use crate::distill::conversations::{Reports, is_about_unused_code};
use crate::evidence::{CommandError, ErrorClass};

const A_FEW_CONVERSATIONS: usize = 3;
const MANY_CONVERSATIONS: usize = 8;

/// `all` are the errors that so many `conversations` met.
pub fn is_rare(reports: &Reports<'_>, all: &[Reports<'_>], conversations: usize) -> bool {
    let Reports { events, best } = reports;
    let is_still_there = events.last().is_some_and(|last| last.is_left && !last.may_be_gone);
    let is_tolerated = reports.is_tolerated();
    if is_tolerated && !is_still_there {
        return true;
    }
    let is_made_lint = best.class == ErrorClass::Lint && !is_tolerated;
    let is_one_slip = is_made_lint && was_made_once(reports);
    // With no fix to show, a lint's name says as much as its message.
    if conversations < MANY_CONVERSATIONS {
        return is_one_slip && best.fix.is_none() && conversations >= A_FEW_CONVERSATIONS;
    }
    let has_advice = best.fix.is_some() || best.class == ErrorClass::Format;
    // Any edit can leave something unused.
    let is_unused_code = is_about_unused_code(best);
    let says_little = !has_advice || is_unused_code;
    let is_of_old_code = is_made_lint
        && events.iter().all(|event| event.is_in_old_code)
        && 2 * events.len() < conversations;
    is_one_slip
        || says_little && (events.len() <= 2 || is_of_old_code)
        || is_unused_code && all.iter().any(|other| tells_the_same_more_often(other, reports))
}

/// Whether it is one slip, which several conversations may have come across before it was mended.
fn was_made_once(reports: &Reports<'_>) -> bool {
    let Reports { events, best } = reports;
    let is_the_same =
        events.iter().all(|event| event.title == best.title && event.paths == best.paths);
    is_the_same && reports.count(|event| event.is_mended) <= 1
}

/// `reports` are of unused code, for which a language has several names and one piece of advice.
fn tells_the_same_more_often(other: &Reports<'_>, reports: &Reports<'_>) -> bool {
    let ending =
        |error: &CommandError| Some(error.paths.first()?.as_path().extension()?.to_owned());
    (other.events.len(), &other.best.key) > (reports.events.len(), &reports.best.key)
        && is_about_unused_code(other.best)
        && ending(other.best) == ending(reports.best)
}
