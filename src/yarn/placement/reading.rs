//! Which placement rules a file puts in force, and where each one is written.

use std::ops::Range;

use super::json;
use super::rule::{Mapping, PlacementRule, RuleFormat};
use crate::model::Hadoop;
use crate::xml::Include;
use crate::yarn::{Config, java};

pub(crate) const ENGINES: &str = "yarn.scheduler.queue-placement-rules";
pub(crate) const FORMAT: &str = "yarn.scheduler.capacity.mapping-rule-format";
pub(crate) const OVERRIDE: &str = "yarn.scheduler.capacity.queue-mappings-override.enable";
pub(crate) const JSON_FILE: &str = "yarn.scheduler.capacity.mapping-rule-json-file";

/// A place where rules are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Users,
    Applications,
    Json,
    JsonFile,
}

/// One name in `yarn.scheduler.queue-placement-rules`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Engine {
    UserGroup,
    AppName,
    Class(String),
}

/// One rule of a list.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub source: Source,
    /// Within the source's text.
    pub span: Range<usize>,
    pub text: String,
    pub line: Option<usize>,
    pub rule: PlacementRule,
    /// The error is a clause that says why the scheduler cannot read the rule.
    pub meaning: Result<Mapping, String>,
}

#[derive(Clone, Debug)]
pub(crate) struct RuleSet {
    pub engines: Vec<Engine>,
    /// `None` if `mapping-rule-format` names neither.
    pub format: Option<RuleFormat>,
    pub sources: Vec<Source>,
    /// Those of every source in turn, whether or not an engine reads it.
    pub rules: Vec<Listed>,
    /// Why the JSON document as a whole cannot be read.
    pub fault: Option<String>,
    /// Whether rules also apply to a submission that names a queue.
    pub overrides: bool,
    hadoop: Hadoop,
}

impl Source {
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Users => "yarn.scheduler.capacity.queue-mappings",
            Self::Applications => "yarn.scheduler.queue-placement-rules.app-name",
            Self::Json => "yarn.scheduler.capacity.mapping-rule-json",
            Self::JsonFile => JSON_FILE,
        }
    }

    /// The rules in `text`. `line` is that of its first character.
    pub(super) fn read(self, text: &str, mut line: Option<usize>) -> Result<Vec<Listed>, String> {
        let is_json = matches!(self, Self::Json | Self::JsonFile);
        let spans: Vec<Range<usize>> = match is_json {
            true => {
                json::outline(text)?.1.iter().flat_map(|array| json::items(text, array)).map(|item| item.span).collect()
            }
            false => legacy_spans(text),
        };
        let mut counted = 0;
        let listed = |span: Range<usize>| {
            let (rule, fault) = match is_json {
                true => json::rule_at(text, &span),
                false => PlacementRule::of_legacy(&text[span.clone()], self == Self::Applications),
            };
            if self != Self::JsonFile {
                line = line.map(|line| line + text[counted..span.start].matches('\n').count());
                counted = span.start;
            }
            let meaning = fault.map_or_else(|| rule.meaning(), Err);
            Listed { source: self, text: text[span.clone()].into(), span, line, rule, meaning }
        };
        Ok(spans.into_iter().map(listed).collect())
    }
}

fn legacy_spans(text: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let span = |item: &str| {
        let first = start + item.len() - item.trim_start_matches(|c| c <= ' ').len();
        start += item.len() + 1;
        first..first + java::trim(item).len()
    };
    text.split([',', '\n']).map(span).filter(|span| !span.is_empty()).collect()
}

impl Engine {
    fn named(name: &str, hadoop: Hadoop) -> Self {
        let class = name.strip_prefix("org.apache.hadoop.yarn.server.resourcemanager.placement.");
        match (name, class, hadoop) {
            ("user-group", ..)
            | (_, Some("UserGroupMappingPlacementRule"), Hadoop::V3_1 | Hadoop::V3_2 | Hadoop::V3_3) => Self::UserGroup,
            ("app-name", ..) | (_, Some("AppNameMappingPlacementRule"), Hadoop::V3_1 | Hadoop::V3_2 | Hadoop::V3_3) => {
                Self::AppName
            }
            (_, Some("CSMappingPlacementRule"), Hadoop::V3_4 | Hadoop::V3_5) => Self::UserGroup,
            _ => Self::Class(name.into()),
        }
    }
}

