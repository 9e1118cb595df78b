use super::*;
use crate::transcript::TextEdit;

const PRINTS: &str = "[lint] src/a.py:7:1: T201 `print` found";

fn run(check: &str, output: &str) -> WorkStep {
    WorkStep::Check(CheckRun {
        checks: vec![check.into()],
        has_failed: !output.is_empty(),
        output: output.into(),
        ..CheckRun::default()
    })
}

fn edit(path: &str, old: &str, new: &str) -> WorkStep {
    WorkStep::Edit(TextEdit::new(&format!("/repo/{path}"), old, new))
}

fn learned(steps: Vec<WorkStep>) -> Vec<(String, bool, Option<String>)> {
    errors(steps).into_iter().map(|error| (error.key, error.is_mended, error.fix)).collect()
}

#[test]
fn only_an_honest_edit_and_a_pass_of_the_same_check_mend_an_error() {
    let (logs, passes) =
        (edit("src/a.py", "x = 1\nprint(x)", "x = 1\nlog.info(x)"), run("ruff check", ""));
    let breaks_tests = run("pytest", "___ test_a ___\nE   KeyError: 'a'\nsrc/b.py:1: KeyError");
    for (later, fix) in [
        (vec![logs.clone(), passes.clone()], Some("`print(x)` → `log.info(x)`")),
        (
            vec![run("ruff check", PRINTS), logs.clone(), passes.clone()],
            Some("`print(x)` → `log.info(x)`"),
        ),
        (vec![logs.clone()], None),
        (vec![logs.clone(), run("ruff check other", "")], None),
        (vec![logs.clone(), passes.clone(), breaks_tests], None),
        (vec![edit("src/a.py", "print(x)", "print(x)  # noqa"), passes.clone()], None),
        (vec![edit("ruff.toml", "ignore = []", "ignore = ['T201']"), passes.clone()], None),
    ] {
        let found = learned([vec![run("ruff check", PRINTS)], later].concat());
        assert_eq!(found[0], ("T201".into(), fix.is_some(), fix.map(str::to_owned)));
    }
}

#[test]
fn among_several_edits_the_fix_is_that_of_the_line_which_the_tool_quoted() {
    let found = learned(vec![
        run("make lint", "a.go:3:2: error is not checked (errcheck)\n\tfile.Close()\n\t^\n"),
        edit("a.go", "retries := 2", "retries := 5"),
        edit("a.go", "\tfile.Close()", "\treturn file.Close()"),
        run("make lint", ""),
    ]);
    assert_eq!(found[0].2.as_deref(), Some("`file.Close()` → `return file.Close()`"));
}

#[test]
fn half_of_a_move_is_not_shown_as_a_removal() {
    let found = learned(vec![
        run("ruff check", "src/a.py:1:1: I001 Import block is un-sorted\n"),
        edit(
            "src/a.py",
            "import sys\nimport json\nimport os\n",
            "import json\nimport os\nimport sys\n",
        ),
        run("ruff check", ""),
    ]);
    assert_eq!(found, [("I001".into(), true, None)]);
}

#[test]
fn a_warning_counts_only_if_it_was_mended() {
    let warns =
        run("dotnet build", "src/a.cs(3,9): warning CS0168: The variable 'e' is not used\n");
    assert_eq!(learned(vec![warns.clone()]), []);
    let rustc = "warning: unused import: `Path`\n --> src/a.rs:1:5\n  |\n  = note: `#[warn(unused_imports)]` on by default\n";
    assert_eq!(learned(vec![run("cargo build", rustc)]), []);
    let mends = edit("src/a.cs", "catch (Exception e)", "catch (Exception)");
    assert_eq!(learned(vec![warns, mends, run("dotnet build", "")]).len(), 1);
}

