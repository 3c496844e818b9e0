use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use queuewright_core::EditError;
use queuewright_core::bulk::Member;
use queuewright_core::facade::{Config, person};
use queuewright_core::model::{Edit, Principal};
use queuewright_core::text::{capitalized, listed};

use super::input::refuse_imported;
use super::options::{Action, PartitionFlag, SiteFlags};
use super::set::edit_file;
use super::{Answer, tell};

/// Add one user or group to one queue's list, with no validation and no refresh
#[derive(clap::Args)]
pub struct GrantArgs {
    file: PathBuf,
    #[arg(value_enum)]
    action: Action,
    /// A full path, or a name that only one queue has
    queue: String,
    #[command(flatten)]
    member: MemberFlags,
    #[command(flatten)]
    partition: PartitionFlag,
}

/// Take one user or group out of one queue's list, or out of all, with no validation and no refresh
#[derive(clap::Args)]
pub struct RevokeArgs {
    file: PathBuf,
    #[arg(value_enum, required_unless_present = "everywhere")]
    action: Option<Action>,
    /// A full path, or a name that only one queue has
    #[arg(required_unless_present = "everywhere")]
    queue: Option<String>,
    /// Out of every list, with the placement rules that send only this user or group to a queue
    #[arg(long, conflicts_with_all = ["action", "queue"])]
    everywhere: bool,
    #[command(flatten)]
    member: MemberFlags,
    #[command(flatten)]
    partition: PartitionFlag,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct MemberFlags {
    /// The user's short name
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    user: Option<String>,
    /// The group's name
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    group: Option<String>,
}

impl MemberFlags {
    fn member(&self) -> Member<'_> {
        match &self.user {
            Some(name) => Member { principal: Principal::User, name },
            None => Member { principal: Principal::Group, name: self.group.as_deref().unwrap_or_default() },
        }
    }
}

/// `edits` gets the file with its site files, whose variables a list may use.
fn edit_lists(
    file: &Path,
    partition: PartitionFlag,
    edits: impl FnOnce(&Config) -> Result<Vec<Edit>, EditError>,
) -> Result<Answer> {
    refuse_imported(file)?;
    let whole = SiteFlags::from(partition.clone()).load(file, Default::default())?;
    edit_file(file, partition, |alone| {
        edits(&Config::read(alone.text(), whole.context).unwrap_or_else(|_| alone.clone()))
    })
}

pub fn grant(GrantArgs { file, action, queue, member, partition }: GrantArgs) -> Result<Answer> {
    edit_lists(&file, partition, |config| {
        let edit = member.member().grant(config, &queue, action.into())?;
        if edit.is_none() {
            tell(format!("The list already admits {}, so nothing was changed.", member.member().grantee()));
        }
        Ok(Vec::from_iter(edit))
    })
}

pub fn revoke(RevokeArgs { file, action, queue, member, partition, .. }: RevokeArgs) -> Result<Answer> {
    let (member, mut remarks) = (member.member(), Vec::new());
    let (who, mut is_whole) = (capitalized(&member.grantee().to_string()), true);
    let answer = edit_lists(&file, partition, |config| {
        let edits = match action.zip(queue) {
            Some((action, queue)) => Vec::from_iter(member.revoke(config, &queue, action.into())?),
            None => {
                let removal = member.remove_everywhere(config)?;
                remarks.extend(
                    (!removal.edits.is_empty()).then(|| format!("{who} is taken out of {}.", removal.places())),
                );
                is_whole = removal.remarks.is_empty();
                remarks.extend(removal.remarks);
                removal.edits
            }
        };
        remarks.extend(
            (edits.is_empty() && is_whole).then(|| format!("{who} is in no such list, so nothing was changed.")),
        );
        let mut left = person(&config.edit(&edits, None)?, &member.asker()).grants;
        left.dedup_by(|one, other| one.queue == other.queue);
        let queues = listed(left.iter().map(|grant| &grant.queue));
        remarks.extend((!left.is_empty()).then(|| format!("{who} is still admitted by the lists of {queues}.")));
        Ok(edits)
    })?;
    remarks.iter().filter(|_| answer == Answer::Yes).for_each(tell);
    Ok(if is_whole { answer } else { Answer::No })
}
