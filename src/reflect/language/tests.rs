use proptest::prelude::*;

use super::prose;
use super::standing::{self, StandingOrder};
use super::turns::turns;
use crate::transcript::{Message, Transcript, Voice};

/// Whether the order, which is in the first prompt, is offered at the end.
fn stands(order: &str, prompts: &[&str]) -> bool {
    let message =
        |(text, line): (&&str, _)| Message { text: text.to_string(), line, ..Message::default() };
    let messages = prompts.iter().zip(1..).map(message).collect();
    let transcript = Transcript { messages, ..Transcript::default() };
    standing::in_turn(&turns(&transcript), 0, order) == StandingOrder::Likely
}

#[test]
fn an_order_that_is_quoted_or_limited_does_not_stand() {
    let order = "Never run the migrations.";
    for (before, after, is_standing) in [
        ("Add the page. ", "", true),
        (
            "A few rules:
- ",
            "",
            true,
        ),
        (
            "Translate into French:
",
            "",
            false,
        ),
        (
            "Review this line of the old guide, I think it is wrong.
",
            "",
            false,
        ),
        ("The guide has \"Take care. ", " Ask first.\"", false),
        ("Got this from the ticket\n\n", "", false),
        ("Change the tooltip to this.\n", "", false),
        ("", " Not until I have the backup.", false),
    ] {
        assert_eq!(
            stands(order, &[&format!("{before}{order}{after}")]),
            is_standing,
            "{before}{after}"
        );
    }
}

#[test]
fn an_order_goes_when_it_is_taken_back_or_reversed_and_outlasts_an_exception() {
    for (order, later, is_standing) in [
        ("Always use pnpm.", "From now on use yarn instead of pnpm.", false),
        ("Always use pnpm.", "Forget the pnpm rule.", false),
        ("Always use tabs for indentation.", "Always use spaces for indentation.", false),
        ("Always squash merges.", "Don't squash merges anymore.", false),
        ("Never push to main.", "From now on push to main.", false),
        ("Never push to main.", "Push to main this time.", true),
        ("Never push to main.", "Push to main.", true),
        ("Never push to main.", "Don't push to main anymore.", true),
        ("Always use pnpm, not npm.", "Always use pnpm.", true),
        ("Always run tests before committing.", "Always run the linter before committing.", true),
        ("Always run tests before committing.", "Never commit without running tests.", true),
        ("Always run tests before committing.", "The tests no longer run.", true),
        ("Always squash merges.", "Scratch that.", true),
        ("Never push to main.", "You can push to main now, I removed that rule.", false),
        ("I prefer single quotes.", "Actually I prefer double quotes.", false),
        ("Always use tabs.", "Always use spaces.", false),
        ("Always use pnpm.", "Whenever you publish, don't use pnpm.", true),
        ("Always run the tests.", "Next time, don't run the tests.", true),
        (
            "Always add a changelog entry.",
            "When you fix a typo, never add a changelog entry.",
            true,
        ),
        ("Always use tabs.", "Always use spaces in YAML.", true),
    ] {
        assert_eq!(
            stands(order, &[order, "Add the loans page.", later]),
            is_standing,
            "{order} {later}"
        );
    }
    assert!(!stands("Always squash merges.", &["Always squash merges.", "Scratch that."]));
}