#[test]
fn the_first_red_run_of_a_test_that_was_just_written_is_no_error() {
    let red =
        run("pytest", "___ test_fee ___\nE   TypeError: no fee\ntests/test_a.py:2: TypeError");
    assert_eq!(learned(vec![edit("tests/test_a.py", "", "def test_fee(): ..."), red.clone()]), []);
    assert_eq!(learned(vec![red]).len(), 1);
}

fn errors(steps: Vec<WorkStep>) -> Vec<CommandError> {
    let transcript = Transcript { steps, cwd: Some("/repo".into()), ..Transcript::default() };
    of(&steps_of(&transcript), Timestamp::UNIX_EPOCH)
}

#[test]
fn a_line_with_a_place_is_no_lint_unless_a_linter_wrote_it() {
    for (check, output) in [
        ("make lint", "cmd/a.go:1: : # example.com/shop/cmd [example.com/shop/cmd.test]"),
        ("make lint", "cmd/a.go:3:2: undefined: total (typecheck)"),
        ("gofmt -l README.md", "README.md:1:1: illegal character U+0023 '#'"),
        ("pytest", "src/a.py:12: in total_of_cart"),
        ("pytest", "tests/test_a.py:12: Failed"),
        ("pytest", "src/a.py:12: DeprecationWarning: 'utcnow'"),
        ("uvx ty check", "src/a.py:3:9: error[invalid-return-type] Return type does not match"),
        ("git commit", "src/a.py:3:9: error[invalid-return-type] Return type does not match"),
        ("ruff check", "src/a.py:12:class CartError(Exception):"),
        ("cargo clippy", "src/a.rs:12:    EmptyCart,"),
        (
            "rake test",
            "CartTest#test_total [test/cart_test.rb:12]:\ntest/cart_test.rb:12: Expected: 200",
        ),
        ("mix test", "    └─ lib/cart.ex:73:48: Shop.CartTotal.add/2"),
        ("make lint", "lib/cart.ex:73:48: Shop.CartTotal"),
        ("ruby cart.rb", "from test/helper.rb:3:in '<top (required)>'"),
    ] {
        let found = errors(vec![run(check, output)]);
        assert!(found.iter().all(|error| error.class != ErrorClass::Lint), "{output}");
    }
}

#[test]
fn an_error_is_told_under_the_command_that_reported_it() {
    for (checks, command) in [
        (&["go vet ./...", "/opt/bin/golangci-lint run ./..."][..], "golangci-lint run"),
        (&["./lint.sh"], "./lint.sh"),
        (&["cmd:make lint"], "check"),
        (&["markdownlint .", "vale docs"], "check"),
    ] {
        let WorkStep::Check(mut failed) = run("", PRINTS) else { unreachable!() };
        failed.checks = checks.iter().map(|check| (*check).to_owned()).collect();
        assert_eq!(errors(vec![WorkStep::Check(failed)])[0].command, command);
    }
}

#[test]
fn an_error_is_left_when_nothing_follows_its_last_report() {
    let (fails, edits) = (run("ruff check", PRINTS), edit("src/a.py", "a", "b"));
    for (later, is_left) in [
        (vec![edit("src/b.py", "a", "b")], true),
        (vec![edits.clone(), fails.clone()], true),
        (vec![edits.clone()], false),
        (vec![run("ruff check", "")], false),
        (vec![run("ruff check --fix", "")], false),
    ] {
        assert_eq!(errors([vec![fails.clone()], later].concat())[0].is_left, is_left);
    }
}

#[test]
fn the_fix_of_an_obstacle_is_another_program_that_did_the_same_work() {
    let missing = |module: &str| format!("ModuleNotFoundError: No module named '{module}'\n");
    let blocked = run("python3 -m pytest tests -q", &missing("toml"));
    for (next, fix) in [
        ("uv run pytest tests", Some("`uv run pytest tests` worked instead")),
        ("python3 -m pytest tests -v", None),
        ("ruff check", None),
        ("ruff check tests", None),
    ] {
        let found = errors(vec![blocked.clone(), run(next, "")]);
        assert_eq!((found[0].fix.as_deref(), &found[0].help), (fix, &None), "{next}");
    }
    assert_eq!(learned(vec![run("pytest", &(missing("toml") + &missing("yaml")))]), []);
}

