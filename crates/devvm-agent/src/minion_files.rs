//! The minion's settings and keys. What a box brought along is set aside, not lost.

use std::path::{Path, PathBuf};

use devvm_local::file::{self, Draft};
use devvm_local::{Result, terminal};
use devvm_protocol::{Digest, PrivateKey};
use serde_json::json;

use crate::guest::Guest;
use crate::identity::Enrolled;

/// Of the files in `minion.d`, the one that sorts last wins.
pub const SETTINGS: &str = "etc/salt/minion.d/zz-devvm.conf";
const PKI_DIR: &str = "etc/salt/pki/minion";

const PRIVATE_KEY: &str = "etc/salt/pki/minion/minion.pem";
const MASTER_KEY: &str = "etc/salt/pki/minion/minion_master.pub";

struct Wanted {
    path: &'static str,
    mode: u32,
    contents: String,
}

fn wanted(enrolled: &Enrolled) -> Vec<Wanted> {
    let Enrolled {
        identity, master, ..
    } = enrolled;
    let public = |path, contents: &str| Wanted {
        path,
        mode: file::PUBLIC,
        contents: contents.into(),
    };
    let mut files = vec![
        Wanted {
            mode: 0o400,
            ..public(PRIVATE_KEY, identity.key.expose())
        },
        // The minion does not derive this one, and hangs without it.
        public(
            "etc/salt/pki/minion/minion.pub",
            identity.key.public().as_str(),
        ),
        public("etc/salt/minion_id", identity.id.as_str()),
    ];
    files.extend(
        master
            .public_key
            .iter()
            .map(|key| public(MASTER_KEY, key.as_str())),
    );
    files.push(public(SETTINGS, &settings(enrolled)));
    files
}

fn settings(
    Enrolled {
        identity, master, ..
    }: &Enrolled,
) -> String {
    let mut settings = vec![
        ("id", json!(identity.id)),
        ("master_port", json!(master.port)),
        ("publish_port", json!(master.publish_port)),
        // A box may have been built masterless, with its keys elsewhere, or for another digest.
        ("hash_type", json!("sha256")),
        ("file_client", json!("remote")),
        ("pki_dir", json!(format!("/{PKI_DIR}"))),
    ];
    settings.extend(
        master
            .public_key
            .iter()
            .map(|key| ("master_finger", json!(key.salt_finger()))),
    );
    match master.addresses.as_slice() {
        [only] => settings.extend([("master", json!(only)), ("master_type", json!("str"))]),
        several => settings.extend([
            ("master", json!(several)),
            ("master_type", json!("failover")),
            ("master_alive_interval", json!(30)),
            ("retry_dns", json!(0)),
        ]),
    }
    // A JSON value is a YAML value that cannot be taken for anything else.
    let lines: String = settings
        .iter()
        .map(|(key, value)| format!("{key}: {value}\n"))
        .collect();
    format!("# Written by devvm-agent, which undoes changes to it. Use another file.\n{lines}")
}

pub fn digests(enrolled: &Enrolled) -> impl Iterator<Item = Digest> {
    wanted(enrolled)
        .into_iter()
        .map(|file| Digest::of(file.contents))
}

/// The first file that is not as it should be.
pub fn first_stale(guest: &Guest, enrolled: &Enrolled) -> Result<Option<PathBuf>> {
    for Wanted { path, contents, .. } in wanted(enrolled) {
        let path = guest.path(path);
        if file::read(&path)?.as_deref() != Some(contents.as_bytes()) {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

pub fn write(guest: &Guest, enrolled: &Enrolled) -> Result<()> {
    file::make_folder(&guest.path(PKI_DIR), 0o700)?;
    file::make_folder(&guest.path("etc/salt/minion.d"), 0o755)?;
    for Wanted {
        path: name,
        mode,
        contents,
    } in wanted(enrolled)
    {
        let path = guest.path(name);
        match file::read(&path)? {
            Some(found) if found == contents.as_bytes() => continue,
            Some(found) if name == SETTINGS || says_the_same(&found, &contents) => {}
            found => {
                if found.is_some_and(|found| !enrolled.superseded.contains(&Digest::of(found))) {
                    set_aside(&path)?;
                }
                // We have no key of the master to write. The one in the guest came with another
                // identity, and may be another master's.
                if name == PRIVATE_KEY
                    && enrolled.master.public_key.is_none()
                    && guest.path(MASTER_KEY).exists()
                {
                    set_aside(&guest.path(MASTER_KEY))?;
                }
            }
        }
        Draft::new(&path, mode).replace(contents)?;
    }
    Ok(())
}

/// Removes our files, and puts back what the box had.
pub fn remove(guest: &Guest, enrolled: &Enrolled) -> Result<()> {
    let ours: Vec<_> = digests(enrolled)
        .chain(enrolled.superseded.iter().copied())
        .collect();
    for Wanted { path: name, .. } in wanted(enrolled) {
        let path = guest.path(name);
        if file::read(&path)?
            .is_none_or(|found| name == SETTINGS || ours.contains(&Digest::of(found)))
        {
            file::remove(&path)?;
            if aside(&path, 1).exists() {
                file::rename(&aside(&path, 1), &path)?;
            }
        }
    }
    Ok(())
}

/// Whether a file differs only in its form, as a key that we inherited may. Such a file is
/// overwritten, because setting it aside would leave a second copy of the private key.
fn says_the_same(found: &[u8], wanted: &str) -> bool {
    let found = String::from_utf8_lossy(found);
    found.trim() == wanted.trim()
        || found
            .parse::<PrivateKey>()
            .is_ok_and(|key| key.expose() == wanted)
}

fn set_aside(path: &Path) -> Result<()> {
    let spare = (1..)
        .map(|n| aside(path, n))
        .find(|spare| !spare.exists())
        .expect("some number is free");
    file::rename(path, &spare)?;
    terminal::note(format_args!(
        "Set the earlier file aside as {}.",
        spare.display()
    ));
    Ok(())
}

fn aside(path: &Path, number: u32) -> PathBuf {
    match number {
        1 => path.with_added_extension("before-devvm"),
        _ => path.with_added_extension(format!("before-devvm.{number}")),
    }
}
