//! Reading what a check printed: which errors it reported, where, and under which key.

mod annotated;
mod blocks;
mod describe;
mod excerpt;
mod formatter;
mod framed;
mod go;
mod javascript;
mod json;
mod junit;
mod listing;
mod obstacle;
mod placed;
mod plain;
mod python;
mod rust;
mod scan;
mod suspects;
#[cfg(test)]
mod tests;
mod trace;

pub use super::tracked::Origin;
pub use describe::{as_key, constant_part};
pub use excerpt::excerpt;

use super::go_events;
use super::tracked::Tracked;
use crate::evidence::Diagnostic;
use crate::text;
use scan::{as_text, lines, scan};
use suspects::{Suspect, Suspects, Weight};

/// Output that can be stored and shared: no colour, no path of this machine, no secret.
pub fn clean(output: &[u8], root: &str) -> String {
    let output = text::plain(&go_events::as_text(&encoding_rs::UTF_8.decode(output).0));
    let output = output.replace(&format!("file://{root}"), root);
    let output = replace_folder(&output, root, "", ".");
    let home = std::env::var("HOME").unwrap_or_default();
    text::redact(&replace_folder(&output, &home, "~/", "~"))
}

/// The errors of a failed run, from its cleaned output and the SARIF or JUnit files that it wrote.
pub fn read(output: &str, reports: &[String], origin: &Origin) -> Vec<Diagnostic> {
    causes(output, reports, origin).into_iter().map(|suspect| suspect.diagnostic).collect()
}

/// The errors of a command that may have run `grep` beside its check, and whether they are only
/// warnings, which are given where there is no error.
pub fn read_beside_searches(output: &str, origin: &Origin) -> (Vec<Diagnostic>, bool) {
    let mut causes = causes(output, &[], origin);
    causes.retain(|suspect| suspect.weight != Weight::Quoted);
    let are_warnings = causes.iter().all(|suspect| suspect.weight == Weight::Warning);
    (causes.into_iter().map(|suspect| suspect.diagnostic).collect(), are_warnings)
}

fn causes(output: &str, reports: &[String], origin: &Origin) -> Vec<Suspect> {
    let mut suspects = Suspects::new(Tracked::new(origin), origin.command);
    scan(&lines(&as_text(output)), &mut suspects);
    for report in reports {
        suspects.begin_report();
        scan(&lines(&as_text(report)), &mut suspects);
    }
    suspects.causes()
}

/// Replaces `folder/` with `as_prefix` and `folder` with `alone`, but not inside a longer path.
fn replace_folder(text: &str, folder: &str, as_prefix: &str, alone: &str) -> String {
    let folder = folder.trim_end_matches('/');
    if folder.is_empty() {
        return text.to_owned();
    }
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let (mut replaced, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(folder) {
        let (before, after) = (&text[..start], &text[start + folder.len()..]);
        // A path may follow an escaped line end in JSON, or a compiler's flag.
        let starts_path = !before.ends_with(is_name)
            || ["\\n", "\\t", " -I", " -L"].iter().any(|lead| before.ends_with(lead));
        if start < copied || !starts_path || after.starts_with(is_name) {
            continue;
        }
        let has_slash = after.starts_with('/');
        replaced.push_str(&text[copied..start]);
        replaced.push_str(if has_slash { as_prefix } else { alone });
        copied = start + folder.len() + usize::from(has_slash);
    }
    replaced + &text[copied..]
}
