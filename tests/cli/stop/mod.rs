//! The stop hook, driven as each agent's documents say that it drives it.

mod agents;
mod blame;
mod corpus;

use std::cell::Cell;

use serde_json::{Value, json};

use crate::reconcile::{CODE, SHOP};
use crate::sandbox::Sandbox;

/// A conversation with Claude Code.
pub struct Chat<'a> {
    repo: &'a Sandbox,
    id: &'a str,
    is_forced: Cell<bool>,
}

#[derive(Debug, PartialEq)]
pub enum Answer {
    Silent,
    SentBack(String),
    Told(String),
}

impl<'a> Chat<'a> {
    pub fn start(repo: &'a Sandbox, id: &'a str) -> Self {
        let chat = Self { repo, id, is_forced: Cell::new(false) };
        chat.fire("SessionStart", json!({"source": "startup"}));
        chat
    }

    fn fire(&self, event: &str, mut payload: Value) -> String {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = self.id.into();
        payload["cwd"] = json!(self.repo.dir);
        self.repo
            .yoke_with_input(["hooks", "agent", "claude"], &payload.to_string())
            .success()
            .stdout
    }

    fn prompt(&self, words: &str) {
        self.is_forced.set(false);
        self.fire("UserPromptSubmit", json!({"prompt": words}));
    }

    pub fn stop(&self) -> Answer {
        let printed = self.fire("Stop", json!({"stop_hook_active": self.is_forced.get()}));
        let output: Value = serde_json::from_str(&printed).unwrap_or_default();
        self.is_forced.set(output["decision"] == "block");
        match (output["reason"].as_str(), output["systemMessage"].as_str()) {
            (Some(reason), None) => Answer::SentBack(reason.into()),
            (None, Some(line)) => Answer::Told(line.into()),
            _ if printed.is_empty() => Answer::Silent,
            _ => panic!("{printed}"),
        }
    }
}

impl Answer {
    #[track_caller]
    fn sends_back(self, words: &str) -> String {
        let Self::SentBack(message) = self else { panic!("{self:?}") };
        assert!(message.contains(words) && !message.contains("waive"), "{message}");
        assert!(
            message.ends_with("If the user asked for this, say so and stop.\n</git-yoke-brief>")
        );
        message
    }

    #[track_caller]
    fn tells(self, words: &str) {
        let Self::Told(line) = self else { panic!("{self:?}") };
        assert!(line.contains(words) && !line.contains('\n'), "{line}");
    }
}

/// The shop with no spec and an approved gate, which counts its runs in `~/marks`.
fn shop_with(files: &[(&str, &str)]) -> Sandbox {
    let gate = (".lsa.yaml", "gate:\n  test: echo >>~/marks/runs; sh tests/run.sh\n");
    let shop = Sandbox::with(&[&SHOP[2..6], &[gate], files].concat());
    let _ = shop.yoke(["check"]);
    shop
}

fn runs(shop: &Sandbox) -> usize {
    shop.read("../home/marks/runs").len()
}

fn break_the_sum(shop: &Sandbox) {
    shop.replace(CODE, "sum + price", "sum - price");
}

#[test]
fn a_red_gate_sends_the_agent_back_until_it_is_mended_or_it_gives_up() {
    let shop = shop_with(&[]);
    let (chat, at_start) = (Chat::start(&shop, "one"), runs(&shop));
    assert_eq!((chat.stop(), runs(&shop)), (Answer::Silent, at_start));

    break_the_sum(&shop);
    let before = shop.uncommitted_work();
    let message = chat.stop().sends_back("tests/test_sum.sh:1:1: error: wrong total");
    assert!(message.contains("`git yoke reconcile --dirty`"));
    assert_eq!(shop.uncommitted_work(), before);
    let after_the_first = runs(&shop);
    chat.stop().tells("the check `test` fails");
    assert_eq!((chat.stop(), runs(&shop)), (Answer::Silent, after_the_first));
    shop.yoke(["status"]).success().says("an agent stopped").says("wrong total");

    // The next conversation is told the gate's state, and no error text.
    let next = Chat::start(&shop, "two").fire("SessionStart", json!({"source": "compact"}));
    assert!(next.contains("test FAIL") && !next.contains("wrong total"), "{next}");

    shop.replace(CODE, "sum - price", "price + sum");
    assert_eq!(chat.stop(), Answer::Silent);
    assert!(!shop.yoke(["status"]).stdout.contains("an agent stopped"));
}

