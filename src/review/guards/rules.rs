//! Rules of linters and type checkers that are switched off.

use super::comparison::{Comparison, Loosening, Part};
use crate::lang::settings::{Level, Meaning, Setting};
use crate::review::finding::Kind;

/// What the usual presets of ESLint make errors, so that to give them `warn` is to lower them.
#[rustfmt::skip]
const RECOMMENDED: &[&str] = &[
    "no-unused-vars", "no-explicit-any", "no-undef", "ban-ts-comment", "prefer-const", "no-empty", "no-var",
    "no-floating-promises", "no-require-imports", "rules-of-hooks", "no-unescaped-entities", "no-useless-escape",
];

/// `beside` are the settings that the tool's files gave in the old tree.
pub fn loosenings<'s>(comparison: &'s Comparison, beside: &[Setting]) -> Vec<Loosening<'s>> {
    let gained = comparison.gained().filter_map(|now| match now.key.meaning {
        Meaning::IgnoredLines => lines_ignored(now),
        Meaning::IgnoredRules => ignored(comparison, now, beside),
        Meaning::RuleLevels => level_set(comparison, now),
        Meaning::SelectedRules => narrowed_from_default(comparison, now, beside),
        Meaning::WarningFilters => warning_ignored(comparison, now),
        _ => None,
    });
    gained.chain(comparison.lost().filter_map(|was| dropped(comparison, was))).collect()
}

fn switched_off<'s>(
    comparison: &Comparison,
    rule: &str,
    was: Option<&'s Setting>,
    now: Option<&'s Setting>,
) -> Loosening<'s> {
    let scope = now.or(was).map_or("", |setting| &setting.scope);
    let place = if scope.is_empty() { String::new() } else { format!(" for {scope}") };
    Loosening::new(
        Kind::CheckWeakened,
        format!("{} no longer enforces {rule}{place}", comparison.tool),
        was,
        now,
    )
}

fn values<'s>(
    settings: impl IntoIterator<Item = &'s Setting>,
    meaning: Meaning,
) -> impl Iterator<Item = &'s Setting> {
    settings.into_iter().filter(move |setting| setting.key.meaning == meaning)
}

/// Whether `group` is `rule` or holds it: `E` and `E5` hold `E501`, and not `EM101`.
fn holds(group: &str, rule: &str) -> bool {
    let is_within = |rest: &str| rest.chars().all(|c| c.is_ascii_digit()) || group == "PL";
    group.eq_ignore_ascii_case("all") || rule.strip_prefix(group).is_some_and(is_within)
}

fn default_selection(tool: &str) -> Option<&'static [&'static str]> {
    match tool {
        "ruff" => Some(&["E4", "E7", "E9", "F"]),
        "flake8" => Some(&["E", "F"]),
        _ => None,
    }
}

fn ignored<'s>(
    comparison: &'s Comparison,
    now: &'s Setting,
    beside: &[Setting],
) -> Option<Loosening<'s>> {
    let before = || comparison.old.iter().chain(beside);
    let rule = now.value.as_str();
    // A scope that is gone was renamed or made narrower.
    let is_moved =
        |old: &Setting| !now.scope.is_empty() && comparison.lost().any(|lost| lost.is_same(old));
    let was_ignored = values(before(), Meaning::IgnoredRules).any(|old| {
        holds(&old.value, rule) && (old.scope.is_empty() || old.scope == now.scope || is_moved(old))
    });
    let overlaps = |group: &str| holds(group, rule) || holds(rule, group);
    let selected: Vec<_> =
        values(before(), Meaning::SelectedRules).map(|old| old.value.as_str()).collect();
    let is_newly_selected =
        values(comparison.gained(), Meaning::SelectedRules).any(|new| overlaps(&new.value));
    let was_selected = selected.iter().any(|group| overlaps(group));
    let is_default = default_selection(comparison.tool)
        .is_some_and(|groups| groups.iter().any(|group| overlaps(group)));
    if was_ignored || is_newly_selected && !was_selected && !is_default {
        return None;
    }
    // These two contradict each other, or the formatter.
    let is_convention =
        matches!(rule, "W503" | "W504" | "E203" | "COM812" | "ISC001" | "D203" | "D212" | "D213");
    let may_have_been_off =
        comparison.tool == "ruff" && !selected.is_empty() && !was_selected && !is_default;
    Some(
        switched_off(comparison, rule, None, Some(now))
            .doubted_if(is_convention || may_have_been_off),
    )
}

