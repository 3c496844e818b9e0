//! Hides a rule's warnings and notes where a comment in the file allows them:
//! `<!-- queuewright: allow RULE[, RULE]... [for QUEUE] [because REASON] -->`.

use std::collections::HashSet;

use super::rules;
use crate::edit::{Edit, EditError, refuse};
use crate::finding::{Finding, Fix, Rule, Severity};
use crate::words::quoted;
use crate::yarn::Config;
use crate::yarn::catalogue::is_near;

pub const RULE: Rule = Rule {
    name: "ineffective-silence",
    severity: Severity::Warning,
    explanation: "A `<!-- queuewright: ... -->` comment hides nothing: it is malformed, names a rule or a queue that \
                  does not exist, or names an error, which cannot be silenced.",
    upstream: "",
};

struct Allowance<'a> {
    rules: Vec<&'a str>,
    queue: Option<&'a str>,
}

impl<'a> Allowance<'a> {
    fn parse(directive: &'a str) -> Option<Self> {
        let mut words = directive.split_whitespace().take_while(|&word| word != "because");
        words.next().filter(|&word| word == "allow")?;
        let names = words.by_ref().take_while(|&word| word != "for").flat_map(|word| word.split(','));
        let rules: Vec<&str> = names.filter(|name| !name.is_empty()).collect();
        let queue = words.next();
        let lacks_queue = queue.is_none() && directive.split_whitespace().next_back() == Some("for");
        (!rules.is_empty() && !lacks_queue && words.next().is_none()).then_some(Self { rules, queue })
    }
}

/// Why a rule of this name cannot be silenced.
fn objection(name: &str) -> Option<String> {
    match rules().find(|rule| rule.name == name) {
        Some(rule) if rule.severity == Severity::Error => {
            Some(format!("{name} is an error, which cannot be silenced."))
        }
        Some(_) => None,
        None => Some(match rules().find(|rule| is_near(name, rule.name)) {
            Some(meant) => format!("There is no rule {}. Did you mean {}?", quoted(name), meant.name),
            None => format!("There is no rule {}.", quoted(name)),
        }),
    }
}

/// Drops what the file's comments allow, and adds a warning for each comment that cannot work.
pub fn apply(config: &Config, findings: &mut Vec<Finding>) {
    let mut allowed = HashSet::new();
    for (directive, span) in config.document.directives() {
        let line = Some(config.document.line_at(span.start));
        let mut warn = |message: String| findings.push(Finding { line, ..RULE.finding(message) });
        let Some(Allowance { rules, queue }) = Allowance::parse(directive) else {
            warn("This comment should read: queuewright: allow RULE [for QUEUE] [because REASON].".into());
            continue;
        };
        rules.iter().filter_map(|name| objection(name)).for_each(&mut warn);
        if let Some(path) = queue.filter(|path| config.tree.find(path).is_none()) {
            warn(format!("This comment is for {path}, but there is no such queue."));
        }
        allowed.extend(rules.into_iter().map(|rule| (rule, queue)));
    }
    findings.retain(|finding| {
        let is_allowed = |queue| allowed.contains(&(finding.rule, queue));
        finding.severity == Severity::Error || !(is_allowed(None) || is_allowed(finding.queue.as_deref()))
    });
}

/// The words of the comment for [`Edit::Silence`].
pub fn allowance(rule: &str, queue: Option<&str>) -> Result<String, EditError> {
    if let Some(objection) = objection(rule) {
        refuse!("{objection}");
    }
    match queue {
        Some(path) if path.contains("--") || path.contains(char::is_whitespace) => {
            refuse!("A comment cannot name the queue {}. Silence the rule for the whole file.", quoted(path))
        }
        Some(path) => Ok(format!("allow {rule} for {path}")),
        None => Ok(format!("allow {rule}")),
    }
}

/// The ways to silence a finding: for its queue, if it has one, and for the file. An error has none.
pub fn silencers(finding: &Finding) -> Vec<Fix> {
    let scopes = finding.queue.as_deref().map(Some).into_iter().chain([None]);
    let possible =
        scopes.filter(|&queue| finding.severity != Severity::Error && allowance(finding.rule, queue).is_ok());
    let fix = |queue: Option<&str>| Fix {
        label: format!("Silence for {}", queue.unwrap_or("this file")),
        edits: vec![Edit::Silence { rule: finding.rule.into(), queue: queue.map(String::from) }],
    };
    possible.map(fix).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yarn::check;
    use crate::yarn::fixtures::xml;

    const FLAGS: [(&str, &str); 5] = [
        ("root.queues", "a,b"),
        ("root.a.capacity", "50"),
        ("root.b.capacity", "50"),
        ("root.a.disable_preemption", "yes"),
        ("root.b.disable_preemption", "yes"),
    ];

    fn read(text: &str) -> Config {
        Config::read(text, Default::default()).unwrap()
    }

    fn rules_found(config: &Config) -> Vec<&'static str> {
        check(config, None).iter().map(|finding| finding.rule).collect()
    }

    #[test]
    fn a_rule_is_silenced_for_a_queue_and_then_for_the_file() {
        let text = format!("\u{feff}{}", xml(&FLAGS).replace('\n', "\r\n"));
        let config = read(&text);
        let for_queue = config.edit(&silencers(&check(&config, None)[0])[0].edits, None).unwrap();
        let comment = "<configuration>\r\n  <!-- queuewright: allow unrecognized-flag for root.a -->\r\n";
        assert_eq!(*for_queue.text(), text.replace("<configuration>", comment));
        let [left] = &check(&for_queue, None)[..] else { panic!("one finding should be left") };
        assert_eq!(left.queue.as_deref(), Some("root.b"));
        let edits = &silencers(left)[1].edits;
        let for_file = for_queue.edit(edits, None).unwrap();
        assert!(rules_found(&for_file).is_empty());
        assert_eq!(for_file.edit(edits, None).unwrap().text(), for_file.text());
    }

    #[test]
    fn only_a_well_formed_comment_counts() {
        let with = |markup: &str| rules_found(&read(&xml(&FLAGS[..4]).replace("</conf", &format!("{markup}</conf"))));
        assert!(with("<!--queuewright: allow repeated-key,\n unrecognized-flag because it is for later-->").is_empty());
        assert_eq!(with("<![CDATA[<!-- queuewright: allow unrecognized-flag -->]]>"), ["unrecognized-flag"]);
        for words in
            ["allow unrecognised-flag", "allow unrecognized-flag for root.c", "allow unrecognized-flag for", "x"]
        {
            assert_eq!(with(&format!("<!-- queuewright: {words} -->")), ["unrecognized-flag", RULE.name], "{words}");
        }
    }

    #[test]
    fn an_error_cannot_be_silenced() {
        let config = read(&xml(&FLAGS[..2]));
        let error = check(&config, None).remove(0);
        assert!(error.severity == Severity::Error && silencers(&error).is_empty());
        assert!(config.edit(&[Edit::Silence { rule: error.rule.into(), queue: None }], None).is_err());
        let found = rules_found(&read(&format!("{}<!-- queuewright: allow {} -->", config.text(), error.rule)));
        assert!(found.contains(&error.rule) && found.contains(&RULE.name));
    }
}
