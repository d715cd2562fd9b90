//! What each tool must provide.

use std::process::Command;

use devvm_local::Result;

use crate::state::MachineId;

/// A tool by which `devvm attach` reaches machines.
pub trait Tool {
    /// `None` if the tool cannot tell a machine from the next one of its name.
    fn identify(&self) -> Result<Option<MachineId>>;

    fn locate(&self, id: Option<&MachineId>) -> Location;
}

pub enum Location {
    /// The tool has this very machine, or is one like SSH, which cannot tell that a machine is
    /// gone.
    Found(Box<dyn Machine>),
    /// The tool has proved that the machine no longer exists.
    Gone,
    /// With the reason why there is no proof either way.
    Unknown(&'static str),
}

/// A machine that its tool has.
pub trait Machine {
    fn is_running(&self) -> bool;

    /// Like the opposite of `is_running`, but never takes the time to try the machine itself.
    fn is_known_to_be_off(&self) -> bool {
        !self.is_running()
    }

    /// False if the machine may be gone for all that its tool knows, as with a host that SSH does
    /// not reach. This may take a few seconds.
    fn is_known_to_exist(&self) -> bool {
        true
    }

    /// Has the tool look again, if its last answer may be out of date.
    fn refresh(&self) -> Result<()> {
        Ok(())
    }

    /// Runs `words` in the guest, with standard input. They must need no quoting, since some tools
    /// hand them to a shell and some do not.
    fn command(&self, words: &[&str]) -> Command;

    /// Like `command`, with a terminal in the guest, if the tool can give it one.
    fn command_on_terminal(&self, _words: &[&str]) -> Option<Command> {
        None
    }
}

impl Location {
    /// For a machine that the engine or server `site_now` does not have.
    pub(super) fn of_missing(id: &MachineId, site_now: Option<String>, why: &'static str) -> Self {
        if id.site.is_some() && id.site == site_now {
            Self::Gone
        } else {
            Self::Unknown(why)
        }
    }
}
