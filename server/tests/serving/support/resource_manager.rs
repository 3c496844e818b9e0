//! A real ResourceManager, which needs Java and Maven. `TEST_HADOOP` chooses another version.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use super::{Scratch, configuration, wait_for};

pub const HADOOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/hadoop");
pub const FORCE: &[&str] = &["--force", "The ResourceManager is meant to refuse this."];

pub struct ResourceManager {
    process: Child,
    _one_at_a_time: MutexGuard<'static, ()>,
}

pub fn hadoop_version() -> String {
    env::var("TEST_HADOOP").unwrap_or("3.4.2".into())
}

impl ResourceManager {
    pub fn beside(scratch: &Scratch, site: &[&str]) -> Self {
        Self::with_core_site(scratch, site, &[])
    }

    pub fn with_core_site(scratch: &Scratch, site: &[&str], core_site: &[(&str, &str)]) -> Self {
        static JVM: Mutex<()> = Mutex::new(());
        let turn = JVM.lock().unwrap_or_else(PoisonError::into_inner);
        // Below the range that the system hands out, so that they stay free until it starts.
        let are_free = |first: &u16| (*first..first + 5).all(|port| TcpListener::bind(("127.0.0.1", port)).is_ok());
        let port = (12_000 + (std::process::id() % 1000) as u16 * 5..).step_by(5).find(are_free).unwrap();
        let hadoop = |verb: &str| {
            let mut command = Command::new(HADOOP);
            command.args([&hadoop_version(), verb]);
            command
        };
        assert!(hadoop("fetch").status().unwrap().success());
        let site = [&["yarn.admin.acl=boss"], site].concat();
        assert!(hadoop("init").arg(&scratch.conf).arg(port.to_string()).args(site).status().unwrap().success());
        scratch.write("conf/core-site.xml", configuration(core_site.iter().copied()));
        let log = fs::File::create(scratch.path("rm.log")).unwrap();
        let process = hadoop("rm").arg(&scratch.conf).stdout(Stdio::null()).stderr(log).spawn().unwrap();
        let mut rm = Self { process, _one_at_a_time: turn };
        wait_for("the ResourceManager to start", || {
            let log = fs::read_to_string(scratch.path("rm.log")).unwrap();
            assert!(rm.process.try_wait().unwrap().is_none(), "{log}");
            let is_listening = |port| TcpStream::connect(("127.0.0.1", port)).is_ok();
            (log.contains("Transitioned to active state") && is_listening(port) && is_listening(port + 1)).then_some(())
        });
        rm
    }
}

impl Drop for ResourceManager {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
