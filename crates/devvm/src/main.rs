//! The developer's side: what the Vagrantfile calls on up and destroy, and `devvm list`.

mod commands;
mod guest;
mod login;
mod machines;
mod state;
mod states;
mod tools;
mod webhook;

fn main() -> std::process::ExitCode {
    devvm_local::run(commands::run)
}
