use super::*;

#[test]
fn a_conversation_is_sorted_by_where_each_thing_lives() {
    let repo = project();
    let chat = usual_chat(&repo);
    let result = reflect(&repo, &[&chat.save(&repo)]);
    let lists = ["settled", "heating_up", "at_risk"];
    assert_eq!(lists.map(|list| lines_in(&result, list)), [[1], [15], [5]]);
    assert_eq!(result["settled"][0]["where"], "docs/prices.md");
    assert!(result["heating_up"][0]["depends"].is_string());
    assert!(result["at_risk"][0]["resurface"].as_str().unwrap().contains("webhook"));
    assert_eq!(result["at_risk"][0]["candidate"], true);
    for item in lists.map(|list| &result[list][0]) {
        let record = &chat.records[item["line"].as_u64().unwrap() as usize - 1];
        assert!(
            record["message"]["content"]
                .as_str()
                .unwrap()
                .contains(item["quote"].as_str().unwrap())
        );
    }
    let brief = result["brief"].as_str().unwrap();
    assert!(
        brief.contains("Waiting for a decision: The agent asked: “Shall I give refunds"),
        "{brief}"
    );
    assert!(brief.contains("Mid-flight: Uncommitted: docs/prices.md"), "{brief}");
}

#[test]
fn an_edit_that_is_gone_refused_or_in_a_scratch_file_settles_nothing() {
    let repo = project();
    let words = "Prices are stored as integer cents, never floats.";
    let said =
        Chat::new(&repo).user("No, don't use floats: store prices as integer cents instead.");
    let scratch = repo.write_outside("tmp/notes.md", words);
    repo.write("refused.md", words);
    for chat in [
        said.clone().write("deleted.md", words),
        said.clone().write("README.md", words),
        said.clone().write(&scratch, words),
        said.clone().call(
            "Write",
            json!({"file_path": repo.dir.join("refused.md"), "content": words}),
            "no",
            true,
        ),
        said.clone().call("TodoWrite", json!({"todos": [{"content": words}]}), "ok", false),
        said.clone().shell(&format!("git commit -m '{words}'"), "[main 1234567] Prices"),
    ] {
        let result = reflect(&repo, &[&chat.agent("Done.").moves_on().save(&repo)]);
        assert_eq!(
            (lines_in(&result, "settled"), lines_in(&result, "unsorted")),
            (vec![], vec![1])
        );
    }
}

#[test]
fn a_commit_an_issue_a_memory_entry_or_another_branch_settles() {
    let repo = project();
    let id = repo.commit("Leave the exporter alone for now; rewrite the exporter later");
    repo.git(["switch", "-qc", "side"]);
    let side = repo.commit_files("Tidy", &[("cache.py", "expiry = sliding_window\n")]);
    repo.git(["switch", "-q", "main"]);
    let memory = repo.write_outside("memory/tabs.md", "Makefiles are indented with tabs.\n");
    let link = "https://example.com/shop/issues/7";
    let chat = Chat::new(&repo)
        .user("We can rewrite the exporter later.")
        .shell(
            "git commit -m 'Leave the exporter alone for now; rewrite the exporter later'",
            &format!("[main {}] Leave", &id[..7]),
        )
        .user("Open an issue for the flaky login.")
        .shell("gh issue create --title 'Login is flaky'", link)
        .user("I prefer tabs in makefiles.")
        .user("No, the cache expiry is a sliding window.")
        .write("cache.py", "expiry = sliding_window\n")
        .shell("git commit -m Tidy", &format!("[side {}] Tidy", &side[..7]));
    let result =
        reflect(&repo, &[&chat.save(&repo), "--memory", &repo.outside("memory").to_string_lossy()]);
    let places: Vec<_> = result["settled"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["where"].as_str().unwrap())
        .collect();
    assert_eq!(places, [&id, link, &memory, &side]);
}

