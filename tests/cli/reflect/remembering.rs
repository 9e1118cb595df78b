//! What outlasts a conversation: the errors of its commands, and confirmed standing orders.

use super::*;
use crate::linted::{self, APP, LESSON, PRINTS};

pub const LINT_FAILS: &str = "Exit code 1\nsrc/app.js:2:1: error: call to print [no-print]";

pub fn prints_and_mends(chat: Chat) -> Chat {
    let path = Path::new(&chat.cwd).join(APP);
    let edit =
        json!({"file_path": path, "old_string": "print(total);", "new_string": "log.info(total);"});
    chat.call("Bash", json!({"command": "./lint.sh"}), LINT_FAILS, true)
        .call("Edit", edit, "ok", false)
        .shell("./lint.sh", "")
}

/// The conversations of these tests have fixed dates.
fn project_with_a_long_memory() -> Sandbox {
    let repo = linted::project();
    repo.commit_files("Count for longer", &[(linted::CONFIG, "feedback: {window_days: 36500}\n")]);
    repo
}

pub fn conversation(repo: &Sandbox, id: &str) -> Chat {
    Chat::named(repo, id).user(&format!("Add the {id} page."))
}

#[test]
fn a_failed_command_reaches_the_brief_at_once_and_one_event_counts_once() {
    let mut repo = linted::project();
    let first = prints_and_mends(conversation(&repo, "first"));
    assert_eq!(reflect(&repo, &[&first.save(&repo)])["command_errors"], 1);
    repo.yoke(["brief"]).success().says(LESSON).says("no-print");
    let fork = repo.write_outside("fork.jsonl", first.text().replace(r#":"first""#, r#":"fork""#));
    assert_eq!(reflect(&repo, &[&fork])["command_errors"], 0);

    repo.set("YOKE_CONTEXT", "second");
    linted::break_and_fix(&repo, APP, "print");
    reflect(&repo, &[&prints_and_mends(conversation(&repo, "second")).save(&repo)]);
    let lessons = linted::lessons(&repo);
    assert_eq!((lessons.len(), &lessons[0]["conversations"]), (1, &2.into()));
    assert!(!linted::shared_records(&repo).contains("command-error"));
}

#[test]
fn a_lesson_that_keeps_coming_back_is_proposed_as_a_rule_which_reconcile_enforces() {
    let repo = linted::project_with_lesson();
    linted::break_and_fix(&repo, APP, "print");
    linted::break_and_fix(&repo, APP, "print");
    repo.yoke(["brief"]).success().says("lesson list");
    let list = repo.yoke(["lesson", "list", "--json"]).success().json();
    let proposed = &list["proposed_rules"][0];
    assert_eq!(
        (&proposed["forbid"], &proposed["matches"]["lines"]),
        (&r"\bprint\(".into(), &3.into())
    );
    repo.run("sh", ["-c", proposed["command"].as_str().unwrap()]).success();
    assert_eq!(linted::lessons(&repo).len(), 1);
    repo.yoke(["lesson", "drop", proposed["lesson"].as_str().unwrap(), "--json"]).success();
    repo.yoke(crate::consolidate::AUTO).success().says("0 bullets added");
    repo.commit("Forbid print");
    let lessons = linted::lessons(&repo);
    assert_eq!((lessons.len(), &lessons[0]["source"]), (1, &"person".into()));

    repo.git(["switch", "--quiet", "--create", "work"]);
    repo.yoke(["lesson", "drop", lessons[0]["id"].as_str().unwrap()]).success();
    repo.commit_files("Print", &[("src/new.js", PRINTS)]);
    repo.yoke(["reconcile"]).exits(1).says("rule-broken").says("check-weakened");
    repo.yoke(["lesson", "add", "x", "--forbid", "("]).refuses("unclosed group");
}

#[test]
fn an_order_is_offered_kept_by_one_command_and_leaves_when_another_conversation_reverses_it() {
    let repo = project();
    let index = || {
        std::fs::read_to_string(claude_folder(&repo).join("memory/MEMORY.md")).unwrap_or_default()
    };
    let offered = |id: &str, prompts: &[&str]| {
        let chat = prompts
            .iter()
            .fold(conversation(&repo, id), |chat, said| chat.user(said).agent("Done."));
        reflect(&repo, &[&chat.save(&repo)])["offered"].as_array().unwrap().clone()
    };
    assert_eq!(offered("a", &["Write the test first."]), [Value::Null; 0]);
    let offers = offered("b", &["Always use pnpm for scripts.", "Let's do this with TDD."]);
    let counts: Vec<_> = offers.iter().map(|offer| &offer["conversations"]).collect();
    assert_eq!((counts, index()), (vec![&2.into(), &1.into()], String::new()));

    for offer in &offers {
        repo.yoke(["lesson", "keep", offer["id"].as_str().unwrap()]).success();
    }
    assert!(index().contains("pnpm") && index().contains("TDD"));
    offered("c", &["From now on use yarn instead of pnpm."]);
    assert!(!index().contains("pnpm") && index().contains("TDD"));

    let list = repo.yoke(["lesson", "list", "--json"]).success().json();
    repo.yoke(["lesson", "drop", list["orders"][0]["id"].as_str().unwrap()]).success();
    assert_eq!((offered("d", &["Write the tests first."]), index()), (vec![], String::new()));
}

#[test]
fn a_lint_that_conversations_keep_leaving_is_told_as_left_and_a_single_leftover_not_at_all() {
    let repo = linted::project();
    let fails = |id: &str, output: &str| {
        conversation(&repo, id).call("Bash", json!({"command": "./lint.sh"}), output, true)
    };
    let path = repo.dir.join(APP);
    let edit = json!({"file_path": path, "old_string": "let total;", "new_string": ""});
    let leftover = fails("a", "src/app.js:2:1: error: 'total' is never used [no-unused-vars]")
        .call("Edit", edit, "ok", false)
        .shell("./lint.sh", "");
    assert_eq!(reflect(&repo, &[&leftover.save(&repo)])["command_errors"], 1);
    assert_eq!(linted::lessons(&repo), [Value::Null; 0]);

    for id in ["b", "c"] {
        reflect(&repo, &[&fails(id, LINT_FAILS).save(&repo)]);
    }
    repo.yoke(["brief"]).success().says("no-print").says("unfixed in src/app.js [2 conversations]");
}

#[test]
fn a_repeated_wish_is_listed_once_in_its_shortest_words_and_without_the_work_of_the_day() {
    let repo = project();
    for (id, said) in [
        ("a", "Write the test first."),
        ("b", "Implement ticket 12 and write a test first."),
        ("c", "Take ticket 13 and write a failing regression test first."),
    ] {
        reflect(&repo, &[&conversation(&repo, id).user(said).agent("Done.").save(&repo)]);
    }
    let list = repo.yoke(["lesson", "list", "--json"]).success().json();
    let [offer] = &list["offered"].as_array().unwrap()[..] else { panic!("{list:#}") };
    assert_eq!(
        (&offer["quote"], &offer["conversations"]),
        (&json!("write a test first."), &json!(3))
    );
    repo.yoke(["lesson", "keep", offer["id"].as_str().unwrap()]).success();
}

#[test]
fn a_wish_is_offered_without_the_command_that_it_was_typed_after() {
    let repo = project();
    for (id, said) in
        [("a", "/plan tax - don't mock the database"), ("b", "/plan vat - don't mock the database")]
    {
        reflect(&repo, &[&conversation(&repo, id).user(said).agent("Done.").save(&repo)]);
    }
    let list = repo.yoke(["lesson", "list", "--json"]).success().json();
    assert_eq!(list["offered"][0]["quote"], "don't mock the database");
}

#[test]
fn a_lint_that_only_conversations_met_goes_to_a_verified_rule_in_two_commands() {
    let repo = project_with_a_long_memory();
    for id in ["a", "b", "c"] {
        reflect(&repo, &[&prints_and_mends(conversation(&repo, id)).save(&repo)]);
    }
    repo.yoke(["feedback"]).success().says("lint no-print");
    let fixed = repo.yoke(["feedback", "fix", "lint no-print", "--json"]).success().json();
    assert_eq!(fixed["forbid"], r"\bprint\(");
    repo.commit("Forbid print");
    repo.yoke(["feedback", "verify", "lint no-print"]).success().says("VERIFIED");
    assert_eq!(linted::lessons(&repo).len(), 1);
}

#[test]
fn a_value_from_a_conversation_is_not_written_into_a_tracked_lesson() {
    let repo = project_with_a_long_memory();
    let fails = LINT_FAILS.replace("to print", "to print with walnut");
    let [old, new] = ["print", "log.info"].map(|call| format!("{call}(\"walnut harbour\");"));
    for id in ["a", "b", "c"] {
        let edit = json!({"file_path": repo.dir.join(APP), "old_string": old, "new_string": new});
        let chat = conversation(&repo, id)
            .call("Bash", json!({"command": "./lint.sh"}), &fails, true)
            .call("Edit", edit, "ok", false)
            .shell("./lint.sh", "");
        reflect(&repo, &[&chat.save(&repo)]);
    }
    repo.yoke(["brief"]).success().says("walnut");
    repo.yoke(["feedback", "fix", "lint no-print"]).success();
    let shared = repo.read(".yoke/lessons.yaml") + &linted::shared_records(&repo);
    assert!(shared.contains("log.info") && !shared.contains("walnut"), "{shared}");
}

#[test]
fn what_one_install_cures_is_one_lesson() {
    let repo = project();
    for (id, program, flag) in [("a", "vitest", " --offline"), ("b", "tsc", "")] {
        let missing = format!("sh: {program}: command not found");
        let chat = conversation(&repo, id)
            .call("Bash", json!({"command": "npm test"}), &missing, true)
            .shell("npm install -g x | tail -1", "npm error EACCES")
            .shell(&format!("npm ci{flag} && npm test cart"), "");
        reflect(&repo, &[&chat.save(&repo)]);
    }
    repo.yoke(["brief"])
        .success()
        .says("various things are missing")
        .says("` first [2 conversations]");
    assert_eq!(linted::lessons(&repo).len(), 1);
}

#[test]
fn a_kept_order_is_no_longer_at_risk_and_a_dropped_one_is_not_sorted_back_in() {
    let (repo, order) = (project(), "Always use pnpm for scripts.");
    let path = Chat::new(&repo).user(order).agent("Done.").moves_on().save(&repo);
    let offer = &reflect(&repo, &[&path])["offered"][0];
    let id = offer["id"].as_str().unwrap();
    repo.yoke(["brief"]).success().says("written down nowhere");
    repo.yoke(["lesson", "keep", id]).success();
    assert!(!repo.yoke(["brief"]).success().stdout.contains("written down nowhere"));

    repo.yoke(["lesson", "drop", id]).success();
    let item = json!({"quote": order, "line": 1, "kind": "preference", "standing": true});
    let answer = repo.write_outside("a.json", json!({"at_risk": [item]}).to_string());
    let other = Chat::named(&repo, "other").user(order).agent("Done.").save(&repo);
    reflect(&repo, &[&other, "--sorted", &answer]);
    assert_eq!(repo.yoke(["lesson", "list", "--json"]).success().json()["orders"], json!([]));
}

#[test]
fn a_ready_made_prompt_or_a_numbered_task_is_no_repeated_wish() {
    let repo = project();
    for id in ["a", "b", "c"] {
        let chat = conversation(&repo, id)
            .user(
                "Carry out the plan. Do not edit the plan file. Tick each step. Go on to the end.",
            )
            .agent("Done.")
            .user("Start a branch for case 12, use the same naming convention.")
            .agent("Done.")
            .user("Don't write code.")
            .agent("Done.")
            .user("/tdd the refund page");
        assert_eq!(reflect(&repo, &[&chat.save(&repo)])["offered"], json!([]));
    }
}

#[test]
fn a_lint_that_was_made_once_in_several_conversations_is_only_named() {
    let repo = linted::project();
    let once = conversation(&repo, "once")
        .call("Bash", json!({"command": "./lint.sh"}), &LINT_FAILS.replace("print", "eval"), true)
        .write(APP, "start();")
        .shell("./lint.sh", "");
    reflect(&repo, &[&once.save(&repo)]);
    repo.yoke(["brief"]).success().says("call to eval");
    for number in 0..2 {
        reflect(&repo, &[&prints_and_mends(conversation(&repo, &number.to_string())).save(&repo)]);
    }
    repo.yoke(["brief"]).success().says("Also seen: no-eval");
    assert_eq!(linted::lessons(&repo).len(), 1);
}

#[test]
fn a_lint_whose_name_was_cut_off_is_not_told_twice() {
    let repo = linted::project();
    for (id, ending) in
        [("a", "'x' [no-global]"), ("b", "'x' [no-global]"), ("c", "'y'"), ("d", "'y'")]
    {
        let output = format!("src/app.js:2:1: error: unexpected use of the global {ending}");
        let chat =
            conversation(&repo, id).call("Bash", json!({"command": "./lint.sh"}), &output, true);
        reflect(&repo, &[&chat.save(&repo)]);
    }
    assert_eq!(linted::lessons(&repo).len(), 1);
}

#[test]
fn one_conversations_unused_name_is_told_only_as_an_example() {
    let repo = linted::project();
    for name in ["total", "tax"] {
        let output = format!("src/app.js:2:1: error: '{name}' is never used [no-unused-vars]");
        let chat =
            conversation(&repo, name).call("Bash", json!({"command": "./lint.sh"}), &output, true);
        reflect(&repo, &[&chat.write(APP, "start();").save(&repo)]);
    }
    repo.yoke(["brief"]).success().says("leave no unused code. One case was '");
}

#[test]
fn a_brief_copied_from_another_agent_is_not_the_users_word() {
    let copied = "  Task 4: the railing\n  Read the plan, and extend the mesh in the\n  viewport. Add a post at each corner, and thin bars\n  between them. Keep their heights level.\n\n  Always run the type checker before committing.";
    let typed = "Two things:\n  the railing needs a post at each corner.\n  Always run the type checker before committing.";
    for (said, count) in [(copied, 0), (typed, 1)] {
        let repo = project();
        let path = Chat::new(&repo).user(said).agent("Done.").save(&repo);
        assert_eq!(reflect(&repo, &[&path])["offered"].as_array().unwrap().len(), count, "{said}");
    }
}

#[test]
fn among_many_conversations_a_lint_that_two_met_with_no_fix_is_only_named() {
    let repo = linted::project();
    for (id, file) in [("a", "src/a.js"), ("b", "src/b.js")] {
        let output = format!("{file}:2:1: error: call to eval [no-eval]");
        let chat = conversation(&repo, id).write(file, "eval(x);");
        let chat = chat.call("Bash", json!({"command": "./lint.sh"}), &output, true);
        reflect(&repo, &[&chat.save(&repo)]);
    }
    repo.yoke(["brief"]).success().says("call to eval");
    for number in 0..6 {
        reflect(&repo, &[&prints_and_mends(conversation(&repo, &number.to_string())).save(&repo)]);
    }
    repo.yoke(["brief"]).success().says("Also seen: no-eval");
}

#[test]
fn the_terms_of_a_job_are_offered_only_when_a_third_job_has_them() {
    let repo = project();
    for (page, count) in [("tax", 0), ("refund", 0), ("stock", 1)] {
        let job =
            format!("Add the {page} page. Link it from the {page} menu. Don't mock the database.");
        let path = Chat::named(&repo, page).user(&job).agent("Done.").save(&repo);
        assert_eq!(reflect(&repo, &[&path])["offered"].as_array().unwrap().len(), count, "{page}");
    }
}

#[test]
fn among_many_conversations_unused_code_is_told_once_for_a_language() {
    let repo = linted::project();
    for number in 0..8 {
        let rule = if number < 5 { "no-unused-vars" } else { "no-unused-imports" };
        let output = format!("src/app.js:2:1: error: 'name{number}' is never used [{rule}]");
        let chat = conversation(&repo, &number.to_string())
            .write(APP, "let name;")
            .call("Bash", json!({"command": "./lint.sh"}), &output, true)
            .write(APP, "start();");
        reflect(&repo, &[&chat.save(&repo)]);
    }
    repo.yoke(["brief"]).success().says("(no-unused-vars)").says("Also seen: no-unused-imports");
}
