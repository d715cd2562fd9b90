//! The id and key that a minion had before it had an agent, as from the webhook recipe.

use std::path::PathBuf;

use devvm_local::input;
use devvm_protocol::{Prefix, PrivateKey, VmId};

use crate::minion::files::{MINION_ID, PRIVATE_KEY};
use crate::minion::precedence::MAIN_FILE;
use crate::system::guest::Guest;

/// Looks for an id of this group in each file that Salt may take its id from. A wrong guess does no
/// harm, since the server refuses an id under which the master does not have this key.
pub fn find(guest: &Guest, prefix: &Prefix) -> Option<(VmId, PrivateKey)> {
    let key = input::read_file(&guest.path(PRIVATE_KEY))
        .ok()?
        .parse()
        .ok()?;
    let drop_ins = std::fs::read_dir(guest.path("etc/salt/minion.d"))
        .into_iter()
        .flatten()
        .flatten();
    let mut paths: Vec<PathBuf> = drop_ins.map(|entry| entry.path()).collect();
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "conf")
    });
    paths.sort_by(|a, b| b.cmp(a));
    paths.extend([MAIN_FILE, MINION_ID, "etc/hostname"].map(|name| guest.path(name)));

    let id = paths
        .iter()
        .filter_map(|path| std::fs::read(path).ok())
        .find_map(|bytes| {
            // An id is ASCII, whatever encoding the comments around it have.
            let text = String::from_utf8_lossy(&bytes);
            let code = text.lines().filter_map(|line| line.split('#').next());
            let words =
                code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '-'));
            words
                .filter_map(|word| word.parse::<VmId>().ok())
                .find(|id| id.prefix() == *prefix)
        })?;
    Some((id, key))
}
