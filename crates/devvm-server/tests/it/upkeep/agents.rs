//! Which agent a server hands to a host.

use std::fs;

use devvm_local::agent_binary::AgentBinary;
use devvm_protocol::Digest;

use crate::harness::{Program, Server, World};

/// Enough of a program for its architecture and version to be read.
fn agent(machine: u16, label: &str) -> Vec<u8> {
    let mut header = vec![0; 64];
    header[..7].copy_from_slice(b"\x7fELF\x02\x01\x01");
    header[18..20].copy_from_slice(&machine.to_le_bytes());
    [header, label.as_bytes().to_vec()].concat()
}

const X86_64: u16 = 62;
const AARCH64: u16 = 183;

fn put(server: &Server, name: &str, agent: &[u8]) {
    let folder = server.folder.join("agents/aarch64");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(name), agent).unwrap();
}

#[test]
fn a_host_gets_the_agent_of_its_own_version_or_else_the_newest() {
    let World { server, .. } = &World::new();
    let login = server.log_in(&server.key);
    let unlabelled = agent(AARCH64, "");
    let [older, newer] =
        ["0.9.0", "0.10.0"].map(|it| agent(AARCH64, &format!("devvm-agent-version={it}\0")));
    put(server, "devvm-agent", &unlabelled);
    put(server, "devvm-agent-0.9.0", &older);
    put(server, "devvm-agent-0.10.0", &newer);
    fs::create_dir(server.folder.join("agents/aarch64/devvm-agent.d")).unwrap();

    for (caller, expected) in [
        ("devvm/0.9.0", &older),
        ("devvm/0.2.0", &newer),
        ("devvm/1.0.0", &newer),
        ("curl/8.0.0", &newer),
    ] {
        let request = server.get("/v1/agents/aarch64").bearer(&login);
        let digest = request.header("User-Agent", caller).send().field("sha256");
        assert_eq!(digest, Digest::of(expected).to_string(), "{caller}");
    }
}

#[test]
fn the_doctor_warns_of_an_agent_that_is_missing_wrong_or_old() {
    let World { server, .. } = &World::new();
    let label = format!("devvm-agent-version={}\0", env!("CARGO_PKG_VERSION"));
    let report = || server.run(&["doctor"]).text();
    assert!(report().contains("there is no agent for aarch64 guests"));
    put(server, "devvm-agent", &agent(X86_64, &label));
    assert!(report().contains("is no Linux program for aarch64"));
    put(server, "devvm-agent", &agent(AARCH64, ""));
    assert!(report().contains("aarch64 guests is too old"));
    put(
        server,
        "devvm-agent",
        &agent(AARCH64, "devvm-agent-version=0.0.9\0"),
    );
    assert!(report().contains("aarch64 guests is of the older version 0.0.9"));
    put(server, "devvm-agent", &agent(AARCH64, &label));
    assert!(!report().contains("aarch64"));
}

#[test]
fn the_real_agents_version_can_be_read_without_running_it() {
    let agent = AgentBinary::read(Program::path_of("devvm-agent"))
        .unwrap()
        .unwrap();
    assert_eq!(
        agent.version().unwrap().to_string(),
        env!("CARGO_PKG_VERSION")
    );
}
