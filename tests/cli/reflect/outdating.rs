//! A lesson leaves, or says less, once it is no longer true.

use super::remembering::{LINT_FAILS, conversation, prints_and_mends};
use super::*;
use crate::linted::{self, APP};

fn reflect_years_later(repo: &Sandbox, chat: &Chat) {
    let text = chat.text().replace(NOON, "2030-01-01T12:00:00Z");
    reflect(repo, &[&repo.write_outside("later.jsonl", text)]);
}

#[test]
fn an_obstacle_with_no_cure_is_told_until_its_command_passes_again() {
    let repo = project();
    let missing = "sh: vitest: command not found";
    let blocked = ["a", "b"].map(|id| {
        conversation(&repo, id)
            .call("Bash", json!({"command": "npm test"}), missing, true)
            .save(&repo)
    });
    let reflect_on_all = || blocked.iter().for_each(|path| drop(reflect(&repo, &[path])));
    reflect_on_all();
    repo.yoke(["brief"]).success().says("missing program `vitest`");
    reflect_years_later(&repo, &conversation(&repo, "c").shell("npm test", ""));
    reflect_on_all();
    assert_eq!(linted::lessons(&repo), [Value::Null; 0]);
}

#[test]
fn a_fix_that_a_later_conversation_reverts_is_no_longer_taught() {
    for (year, new, is_taught) in [
        ("2030", "print(total);", false),
        ("2030", "show(total);", true),
        ("2001", "print(total);", true),
    ] {
        let repo = linted::project();
        let mends = prints_and_mends(conversation(&repo, "a")).save(&repo);
        reflect(&repo, &[&mends]);
        let edit = json!({"file_path": repo.dir.join(APP), "old_string": "log.info(total);", "new_string": new});
        let other = conversation(&repo, "b").call("Edit", edit, "ok", false).text();
        let time = format!("{year}-01-01T12:00:00Z");
        reflect(&repo, &[&repo.write_outside("b.jsonl", other.replace(NOON, &time))]);
        reflect(&repo, &[&mends]);
        let brief = repo.yoke(["brief"]).success().stdout.clone();
        assert_eq!(brief.contains("log.info"), is_taught, "{year} {new}: {brief}");
    }
}

#[test]
fn a_lint_that_the_project_switches_off_leaves_the_brief() {
    let repo = linted::project();
    reflect(&repo, &[&prints_and_mends(conversation(&repo, "a")).save(&repo)]);
    for (settings, count) in [
        (json!({"rules": {"no-print": "error"}}), 1),
        (json!({"overrides": [{"files": ["tools/**"], "rules": {"no-print": "off"}}]}), 1),
        (json!({"rules": {"no-print": "off", "plugin/no-print": "error"}}), 1),
        (json!({"rules": {"no-print": "off"}}), 0),
    ] {
        repo.write(".eslintrc.json", settings.to_string());
        assert_eq!(linted::lessons(&repo).len(), count, "{settings}");
    }
    repo.write("src/.eslintrc.json", json!({"rules": {"no-print": "error"}}).to_string());
    assert_eq!(linted::lessons(&repo).len(), 1);
}

#[test]
fn a_lint_is_no_longer_called_unfixed_once_its_command_passes_or_its_file_is_edited() {
    for (command, file, is_unfixed) in
        [("./lint.sh", "src/b.js", false), ("npm test", APP, false), ("npm test", "src/b.js", true)]
    {
        let repo = linted::project();
        let leave_it = ["a", "b"].map(|id| {
            let fails = json!({"command": "./lint.sh"});
            conversation(&repo, id).call("Bash", fails, LINT_FAILS, true).save(&repo)
        });
        let reflect_on_both = || leave_it.iter().for_each(|path| drop(reflect(&repo, &[path])));
        reflect_on_both();
        let later = conversation(&repo, "c").write(file, "start();").shell(command, "");
        reflect_years_later(&repo, &later);
        reflect_on_both();
        let brief = repo.yoke(["brief"]).success().stdout.clone();
        assert_eq!(brief.contains("unfixed"), is_unfixed, "{command} {file}: {brief}");
    }
}

#[test]
fn a_lint_is_no_longer_called_unfixed_once_a_conversation_meets_it_and_sees_to_it() {
    let repo = linted::project();
    let meets_it = |id| {
        conversation(&repo, id).call("Bash", json!({"command": "./lint.sh"}), LINT_FAILS, true)
    };
    for id in ["a", "b"] {
        reflect(&repo, &[&meets_it(id).save(&repo)]);
    }
    reflect_years_later(&repo, &meets_it("c").shell("./lint.sh --fix", ""));
    repo.yoke(["brief"]).success().says("Also seen: no-print");
}

#[test]
fn a_way_round_a_missing_program_leaves_once_the_program_is_found_unaided() {
    let by_its_path = "/opt/go/bin/go build ./...";
    let fails_otherwise = "# shop\nshop/a.go:1:1: bad\nshop/a.go:2:1: bad\nshop/a.go:3:1: bad\nshop/a.go:4:1: bad\nFAIL";
    for (command, output, is_told) in [
        ("go build ./...", "", false),
        ("go build ./... 2>&1 | tail", fails_otherwise, false),
        (by_its_path, "", true),
        ("export PATH=/opt/go/bin; go build ./...", "", true),
    ] {
        let repo = project();
        for id in ["a", "b"] {
            let chat = conversation(&repo, id)
                .call(
                    "Bash",
                    json!({"command": "go build ./..."}),
                    "sh: go: command not found",
                    true,
                )
                .shell(by_its_path, "");
            reflect(&repo, &[&chat.save(&repo)]);
        }
        repo.yoke(["brief"]).success().says("worked instead");
        reflect_years_later(&repo, &conversation(&repo, "c").shell(command, output));
        assert_eq!(linted::lessons(&repo).len(), usize::from(is_told), "{command}");
    }
}
