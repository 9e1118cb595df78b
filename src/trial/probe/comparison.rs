//! For a change to tests alone: the bugs that the old tests notice, and the new ones do not.
//!
//! These can give a finding, so which are tried depends on the two commits alone, and no budget
//! or earlier result has a say.

use std::collections::BTreeSet;

use anyhow::Result;

use super::plan::{Plan, Probed, SourceFile, is_product};
use super::suite::Suite;
use super::switched::{Built, SwitchedTree};
use crate::check::TestName;
use crate::git::{CommitId, Range, Repo, RepoPath, Source};
use crate::lang::code::Form;
use crate::lang::probes::{self, Probe};
use crate::lang::{languages, paths};
use crate::limits;

/// A bug that only the old tests notice.
#[derive(Clone, Debug)]
pub struct LostProbe {
    pub probed: Probed,
    /// The old test that fails on it, twice in a row.
    pub noticed_by: TestName,
}

/// `names` are the words in the old text of the changed tests, which are in `test_files`.
/// The inner error says why the tests could not be compared.
pub fn compare_tests(
    suite: &mut Suite<'_, '_>,
    range: Range,
    names: &BTreeSet<String>,
    test_files: &[&RepoPath],
) -> Result<Result<Vec<LostProbe>, String>> {
    let never = &|| false;
    let mut new_plan = plan_for(suite.repo, range.tip, names, test_files)?;
    if new_plan.probes.is_empty() {
        return Ok(Ok(Vec::new()));
    }
    let mut new_tree = match SwitchedTree::build(suite, range.tip, &mut new_plan, never)? {
        Built::Ready(tree) => tree,
        Built::Stopped => return Ok(Ok(Vec::new())),
        Built::Unusable(reason) => return Ok(Err(reason)),
    };
    let count = new_plan.probes.len();
    for (id, probed) in
        new_plan.probes.iter_mut().enumerate().filter(|(_, probed)| probed.result.is_none())
    {
        (suite.progress)(&format!("probe {} of {count}, for the new tests", id + 1));
        probed.result = new_tree.try_probe(suite, id, never)?.map(|tried| tried.result);
    }
    if !new_plan.probes.iter().any(Probed::shows_gap) {
        return Ok(Ok(Vec::new()));
    }

    // Tests beside the code move its lines, so the old commit gets a plan of its own.
    let mut old_plan = plan_for(suite.repo, range.base, names, test_files)?;
    let Built::Ready(mut old_tree) = SwitchedTree::build(suite, range.base, &mut old_plan, never)?
    else {
        // Old tests that do not pass notice nothing.
        return Ok(Ok(Vec::new()));
    };
    let mut lost = Vec::new();
    for (id, (old, new)) in old_plan.probes.iter().zip(&new_plan.probes).enumerate() {
        let is_same = (&old.path, &old.probe.was, &old.probe.now)
            == (&new.path, &new.probe.was, &new.probe.now);
        if !is_same || !new.shows_gap() || old.result.is_some() {
            continue;
        }
        (suite.progress)(&format!("probe {} of {count}, for the old tests", id + 1));
        // A hang names no test, and what fails only once may be flaky.
        let mut failing_test = || -> Result<Option<TestName>> {
            let run = old_tree.try_probe(suite, id, never)?.and_then(|tried| tried.run);
            Ok(run.and_then(|run| run.tests.failures().map(|test| test.name.clone()).min()))
        };
        if let Some(noticed_by) = failing_test()?
            && failing_test()?.is_some()
        {
            lost.push(LostProbe { probed: new.clone(), noticed_by });
        }
    }
    Ok(Ok(lost))
}

/// The first probes of the functions that are named, and of those that these call in their file.
fn plan_for(
    repo: &Repo,
    commit: CommitId,
    names: &BTreeSet<String>,
    test_files: &[&RepoPath],
) -> Result<Plan> {
    let files = repo.files(commit)?;
    let extensions: Vec<_> = test_files
        .iter()
        .filter_map(|path| languages::of(path))
        .flat_map(|language| language.extensions)
        .collect();
    let mut sources: Vec<_> = files
        .paths()?
        .iter()
        .filter(|path| {
            extensions.contains(&&paths::extension(&path.file_name())) && is_product(path)
        })
        .collect();
    sources.sort_by_cached_key(|path| {
        std::cmp::Reverse(test_files.iter().map(|test| nearness(path, test)).max())
    });

    let mut found = Vec::<(SourceFile, Vec<Probe>)>::new();
    for path in sources.into_iter().take(limits::FILES_SEARCHED_FOR_SUBJECTS) {
        let Some(file) = SourceFile::read(&files, path)? else { continue };
        let functions = file.program.root.walk().filter(|node| node.form == Form::Function);
        let named = functions.filter(|function| names.contains(&*function.text));
        let is_product_code =
            |line: u32| !file.program.suite.regions.iter().any(|region| region.holds_line(line));
        let named: Vec<_> = named.filter(|function| is_product_code(function.span.line)).collect();
        let calls = named
            .iter()
            .flat_map(|function| function.walk())
            .filter(|node| node.form == Form::Call);
        let wanted: BTreeSet<_> = calls
            .map(|call| call.last_name())
            .chain(named.iter().map(|function| &*function.text))
            .collect();
        let mut probes = probes::find(&file.program, &|_| true);
        probes.retain(|probe| {
            let is_wanted = !probe.function.is_empty() && wanted.contains(&*probe.function);
            is_wanted && probe.kind.is_bug()
        });
        found.push((file, probes));
    }

    // Each function gets its first probe before any gets a second, and the minor ones come last.
    let mut turns = Vec::new();
    for (file, (_, probes)) in found.iter().enumerate() {
        for function in probes.chunk_by(|one, other| one.function_line == other.function_line) {
            let is_only_called = !names.contains(&function[0].function);
            for (turn, probe) in function.iter().enumerate() {
                let place = (file, probe.line, probe.now.clone());
                turns.push(((probe.is_minor, is_only_called, turn), place));
            }
        }
    }
    turns.sort_by_key(|(turn, _)| *turn);
    let chosen: BTreeSet<_> =
        turns.into_iter().take(limits::COMPARED_PROBES).map(|(_, place)| place).collect();
    let mut plan = Plan::default();
    for (number, (file, mut probes)) in found.into_iter().enumerate() {
        probes.retain(|probe| chosen.contains(&(number, probe.line, probe.now.clone())));
        plan.add(file, probes);
    }
    Ok(plan)
}

/// Higher where a test's name holds the source's, and then where they share more folders.
fn nearness(source: &RepoPath, test: &RepoPath) -> (bool, usize) {
    let name = source.file_name();
    let stem = name.split('.').next().unwrap_or_default();
    let (source, test_path) = (source.text(), test.text());
    let shared =
        source.split('/').zip(test_path.split('/')).take_while(|(one, other)| one == other);
    (test.file_name().contains(stem), shared.count())
}
