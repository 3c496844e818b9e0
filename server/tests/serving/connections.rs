//! Many connections, many requests at once, and bodies that do not arrive.

use std::io::Write;
use std::net::{Shutdown, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::support::*;

/// Far less than the time after which the server closes an idle connection anyway.
const PATIENCE: Duration = Duration::from_secs(40);

fn start_with_descriptors(scratch: &Scratch, limit: u32) -> Server {
    // The test itself needs more.
    let most = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most }).unwrap();
    let serve = scratch.command(&["serve", "FILE", "--no-auth"]);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -n {limit} && exec \"$@\""), "sh"]).arg(serve.get_program());
    shell.args(serve.get_args()).env_clear().envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.stderr(Stdio::piped());
    Server::spawn(shell)
}

fn answer(stream: TcpStream) -> Reply {
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    Reply::read(stream)
}

#[test]
fn idle_connections_take_nothing_that_a_restore_a_probe_or_a_request_needs() {
    let half_a_body = "POST /api/v1/plan HTTP/1.1\r\nHost: localhost\r\nContent-Length: 60000000\r\n\r\n<";
    for sent in ["", "GET / HTTP/1.1\r\nHo", half_a_body] {
        let scratch = Scratch::with(split(50));
        let rm = StandIn::beside(&scratch, &[Behaviour::Stall]);
        let server = start_with_descriptors(&scratch, 1024);
        let apply = server.send("POST /api/v1/apply?wait=600", &[("If-Match", "*")], split(60).as_bytes());
        rm.await_stall();
        let connect = |_| {
            let mut stream = TcpStream::connect_timeout(&server.address.parse().unwrap(), PATIENCE).unwrap();
            stream.write_all(sent.as_bytes()).map(|()| stream).unwrap()
        };
        let _idle: Vec<TcpStream> = (0..1050).map(connect).collect();
        for path in ["/healthz", "/readyz", "/api/v1/tree"] {
            assert_eq!(answer(server.send(&format!("GET {path}"), &[], b"")).status, 200, "{path}");
        }
        rm.wake(&[Behaviour::Refuse]);
        assert_eq!((&answer(apply).json()["outcome"], scratch.text()), (&"refused".into(), split(50)));
    }
}

#[test]
fn requests_past_the_bound_are_refused_at_once_and_probes_and_polls_still_pass() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[]);
    // 32 connections, of which 8 may wait for a heavy request.
    let server = start_with_descriptors(&scratch, 96);
    wait_for("the first poll", || server.status()["live"].is_object().then_some(()));
    // Each of these questions asks the ResourceManager for the user's groups.
    rm.state().is_stalled = true;
    let ask = |_| server.send("GET /api/v1/can?action=submit&queue=a&user=u", &[], b"");
    let waiting: Vec<TcpStream> = (0..20).map(ask).collect();
    // Only a refusal is answered while the ResourceManager stalls.
    let is_answered = |stream: &TcpStream| {
        stream.set_read_timeout(Some(Duration::from_millis(1))).unwrap();
        stream.peek(&mut [0]).is_ok()
    };
    wait_for("the bound", || waiting.iter().any(is_answered).then_some(()));
    let busy = server.get("/api/v1/tree");
    assert!(busy.json()["detail"].as_str().unwrap().contains("busy") && !busy.header("retry-after").is_empty());
    assert_eq!(["/readyz", "/api/v1/status"].map(|path| server.get(path).status), [200, 200]);
    rm.wake(&[]);
    let statuses: Vec<u16> = waiting.into_iter().map(|stream| answer(stream).status).collect();
    assert!(statuses.contains(&200) && statuses.iter().all(|status| [200, 503].contains(status)), "{statuses:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn twenty_plans_at_once_take_the_memory_of_a_few_even_if_their_callers_leave() {
    let sized = |maximum: &str| {
        let names: Vec<String> = (0..2000).map(|n| format!("team{n}")).collect();
        let fields = [("capacity", "0.05"), ("maximum-capacity", maximum), ("acl_submit_applications", "bot staff")];
        let each =
            names.iter().flat_map(|name| fields.map(|(key, value)| (format!("{PREFIX}root.{name}.{key}"), value)));
        configuration(each.chain([(format!("{PREFIX}root.queues"), &*names.join(","))]))
    };
    let (scratch, draft) = (Scratch::with(sized("90")), sized("80"));
    let server = Server::start(&scratch, &["--no-auth"]);
    let peak_kb = || -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", server.pid().as_raw_nonzero())).unwrap();
        status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    };
    let plan = |draft: &str| server.send("POST /api/v1/plan", &[], draft.as_bytes());
    Reply::read(server.send("GET /api/v1/file", &[], b""));
    let idle = peak_kb();
    assert_eq!(Reply::read(plan(&draft)).status, 200);
    let one = peak_kb() - idle;
    thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| assert_eq!(Reply::read(plan(&draft)).status, 200));
        }
    });
    for _ in 0..20 {
        let _left = plan(&draft);
        thread::sleep(Duration::from_millis(30));
    }
    assert_eq!(Reply::read(plan(&draft)).status, 200);
    let many = peak_kb() - idle;
    assert!(many < 5 * one, "one plan took {one} kB, and twenty {many} kB");
}

#[test]
fn large_bodies_share_a_bounded_memory_and_no_viewer_shuts_out_an_admin() {
    let scratch = Scratch::with(split(50));
    let server = Server::start(&scratch, &["--no-auth"]);
    let token = scratch.run(&["token", "add", "reader", "--role", "viewer"]).exits(0).stdout;
    let as_viewer = ("Authorization", &*format!("Bearer {}", token.trim()));
    let (part, declared) = (vec![b' '; (64 << 20) - 1], (64 << 20).to_string());
    let unfinished =
        [(); 2].map(|()| server.send("POST /api/v1/plan", &[as_viewer, ("Content-Length", &declared)], &part));
    let is_refused = || {
        let mut stream = server.send("POST /file/decode", &[as_viewer, ("Content-Length", "1048576")], b"");
        // A refusal does not wait for the rest of the body.
        let _ = stream.write_all(&part[..1 << 20]);
        let mut status = [0; 12];
        std::io::Read::read_exact(&mut stream, &mut status).unwrap();
        status.ends_with(b"503")
    };
    wait_for("the bound", || is_refused().then_some(()));
    server.apply(&(split(60) + &" ".repeat(1 << 20)), &[], "written");
    drop(unfinished);
    wait_for("room", || (!is_refused()).then_some(()));
}

#[test]
fn a_body_that_is_cut_short_is_a_bad_request_and_changes_nothing() {
    let scratch = Scratch::with(split(50));
    let server = Server::start(&scratch, &["--no-auth", "--max-request-size", "1"]);
    for path in ["/api/v1/apply", "/api/v1/plan", "/fn/apply", "/file/decode"] {
        let headers = [("Content-Length", "9999"), ("If-Match", "*")];
        let stream = server.send(&format!("POST {path}"), &headers, split(60).as_bytes());
        stream.shutdown(Shutdown::Write).unwrap();
        let reply = answer(stream);
        assert!(reply.status == 400 && reply.text().contains("cut short"), "{path}: {}", reply.text());
    }
    assert_eq!(scratch.text(), split(50));

    let mut chunked = TcpStream::connect(&server.address).unwrap();
    let head = "POST /api/v1/plan HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nTransfer-Encoding: chunked";
    write!(chunked, "{head}\r\n\r\n100001\r\n{}", " ".repeat(0x100001)).unwrap();
    assert_eq!(answer(chunked).status, 413);
}
