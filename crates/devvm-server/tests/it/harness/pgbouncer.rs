//! A real PgBouncer with its default settings, in front of a PostgreSQL.

use std::process::{Child, Stdio};

use tempfile::TempDir;

use super::postgres::{Postgres, command, hand_over, write};
use super::sample::POSTGRES_PASSWORD;
use super::{Port, wait_until};

pub struct PgBouncer {
    pub port: Port,
    process: Child,
    _folder: TempDir,
}

impl PgBouncer {
    /// `None` if it is not installed.
    pub fn new(postgres: &Postgres) -> Option<Self> {
        let program = which::which("pgbouncer")
            .or(which::which("/usr/sbin/pgbouncer"))
            .ok()?;
        let folder = tempfile::tempdir().unwrap();
        hand_over(folder.path());
        let port = Port::reserve();
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {}\n\
             unix_socket_dir =\nauth_file = users\n",
            postgres.port.number(),
            port.number()
        );
        write(&folder.path().join("pgbouncer.ini"), &settings);
        write(
            &folder.path().join("users"),
            &format!("\"devvm\" \"{POSTGRES_PASSWORD}\"\n"),
        );

        let mut start = command(&program, folder.path());
        let process = start
            .arg("pgbouncer.ini")
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let pooler = Self {
            port,
            process,
            _folder: folder,
        };
        wait_until(|| pooler.port.is_open());
        Some(pooler)
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
