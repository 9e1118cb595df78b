use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::git::RepoPath;

const FILES: &[&str] = &[
    "a.c",
    "a.js",
    "a.py",
    "app.sh",
    "core/src/lib.rs",
    "pkg/a_test.go",
    "x/same.go",
    "y/same.go",
];

fn diagnose(command: &str, output: &str, reports: &[String]) -> Vec<Diagnostic> {
    let tracked: Vec<_> = FILES.iter().map(RepoPath::new).collect();
    let origin = Origin { root: "/ci/repo", command, tracked: &tracked };
    read(&clean(output.as_bytes(), origin.root), reports, &origin)
}

fn summary(errors: &[Diagnostic]) -> String {
    text::list(errors.iter().map(|error| match &error.place {
        Some(place) => format!("{:?} {} @{}:{}", error.class, error.key, place.path, place.line),
        None => format!("{:?} {}", error.class, error.key),
    }))
}

#[track_caller]
fn assert_reads(cases: &[(&str, &str)]) {
    for (output, expected) in cases {
        assert_eq!(summary(&diagnose("make check", output, &[])), *expected, "{output}");
    }
}

#[test]
fn cleaning_takes_out_colour_and_the_checkout_but_not_a_longer_path() {
    let output = b"\x1b[31m/ci/repo/a.py\x1b[0m (/ci/repo) file:///ci/repo/a.js /ci/repo2/x /o/ci/repo/x\r\n";
    assert_eq!(clean(output, "/ci/repo/"), "a.py (.) a.js /ci/repo2/x /o/ci/repo/x\n");
}

#[test]
fn a_code_is_the_key_of_a_compiler_or_linter() {
    assert_reads(&[
        (
            "error[E0499]: two borrows\n --> src/lib.rs:4:1\n  |\n",
            "Compile E0499 @core/src/lib.rs:4",
        ),
        (
            "a.py:3: error: Bad types for +\n(\"a\" and \"b\")  [operator]\n    x",
            "Compile operator @a.py:3",
        ),
        ("a.py:3: error:\nBad types\n[operator]\n    x", "Compile operator @a.py:3"),
        ("E711 [*] Compare with `is`\n --> a.py:2:1\n", "Lint E711 @a.py:2"),
        ("a.py:7: error: Bad argument  [arg-type]", "Compile arg-type @a.py:7"),
        ("a.py:1:0: C0114: No docstring (missing-module-docstring)", "Lint C0114 @a.py:1"),
        (
            "a.js\n  9:1  error  Impure call\n\nIt varies.\n> 9 | now()  react-hooks/purity\n  12:1  error  Use '==='  eqeqeq\n",
            "Lint react-hooks/purity @a.js:9, Lint eqeqeq @a.js:12",
        ),
        ("a.js(3,1): warning xUnit2031: No filter [shop/Shop.csproj]", "Lint xUnit2031 @a.js:3"),
        ("a.js:3:1 - error ts(2322): Wrong type.", "Compile TS2322 @a.js:3"),
        ("a.js(3,1): error TS2322: Wrong type.", "Compile TS2322 @a.js:3"),
        ("/ci/repo/a.js\n  9:1  error  Use '==='  eqeqeq\n", "Lint eqeqeq @a.js:9"),
        ("a.c:5:2: error: unused 'n' [-Werror=unused-variable]", "Lint unused-variable @a.c:5"),
        (
            "In app.sh line 2:\ncd x\n^--^ SC2164 (warning): Handle failure.",
            "Lint SC2164 @app.sh:2",
        ),
        ("app.sh:2:5: error: no TODO allowed [todo]", "Lint todo @app.sh:2"),
        ("a.py:3: in test_100_rows\n    total()", ""),
        ("a.js(3,1): error TS1005: ';' expected.", "Slip TS1005 @a.js:3"),
    ]);
}

