//! The guest's side: generates the VM's id and key, registers them, and sets the minion up.

mod commands;
mod identity;
mod join;
mod minion;
mod report;
mod states;
mod system;
mod webhook;

/// A server reads this from the file, to choose among the agents that it has.
const VERSION_LABEL: &str = concat!(
    devvm_local::agent_version_label!(),
    env!("CARGO_PKG_VERSION"),
    "\0"
);

fn main() -> std::process::ExitCode {
    // Otherwise the linker would leave the label out.
    std::hint::black_box(VERSION_LABEL);
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    use_only_built_in_name_lookup();
    devvm_local::run(commands::run)
}

/// A static glibc would load the guest's own NSS modules, and crash in those of another version.
#[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
#[allow(unsafe_code)]
fn use_only_built_in_name_lookup() {
    use std::ffi::{c_char, c_int};
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    // SAFETY: both strings are static and end in NUL, and no other thread exists yet.
    unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
}
