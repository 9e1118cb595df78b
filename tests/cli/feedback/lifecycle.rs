use super::*;

#[test]
fn a_mistake_is_watched_proposed_verified_and_reopened() {
    let repo = linted();
    let stage = || listed(&repo, PATTERN)["lifecycle_status"].take();
    blunder(&repo, "a", "b.txt");
    mend(&repo, "b.txt");
    assert_eq!(listed(&repo, PATTERN)["reason"], "insufficient-independent-contexts");

    let failing = blunder(&repo, "b", "c.txt");
    let fixed = mend(&repo, "c.txt");
    let proposal = listed(&repo, PATTERN);
    assert_eq!([&proposal["list"], &proposal["root_layer"]], ["proposals", "INSTRUCTION"]);
    assert_eq!(proposal["regression_test"]["failing"], failing);
    assert_eq!(proposal["regression_test"]["fixed"], fixed);
    assert_eq!(proposal["evidence"].as_array().unwrap().len(), 2);

    feedback(&repo, &["verify", PATTERN]).refuses("feedback accept");
    feedback(&repo, &["accept", PATTERN, "--note", "worth it"]).success();
    assert_eq!(stage(), "ACCEPTED");
    feedback(&repo, &["implement", PATTERN]).refuses("nothing was committed");
    let head = repo.commit_files("Tell the agents", &[("AGENTS.md", "Log, never print.\n")]);
    feedback(&repo, &["implement", PATTERN]).success();
    assert_eq!(stage(), "IMPLEMENTED_UNVERIFIED");

    repo.write("draft.txt", "print\n");
    let work = repo.uncommitted_work();
    feedback(&repo, &["verify", PATTERN]).success().says("0/3 before").says("3/3 after");
    assert_eq!((stage(), repo.head(), repo.uncommitted_work()), ("VERIFIED".into(), head, work));
    assert_eq!(feedback(&repo, &["--json"]).success().json()["status"], "RETIRED");

    blunder(&repo, "c", "draft.txt");
    assert_eq!((stage(), &listed(&repo, PATTERN)["reopened"]), ("WATCH".into(), &true.into()));
    let log = feedback(&repo, &["log", "--json"]).success().json();
    let actions: Vec<_> = log["log"].as_array().unwrap().iter().map(|it| &it["action"]).collect();
    assert_eq!(actions, ["accepted", "implemented", "verified", "reopened"]);
}

/// An accepted proposal `p`, whose test is `tests/total.sh`.
fn accepted() -> Sandbox {
    let repo = linted();
    let config = "reconcile: {test: 'sh \"$YOKE_TEST\"', runs: 2}\n";
    repo.commit_files("Total", &[("total", "3\n"), (".yoke/config.yaml", config)]);
    let test = ["add", "p", "--test", "tests/total.sh", "--assertion", "the total is 4"];
    feedback(&repo, &[&test[..], &DESCRIPTION].concat()).success();
    feedback(&repo, &["--min-count", "1", "accept", "p"]).success();
    repo
}

fn verify(repo: &Sandbox, change: &[(&str, &str)]) -> Ran {
    repo.commit_files("Change", change);
    feedback(repo, &["implement", "p"]).success();
    feedback(repo, &["verify", "p"])
}

const TEST: (&str, &str) = ("tests/total.sh", "grep -q 4 total\n");
const FIX: (&str, &str) = ("total", "4\n");

#[test]
fn a_test_that_comes_with_the_fix_is_run_on_the_old_code() {
    verify(&accepted(), &[TEST, FIX]).success().says("VERIFIED p");
}

#[test]
fn a_fix_is_not_verified_unless_all_three_hold() {
    let no_gate = (".lsa.yaml", "gate:\n  lint: 'true'\n");
    for (change, objection) in [
        (&[(TEST.0, "true\n"), FIX][..], "passes before the change too"),
        (&[TEST], "does not always pass after"),
        (&[(TEST.0, "grep -q 4 total && [ $YOKE_RUN = 1 ]\n"), FIX], "(1/2)"),
        (&[TEST, FIX, ("b.txt", "print\n")], "the check lint fails"),
        (&[TEST, FIX, ("b.txt", "print\n"), no_gate], "the check lint (as it was) fails"),
    ] {
        let repo = accepted();
        verify(&repo, change).exits(1).says(objection);
        assert_eq!(listed(&repo, "p")["lifecycle_status"], "IMPLEMENTED_UNVERIFIED");
        feedback(&repo, &["log"]).success().says("not-verified");
    }
}

