//! Did the fix work? The test must fail before it and pass after it, and the gate must still pass.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::guidance::NewRule;
use super::{Rules, Score, command_of, could_not_run, guidance, repeat};
use crate::check::{Check, CheckResult, Runner, Target};
use crate::error::bail_with_hint;
use crate::evidence::{Action, ErrorClass, RegressionCase};
use crate::feedback::{Pattern, Stage, advice};
use crate::git::{CommitId, Repo};
use crate::lang::paths::Role;
use crate::lesson::LessonId;
use crate::model::Model;
use crate::review::observed::inline_tests::{self, EditedTest};
use crate::sensor::Status;
use crate::snapshot::Contents;
use crate::trial::TestCommand;

pub struct Plan {
    test: Test,
    pub before: CommitId,
    pub after: CommitId,
    pub runs: u32,
    rules: Rules,
    /// The failure that the test was taken from.
    origin: Option<RegressionCase>,
    /// The commit on which the test must fail.
    without_change: CommitId,
    /// What speaks against it before anything is run.
    objections: Vec<String>,
}

enum Test {
    /// The first of these that fails without the change.
    Commands(Vec<TestCommand>),
    /// A rule that the change adds, and that refuses the mistake as it was made.
    Rule(LessonId),
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Measurement {
    /// The name of the regression test.
    pub test: String,
    /// It must fail here.
    pub before: Score,
    /// It must pass here.
    pub after: Score,
    /// The gate after the change.
    pub gate: Vec<CheckResult>,
    /// Why it is not verified. Empty if it is.
    pub objections: Vec<String>,
}

/// The commits before and after the change that was typed, or else of the one that ends at `HEAD`.
pub fn ends_of_change(
    repo: &Repo,
    pattern: &Pattern,
    typed: Option<&str>,
) -> Result<(CommitId, CommitId)> {
    let (contents, revision) = (Contents::new(repo), typed.unwrap_or("HEAD"));
    let (mut before, after) = match repo.parse_range(revision)? {
        Some(range) => (Some(range.base), range.tip),
        None => {
            let after = contents.peel(repo.resolve(revision)?)?;
            (repo.commit(after)?.parents.first().copied(), after)
        }
    };
    if typed.is_none() {
        // The fix of one failure is already there when a proposal is made, and is not its change.
        let accepted = pattern.steps.iter().rfind(|step| step.action == Action::Accepted);
        if accepted.is_some_and(|step| repo.is_ancestor(after, step.commit)) {
            let named = advice::command("implement", &[&pattern.name], "RANGE");
            bail_with_hint!(
                "nothing was committed since the proposal was accepted",
                "commit the change, or name an earlier one with `{named}`"
            );
        }
        let start =
            accepted.map(|step| step.commit).filter(|&start| repo.is_ancestor(start, after));
        before = start.or(before);
    }
    match before.filter(|&before| before != after) {
        Some(before) => Ok((before, after)),
        None => bail_with_hint!(
            "there is no change in {revision} to measure",
            "name it as a range such as `main..HEAD`"
        ),
    }
}

/// Where the mistake was made again by someone who had the change.
fn recurrence(repo: &Repo, pattern: &Pattern, after: CommitId) -> Option<String> {
    let is_implemented = |action: &Action| matches!(action, Action::Implemented { .. });
    let implemented = pattern.steps.iter().rfind(|step| is_implemented(&step.action));
    let implemented = implemented.map_or_else(jiff::Timestamp::now, |step| step.time);
    let mut later = pattern.confirmed().filter(|seen| seen.is_in_commit || seen.time > implemented);
    later.find(|seen| repo.is_ancestor(after, seen.commit)).map(|seen| seen.context.to_string())
}

/// Where nobody named a test: a rule that the change adds, or else the tests that it brings.
fn test_in_change(
    repo: &Repo,
    pattern: &Pattern,
    rules: &Rules,
    new_rules: &[NewRule],
    before: CommitId,
) -> Result<Test> {
    if let Some(rule) = new_rules.iter().find(|rule| rule.refuses_it) {
        return Ok(Test::Rule(rule.id.clone()));
    }
    let changes = repo.changes(repo.commit(before)?.tree, repo.commit(rules.commit)?.tree)?;
    if changes
        .iter()
        .any(|change| change.new.is_some() && crate::lang::paths::is_test(&change.path))
    {
        let checks = rules.gate.checks.iter().map(command_of).collect::<Result<Vec<_>>>()?;
        return Ok(Test::Commands(checks.into_iter().flatten().collect()));
    }
    if pattern.proposal.remedy.test_gap.is_some() {
        return Err(pattern.refusal("verified with a gap in place of a test"));
    }
    let with_rule = advice::command("fix", &[&pattern.name], "--forbid REGEX");
    bail_with_hint!(
        "the change brings no test, and no rule that refuses the mistake, so nothing can fail without it",
        "commit a test, give one with --command, or add a rule with `{with_rule}`"
    )
}

impl Plan {
    /// `command` was typed just now. Nothing that a record holds is run as a command.
    pub fn new(
        repo: &Repo,
        pattern: &Pattern,
        command: Option<&str>,
        runs: Option<u32>,
    ) -> Result<Self> {
        let (before, after) = match pattern.stage {
            Stage::Implemented { before, after } => (before, after),
            Stage::Accepted => ends_of_change(repo, pattern, None)?,
            _ => return Err(pattern.refusal("verified")),
        };
        if let Some(gone) = [before, after].into_iter().find(|&commit| !repo.has_commit(commit)) {
            let (gone, again) =
                (gone.short(), advice::command("implement", &[&pattern.name], "RANGE"));
            bail_with_hint!(
                "this clone has no commit {gone}",
                "fetch it, or name the change with `{again}`"
            );
        }
        let rules = Rules::of(repo, after)?;
        let new_rules = guidance::new_rules(repo, pattern, before, after)?;
        let (test, origin) = match (command, &pattern.proposal.remedy.regression_test) {
            (Some(command), _) => {
                let typed = TestCommand::of_check(&crate::text::tidy(command, 100), command);
                (Test::Commands(vec![typed]), None)
            }
            (None, Some(test)) => {
                (Test::Commands(vec![rules.case(repo, &test.id)?]), test.case.clone())
            }
            (None, None) => (test_in_change(repo, pattern, &rules, &new_rules, before)?, None),
        };
        let has_checks = rules.gate.checks.iter().any(|check| check.command().is_some());
        if !has_checks && matches!(test, Test::Commands(_)) {
            let after = after.short();
            bail_with_hint!(
                "{after} has no checks, so nothing can show that the rest still works",
                "add some with `git yoke init --commit`, and name a change that ends after that"
            );
        }
        let (mut without_change, mut objections) = (before, Vec::new());
        if let Some(origin) = &origin
            && pattern.has_derived_change()
        {
            // A lesson changes no code, so its test is the mistake as it was made without it.
            if guidance::tells_of(repo, pattern, before, after)? {
                without_change = origin.failing;
            } else {
                objections.push(
                    "the change does not add the proposed lesson to the agents' instructions"
                        .to_owned(),
                );
            }
        }
        if let Some(idle) = new_rules.first()
            && new_rules.iter().all(|rule| !rule.refuses_it)
        {
            objections.push(format!("the rule {} does not tell the mistake from its fix", idle.id));
        }
        if let Some(context) = recurrence(repo, pattern, after) {
            objections.push(format!("it happened again with the change, in {context}"));
        }
        let runs = runs.unwrap_or(rules.config.grading.runs);
        Ok(Self { test, before, after, runs, rules, origin, without_change, objections })
    }

