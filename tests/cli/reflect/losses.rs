//! The kinds of thing that a conversation loses, sorted by rules.

use super::*;

/// The lines that live nowhere, whether or not the rules are sure that they matter.
fn unwritten(repo: &Sandbox, chat: Chat) -> Vec<u64> {
    let result = reflect(repo, &[&chat.agent("Done.").moves_on().save(repo)]);
    [lines_in(&result, "at_risk"), lines_in(&result, "unsorted")].concat()
}

#[test]
fn a_way_of_working_is_recorded_by_instructions_and_not_by_the_work_that_obeys_it() {
    let repo = project();
    for said in [
        "Fix the rounding, and write the regression test first.",
        "Please don't amend published commits.",
        "Could we use British spelling in the messages?",
        "Feel free to restart the staging database.",
    ] {
        let written = |path: &str| {
            repo.write(path, said);
            let listed = unwritten(&repo, Chat::new(&repo).user(said).write(path, said));
            repo.write(path, "");
            listed
        };
        assert_eq!((written("cart.py"), written("AGENTS.md")), (vec![1], vec![]), "{said}");
    }
}

#[test]
fn a_plain_order_or_a_report_is_not_a_way_of_working() {
    let repo = project();
    for said in ["Commit this and push.", "Add a test for refunds.", "The build always fails."] {
        assert_eq!(unwritten(&repo, Chat::new(&repo).user(said)), [0; 0], "{said}");
    }
}

#[test]
fn refusing_an_action_is_not_settled_by_what_the_agent_does_next() {
    let repo = project();
    let refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, \
        the user said:\nexports belong in the billing folder\n\nNote: The user's next message may \
        contain a correction or preference. Always pay attention.";
    repo.write("billing/export.py", "rows = []");
    let refused = |tool: &str, input: Value| {
        let chat = Chat::new(&repo).call(tool, input, refusal, true);
        unwritten(&repo, chat.write("billing/export.py", "rows = []"))
    };
    assert_eq!(refused("Bash", json!({"command": "mkdir export"})), [2]);
    assert_eq!(refused("Write", json!({"file_path": "export.py", "content": "x"})), [0; 0]);
}

#[test]
fn what_is_put_off_is_not_settled_by_the_rest_of_its_sentence() {
    let repo = project();
    let written = "The cart page shows the postage and the total.";
    repo.write("docs/cart.md", written);
    let said = "Show the postage on the cart page, and we can handle foreign currencies later.";
    assert_eq!(unwritten(&repo, Chat::new(&repo).user(said).write("docs/cart.md", written)), [1]);
}

#[test]
fn a_proposal_is_at_risk_when_the_offer_to_do_it_is_passed_over() {
    let repo = project();
    let offered = Chat::new(&repo)
        .user("Could we cache the exchange rates?")
        .agent("Yes, the exchange rates could sit in a cache for an hour. Shall I add one?");
    assert_eq!(unwritten(&repo, offered.clone().user("Rename the invoice template.")), [1]);
    repo.write("rates.py", "cache = {}");
    assert_eq!(unwritten(&repo, offered.user("yes").write("rates.py", "cache = {}")), [0; 0]);
}

#[test]
fn words_typed_on_allowing_a_tool_are_the_users() {
    let repo = project();
    let result = json!({"type": "tool_result", "tool_use_id": "t", "content": "[]"});
    let typed = json!({"type": "text", "text": "and remember to paginate the listing"});
    let chat =
        Chat::new(&repo).record(json!({"type": "user", "message": {"content": [result, typed]}}));
    let result = reflect(&repo, &[&chat.agent("Done.").save(&repo)]);
    assert_eq!(
        (lines_in(&result, "unsorted"), &result["source"]["user_turns"]),
        (vec![1], &json!(0))
    );
}

#[test]
fn a_pasted_review_is_not_the_users_decision() {
    let repo = project();
    let finding =
        "1. Medium: src/cart.py:12 is wrong, and should use the cache instead. ".repeat(6);
    assert_eq!(unwritten(&repo, Chat::new(&repo).user(&finding).agent("You're right.")), [0; 0]);
}

#[test]
fn the_brief_names_a_document_that_was_left_in_a_temporary_folder() {
    let repo = project();
    let draft = repo.write_outside("tmp/analysis.md", "Findings.");
    let chat = Chat::new(&repo).user("Write it up.").write(&draft, "Findings.").agent("Done.");
    let result = reflect(&repo, &[&chat.save(&repo)]);
    assert!(result["brief"].as_str().unwrap().contains(&format!("does not last: {draft}")));
}

#[test]
fn only_what_would_hold_for_other_work_or_names_what_is_put_off_is_at_risk() {
    let repo = project();
    for (said, is_at_risk) in [
        ("Please don't amend published commits.", true),
        ("Use British spelling in the messages.", true),
        ("Fix the rounding, and write the regression test first.", true),
        ("Let's handle the foreign currencies in a separate PR.", true),
        ("Implement the refunds but don't commit.", false),
        ("Use the release skill on the branch.", false),
        ("Why do we only sometimes write the tests first?", false),
        ("Let's update the tdd-check hook.", false),
        ("Use those for tdd as well.", false),
        ("Refunds (TDD version)", false),
        ("Add a docstring, and follow the coding style.", false),
        ("Address the 3 findings in separate commits.", false),
        ("Check if the spelling is right.", false),
        ("Let's revisit the wording of the landing page.", false),
        ("Let's leave this for a future exercise.", false),
    ] {
        let chat = Chat::new(&repo).user(said).agent("Done.").moves_on();
        let listed = lines_in(&reflect(&repo, &[&chat.save(&repo)]), "at_risk");
        assert_eq!(!listed.is_empty(), is_at_risk, "{said}");
    }
}

#[test]
fn a_way_of_working_that_a_plan_took_up_is_left_unsorted() {
    let repo = project();
    let plan = "Step one: a regression test for rounding.";
    repo.write("docs/plan.md", plan);
    let said = "Fix the rounding, and write the regression test first.";
    let chat = Chat::new(&repo).user(said).write("docs/plan.md", plan).agent("Done.").moves_on();
    assert_eq!(lines_in(&reflect(&repo, &[&chat.save(&repo)]), "at_risk"), [0; 0]);
}
