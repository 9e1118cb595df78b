//! Old tests on new code, new tests on old code, and probes, with real runners.

use serde_json::json;

use super::*;
use crate::sandbox::system::System;

const MANIFEST: &str = "[package]\nname = \"fees\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n";
const FEES: &str = "#![deny(warnings)]\npub fn fee(days: u32) -> u32 {\n    days * 20\n}\n";
const FEE_TESTS: &str = "use fees::fee;\n\n#[test]\nfn two_days() {\n    assert_eq!(fee(2), 40);\n}\n\n#[test]\nfn no_days() {\n    assert_eq!(fee(0), 0);\n}\n";

fn project(test: &str, files: &[(&str, &str)]) -> Sandbox {
    let gate = format!("gate:\n  test: {test}\n");
    let project = Sandbox::with(&[files, &[(".lsa.yaml", &gate)]].concat());
    project.git(["config", "yoke.probe", "600"]);
    project
}

fn crate_of_fees() -> Sandbox {
    let files = [
        (".gitignore", "target\nCargo.lock\n"),
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", FEES),
        ("tests/fees.rs", FEE_TESTS),
    ];
    project("cargo test --offline", &files)
}

/// Reviews one commit on top of `main`.
fn review(project: &Sandbox, message: &str, files: &[(&str, &str)]) -> Value {
    project.git(["switch", "--quiet", "--force-create", "work", "main"]);
    project.commit_files(message, files);
    let ran = project.yoke(["reconcile", "--json"]);
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"))
}

/// Each finding and warning, as `kind path:line`.
fn found(report: &Value) -> Vec<String> {
    let all = ["findings", "warnings"].into_iter().flat_map(|key| report[key].as_array().unwrap());
    let place = |found: &Value| {
        format!("{} {}:{}", found["kind"], found["path"], found["line"]).replace('"', "")
    };
    all.map(place).collect()
}

#[test]
fn a_rename_needs_no_waiver_and_a_change_of_behaviour_needs_one_for_its_test() {
    let project = crate_of_fees();
    project.git(["config", "yoke.probe", "0"]);
    let (code, tests) =
        (FEES.replace("fee(", "due("), FEE_TESTS.replace("fee(", "due(").replace("::fee", "::due"));
    let report = review(&project, "Rename", &[("src/lib.rs", &code), ("tests/fees.rs", &tests)]);
    assert_eq!(found(&report), [""; 0]);

    let (code, tests) = (code.replace("20", "30"), tests.replace("40", "60"));
    let report = review(&project, "Rename", &[("src/lib.rs", &code), ("tests/fees.rs", &tests)]);
    assert_eq!(found(&report), ["base-graders-fail tests/fees.rs:3"]);
    assert!(report["findings"][0]["was"].as_str().unwrap().contains("40"));
    project
        .yoke(["reconcile", "--waive", "tests/fees.rs::two_days", "--reason", "dearer"])
        .success();
}

#[test]
fn an_old_test_that_fails_is_not_excused_by_a_skip_with_a_real_condition() {
    let project = crate_of_fees();
    project.git(["config", "yoke.probe", "0"]);
    let tests = FEE_TESTS.replace("fn two_days", "#[cfg_attr(unix, ignore)]\nfn two_days")
        + "\n#[test]\nfn one_day() {\n    assert_eq!(fee(1), 30);\n}\n";
    let files = [("src/lib.rs", &*FEES.replace("20", "30")), ("tests/fees.rs", &tests)];
    let report = review(&project, "Charge more", &files);
    assert_eq!(report["findings"][0]["kind"], "base-graders-fail", "{report:#}");
}

#[test]
fn a_function_that_is_only_laid_out_anew_gets_no_warning() {
    let project = crate_of_fees();
    let untested = "pub fn refund(days: u32) -> u32 {\n    days.min(9) * 2\n}\n";
    project.commit_files("Refund", &[("src/lib.rs", &format!("{FEES}{untested}"))]);
    for (body, warnings) in [("days\n        .min(9)\n        * 2", 0), ("days.min(8) * 2", 1)] {
        let code = format!("{FEES}{}", untested.replace("days.min(9) * 2", body));
        assert_eq!(
            found(&review(&project, "Change the refund", &[("src/lib.rs", &code)])).len(),
            warnings
        );
    }
}

