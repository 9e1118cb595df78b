use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::check::diagnostics::{self, Origin};
use crate::git::{Hunk, MemoryFiles, hunks_between};

pub type Files = BTreeMap<String, String>;

pub fn diagnose(output: &str, root: &str, command: &str, files: &Files) -> Vec<Diagnostic> {
    let tracked: Vec<_> = files.keys().map(RepoPath::new).collect();
    let output = diagnostics::clean(output.as_bytes(), root);
    diagnostics::read(&output, &[], &Origin { root, command, tracked: &tracked })
}

pub fn hunks(before: &Files, after: &Files) -> Vec<Hunk> {
    let source = |files: &Files| {
        MemoryFiles::new(&files.iter().map(|(path, text)| (&path[..], text)).collect::<Vec<_>>())
    };
    hunks_between(&source(before), &source(after))
}

/// A path, and its text before and after.
type Edit<'a> = (&'a str, &'a str, &'a str);

fn taught(output: &str, edits: &[Edit], earlier: usize) -> String {
    let before = edits.iter().map(|(path, text, _)| (path.to_string(), text.to_string())).collect();
    let after = edits.iter().map(|(path, _, text)| (path.to_string(), text.to_string())).collect();
    let lessons = from_repair(&Repair {
        diagnostics: &diagnose(output, "/repo", "check", &before),
        hunks: &hunks(&before, &after),
        passing_keys: &["W100".into()],
        earlier_repairs: &|_| earlier,
    });
    crate::text::list(lessons.iter().map(|advice| format!("{}: {}", advice.pattern, advice.fix)))
}

#[test]
fn the_fix_is_what_became_of_the_line() {
    for (before, after, fix) in [
        ("a\nrun(x)\n", "a\nrun(x, safe)\n", "`run(x)` → `run(x, safe)`"),
        ("a\nrun(x)\nb\n", "a\nb\n", "remove `run(x)`"),
        ("a\nrun(x)\n", "a\nlock()\nrun(x)\n", "add `lock()`"),
        ("a\nrun(x) \n", "a\nrun(x)\n", "remove the whitespace at the end of the line"),
        ("a\nrun(x)\n", "a\nif x:\n  run(x)\n", "write `if x: run(x)`"),
        (
            "a\nrun(x)\nb\nc\nd\ne\n",
            "p\nq\nr\nrun(x, safe)\ns\nt\nu\n",
            "`run(x)` → `run(x, safe)`",
        ),
    ] {
        let lesson =
            taught("a.sh:2:1: unsafe call", &[("a.sh", before, after), ("b.sh", "1\n", "2\n")], 0);
        assert_eq!(lesson, format!("unsafe call: {fix}"));
    }
}

#[test]
fn a_fix_is_shown_whole_or_not_at_all() {
    let before = "start()\nmid()\nend()\nprint(x)\n";
    let long = format!("start()\nmid()\nend()\nprint({})\n", "x + y, ".repeat(20));
    for (after, fix) in [
        (
            "import log\nstart()\nmid()\nend()\nlog.info(x)\n",
            "`print(x)` → `log.info(x)`, with `import log`",
        ),
        (
            "start()\nmid()\nend()\nout = sink()\nout.print(x)\n",
            "`print(x)` → `out = sink() out.print(x)`",
        ),
        ("def say(y):\n  pass\nstart()\nmid()\nend()\nsay(x)\n", "the fix was in a.py"),
        (&long, "the fix was in a.py"),
    ] {
        let lesson = taught("a.py:4:1: T201 print found", &[("a.py", before, after)], 0);
        assert_eq!(lesson, format!("T201 print found: {fix}"));
    }
}

#[test]
fn a_new_test_that_fails_first_is_no_mistake_and_a_fault_in_new_code_is_one() {
    let raised =
        |place: &str| format!("___ test_fee ___\nE   TypeError: no fee\n{place}: TypeError");
    let (old, new) = (
        "def test_a():\n  assert a()\n",
        "def test_a():\n  assert a()\ndef test_fee():\n  assert fee(1)\n",
    );
    for (place, code, tests, is_first_red) in [
        ("test_a.py:4", "x = 2\n", new, true),
        ("a.py:1", "x = 1\n", new, true),
        ("a.py:1", "x = 2\n", new, false),
        ("test_a.py:2", "x = 2\n", old, false),
    ] {
        let files = |code: &str, tests: &str| {
            Files::from([("a.py".into(), code.into()), ("test_a.py".into(), tests.into())])
        };
        let (base, failing) = (files("x = 1\n", old), files(code, tests));
        let errors = diagnose(&raised(place), "/repo", "pytest", &failing);
        assert_eq!(
            first_red::is_first_red(&errors[0], &hunks(&base, &failing)),
            is_first_red,
            "{place} {code}"
        );
    }
}

