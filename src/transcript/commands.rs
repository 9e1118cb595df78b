//! What a shell command of the agent's does: check the work, set it up, or put other work in its place.

use crate::lang::shell::simple_commands;
use crate::text::regex;

const LONGEST_COMMAND: usize = 4000;
const LONGEST_NAME: usize = 50;
/// Options of package managers and launchers, whose value could be taken for the task.
#[rustfmt::skip]
const VALUED_OPTIONS: &[&str] = &[
    "--filter", "-F", "--dir", "--directory", "--cwd", "-C", "--prefix", "--workspace", "--project", "--package",
    "-p", "--with", "--from", "--extra", "--group", "--python", "-f", "-n",
];

/// What follows `<<` is a here-document, and no command.
fn without_document(command: &str) -> &str {
    command.split("<<").next().unwrap_or(command)
}

fn names_a_check(text: &str) -> bool {
    regex!(
        r"(?x) lint | (?:^|[^a])test | check(?:$|[^o]) | clippy|build|mypy|ruff|fmt|format|jest|mocha|prettier|pyright|flake8
        |biome|rubocop|rspec|verify|validate|pre-commit|compile | (?-u:\b) (?:vet|vale|tsc|tox|nox|make|black|isort|ci|git\ commit) (?-u:\b)"
    )
    .is_match(text)
}

/// Whether the files may be those of another commit, branch or folder afterwards.
pub fn replaces_the_work(command: &str) -> bool {
    let command = without_document(command);
    if regex!(r"^cd [^;&\n]+(?:&& *(?:pwd|ls)[^;&\n]*)?$").is_match(command) {
        return true;
    }
    let moves =
        regex!(r"git (?:-C \S+ )?(?:stash|checkout|switch|restore|reset --hard)(?: (\S+))?");
    let keeps_files = |argument: &str| ["list", "show", "-b", "-c", "--staged"].contains(&argument);
    moves
        .captures_iter(command)
        .any(|found| !found.get(1).is_some_and(|argument| keeps_files(argument.as_str())))
}

/// The parts of the command that check something.
pub fn checks_in(command: &str) -> Vec<String> {
    let command = without_document(command);
    // git-yoke records its own runs.
    let is_not_the_work = regex!(r"git[ -]yoke|git worktree");
    if command.len() > LONGEST_COMMAND
        || !names_a_check(command)
        || is_not_the_work.is_match(command)
        || replaces_the_work(command)
    {
        return Vec::new();
    }
    let command = regex!(r"^(?:\S*/)?(?:ba|z)?sh -l?c ").replace(command, "");
    let command = regex!(r" *[0-9&]?>>?(?:&[0-9]| *\S+)").replace_all(&command, "");
    let command = regex!(r"git commit .*").replace(&command, "git commit");
    // `-v` is what is left of `command -v`.
    let only_looks = regex!(
        r"(?x)^(?: git\ (?:[^c]|c[^o]|con) | (?:gh|glab|ssh|e?grep|rg|cat|ls|find|fd|sed|awk|echo|printf|head|tail|cd|rm|mv|cp
          |Get-\w+|Select-\w+|mkdir|touch|wc|which|-v|test|curl|jq|diff|chmod|export|source|sort|tee|nl|if|for|do|then|\#\S*|\[) (?:\ |$) )"
    );
    let is_an_experiment = regex!(
        r"(?:^|[ /])(?:python[\d.]*|node|bun|tsx) (?:-[cep] |--eval|--input-type|(?:/private)?/tmp/)"
    );
    let wrappers = regex!(
        r"^(?:(?:\w+=\S*|and|env|time|nice|command|mise exec(?: \S+)*? --|timeout \S+|conda run(?: -n \S+| --[\w-]+)*)(?: |$))+"
    );
    let mut checks = Vec::new();
    for words in simple_commands(&command) {
        let part = wrappers.replace(&words.join(" "), "").into_owned();
        let is_other = only_looks.is_match(&part)
            || is_an_experiment.is_match(&part)
            || !setups_in(&part).is_empty();
        if names_a_check(&part) && !is_other {
            checks.push(part);
        }
    }
    checks
}

/// The parts of the command that install something or choose the tools.
pub fn setups_in(command: &str) -> Vec<String> {
    let setup = regex!(
        r"(?xm) (?: ^ | && | ; | \ -l?c\  ) \ * (?:\w+=\S*\ )*
        ( (?: (?:npm|pnpm|yarn|bun)\ (?:install|ci|i) | (?:uv|pdm)\ sync | go\ mod\ download | rustup\ component\ add
            | (?:\S*pip3?|uv\ pip|uv\ tool|\S*python3?\ -m\ pip|poetry|pipx|bundle|composer|cargo|go|mise|brew|(?:sudo\ )?apt(?:-get)?)\ install
            | nvm\ use | (?:source|\.)\ \S+ | export\ PATH=[^\s;]+ )
          (?: \ [^\s&;|>]+ )*? ) (?: \ [0-9]?> | \ *(?:[&;|]|$) )"
    );
    let command = without_document(command);
    if command.len() > LONGEST_COMMAND {
        return Vec::new();
    }
    let only_asks = regex!(r" (?:--list|--help|-h|--dry-run)(?: |$)");
    let commands = setup.captures_iter(command).map(|found| found[1].to_owned());
    commands.filter(|command| !only_asks.is_match(command)).collect()
}

