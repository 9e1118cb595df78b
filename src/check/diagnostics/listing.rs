//! Linters that name a file once and list its faults below: eslint and its like, and shellcheck.

use super::blocks::until;
use super::describe;
use super::suspects::{Suspects, Weight};
use crate::evidence::ErrorClass;
use crate::text::regex;

/// In lines.
const LONGEST_MESSAGE: usize = 40;

pub fn read(line: &str, rest: &[&str], suspects: &mut Suspects) -> Option<usize> {
    shellcheck(line, rest, suspects).or_else(|| stylish(line, rest, suspects))
}

fn stylish(path: &str, rest: &[&str], suspects: &mut Suspects) -> Option<usize> {
    let row = regex!(
        r"^ +(\d+):\d+ +(error|warning|✖|⚠|[A-Z]+\d+) +(?:\[\*\] )?(.+?)(?:  +\(?([\w@/-]+)\)?)?$"
    );
    let mut taken = 0;
    while let Some(found) = rest.get(taken).and_then(|line| row.captures(line)) {
        taken += 1;
        let code = found.get(2).filter(|level| level.as_str().starts_with(char::is_uppercase));
        let mut rule = code.or(found.get(4)).map(|rule| rule.as_str());
        if rule.is_none()
            && let Some((named, lines)) =
                rule_below(until(&rest[taken..], |line| row.is_match(line)))
        {
            (rule, taken) = (Some(named), taken + lines);
        }
        let error = match rule {
            Some(rule) => describe::coded(ErrorClass::Lint, rule, &found[3]),
            None => describe::uncoded(ErrorClass::Lint, &found[3]),
        };
        let weight =
            if matches!(&found[2], "warning" | "⚠") { Weight::Warning } else { Weight::Error };
        let place = suspects.tracked.place(path.trim().trim_end_matches(':'), &found[1]);
        suspects.add(weight, describe::complete(error, place, []));
    }
    if taken == 0 { None } else { Some(taken) }
}

/// A message of several lines has its rule after the last. Returns it, and how many lines that took.
fn rule_below<'a>(lines: &[&'a str]) -> Option<(&'a str, usize)> {
    let ends_in_rule = regex!(r"(?:^|\S)  +(@?[a-z][\w-]*(?:/[\w-]+)+)$");
    lines
        .iter()
        .zip(1..=LONGEST_MESSAGE)
        .find_map(|(line, count)| Some((ends_in_rule.captures(line)?.get(1)?.as_str(), count)))
}

/// shellcheck fails on every remark that it prints, whatever its level.
fn shellcheck(line: &str, rest: &[&str], suspects: &mut Suspects) -> Option<usize> {
    let at = regex!(r"^In (.+) line (\d+):$").captures(line)?;
    let remark = regex!(r"\^-*\^? (SC\d+)(?: \(\w+\))?: (.+)");
    let remarks = until(rest.get(1..)?, |line| !remark.is_match(line));
    let (advice, length) = match rest.get(remarks.len() + 1..) {
        Some(["", "Did you mean:", fixed, ..]) => {
            (format!("write `{}`", fixed.trim()), remarks.len() + 4)
        }
        _ => (String::new(), remarks.len() + 1),
    };
    for found in remarks.iter().filter_map(|line| remark.captures(line)) {
        let error = describe::coded(ErrorClass::Lint, &found[1], &found[2]);
        let place = suspects.tracked.place(&at[1], &at[2]);
        suspects.add(Weight::Error, describe::complete(error, place, [&advice[..]]));
    }
    Some(length)
}