#[test]
fn each_rule_of_biome_and_oxlint_has_its_own_key() {
    let biome = "a.js:3:1 lint/style/useConst  FIXABLE  ━━━━\n\n  × Use const.\n  \n  > 3 │ let a\n\n\
                 a.js:4:7 lint/suspicious/noDebugger  FIXABLE  ━━━━\n\n  ✖ No debugger.\n\n\
                 a.js:5:1 lint/style/noVar ━━━━\n\n  ! Only a warning.\n\n\
                 check ━━━━\n\n  × Some errors were emitted while running checks.\n";
    assert_reads(&[
        (biome, "Lint lint/style/useConst @a.js:3, Lint lint/suspicious/noDebugger @a.js:4"),
        ("a.js format ━━━━\n\n  × Formatter would have printed:\n", "Format formatting @a.js:0"),
        ("a.js:1:7 parse ━━━━\n\n  × Expected a value.\n", "Slip Expected a value @a.js:1"),
        (
            "  x eslint(no-debugger): Not allowed\n   ,-[a.js:4:16]\n 4 | debugger\n   `----\n\n  \
             × typescript-eslint(no-explicit-any): No any\n    ╭─[a.js:12:1]\n",
            "Lint no-debugger @a.js:4, Lint no-explicit-any @a.js:12",
        ),
        ("  x Unexpected token\n   ,-[a.js:1:7]\n", "Slip Unexpected token @a.js:1"),
    ]);
}

#[test]
fn a_message_of_several_lines_does_not_end_a_report_of_mocha() {
    let report = "  1) cart\n       adds:\n\n      AssertionError: Expected values to be strictly equal:\n\n\
                  1 !== 2\n\n      at Context.<anonymous> (a.js:9:16)\n";
    assert_reads(&[(report, "Assertion cart adds @a.js:9")]);
    assert!(excerpt(report).contains("1 !== 2"));
}

#[test]
fn a_lint_that_rustc_names_once_keeps_its_name() {
    let output = "error: unused import: `a`\n --> src/lib.rs:1:5\n  = note: `-D unused-imports` implied\n\n\
                  error: unused imports: `b` and `c`\n --> src/lib.rs:2:5\n";
    let expected = "Lint unused_imports @core/src/lib.rs:1, Lint unused_imports @core/src/lib.rs:2";
    assert_reads(&[(output, expected)]);
}

#[test]
fn an_assertion_is_keyed_by_its_test() {
    assert_reads(&[
        (
            "thread 'm::adds' (7) panicked at src/lib.rs:9:1:\nwrong sum",
            "Assertion adds @core/src/lib.rs:9",
        ),
        (
            "___ T.test_a[1] ___\nE   assert 1 == 2\n\na.py:3: AssertionError",
            "Assertion test_a @a.py:3",
        ),
        (
            "FAIL: test_b (a.T)\n------\nTraceback (most recent call last):\n  File \"a.py\", line 4, in test_b\nAssertionError: 1",
            "Assertion test_b @a.py:4",
        ),
        (
            "--- FAIL: TestC (0.01s)\n    a_test.go:8: got 1\nFAIL",
            "Assertion TestC @pkg/a_test.go:8",
        ),
        (
            "  ● cart › adds\n\n    expect(x).toBe(y)\n      at f (a.js:2:1)",
            "Assertion cart adds @a.js:2",
        ),
        (
            "  1) cart\n       adds:\n     AssertionError: 1\n      at f (a.js:2:1)",
            "Assertion cart adds @a.js:2",
        ),
        ("not ok 2 - adds up\nok 3 - other", "Assertion adds up"),
    ]);
}

