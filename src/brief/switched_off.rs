//! A lint that the project has since switched off is no longer worth telling.

use std::path::Path;

use super::lesson::Lesson;
use crate::evidence::ErrorClass;
use crate::git::{Repo, RepoPath};
use crate::lang::settings::{Configured, File, Level, Meaning, Setting};
use crate::lang::tools::{Job, Tool};
use crate::process::files;
use crate::text;

pub fn leave_out(repo: &Repo, lessons: &mut Vec<Lesson>) {
    let is_lint = |lesson: &Lesson| lesson.class == Some(ErrorClass::Lint);
    if lessons.iter().any(is_lint) {
        let at_root = linters_in(repo.work_dir());
        lessons.retain(|lesson| !is_lint(lesson) || !is_off(repo, lesson, &at_root));
    }
}

/// Any linter of its language may have reported it, so each must have it off, and no folder on the
/// way to its files may have settings of its own.
fn is_off(repo: &Repo, lesson: &Lesson, at_root: &Configured) -> bool {
    let name = short_name(lesson.error_key().unwrap_or_default());
    let has_it_off = |settings: &[Setting]| {
        // A plugin's rule may take the place of one that is off.
        let is_on = |setting: &Setting| {
            let is_a_level = setting.key.meaning == Meaning::RuleLevels;
            is_a_level && short_name(&setting.name) == name && Level::of(setting) > Level::Off
        };
        settings.iter().any(|setting| rule_off_everywhere(setting) == Some(name))
            && !settings.iter().any(is_on)
    };
    let language = |tool: &str| Tool::named(tool).map(|tool| tool.language);
    let Some((tool, _)) = at_root.iter().find(|(_, settings)| has_it_off(settings)) else {
        return false;
    };
    let mut rivals = at_root.iter().filter(|(other, _)| language(other) == language(tool));
    let named = lesson.sensor.split(' ').find_map(Tool::named);
    let mut folders = lesson.paths.iter().flat_map(|path| path.as_path().ancestors().skip(1));
    let has_own_settings = |folder: &Path| {
        folder != Path::new("") && !linters_in(&repo.work_dir().join(folder)).is_empty()
    };
    rivals.all(|(_, settings)| has_it_off(settings))
        && named.is_none_or(|named| named.name == *tool)
        && !folders.any(has_own_settings)
}

/// A file that cannot be read switches nothing off.
fn linters_in(folder: &Path) -> Configured {
    let mut linters = Vec::new();
    for path in files::entries(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(file) = File::of(&RepoPath::new(&*name)).filter(|file| *file != File::PreCommit)
            && path.is_file()
            && let Ok(Some(bytes)) = files::read(&path)
            && let Ok(configured) = file.read(&name, &text::decode(&bytes))
        {
            linters.extend(configured);
        }
    }
    linters.retain(|(tool, settings)| {
        !settings.is_empty() && Tool::named(tool).is_some_and(|tool| tool.job == Job::Lint)
    });
    linters
}

fn rule_off_everywhere(setting: &Setting) -> Option<&str> {
    match setting.key.meaning {
        _ if !setting.scope.is_empty() => None,
        Meaning::IgnoredRules => Some(short_name(&setting.value)),
        Meaning::RuleLevels if Level::of(setting) == Level::Off => Some(short_name(&setting.name)),
        _ => None,
    }
}

/// Settings and reports put a rule's group before it in different ways.
fn short_name(rule: &str) -> &str {
    rule.rsplit(['/', '.', ':']).next().unwrap_or(rule)
}
