//! Telling the admin what became of a run whose process died, and giving an outcome to those that have none.

use anyhow::Result;
use queuewright_app::protocol::{Ending, Notice, Outcome, Run, StepState};

use super::{Journal, WRITE, ending};
use crate::store::Store;
use crate::terminal;

/// Ends the runs that no process will, and that left nothing to settle.
pub fn close_interrupted(store: &Store) -> Result<()> {
    if store.open_runs()?.is_empty() {
        return Ok(());
    }
    let Some(_no_run_starts) = store.stillness()? else { return Ok(()) };
    for (id, author) in store.open_runs()? {
        let run = store.report(&id)?.unwrap_or(Run { id: id.clone(), steps: Vec::new(), ending: None });
        if !has_begun_writing(&run) {
            // It may be cut short, and must not pass for the old file.
            store.drop_backup(&id);
        }
        let run = interrupted(run);
        store.save_report(&run)?;
        if let Some(ending) = &run.ending {
            announce(store, &id, &author, ending)?;
        }
    }
    Ok(())
}

/// A stored run that will go no further, with an ending that says so.
pub fn interrupted(run: Run) -> Run {
    let detail = match has_begun_writing(&run) {
        true => "Its outcome was not recorded. Check the file, then try again.",
        false => "It had not changed the file.",
    };
    let known = run.ending.clone().filter(|ending| ending.outcome != Outcome::Unknown);
    let journal = Journal::resuming(run);
    journal.finish(StepState::Unknown);
    journal.ended(known.unwrap_or_else(|| ending(Outcome::Failed, "This run was interrupted.", detail)))
}

/// The steps are stored between the intent and the first write.
fn has_begun_writing(run: &Run) -> bool {
    run.steps.iter().any(|step| step.name == WRITE && step.state != StepState::Waiting)
}

/// On stderr, and on every page until an admin dismisses it.
pub(super) fn announce(store: &Store, run: &str, author: &str, ending: &Ending) -> Result<()> {
    let headline = format!("An apply by {author} was left unfinished, and is now settled.");
    let detail = format!("{} {}", ending.headline, ending.detail).trim().to_owned();
    tell(&format!("{headline} {detail}"));
    store.add_notice(run, &Notice { headline, detail })
}

/// One line, whatever the names in it.
pub fn tell(message: &str) {
    terminal::tell(terminal::printable(message));
}
