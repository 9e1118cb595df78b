use proptest::prelude::*;
use serde_json::json;

use super::actions::ToolAction;
use super::*;

fn sample() -> Vec<u8> {
    let call = json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "git commit -m é"}});
    let records = [
        json!({"type": "user", "message": {"content": "<skill>é</skill> no, 日本語"}}),
        json!({"type": "assistant", "message": {"content": [call], "usage": {"input_tokens": 3}}}),
        json!({"type": "response_item", "payload": {"type": "function_call_output", "output": "é"}}),
        json!({"id": "1", "type": "gemini", "content": "é", "toolCalls": [{"name": "replace"}]}),
    ];
    records.map(|record| format!("{record}\n")).concat().into_bytes()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_value_ends_where_serde_json_ends_it_and_a_torn_one_does_not_end(
        texts in prop::collection::vec(r#"(\\|"|a|é|\]|\}|\n|long enough to fill a block){0,40}"#, 3),
        cut in any::<prop::sample::Index>(),
    ) {
        let value = json!({"a": texts[0], &texts[1]: [1.5, null, {"b": texts[2]}]});
        for json in [value.to_string(), format!("{value:#}")] {
            prop_assert_eq!(raw::first_value(&format!("{json}{json}")), value.clone());
            let torn = &json[..json.floor_char_boundary(cut.index(json.len()))];
            prop_assert!(scan::first::<raw::RawJson<'_>>(torn).is_none());
        }
    }

    #[test]
    fn remembered_stems_are_those_of_the_whole_text(text in "(parseHTTP|Header|é|日本|_| |2|the|\u{301}|-){0,30}") {
        let (mut remembered, mut whole) = (Vec::new(), Vec::new());
        for_each_stem(&text, |word, stem| remembered.push((word.to_owned(), stem)));
        crate::text::rank::for_each_word(&text, |word, stem| whole.push((word.to_owned(), Words::hash(stem))));
        prop_assert_eq!(remembered, whole);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_and_its_lines_are_its_own(
        cut in 0..sample().len(),
        damage in prop::collection::vec((0..sample().len(), any::<u8>()), 0..4),
    ) {
        let mut bytes = sample();
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &bytes[cut..]).unwrap();
        if let Ok(transcript) = Transcript::read(file.path()) {
            prop_assert!(transcript.messages.iter().all(|message| (1..=transcript.lines).contains(&message.line)));
        }
    }
}

#[test]
fn a_shell_command_writes_where_it_redirects_to() {
    let written = |command: &str| -> Vec<String> {
        ToolAction::of_shell(command).redirects.into_iter().map(|(path, _)| path).collect()
    };
    assert_eq!(written("cat > docs/a.md <<'EOF'\nx\nEOF"), ["docs/a.md"]);
    assert_eq!(written("cat <<EOF >>TODO.md\nx\nEOF"), ["TODO.md"]);
    assert_eq!(written("echo 'a rule' | tee -a AGENTS.md"), ["AGENTS.md"]);
    assert_eq!(written("cat a.md 2>err.log; make > build.log"), [""; 0]);
}

fn read(records: &[serde_json::Value]) -> Transcript {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, records.iter().map(|record| format!("{record}\n")).collect::<String>())
        .unwrap();
    Transcript::read(file.path()).unwrap()
}

fn users_words(transcript: &Transcript) -> Vec<&str> {
    transcript.user_messages().map(|message| message.text.as_str()).collect()
}

#[test]
fn rewound_turns_are_not_the_users_word() {
    let turn = |id: &str, parent: Option<&str>| {
        let reply = json!({"content": [{"type": "text", "text": "Done."}]});
        [
            json!({"type": "user", "uuid": id, "parentUuid": parent, "message": {"content": id}}),
            json!({"type": "assistant", "uuid": format!("{id}-reply"), "parentUuid": id, "message": reply}),
        ]
    };
    let start = [turn("a", None), turn("b", Some("a-reply")), turn("c", Some("b-reply"))].concat();
    for (parent, kept) in [
        (Some("c-reply"), &["a", "b", "c", "d"][..]),
        (Some("a-reply"), &["a", "d"]),
        (Some("in another file"), &["a", "b", "c", "d"]),
        (None, &["d"]),
    ] {
        assert_eq!(users_words(&read(&[&start[..], &turn("d", parent)].concat())), kept);
    }

    let event = |payload| json!({"type": "event_msg", "payload": payload});
    let says = |words: &str| event(json!({"type": "user_message", "message": words}));
    let codex = [
        says("a"),
        says("b"),
        event(json!({"type": "thread_rolled_back", "num_turns": 1})),
        says("# Context from my IDE setup:\n\nSelected.\n\n## My request:\nc\n"),
    ];
    assert_eq!(users_words(&read(&codex)), ["a", "c"]);
}

#[test]
fn a_tag_that_is_only_named_stays_in_the_users_words() {
    let words = "strip the <system-reminder> tags, and <b>keep</b> these";
    assert_eq!(injected::users_part(words), Some((Voice::Prompt, words.to_owned())));
}

#[test]
fn a_secret_in_a_sentence_goes_and_talk_of_secrets_stays() {
    assert_eq!(
        redact("the password for staging is hunter22x."),
        "the password for staging is [redacted]."
    );
    for words in
        ["the token is invalid", "password validation is missing", "the token limit is 200000"]
    {
        assert_eq!(redact(words), words);
    }
}

#[test]
fn a_slow_check_of_codex_ends_with_the_last_call_that_polls_it() {
    let item = |payload: serde_json::Value| json!({"type": "response_item", "payload": payload});
    let script = |id: &str, input: &str| {
        item(json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": input}))
    };
    let answer = |id: &str, output: &str| {
        item(json!({"type": "custom_tool_call_output", "call_id": id, "output": output}))
    };
    let done = |result: &str| format!("Script completed\nOutput:\n{{\"chunk_id\":\"a\",{result}}}");
    let records = [
        script("a", r#"text(await tools.exec_command({cmd: "npm run lint", workdir: "/shop"}))"#),
        answer("a", "Script running with cell ID 4\n"),
        item(
            json!({"type": "function_call", "name": "wait", "call_id": "b", "arguments": r#"{"cell_id":"4"}"#}),
        ),
        answer("b", &done(r#""session_id":77,"output":"first half""#)),
        script("c", "text(await tools.write_stdin({session_id: 77}))"),
        answer("c", &done(r#""exit_code":1,"output":"second half""#)),
    ];
    assert!(read(&records[..4]).steps.is_empty());
    let [WorkStep::Check(run)] = &read(&records).steps[..] else { panic!() };
    assert_eq!((&run.checks[0][..], run.folder.as_deref()), ("npm run lint", Some("/shop")));
    assert!(
        run.has_failed
            && run.output.contains("first half\n")
            && run.output.contains("second half\n")
    );
}
