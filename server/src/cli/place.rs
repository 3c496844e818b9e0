use std::path::PathBuf;

use anyhow::Result;
use queuewright_core::workbench::{RuleOutcome, Submission, TraceStep, place};

use super::asker_flags::{AskerFlags, at_line, columns, remarks, walk};
use super::diagnostics::printable;
use super::options::{ClusterFlags, Format, SiteFlags};
use super::{Answer, print, print_json, tell};

/// Say where a submission lands, or why it is refused: placement rules, ACLs and the queue's state together
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    #[command(flatten)]
    asker: AskerFlags,
    /// The queue that the submission asks for [default: default]
    #[arg(long)]
    queue: Option<String>,
    /// The application's name
    #[arg(long, allow_hyphen_values = true)]
    name: Option<String>,
    /// The priority that the submission states
    #[arg(long, allow_negative_numbers = true)]
    priority: Option<i32>,
    /// An application tag. The Capacity Scheduler's rules read none
    #[arg(long = "tag", value_name = "K=V")]
    tags: Vec<String>,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    site: SiteFlags,
}

pub fn run(Args { file, asker, queue, name, priority, tags, cluster, format, site }: Args) -> Result<Answer> {
    let config = site.load_running(&file, cluster.cluster()?)?;
    if tags.iter().any(|tag| tag.starts_with("userid=")) {
        tell(
            "Tag-based placement is not followed. If it is on for this user, ask again with the tag's user as --user.",
        );
    }
    let (asker, remark) = asker.asker(&site.surroundings(&file))?;
    let mut placement = place(&config, &Submission { asker, queue, name, priority, ..Submission::default() });
    placement.remarks.extend(remark);
    match format {
        Format::Json => print_json(&placement)?,
        Format::Text => {
            let row = |step: &TraceStep| {
                let decides = matches!(step.outcome, RuleOutcome::Placed | RuleOutcome::Rejected);
                let text = step.text.split_whitespace().collect::<Vec<_>>().join(" ");
                (decides, [format!("rule {}", step.index + 1), at_line(step.line), step.detail.clone(), text])
            };
            let verdict = printable(&format!("{}. {}", placement.headline, placement.reason));
            let rules = columns(&placement.trace.iter().map(row).collect::<Vec<_>>());
            let lists = placement.access.map(|answer| walk(&answer.steps)).unwrap_or_default();
            print(&format!("{verdict}\n{rules}{lists}{}", remarks(&placement.remarks)))?;
        }
    }
    Ok(Answer::of(placement.accepted))
}