#[test]
fn a_fix_is_shown_only_if_it_rewrites_one_line_and_nothing_that_the_line_calls() {
    let fix_by = |edits: &[WorkStep]| {
        let fails =
            run("make lint", "a.go:3:2: error is not checked (errcheck)\n\t_ = tidy(dir)\n\t^\n");
        learned([&[fails], edits, &[run("make lint", "")]].concat()).remove(0).2
    };
    let one_line = edit("a.go", "_ = tidy(dir)", "return tidy(dir)");
    assert_eq!(fix_by(&[one_line]).as_deref(), Some("`_ = tidy(dir)` → `return tidy(dir)`"));
    assert_eq!(fix_by(&[edit("a.go", "n := 1\n_ = tidy(dir)", "n := 2\nreturn tidy(dir)")]), None);
    let callee = edit("b.go", "func tidy(dir string) error {", "func tidy(dir string) {");
    assert_eq!(fix_by(&[edit("a.go", "_ = tidy(dir)", "tidy(dir)"), callee]), None);
}

#[test]
fn a_file_name_alone_is_unformatted_code_only_after_a_formatter_that_lists() {
    for (check, count) in [("gofmt -l .", 1), ("go test ./...", 0), ("gofmt -w cart.go", 0)] {
        assert_eq!(errors(vec![run(check, "shop/cart.go\n")]).len(), count, "{check}");
    }
}

#[test]
fn the_only_edit_of_a_file_is_not_shown_as_the_fix_unless_it_fits_the_error() {
    for (new, is_shown) in [("zip(a, b, strict=True)", true), ("zip(a, c)", false)] {
        let fails =
            run("ruff check", "src/a.py:7:1: B905 zip without an explicit strict parameter");
        let found = learned(vec![fails, edit("src/a.py", "zip(a, b)", new), run("ruff check", "")]);
        assert_eq!(found[0].2.is_some(), is_shown, "{new}");
    }
}

#[test]
fn one_more_rule_in_a_suppression_is_no_fix() {
    let found = learned(vec![
        run("ruff check", "src/a.py:9:1: E402 `late` is not imported at the top of the file"),
        edit("src/a.py", "import late  # noqa: F401", "import late  # noqa: E402, F401"),
        run("ruff check", ""),
    ]);
    assert_eq!(found, [("E402".into(), false, None)]);
}

#[test]
fn a_missing_program_is_named_whatever_the_shell() {
    for output in ["zsh: command not found: tox", "bash: line 1: tox: command not found"] {
        assert_eq!(learned(vec![run("tox", output)])[0].0, "missing program tox");
    }
    assert_eq!(learned(vec![run("tox", "/etc/zshrc:7: command not found: locale")]), []);
}

#[test]
fn a_removal_is_no_whole_fix_where_the_file_was_reworked_around_it() {
    let fails = run(
        "ruff check",
        "src/a.py:7:5: PLW0603 Using the global statement to update `total` is discouraged",
    );
    let removes = edit("src/a.py", "def add():\n    global total\n", "def add():\n");
    let reworks = edit("src/a.py", "count = 0", "state = State()");
    assert_eq!(
        learned(vec![fails, removes, reworks, run("ruff check", "")]),
        [("PLW0603".into(), true, None)]
    );
}

fn run_as(check: &str, output: &str, change: impl Fn(&mut CheckRun)) -> WorkStep {
    let WorkStep::Check(mut made) = run(check, output) else { unreachable!() };
    change(&mut made);
    WorkStep::Check(made)
}

