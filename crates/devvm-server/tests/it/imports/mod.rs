//! In each crate, no files import each other, and a folder imports only the folders to its left.
//!
//! A top-level file counts as a folder of one file. `mod x;` and a mere re-export import nothing.

mod modules;
mod paths;
mod rules;

use std::path::Path;

const PROTOCOL: &str = "text ids credentials aws endpoint message openapi lib";
const CLIENT: &str = "http aws server master doctor admin lib";
const LOCAL: &str = "message failure terminal file path process input settings record agent_binary \
                     choices manual cause_table vm_details vm_table yaml lib";
const HOST: &str = "state tools login webhook guest states machines commands main";
const AGENT: &str = "system identity minion report webhook states join commands main";
const SERVER: &str = "blocking clock log rate_limit settings model store salt audit ca identity \
                      masters vms fleet admin backup app http server commands lib";

#[test]
fn devvm_protocol() {
    check("devvm-protocol", PROTOCOL);
}

#[test]
fn devvm_client() {
    check("devvm-client", CLIENT);
}

#[test]
fn devvm_local() {
    check("devvm-local", LOCAL);
}

#[test]
fn devvm() {
    check("devvm", HOST);
}

#[test]
fn devvm_agent() {
    check("devvm-agent", AGENT);
}

#[test]
fn devvm_server() {
    check("devvm-server", SERVER);
}

#[track_caller]
fn check(name: &str, order: &str) {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let files = modules::read_files(&crates.join(name).join("src"));
    let faults = rules::faults(&files, order);
    assert!(faults.is_empty(), "in {name}:\n{}\n", faults.join("\n"));
}
