//! The tools that make machines, behind one seam. The rest of this program asks only two things:
//! where a record's machine is, and how to run a command in it.

pub mod command;
pub mod docker;
pub mod lxd;
pub mod ssh;
pub mod vagrant;

use std::cell::OnceCell;
use std::process::Command;
use std::time::Duration;

use devvm_local::{Result, process};

use crate::state::machine_record::MachineRecord;
pub use crate::state::target::{Attachment, Target};

/// For a question to a tool that is on this host, or near it.
const QUESTION_TIME: Duration = Duration::from_secs(20);

pub enum Whereabouts {
    /// Its tool has this very machine, or is one like SSH, which cannot tell that one is gone.
    Here(Box<dyn Machine>),
    /// Its tool has proved that it no longer exists.
    Gone,
    CannotTell(&'static str),
}

/// A machine that its tool has.
pub trait Machine {
    fn is_running(&self) -> bool;

    /// Has the tool look again, if what it last said may be out of date.
    fn refresh(&self) -> Result<()> {
        Ok(())
    }

    /// Runs `words` in the guest, with standard input. They must need no quoting, since some tools
    /// hand them to a shell and some do not.
    fn command(&self, words: &[&str]) -> Command;
}

/// A way to reach a machine that `devvm attach` knows.
pub trait Tool {
    /// What the machine is called unless the user says otherwise.
    fn default_name(&self) -> Option<String>;

    /// `None` if the tool cannot tell a machine from the next one of its name.
    fn identify(&self) -> Result<Option<MachineId>>;

    fn locate(&self, id: Option<&MachineId>) -> Whereabouts;
}

/// What a tool calls one machine, and never another.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct MachineId {
    pub machine: String,
    /// The engine or server that has it. Only that one's word proves that it is gone.
    site: Option<String>,
}

impl MachineId {
    /// For a machine that the engine or server `site_now` does not have.
    fn missing_from(&self, site_now: Option<String>, doubt: &'static str) -> Whereabouts {
        if self.site.is_some() && self.site == site_now {
            Whereabouts::Gone
        } else {
            Whereabouts::CannotTell(doubt)
        }
    }
}

/// All tools, for the length of one command.
#[derive(Default)]
pub struct Tools {
    /// Read when it is first needed, since that may wait for Vagrant's lock.
    vagrant: OnceCell<vagrant::Index>,
}

impl Tools {
    pub fn locate(&self, record: &MachineRecord) -> Whereabouts {
        match &record.attached {
            Some(attachment) => attachment.locate(),
            None => self
                .vagrant
                .get_or_init(vagrant::Index::read)
                .locate(record),
        }
    }
}

/// What a tool's program prints for these arguments.
fn ask(program: &str, words: &[&str]) -> Result<String> {
    let answer = process::output(process::command(program).args(words), QUESTION_TIME)?;
    Ok(answer.trim().to_owned())
}
