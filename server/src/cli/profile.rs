use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use queuewright_app::api::ProfileBackend;
use queuewright_app::protocol::{Actor, NewProfile, ProfileList, ProfileSummary};
use queuewright_core::workbench::{EditsFor, Secrets};
use serde_json::json;

use super::apply::{Manner, carry_out};
use super::environment::login_name;
use super::options::Format;
use super::target_flags::TargetFlags;
use super::{Answer, print, print_json, tell};
use crate::files::Content;
use crate::service::{Service, Switched, no_profile};
use crate::terminal::printable;

/// Save and apply named sets of capacities, such as day and night
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Save the capacities of FILE, or of a draft of it, under a name
    Save {
        file: PathBuf,
        name: String,
        /// A copy of FILE that has the capacities
        #[arg(long, value_name = "DRAFT")]
        from: Option<PathBuf>,
        /// Whose the edits are that were made where the profiles do not differ
        #[arg(long, value_enum)]
        edits_for: Option<Whose>,
        #[command(flatten)]
        target: TargetFlags,
    },
    /// List the profiles, and say which FILE has now
    List {
        file: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        #[command(flatten)]
        target: TargetFlags,
    },
    /// Delete a profile. FILE stays as it is
    Delete {
        file: PathBuf,
        name: String,
        #[command(flatten)]
        target: TargetFlags,
    },
    /// Give FILE a profile's capacities, and apply that like any other change
    Apply {
        file: PathBuf,
        name: String,
        /// Also replace capacities that somebody has edited since
        #[arg(long)]
        overwrite: bool,
        #[command(flatten)]
        manner: Manner,
        #[command(flatten)]
        target: TargetFlags,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Whose {
    /// The other profiles take them over
    All,
    /// The other profiles switch them back
    This,
}

pub fn run(args: Args) -> Result<Answer> {
    let actor = Actor::local(login_name());
    let open = |target: TargetFlags, file: PathBuf| target.service(&file, Secrets::Given, None, None);
    let (list, format) = match args.action {
        Action::Save { file, name, from, edits_for, target } => {
            let text = from.as_deref().map(Content::read).transpose()?.map(|draft| draft.text()).transpose()?;
            let edits_for =
                edits_for.map(|whose| if matches!(whose, Whose::All) { EditsFor::All } else { EditsFor::This });
            (open(target, file)?.save_profile(&actor, NewProfile { name, text, edits_for })?, Format::Text)
        }
        Action::List { file, format, target } => (open(target, file)?.profiles(&actor)?, format),
        Action::Delete { file, name, target } => (open(target, file)?.delete_profile(&actor, &name)?, Format::Text),
        Action::Apply { file, name, overwrite, manner, target } => {
            return apply(&manner.service(target, &file)?, &name, overwrite, manner);
        }
    };
    match format {
        Format::Json => print_json(&list)?,
        Format::Text if list.profiles.is_empty() => tell("There are no profiles."),
        Format::Text => print(&in_words(&list))?,
    }
    Ok(Answer::Yes)
}

fn apply(service: &Arc<Service>, name: &str, overwrites: bool, mut manner: Manner) -> Result<Answer> {
    let dir = service.store.dir.display();
    ensure!(service.store.has_profile(name)?, "{} in {dir}. Is that the server's --data-dir?", no_profile(name));
    let current = service.source.read()?;
    match service.switch_to(name, &current, overwrites)? {
        Ok(Switched { text, note }) => {
            tell(printable(&note));
            manner.message.get_or_insert(note);
            carry_out(service, current.edited(&text)?, Some(current), manner)
        }
        Err(obstacle) => {
            let headline = "Nothing was written.";
            let hint = if obstacle.can_overwrite { " --overwrite does that." } else { "" };
            tell(printable(&format!("{headline} {obstacle}{hint}")));
            if manner.format == Format::Json {
                // The fields of a run, although none began.
                print_json(&json!({
                    "outcome": "blocked",
                    "headline": headline,
                    "detail": obstacle.reason,
                    "steps": [],
                    "observations": [],
                    "run": null,
                }))?;
            }
            Ok(Answer::No)
        }
    }
}

fn in_words(list: &ProfileList) -> String {
    let line = |ProfileSummary { name, author, time, is_in_file, obstacle, .. }: &ProfileSummary| {
        let standing = obstacle.as_deref().unwrap_or(if *is_in_file { "The file has it now." } else { "" });
        format!("{name}: saved {time} by {author}. {standing}")
    };
    let scope = list.scope.iter().map(|scope| format!("They switch the capacities under {scope}."));
    list.profiles.iter().map(line).chain(scope).map(|line| format!("{}\n", printable(line.trim_end()))).collect()
}
