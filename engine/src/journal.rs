//! A run's steps as they happen, shared between the pipeline and those who watch it.

use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use queuewright_protocol::{Ending, Run, Step, StepKind, StepState, StorageKind};

const MAX_LINES: usize = 200;
const MAX_LINE_CHARS: usize = 2000;

pub struct Journal {
    state: Mutex<State>,
    has_ended: Condvar,
}

struct State {
    run: Run,
    step_began: Instant,
    is_over: bool,
    /// It names the steps.
    storage: StorageKind,
}

impl Journal {
    pub fn new(id: String, expected: &[StepKind]) -> Self {
        let steps = expected.iter().map(|&kind| Step::new(kind, StepState::Waiting)).collect();
        Self::resuming(Run { id, steps, ending: None })
    }

    /// Unique across processes, and in the order of time.
    pub fn new_id() -> Result<String> {
        Ok(format!("{:016x}-{:x}", SystemTime::UNIX_EPOCH.elapsed()?.as_micros(), std::process::id()))
    }

    /// For steps that nobody watches.
    pub fn silent() -> Self {
        Self::new(String::new(), &[])
    }

    pub fn resuming(run: Run) -> Self {
        Self {
            state: Mutex::new(State { run, step_began: Instant::now(), is_over: false, storage: StorageKind::File }),
            has_ended: Condvar::new(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        crate::locked(&self.state)
    }

    pub fn run(&self) -> Run {
        self.state().run.clone()
    }

    pub fn is_over(&self) -> bool {
        self.state().is_over
    }

    /// Waits up to `limit` for the run's end, and gives whether that has come.
    pub fn wait(&self, limit: Duration) -> bool {
        drop(self.has_ended.wait_timeout_while(self.state(), limit, |state| !state.is_over));
        self.is_over()
    }

    pub fn name_steps_for(&self, storage: StorageKind) {
        let mut state = self.state();
        state.storage = storage;
        let waiting = state.run.steps.iter_mut().filter(|step| step.state == StepState::Waiting);
        waiting.for_each(|step| step.name = storage.title_of(step.kind).into());
    }

    /// Starts a step, ahead of those that still wait.
    pub fn begin(&self, kind: StepKind) {
        let name = self.state().storage.title_of(kind);
        self.begin_as(kind, name.into());
    }

    pub fn begin_as(&self, kind: StepKind, name: String) {
        let mut state = self.state();
        state.step_began = Instant::now();
        let steps = &mut state.run.steps;
        steps.retain(|step| step.state != StepState::Waiting || step.kind != kind);
        let next = steps.iter().position(|step| step.state == StepState::Waiting).unwrap_or(steps.len());
        steps.insert(next, Step { name, ..Step::new(kind, StepState::Running) });
    }

    /// Adds to the output of the running step.
    pub fn say(&self, text: impl AsRef<str>) {
        let mut state = self.state();
        let Some(step) = state.run.steps.iter_mut().find(|step| step.state == StepState::Running) else { return };
        for line in text.as_ref().lines() {
            match step.output.len() {
                ..MAX_LINES => step.output.push(line.chars().take(MAX_LINE_CHARS).collect()),
                MAX_LINES => step.output.push("(more is left out)".into()),
                _ => return,
            }
        }
    }

    /// Ends the running step, if there is one.
    pub fn finish(&self, result: StepState) {
        let mut state = self.state();
        let millis = state.step_began.elapsed().as_millis() as u64;
        if let Some(step) = state.run.steps.iter_mut().find(|step| step.state == StepState::Running) {
            (step.state, step.millis) = (result, Some(millis));
        }
    }

    pub fn finish_if(&self, succeeded: bool) {
        self.finish(if succeeded { StepState::Done } else { StepState::Failed });
    }

    pub fn skip(&self, kind: StepKind, why: &str) {
        self.begin(kind);
        self.say(why);
        self.finish(StepState::Skipped);
    }

    pub fn drop_waiting(&self) {
        self.state().run.steps.retain(|step| step.state != StepState::Waiting);
    }

    /// Removes the step of this kind and all after it, so that retries do not pile up.
    pub fn drop_from(&self, kind: StepKind) {
        let steps = &mut self.state().run.steps;
        steps.truncate(steps.iter().position(|step| step.kind == kind).unwrap_or(steps.len()));
    }

    /// Shows an ending that may yet be replaced.
    pub fn show(&self, ending: Ending) {
        self.state().run.ending = Some(ending);
    }

    /// The run as it is once [`Self::end`] is called.
    pub fn ended(&self, ending: Ending) -> Run {
        self.finish(StepState::Failed);
        self.drop_waiting();
        Run { ending: Some(ending), ..self.run() }
    }

    pub fn end(&self, run: Run) {
        let mut state = self.state();
        (state.run, state.is_over) = (run, true);
        self.has_ended.notify_all();
    }
}