#[test]
fn a_trackers_comment_and_a_slow_commands_issue_settle() {
    let repo = project();
    let said = "We should revisit the exporter later.";
    let comment = json!({"issueId": "SHOP-7", "body": "The exporter needs another look."});
    let claude =
        Chat::new(&repo).user(said).call("mcp__linear__create_comment", comment, "{}", false);
    assert_eq!(
        reflect(&repo, &[&claude.save(&repo)])["settled"][0]["where"],
        "linear issue SHOP-7"
    );

    let item = |payload: Value| json!({"type": "response_item", "payload": payload});
    let call = |id: &str, name: &str, input: Value, output: &str| {
        [
            item(
                json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()}),
            ),
            item(json!({"type": "function_call_output", "call_id": id, "output": output})),
        ]
    };
    let link = "https://example.com/shop/issues/8";
    let codex = [
        &[json!({"type": "event_msg", "payload": {"type": "user_message", "message": said}})][..],
        &call(
            "a",
            "exec_command",
            json!({"cmd": "gh issue create -t Exporter"}),
            "Process running with session ID 5",
        ),
        &call(
            "b",
            "write_stdin",
            json!({"session_id": 5}),
            &format!("Process exited with code 0\n{link}"),
        ),
    ];
    let result = reflect(&repo, &[&repo.write_outside("rollout.jsonl", lines(&codex.concat()))]);
    assert_eq!(
        (&result["settled"][0]["where"], &result["state"]["unfinished"]),
        (&json!(link), &json!([]))
    );
}

#[test]
fn a_question_that_the_reply_passed_over_is_left_unsorted() {
    let repo = project();
    let asked = Chat::new(&repo)
        .user("Rename the cart module. Does the vendor licence permit redistribution?")
        .write("README.md", "A shop.");
    let unsorted = |reply: &str| {
        reflect(&repo, &[&asked.clone().agent(reply).save(&repo)])["unsorted"].clone()
    };
    assert_eq!(unsorted("Renamed. The licence does permit it."), json!([]));
    assert_eq!(unsorted("Renamed.")[0]["quote"], "Does the vendor licence permit redistribution?");
}

#[test]
fn what_was_written_on_another_machine_is_neither_settled_nor_at_risk() {
    let repo = project();
    let chat = Chat { cwd: "/home/someone/shop".into(), ..Chat::new(&repo) }
        .user("No, store prices as integer cents instead.")
        .write("prices.md", "Prices are integer cents.")
        .moves_on();
    let result = reflect(&repo, &[&chat.save(&repo)]);
    assert_eq!(
        (&result["settled"], &result["heating_up"][0]["unconfirmed"]),
        (&json!([]), &json!("prices.md"))
    );
    repo.write("prices.md", "Prices are integer cents.");
    assert_eq!(reflect(&repo, &[&chat.save(&repo)])["settled"][0]["where"], "prices.md");
}

#[test]
fn a_finding_that_the_main_thread_never_got_is_at_risk_and_one_passed_over_is_unsorted() {
    let repo = project();
    let report = "The search is in search.py. The session cache leaks file handles whenever uploads time out.";
    let asked = Chat::new(&repo).user("Where is search?").call(
        "Task",
        json!({"description": "Find"}),
        report,
        false,
    );
    let passed_on = asked.clone().agent(
        "In search.py. Also, the session cache leaks file handles on uploads that time out.",
    );
    assert_eq!(reflect(&repo, &[&passed_on.save(&repo)])["at_risk"], json!([]));

    let lost = json!({"type": "assistant", "isSidechain": true, "message": {"content": "Invoice numbers repeat after midnight in Tokyo."}});
    let file = repo.write_outside("11111111-aaaa/subagents/agent-1.jsonl", lines(&[lost]));
    let result = reflect(&repo, &[&asked.agent("In search.py.").save(&repo)]);
    assert_eq!(
        (&result["at_risk"][0]["file"], lines_in(&result, "at_risk")),
        (&json!(file), vec![1])
    );
    assert!(
        result["unsorted"][0]["quote"].as_str().unwrap().starts_with("The session cache leaks")
    );
}