#[test]
fn an_always_about_what_is_being_built_is_no_standing_order() {
    for (question, prompt, order, is_standing) in [
        ("Which do you prefer?", "", "Always require the buyer's address.", false),
        ("Which do you prefer?", "", "Always run the slow tests.", true),
        ("Which do you prefer?", "", "From now on use Decimal for money.", true),
        ("Done.", "", "Always use Decimal for money.", true),
        ("Done.", "", "Always show the total.", false),
        ("Done.", "", "Always show the diff first.", true),
        ("Done.", "", "I prefer truncation.", false),
        ("Done.", "", "I prefer early returns over nesting.", true),
        (
            "Done.",
            "Fix the login. It is in auth. Add a page. ",
            "Never touch the migrations.",
            true,
        ),
        ("Done.", "Add a tab. List loans. Sort by date. ", "Always round the fee up.", false),
        ("Done.", "Add a tab. List loans. Sort by date. ", "Always use Decimal for money.", true),
        ("Done.", "Keep one cart total in the session. ", "Never store a cart total twice.", false),
        ("Done.", "You stored a cart total again. ", "Never store a cart total twice.", true),
    ] {
        let agent = Message { text: question.into(), voice: Voice::Agent, ..Message::default() };
        let user = Message { text: format!("{prompt}{order}"), line: 2, ..Message::default() };
        let transcript = Transcript { messages: vec![agent, user], ..Transcript::default() };
        let standing = standing::in_turn(&turns(&transcript), 0, order);
        assert_eq!(standing == StandingOrder::Likely, is_standing, "{question} {prompt}{order}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_quote_is_verbatim_and_a_cut_text_fits(text in r"(no |é|日本。|\. |\n|```|- |\?|word ){0,200}", limit in 8..200_usize) {
        for sentence in prose::sentences(&text) {
            prop_assert!(text.contains(&prose::quote_of(sentence)) && !sentence.contains('\n'));
        }
        prop_assert!(prose::ends(&text, limit).len() <= limit);
    }
}

#[test]
fn pasted_logs_and_code_are_not_the_users_sentences() {
    let message = "This fails again, e.g. on CI. Why?\n```\nnever do this\n```\n$ make\nerror: never mind\nsrc/a.rs:3: always";
    assert_eq!(prose::sentences(message), ["This fails again, e.g. on CI.", "Why?"]);
}

#[test]
fn only_a_general_unhedged_order_is_offered() {
    for sure in [
        "Always use pnpm in this repo.",
        "Please never push directly to main.",
        "No, always pass the locale to formatters",
        "Going forward, write commit subjects in the imperative.",
        "From now on always run the linter before you commit.",
        "Always wait until I have merged before you open the next pull request.",
        "Never commit the notes file, I said.",
        "In future, ask before deleting branches.",
        "In general, prefer tables to long lists.",
        "Please use pnpm in this repo, not npm.",
        "In this project we use tabs.",
        "Stop adding emojis to the changelog.",
        "Whenever you touch the schema, regenerate the types.",
        "When editing the installer, always bump its version.",
        "Next time, check the existing helpers.",
        "Make sure you always update the changelog.",
        "Ask me before installing any dependency.",
    ] {
        assert_eq!(standing::of_sentence(sure), StandingOrder::Likely, "{sure}");
    }
    for doubtful in [
        "You always forget the changelog entry.",
        "We never tested the retry path.",
        "Never seen such an error message.",
        "Always do that.",
        "We always get a timeout on the staging database.",
        "I am going forward with the Redis cache plan.",
        "The vendor wrote: from now on all invoices go to the new account.",
        "Always skip the slow tests until the demo on Friday.",
        "Maybe always squash merges from now on",
        "In future, we can add more examples to the prompt.",
        "Add a test for refunds so that they keep working going forward.",
        "I prefer the cheaper plan.",
        "I prefer we rename the table first.",
        "I prefer these pages to be short.",
        "Tell the bot that it will own the queue from now on.",
        "We only use Postgres for this, so drop the other driver.",
        "In general, we should start with the cart.",
        "Always the same error.",
        "Whenever I click save the page goes blank.",
        "Every time you save, the page goes blank.",
        "Next time it fails we should look at the log.",
        "Stop the staging server.",
        "Every time you run the tests, Docker crashes.",
        "Next time a user logs in, send the welcome email.",
        "In the future, I'd like to add refunds.",
        "For future reference: the table is in the templates folder.",
        "Please remember that for your instructions.",
    ] {
        assert_ne!(standing::of_sentence(doubtful), StandingOrder::Likely, "{doubtful}");
    }
}
