//! What carries scripts and files into a guest.

use std::time::Duration;

use devvm_local::Result;
use devvm_local::agent_binary::AgentBinary;

pub struct Script {
    pub text: String,
    /// The parts of `text` that no log may show.
    pub secrets: Vec<String>,
    pub timeout: Duration,
}

impl Script {
    pub fn holds_secret(&self, line: &str) -> bool {
        self.secrets.iter().any(|secret| line.contains(secret))
    }
}

pub trait Shell {
    /// Feeds the script to `sh` as root, and gives each line that it prints to `on_line`. Fails if
    /// the shell itself fails.
    fn run(&self, script: &Script, on_line: &mut dyn FnMut(&str)) -> Result<()>;

    /// `path` must need no quoting.
    fn upload(&self, agent: &AgentBinary, path: &str) -> Result<()>;
}
