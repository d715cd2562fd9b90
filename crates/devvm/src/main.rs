//! The developer's side: what the Vagrantfile calls on up and destroy, and `devvm list`.

mod admission;
mod agent_source;
mod attached;
mod back_off;
mod boxes;
mod call_error;
mod commands;
mod ended_logins;
mod guest;
mod guest_checks;
mod home;
mod inventory;
mod joined_by;
mod key_prompt;
#[cfg_attr(not(feature = "keyring"), path = "no_keyring.rs")]
mod keyring;
mod login;
mod login_method;
mod machine_record;
mod moved_server;
mod other_home;
mod plugin_source;
mod predecessors;
mod project;
mod queue;
mod session;
mod sso;
mod ticket;
mod tools;
mod webhook;

fn main() -> std::process::ExitCode {
    devvm_local::run(commands::run)
}
