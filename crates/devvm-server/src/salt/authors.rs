//! Who could have written a master's settings. Loading them can run code, since they name Salt's
//! modules, and whoever may edit server.toml chooses their folder. So root loads only root's own.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use devvm_local::{Context, Result, file};

use crate::settings::Folder;

/// The user and the group with no rights.
const NOBODY: u32 = 65534;
const STICKY: u32 = 0o1000;

/// Under root, has `command` run as whoever else can change `python` or the settings in `config_dir`,
/// which has no link in its path.
pub fn run_as_least_trusted(command: &mut Command, python: &Path, config_dir: &Path) -> Result<()> {
    if !rustix::process::geteuid().is_root() {
        return Ok(());
    }
    let found = other_author(python, config_dir);
    let Some((user, mut group)) =
        found.context(format_args!("cannot look at {}", config_dir.display()))?
    else {
        return Ok(());
    };
    // Salt's packages give master.d to the master's user, and may close the main file to all but its group.
    let main = config_dir.join("master");
    if let Ok(found) = fs::symlink_metadata(&main)
        && found.is_file()
        && found.mode() & 0o044 == 0o040
        && author_along(&main)?.is_none()
    {
        group = found.gid();
    }
    command.uid(user).gid(group).env("HOME", "/");
    command.env_remove("TMPDIR");
    Ok(())
}

/// That other author's user and group.
fn other_author(python: &Path, config_dir: &Path) -> Result<Option<(u32, u32)>> {
    let drop_ins = config_dir.join("master.d");
    let mut paths = vec![
        config_dir.into(),
        config_dir.join("master"),
        drop_ins.clone(),
    ];
    for entry in file::if_present(fs::read_dir(drop_ins))?
        .into_iter()
        .flatten()
    {
        paths.push(entry?.path());
    }
    paths.push(python.into());
    for path in paths {
        if let Some(author) = author_along(&path)? {
            return Ok(Some(author));
        }
    }
    // A backup has the files of the server's user, under root's name.
    let is_in_backup = (config_dir.ancestors()).any(|it| Folder::new(it.into()).has_whole_ca());
    Ok(is_in_backup.then_some((NOBODY, NOBODY)))
}

/// Of the file, the folders above it, and wherever its links lead. The outermost counts.
fn author_along(path: &Path) -> Result<Option<(u32, u32)>> {
    let mut parts: Vec<_> = path.ancestors().collect();
    while let Some(part) = parts.pop() {
        let Some(found) = file::if_present(fs::symlink_metadata(part))? else {
            return Ok(None);
        };
        if found.uid() != 0 {
            return Ok(Some((found.uid(), found.gid())));
        }
        if found.is_symlink() {
            // This fails on links that lead in a circle.
            file::if_present(fs::metadata(part))?;
            let target = part.with_file_name(fs::read_link(part)?);
            if let Some(author) = author_along(&target)? {
                return Ok(Some(author));
            }
        } else if is_open_to_others(&found) && !shields(&found, parts.last().copied()) {
            let group = Some(found.gid()).filter(|id| *id != 0);
            return Ok(Some((NOBODY, group.unwrap_or(NOBODY))));
        }
    }
    Ok(None)
}

fn is_open_to_others(found: &Metadata) -> bool {
    found.mode() & 0o002 != 0 || (found.mode() & 0o020 != 0 && found.gid() != 0)
}

/// In a folder such as /tmp, anyone can add a file, and nobody can replace root's.
fn shields(folder: &Metadata, inside: Option<&Path>) -> bool {
    folder.mode() & STICKY != 0 && inside.is_some_and(Path::exists)
}
