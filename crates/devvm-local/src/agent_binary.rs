//! The agent as a file that the host or the server hands to guests.

use std::ffi::CStr;
use std::path::PathBuf;

use devvm_protocol::{Arch, Digest};
use object::{Architecture, Object};

pub use semver::Version;

use crate::{Result, file, path};

pub const NAME: &str = "devvm-agent";

/// An agent holds this, its version and a NUL. So its version can be read on a system that cannot
/// run it.
#[macro_export]
macro_rules! agent_version_label {
    () => {
        "devvm-agent-version="
    };
}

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
        let program = path::real(&std::env::current_exe()?)?;
        Self::read(program.with_file_name(NAME))
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.bytes)
    }

    /// `None` if the file has no label.
    pub fn version(&self) -> Option<Version> {
        let label = agent_version_label!();
        let parse = |start: usize| {
            let text = CStr::from_bytes_until_nul(&self.bytes[start + label.len()..]).ok()?;
            text.to_str().ok()?.parse().ok()
        };
        let mut places = memchr::memmem::find_iter(&self.bytes, label);
        places.find_map(parse)
    }

    /// The architecture that the agent is built for, or `None` if it is no Linux program, as on a
    /// macOS host.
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
