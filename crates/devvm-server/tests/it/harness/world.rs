//! One test's surroundings, all in one scratch folder.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::{Database, Guest, Host, Master, Server};

pub struct World {
    pub server: Server,
    pub master: Master,
    /// Last, so that it is deleted after the server has stopped.
    scratch: TempDir,
}

impl World {
    /// A running server on SQLite, as `devvm-server init` sets one up.
    pub fn new() -> Self {
        Self::on(&Database::Sqlite)
    }

    pub fn on(database: &Database) -> Self {
        let world = Self::with_stopped_server(database);
        world.server.start();
        world
    }

    pub fn with_stopped_server(database: &Database) -> Self {
        let scratch = tempfile::Builder::new()
            .prefix("devvm-test-")
            .tempdir()
            .unwrap();
        let master = Master::new(scratch.path().join("master"));
        let server = Server::init(scratch.path().join("server"), &master);
        if let Database::Postgres(url) = database {
            server.run(&["database", "move", "--to", url]).ok();
        }
        Self {
            server,
            master,
            scratch,
        }
    }

    /// A running server of the same registry, with a master of its own.
    pub fn second_server(&self) -> (Server, Master) {
        let first = &self.server;
        let master = Master::new(self.path("second-master"));
        let second = Server::in_folder(self.path("second"));
        fs::create_dir(&second.folder).unwrap();
        for name in ["server.toml", "ca.pem", "ca.key"] {
            fs::copy(first.folder.join(name), second.folder.join(name)).unwrap();
        }
        second.edit(
            &first.port.address.to_string(),
            &second.port.address.to_string(),
        );
        second.edit(
            self.master.root.to_str().unwrap(),
            master.root.to_str().unwrap(),
        );
        second.edit("name = \"main\"", "name = \"second\"");
        second.start();
        (second, master)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The usual developer's computer, logged in as "dev".
    pub fn developer(&self) -> Host {
        let host = self.host("host");
        host.log_in(&self.server);
        host
    }

    /// A computer of that name, logged in with a new personal key of `person`.
    pub fn laptop(&self, name: &str, person: &str) -> Host {
        let host = self.host(name);
        let key = self.server.add_key(&["--person", person]);
        host.log_in_with(&self.server, &key, "whatever was typed");
        host
    }

    /// Brings up a machine of `host`. Returns its VM's id.
    pub fn up(&self, host: &Host, machine: &str) -> String {
        self.guest(machine).join(host.ticket(machine))
    }

    /// A computer on which nobody has logged in.
    pub fn host(&self, name: &str) -> Host {
        Host::new(self.path(name))
    }

    pub fn guest(&self, name: &str) -> Guest {
        Guest::new(self.path(name))
    }
}
