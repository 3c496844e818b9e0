//! The keys of yarn-site.xml that decide whether queue ACLs count at all.

use std::borrow::Cow;

use crate::access::{Acl, Answer, Tone};
use crate::yarn::site::hadoop_default;
use crate::yarn::{Config, java};

pub(super) const SWITCH: &str = "yarn.acl.enable";
pub(super) const ADMINS: &str = "yarn.admin.acl";
pub(super) const AUTHORIZER: &str = "yarn.authorization-provider";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Enforcement {
    On,
    /// There is no yarn-site.xml, so we answer as if they were on.
    Assumed,
    Off,
    /// Another authorizer is in charge: "Ranger", or a class name.
    Other(String),
}

impl Config {
    /// A key that has no effect in the scheduler's own file.
    pub(in crate::yarn) fn site_value(&self, key: &str) -> Option<Cow<'_, str>> {
        let raw = |key: &str| self.context.site.get(key).map(|site| site.value.as_str());
        raw(key)
            .map(|value| java::expand(value, |name| raw(name).or(hadoop_default(name))).unwrap_or(Cow::Borrowed(value)))
    }

    /// The value of `yarn.admin.acl`, if it names users or groups.
    pub(crate) fn named_cluster_admins(&self) -> Option<String> {
        let value = self.site_value(ADMINS)?;
        let acl = Acl::parse(&value);
        (!acl.everyone && !acl.is_nobody()).then(|| value.into())
    }

    pub(super) fn cluster_admins(&self) -> Acl {
        Acl::parse(self.site_value(ADMINS).as_deref().unwrap_or(Acl::EVERYONE))
    }
}

impl Enforcement {
    pub fn of(config: &Config) -> Self {
        let authorizer = config.site_value(AUTHORIZER).unwrap_or_default();
        match (config.site_value(SWITCH).map(|value| java::parse_bool(&value)), java::trim(&authorizer)) {
            (Some(None | Some(false)), _) => Self::Off,
            (switch, "" | "org.apache.hadoop.yarn.security.ConfiguredYarnAuthorizer") => {
                switch.map_or(Self::Assumed, |_| Self::On)
            }
            (_, class) if class.starts_with("org.apache.ranger.") => Self::Other("Ranger".into()),
            (_, class) => Self::Other(class.into()),
        }
    }

    pub fn sentence(&self) -> String {
        match self {
            Self::On => format!("ACLs are enforced: {SWITCH} is true."),
            Self::Assumed => {
                format!("There is no yarn-site.xml, so this takes {SWITCH} to be true. Its default is false.")
            }
            Self::Off => format!("ACLs are not enforced, because {SWITCH} is not true in yarn-site.xml."),
            Self::Other(name) => format!("{name} decides who has access, because {AUTHORIZER} names it."),
        }
    }

    /// Turns what the lists say into what the ResourceManager does.
    pub(crate) fn applied_to(&self, mut answer: Answer) -> Answer {
        let (allowed, headline) = match self {
            Self::On | Self::Assumed => {
                answer.remarks.push(if *self == Self::On { Tone::Fine } else { Tone::Info }.remark(self.sentence()));
                return answer;
            }
            Self::Off => (Some(true), "Yes: ACLs are switched off".into()),
            Self::Other(name) => (None, format!("{name} decides")),
        };
        let lists = if answer.lists_allow { "yes" } else { "no" };
        answer.remarks.push(Tone::Info.remark(format!("The lists alone would say {lists}. {}", answer.reason)));
        Answer { allowed, headline, reason: self.sentence(), ..answer }
    }
}
