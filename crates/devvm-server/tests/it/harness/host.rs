//! A developer's computer, on which `devvm` runs.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::sample::by_id;
use super::{Output, Program, Server, files};

pub struct Host {
    /// The user's home, and the folder in which commands run.
    pub folder: PathBuf,
    /// Where `devvm` keeps its state.
    pub state: PathBuf,
    sets_devvm_home: bool,
}

impl Host {
    pub fn new(folder: PathBuf) -> Self {
        fs::create_dir_all(&folder).unwrap();
        Self {
            state: folder.join("devvm-home"),
            folder,
            sets_devvm_home: true,
        }
    }

    /// Uses the platform's own folder for the state. There is still no keyring to reach.
    pub fn without_devvm_home(self) -> Self {
        Self {
            state: self.folder.join(".local/share/devvm"),
            sets_devvm_home: false,
            ..self
        }
    }

    pub fn command(&self, args: &[&str]) -> Program {
        self.command_launched_by(&[], args)
    }

    pub fn command_launched_by(&self, launcher: &[&str], args: &[&str]) -> Program {
        let program = Program::launched_by(launcher, "devvm").args(args);
        let program = program.in_folder(&self.folder).env("HOME", &self.folder);
        if self.sets_devvm_home {
            program.env("DEVVM_HOME", &self.state)
        } else {
            program
        }
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).run()
    }

    #[track_caller]
    pub fn log_in(&self, server: &Server) {
        self.log_in_with(server, &server.key, "dev");
    }

    #[track_caller]
    pub fn log_in_with(&self, server: &Server, key: &str, name: &str) {
        self.command(&["login", "--server", &server.url, "--name", name])
            .args(&["--computer", "laptop"])
            .stdin(key)
            .run()
            .ok();
    }

    /// That of its first login.
    #[track_caller]
    pub fn login_id(&self) -> String {
        let logins = files::read_json(&self.state.join("logins.json"));
        logins["logins"][0]["id"].as_str().unwrap().to_owned()
    }

    /// The token of its first login.
    pub fn token(&self) -> String {
        let logins = files::read_json(&self.state.join("logins.json"));
        logins["logins"][0]["token"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn ticket(&self, machine: &str) -> String {
        self.ticket_with(machine, &[])
    }

    #[track_caller]
    pub fn ticket_with(&self, machine: &str, args: &[&str]) -> String {
        self.command(&["up", "--machine", machine])
            .args(args)
            .run()
            .text()
    }

    #[track_caller]
    pub fn destroy(&self, machine: &str) -> Output {
        self.run(&["destroy", "--machine", machine]).ok()
    }

    /// What `devvm list` shows, by id.
    #[track_caller]
    pub fn vms(&self) -> BTreeMap<String, Value> {
        by_id(self.run(&["list", "--json"]).rows())
    }

    #[track_caller]
    pub fn vm_ids(&self) -> Vec<String> {
        self.vms().into_keys().collect()
    }

    pub fn write_project(&self, devvm_toml: impl AsRef<[u8]>) {
        fs::write(self.folder.join("devvm.toml"), devvm_toml).unwrap();
    }

    /// The files of the machines that exist.
    pub fn machine_records(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.state.join("machines")).unwrap();
        entries.map(|entry| entry.unwrap().path()).collect()
    }
}