#[test]
fn an_exception_is_placed_at_the_innermost_frame_of_the_project() {
    assert_reads(&[
        (
            "Traceback (most recent call last):\n  File \"a.py\", line 1, in m\n  File \"a.py\", line 6, in f\n  File \"/lib/a.py\", line 9, in g\nKeyError: 'k'",
            "Exception KeyError @a.py:6",
        ),
        (
            "TypeError: u.go is not a function\n    at x (node_modules/p/a.js:1:1)\n    at f (a.js:5:1)\n    at g (a.js:9:1)",
            "Exception TypeError is not a function @a.js:5",
        ),
        (
            "panic: runtime error: index out of range [4]\n\ngoroutine 1 [running]:\np.F()\n\t/ci/repo/x/same.go:3 +0x1d",
            "Exception panic index out of range @x/same.go:3",
        ),
    ]);
}

#[test]
fn paths_numbers_times_and_addresses_do_not_make_an_error_new() {
    let key = |output| diagnose("", output, &[]).remove(0).key;
    assert_eq!(
        key("10:01:02 ERROR worker 3 lost /tmp/x1/lock at 0x7f00aa11 after 1.5s"),
        key("23:59:00 ERROR worker 12 lost /tmp/zz/lock at 0xdeadbeef after 20.25s"),
    );
}

#[test]
fn a_path_from_a_sub_folder_resolves_only_when_it_is_certain() {
    let output = "./same.go:3:1: error: bad thing";
    assert_eq!(summary(&diagnose("make", output, &[])), "Lint bad thing");
    assert_eq!(summary(&diagnose("cd y && make", output, &[])), "Lint bad thing @y/same.go:3");
}

#[test]
fn warnings_count_only_when_nothing_else_explains_the_failure() {
    assert_reads(&[
        ("a.c:1:1: warning: old [-Wold]\na.c:2:1: error: bad [-Werror=bad]", "Lint bad @a.c:2"),
        ("a.c:1:1: warning: old [-Wold]\nerror: VERSION is not set", "Other VERSION is not set"),
        ("a.c:1:1: warning: old [-Wold]\nmake: *** [all] Error 1", "Lint old @a.c:1"),
    ]);
}

#[test]
fn structured_forms_read_like_text() {
    let sarif = r#"{"runs": [{"results": [{"ruleId": "R1", "level": "error", "message": {"text": "no"},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.py"}, "region": {"startLine": 4}}}]}]}]}"#;
    let junit = r#"<?xml version="1.0"?><testsuite><testcase name="fine"/>
        <testcase name="adds"><failure message="1 != 2">a.py:3: here</failure></testcase></testsuite>"#;
    let ruff = r#"[{"code": "F401", "message": "unused", "filename": "/ci/repo/a.py", "location": {"row": 1}}]"#;
    assert_reads(&[
        (sarif, "Lint R1 @a.py:4"),
        (junit, "Assertion adds @a.py:3"),
        (ruff, "Lint F401 @a.py:1"),
    ]);
    let both = diagnose("", "exit 1", &[sarif.into(), junit.into()]);
    assert_eq!(summary(&both), "Lint R1 @a.py:4, Assertion adds @a.py:3");
}

#[test]
fn every_formatter_is_one_error_and_its_advice_rewrites_no_other_files() {
    let on_changes =
        |command| format!("run `{command}` before committing, on the files that you changed");
    for (command, output, advice) in [
        (
            "make",
            "Diff in /ci/repo/core/src/lib.rs:1:\n-a\n+b",
            "run `cargo fmt` before committing".into(),
        ),
        ("make", "would reformat a.py", on_changes("black")),
        ("make", "[warn] a.js\n[warn] Code style issues found", on_changes("prettier --write")),
        ("gofmt -l .", "x/same.go", on_changes("gofmt -w")),
    ] {
        let errors = diagnose(command, output, &[]);
        assert_eq!((errors.len(), &errors[0].key[..]), (1, "formatting"));
        assert_eq!(errors[0].help, Some(advice));
    }
}

