//! Biome and oxlint, which draw a frame around the source. Each has a form in plain ASCII too.

use super::blocks::until;
use super::suspects::{Suspects, Weight};
use super::{describe, formatter};
use crate::evidence::ErrorClass;
use crate::text::regex;

pub fn read(line: &str, rest: &[&str], suspects: &mut Suspects) -> Option<usize> {
    biome(line, rest, suspects).or_else(|| oxlint(line, rest, suspects))
}

/// A place and a category, and under them the message.
fn biome(line: &str, rest: &[&str], suspects: &mut Suspects) -> Option<usize> {
    let header = regex!(
        r"^(?<path>[^\s:]+)(?::(?<line>\d+):\d+)? (?<category>[a-z][\w/]+) +(?:FIXABLE +)?━"
    );
    let header = header.captures(line)?;
    let body = until(rest, |line| !line.is_empty() && !line.starts_with(' '));
    let (weight, message) =
        body.iter().take(2).find_map(|line| marked(line)).unwrap_or((Weight::Error, ""));
    let number = header.name("line").map_or("0", |number| number.as_str());
    let place = suspects.tracked.place(&header["path"], number);
    let error = match &header["category"] {
        // The syntax error that stopped it has a report of its own.
        "format" if message.contains("aborted") => return Some(body.len()),
        "format" => formatter::unformatted(line, place, "biome format --write"),
        "parse" => describe::complete(describe::uncoded(ErrorClass::Slip, message), place, []),
        rule => {
            let advice = body.iter().filter_map(|line| Some(line.split_once(" Safe fix: ")?.1));
            let error = describe::coded(ErrorClass::Lint, rule, &with_its_list(message, body));
            describe::complete(error, place, advice)
        }
    };
    suspects.add(weight, error);
    Some(body.len())
}

/// A message that ends in a colon goes on in the lines under it.
fn with_its_list(message: &str, body: &[&str]) -> String {
    let mut parts = vec![message];
    if message.ends_with(':') {
        let under = body.iter().skip_while(|line| !line.ends_with(message)).skip(1);
        parts.extend(under.map(|line| line.trim()).take_while(|line| !line.is_empty()));
    }
    parts.join(" ")
}

/// The rule and the message, and under them the place.
fn oxlint(line: &str, rest: &[&str], suspects: &mut Suspects) -> Option<usize> {
    let at = regex!(r"^ +(?:,-|╭─)\[(.+?):(\d+):\d+\]$").captures(rest.first()?)?;
    let (weight, message) = marked(line)?;
    let body = until(rest, |line| !line.starts_with(' ') || marked(line).is_some());
    let error = match regex!(r"^[\w-]+\(([\w/-]+)\): (.+)").captures(message) {
        Some(named) => describe::coded(ErrorClass::Lint, &named[1], &named[2]),
        None => describe::uncoded(ErrorClass::Compile, message),
    };
    let advice = body.iter().filter_map(|line| line.trim_start().strip_prefix("help: "));
    let place = suspects.tracked.place(&at[1], &at[2]);
    suspects.add(weight, describe::complete(error, place, advice));
    Some(body.len())
}

/// A message after the sign for its severity.
fn marked(line: &str) -> Option<(Weight, &str)> {
    let (sign, message) = line.trim_start().split_once(' ')?;
    match sign {
        "x" | "×" | "✖" => Some((Weight::Error, message)),
        "!" | "⚠" | "i" | "ℹ" => Some((Weight::Warning, message)),
        _ => None,
    }
}
