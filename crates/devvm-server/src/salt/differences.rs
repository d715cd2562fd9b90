//! Where the server's idea of its master is out of date.

use std::fmt::Display;
use std::path::Path;

use devvm_local::{Failure, Result};

use super::options::MasterOptions;
use crate::settings;

/// Compares what guests are told with what Salt says `now`.
pub fn check_minion_settings(learned: Option<&MasterOptions>, now: &MasterOptions) -> Result<()> {
    let differences = match learned {
        None => now.beyond_default_minions(),
        Some(learned) => (learned.shared_with_minions().into_iter())
            .zip(now.shared_with_minions())
            .filter(|(before, now)| before != now)
            .map(|((name, before), (_, now))| format!("`{name}` is {now}, and was {before}"))
            .collect(),
    };
    if differences.is_empty() {
        return Ok(());
    }
    Err(
        Failure::new("the master has settings that the server has not learned")
            .cause(differences.join("; "))
            .hint("restart salt-master with them; if this stays, run `devvm-server master learn`"),
    )
}

pub fn check_ports(salt: &settings::Salt, now: &MasterOptions) -> Result<()> {
    same("ret_port", salt.ret_port, now.ret_port)?;
    same("publish_port", salt.publish_port, now.publish_port)
}

pub fn check_key_folder(salt: &settings::Salt, now: &MasterOptions) -> Result<()> {
    let Some(pki_dir) = &salt.pki_dir else {
        return Ok(());
    };
    now.check_reads_key_files()?;
    let (key_folder, _) = now.key_store();
    same("pki_dir", real(pki_dir), real(key_folder))
}

/// Through salt-api, the runner knows the cache's folder.
pub fn check_cache(salt: &settings::Salt, now: &MasterOptions) -> Result<()> {
    match (&salt.api, &salt.cachedir) {
        (None, Some(cachedir)) => same("cachedir", real(cachedir), real(&now.cachedir)),
        _ => Ok(()),
    }
}

/// An operator may mean these to differ, so they are no fault.
pub fn in_switches(salt: &settings::Salt, now: &MasterOptions) -> Vec<Failure> {
    if salt.api.is_some() {
        return Vec::new();
    }
    let compared = [
        same("rotate_aes_key", salt.rotate_aes_key, now.rotate_aes_key),
        same(
            "preserve_minion_cache",
            salt.preserve_minion_cache,
            now.preserve_minion_cache,
        ),
    ];
    compared.into_iter().filter_map(Result::err).collect()
}

fn same<T: PartialEq + Display>(name: &str, ours: T, masters: T) -> Result<()> {
    if ours == masters {
        return Ok(());
    }
    let what = format!("`{name}` is {ours} in server.toml, and {masters} on the master");
    Err(Failure::new(what).hint("correct server.toml, and send the server SIGHUP"))
}

fn real(path: &Path) -> String {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    real.display().to_string()
}