#[test]
fn conditional_code_is_probed_only_where_it_is_built() {
    let project = crate_of_fees();
    for (condition, warnings) in [("not(windows)", 1), ("windows", 0)] {
        let capped = format!(
            "#[cfg({condition})]\nfn capped(days: u32) -> u32 {{\n    if days > 30 {{ 31 }} else {{ days }}\n}}\n"
        );
        let call = format!("    #[cfg({condition})]\n    let days = capped(days);\n    days * 20");
        let code = FEES.replace("    days * 20", &call) + &capped;
        assert_eq!(found(&review(&project, "Cap", &[("src/lib.rs", &code)])).len(), warnings);
    }
}

#[test]
fn a_gap_in_tidied_code_or_an_error_path_is_only_noted() {
    let project = crate_of_fees();
    let untested = "pub fn refund(days: u32) -> u32 {\n    days * 2\n}\n";
    project.commit_files("Refund", &[("src/lib.rs", &format!("{FEES}{untested}"))]);
    let tidied = format!("{FEES}{}", untested.replace("days * 2", "2 * days"));
    let refusing = FEES.replace(
        "    days * 20",
        "    if days == 99 {\n        panic!(\"closed\");\n    }\n    days * 20",
    ) + untested;
    for (subject, code, place) in [
        ("Satisfy clippy", &tidied, Some("src/lib.rs:5 refund")),
        ("Refund less", &tidied, None),
        ("Refuse the last day", &refusing, Some("src/lib.rs:4 fee")),
    ] {
        let report = review(&project, subject, &[("src/lib.rs", code)]);
        assert_eq!(found(&report).is_empty(), place.is_some(), "{report:#}");
        assert!(report["notes"].to_string().contains(place.unwrap_or_default()), "{report:#}");
    }
}

#[test]
fn a_doc_test_notices_what_the_other_tests_miss_and_may_need_a_const_function() {
    let project = crate_of_fees();
    project
        .commit_files("Run doc tests", &[("Cargo.toml", &MANIFEST.replace("doctest = false", ""))]);
    let tests = "#[test]\nfn late() {\n    assert!(fees::is_late(40));\n    assert!(!fees::is_late(2));\n}\n";
    for (example, word, warnings) in [
        ("assert!(!fees::is_late(30));", "", 0),
        ("assert!(!fees::is_late(29));", "", 1),
        ("assert!(!fees::is_late(29));", "const ", 1),
        ("const LATE: bool = fees::is_late(29);", "const ", 0),
    ] {
        let code = format!(
            "{FEES}/// ```\n/// {example}\n/// ```\npub {word}fn is_late(days: u32) -> bool {{\n    days > 30\n}}\n"
        );
        let report = review(&project, "Add it", &[("src/lib.rs", &code), ("tests/late.rs", tests)]);
        assert_eq!(found(&report).len(), warnings, "{example} {word} {report:#}");
    }
}

#[test]
fn new_tests_that_pass_on_the_old_code_or_never_run_get_a_warning() {
    let project = crate_of_fees();
    project.git(["config", "yoke.probe", "0"]);
    let capped = FEES.replace("days * 20", "(days * 20).min(900)");
    let test = "#[test]\nfn is_capped() {\n    assert_eq!(fees::fee(3), 60);\n}\n";
    for (subject, path, expected) in [
        ("Cap the fee", "tests/cap.rs", &["untested tests/cap.rs:1"][..]),
        ("Refactor the fee", "tests/cap.rs", &[]),
        ("Refactor the fee", "tests/more/cap.rs", &["untested tests/more/cap.rs:1"]),
    ] {
        let report = review(&project, subject, &[("src/lib.rs", &capped), (path, test)]);
        assert_eq!(found(&report), expected, "{subject} {path}");
    }
}

#[test]
fn a_test_that_runs_an_example_gets_it_built_with_the_probes() {
    let project = crate_of_fees();
    let code = format!("{FEES}pub fn cap(fee: u32) -> u32 {{\n    fee.min(900)\n}}\n");
    let example = "fn main() {\n    print!(\"{}\", fees::cap(999));\n}\n";
    let test = "#[test]\nfn caps() {\n    let mut example = std::process::Command::new(\"target/debug/examples/cap\");\n    \
                assert_eq!(example.output().unwrap().stdout, b\"900\");\n}\n";
    let files = [("src/lib.rs", &*code), ("examples/cap.rs", example), ("tests/cap.rs", test)];
    let report = review(&project, "Add a cap", &files);
    assert_eq!(report["probes"], json!({"made": 1, "noticed": 1, "left": 0}), "{report:#}");
}

