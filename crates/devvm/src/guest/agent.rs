//! What a guest and its agent are asked to do, and what they answer.

use std::time::Duration;

use devvm_local::{Failure, Result, terminal};
use devvm_protocol::apply::{ApplyRequest, Joined};
use devvm_protocol::state_run::StateRun;
use devvm_protocol::{Arch, Digest, MachineToken, Ticket};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::agent_source::AgentSource;
use super::command_shell::CommandShell;
use super::plugin_channel::PluginChannel;
use super::script::{self, Said, ScriptCall, ScriptOutput};
use super::shell::Shell;
use super::shortcut_shell::ShortcutShell;
use crate::state::{Attachment, Home, MachineRecord, RunFolder};
use crate::tools::Machine;
use crate::tools::vagrant::DirectSsh;

/// For a call that may wait for Salt's running jobs.
const LONG_TIMEOUT: Duration = Duration::from_secs(3600);
/// A run of states takes as long as it takes, and its user watches it.
const RUN_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 3600);
/// The exit status of the script's `ask_for_agent`.
const WANTS_AGENT: i32 = 75;
/// The exit status of the script's `run_agent`, in a guest that has none.
const HAS_NO_AGENT: i32 = 76;

pub struct Guest {
    shell: Box<dyn Shell>,
    /// The agent's `--root`, or empty.
    root: String,
}

/// What only the caller knows of the moment of a join.
#[derive(Default, clap::Args)]
pub struct JoinOptions {
    /// The machine has just woken, so its minion's connection may be dead
    #[arg(long)]
    restart_minion: bool,
    /// A state run follows, which one that is under way would block
    #[arg(long)]
    wait_for_states: bool,
}

/// What `devvm-agent join --json` prints.
#[derive(Serialize, Deserialize)]
pub struct JoinResult {
    #[serde(flatten)]
    pub joined: Joined,
    pub highstate: Option<LastHighstate>,
    /// Present if the ticket has asked for the highstate.
    #[serde(default, skip_serializing)]
    pub run: Option<StateRun>,
}

#[derive(Serialize, Deserialize)]
pub struct LastHighstate {
    pub at: Timestamp,
    /// Tells this run from the next.
    pub run: Option<String>,
    /// Such as `3d`. Both ages go by the guest's clock.
    pub age: String,
    pub age_seconds: i64,
    pub passed: bool,
    pub verdict: String,
    /// Whether the verdict holds something to heed, though the highstate may have passed.
    #[serde(default)]
    pub has_warning: bool,
}

impl LastHighstate {
    /// A stored result may name no run.
    pub fn id(&self) -> String {
        self.run.clone().unwrap_or_else(|| self.at.to_string())
    }
}

/// What tells one running system from another.
#[derive(Deserialize)]
pub struct Inspection {
    /// The same by whichever way the system is reached, until it boots again.
    pub boot: String,
    /// The machines whose identity the system holds, as its own or as a copy.
    pub machines: Vec<Digest>,
}

/// What the script's `ask_for_agent` prints.
#[derive(Deserialize)]
struct AgentRequest {
    arch: Arch,
    installed: Option<Digest>,
}

impl Guest {
    /// The guest of a machine that a tool has found.
    pub fn of(machine: Box<dyn Machine>, attachment: Option<&Attachment>) -> Self {
        let root = attachment.and_then(|attachment| attachment.root.clone());
        let needs_root = root.is_none();
        Self {
            shell: Box::new(CommandShell {
                machine,
                needs_root,
            }),
            root: root.unwrap_or_default(),
        }
    }

    /// Like `of`, but without starting Vagrant, if `vagrant up` has left a way to do so.
    pub fn of_record(home: &Home, record: &MachineRecord, machine: Box<dyn Machine>) -> Self {
        let guest = Self::of(machine, record.attached.as_ref());
        let Some(direct) = DirectSsh::load(&RunFolder::of(home, record.id())) else {
            return guest;
        };
        let shell = Box::new(ShortcutShell {
            shortcut: Self::of(Box::new(direct), None).shell,
            usual: guest.shell,
        });
        Self { shell, ..guest }
    }

    /// The guest for which the Vagrant plugin has started this program.
    pub fn of_plugin() -> Self {
        Self {
            shell: Box::new(PluginChannel),
            root: String::new(),
        }
    }

    /// Takes one command if the guest has the right agent, and otherwise brings that agent first.
    pub fn join(
        &self,
        agents: &AgentSource,
        ticket: &Ticket,
        options: &JoinOptions,
        listen: &mut dyn FnMut(Said),
    ) -> Result<JoinResult> {
        let wants_run = ticket.options.highstate.is_some();
        let ticket = ticket.expose();
        let restart = options.restart_minion.to_string();
        let wait = options.wait_for_states.to_string();
        let mut enrol = |agent: &str| {
            let call = ScriptCall {
                words: vec!["enrol", agent, &restart, &wait],
                secret: Some(&ticket),
                timeout: if wants_run { RUN_TIMEOUT } else { LONG_TIMEOUT },
            };
            call.run(&*self.shell, &self.root, listen)
        };
        let wanted = match agents.configured()? {
            Some(agent) => format!("sha256:{}", agent.digest()),
            None => format!("version:{}", env!("CARGO_PKG_VERSION")),
        };
        let mut output = enrol(&wanted)?;
        if output.status == WANTS_AGENT {
            self.supply_agent(agents, output.parse()?)?;
            output = enrol("any")?;
        }
        let result: JoinResult = output.check()?.parse()?;
        if wants_run && result.run.is_none() {
            return Err(script::agent_is_too_old());
        }
        Ok(result)
    }

