//! Making the id the hostname, and undoing that. `hostnamectl` is not used, since a guest may
//! lack it or find it busy.

use std::path::Path;

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result};
use devvm_protocol::VmId;

use super::guest::Guest;
use super::paths;

const MARK: &str = "# devvm";

/// Changes only what is not right yet: Vagrant or the container's engine may reset the
/// name at a boot.
pub fn set(guest: &Guest, id: &VmId) -> Result<()> {
    let earlier = current();
    if !is_an_id(&earlier) {
        Draft::new(&guest.path(paths::EARLIER_HOSTNAME), file::PUBLIC).replace(earlier)?;
    }
    // First, or else sudo and Salt wait for DNS to fail on the new name.
    write(paths::HOSTS, with_own_line(&read(paths::HOSTS)?, id))?;
    rename(id.as_str())
}

/// Takes back what `set` did. A name that somebody else has set since then stays.
///
/// A guest may have our line in /etc/hosts, and lack the file with its earlier name. Then
/// `fallback` takes that name's place, if given.
pub fn restore(guest: &Guest, fallback: Option<&str>) -> Result<()> {
    let hosts = read(paths::HOSTS)?;
    let cleaned = without_own_line(&hosts);
    let earlier = file::read(&guest.path(paths::EARLIER_HOSTNAME))?;
    let has_set_it = earlier.is_some() || cleaned != hosts;
    if !has_set_it {
        return Ok(());
    }
    if is_an_id(&current()) {
        let earlier = earlier.as_deref().map(String::from_utf8_lossy);
        let Some(name) = earlier.as_deref().or(fallback) else {
            return Ok(());
        };
        rename(name)?;
    }
    write(paths::HOSTS, cleaned)?;
    file::remove(&guest.path(paths::EARLIER_HOSTNAME))
}

fn current() -> String {
    let system = rustix::system::uname();
    system.nodename().to_string_lossy().into_owned()
}

fn is_an_id(name: &str) -> bool {
    name.parse::<VmId>().is_ok()
}

fn rename(name: &str) -> Result<()> {
    write(paths::HOSTNAME, format!("{name}\n").into_bytes())?;
    if current() == name {
        return Ok(());
    }
    match rustix::system::sethostname(name.as_bytes()) {
        // The agent runs as root, so this is not the user's lack of rights.
        Err(rustix::io::Errno::PERM) => Err(Failure::new("cannot set the hostname")
            .cause("root lacks CAP_SYS_ADMIN here, as it does in most containers")
            .hint("Salt works all the same; --keep-hostname or `hostname: false` leaves the name alone")),
        set => (set.map_err(std::io::Error::from)).context("cannot set the hostname"),
    }
}

fn with_own_line(hosts: &[u8], id: &VmId) -> Vec<u8> {
    let mut hosts = without_own_line(hosts);
    if hosts.last().is_some_and(|last| *last != b'\n') {
        hosts.push(b'\n');
    }
    hosts.extend(format!("127.0.1.1\t{id} {MARK}\n").bytes());
    hosts
}

fn without_own_line(hosts: &[u8]) -> Vec<u8> {
    let lines = hosts.split_inclusive(|byte| *byte == b'\n');
    let others = lines.filter(|line| !line.trim_ascii_end().ends_with(MARK.as_bytes()));
    others.flatten().copied().collect()
}

fn read(path: &str) -> Result<Vec<u8>> {
    Ok(file::read(Path::new(path))?.unwrap_or_default())
}

fn write(path: &str, contents: Vec<u8>) -> Result<()> {
    let path = Path::new(path);
    if file::holds(path, &contents)? {
        return Ok(());
    }
    // In a container these files are mounts of their own, which cannot be replaced.
    let mounts = std::fs::read_to_string(paths::MOUNTS).unwrap_or_default();
    if mounts
        .lines()
        .any(|mount| mount.split(' ').nth(1) == path.to_str())
    {
        return std::fs::write(path, contents)
            .context(format_args!("cannot write {}", path.display()));
    }
    Draft::in_place_of(path).replace(contents)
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
