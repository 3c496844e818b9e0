//! The signals that ask us to stop, which must not cut an apply short.

use std::io;

use tokio::runtime::{Builder, Runtime};
use tokio::signal::unix::{SignalKind, signal};

/// Catches them from now on. The future ends at the first one. Needs a runtime.
pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            // A closed terminal stops nothing, as under `nohup`.
            () = async { while hangup.recv().await.is_some() {} } => {}
        }
    })
}

/// For a command with no runtime of its own: calls `react` at the first of them, for as long as the result is kept.
pub fn on_stop(react: impl FnOnce() + Send + 'static) -> io::Result<Runtime> {
    let runtime = Builder::new_multi_thread().worker_threads(1).enable_io().build()?;
    let stop = runtime.block_on(async { stop_requested() })?;
    runtime.spawn(async move {
        stop.await;
        react();
    });
    Ok(runtime)
}
