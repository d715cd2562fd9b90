//! The agent as a file that the host or the server hands to guests.

use std::path::PathBuf;

use devvm_protocol::{Arch, Digest};
use object::{Architecture, Object};

use crate::{Result, file};

pub const NAME: &str = "devvm-agent";

pub struct AgentBinary {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl AgentBinary {
    pub fn read(path: PathBuf) -> Result<Option<Self>> {
        Ok(file::read(&path)?.map(|bytes| Self { path, bytes }))
    }

    /// The agent that was installed together with the running program.
    pub fn beside_this_program() -> Result<Option<Self>> {
        Self::read(
            std::env::current_exe()?
                .canonicalize()?
                .with_file_name(NAME),
        )
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.bytes)
    }

    /// What it is built for, or `None` if it is no Linux program, as on a macOS host.
    pub fn arch(&self) -> Option<Arch> {
        let name = match object::File::parse(&*self.bytes).ok()?.architecture() {
            Architecture::X86_64 => "x86_64",
            Architecture::Aarch64 => "aarch64",
            Architecture::I386 => "i686",
            Architecture::Arm => "armv7l",
            Architecture::Riscv64 => "riscv64",
            Architecture::PowerPc64 => "ppc64le",
            Architecture::S390x => "s390x",
            _ => return None,
        };
        name.parse().ok()
    }
}