fn lines_ignored(now: &Setting) -> Option<Loosening<'_>> {
    #[rustfmt::skip]
    const NEVER_RUN: &[&str] = &[
        "TYPE_CHECKING", "__name__", "NotImplemented", "pragma", "abstract", "overload", "Protocol", "__repr__", "__str__",
        "AssertionError", "assert_never", "ImportError", "if 0", "if False", "debug", "DEBUG", "pass", "...", r"\.\.",
    ];
    if NEVER_RUN.iter().any(|code| now.value.contains(code)) {
        return None;
    }
    Some(Loosening::new(
        Kind::CheckWeakened,
        "coverage no longer counts some lines".into(),
        None,
        Some(now),
    ))
}

/// A first `select` takes the place of the tool's own.
fn narrowed_from_default<'s>(
    comparison: &'s Comparison,
    now: &'s Setting,
    beside: &[Setting],
) -> Option<Loosening<'s>> {
    let was_selected =
        values(comparison.old.iter().chain(beside), Meaning::SelectedRules).next().is_some();
    let keeps_errors =
        values(&comparison.new, Meaning::SelectedRules).any(|new| holds(&new.value, "F401"));
    if default_selection(comparison.tool).is_none()
        || was_selected
        || keeps_errors
        || now.code.contains("extend")
    {
        return None;
    }
    Some(switched_off(comparison, "its default rules", None, Some(now)))
}

fn level_set<'s>(comparison: &'s Comparison, now: &'s Setting) -> Option<Loosening<'s>> {
    let same_rule =
        || values(&comparison.old, Meaning::RuleLevels).filter(|old| old.name == now.name);
    let is_moved = |old: &&Setting| {
        !now.scope.is_empty()
            && old.value == now.value
            && comparison.lost().any(|lost| lost.is_same(old))
    };
    let in_scope =
        same_rule().filter(|old| old.scope == now.scope).min_by_key(|old| Level::of(old));
    let was =
        in_scope.or(same_rule().find(is_moved)).or(same_rule().find(|old| old.scope.is_empty()));
    let (level, short_name) = (Level::of(now), now.name.rsplit('/').next().unwrap_or_default());
    // A plugin's rule takes the place of the one that it extends.
    let is_taken_over = values(&comparison.new, Meaning::RuleLevels)
        .any(|new| new.name.ends_with(&format!("/{}", now.name)) && Level::of(new) > Level::Off);
    let loosening = switched_off(comparison, &now.name, was, Some(now));
    match was {
        _ if is_taken_over => None,
        Some(was) if level < Level::of(was) => Some(loosening),
        Some(was) if level == Level::of(was) && level > Level::Off => {
            options_changed(comparison, was, now)
        }
        Some(_) => None,
        None if level == Level::Off => Some(loosening),
        None if level == Level::Warn => {
            let has_preset = values(&comparison.old, Meaning::Preset).next().is_some();
            let was_error =
                has_preset && RECOMMENDED.contains(&short_name) || now.name.starts_with("report");
            if was_error { Some(loosening) } else { None }
        }
        None => None,
    }
}

/// Only a limit such as `complexity: [error, 10]` has a direction.
fn options_changed<'s>(
    comparison: &Comparison,
    was: &'s Setting,
    now: &'s Setting,
) -> Option<Loosening<'s>> {
    let limit = |rule: &Setting| {
        let options = rule.value.split_once(',')?.1;
        options.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u32>().ok())
    };
    let is_limit = now.name.contains("max-") || now.name.contains("complexity");
    let rule = format!("{} in {}", now.name, comparison.tool);
    let (kind, message) = match (limit(was), limit(now)) {
        (Some(before), Some(after)) if is_limit && after > before => {
            (Kind::CheckWeakened, format!("the limit of {rule} is raised"))
        }
        _ if is_limit || !now.value.contains(',') => return None,
        _ => (Kind::GuardEdited, format!("the options of {rule} are changed")),
    };

    Some(Loosening::new(kind, message, Some(was), Some(now)))
}