    /// The test, in words.
    pub fn describe(&self) -> String {
        match &self.test {
            Test::Commands(cases) => crate::text::list(cases.iter().map(|case| &case.command)),
            Test::Rule(id) => format!("the rule {id}"),
        }
    }

    /// The test's name, and its scores without the change and with it.
    fn scores(&self, repo: &Repo, runner: &mut Runner<'_>) -> Result<(String, Score, Score)> {
        let Test::Commands(cases) = &self.test else {
            let score = |passed| Score { passed, runs: 1, ..Score::default() };
            return Ok((self.describe(), score(0), score(1)));
        };
        let mut chosen = None;
        for case in cases {
            let old_code = self.old_code_with_new_test(repo, case)?;
            let before = repeat(runner, &self.rules, old_code, case, self.runs)?;
            let fails = before.passed == 0;
            chosen = Some((case, before));
            if fails {
                break;
            }
        }
        let (case, before) = chosen.context("there is no test to run")?;
        let after = repeat(runner, &self.rules, self.after, case, self.runs)?;
        // A test that was never there to fail shows nothing.
        if let Some(reason) = after.absence.as_ref().or(before.absence.as_ref()) {
            return could_not_run(&case.name, reason);
        }
        Ok((case.name.clone(), before, after))
    }

    pub fn run(&self, repo: &Repo, runner: &mut Runner<'_>) -> Result<Measurement> {
        let (test, before, after) = self.scores(repo, runner)?;
        let mut gate = Vec::new();
        for check in self.gate(repo)? {
            let result =
                runner.run(&Target::trial(self.after), &check, &self.rules.gate.settings)?;
            if result.outcome.status == Status::Skip {
                let reason = result.outcome.reason.unwrap_or_default();
                return could_not_run(&check.name, &reason);
            }
            gate.push(result);
        }
        let key = self.origin.as_ref().and_then(|origin| origin.error_key.as_deref());
        let edited = inline_tests::edited_between(repo, self.before, self.after)?;
        let mut objections = objections(&before, &after, key, &edited, &gate);
        objections.extend(self.objections.iter().cloned());
        Ok(Measurement { test, before, after, gate, objections })
    }

