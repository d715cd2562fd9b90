//! The minion's running daemon, as the kernel shows it.

use std::path::{Path, PathBuf};

use devvm_protocol::Digest;
use procfs::net::{TcpNetEntry, TcpState};
use procfs::process::{FDTarget, ProcState, Process};
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use crate::identity::Enrolled;
use crate::system::{Guest, paths};

pub struct Daemon {
    process: Process,
    publish_port: u16,
}

impl Daemon {
    /// The daemon that runs under this VM's id. It is known by its socket for events, whose name
    /// Salt makes from the id. A process's name would also fit a second minion, one in a container
    /// of the guest's, or an editor.
    pub fn find(guest: &Guest, enrolled: &Enrolled) -> Option<Self> {
        let digest = Digest::of(enrolled.identity.id.as_str()).to_string();
        let name = format!("minion_event_{digest:.10}_pub.ipc");
        let usual = guest.path(paths::MINION_SOCKETS).join(&name);
        let process = listener_at(&usual).or_else(|| {
            let mut all = sockets_named(&name);
            all.find_map(|path| listener_at(&path))
        })?;
        Some(Self {
            process,
            publish_port: enrolled.master.publish_port,
        })
    }

    pub fn pid(&self) -> i32 {
        self.process.pid
    }

    pub fn is_alive(&self) -> bool {
        self.process.is_alive()
    }

    /// Whether the daemon holds the connection on which the master sends jobs. It opens that only
    /// once the master has accepted its key, and `salt-call` never does.
    pub fn is_connected(&self) -> bool {
        let state = self.process.stat().and_then(|stat| stat.state());
        let is_frozen = matches!(state, Ok(ProcState::Stopped | ProcState::Tracing));
        let tables = [self.process.tcp(), self.process.tcp6()];
        let mut sockets = (tables.into_iter().flatten().flatten())
            .filter(|socket| socket.state == TcpState::Established)
            .filter(|socket| socket.remote_address.port() == self.publish_port);
        !is_frozen && sockets.any(|socket| self.holds(&socket))
    }

    /// In a container, even root may not see the files of another user's process. Then the socket's
    /// owner has to tell.
    fn holds(&self, socket: &TcpNetEntry) -> bool {
        let mut files = self.process.fd().into_iter().flatten().flatten().peekable();
        if files.peek().is_none() {
            return (self.process.status()).is_ok_and(|status| status.euid == socket.uid);
        }
        files.any(|file| matches!(file.target, FDTarget::Socket(inode) if inode == socket.inode))
    }
}

/// Whether any daemon has its socket in Salt's usual folder, whatever id its settings gave it.
pub fn runs_under_any_id(guest: &Guest) -> bool {
    let entries = guest.path(paths::MINION_SOCKETS).read_dir();
    (entries.into_iter().flatten().flatten()).any(|entry| listener_at(&entry.path()).is_some())
}

/// Whether the guest is a container that lasts only as long as its minion.
pub fn is_the_containers_command() -> bool {
    let command = Process::new(1).and_then(|first| first.cmdline());
    command.is_ok_and(|words| words.iter().any(|word| word.contains("salt-minion")))
}

/// For a box that has its own `sock_dir`.
fn sockets_named(name: &str) -> impl Iterator<Item = PathBuf> {
    let all = procfs::net::unix().unwrap_or_default().into_iter();
    all.filter_map(move |socket| socket.path.filter(|path| path.ends_with(name)))
}

/// The process that opened the socket. A job that has outlived that process may still hold it.
fn listener_at(path: &Path) -> Option<Process> {
    // A daemon that accepts no connections must not make the agent hang.
    let flags = SocketFlags::NONBLOCK | SocketFlags::CLOEXEC;
    let socket = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None).ok()?;
    net::connect(&socket, &SocketAddrUnix::new(path).ok()?).ok()?;
    let pid = net::sockopt::socket_peercred(&socket).ok()?.pid;
    Process::new(pid.as_raw_pid())
        .ok()
        .filter(Process::is_alive)
}
