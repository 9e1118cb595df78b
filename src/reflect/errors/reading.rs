//! What one of the agent's checks reported, and whether it passed.

use std::collections::HashSet;

use crate::check::diagnostics::{self, Origin};
use crate::evidence::{Diagnostic, ErrorClass};
use crate::git::RepoPath;
use crate::lang::paths;
use crate::text::regex;
use crate::transcript::{CheckRun, TextEdit, name_of_check};

pub enum Step<'a> {
    Check(ReadRun<'a>),
    Edit(&'a TextEdit),
    Setup(&'a str),
    OtherWork,
}

pub struct ReadRun<'a> {
    pub run: &'a CheckRun,
    /// Relative to the conversation's folder, if it lies in that.
    folder: Option<&'a str>,
    /// Cleaned and redacted.
    pub output: String,
    pub errors: Vec<Diagnostic>,
    /// Whether the tool called them all warnings.
    pub only_warns: bool,
}

impl ReadRun<'_> {
    pub fn reruns(&self, checks: &[&str]) -> bool {
        checks.iter().all(|check| self.run.checks.iter().any(|other| other == check))
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.run.checks.iter().filter_map(|check| name_of_check(check))
    }

    pub fn runs_the_like_of(&self, checks: &[&str]) -> bool {
        let names: Vec<_> = self.names().collect();
        checks.iter().all(|check| name_of_check(check).is_some_and(|name| names.contains(&name)))
    }

    /// Whether the package manager of `setup` launches what the checks ran directly:
    /// `pnpm exec vitest` after `vitest` and `pnpm install`.
    pub fn launches(&self, checks: &[&str], setup: &str) -> bool {
        let manager = setup.split(' ').next().unwrap_or(setup);
        let is_of_manager = |own: &String| own.replacen("npx", "npm", 1).starts_with(manager);
        let own_names: Vec<_> = self.names().filter(is_of_manager).collect();
        let is_launched =
            |name: String| own_names.iter().any(|own| own.ends_with(&format!(" {name}")));
        checks.iter().all(|check| name_of_check(check).is_some_and(is_launched))
    }

    /// Whether it ran in a folder that holds the other's, such as the root of its workspace.
    pub fn is_above(&self, earlier: &ReadRun<'_>) -> bool {
        let (Some(own), Some(other)) = (&self.run.folder, &earlier.run.folder) else {
            return false;
        };
        std::path::Path::new(other).starts_with(own)
    }

    /// A command that names no folder runs where the last one did.
    pub fn is_in_folder_of(&self, earlier: &ReadRun<'_>) -> bool {
        self.folder.is_none_or(|folder| folder == earlier.folder.unwrap_or("."))
    }

    /// A pipe hides the exit code, and may leave only the last words of a failure.
    pub fn has_failed(&self) -> bool {
        let complains = regex!(
            r"FAIL|ERROR|(?i:\b[1-9][0-9]* (?:errors?|failed|issues?|problems?)\b)|\w\.\w+:[0-9]+:[0-9]+:"
        );
        self.run.has_failed || !self.errors.is_empty() || complains.is_match(&self.output)
    }

    /// Where a failure might not show, only a word of success or no output at all is a pass.
    pub fn has_passed(&self) -> bool {
        let says_so = regex!(
            r"(?i)^\s*$|\b(?:pass(?:ed)?|ok|success\w*|finished|checked|(?:0|no) (?:issues|errors|problems))\b"
        );
        !self.has_failed() && (!self.run.must_say_it_passed || says_so.is_match(&self.output))
    }
}

fn is_linter(check: &str) -> bool {
    regex!(r"lint|clippy|ruff check|flake8|biome|rubocop|shellcheck|\bvale\b").is_match(check)
}

/// Those parts of the command that can have reported the error.
pub fn checks_for<'a>(error: &Diagnostic, run: &'a CheckRun) -> Vec<&'a str> {
    let can_report_it = |check: &&str| match error.class {
        ErrorClass::Lint => is_linter(check),
        ErrorClass::Format => regex!(r"fmt|format|prettier|black|lint").is_match(check),
        ErrorClass::Exception => regex!(r"test|jest|spec").is_match(check),
        ErrorClass::Obstacle => true,
        _ => regex!(r"build|check|tsc|mypy").is_match(check),
    };
    let all = run.checks.iter().map(String::as_str);
    let likely: Vec<_> = all.clone().filter(can_report_it).collect();
    if likely.is_empty() { all.collect() } else { likely }
}

