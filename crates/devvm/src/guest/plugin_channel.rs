//! Talking to the Vagrant plugin that has started this program. Only Vagrant's communicator knows a
//! machine's passwords and proxy commands, so the plugin carries our scripts to the guest.
//!
//! Each request is a line of JSON on standard output, and each reply one on standard input. The
//! other end is vagrant/plugin/program.rb, which is always of this program's own version.

use std::io;

use devvm_local::agent_binary::AgentBinary;
use devvm_local::{Failure, Result, terminal};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::shell::{Script, Shell};

pub struct PluginChannel;

/// A script's replies are any number of lines, and then the shell's exit status.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Line(String),
    Status(i32),
}

impl PluginChannel {
    /// The provisioner's options that are too free in form for flags.
    /// `with_ssh` also asks how Vagrant reaches the machine, which must be running.
    pub fn options<T: DeserializeOwned>(&self, with_ssh: bool) -> Result<T> {
        send(&json!({ "request": "options", "with_ssh": with_ssh }))?;
        receive()
    }

    /// Gives the plugin the result of the command that it has run.
    pub fn finish(&self, result: &impl Serialize) -> Result<()> {
        send(&json!({ "request": "finish", "result": result }))
    }
}

impl Shell for PluginChannel {
    /// Like any provisioner under Vagrant, the script has no timeout.
    fn run(&self, script: &Script, on_line: &mut dyn FnMut(&str)) -> Result<()> {
        send(&json!({ "request": "run", "script": script.text, "secrets": script.secrets }))?;
        receive_until_status(on_line)
    }

    fn upload(&self, agent: &AgentBinary, path: &str) -> Result<()> {
        send(&json!({ "request": "upload", "from": agent.path.to_string_lossy(), "to": path }))?;
        let mut said = Vec::new();
        receive_until_status(&mut |line| said.push(line.trim().to_owned()))
            .map_err(|failure| said.last().into_iter().fold(failure, Failure::cause))
    }
}

fn receive_until_status(on_line: &mut dyn FnMut(&str)) -> Result<()> {
    loop {
        match receive()? {
            Reply::Line(line) => on_line(&line),
            Reply::Status(0) => return Ok(()),
            Reply::Status(status) => {
                return Err(Failure::new(format_args!(
                    "the guest's shell failed ({status})"
                )));
            }
        }
    }
}

fn send(request: &Value) -> Result<()> {
    terminal::print(request)
}

fn receive<T: DeserializeOwned>() -> Result<T> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    serde_json::from_str(&line)
        .map_err(|error| Failure::new("cannot read the Vagrant plugin's reply").cause(error))
}