#[test]
fn a_pass_of_other_work_or_of_unknown_result_mends_nothing() {
    let in_folder = |folder: &str| run_as("ruff check", "", |run| run.folder = Some(folder.into()));
    let last_line = |output| {
        run_as("ruff check", output, |run| (run.has_failed, run.must_say_it_passed) = (false, true))
    };
    for (later, is_mended) in [
        (vec![WorkStep::OtherWork, run("ruff check", "")], false),
        (vec![in_folder("../other")], false),
        (vec![in_folder("/repo-2")], false),
        (vec![in_folder("/repo/.claude/worktrees/a")], false),
        (vec![in_folder("web")], false),
        (vec![in_folder("/repo")], true),
        (vec![last_line("No fixes available.")], false),
        (vec![last_line("All checks passed!")], true),
    ] {
        let start = vec![run("ruff check", PRINTS), edit("src/a.py", "print(x)", "log.info(x)")];
        assert_eq!(learned([start, later.clone()].concat())[0].1, is_mended, "{later:?}");
    }
}

#[test]
fn an_edit_that_breaks_a_test_or_is_undone_is_not_shown() {
    let (green, red) = (run("pytest", ""), run("pytest", "1 failed in 0.1s"));
    let undoes = edit("src/a.py", "log.info(x)", "sys.stdout.write(x)");
    let goes_on = edit("src/a.py", "log.info(x)", "log.info(x)\nreturn x");
    for (before, after, is_mended, is_shown) in [
        (vec![green.clone()], vec![red.clone()], false, false),
        (vec![], vec![red.clone()], true, false),
        (vec![green.clone()], vec![red, green], true, true),
        (vec![], vec![undoes], true, false),
        (vec![], vec![goes_on], true, true),
        (vec![], vec![run("git commit", "nothing to commit")], true, true),
    ] {
        let mends = vec![
            run("ruff check", PRINTS),
            edit("src/a.py", "print(x)", "log.info(x)"),
            run("ruff check", ""),
        ];
        let (_, mended, fix) = learned([before, mends, after.clone()].concat()).remove(0);
        assert_eq!((mended, fix.is_some()), (is_mended, is_shown), "{after:?}");
    }
}

#[test]
fn a_line_that_needs_another_edit_is_not_shown_alone() {
    let output = "src/a.py:5:9: B904 Raise with `from`\n  |\n5 |     raise KeyError(path)\n";
    let found = learned(vec![
        run("ruff check", output),
        edit("src/a.py", "except ValueError:", "except ValueError as e:"),
        edit("src/a.py", "raise KeyError(path)", "raise KeyError(path) from e"),
        run("ruff check", ""),
    ]);
    assert_eq!(found, [("B904".into(), true, None)]);
}

#[test]
fn the_cure_of_an_obstacle_is_the_setup_after_which_the_check_passed() {
    let setup = |command: &str| WorkStep::Setup(command.into());
    for (between, fix) in [
        (vec![setup("npm ci")], Some("run `npm ci` first")),
        (vec![run("npm run build", "")], Some("run `npm run build` first")),
        (vec![edit("package.json", "a", "b"), setup("npm install")], None),
        (vec![setup("nvm use"), setup("npm ci"), setup("npm i")], None),
    ] {
        let blocked = run("npm test", "sh: vitest: command not found");
        let steps = [vec![blocked], between, vec![run("npm test", "")]].concat();
        assert_eq!(learned(steps)[0].2.as_deref(), fix);
    }
}

