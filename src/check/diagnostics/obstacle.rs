//! Failures that are the environment's fault, and the fixed advice for each.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use super::describe;
use crate::check::tracked::Tracked;
use crate::evidence::{Diagnostic, ErrorClass};

struct Obstacle {
    /// A group, if there is one, holds the name of what is missing.
    signs: &'static str,
    name: &'static str,
    advice: &'static str,
}

const MISSING_MODULE: &str = "missing module";

const OBSTACLES: &[Obstacle] = &[
    Obstacle {
        signs: r"(?i)address already in use|EADDRINUSE|AddrInUse|port (?:\d+ )?is (?:already )?(?:in use|allocated)",
        name: "port already in use",
        advice: "stop the process that holds the port and rerun, or bind port 0",
    },
    Obstacle {
        signs: r"(?i)no space left on device|ENOSPC|disk quota exceeded|disk (?:is )?full",
        name: "no space left on device",
        advice: "free disk space and rerun",
    },
    Obstacle {
        signs: r#"No module named '?([\w.]+)|Cannot find (?:module|package) '([^']+)'|no required module provides package ([^\s;]+)|Can't locate (\S+)\.pm in @INC|cannot load such file -- (\S+)|Failed to resolve import "([^"]+)""#,
        name: MISSING_MODULE,
        advice: "install the project's dependencies, and declare this one if it is new",
    },
    Obstacle {
        signs: r#"command not found: (\S+)|([^\s:]+): command not found(?:$|[^:])|(?:^|\d: |sh: )([^\s:.]+): not found$|spawn (\S+) ENOENT|"([^"]+)": executable file not found|no such command: `([^`]+)`|^(?:make(?:\[\d+\])?|(?:/usr/bin/)?env): ['‘]?([\w.+-]+)['’]?: No such file|'([\w-]+)' is not installed"#,
        name: "missing program",
        advice: "install it or put it on PATH, then rerun",
    },
    Obstacle {
        signs: r"error while loading shared libraries: ([^\s:]+)|cannot find -l(\S+?):?(?: |$)",
        name: "missing library",
        advice: "install the system package that provides it, then rerun",
    },
    Obstacle {
        signs: r"(?i)connection refused|ECONNREFUSED",
        name: "connection refused",
        advice: "start the service that the check talks to, then rerun",
    },
    Obstacle {
        signs: r"(?i)could not resolve host|failure in name resolution|name or service not known|network is unreachable|\bENOTFOUND\b|EAI_AGAIN|no such host",
        name: "network unreachable",
        advice: "the check needs the network; restore it and rerun",
    },
    Obstacle {
        signs: r"(?i)out of memory|cannot allocate memory|\bENOMEM\b",
        name: "out of memory",
        advice: "free memory or run fewer jobs at once, then rerun",
    },
    Obstacle {
        signs: r"(?i)too many open files|\bEMFILE\b",
        name: "too many open files",
        advice: "raise the limit with `ulimit -n` and rerun",
    },
];

static ANY: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(OBSTACLES.iter().map(|obstacle| obstacle.signs))
        .expect("a pattern in the source is valid")
});
static EACH: LazyLock<Vec<Regex>> =
    LazyLock::new(|| OBSTACLES.iter().flat_map(|obstacle| Regex::new(obstacle.signs)).collect());

pub fn is_named_in(line: &str) -> bool {
    ANY.is_match(line)
}

/// The obstacle that `error` really is. A test's values and a rule's wording prove nothing.
pub fn behind(error: &Diagnostic, tracked: &Tracked) -> Option<Diagnostic> {
    if matches!(error.class, ErrorClass::Assertion | ErrorClass::Lint) {
        return None;
    }
    let index = ANY.matches(&error.message).into_iter().next()?;
    let (obstacle, found) = (OBSTACLES.get(index)?, EACH.get(index)?.captures(&error.message)?);
    let (key, title) = match found.iter().skip(1).flatten().next().map(|group| group.as_str()) {
        Some(module) if obstacle.name == MISSING_MODULE && is_own(module, tracked) => return None,
        Some(missing) => {
            let name =
                if missing.starts_with('@') { missing } else { missing.rsplit('/').next()? };
            // The folder of a program is this machine's, and that of a module is part of its name.
            let shown = if obstacle.name == MISSING_MODULE { missing } else { name };
            (format!("{} {name}", obstacle.name), format!("{} `{shown}`", obstacle.name))
        }
        None => (obstacle.name.to_owned(), obstacle.name.to_owned()),
    };
    let described = describe::new(ErrorClass::Obstacle, &key, &title, &error.message);
    Some(describe::complete(described, error.place.clone(), [obstacle.advice]))
}

/// No installation brings back a module of the project itself.
fn is_own(module: &str, tracked: &Tracked) -> bool {
    let package = module.split('.').next().unwrap_or(module);
    let files = [format!("{package}.py"), format!("{package}/__init__.py")];
    module.starts_with(['.', '/', '~'])
        || module.split('.').any(|part| part == "tests" || part.starts_with("test_"))
        || module.starts_with("@/")
        || module.contains('/') && module.ends_with("js")
        || files.iter().any(|file| tracked.file(file).is_some())
}