/// The folder that the command first goes to.
pub fn folder_of(command: &str) -> Option<String> {
    let found = regex!(r#"(?m)(?:^|[(;] ?|&& |-l?c )cd (?:"([^"]+)"|'([^']+)'|([^\s;&]+))"#)
        .captures(without_document(command))?;
    let folder = found.iter().skip(1).flatten().next()?;
    Some(folder.as_str().trim_end_matches('/').to_owned())
}

/// A check less its flags and files, which differ from run to run: `pnpm lint` for
/// `pnpm --filter web lint src`. `None` where it is a piece of a script's own syntax.
pub fn name_of_check(check: &str) -> Option<String> {
    if check == "git commit" {
        return Some(check.to_owned());
    }
    // A launcher may be given a whole script.
    let check = check.split(" && ").find(|part| names_a_check(part))?;
    let (mut words, mut name) = (check.split(' '), Vec::new());
    loop {
        let word = words.next()?;
        if VALUED_OPTIONS.contains(&word) {
            words.next();
        } else if ["-m", "-c", "--command", "--"].contains(&word) {
            name.push(word);
        } else if !word.starts_with(['-', '+']) && !word.contains('=') {
            let is_absolute = word.starts_with(['/', '~', '$']);
            let word = if is_absolute { word.rsplit('/').next()? } else { word };
            name.push(word);
            if names_a_check(word) {
                break;
            }
        }
    }
    let is_make = name.last() == Some(&"make");
    let is_subcommand = |word: &&str| {
        ["check", "run", "format"].contains(word) || is_make && regex!(r"^\w[\w-]*$").is_match(word)
    };
    name.extend(words.next().filter(is_subcommand));
    if !regex!(r"^[\w./@-]+$").is_match(name[0]) {
        return None;
    }
    Some(crate::text::tidy(&name.join(" "), LONGEST_NAME))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_parts_of_a_command_that_check_the_work_are_checks() {
        for (command, checks) in [
            ("cd web && CI=1 npm run lint 2>&1 | tail -5", &["npm run lint"][..]),
            ("cargo fmt && cargo test >log", &["cargo fmt", "cargo test"]),
            ("git add tests && git commit -m 'Add a test'", &["git commit"]),
            ("npm ci && npm test", &["npm test"]),
            ("git switch -c fees && make lint", &["make lint"]),
            ("grep -rn lint src | head", &[]),
            ("cat >a_test.go <<EOF\ngo test\nEOF", &[]),
            ("git stash && make lint; git stash pop", &[]),
            ("git yoke check", &[]),
            ("uv run python -c 'import cart; cart.check()'", &[]),
            ("node /tmp/test.js", &[]),
            ("npx serve@latest", &[]),
            ("pip install pytest", &[]),
        ] {
            assert_eq!(checks_in(command), checks, "{command}");
        }
    }

    #[test]
    fn a_setup_is_quoted_without_what_follows_it() {
        for (command, setups) in [
            ("cd web && pnpm install --offline 2>&1 | tail -3", &["pnpm install --offline"][..]),
            ("source .venv/bin/activate && pytest", &["source .venv/bin/activate"]),
            ("uv sync\nuv run pytest", &["uv sync"]),
            ("export PATH=$PATH:/opt/go/bin; go vet", &["export PATH=$PATH:/opt/go/bin"]),
            ("echo npm install", &[]),
            ("cargo install --list | grep deny", &[]),
            ("npm info left-pad", &[]),
        ] {
            assert_eq!(setups_in(command), setups, "{command}");
        }
    }

    #[test]
    fn a_check_is_named_without_its_flags_and_files() {
        for (check, name) in [
            ("pnpm --filter @shop/web lint src", Some("pnpm lint")),
            ("uv run --with ruff ruff check cart tests", Some("uv run ruff check")),
            ("/usr/bin/python3 -m pytest tests", Some("python3 -m pytest")),
            ("nix develop --impure -c cargo +nightly clippy", Some("nix develop -c cargo clippy")),
            ("make gate", Some("make gate")),
            ("./lint.sh src", Some("./lint.sh")),
            ("cmd:make lint", None),
            ("cargo run --release --check", None),
        ] {
            assert_eq!(name_of_check(check).as_deref(), name, "{check}");
        }
    }
}