pub fn read<'a>(run: &'a CheckRun, root: &str) -> ReadRun<'a> {
    let folder = run.folder.as_deref().map(|folder| match folder.strip_prefix(root) {
        Some("") => ".",
        Some(inside) if inside.starts_with('/') => &inside[1..],
        _ => folder,
    });
    let may_have_errors = regex!(r"(?i):[0-9]|\([0-9]+,[0-9]+\)|error|fail");
    if !run.has_failed && !run.must_say_it_passed && !may_have_errors.is_match(&run.output) {
        return ReadRun {
            run,
            folder,
            output: String::new(),
            errors: Vec::new(),
            only_warns: false,
        };
    }
    let output = diagnostics::clean(run.output.as_bytes(), root);
    // Task runners put the task's name before each of its lines.
    let task = regex!(
        r"(?m)^(?:\[[a-z][\w:.-]*\] |[@\w./-]+[ :](?:lint|test|build|typecheck)[\w:-]*: |Output: )"
    );
    let output = task.replace_all(&output, "");
    // What the shell lacks as it starts does not stop the command.
    let start_up = regex!(r"(?m)^\S*(?:zshrc|zshenv|bashrc|profile):.*");
    let output = start_up.replace_all(&output, "").into_owned();
    let origin =
        Origin { root, command: &run.checks.join(" && "), tracked: &files_named_in(&output) };
    let (mut errors, only_warns) = diagnostics::read_beside_searches(&output, &origin);
    // A type checker names its errors as a linter does, but each is about one value.
    let checks_types = run
        .checks
        .iter()
        .any(|check| regex!(r"\b(?:ty|pyrefly|(?:based)?pyright)\b").is_match(check));
    for error in errors.iter_mut().filter(|error| error.class == ErrorClass::Lint) {
        // These names give it away behind a commit hook too.
        let is_of_types =
            regex!(r"^(?:invalid-(?:argument-type|return-type|assignment)|unresolved-\w+)$")
                .is_match(&error.key);
        if is_of_types || checks_types && regex!(r"^(?:report[A-Z]|[a-z]+-)").is_match(&error.key) {
            error.class = ErrorClass::Compile;
        }
    }
    // Several obstacles at once have one cause, which none of them names.
    let obstacles = errors.iter().filter(|error| error.class == ErrorClass::Obstacle);
    if obstacles.map(|error| &error.key).collect::<HashSet<_>>().len() > 1 {
        errors.retain(|error| error.class != ErrorClass::Obstacle);
    }
    errors.retain(|error| match error.class {
        // A failed assertion is the ordinary noise of work in progress, and says nothing to do.
        ErrorClass::Slip | ErrorClass::Flake | ErrorClass::Assertion => false,
        ErrorClass::Format => is_a_formatters(error, run),
        // ruff imports nothing, so that error is from a script beside it.
        ErrorClass::Obstacle if error.key.starts_with("missing module") => {
            !run.checks.iter().all(|check| check.contains("ruff ")) || error.key.ends_with("ruff")
        }
        ErrorClass::Obstacle => !regex!(r"^missing program \W*\d").is_match(&error.key),
        ErrorClass::Lint => is_a_linters(error, run),
        // With no place, a line of an unknown program's output is too often no error.
        _ => error.place.is_some(),
    });
    ReadRun { run, folder, output, errors, only_warns }
}

/// A file's name alone may as well come from `find` or `git`, in the same command.
fn is_a_formatters(error: &Diagnostic, run: &CheckRun) -> bool {
    let lists_files = regex!(
        r"(?:fmt|gofumpt|goimports|prettier) (?:.* )?(?:-s?l|--list)|^(?:make|just|mise|task) "
    );
    error.message.contains(' ') || run.checks.iter().any(|check| lists_files.is_match(check))
}

/// A test's log, a traceback and Go's compiler print a place and a message too.
fn is_a_linters(error: &Diagnostic, run: &CheckRun) -> bool {
    let Some(place) = &error.place else { return false };
    // Output that went through `grep` may hold only Biome's name for the rule.
    let names_a_rule = error.title.ends_with(&format!("({})", error.key))
        || regex!(r"^(?:(?:[A-Z]+|xUnit)[0-9]+|(?:lint|assist)/\S+)$").is_match(&error.key);
    if place.path.file_name().ends_with(".go") {
        let is_linter = regex!(r"^\w+$").is_match(&error.key) && error.key != "typecheck";
        return is_linter && error.title.ends_with(&format!("({})", error.key));
    }
    let runs_a_linter = run.checks.iter().any(|check| is_linter(check));
    let is_a_sentence = error.message.contains(' ');
    names_a_rule || runs_a_linter && is_a_sentence && !paths::is_test(&place.path)
}

/// The conversation's files may be gone or elsewhere, so a tool is taken at its word.
fn files_named_in(output: &str) -> Vec<RepoPath> {
    let named =
        regex!(r#"(?m)(?:^|[\s("'])((?:\./)?[\w@][\w./@+-]*\.[A-Za-z]\w*)(?:[:("]|$| line )"#);
    let paths = named.captures_iter(output).filter_map(|found| RepoPath::normalized(&found[1]));
    let is_foreign = regex!(r"node_modules/|site-packages/|^vendor/");
    let mut paths: Vec<_> = paths.filter(|path| !is_foreign.is_match(&path.text())).collect();
    paths.sort();
    paths.dedup();
    paths
}