#[test]
fn a_rule_forbids_only_what_the_tool_names_and_the_fix_took_out() {
    for (lesson, forbid) in [
        ("T201 `print` found: `print(\"a\")` → `log.info(\"a\")`", Some(r"\bprint\(")),
        ("used `unwrap()` (unwrap_used): `a.parse().unwrap()` → `a.parse()?`", Some(r"\.unwrap\(")),
        ("no-console: remove `console.log(total);`", Some(r"\bconsole\.log\(")),
        ("debug output left in: `echo DEBUG 1` → `log 1`", Some(r"\bDEBUG\b")),
        ("result 1 (error) is always nil (unparam): `f() error {` → `f() {`", None),
        (
            "os.Chdir() is replaced by t.Chdir(): `os.Chdir(a)` → `t.Chdir(a)`",
            Some(r"\bos\.Chdir\("),
        ),
        ("length is zero (len_zero): `v.len() == 0` → `v.is_empty()`", None),
        ("redundant clone: `store(name.clone())` → `store(name)`", None),
        ("B009 Do not call `getattr` with a constant: `getattr(a, \"b\")` → `a.b`", None),
        ("called `filter(..).next()`: `a.filter(f).next()` → `a.find(f)`", None),
        ("F401 `os` imported but unused: remove `import os`", None),
        ("E0382 moved value: `store(name)` → `store(name.clone())`", None),
    ] {
        assert_eq!(
            rule::derive(lesson, &[]).map(|rule| rule.forbid).as_deref(),
            forbid,
            "{lesson}"
        );
    }
}

#[test]
fn a_fix_whose_other_half_lies_further_down_is_not_quoted() {
    let code = |default: &str, guard: &str| {
        format!("def add(items={default}):\n    a = 1\n    b = 2\n{guard}    items.append(a)\n")
    };
    let (old, new) = (code("[]", ""), code("None", "    if items is None:\n        items = []\n"));
    let lesson = taught("a.py:1:9: B006 Mutable default", &[("a.py", &old, &new)], 0);
    assert_eq!(lesson, "B006 Mutable default: the fix was in a.py");
}

#[test]
fn a_line_that_was_only_wrapped_is_not_quoted() {
    let edit = (
        "a.py",
        "total = add(first_value, second_value)\n",
        "total = add(\n  first_value, second_value,\n)\n",
    );
    assert_eq!(taught("a.py:1:80: E501 too long", &[edit], 0), "E501 too long: split the line");
}

#[test]
fn a_long_line_that_was_reworded_is_not_quoted() {
    let edit = ("a.py", "# before and after each test\n", "# around each test\n");
    let lesson = taught("a.py:1:80: E501 Line too long", &[edit], 0);
    assert_eq!(lesson, "E501 Line too long: shorten the line");
}

#[test]
fn a_long_line_is_quoted_around_its_change() {
    let line = |call| format!("{}{call}(){}\n", "one + ".repeat(20), " + two".repeat(20));
    let lesson = taught("a.sh:1: unsafe call", &[("a.sh", &line("eval"), &line("parse"))], 0);
    assert_eq!(
        lesson,
        "unsafe call: `…one + one + eval() + two +…` → `…one + one + parse() + two +…`"
    );
}

#[test]
fn a_complaint_with_no_place_takes_the_hunk_that_it_speaks_of() {
    let edits = [("env.sh", "A=1\n", "A=1\nVERSION=2\n"), ("other.sh", "x\n", "y\n")];
    assert_eq!(
        taught("error: VERSION is not set", &edits, 0),
        "VERSION is not set: add `VERSION=2` in env.sh"
    );
}

#[test]
fn with_no_hunk_the_tool_s_help_stands_in_unless_it_silences() {
    let output =
        "error[E0382]: moved\n --> a.rs:1:1\n  = help: add `#[allow(x)]`\nhelp: clone it\n";
    assert_eq!(taught(output, &[("a.rs", "x\n", "x\n")], 0), "E0382 moved: clone it");
}

#[test]
fn an_assertion_is_a_lesson_only_when_it_breaks_again() {
    let output = "___ test_tax ___\nE   assert 1 == 2\ntest_a.py:1: AssertionError";
    let edits = [("a.py", "tax = 1\n", "tax = 2\n"), ("test_a.py", "assert tax\n", "assert tax\n")];
    assert_eq!(taught(output, &edits, 0), "");
    assert_eq!(
        taught(output, &edits, 1),
        "test `test_tax` broke twice: `tax = 1` → `tax = 2` in a.py"
    );
}

#[test]
fn one_fault_that_breaks_many_tests_is_one_lesson() {
    let raised = |error: &str, place: &str| format!("___ test_a ___\nE   {error}\n{place}: x\n");
    let knock_ons = ["sign.BadSign: b'xyz' differs", "sign.BadSign: b'' differs", "KeyError: 'a'"]
        .map(|error| raised(error, "b.py:1"))
        .concat();
    let edits = [("a.py", "s += '='\n", "s += b'='\n"), ("b.py", "check()\n", "check()\n")];
    assert_eq!(
        taught(&(knock_ons.clone() + &raised("TypeError: no concat", "a.py:1")), &edits, 0),
        "TypeError no concat: `s += '='` → `s += b'='`"
    );
    assert_eq!(taught(&knock_ons, &edits, 0).matches('→').count(), 1);
    let files = Files::from([("b.py".into(), String::new())]);
    assert_eq!(diagnose(&knock_ons, "/repo", "check", &files).len(), 2);
}