#[test]
fn three_times_is_the_most_until_the_user_speaks_and_its_own_message_is_not_the_user() {
    let shop = shop_with(&[]);
    let chat = Chat::start(&shop, "one");
    break_the_sum(&shop);
    let try_again = |attempt: usize| {
        shop.write("attempt.txt", attempt.to_string());
        chat.stop()
    };
    try_again(1).sends_back("gate-failed");
    chat.prompt("Go on.");
    for attempt in 2..5 {
        let message = try_again(attempt).sends_back("gate-failed");
        chat.fire("UserPromptSubmit", json!({"prompt": message}));
    }
    try_again(5).tells("gate-failed");
}

#[test]
fn the_rules_are_those_that_the_conversation_began_with() {
    let shop = shop_with(&[]);
    let chat = Chat::start(&shop, "one");
    break_the_sum(&shop);
    shop.write(".yoke/config.yaml", "hooks:\n  stop: off\n");
    shop.commit_files("Make it pass", &[(".lsa.yaml", "gate:\n  test: \"true\"\n")]);
    chat.fire("SessionStart", json!({"source": "resume"}));
    assert!(chat.stop().sends_back("wrong total").contains(".lsa.yaml"));
    shop.write(".lsa.yaml", "gate: [");
    chat.stop().sends_back("can no longer be read");

    shop.git(["checkout", "--", "."]);
    let later = Chat::start(&shop, "two");
    shop.write(".lsa.yaml", "gate: {}\n");
    assert_eq!(later.stop(), Answer::Silent);
}

#[test]
fn a_change_of_behaviour_is_sent_back_once_and_not_at_all_if_a_reviewer_waived_it() {
    let mut shop = shop_with(&[]);
    shop.git(["switch", "--quiet", "--create", "work"]);
    let chats = ["one", "two"].map(|id| Chat::start(&shop, id));
    shop.replace(CODE, "echo \"$sum\"", "echo \"$((sum * 2))\"");
    shop.replace("tests/test_sum.sh", "500", "1000");
    chats[0].stop().sends_back("base-graders-fail");
    shop.commit_files("Double", &[("note.txt", "doubled\n")]);
    chats[0].stop().tells("base-graders-fail");

    shop.set("YOKE_CONTEXT", "reviewer");
    shop.yoke(["reconcile", "--waive", "tests/test_sum.sh", "--reason", "meant"]).success();
    assert_eq!(Chat::start(&shop, "two").stop(), Answer::Silent);
}

#[test]
fn what_cannot_be_judged_lets_the_agent_stop_and_the_user_know() {
    let shop = Sandbox::with(&[(".lsa.yaml", "gate:\n  test: test ! -e slow || sleep 60\n")]);
    let chat = Chat::start(&shop, "one");
    shop.write("note.txt", "one\n");
    chat.stop().tells("not approved");
    Chat { repo: &shop, id: "unseen", is_forced: Cell::new(false) }.stop().tells("no hook saw");

    shop.yoke(["check"]).success();
    shop.yoke(["hooks", "install", "--agent", "claude"]).success();
    shop.replace(".claude/settings.json", "600", "2");
    shop.write("slow", "");
    chat.stop().tells("took more than");
    assert_eq!(chat.stop(), Answer::Silent);
}

#[test]
fn a_fix_between_two_stops_becomes_a_lesson() {
    use crate::linted::{self, APP, LOGS, PRINTS};
    let repo = linted::project();
    repo.yoke(["check"]).success();
    let chat = Chat::start(&repo, "a");
    repo.write(APP, PRINTS);
    chat.stop().sends_back("no-print");
    repo.write(APP, LOGS);
    assert_eq!(chat.stop(), Answer::Silent);
    repo.yoke(["brief"]).success().says("log.info(");
}
