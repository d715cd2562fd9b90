//! Finding a machine through whichever tool has it.

use std::cell::OnceCell;

use devvm_local::Result;

use super::machine::{Location, Tool};
use super::vagrant::index::Index;
use crate::state::{Attachment, MachineRecord, Target};

/// Lives as long as one command.
#[derive(Default)]
pub struct Locator {
    /// Read only when needed, since reading may wait for Vagrant's lock.
    vagrant: OnceCell<Index>,
}

impl Locator {
    pub fn locate(&self, record: &MachineRecord) -> Location {
        match &record.attached {
            Some(attachment) => attachment.locate(),
            None => self.vagrant.get_or_init(Index::read).locate(record),
        }
    }
}

impl Attachment {
    /// Asks the tool which machine the target is now.
    pub fn to(target: Target, root: Option<String>) -> Result<Self> {
        let id = tool_of(&target).identify()?;
        Ok(Self { target, id, root })
    }

    pub fn locate(&self) -> Location {
        tool_of(&self.target).locate(self.id.as_ref())
    }
}

fn tool_of(target: &Target) -> &dyn Tool {
    match target {
        Target::Ssh(tool) => tool,
        Target::Docker(tool) => tool,
        Target::Lxd(tool) => tool,
        Target::Command(tool) => tool,
    }
}
