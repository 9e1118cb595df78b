//! A fix is shown whole or not at all, since an agent would copy the half that it is shown.

use std::collections::HashSet;

use super::nearby::covering;
use super::{Repair, edit};
use crate::git::Hunk;
use crate::text::{self, regex};

/// A bullet has no more room for its fix.
const LONGEST_FIX: usize = 185;
/// A larger hunk holds other work too.
const MOST_LINES_OF_ONE_EDIT: usize = 6;

/// `said` tells of part of `hunk`, and shows the change of its new line `shown`. The result adds
/// whatever else that part needs, and is `None` if that cannot be said in a few words.
pub fn completed(
    said: String,
    shown: Option<&str>,
    hunk: &Hunk,
    repair: &Repair,
) -> Option<String> {
    if !said.contains('`') {
        return Some(said);
    }
    let (old, new) = (edit::lines(&hunk.removed), edit::lines(&hunk.added));
    let is_told = |line: &String| Some(line.as_str()) == shown || is_in(&said, line);
    let is_kept = |line: &String| old.iter().any(|other| other.trim() == line.trim());
    let has_untold_code = new.iter().any(|line| is_code(line) && !is_told(line) && !is_kept(line));
    let is_one_edit =
        old.len().max(new.len()) <= MOST_LINES_OF_ONE_EDIT && errors_in(hunk, repair) <= 1;
    let mut fix = if !has_untold_code || !is_one_edit || new.len() == 1 {
        said
    } else if old.is_empty() {
        format!("add {}", edit::whole_quote(&new.concat())?)
    } else {
        edit::replacement(&old.concat(), &new.concat())?
    };
    let introduced = introduced_names(&fix, &old);
    let is_same_file = |other: &&Hunk| other.path() == hunk.path();
    let added_to_file: Vec<_> = repair
        .hunks
        .iter()
        .filter(is_same_file)
        .flat_map(|hunk| edit::lines(&hunk.added))
        .collect();
    for line in &added_to_file {
        if Some(line.as_str()) == shown || is_in(&fix, line) {
            continue;
        }
        match definition(line, &introduced) {
            Some(Definition::OneLine) => fix += &format!(", with {}", edit::whole_quote(line)?),
            Some(Definition::WithBody) => return None,
            None => {}
        }
    }
    if has_another_half(hunk, repair) {
        return None;
    }
    // Such code goes on in lines that are not shown.
    let new_code = fix.rsplit_once(" → ").map_or("", |(_, new)| new);
    let removes_a_block = fix.starts_with("remove ")
        && old.len() > 1
        && old.iter().any(|line| {
            line.trim_end().ends_with(['{', ':'])
                && is_in(&fix, &line[..line.floor_char_boundary(40)])
        });
    let is_half_a_move = fix.starts_with("remove ")
        && added_to_file.iter().any(|line| fix.contains(&format!("`{}`", text::one_line(line))));
    if fix.chars().count() <= LONGEST_FIX
        && !removes_a_block
        && !is_half_a_move
        && !regex!(r"\{ [^}…]+`$").is_match(new_code)
    {
        Some(fix)
    } else {
        None
    }
}

/// Whether another small edit of the file brings in a name that this one does, as `if a is None`
/// goes with `a=None`. The same edit in another place is no other half, and neither is a definition,
/// which can be told.
fn has_another_half(hunk: &Hunk, repair: &Repair) -> bool {
    let (lost, gained) = names_changed_by(hunk);
    let is_half = |other: &Hunk| {
        if other.path() != hunk.path() || other.kind == hunk.kind {
            return false;
        }
        let added = edit::lines(&other.added);
        let defines = |line: &String| definition(line, &gained).is_some();
        if added.len() > MOST_LINES_OF_ONE_EDIT || added.iter().any(defines) {
            return false;
        }
        let (other_lost, other_gained) = names_changed_by(other);
        let is_alike = !lost.is_disjoint(&other_lost)
            || other_gained.is_subset(&gained) && !other.removed.is_empty()
            || errors_in(hunk, repair) > 0 && errors_in(other, repair) > 0;
        let is_keyword = regex!(r"^(?:is|if|in|as|not|and|or|from|return|const|let|self|this)$");
        !is_alike && gained.intersection(&other_gained).any(|name| !is_keyword.is_match(name))
    };
    repair.hunks.iter().any(is_half)
}

/// The names that only its old code has, and those that only its new code has.
fn names_changed_by(hunk: &Hunk) -> (HashSet<String>, HashSet<String>) {
    let [old, new] = [&hunk.removed, &hunk.added].map(|lines| {
        let code = edit::lines(lines).into_iter().filter(|line| is_code(line));
        names_in(&code.collect::<String>())
    });
    (&old - &new, &new - &old)
}

fn names_in(code: &str) -> HashSet<String> {
    let code = regex!(r#""[^"]*"|'[^']*'"#).replace_all(code, "");
    regex!(r"\b[A-Za-z_]\w*").find_iter(&code).map(|name| name.as_str().to_owned()).collect()
}

fn is_in(said: &str, line: &str) -> bool {
    said.contains(&text::one_line(line))
}

fn is_code(line: &str) -> bool {
    !regex!(r"^\s*(?:$|//|#(?:\s|$)|/\*|\* )").is_match(line)
}

/// How many different lines of the hunk have an error on them.
fn errors_in(hunk: &Hunk, repair: &Repair) -> usize {
    let places = repair.diagnostics.iter().filter_map(|error| error.place.as_ref());
    let lines =
        places.filter_map(|place| covering(std::slice::from_ref(hunk), place).map(|(_, at)| at));
    lines.collect::<HashSet<_>>().len()
}

/// The names in the fix's code that the old lines lack.
fn introduced_names(fix: &str, old: &[String]) -> HashSet<String> {
    let code = fix.rsplit_once(" → ").map_or(fix, |(_, new)| new);
    &names_in(&code[code.find('`').unwrap_or(0)..]) - &names_in(&old.concat())
}

enum Definition {
    OneLine,
    WithBody,
}

/// Whether the line imports or defines one of the names.
fn definition(line: &str, names: &HashSet<String>) -> Option<Definition> {
    let line = line.trim();
    let import = regex!(
        r#"^(?:import|from|(?:pub )?use|#include|using|require)\b(.*)|^(?:\w+ )?"([\w./-]+)"$"#
    );
    if let Some(found) = import.captures(line) {
        let imported = found.get(1).or(found.get(2))?.as_str();
        let mut words = imported.split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_named =
            words.any(|word| !matches!(word, "as" | "import" | "from") && names.contains(word));
        return if is_named { Some(Definition::OneLine) } else { None };
    }
    let defined = regex!(
        r"(?x)^(?:(?:pub|export|async|static|const|let|var|mut)\ )*
          (?: (?:def|fn|func|function|class|struct|enum|type|interface)\ (?<item>\w+) | (?<value>\w+)\ *(?::[^=]*)?=[^=] )"
    );
    let found = defined.captures(line)?;
    if !names.contains(found.name("item").or(found.name("value"))?.as_str()) {
        None
    } else if found.name("item").is_some() || line.ends_with(['{', '(', '[']) {
        Some(Definition::WithBody)
    } else {
        Some(Definition::OneLine)
    }
}
