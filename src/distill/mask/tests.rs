use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const CITATION: &str = " [3e9963a..a850dbb] (cycle 3, fix-instruction T201)";

fn mask(committed: &str, uncommitted: &str) -> Mask {
    let mut mask = Mask::default();
    mask.committed.add(committed);
    uncommitted.lines().for_each(|line| mask.note_line(line));
    mask
}

#[test]
fn code_keeps_its_names_and_loses_its_values() {
    for (code, expected) in [
        (r#"print("pulling", name)"#, r#"print("…", name)"#),
        ("log.info(total);", "log.info(total);"),
        (r#"password: str = "swordfish""#, r#"password: str = "…""#),
        (r#"token = os.environ["TOKEN"]"#, r#"token = os.environ["…"]"#),
        ("if count == None:", "if count == None:"),
        ("if count is None:", "if count is None:"),
        ("import subprocess", "import subprocess"),
        (r#"cp "$source" $target"#, r#"cp "$source" $target"#),
        ("fn first(text: &'a str)", "fn first(text: &'a str)"),
        ("fetch(url).unwrap()", "fetch(url).unwrap()"),
        ("echo DEBUG", "echo DEBUG"),
        ("echo SWORDFISH | login", "echo …"),
        ("Vec<File>", "Vec<File>"),
        ("unlock(482913)", "unlock(…)"),
        ("DB_PASS=sword(fish)", "DB_PASS=…"),
        ("password: correct horse battery", "password: …"),
        ("connect() # the password is swordfish", "connect() # …"),
        ("url = pg://admin:swordfish@db/app", "url = pg://…"),
        (r#"key = "cut sword…"#, r#"key = "…"#),
        (r#"…sword fish", timeout)"#, r#"…"…"#),
    ] {
        assert_eq!(MaskedCode::of(code, &Committed::default()).text, expected);
    }
}

#[test]
fn what_is_committed_stays() {
    let bullet =
        format!("- T201 `print` found: `print(\"a b c\", 4096)` → `say(\"hello\")`{CITATION}");
    let masked = mask("say(\"hello\")\nsize = 4096", "").bullet(&bullet);
    assert_eq!(masked, bullet.replace("a b c", "…"));
}

#[test]
fn a_message_loses_a_value_that_it_repeats_bare() {
    let bullet = "- found password swordfish in settings: don't use Swordfish (cycle 1, fix-instruction found password swordfish)";
    let masked = mask("", "password: swordfish").bullet(bullet);
    let expected =
        "- found password … in settings: don't use … (cycle 1, fix-instruction found password … ";
    assert!(masked.starts_with(expected), "{masked}");
}

#[test]
fn two_keys_that_are_masked_alike_stay_two() {
    let keys = [1, 2].map(|cycle| {
        let bullet =
            format!("- weak: change it (cycle {cycle}, fix-instruction weak Zq7a9K{cycle})");
        mask("", "").bullet(&bullet).rsplit_once("fix-instruction").unwrap().1.to_owned()
    });
    assert_ne!(keys[0], keys[1]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn no_value_gets_through_wherever_it_stands(secret in "zq[a-z]{6,12}|Zq[a-zA-Z0-9]{8,30}|[0-9]{8}") {
        for line in [
            "password = \"@\"", "password := '@'", "auth(`@`)", "PASS=@", "pass: @", "pass = @", "@",
            "mysql --password @", "<pass>@</pass>", "go() // was @", "x = \"a\\\"@\"", "- @",
            "{\"pass\": \"@\"}", "s = \"\"\"@\"\"\"", "curl -u admin:@ host", "ENV PASS @",
        ] {
            let line = line.replace('@', &secret);
            let quoted = if line.contains('`') { format!("`` {line} ``") } else { format!("`{line}`") };
            let bullet = format!("- bad value {secret}: remove {quoted} (cycle 1, fix-instruction {secret})");
            for mask in [mask("", &line), mask("", "")] {
                let masked = mask.bullet(&bullet);
                prop_assert!(!masked.contains(&secret), "{masked}");
            }
        }
    }

    #[test]
    fn any_text_can_be_masked(text in r#"[a-zé0-9 =:"'`‘’“()\[\]#/\\@$…]{0,40}"#) {
        let masked = mask("", &text).bullet(&format!("- {text}{CITATION}"));
        prop_assert!(masked.ends_with(CITATION), "{masked}");
    }
}