#[test]
fn only_what_is_sure_is_at_risk_and_the_rest_is_unsorted() {
    let repo = project();
    let topics = "alpha bravo charlie delta echo foxtrot golf hotel india juliet".split(' ');
    let chat = topics.fold(Chat::new(&repo), |chat, topic| {
        chat.user(&format!("No, {topic} is wrong.")).agent("Right.")
    });
    let result = reflect(
        &repo,
        &[&chat.user("Let's revisit the billing export later.").moves_on().save(&repo)],
    );
    let listed = lines_in(&result, "at_risk");
    assert!(listed == [21] && result["left_out"] == 10, "{result:#}");
}

#[test]
fn each_other_source_is_used_when_it_is_there_and_named_when_it_is_not() {
    let mut repo = project();
    let path = Chat::new(&repo).user("Go on.").agent("Done.").save(&repo);
    let gh = repo.write_outside("bin/gh", "#!/bin/sh\nexit 4\n");
    repo.set(
        "PATH",
        format!("{}:{}", repo.outside("bin").display(), std::env::var("PATH").unwrap()),
    );
    let absent = |result: &Value| -> Vec<String> {
        result["state"]["absent"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["source"].as_str().unwrap().into())
            .collect()
    };
    let all = [
        "commits",
        "gh",
        "merged pull requests",
        "memory entries",
        "cogdocs",
        "task list",
        "job folder",
    ];
    assert_eq!(absent(&reflect(&repo, &[&path])), all);

    repo.set("GIT_COMMITTER_DATE", NOON);
    repo.commit("Add refunds (#12)");
    let merged = json!([{"number": 13, "title": "Tax", "url": "https://example.com/pull/13", "body": "", "mergedAt": NOON}]);
    repo.write(&gh, format!("#!/bin/sh\necho '{merged}'\n"));
    repo.write(&claude_folder(&repo).join("memory/tax.md").to_string_lossy(), "Tax is per line.");
    repo.write_outside("home/workspaces/cog/.cog/mem/semantic/tax.cog.md", "Tax.");
    repo.write_outside(
        "home/.claude/tasks/11111111-aaaa/1.json",
        r#"{"id":"1","subject":"Ship it","status":"in_progress"}"#,
    );
    repo.write_outside("home/.claude/jobs/11111111/draft.md", "A draft.");
    let result = reflect(&repo, &[&path]);
    assert_eq!(absent(&result), [""; 0]);
    for words in [
        "#12",
        "#13",
        "tax.md",
        "semantic/tax.cog.md",
        "In progress: “Ship it”",
        "does not last: draft.md",
    ] {
        assert!(record_of(&result).contains(words), "{words}\n{}", record_of(&result));
    }
}

#[test]
fn a_named_transcript_is_sorted_outside_any_repository() {
    let repo = Sandbox::without_repository();
    let result = reflect(&repo, &[&usual_chat(&repo).save(&repo)]);
    assert_eq!((lines_in(&result, "at_risk"), &result["observations"]), (vec![5], &json!(0)));
}

#[test]
fn a_title_is_a_whole_phrase_and_the_agents_where_the_user_has_none() {
    let repo = project();
    for (said, title) in [
        ("Rename the trailer, from `Cart: id` on receipts to `Order: id`.", "Rename the trailer"),
        (
            "The checkout page shows the wrong total when a coupon is applied twice.",
            "The checkout page shows the wrong total",
        ),
        ("https://example.com/shop/issues/7", "Reading the refund issue"),
    ] {
        let chat = Chat::new(&repo).user(said).agent("Reading the refund issue.");
        assert!(record_of(&reflect(&repo, &[&chat.save(&repo)])).contains(&format!("**{title}**")));
    }
}
