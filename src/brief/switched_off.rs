//! A lint that the project has since switched off is no longer worth telling.

use std::collections::HashSet;

use super::lesson::Lesson;
use crate::evidence::ErrorClass;
use crate::git::{Repo, RepoPath};
use crate::lang::settings::{File, Level, Meaning, Setting};
use crate::process::files;
use crate::text;

pub fn leave_out(repo: &Repo, lessons: &mut Vec<Lesson>) {
    let is_lint = |lesson: &Lesson| lesson.class == Some(ErrorClass::Lint);
    if !lessons.iter().any(is_lint) {
        return;
    }
    let settings = settings_at_the_root(repo);
    let off: HashSet<_> = settings.iter().filter_map(rule_off_everywhere).collect();
    // A plugin's rule may take the place of one that is off, and a folder may switch one on again.
    let is_on = |setting: &&Setting| {
        setting.key.meaning == Meaning::RuleLevels && Level::of(setting) > Level::Off
    };
    let on: HashSet<_> = settings.iter().filter(is_on).map(|rule| short_name(&rule.name)).collect();
    lessons.retain(|lesson| {
        let name = short_name(lesson.error_key().unwrap_or_default());
        !is_lint(lesson) || !off.contains(name) || on.contains(name)
    });
}

/// A file that cannot be read switches nothing off.
fn settings_at_the_root(repo: &Repo) -> Vec<Setting> {
    let mut settings = Vec::new();
    for path in files::entries(repo.work_dir()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(file) = File::of(&RepoPath::new(&*name))
            && path.is_file()
            && let Ok(Some(bytes)) = files::read(&path)
            && let Ok(configured) = file.read(&name, &text::decode(&bytes))
        {
            settings.extend(configured.into_iter().flat_map(|(_tool, settings)| settings));
        }
    }
    settings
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