#[test]
fn an_install_cures_although_the_tool_is_then_launched_otherwise_or_from_above() {
    let in_folder =
        |check, output, folder: &str| run_as(check, output, |run| run.folder = Some(folder.into()));
    let install = WorkStep::Setup("pnpm install".into());
    for (between, check, folder, is_cured) in [
        (vec![install.clone()], "pnpm exec vitest run a", "/repo-2", true),
        (vec![install.clone()], "vitest run b", "/repo-2/web", true),
        (vec![install.clone()], "pnpm exec vitest run a", "/other", false),
        (vec![install.clone()], "mise x -- vitest run a", "/repo-2", false),
        (vec![install], "pnpm exec eslint a", "/repo-2", false),
        (vec![], "vitest run a", "/repo-2", false),
    ] {
        let blocked = in_folder("vitest run a", "sh: vitest: command not found", "/repo-2/web");
        let steps = [vec![blocked], between, vec![in_folder(check, "", folder)]].concat();
        assert_eq!(learned(steps)[0].1, is_cured, "{check} in {folder}");
    }
}

#[test]
fn a_program_that_is_found_under_another_name_is_told_even_if_its_work_fails() {
    for (next, output, fix) in [
        ("python3 check.py", "2 checks failed", Some("use `python3`")),
        ("python3 check.py", "zsh: command not found: python3", None),
        ("env/bin/python check.py", "2 checks failed", Some("use `env/bin/python`")),
        ("env/bin/python check.py", "zsh: no such file or directory: env/bin/python", None),
        ("pythonista check.py", "2 checks failed", None),
    ] {
        let blocked = run("python check.py", "zsh: command not found: python");
        assert_eq!(learned(vec![blocked, run(next, output)])[0].2.as_deref(), fix, "{next}");
    }
}

#[test]
fn half_of_a_changed_tag_or_a_line_that_is_commented_out_is_not_shown() {
    for (old, new, is_shown) in [
        ("<ul role='listbox'>", "<div role='listbox'>", false),
        ("<ul role='listbox'></ul>", "<div role='listbox'></div>", true),
        ("<ul role='listbox'>", "<ul role='list'>", true),
        ("<ul role='listbox'>", "// <ul role='listbox'>", false),
    ] {
        let output = format!("src/a.jsx:5:9: error: bad role [no-role]\n  |\n5 | {old}\n");
        let steps = vec![run("eslint", &output), edit("src/a.jsx", old, new), run("eslint", "")];
        assert_eq!(learned(steps)[0].2.is_some(), is_shown, "{new}");
    }
}

#[test]
fn taking_out_a_name_is_half_a_fix_where_it_comes_in_elsewhere() {
    for (other, is_shown) in [("from cart import Tax", false), ("from cart import TaxRate", true)] {
        let found = learned(vec![
            run(
                "ruff check",
                "src/a.py:1:1: F401 `cart.Tax` imported but unused\n  |\n1 | from cart import Item, Tax\n",
            ),
            edit("src/a.py", "from cart import Item, Tax", "from cart import Item"),
            edit("src/a.py", "def total():", &format!("def total():\n    {other}")),
            run("ruff check", ""),
        ]);
        assert_eq!(found[0].2.is_some(), is_shown, "{other}");
    }
}

#[test]
fn an_error_is_in_old_code_unless_the_conversation_wrote_its_file_or_mended_it() {
    let (fails, writes) = (run("ruff check", PRINTS), edit("src/a.py", "print(x)", "log.info(x)"));
    for (steps, is_in_old_code) in [
        (vec![edit("src/b.py", "a", "b"), fails.clone()], true),
        (vec![writes.clone(), fails.clone()], false),
        (vec![fails.clone(), writes.clone(), fails.clone()], false),
        (vec![fails, writes, run("ruff check", "")], false),
    ] {
        assert_eq!(errors(steps)[0].is_in_old_code, is_in_old_code);
    }
}

#[test]
fn an_install_is_no_cure_where_another_folder_was_enough() {
    let blocked = run("pytest", "ModuleNotFoundError: No module named 'toml'");
    let elsewhere = run_as("pytest", "", |run| run.folder = Some("libs/cart".into()));
    let steps = vec![blocked, elsewhere, WorkStep::Setup("uv sync".into()), run("pytest", "")];
    assert_eq!(learned(steps)[0].2, None);
}