impl RuleSet {
    pub(crate) fn of(config: &Config) -> Self {
        let hadoop = config.context.hadoop;
        let names = config.get(ENGINES).unwrap_or_default();
        let mut names: Vec<&str> = java::strings(&names).collect();
        if hadoop < Hadoop::V3_3 {
            // These releases always add this engine, and keep the names in a hash set, which forgets their order.
            names.extend((!names.contains(&"user-group")).then_some("user-group"));
            names = java::hash_order(names, |name| name);
        }
        let mut engines: Vec<Engine> = names.into_iter().map(|name| Engine::named(name, hadoop)).collect();
        if engines.is_empty() {
            engines.push(Engine::UserGroup);
        }
        let format = config.rule_format();
        let sources = match format {
            Some(RuleFormat::Legacy) if hadoop <= Hadoop::V3_3 && engines[0] == Engine::AppName => {
                vec![Source::Applications, Source::Users]
            }
            Some(RuleFormat::Legacy) => vec![Source::Users, Source::Applications],
            Some(RuleFormat::Json) if config.rule_file().is_some() => vec![Source::JsonFile],
            Some(RuleFormat::Json) => vec![Source::Json],
            None => Vec::new(),
        };
        let overrides = config.get(OVERRIDE).and_then(|value| java::parse_bool(&value)) == Some(true);
        let mut set =
            Self { overrides, engines, format, sources: sources.clone(), rules: Vec::new(), fault: None, hadoop };
        for source in sources {
            let text = match config.rule_file().map(|path| config.context.includes.get(&path)) {
                Some(Some(Include::Text(text))) => Some((**text).into()),
                Some(_) => None,
                None => config.get(source.key()).filter(|text| !text.is_empty()),
            };
            match text.map(|text| source.read(&text, config.document.line_of(source.key()))) {
                Some(Ok(rules)) => {
                    // A line end that is written as `&#10;` starts no line of the file.
                    let last = config.document.last_line_of(source.key());
                    set.rules.extend(rules.into_iter().map(|rule| Listed { line: rule.line.min(last), ..rule }));
                }
                Some(Err(fault)) => set.fault = Some(fault),
                None => {}
            }
        }
        set
    }

    /// Whether `engine` reads the rules of `source`. From 3.4, either built-in engine reads them all.
    pub(crate) fn reads(&self, engine: &Engine, source: Source) -> bool {
        match engine {
            Engine::Class(_) => false,
            _ => self.hadoop > Hadoop::V3_3 || (*engine == Engine::AppName) == (source == Source::Applications),
        }
    }

    pub(crate) fn is_in_force(&self, source: Source) -> bool {
        [Engine::UserGroup, Engine::AppName]
            .iter()
            .any(|engine| self.reads(engine, source) && self.engines.contains(engine))
    }

    /// The rules that the scheduler loads, each with its index.
    pub(crate) fn in_force(&self) -> impl Iterator<Item = (usize, &Listed)> {
        let sources: Vec<Source> = self.sources.iter().copied().filter(|&source| self.is_in_force(source)).collect();
        self.rules.iter().enumerate().filter(move |(_, listed)| sources.contains(&listed.source))
    }
}

impl Config {
    fn rule_format(&self) -> Option<RuleFormat> {
        match self.get(FORMAT).filter(|_| self.context.hadoop > Hadoop::V3_3).as_deref() {
            None | Some("legacy") => Some(RuleFormat::Legacy),
            Some("json") => Some(RuleFormat::Json),
            Some(_) => None,
        }
    }

    /// The file that the scheduler takes its JSON rules from. Its text belongs in the context's includes, by this path.
    pub fn rule_file(&self) -> Option<String> {
        let is_inline = self.get(Source::Json.key()).is_some_and(|json| !json.is_empty());
        let path = self.get(JSON_FILE).filter(|path| !path.is_empty())?;
        (self.rule_format() == Some(RuleFormat::Json) && !is_inline).then(|| java::trim(&path).into())
    }
}