#[test]
fn a_test_that_cannot_run_verifies_nothing() {
    let repo = accepted();
    verify(&repo, &[(TEST.0, "no-such-program\n"), FIX]).refuses("could not run");
    feedback(&repo, &["verify", "p", "--command", "grep -q 4 total"]).success();
}

#[test]
fn a_change_after_which_the_mistake_recurred_is_not_verified() {
    let repo = accepted();
    repo.commit_files("Change", &[TEST, FIX]);
    feedback(&repo, &["implement", "p"]).success();
    within(&repo, "late", &["feedback", "add", "p"]).success();
    feedback(&repo, &["verify", "p"]).exits(1).says("happened again with the change, in late");
}

#[test]
fn blunting_the_check_is_no_fix() {
    let repo = linted();
    blunder(&repo, "a", "b.txt");
    mend(&repo, "b.txt");
    blunder(&repo, "b", "c.txt");
    feedback(&repo, &["accept", PATTERN]).success();
    repo.commit_files("Blunt", &[("lint.sh", "#!/bin/sh\n")]);
    feedback(&repo, &["implement", PATTERN]).success();
    feedback(&repo, &["verify", PATTERN]).exits(1).says("passes before the change too");
}

#[test]
fn a_rejected_proposal_stays_away_until_there_is_new_evidence() {
    let repo = accepted();
    feedback(&repo, &["reject", "p", "--reason", "too costly"]).success();
    assert_eq!(listed(&repo, "p")["lifecycle_status"], "REJECTED");
    feedback(&repo, &["implement", "p"]).refuses("rejected");
    for context in ["a", "b"] {
        within(&repo, context, &["feedback", "add", "p"]).success();
    }
    feedback(&repo, &["show", "p"])
        .success()
        .says("PROPOSED p")
        .says("reopened")
        .says("too costly");
}

#[test]
fn getting_rid_of_a_failing_inline_test_is_no_fix() {
    for (source, objection) in RIDDANCES {
        let repo = with_inline_tests();
        let test = ["add", "p", "--test", "test", "--assertion", "it rounds"];
        feedback(&repo, &[&test[..], &DESCRIPTION].concat()).success();
        feedback(&repo, &["--min-count", "1", "accept", "p"]).success();
        verify(&repo, &[("src/lib.rs", source)]).exits(1).says(objection);
    }
}

#[test]
fn two_commands_lead_to_a_verified_fix_and_a_change_that_was_never_made_is_none() {
    let mut repo = crate::linted::project();
    for context in ["a", "b"] {
        repo.set("YOKE_CONTEXT", context);
        crate::linted::break_and_fix(&repo, crate::linted::APP, "print");
    }
    let pattern = "lint no-print";
    feedback(&repo, &["accept", pattern]).success();
    repo.commit_files("Mend a typo", &[("AGENTS.md", "A lending desk.\n")]);
    feedback(&repo, &["verify", pattern]).exits(1).says("does not add the proposed lesson");

    let fixed = feedback(&repo, &["fix", pattern, "--json"]).success().json();
    assert_eq!(fixed["forbid"], r"\bprint\(");
    repo.commit("Forbid print");
    feedback(&repo, &["verify", pattern]).success().says("VERIFIED");
}

#[test]
fn a_rule_that_does_not_tell_the_mistake_from_its_fix_is_not_verified() {
    for forbid in ["prnit", "call to", "total"] {
        let mut repo = crate::linted::project();
        for context in ["a", "b"] {
            repo.set("YOKE_CONTEXT", context);
            crate::linted::break_and_fix(&repo, crate::linted::APP, "print");
        }
        feedback(&repo, &["fix", "lint no-print", "--forbid", forbid]).success();
        repo.commit("Forbid print");
        feedback(&repo, &["verify", "lint no-print"]).exits(1).says("does not tell the mistake");
    }
}

#[test]
fn where_no_test_is_named_the_change_must_bring_one_or_a_rule() {
    let repo = Sandbox::with(&[
        (".lsa.yaml", "gate: {test: 'cat tests/* | sh -e'}\n"),
        ("tests/a.sh", ""),
    ]);
    for pattern in ["p", "q"] {
        feedback(&repo, &["add", pattern, "--evidence", "sleep 9"]).success();
    }
    feedback(&repo, &["fix", "p"]).success();
    repo.commit("Add the lesson");
    feedback(&repo, &["verify", "p"]).refuses("nothing can fail without it");
    repo.commit_files("Mend it", &[TEST, FIX]);
    feedback(&repo, &["verify", "p"]).success();

    feedback(&repo, &["fix", "q", "--forbid", r"sleep \d"]).success();
    repo.commit("Add the rule");
    feedback(&repo, &["verify", "q"]).success().says("the rule");
}
