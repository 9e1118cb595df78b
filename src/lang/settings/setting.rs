//! One setting of a tool, whether a file or a command line gives it.

use super::keys::{Key, Keys, Meaning, PATHS, Syntax, normalized};
use crate::lang::data::{Node, Value};

/// Options whose value could be taken for a path to judge.
#[rustfmt::skip]
const VALUED_OPTIONS: &[&str] = &[
    "-c", "-n", "-o", "-p", "-r", "-j", "-F", "-f", "-t", "-R", "-Z", "--cov", "--require", "--import", "--loader", "--project",
    "--rootdir", "--features", "--target", "--profile", "--manifest-path", "--ext", "--format", "--reporter", "--jobs",
    "--test-threads", "--output-path", "--ignore-path", "--color", "--tb", "--timeout", "--partition", "--out", "--bin",
    "--example", "--cargo-profile", "--target-dir", "--engine", "--archive-file", "--config-file",
];

#[rustfmt::skip]
const CARGO_SWITCHES: &[&str] = &[
    "--", "-q", "--quiet", "-v", "--verbose", "--locked", "--frozen", "--offline", "--release", "--all-features",
    "--no-default-features", "--all-targets", "--no-fail-fast", "--nocapture", "--exact",
];

/// A list gives one for each of its items.
#[derive(Clone, Debug)]
pub struct Setting {
    pub key: &'static Key,
    /// The rule or the measure that it is about, where its key has several.
    pub name: String,
    /// The paths or modules that it is for. Empty for all.
    pub scope: String,
    pub value: String,
    pub line: u32,
    /// As it is shown to the user.
    pub code: String,
}

/// How much a rule counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Off,
    Warn,
    Error,
}

impl Level {
    pub fn of(rule: &Setting) -> Self {
        // Stylelint's rules have options where the others have a level, and those may be numbers.
        let has_number_as_option = rule.name.contains("max-") && !rule.name.starts_with("max-");
        match rule.value.trim_start_matches('[').split([',', ']']).next().unwrap_or_default() {
            "0" | "1" if has_number_as_option => Self::Error,
            "off" | "0" | "allow" | "none" | "false" | "null" | "ignore" => Self::Off,
            "warn" | "1" | "warning" | "info" | "information" | "basic" | "standard" => Self::Warn,
            _ => Self::Error,
        }
    }
}

impl Setting {
    pub fn is_on(&self) -> bool {
        !matches!(&*self.value.to_lowercase(), "false" | "0" | "no" | "off" | "null")
    }

    pub fn number(&self) -> Option<f64> {
        self.value.trim_end_matches('%').parse().ok()
    }

    /// Whether both set the same thing, to whatever value.
    pub fn is_about_same(&self, other: &Self) -> bool {
        self.name == other.name && self.scope == other.scope && self.key == other.key
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.value == other.value && self.is_about_same(other)
    }
}

/// Gathers the settings of one tool.
pub(super) struct Reader<'a> {
    tool: &'a str,
    keys: Keys,
    /// The keys that lead to the node in hand, normalized.
    path: Vec<String>,
    pub settings: Vec<Setting>,
}

impl<'a> Reader<'a> {
    pub fn new(tool: &'a str) -> Self {
        Self { tool, keys: Keys::of(tool), path: Vec::new(), settings: Vec::new() }
    }

    pub fn read(&mut self, node: &Node, scope: &str) {
        match &node.value {
            Value::List(items) => items.iter().for_each(|item| self.read(item, scope)),
            Value::Map(_) => self.read_map(node, scope),
            // An item of ESLint's list that comes from a package.
            Value::Code(_) if self.tool == "eslint" && self.path.is_empty() => {
                self.read_entry("extends", node, scope)
            }
            _ => {}
        }
    }

    fn read_map(&mut self, map: &Node, scope: &str) {
        const SCOPE_KEYS: &[&str] = &["files", "module", "includes", "include", "path", "root"];
        let is_override = match self.path.last() {
            Some(parent) => matches!(
                &**parent,
                "overrides" | "excluderules" | "rules" | "executionenvironments"
            ),
            None => self.tool == "eslint",
        };
        let is_scope =
            |key: &str| is_override && SCOPE_KEYS.contains(&key) && !map.at(key).is_true();
        let scopes =
            map.entries().filter(|(key, _)| is_scope(key)).flat_map(|(_, paths)| paths.leaves());
        let mut scopes: Vec<_> = scopes.take(50).map(|path| scope_of(&path.shown())).collect();
        if scopes.is_empty() {
            scopes.push(scope.to_owned());
        }
        scopes.dedup();
        for (key, value) in map.entries().filter(|(key, _)| !is_scope(key)) {
            scopes.iter().for_each(|scope| self.read_entry(key, value, scope));
        }
    }

