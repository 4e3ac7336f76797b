//! A chart repository, an OCI registry and a git server, on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::support::Sandbox;

/// What the servers that ask for a login take.
pub(super) const LOGIN: &str = "--username ada --password sesame";
/// That, as HTTP sends it and as `htpasswd` keeps it.
const AUTHORIZATION: &str = "Basic YWRhOnNlc2FtZQ==";
const HTPASSWD: &str = "ada:$2b$04$Fo.1w8ECHLpw/1QE3k9i0Oo66mSfeTFF/L7YoyYMWLTji5uDr0ATq";

/// It serves a folder, and asks for a login for whatever is under `/private`.
pub(super) struct Web {
    pub(super) url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Web {
    pub(super) fn serve(folder: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, requests) = (
            format!("http://{}", listener.local_addr().unwrap()),
            Arc::<Mutex<Vec<_>>>::default(),
        );
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                answer(&stream, &folder, &log);
            }
        });
        Self { url, requests }
    }

    /// The paths that were asked for since the last call.
    pub(super) fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn answer(mut stream: &TcpStream, folder: &Path, log: &Mutex<Vec<String>>) {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head
        .first()
        .and_then(|line| line.split([' ', '?']).nth(1))
        .unwrap_or_default();
    log.lock().unwrap().push(path.to_owned());
    let is_allowed =
        !path.starts_with("/private") || head.iter().any(|line| line.ends_with(AUTHORIZATION));
    let (status, body) = match std::fs::read(folder.join(path.trim_start_matches('/'))) {
        _ if !is_allowed => ("401 Unauthorized\r\nWWW-Authenticate: Basic", Vec::new()),
        Ok(body) => ("200 OK", body),
        Err(_) => ("404 Not Found", Vec::new()),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    _ = stream.write_all(&[head.into_bytes(), body].concat());
}

/// A program that listens until this is dropped.
pub(super) struct Daemon {
    pub(super) address: String,
    child: Child,
}

impl Daemon {
    pub(super) fn registry(sandbox: &Sandbox) -> Self {
        Self::start(|port| {
            let (users, storage) = (sandbox.path("htpasswd"), sandbox.path("registry"));
            let config = serde_json::json!({
                "version": 0.1,
                "http": {"addr": format!("127.0.0.1:{port}")},
                "auth": {"htpasswd": {"realm": "test", "path": users}},
                "storage": {"filesystem": {"rootdirectory": storage}},
            });
            sandbox.write("htpasswd", HTPASSWD);
            sandbox.write("registry.json", config.to_string());
            let mut command = Command::new("docker-registry");
            command.arg("serve").arg(sandbox.path("registry.json"));
            command
        })
    }

    /// It serves each repository in the folder.
    pub(super) fn git(folder: &Path) -> Self {
        Self::start(|port| {
            // `git daemon` would start this as a child, which would outlive it.
            let programs = Command::new("git")
                .arg("--exec-path")
                .output()
                .unwrap()
                .stdout;
            let mut command = Command::new(
                Path::new(String::from_utf8(programs).unwrap().trim()).join("git-daemon"),
            );
            command.args([
                "--listen=127.0.0.1",
                "--export-all",
                "--reuseaddr",
                &format!("--port={port}"),
            ]);
            command.arg(format!("--base-path={}", folder.display()));
            command
        })
    }

    fn start(command_for: impl FnOnce(u16) -> Command) -> Self {
        let free = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let mut command = command_for(free.port());
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let child = child.unwrap_or_else(|error| {
            panic!("cannot run {}: {error}", command.get_program().display())
        });
        let daemon = Self {
            address: free.to_string(),
            child,
        };
        let is_up = (0..300).any(|_| {
            thread::sleep(Duration::from_millis(100));
            TcpStream::connect(free).is_ok()
        });
        assert!(is_up, "{} does not listen", command.get_program().display());
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
