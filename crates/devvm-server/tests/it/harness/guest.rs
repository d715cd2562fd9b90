//! A guest's disk, on which `devvm-agent --root` acts.

use std::fs;
use std::path::PathBuf;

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

    /// Returns the id.
    #[track_caller]
    pub fn join(&self, ticket: impl AsRef<[u8]>) -> String {
        let joined = self.command(&["join", "--json"]).stdin(ticket).run().json();
        joined["id"].as_str().unwrap().to_owned()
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