    pub fn read_entry(&mut self, written: &str, value: &Node, scope: &str) {
        self.path.push(normalized(written));
        match self.keys.at(&self.path) {
            Some(key) => self.add(key, written, value, scope),
            None => self.read(value, scope),
        }
        self.path.pop();
    }

    fn add(&mut self, key: &'static Key, written: &str, value: &Node, scope: &str) {
        let joint = if written.starts_with('-') { " " } else { " = " };
        let setting = |name: &str, scope: &str, value: &str, line| {
            let code = match (written, value) {
                (PATHS, _) => value.to_owned(),
                (_, "true") if written.starts_with('-') => written.to_owned(),
                _ => format!("{written}{joint}{value}"),
            };
            Setting { key, name: name.into(), scope: scope.into(), value: value.into(), line, code }
        };
        match key.meaning {
            Meaning::Unrelated => {}
            Meaning::Arguments => {
                let words = value.leaves().into_iter().flat_map(|leaf| {
                    let is_one_word =
                        matches!(value.value, Value::List(_)) && !leaf.text().starts_with('-');
                    let words = if is_one_word { None } else { shlex::split(leaf.text()) };
                    words
                        .unwrap_or_else(|| vec![leaf.text().into()])
                        .into_iter()
                        .map(|word| (word, leaf.line))
                });
                self.read_arguments(&words.collect::<Vec<_>>());
            }
            Meaning::RuleLevels | Meaning::Floor => {
                for (name, node) in named_values(value, "") {
                    let name = if name.is_empty() { own_name(key, written) } else { name };
                    let code = format!(
                        "{}{joint}{}",
                        if value == node { written } else { &name },
                        node.shown()
                    );
                    self.settings
                        .push(Setting { code, ..setting(&name, scope, &node.shown(), node.line) });
                }
            }
            Meaning::IgnoredRulesByFile => {
                for (paths, rule, line) in rules_by_file(value) {
                    let key = self.keys.named("ignore").unwrap_or(key);
                    let code = format!("{paths}: {rule}");
                    self.settings.push(Setting {
                        key,
                        code,
                        ..setting("", &scope_of(&paths), &rule, line)
                    });
                }
            }
            Meaning::IgnoredRules
            | Meaning::IgnoredLines
            | Meaning::SelectedRules
            | Meaning::Preset
            | Meaning::WarningFilters
            | Meaning::Excluded(_)
            | Meaning::Included(_)
            | Meaning::SkippedTests => {
                for leaf in value.leaves() {
                    let items = items_of(&leaf.shown(), key, self.tool);
                    self.settings
                        .extend(items.iter().map(|item| setting("", scope, item, leaf.line)));
                }
            }
            _ => self.settings.push(setting(
                &own_name(key, written),
                scope,
                &value.shown(),
                value.line,
            )),
        }
    }

    /// Each word comes with its line.
    pub fn read_arguments(&mut self, words: &[(String, u32)]) {
        let mut words = words.iter().peekable();
        while let Some((word, line)) = words.next() {
            if !word.starts_with('-') {
                let is_subcommand = matches!(
                    &**word,
                    "run" | "check" | "ci" | "lint" | "report" | "discover" | "nextest" | "test"
                );
                if let Some(key) = self.keys.named(PATHS)
                    && !is_subcommand
                {
                    self.add(key, PATHS, &Node::of_text(*line, word), "");
                }
                continue;
            }
            let (option, attached, key) = self.option(word);
            let is_switch = key.is_some_and(|key| key.meaning.is_switch());
            let takes = |next: &&(String, u32)| {
                // Any word may be the name of one of Cargo's tests, so an unknown option takes it.
                let is_unknown = key.is_none()
                    && self.tool.starts_with("cargo")
                    && !CARGO_SWITCHES.contains(&option);
                let is_valued =
                    key.is_some() && !is_switch || is_unknown || VALUED_OPTIONS.contains(&option);
                attached.is_none()
                    && !next.0.starts_with('-')
                    && (is_valued || matches!(&*next.0, "true" | "false"))
            };
            let value = attached.or(words.next_if(takes).map(|(next, _)| next.as_str()));
            let Some(key) = key else { continue };
            if let ("--cov", Some(package), Some(source)) =
                (option, value, self.keys.named("source"))
            {
                self.add(source, option, &Node::of_text(*line, package), "");
            }
            let value = value.filter(|value| !is_switch || *value == "false").unwrap_or("true");
            self.add(key, option, &Node::of_text(*line, value), "");
        }
    }

