//! A scratch configuration directory, and the binary run on it.

mod people;
mod resource_manager;
mod server;
mod stand_in;

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub use people::{Visitor, password_of};
pub use resource_manager::{FORCE, HADOOP, ResourceManager, hadoop_version};
pub use server::{Reply, Server};
pub use stand_in::{Behaviour, StandIn};

pub const PREFIX: &str = "yarn.scheduler.capacity.";
pub const NOBODY: u32 = 65534;

pub fn configuration<K: AsRef<str>>(properties: impl IntoIterator<Item = (K, impl AsRef<str>)>) -> String {
    let element = |(key, value): (K, _)| {
        format!("  <property><name>{}</name><value>{}</value></property>\n", key.as_ref(), AsRef::<str>::as_ref(&value))
    };
    format!(
        "<configuration>\n  <!-- kept -->\n{}</configuration>\n",
        properties.into_iter().map(element).collect::<String>()
    )
}

/// Keys leave out the scheduler's prefix.
pub fn queues(properties: &[(&str, &str)]) -> String {
    configuration(properties.iter().map(|(key, value)| (format!("{PREFIX}{key}"), value)))
}

/// Two queues, of which `a` has this percentage.
pub fn split(a: u32) -> String {
    queues(&[("root.queues", "a,b"), ("root.a.capacity", &a.to_string()), ("root.b.capacity", &(100 - a).to_string())])
}

pub fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(180);
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn says(self, fragment: &str) -> Self {
        assert!(self.stderr.contains(fragment) || self.stdout.contains(fragment), "{}{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn ends(self, outcome: &str, code: i32) -> Self {
        assert_eq!((self.json()["outcome"].as_str(), self.code), (Some(outcome), code), "{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {}{}", self.stderr, self.stdout))
    }
}

/// The state of a run's last step of this name.
pub fn step(run: &Value, name: &str) -> String {
    let step = run["steps"].as_array().unwrap().iter().rfind(|step| step["name"] == name);
    step.map_or("absent", |step| step["state"].as_str().unwrap()).into()
}

pub struct Scratch {
    root: TempDir,
    pub conf: PathBuf,
    pub file: PathBuf,
    is_unprivileged: bool,
}

impl Scratch {
    pub fn with(content: impl AsRef<[u8]>) -> Self {
        let root = tempfile::tempdir().unwrap();
        let conf = root.path().join("conf");
        fs::create_dir(&conf).unwrap();
        let file = conf.join("capacity-scheduler.xml");
        fs::write(&file, content).unwrap();
        Self { root, conf, file, is_unprivileged: false }
    }

    /// Permissions mean nothing to root, who therefore runs the binary as another user.
    pub fn unprivileged(mut self) -> Self {
        if is_root() {
            fs::copy(env!("CARGO_BIN_EXE_queuewright"), self.path("queuewright")).unwrap();
            chown(self.root.path(), Some(NOBODY), None).unwrap();
            self.is_unprivileged = true;
        }
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::write(self.path(name), content).unwrap();
        self.path(name).to_str().unwrap().into()
    }

    pub fn text(&self) -> String {
        fs::read_to_string(&self.file).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        fs::read_dir(&self.conf).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    /// The word `FILE` stands for the scheduler's file.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_queuewright"));
        if self.is_unprivileged {
            command = Command::new(self.path("queuewright"));
            command.uid(NOBODY).gid(NOBODY);
        }
        command.args(args.iter().map(|&arg| if arg == "FILE" { self.file.to_str().unwrap() } else { arg }));
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("XDG_STATE_HOME", self.path("state"));
        command.env("HADOOP_USER_NAME", "boss").current_dir(self.root.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        // A binary that was just copied is busy while another test's child still holds its descriptor.
        Ran::of(wait_for("the binary to start", || self.command(args).output().ok()))
    }

    pub fn apply(&self, text: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
        let new = self.write("new.xml", text);
        self.run(&[&["apply", &new, "--to", "FILE", "--yes", "--format", "json"], flags].concat())
    }

    /// Kills an apply, whose note is `killed`, when the stand-in stalls.
    pub fn kill_at_stall(&self, rm: &StandIn, text: &str, flags: &[&str]) {
        let new = self.write("new.xml", text);
        let args = [&["apply", &new, "--to", "FILE", "--yes", "--message", "killed"], flags].concat();
        let mut apply = self.command(&args).spawn().unwrap();
        rm.await_stall();
        apply.kill().unwrap();
        apply.wait().unwrap();
    }

    /// The one value that `sql` selects from the default data directory.
    pub fn recorded(&self, sql: &str) -> String {
        let database = rusqlite::Connection::open(self.path("state/queuewright/queuewright.db")).unwrap();
        database.query_row(sql, [], |row| row.get(0)).unwrap()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        chmod(&self.conf, 0o755);
    }
}