#[test]
fn a_lint_keeps_the_end_of_its_message_and_loses_its_line_numbers() {
    let long = "Function name: handleStopOfTheCart, Cyclomatic Complexity: 30, Halstead Volume: 5494.14, Maintainability Index: 19";
    for (output, title) in [
        (format!("x/same.go:4:1: {long} (maintidx)"), format!("{long} (maintidx)")),
        ("x/same.go:9: 9-15 lines are duplicate of `a.go:19-25` (dupl)".into(), "lines are duplicate of `a.go` (dupl)".into()),
        (
            "a.js:3:1 lint/a11y/useTag ━━━━\n\n  × Use these elements:\n    <button>\n  \n  > 3 │ a\n".into(),
            "Use these elements: <button> (lint/a11y/useTag)".into(),
        ),
    ] {
        assert_eq!(diagnose("make lint", &output, &[])[0].title, title);
    }
}

#[test]
fn golangci_lint_s_errors_are_known_by_their_linter() {
    for (message, key) in [
        ("Error return value of `f.Close` is not checked (errcheck)", "errcheck"),
        ("G306: Expect WriteFile permissions to be 0600 or less (gosec)", "gosec"),
        ("declared and not used: total (typecheck)", "declared and not used"),
    ] {
        let errors = diagnose("golangci-lint run", &format!("x/same.go:3:2: {message}"), &[]);
        assert_eq!(errors[0].key, key);
    }
}

#[test]
fn an_obstacle_is_told_from_a_test_that_mentions_one() {
    assert_reads(&[
        ("sh: 1: jq: not found", "Obstacle missing program jq"),
        ("Error: listen EADDRINUSE :::80\n    at f (node:net:1:1)", "Obstacle port already in use"),
        ("ModuleNotFoundError: No module named 'toml'", "Obstacle missing module toml"),
        ("___ test_a ___\nE   assert 'disk full' == ''", "Assertion test_a"),
        ("connection refused\nnot ok 1 - retries", "Assertion retries"),
    ]);
}

#[test]
fn an_unknown_tool_gives_its_complaint_and_noise_gives_nothing() {
    assert_reads(&[
        ("app.sh:3:1: trailing whitespace", "Lint trailing whitespace @app.sh:3"),
        ("FAIL: greeting must end with a newline", "Other greeting must end with a newline"),
        ("app.sh:2:x # TODO\nerror: no TODO allowed", "Lint no TODO allowed @app.sh:2"),
        ("app.sh: leftover debug marker", "Other leftover debug marker @app.sh:0"),
        ("app.sh:1: TODO found: echo one", "Lint TODO found @app.sh:1"),
        ("FAIL: expected 3, got 4", "Assertion expected got"),
        ("", ""),
        (
            "building\n12:30:01 done\nFAILED\nerror: 2 tests failed\nmake: *** [Makefile:2: all] Error 1",
            "",
        ),
    ]);
    let keys = ["app.sh:1:a TODO", "a.py:9:    TODO b", "a.py:2:x.todo(1);"]
        .map(|output| diagnose("! grep -rn TODO .", output, &[]).remove(0).key);
    assert!(keys.iter().all(|key| *key == keys[0]), "{keys:?}");
}

#[test]
fn an_excerpt_shows_the_failing_line_of_a_test_and_not_all_its_source() {
    let source = "        ([1], 'case'),\n".repeat(40);
    let output = format!(
        "___ test_a ___\n{source}    a = 1\n    b = 2\n>   f(a)\nE   KeyError: 1\na.py:9: KeyError\n"
    );
    let shown = excerpt(&output);
    assert!(shown.contains("b = 2\n>   f(a)\nE   KeyError") && !shown.contains("case"), "{shown}");
}

