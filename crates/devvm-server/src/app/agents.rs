//! The agents that the server hands to hosts which have none for their guest.

use std::path::PathBuf;

use devvm_local::agent_binary::{AgentBinary, NAME, Version};
use devvm_local::{Failure, Result, file};
use devvm_protocol::Arch;

use crate::settings::Folder;

/// From the folder of this program.
const PACKAGED: &str = "../lib/devvm/agents";
/// Every package has an agent for each of these.
const USUAL_ARCHITECTURES: [&str; 2] = ["x86_64", "aarch64"];

/// The agent of the host's own version, which is what the host looks for in a guest, or else the
/// newest. Among equals, the operator's own comes first.
pub fn choose(folder: &Folder, arch: &Arch, host: Option<&Version>) -> Result<Option<AgentBinary>> {
    let mut agents = Vec::new();
    for path in paths(folder, arch)? {
        agents.extend(AgentBinary::read(path)?);
    }
    let fitness = |agent: &AgentBinary| {
        let version = agent.version();
        (host.is_some() && version.as_ref() == host, version)
    };
    // Of several that are equally fit, this gives the last.
    Ok(agents.into_iter().rev().max_by_key(fitness))
}

/// One for each usual architecture that has no agent, or only an older one than this server.
pub fn warnings(folder: &Folder) -> Result<Vec<Failure>> {
    let own: Version = env!("CARGO_PKG_VERSION").parse().expect("Cargo checks it");
    let mut warnings = Vec::new();
    for name in USUAL_ARCHITECTURES {
        let arch: Arch = name.parse()?;
        let what = match choose(folder, &arch, Some(&own))? {
            None => format!("there is no agent for {arch} guests"),
            Some(agent) if agent.arch().as_ref() != Some(&arch) => {
                format!("{} is no Linux program for {arch}", agent.path.display())
            }
            Some(agent) => match agent.version() {
                Some(version) if version >= own => continue,
                Some(version) => {
                    format!("the agent for {arch} guests is of the older version {version}")
                }
                None => format!("the agent for {arch} guests is too old to have a version"),
            },
        };
        let place = folder.agents().join(name).join(NAME);
        let hint = format!(
            "macOS and Windows hosts need one: install a release's package, or put its agent at {}",
            place.display()
        );
        warnings.push(Failure::new(what).hint(hint));
    }
    Ok(warnings)
}

/// The operator's own, such as devvm-agent and devvm-agent-0.3.0, and then the package's.
fn paths(folder: &Folder, arch: &Arch) -> Result<Vec<PathBuf>> {
    let entries = file::if_present(std::fs::read_dir(folder.agents().join(arch.as_str())))?;
    let mut own: Vec<_> = entries.into_iter().flatten().flatten().collect();
    own.retain(|entry| entry.file_name().to_string_lossy().starts_with(NAME));
    let mut paths: Vec<_> = own.iter().map(|entry| entry.path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    if let Some(programs) = std::env::current_exe()?.parent() {
        paths.push(programs.join(PACKAGED).join(arch.as_str()).join(NAME));
    }
    Ok(paths)
}
