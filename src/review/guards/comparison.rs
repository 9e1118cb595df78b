//! A tool's settings before and after a change, and what may be said of them.

use std::cell::OnceCell;

use crate::git::RepoPath;
use crate::lang::settings::{Key, Level, Meaning, Setting};
use crate::lang::tools::{Job, Language, Tool};
use crate::review::finding::Kind;

/// From the files of one folder, or from one command.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub tool: &'static str,
    /// What the paths in the settings start from.
    pub folder: RepoPath,
    pub old: Vec<Setting>,
    pub new: Vec<Setting>,
    /// The file that has the new settings, or else had the old ones.
    pub path: RepoPath,
    /// The command before and after, and its line, where the settings are its options.
    pub command: Option<(String, String, u32)>,
    /// The change starts another run of tests, which may take those that this one leaves.
    pub is_split: bool,
    /// The places in `new` and in `old` of what the other side lacks.
    pub gained: OnceCell<Vec<usize>>,
    pub lost: OnceCell<Vec<usize>>,
}

/// One way in which the new settings ask for less.
#[derive(Debug)]
pub struct Loosening<'s> {
    pub kind: Kind,
    pub message: String,
    pub was: Option<&'s Setting>,
    pub now: Option<&'s Setting>,
}

impl<'s> Loosening<'s> {
    /// For a minor key it is only a warning.
    pub fn new(
        kind: Kind,
        message: String,
        was: Option<&'s Setting>,
        now: Option<&'s Setting>,
    ) -> Self {
        let is_minor = now.or(was).is_some_and(|setting| setting.key.is_minor);
        Self { kind: if is_minor { Kind::GuardEdited } else { kind }, message, was, now }
    }

    pub fn doubted_if(self, is_doubtful: bool) -> Self {
        Self { kind: if is_doubtful { Kind::GuardEdited } else { self.kind }, ..self }
    }

    pub fn key(&self) -> Option<&'static Key> {
        self.now.or(self.was).map(|setting| setting.key)
    }
}

fn only_in(ours: &[Setting], theirs: &[Setting]) -> Vec<usize> {
    (0..ours.len()).filter(|&at| !theirs.iter().any(|other| other.is_same(&ours[at]))).collect()
}

impl Comparison {
    pub fn gained(&self) -> impl Iterator<Item = &Setting> {
        let places = self.gained.get_or_init(|| only_in(&self.new, &self.old));
        places.iter().map(|&at| &self.new[at])
    }

    pub fn lost(&self) -> impl Iterator<Item = &Setting> {
        let places = self.lost.get_or_init(|| only_in(&self.old, &self.new));
        places.iter().map(|&at| &self.old[at])
    }

    /// Whether the change makes the tool stricter too, for which it may have to give way elsewhere.
    pub fn tightens(&self) -> bool {
        self.gained().any(|setting| {
            setting.key.meaning == Meaning::Strict
                && !setting.key.is_about_coverage()
                && setting.is_on()
        })
    }

    pub fn is_unchanged(&self) -> bool {
        self.gained().chain(self.lost()).next().is_none()
    }

    pub fn job(&self) -> Job {
        Tool::named(self.tool).map_or(Job::Coverage, |tool| tool.job)
    }

    pub fn language(&self) -> Language {
        Tool::named(self.tool).map_or(Language::Any, |tool| tool.language)
    }

    /// Whether the change brings in a set of rules, some of which it may well leave off.
    pub fn adopts_rules(&self) -> bool {
        self.gained().any(|setting| match setting.key.meaning {
            Meaning::Preset => true,
            Meaning::StrictMode => setting.is_on(),
            Meaning::RuleLevels => {
                let groups =
                    ["pedantic", "nursery", ".all", "recommended", "restriction", "extends"];
                let is_group = groups.iter().any(|group| setting.name.ends_with(group));
                is_group && Level::of(setting) > Level::Off || setting.value == "strict"
            }
            _ => false,
        })
    }
}

/// What a path, a pattern or a module's name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// What is built, borrowed, shown or only run by developers, and often held to less.
    Aside,
    Tests,
    Product,
}

impl Part {
    pub fn named_by(pattern: &str) -> Self {
        #[rustfmt::skip]
        const ASIDE: &[&str] = &[
            "dist", "build", "out", "target", "vendor", "vendored", "third", "generated", "gen", "pb", "pb2", "proto",
            "migrations", "alembic", "docs", "doc", "example", "examples", "demo", "demos", "samples", "playground",
            "scripts", "script", "tools", "bench", "benches", "benchmark", "benchmarks", "fixtures", "testdata", "mocks",
            "stories", "storybook", "templates", "notebooks", "ipynb", "pyi", "d", "min", "init", "version", "github",
            "setup", "noxfile", "website", "public", "static", "assets", "snapshots", "coverage",
        ];
        let words: Vec<_> =
            pattern.split(|c: char| !c.is_ascii_alphanumeric()).map(str::to_lowercase).collect();
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        if has(ASIDE) || pattern.contains(".config.") || pattern.contains("__main__") {
            Self::Aside
        } else if has(&["test", "tests", "testing", "spec", "specs", "conftest", "e2e", "cypress"])
        {
            Self::Tests
        } else {
            Self::Product
        }
    }
}