    /// The option in a word, any value that is joined to it, and its key.
    fn option<'w>(&self, word: &'w str) -> (&'w str, Option<&'w str>, Option<&'static Key>) {
        let (option, value) =
            word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
        if let Some(key) = self.keys.named(option) {
            return (option, value, Some(key));
        }
        if option.starts_with("--") {
            let path: Vec<_> = option.split('.').map(normalized).collect();
            return (
                option,
                value,
                (1..=path.len()).find_map(|length| self.keys.at(&path[..length])),
            );
        }
        // `-Dwarnings`. Go's long options have one dash too.
        let joined = if self.tool.starts_with("go") { None } else { word.split_at_checked(2) };
        match joined.and_then(|(short, value)| Some((short, value, self.keys.named(short)?))) {
            Some((short, value, key)) if !key.meaning.is_switch() => {
                (short, Some(value), Some(key))
            }
            _ => (option, value, None),
        }
    }
}

/// Where one entry of the table stands for several keys, each is a setting of its own.
fn own_name(key: &Key, written: &str) -> String {
    let name = normalized(written.rsplit('.').next().unwrap_or(written));
    match key.meaning {
        Meaning::Measures | Meaning::OnlyTests | Meaning::AllTests => String::new(),
        _ => name.trim_start_matches("cov").trim_start_matches("max").to_owned(),
    }
}

/// The values in nested maps, each named by its keys.
fn named_values<'n>(node: &'n Node, name: &str) -> Vec<(String, &'n Node)> {
    if let Some(level) = node.get("level") {
        return vec![(name.to_owned(), level)];
    }
    if !matches!(node.value, Value::Map(_)) {
        return vec![(name.to_owned(), node)];
    }
    let inner = |(key, value): (&str, &'n Node)| {
        named_values(value, &if name.is_empty() { key.to_owned() } else { format!("{name}.{key}") })
    };
    node.entries().flat_map(inner).collect()
}

/// From Ruff's map, or from flake8's `path: rule, rule path: rule`.
fn rules_by_file(value: &Node) -> Vec<(String, String, u32)> {
    let mut rules = Vec::new();
    for (paths, listed) in value.entries() {
        rules.extend(listed.items().iter().map(|rule| (paths.to_owned(), rule.shown(), rule.line)));
    }
    let mut paths = "";
    for line in value.items() {
        for word in line.text().split([',', ' ']) {
            let rule = match word.split_once(':') {
                Some((named, rule)) => {
                    paths = named;
                    rule
                }
                None => word,
            };
            if !rule.is_empty() {
                rules.push((paths.to_owned(), rule.to_owned(), line.line));
            }
        }
    }
    rules
}

/// One text may list several items.
fn items_of(text: &str, key: &Key, tool: &str) -> Vec<String> {
    let is_pattern =
        matches!(key.meaning, Meaning::Excluded(Syntax::Regex) | Meaning::Included(Syntax::Regex));
    let is_prose = matches!(
        key.meaning,
        Meaning::IgnoredLines | Meaning::Preset | Meaning::WarningFilters | Meaning::SkippedTests
    ) || key.meaning == Meaning::IgnoredRules
        && (tool == "eslint" || tool.starts_with("golangci"));
    if is_pattern || is_prose || text.contains(['{', '(']) {
        return vec![text.to_owned()];
    }
    text.split([',', ' ']).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// Empty for a pattern that names no more than a kind of file, such as `**/*.ts`.
fn scope_of(pattern: &str) -> String {
    let rest = pattern.trim_start_matches(['*', '/']);
    let is_extension =
        pattern.starts_with('*') && rest.starts_with('.') && !rest[1..].contains(['.', '/']);
    if rest.is_empty() || is_extension { String::new() } else { pattern.to_owned() }
}