    /// A test that came with the change must be there to fail, and one that it blunted must not.
    fn old_code_with_new_test(&self, repo: &Repo, case: &TestCommand) -> Result<CommitId> {
        // A linter judges test files too, so for it they are code.
        let runs_tests = self.origin.as_ref().is_none_or(|origin| {
            matches!(origin.error_class, ErrorClass::Assertion | ErrorClass::Exception)
        });
        // The guards to put back are those of after the change.
        let guards =
            self.rules.guards_changed_in(repo, self.without_change, Some(&case.command))?;
        guards.put_back(repo, self.without_change, |guard| match guard.role {
            Role::Runner => true,
            Role::Test | Role::Steps => runs_tests,
            Role::Doubtful => guard.new.is_none(),
        })
    }

    /// The checks after the change, and any that it removed or rewrote.
    fn gate(&self, repo: &Repo) -> Result<Vec<Check>> {
        let mut checks = self.rules.gate.checks.clone();
        let old = Rules::of(repo, self.before).map(|rules| rules.gate.checks).unwrap_or_default();
        for mut check in old.into_iter().filter(|check| check.command().is_some()) {
            if checks.iter().all(|new| new.action != check.action) {
                check.name = format!("{} (as it was)", check.name);
                checks.push(check);
            }
        }
        let has_model = Model::configured(&|key| repo.setting(key))?.is_some();
        checks.retain(|check| has_model || !check.needs_model());
        Ok(checks)
    }
}

fn objections(
    before: &Score,
    after: &Score,
    key: Option<&str>,
    edited: &[EditedTest],
    gate: &[CheckResult],
) -> Vec<String> {
    let mut found = Vec::new();
    if before.passed > 0 {
        found.push(format!("the test passes before the change too ({before})"));
    } else if let Some(key) = key.filter(|&key| !before.steady_errors.contains(key)) {
        found.push(format!("before the change the test fails, but not with {key}"));
    }
    if !after.always_passes() {
        found.push(format!("the test does not always pass after the change ({after})"));
    } else if let Some(loss) = before.loss(after, edited) {
        found.push(format!("the test passes after the change, but {loss}"));
    }
    let failed = gate.iter().filter(|result| result.outcome.status == Status::Fail);
    found.extend(failed.map(|result| format!("the check {} fails after the change", result.name)));
    found
}
