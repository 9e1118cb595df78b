//! What a failed check shows by itself: its pattern, its evidence and the start of a proposal.

use indexmap::{IndexMap, IndexSet};

use crate::evidence::{
    Diagnostic, Draft, ErrorClass, Layer, Observation, Record, RegressionCase, RegressionTest,
    Remedy, Run, Severity,
};
use crate::feedback::proposal::ADD_LESSON;
use crate::feedback::sighting::{Context, Sighting};
use crate::text;

/// When more fail at once, the check is flaky and not any one test.
const MOST_FLAKY_TESTS: usize = 3;

/// One kind of error in one run.
pub struct Fault<'a> {
    pub run: &'a Record<Run>,
    /// `None` where the output names no error.
    pub key: Option<&'a str>,
    pub errors: Vec<&'a Diagnostic>,
    pub fix: Option<&'a Record<Run>>,
    pub is_flake: bool,
}

/// The errors of a failure by key. One that the fix still prints was only a warning.
pub fn errors_of<'a>(
    run: &'a Run,
    fix: Option<&Record<Run>>,
    is_flake: bool,
) -> Vec<(Option<&'a str>, Vec<&'a Diagnostic>)> {
    let is_warning =
        |key| fix.is_some_and(|fix| fix.outcome.diagnostics.iter().any(|error| error.key == key));
    let mut by_key = IndexMap::<_, Vec<_>>::new();
    for error in run.outcome.diagnostics.iter().filter(|error| !is_warning(&*error.key)) {
        by_key.entry(Some(&*error.key)).or_default().push(error);
    }
    if by_key.is_empty() || is_flake && by_key.len() > MOST_FLAKY_TESTS {
        return vec![(None, Vec::new())];
    }
    by_key.into_iter().collect()
}

impl Fault<'_> {
    pub fn sighting(&self, context: Context, lessons: &[Record<Draft>]) -> Sighting {
        let sensor = &self.run.sensor;
        let pattern = match self.is_flake {
            true => format!("{sensor} flaky {}", self.key.unwrap_or("check")),
            false => format!("{sensor} {}", self.key.unwrap_or("failed")),
        };
        let mut seen = Observation::new(&pattern, "check", &self.evidence());
        if !matches!(self.class(), ErrorClass::Slip | ErrorClass::Format) {
            seen.severity = Severity::Minor;
        }
        let places = self.errors.iter().filter_map(|error| error.place.as_ref());
        let paths: IndexSet<_> = places.map(|place| place.path.to_string()).collect();
        let affected = [format!("the check {sensor}")].into_iter().chain(paths).collect();
        Sighting {
            is_in_commit: self.run.on_top_of.is_none(),
            guess: Remedy { affected, ..self.guess(lessons) },
            ..Sighting::new(self.run, seen, context)
        }
    }

    fn class(&self) -> ErrorClass {
        self.errors.first().map_or(ErrorClass::Other, |error| error.class)
    }

    fn evidence(&self) -> String {
        let outcome = &self.run.outcome;
        let what = match self.errors.first() {
            Some(Diagnostic { place: Some(at), message, .. }) => {
                format!("{}:{}: {message}", at.path, at.line)
            }
            Some(error) => error.message.clone(),
            None => {
                outcome.excerpt.lines().next().or(outcome.reason.as_deref()).unwrap_or("").into()
            }
        };
        let end = match self.fix {
            Some(fix) => format!(" (fixed in {})", name_of(fix)),
            None if self.is_flake => " (the same content also passed)".into(),
            None => String::new(),
        };
        format!("{}: {}{end}", name_of(self.run), text::shorten(&what, 300))
    }

    fn guess(&self, lessons: &[Record<Draft>]) -> Remedy {
        let sensor = &self.run.sensor;
        let cause = |layer, hypothesis: String| Remedy {
            root_layer: Some(layer),
            causal_hypothesis: Some(hypothesis),
            ..Remedy::default()
        };
        // The next commit rarely cured either of these, so it makes no regression case.
        if self.class() == ErrorClass::Obstacle {
            return cause(
                Layer::Host,
                format!("The check {sensor} needs something that its environment lacks"),
            );
        } else if self.is_flake {
            return cause(
                Layer::Eval,
                format!("The check {sensor} depends on something other than the content"),
            );
        }
        let hypothesis = format!(
            "The check {sensor} catches this only once it is written, and nothing kept its writers from it"
        );
        let cause = cause(Layer::Instruction, hypothesis);
        let Some(fix) = self.fix else { return cause };

        let (failing, fixed) = (name_of(self.run), name_of(fix));
        let fails = self.key.map_or("fails".into(), |key| format!("reports {key}"));
        let lesson = lessons
            .iter()
            .find(|lesson| lesson.sensor == *sensor && Some(&*lesson.key) == self.key);
        let change = match lesson {
            Some(lesson) => {
                let bare = crate::distill::without_citation(&lesson.bullet);
                format!("{ADD_LESSON}{bare}")
            }
            None => {
                format!("Describe this error in the agents' instructions, with its fix in {fixed}")
            }
        };
        let effect = format!("The check {sensor} no longer {fails} on new work");
        let case = RegressionCase {
            failing: self.run.commit,
            fixed: fix.commit,
            error_key: self.key.map(str::to_owned),
            error_class: self.class(),
        };
        Remedy {
            regression_test: Some(RegressionTest {
                id: sensor.clone(),
                assertion: format!("{fails} on {failing} and passes on {fixed}"),
                case: Some(case),
            }),
            ..telling_agents(cause, change, effect)
        }
    }
}

/// The remedy for this `cause` whose `change` only adds to the agents' instructions.
pub fn telling_agents(cause: Remedy, change: String, effect: String) -> Remedy {
    Remedy {
        change: Some(change),
        expected_effect: Some(effect),
        blast_radius: Some(
            "The agents that read those instructions; no code or check changes".into(),
        ),
        compatibility_risk: Some("None: it adds advice and changes no interface".into()),
        ..cause
    }
}

fn name_of(run: &Record<Run>) -> String {
    run.on_top_of.map_or(run.commit.short(), |head| format!("{}+dirty", head.short()))
}
