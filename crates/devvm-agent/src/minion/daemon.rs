//! What the minion's running daemon is doing, as the kernel and Salt's cache show it.

use std::path::Path;
use std::time::{Duration, Instant};

use procfs::net::{TcpNetEntry, TcpState};
use procfs::process::{FDTarget, Process};
use serde::Deserialize;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub fn is_running() -> bool {
    processes().next().is_some()
}

/// Whether the daemon holds the connection on which the master sends jobs. It opens that only once
/// the master has accepted its key, and `salt-call` never does.
pub fn is_connected(publish_port: u16) -> bool {
    let tables = [procfs::net::tcp(), procfs::net::tcp6()];
    let sockets: Vec<_> = (tables.into_iter().flatten().flatten())
        .filter(|socket| socket.state == TcpState::Established)
        .filter(|socket| socket.remote_address.port() == publish_port)
        .collect();
    (sockets.iter()).any(|socket| processes().any(|process| holds(&process, socket)))
}

/// In a container, even root may not see the files of another user's process. Then the socket's
/// owner has to tell.
fn holds(process: &Process, socket: &TcpNetEntry) -> bool {
    let mut files = process.fd().into_iter().flatten().flatten().peekable();
    if files.peek().is_none() {
        return process
            .status()
            .is_ok_and(|status| status.euid == socket.uid);
    }
    files.any(|file| matches!(file.target, FDTarget::Socket(inode) if inode == socket.inode))
}

/// Whether the daemon is applying states. Salt keeps a file in `cachedir/proc` for each running
/// job.
pub fn is_applying_states(cachedir: &Path) -> bool {
    #[derive(Deserialize)]
    struct Job {
        fun: String,
        pid: i32,
    }
    let entries = cachedir.join("proc").read_dir().into_iter().flatten();
    entries
        .filter_map(|entry| std::fs::read(entry.ok()?.path()).ok())
        .filter_map(|bytes| rmp_serde::from_slice::<Job>(&bytes).ok())
        .any(|job| job.fun.starts_with("state.") && is_alive(job.pid))
}

/// Returns whether `condition` came true in time.
pub fn wait_until(timeout: Duration, condition: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + timeout;
    while !condition() {
        if Instant::now() >= deadline {
            return false;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    true
}

fn is_alive(pid: i32) -> bool {
    Process::new(pid).is_ok_and(|process| process.is_alive())
}

fn processes() -> impl Iterator<Item = Process> {
    let all = procfs::process::all_processes().into_iter().flatten();
    all.flatten().filter(|process| {
        // Salt may rewrite its command line as one word, with the process's role at its end.
        let line = process.cmdline().unwrap_or_default().join(" ");
        line.split(' ').any(|word| word.ends_with("/salt-minion"))
    })
}
