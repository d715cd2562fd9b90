//! The tests of this program are in devvm-server, beside the server that they need. This one also
//! has `cargo test` build the program for them.

use std::process::Command;

#[test]
fn the_program_tells_its_version() {
    let mut program = Command::new(env!("CARGO_BIN_EXE_devvm-agent"));
    let output = program.arg("--version").output().unwrap();
    let expected = concat!("devvm-agent ", env!("CARGO_PKG_VERSION"), "\n");
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
}