    /// `None` if the guest does not have the files that the overlay's update starts from.
    pub fn apply(
        &self,
        agents: &AgentSource,
        request: &ApplyRequest,
        listen: &mut dyn FnMut(Said),
    ) -> Result<Option<StateRun>> {
        let request = serde_json::json!(request).to_string();
        let call = ScriptCall {
            words: vec!["apply"],
            secret: Some(&request),
            timeout: RUN_TIMEOUT,
        };
        let output = self.with_agent(agents, || call.run(&*self.shell, &self.root, listen))?;
        if output.status == HAS_NO_AGENT {
            return Err(Failure::new("its guest is not enrolled")
                .hint("run `vagrant up`, or `devvm attach` again"));
        }
        output.check()?.parse()
    }

    /// Returns once that run of states has ended.
    pub fn stop(&self, run: Digest) -> Result<()> {
        let stop = format!("--stop={run}");
        self.call(&["run_agent", "apply", &stop])?.check().map(drop)
    }

    /// `None` if the last run has passed.
    pub fn last_failures(&self) -> Result<Option<StateRun>> {
        let output = self.call(&["run_agent", "apply", "--last-failures"])?;
        output.check()?.parse()
    }

    /// Brings an agent only to a guest that holds an identity and has no agent that can tell whose.
    pub fn inspect(&self, agents: &AgentSource) -> Result<Inspection> {
        let output = self.with_agent(agents, || self.call(&["inspect"]))?;
        let mut inspection: Inspection = output.check()?.parse()?;
        // Each `--root` stands for a system of its own.
        inspection.boot += &self.root;
        Ok(inspection)
    }

    /// The JSON of `devvm-agent status`, which is printed whether or not the guest is well. `None`
    /// if the guest has no agent.
    pub fn status<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let output = self.call(&["run_agent", "status", "--json"])?;
        if output.status == HAS_NO_AGENT {
            return Ok(None);
        }
        if output.json.is_empty() {
            return Err(output.into_failure().within("its agent gave no report"));
        }
        output.parse().map(Some)
    }

    /// `None` if no highstate has run. The agent also reports to the server.
    pub fn last_highstate(&self) -> Result<Option<LastHighstate>> {
        #[derive(Deserialize)]
        struct Report {
            highstate: Option<LastHighstate>,
        }
        let output = self.call_aloud(&["run_agent", "report", "--quick", "--json"])?;
        let report: Report = output.parse()?;
        Ok(report.highstate)
    }

    pub fn has_minion_key(&self) -> Result<bool> {
        self.call(&["has_minion_key"])?.check()?.parse()
    }

    /// Takes the identity and devvm's files out. Does nothing in a guest that has no agent.
    pub fn seal(&self) -> Result<()> {
        self.call_aloud(&["seal"]).map(drop)
    }

    /// `seal`, which also takes the agent out.
    pub fn uninstall(&self) -> Result<()> {
        self.call_aloud(&["uninstall"]).map(drop)
    }

    /// Makes the call again if the guest has asked for an agent.
    fn with_agent(
        &self,
        agents: &AgentSource,
        mut call: impl FnMut() -> Result<ScriptOutput>,
    ) -> Result<ScriptOutput> {
        let mut output = call()?;
        if output.status == WANTS_AGENT {
            self.supply_agent(agents, output.parse()?)?;
            output = call()?;
        }
        match output.status {
            WANTS_AGENT => Err(script::agent_is_too_old()),
            _ => Ok(output),
        }
    }

    fn supply_agent(&self, agents: &AgentSource, request: AgentRequest) -> Result<()> {
        let Some(agent) = agents.find(&request.arch, request.installed)? else {
            return Ok(());
        };
        terminal::note("Copying devvm-agent into the guest");
        // A name that no other user of the guest can guess.
        let upload = format!("/tmp/devvm-agent-{}", MachineToken::generate().digest());
        let install = || {
            self.shell.upload(&agent, &upload)?;
            self.call(&["install_agent", &upload, &agent.digest().to_string()])?
                .check()
        };
        install().map(drop).map_err(|failure| {
            let path = agent.path.display();
            script::with_hint(failure).within(format_args!("cannot install {path} in the guest"))
        })
    }

    /// Shows the guest's messages as they come, and fails if the function does.
    fn call_aloud(&self, words: &[&str]) -> Result<ScriptOutput> {
        let call = ScriptCall {
            timeout: LONG_TIMEOUT,
            ..ScriptCall::new(words)
        };
        let mut show = |said| {
            if let Said::Message(message) = said {
                message.print();
            }
        };
        call.run(&*self.shell, &self.root, &mut show)?.check()
    }

    fn call(&self, words: &[&str]) -> Result<ScriptOutput> {
        ScriptCall::new(words).run(&*self.shell, &self.root, &mut drop)
    }
}
