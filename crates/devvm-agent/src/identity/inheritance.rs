//! The id and key that a minion had before it had an agent, as from the webhook recipe.

use std::path::PathBuf;

use devvm_local::input;
use devvm_protocol::{Prefix, PrivateKey, VmId};

use crate::system::{Guest, paths};

/// Looks for an id of this group in each file that Salt may take its id from. A wrong guess does no
/// harm, since the server refuses an id under which the master does not have this key.
pub fn find(guest: &Guest, prefix: &Prefix) -> Option<(VmId, PrivateKey)> {
    let key = input::read_file(&guest.path(paths::PRIVATE_KEY))
        .ok()?
        .parse()
        .ok()?;
    let drop_ins = std::fs::read_dir(guest.path(paths::SETTINGS_FOLDER))
        .into_iter()
        .flatten()
        .flatten();
    let mut files: Vec<PathBuf> = drop_ins.map(|entry| entry.path()).collect();
    files.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "conf")
    });
    files.sort_by(|a, b| b.cmp(a));
    files.extend(
        [paths::MAIN_SETTINGS, paths::MINION_ID, paths::HOSTNAME].map(|name| guest.path(name)),
    );

    let id = files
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