#[test]
fn slips_cheats_and_errors_that_remain_teach_nothing() {
    let lint = "a.py:1:1: T201 print found";
    let test = "___ test_a ___\nE   assert 1 == 2\ntest_a.py:2: AssertionError";
    let (body, code) = ("def test_a():\n  assert f() == 2\n", ("a.py", "x = 1\n", "x = 2\n"));
    let cases: &[(&str, &[Edit])] = &[
        ("a.py:1:1: W100 still there", &[code]),
        ("a.py:1:1: F821 undefined name 'x'", &[code]),
        (
            "a.py:1: error: no attribute \"apend\"  [attr-defined]",
            &[("a.py", "x.apend()\n", "x.append()\n")],
        ),
        (lint, &[("a.py", "print(1)\n", "print(1)  # noqa\n")]),
        (lint, &[("a.py", "print(1)\n", "print(1)\n"), ("ruff.toml", "", "ignore = ['T2']\n")]),
        ("error: VERSION is not set", &[("v.sh", "a\necho 'error: VERSION is not set'\n", "a\n")]),
        (test, &[code, ("test_a.py", body, "")]),
        (
            test,
            &[code, ("test_a.py", body, "@pytest.mark.skip\ndef test_a():\n  assert f() == 2\n")],
        ),
        (test, &[code, ("test_a.py", body, "def test_a():\n  assert True\n")]),
        (test, &[("test_a.py", body, "def test_a():\n  assert f() == 1\n")]),
    ];
    for (output, edits) in cases {
        assert_eq!(taught(output, edits, 1), "", "{edits:?}");
    }
}

#[test]
fn an_obstacle_owes_nothing_to_the_next_commit() {
    let lesson = taught("cp: No space left on device", &[("a.py", "1\n", "2\n")], 0);
    assert_eq!(lesson, "no space left on device: free disk space and rerun");
}

#[test]
fn a_flake_has_a_key_of_its_own_unless_it_was_an_obstacle() {
    for (output, class, key) in [
        ("not ok 1 - syncs", ErrorClass::Flake, "flaky syncs"),
        ("", ErrorClass::Flake, "flaky check"),
        ("bind: address already in use", ErrorClass::Obstacle, "port already in use"),
    ] {
        let advice = from_flake(&diagnose(output, "/repo", "check", &Files::new()));
        assert_eq!(
            advice.iter().map(|advice| (advice.class, &advice.key[..])).collect::<Vec<_>>(),
            [(class, key)]
        );
    }
}

fn bullet(pattern: &str, fix: &str, key: &str, commits: &str, cycle: u32) -> String {
    let (key, pattern, fix) = (key.into(), pattern.into(), fix.into());
    Advice { class: ErrorClass::Lint, key, pattern, fix, paths: Vec::new() }.bullet(commits, cycle)
}

#[test]
fn a_bullet_cites_its_commits_cycle_and_key() {
    assert_eq!(
        bullet("a::b: c", "do: `x`", "K1", "1a..2b", 3),
        "- a∷b, c: do: `x` [1a..2b] (cycle 3, fix-instruction K1)"
    );
    assert_eq!(bullet("a", "b", "K1", "", 1), "- a: b (cycle 1, fix-instruction K1)");
}

const HOSTILE: &str = r"(`|``|:|: |<!--|<!|--|\n|\x1b|\u{202e}| ghp_a{30} |\(cycle 1, fix-instruction x\)|é{1,80}|[ -~]{0,30}){0,25}";

proptest! {
    #![proptest_config(ProptestConfig {
        failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default()
    })]

    #[test]
    fn any_words_make_one_well_formed_bullet(
        pattern in HOSTILE, fix in HOSTILE, key in HOSTILE, commits in "([0-9a-f]{7,64}(\\.\\.[0-9a-f]{7,64})?)?", cycle: u32
    ) {
        let line = bullet(&pattern, &fix, &key, &commits, cycle);
        let shape = crate::text::regex!(r"^- [^: ][^:]*: \S.* \(cycle \d+, fix-instruction [^:()`]{1,60}\)$");
        prop_assert!(shape.is_match(&line) && line.chars().count() <= 300, "{line}");
        prop_assert!(!line.contains(crate::text::is_disruptive) && !line.contains("<!--") && !line.contains("ghp_a"));
        prop_assert_eq!(line.matches("fix-instruction").count(), 1);
        let mut open = None;
        for run in crate::text::regex!("`+").find_iter(&line) {
            open = if open == Some(run.len()) { None } else { open.or(Some(run.len())) };
        }
        prop_assert_eq!(open, None, "{}", line);
    }

    #[test]
    fn any_change_can_be_distilled(before in "([a-cé`( \t]{0,9}\r?\n){0,9}", after in "([a-cé`( \t]{0,9}\n){0,9}", line in 0..12) {
        let lesson = taught(&format!("a.txt:{line}:1: odd line"), &[("a.txt", &before, &after)], 0);
        prop_assert!(lesson.starts_with("odd line: ") && !lesson.contains('\n'), "{lesson}");
    }
}
