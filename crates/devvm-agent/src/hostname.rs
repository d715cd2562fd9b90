//! Making the id the hostname, without `hostnamectl`, which a guest may lack or find busy.

use std::path::Path;

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Result};
use devvm_protocol::VmId;

const MARK: &str = "# devvm";

/// Changes only what is not right yet: Vagrant or the container's engine may reset it at a boot.
pub fn set(id: &VmId) -> Result<()> {
    // First, or else sudo and Salt wait for DNS to fail on the new name.
    let hosts = file::read(Path::new("/etc/hosts"))?.unwrap_or_default();
    write("/etc/hosts", with_own_line(&hosts, id))?;
    write("/etc/hostname", format!("{id}\n").into_bytes())?;
    if rustix::system::uname().nodename().to_bytes() != id.as_str().as_bytes() {
        let set = rustix::system::sethostname(id.as_str().as_bytes());
        set.map_err(std::io::Error::from)
            .context("cannot set the hostname")?;
    }
    Ok(())
}

fn with_own_line(hosts: &[u8], id: &VmId) -> Vec<u8> {
    let own = format!("127.0.1.1\t{id} {MARK}\n");
    let lines = hosts.split_inclusive(|byte| *byte == b'\n');
    let mut kept: Vec<u8> = lines
        .filter(|line| !line.trim_ascii_end().ends_with(MARK.as_bytes()))
        .flatten()
        .copied()
        .collect();
    if kept.last().is_some_and(|last| *last != b'\n') {
        kept.push(b'\n');
    }
    [kept, own.into_bytes()].concat()
}

fn write(path: &str, contents: Vec<u8>) -> Result<()> {
    let path = Path::new(path);
    if file::read(path)?.as_ref() == Some(&contents) {
        return Ok(());
    }
    // In a container these files are mounts of their own, which cannot be replaced.
    let mounts = std::fs::read_to_string("/proc/self/mounts").unwrap_or_default();
    if mounts
        .lines()
        .any(|mount| mount.split(' ').nth(1) == path.to_str())
    {
        return std::fs::write(path, contents)
            .context(format_args!("cannot write {}", path.display()));
    }
    Draft::new(path, file::PUBLIC).replace(contents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_id_replaces_our_line_and_no_other() {
        let id = "vm-0123456789abcdef".parse().unwrap();
        let before = b"127.0.0.1 localhost\n127.0.1.1\tvm-old # devvm\n10.0.0.1 db";
        let after = with_own_line(before, &id);
        let wanted = "127.0.0.1 localhost\n10.0.0.1 db\n127.0.1.1\tvm-0123456789abcdef # devvm\n";
        assert_eq!(String::from_utf8_lossy(&after), wanted);
        assert_eq!(with_own_line(&after, &id), after);
    }
}