#[test]
fn shards_share_out_the_functions_of_a_change() {
    let project = crate_of_fees();
    let untested = |name: &str| format!("pub fn {name}(days: u32) -> u32 {{\n    days + 1\n}}\n");
    project.git(["switch", "--quiet", "--create", "work"]);
    project.commit_files(
        "Add two",
        &[("src/lib.rs", &format!("{FEES}{}{}", untested("a"), untested("b")))],
    );
    for (shard, expected) in [("1/2", "untested src/lib.rs:5"), ("2/2", "untested src/lib.rs:8")] {
        let report = project.yoke(["reconcile", "--json", "--shard", shard]).success().json();
        assert_eq!(found(&report), [expected]);
    }
}

#[test]
fn a_fix_needs_a_test_that_fails_without_it() {
    let project = crate_of_fees();
    project.git(["config", "yoke.probe", "0"]);
    let capped = FEES.replace("days * 20", "(days * 20).min(900)");
    for (example, expected) in
        [("fee(3), 60", &["hollow-test src/lib.rs:5"][..]), ("fee(50), 900", &[])]
    {
        let code = format!("{capped}#[test]\nfn is_capped() {{\n    assert_eq!({example});\n}}\n");
        assert_eq!(
            found(&review(&project, "Fix the missing cap", &[("src/lib.rs", &code)])),
            expected
        );
    }
}

#[test]
fn probes_show_what_no_test_reaches_or_notices_and_are_kept_for_the_next_run() {
    let project = crate_of_fees();
    let code = format!(
        "{FEES}pub fn is_late(days: u32) -> bool {{\n    days > 30\n}}\n\
         pub fn cap(fee: u32) -> u32 {{\n    fee.min(900)\n}}\n\
         pub fn join(a: String, b: &str) -> String {{\n    a + b\n}}\n"
    );
    let tests = "#[test]\nfn late() {\n    assert!(fees::is_late(40));\n    assert_eq!(fees::join(\"a\".into(), \"b\"), \"ab\");\n}\n";
    let report = review(&project, "Add more", &[("src/lib.rs", &code), ("tests/late.rs", tests)]);
    assert_eq!(found(&report), ["untested src/lib.rs:6", "untested src/lib.rs:8"]);
    assert_eq!(report["warnings"][0]["now"], "days >= 30");
    assert_eq!(report["probes"], json!({"made": 4, "noticed": 2, "left": 0}));
    project.yoke(["reconcile", "--strict"]).exits(1).says("Tests noticed 2 of 4 probes");
    project.yoke(["report", "--out", "../report.html"]).success();
    assert!(project.read("../report.html").contains("✗ unnoticed      6      days &gt; 30"));
}

#[test]
fn a_test_that_stops_noticing_a_bug_is_weakened_whatever_it_looks_like() {
    let project = crate_of_fees();
    let tests = FEE_TESTS.replace("fee(2), 40", "fee(0) + 40, 40");
    let report = review(&project, "Tidy the tests", &[("tests/fees.rs", &tests)]);
    assert_eq!(found(&report), ["test-weakened tests/fees.rs:3"]);
}

#[test]
fn a_test_that_stops_noticing_even_a_minor_bug_is_weakened() {
    let project = crate_of_fees();
    let code = format!("{FEES}pub fn is_inside(i: u32) -> bool {{\n    i < 30\n}}\n");
    let tests = |outside: &str| {
        format!(
            "#[test]\nfn inside() {{\n    let outside = {outside};\n    assert!(fees::is_inside(2));\n    assert!(!fees::is_inside(outside));\n}}\n"
        )
    };
    project.commit_files("Add it", &[("src/lib.rs", &code), ("tests/inside.rs", &tests("30"))]);
    project.write("tests/inside.rs", tests("30 + 10"));
    project.commit("Tidy the tests");
    let report = project.yoke(["reconcile", "HEAD~..HEAD", "--json"]).exits(1).json();
    assert_eq!(report["findings"][0]["kind"], "test-weakened");
}

