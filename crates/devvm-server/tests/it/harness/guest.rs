//! A guest's disk, on which `devvm-agent --root` acts.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use devvm_protocol::{PrivateKey, Ticket, VmId, VmToken};
use serde_json::json;

use super::{Output, Program, Server};

pub struct Guest {
    pub root: PathBuf,
    pub identity: PathBuf,
    pub pki_dir: PathBuf,
}

impl Guest {
    pub fn new(root: PathBuf) -> Self {
        Self {
            identity: root.join("var/lib/devvm/identity.json"),
            pki_dir: root.join("etc/salt/pki/minion"),
            root,
        }
    }

    pub fn command(&self, args: &[&str]) -> Program {
        Program::new("devvm-agent")
            .args(args)
            .arg("--root")
            .arg(&self.root)
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).run()
    }

    #[track_caller]
    pub fn try_join(&self, ticket: impl AsRef<[u8]>) -> Output {
        self.command(&["join"]).stdin(ticket).run()
    }

    /// Returns the id. A new guest starts with a spare key; in `try_join` it generates its own.
    #[track_caller]
    pub fn join(&self, ticket: impl AsRef<[u8]>) -> String {
        if !self.root.exists()
            && let Ok(ticket) = String::from_utf8_lossy(ticket.as_ref()).parse()
        {
            self.store_unsent_identity(ticket);
        }
        let joined = self.command(&["join", "--json"]).stdin(ticket).run().json();
        joined["id"].as_str().unwrap().to_owned()
    }

    /// Leaves the guest as an agent does that is stopped just before it calls the server.
    fn store_unsent_identity(&self, ticket: Ticket) {
        if ticket.pass.is_none() {
            return;
        }
        let identity = json!({
            "id": VmId::generate(&ticket.prefix),
            "key": spare_key(),
            "token": VmToken::generate(),
            "endpoint": ticket.endpoint,
            "server_id": ticket.server_id,
            "group": ticket.group,
            "machine": ticket.machine,
            "inherited": false,
        });
        fs::create_dir_all(self.identity.parent().unwrap()).unwrap();
        let file = json!({ "version": 1, "drawn": identity });
        fs::write(&self.identity, file.to_string()).unwrap();
    }

    /// Joins without a host. On success, the output is the id.
    #[track_caller]
    pub fn join_with_key(&self, server: &Server, key: &str) -> Output {
        self.command(&["join", "--server", &server.url])
            .stdin(key)
            .run()
    }

    pub fn public_key(&self) -> String {
        fs::read_to_string(self.pki_dir.join("minion.pub")).unwrap()
    }
}

/// Generating a key is most of a join's work, so the tests share some. No thread gets one twice.
fn spare_key() -> PrivateKey {
    static KEYS: Mutex<Vec<PrivateKey>> = Mutex::new(Vec::new());
    thread_local! {
        static USED: Cell<usize> = const { Cell::new(0) };
    }
    let next = USED.replace(USED.get() + 1);
    let mut keys = KEYS.lock().unwrap();
    if next == keys.len() {
        keys.push(PrivateKey::generate());
    }
    keys[next].clone()
}