#[test]
fn an_excerpt_of_many_tap_failures_has_their_messages_and_the_count() {
    let failure = |n| {
        format!(
            "not ok {n} - case {n}\n  ---\n  duration_ms: 1.5\n  location: 'a.js:{n}:1'\n  \
             error: |-\n    {n} is not two\n  code: 'ERR_ASSERTION'\n  ...\n"
        )
    };
    let output =
        (3..40).map(failure).collect::<String>() + "# fail 37\n# todo 0\n# duration_ms 9\n";
    let shown = excerpt(&output);
    assert!(
        ["a.js:3:1", " 3 is not two", "# fail 37"].iter().all(|part| shown.contains(part)),
        "{shown}"
    );
    assert!(!shown.contains("duration_ms"), "{shown}");
}

#[test]
fn a_flood_keeps_every_key_and_a_few_places_of_each() {
    let flood: String = (1..500).map(|line| format!("a.py:{line}:1: E501 too long\n")).collect();
    let errors = diagnose("", &(flood + "a.py:1:1: F401 unused"), &[]);
    assert_eq!(
        errors.iter().map(|error| &error.key[..]).collect::<Vec<_>>(),
        ["E501", "F401", "E501", "E501", "E501"]
    );
}

#[test]
fn the_excerpt_finds_a_traceback_midway_and_otherwise_shows_the_tail() {
    let noise: String = (0..200).map(|step| format!("step {step}\n")).collect();
    let traceback =
        "Traceback (most recent call last):\n  File \"a.py\", line 6, in f\nKeyError: 'k'\n";
    assert_eq!(
        excerpt(&format!("{noise}{traceback}{noise}")),
        format!("{traceback}step 198\nstep 199")
    );
    let tail = excerpt(&noise);
    assert!(tail.starts_with("step 170\n") && tail.ends_with("step 199"));
}

#[test]
fn deeply_nested_documents_are_only_text() {
    let xml = format!("<testsuite>{}</testsuite>", "<a>".repeat(50_000));
    assert_reads(&[(&xml, ""), (&"[".repeat(50_000), "")]);
}

#[test]
#[ignore = "slow without optimisation"]
fn reading_takes_linear_time() {
    for unit in [
        "[\n",
        "<testsuite>\n",
        "___ a ___\n",
        "  1) a\n",
        "=== RUN T\n",
        "TypeError: x\n",
        "  File \"a.py\", line 1\n",
        "a.py:1:1: E501 long\n",
        "FAIL: a (b)\n",
        "not ok 1\n",
        " ● a\n",
        "step done\n",
        "x",
    ] {
        let seconds = [128, 512].map(|kilobytes| {
            let (output, start) =
                (unit.repeat((kilobytes << 10) / unit.len()), std::time::Instant::now());
            diagnose("", &output, &[]);
            start.elapsed().as_secs_f64()
        });
        assert!(seconds[1] < 8.0 * seconds[0] + 0.5, "{unit:?}: {seconds:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default()
    })]

    #[test]
    fn any_output_gives_citable_keys_and_a_bounded_excerpt(
        output in r"((a\.py:[0-9]{1,11}: |error: |___ é ___|E   |  ● |  1\) |not ok |--- FAIL: |In app\.sh line 1:| --> a\.py:1:1|KeyError: |    at |Traceback \(most recent call last\):|\{|)[ -~é\x00\u{2028}]{0,90}\n){0,40}"
    ) {
        for error in diagnose("", &output, &[]) {
            prop_assert!((1..=60).contains(&error.key.chars().count()));
            prop_assert!(!error.key.contains(['\n', ':', '(', ')']));
            prop_assert_eq!(as_key(&error.key), error.key);
        }
        let excerpt = excerpt(&output);
        prop_assert!(excerpt.lines().count() <= 30 && excerpt.chars().count() <= 3000);
        prop_assert!(!excerpt.contains(|c| c != '\n' && text::is_disruptive(c)));
    }
}

#[test]
fn the_advice_to_format_keeps_the_toolchain_of_the_check() {
    let errors = diagnose("cargo +nightly fmt --check", "Diff in core/src/lib.rs:4:\n", &[]);
    assert_eq!(errors[0].help.as_deref(), Some("run `cargo +nightly fmt` before committing"));
}