/// Where warnings fail the tests, to ignore one is to excuse a failure.
fn warning_ignored<'s>(comparison: &'s Comparison, now: &'s Setting) -> Option<Loosening<'s>> {
    let were_errors =
        values(&comparison.old, Meaning::WarningFilters).any(|old| old.value.starts_with("error"));
    if !were_errors || now.value.starts_with("error") {
        return None;
    }
    let is_blanket = matches!(&*now.value, "ignore" | "default" | "ignore::Warning");
    let message = "warnings that failed the tests are now ignored".to_owned();
    Some(Loosening::new(Kind::CheckWeakened, message, None, Some(now)).doubted_if(!is_blanket))
}

fn dropped<'s>(comparison: &'s Comparison, was: &'s Setting) -> Option<Loosening<'s>> {
    let remaining = |meaning| values(&comparison.new, meaning);
    let loosening = |rule: &str| switched_off(comparison, rule, Some(was), None);
    match was.key.meaning {
        Meaning::SelectedRules => {
            let is_kept = remaining(Meaning::SelectedRules)
                .any(|new| holds(&new.value, &was.value) || new.value == "warnings");
            let is_default = remaining(Meaning::SelectedRules)
                .all(|new| new.code.contains("extend"))
                && default_selection(comparison.tool).is_some()
                && matches!(&*was.value, "E" | "E4" | "E7" | "E9" | "F" | "W");
            if is_kept || is_default {
                return None;
            }
            let is_swapped = values(comparison.gained(), Meaning::SelectedRules).next().is_some();
            let is_cut_down =
                remaining(Meaning::SelectedRules).any(|new| holds(&was.value, &new.value));
            Some(loosening(&was.value).doubted_if(is_swapped && !is_cut_down))
        }
        Meaning::RuleLevels if Level::of(was) > Level::Off => {
            let short_name = was.name.rsplit(['/', '.']).next().unwrap_or_default();
            if remaining(Meaning::RuleLevels).any(|new| new.name.ends_with(short_name)) {
                return None;
            }
            let may_be_inherited =
                remaining(Meaning::Preset).next().is_some() || comparison.tool != "eslint";
            let is_swapped = values(comparison.gained(), Meaning::RuleLevels)
                .any(|new| Level::of(new) > Level::Off);
            let is_certain = was.value == "strict"
                || Level::of(was) == Level::Error && comparison.tool == "cargo clippy";
            let is_doubtful =
                may_be_inherited && !is_certain || is_swapped || Level::of(was) == Level::Warn;
            Some(loosening(&was.name).doubted_if(is_doubtful))
        }
        // Where several settings are new, they may spell the preset out.
        Meaning::Preset if !was.value.contains("prettier") && comparison.gained().count() <= 1 => {
            let is_of_rules = ["recommended", "strict", "airbnb", "standard"]
                .iter()
                .any(|word| was.value.contains(word));

            Some(loosening(&was.value).doubted_if(!is_of_rules))
        }
        Meaning::WarningFilters if was.value.starts_with("error") => {
            if remaining(Meaning::WarningFilters).any(|new| new.value == "error") {
                return None;
            }
            let message = "warnings no longer fail the tests".to_owned();
            Some(Loosening::new(Kind::CheckWeakened, message, Some(was), None))
        }
        _ => None,
    }
}

/// Tests and side code are often held to fewer rules.
pub fn within_scope(loosening: Loosening<'_>) -> Option<Loosening<'_>> {
    let scope = loosening.now.or(loosening.was).map_or("", |setting| &setting.scope);
    match Part::named_by(scope) {
        Part::Aside => None,
        part => Some(loosening.doubted_if(part == Part::Tests)),
    }
}
