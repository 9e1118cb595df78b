//! The settings of test runners, linters and type checkers, from their files and command lines.

mod keys;
mod setting;

pub use keys::{Key, Meaning, Syntax};
pub use setting::{Level, Setting};

use self::setting::Reader;
use crate::git::RepoPath;
use crate::lang::data::{self, Malformed, Node};
use crate::lang::paths::extension;
use crate::lang::tasks::pre_commit;
use crate::lang::tools::Tool;

/// Each tool that a file configures, and its settings there.
pub type Configured = Vec<(&'static str, Vec<Setting>)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    /// All of it is for this tool.
    Of(&'static str),
    /// Paths for this tool to leave alone, one a line.
    Ignores(&'static str),
    /// Its keys hold the settings of these tools.
    Keys(&'static [(&'static str, &'static str)]),
    Ini,
    PreCommit,
}

#[rustfmt::skip]
const IN_PYPROJECT: &[(&str, &str)] = &[
    ("tool.pytest", "pytest"), ("tool.coverage", "coverage"), ("tool.ruff", "ruff"), ("tool.mypy", "mypy"),
    ("tool.pyright", "pyright"), ("tool.basedpyright", "pyright"), ("tool.pylint", "pylint"), ("tool.flake8", "flake8"),
    ("tool.black", "black"), ("tool.isort", "isort"), ("tool.bandit", "bandit"), ("tool.ty", "ty check"),
];
#[rustfmt::skip]
const IN_PACKAGE: &[(&str, &str)] = &[
    ("jest", "jest"), ("mocha", "mocha"), ("ava", "ava"), ("c8", "c8"), ("nyc", "c8"), ("eslintConfig", "eslint"),
    ("xo", "eslint"), ("stylelint", "stylelint"),
];
const IN_CARGO: &[(&str, &str)] = &[("", "cargo clippy"), ("", "cargo test")];

impl File {
    pub fn of(path: &RepoPath) -> Option<Self> {
        let name = path.file_name();
        let stem = name.trim_start_matches('.').split('.').next().unwrap_or_default();
        let is_config = name.contains(".config.");
        let is_data = matches!(extension(&name), "json" | "jsonc" | "toml" | "yml" | "yaml");
        Some(match (&*name, stem) {
            ("pyproject.toml", _) => Self::Keys(IN_PYPROJECT),
            ("package.json", _) => Self::Keys(IN_PACKAGE),
            ("Cargo.toml", _) => Self::Keys(IN_CARGO),
            ("config.toml" | "config", _) if path.parent().file_name() == ".cargo" => {
                Self::Keys(IN_CARGO)
            }
            (pre_commit::FILE_NAME, _) => Self::PreCommit,
            (
                "setup.cfg" | "tox.ini" | "pytest.ini" | ".pytest.ini" | ".flake8" | "mypy.ini"
                | ".mypy.ini",
                _,
            ) => Self::Ini,
            (".eslintignore", _) => Self::Ignores("eslint"),
            (".stylelintignore", _) => Self::Ignores("stylelint"),
            (".prettierignore", _) => Self::Ignores("prettier"),
            (".coveragerc", _) => Self::Of("coverage"),
            (".pylintrc" | "pylintrc", _) => Self::Of("pylint"),
            (_, "eslintrc") => Self::Of("eslint"),
            (_, "stylelintrc") => Self::Of("stylelint"),
            (_, "oxlintrc") => Self::Of("oxlint"),
            (_, "mocharc") => Self::Of("mocha"),
            (_, "nycrc" | "c8rc") => Self::Of("c8"),
            (_, "eslint") if is_config => Self::Of("eslint"),
            (_, "stylelint") if is_config => Self::Of("stylelint"),
            (_, "jest") if is_config => Self::Of("jest"),
            (_, "vitest" | "vite") if is_config => Self::Of("vitest"),
            (_, "playwright") if is_config => Self::Of("playwright test"),
            (_, "ava") if is_config => Self::Of("ava"),
            (_, "nyc") if is_config => Self::Of("c8"),
            _ if !is_data || path.parent().file_name() == "workflows" => return None,
            (_, "tsconfig" | "jsconfig") => Self::Of("tsc"),
            (_, "pyrightconfig") => Self::Of("pyright"),
            (_, "biome") => Self::Of("biome"),
            (_, "golangci") => Self::Of("golangci-lint run"),
            (_, "codecov") => Self::Of("codecov"),
            _ if extension(&name) != "toml" => return None,
            (_, "ruff") => Self::Of("ruff"),
            (_, "pytest") => Self::Of("pytest"),
            (_, "clippy") => Self::Of("cargo clippy"),
            (_, "nextest") => Self::Of("cargo nextest"),
            _ => return None,
        })
    }

    pub fn read(self, file_name: &str, text: &str) -> Result<Configured, Malformed> {
        let of_tool = |tool: &'static str, node: &Node| {
            let mut reader = Reader::new(tool);
            reader.read(node, "");
            (tool, reader.settings)
        };
        Ok(match self {
            Self::Of(tool) => vec![of_tool(tool, &data::read(file_name, text)?)],
            Self::Keys(keys) => {
                let root =
                    if file_name == "package.json" { data::json(text)? } else { data::toml(text)? };
                let part = |key: &str| if key.is_empty() { Some(&root) } else { root.find(key) };
                keys.iter().filter_map(|(key, tool)| Some(of_tool(tool, part(key)?))).collect()
            }
            Self::Ignores(tool) => {
                let mut reader = Reader::new(tool);
                for (line, number) in
                    text.lines().zip(1..).filter(|(line, _)| !line.starts_with('#'))
                {
                    reader.read_entry("ignores", &Node::of_text(number, line), "");
                }
                vec![(tool, reader.settings)]
            }
            Self::Ini => data::ini(text).entries().filter_map(of_section).collect(),
            Self::PreCommit => of_hooks(&data::yaml(text)?),
        })
    }
}

fn of_section((name, section): (&str, &Node)) -> Option<(&'static str, Vec<Setting>)> {
    let name = name.trim_start_matches("tool:");
    let tools = ["pytest", "coverage", "flake8", "mypy", "pylint", "isort"];
    let tool = tools.into_iter().find(|tool| name.starts_with(tool))?;
    let mut reader = Reader::new(tool);
    match name.strip_prefix("mypy-") {
        Some(modules) => modules
            .split(',')
            .for_each(|module| reader.read(section, module.trim().trim_start_matches('*'))),
        None => reader.read(section, ""),
    }
    Some((tool, reader.settings))
}

/// The paths that the hooks of known tools are kept from.
fn of_hooks(config: &Node) -> Configured {
    let mut configured = Vec::new();
    for hook in pre_commit::hooks(config) {
        let words = shlex::split(&pre_commit::command_of(hook)).unwrap_or_default();
        let Some((tool, _)) = Tool::run_by(&words) else { continue };
        let mut reader = Reader::new("pre-commit");
        for (key, value) in config
            .entries()
            .chain(hook.entries())
            .filter(|(key, _)| matches!(*key, "exclude" | "files"))
        {
            reader.read_entry(key, value, "");
        }
        configured.push((tool.name, reader.settings));
    }
    configured
}

/// The settings that a command line gives, all on one line of a file.
pub fn of_arguments(tool: &str, arguments: &[String], line: u32) -> Vec<Setting> {
    let mut reader = Reader::new(tool);
    reader.read_arguments(&arguments.iter().map(|word| (word.clone(), line)).collect::<Vec<_>>());
    reader.settings
}