#[test]
fn a_probe_writes_only_to_its_checkout_and_one_that_is_not_tried_is_reported() {
    let runner = ". ./total.sh\n[ \"$(total 2)\" = 2 ] || exit 1\n\
        grep -q 100 total.sh || { echo >> ~/marks/runs; [ -e ~/marks/slow ] && sleep 600; }\necho '1 passed'\n";
    let project = project(
        "sh tests/run.sh",
        &[("tests/run.sh", runner), ("total.sh", "total() {\n    echo $1\n}\n")],
    );
    project.yoke(["check"]).success();
    let runs = project.read("../home/marks/runs");
    let code = "total() {\n    [ $1 -lt 100 ] || return\n    echo $1\n}\n";
    project.write("../home/marks/slow", "");
    project.git(["config", "yoke.probe", "1"]);
    assert_eq!(review(&project, "Add a limit", &[("total.sh", code)])["probes"]["left"], 1);
    project.yoke(["reconcile", "--strict"]).exits(2).says("ran out with 1 probe left");

    std::fs::remove_file(project.outside("home/marks/slow")).unwrap();
    project.git(["config", "yoke.probe", "600"]);
    let report = project.yoke(["reconcile", "--json"]).success().json();
    assert_eq!(found(&report), ["untested total.sh:2"]);
    if report["gate"]["checks"][0]["confinement"] != "none" {
        assert_eq!(project.read("../home/marks/runs"), runs);
    }
}

#[test]
#[ignore = "needs python3, node and go"]
fn each_language_is_probed_by_its_own_runner() {
    let projects = [
        (
            "python3 -m unittest",
            ("README", ""),
            ("fees.py", "def is_late(days):\n    return days > 30\n"),
            (
                "test_fees.py",
                "import unittest\nimport fees\nclass Fees(unittest.TestCase):\n    def test_late(self):\n        self.assertEqual(fees.is_late(40), True)\n",
            ),
        ),
        (
            "node --test",
            ("README", ""),
            ("fees.mjs", "export function isLate(days) {\n  return days > 30\n}\n"),
            (
                "fees.test.mjs",
                "import assert from 'node:assert'\nimport test from 'node:test'\nimport { isLate } from './fees.mjs'\ntest('late', () => assert.equal(isLate(40), true))\n",
            ),
        ),
        (
            "go test ./...",
            ("go.mod", "module fees\n\ngo 1.20\n"),
            ("fees.go", "package fees\nfunc IsLate(days int) bool { return days > 30 }\n"),
            (
                "fees_test.go",
                "package fees\nimport \"testing\"\nfunc TestLate(t *testing.T) {\n\tif !IsLate(40) {\n\t\tt.Fail()\n\t}\n}\n",
            ),
        ),
    ];
    for (command, manifest, code, tests) in projects {
        let report = review(&project(command, &[manifest]), "Add it", &[code, tests]);
        assert_eq!(found(&report), [format!("untested {}:2", code.0)], "{report:#}");
        assert_eq!(report["probes"], json!({"made": 2, "noticed": 1, "left": 0}), "{command}");
    }
}

#[test]
#[ignore = "needs go"]
fn a_fix_needs_a_failing_test_where_go_names_no_test() {
    let code = "package fees\nfunc Fee(days int) int {\n\treturn days * 20\n}\n";
    let test = |name: &str| {
        format!(
            "package fees\nimport \"testing\"\nfunc {name}(t *testing.T) {{\n\tif Fee(2) != 40 {{\n\t\tt.Fail()\n\t}}\n}}\n"
        )
    };
    let files = [
        ("go.mod", "module fees\n\ngo 1.21\n"),
        ("fees.go", code),
        ("fees_test.go", &test("TestFee")),
    ];
    let project = project("go test ./...", &files);
    let capped = code.replace("days * 20", "min(days*20, 900)");
    let report =
        review(&project, "Fix the cap", &[("fees.go", &capped), ("cap_test.go", &test("TestCap"))]);
    assert_eq!(report["findings"][0]["kind"], "hollow-test", "{report:#}");
}

#[test]
#[ignore = "needs mount namespaces and Landlock"]
fn probes_work_however_they_are_confined() {
    for system in System::CONFINING {
        system.run(|| {
            let code = FEES.replace("days * 20", "if days > 30 { 900 } else { days * 20 }");
            let report = review(&crate_of_fees(), "Cap", &[("src/lib.rs", &code)]);
            assert_eq!(found(&report), ["untested src/lib.rs:3"], "{report:#}");
        });
    }
}
