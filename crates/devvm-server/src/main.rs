//! The `devvm-server` program.

fn main() -> std::process::ExitCode {
    devvm_local::run(devvm_server::commands::run)
}
