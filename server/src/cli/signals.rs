//! The signals that ask us to stop, which must not cut an apply short.

use std::io;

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
