//! The registration server. `http` parses and renders, `registry` holds the rules, `store` the SQL,
//! and `salt` the master's key store.

mod authority;
mod challenge;
mod chores;
mod clock;
mod commands;
mod folder;
mod http;
mod reach;
mod registry;
mod salt;
mod settings;
mod store;

fn main() -> std::process::ExitCode {
    devvm_local::run(commands::run)
}
