//! The guest's copy of the developer's own states. It stays between runs, so that the host need send
//! only what has changed. Only python/_devvm_overlay.py shows it to Salt.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use devvm_local::{Context, Result, file};
use devvm_protocol::Digest;
use devvm_protocol::apply::{OverlayFile, OverlayUpdate};

use crate::system::{Guest, paths};

pub struct Overlay {
    pub folder: PathBuf,
}

impl Overlay {
    pub fn of(guest: &Guest) -> Result<Self> {
        let folder = std::path::absolute(guest.path(paths::OVERLAY))?;
        Ok(Self { folder })
    }

    /// Whether the copy is of the version that `update` starts from.
    pub fn can_take(&self, update: &OverlayUpdate) -> Result<bool> {
        (update.from).map_or(Ok(true), |from| file::holds(&self.mark(), mark_of(from)))
    }

    pub fn update(&self, update: &OverlayUpdate) -> Result<()> {
        self.change(update)
            .context("cannot copy your states into the guest")
    }

    fn change(&self, update: &OverlayUpdate) -> Result<()> {
        // Without its mark, a copy that is left half changed is sent anew.
        file::remove(&self.mark())?;
        if update.from.is_none() {
            file::remove_folder(&self.folder)?;
        } else if !update.removed.is_empty() {
            // Jinja would go on finding a removed file there.
            file::remove_folder(&self.folder.join("cache"))?;
        }
        file::make_folder(&self.folder, 0o700)?;
        let files = self.folder.join("files");
        for path in &update.removed {
            let path = files.join(path.as_str());
            fs::remove_file(&path)?;
            // This stops at the first folder that holds more.
            let mut folders = path.ancestors().skip(1).take_while(|it| *it != files);
            let _ = folders.try_for_each(fs::remove_dir);
        }
        for (path, file) in &update.changed {
            write(&files.join(path.as_str()), file).context(path)?;
        }
        Ok(fs::write(self.mark(), mark_of(update.to))?)
    }

    fn mark(&self) -> PathBuf {
        self.folder.join("version")
    }
}

/// The files are not flushed to the disk, so they count only until the next boot.
fn mark_of(version: Digest) -> String {
    let boot = procfs::sys::kernel::random::boot_id().unwrap_or_default();
    format!("{version} {boot}")
}

fn write(path: &Path, file: &OverlayFile) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, file.content()?)?;
    let mode = if file.is_program {
        file::PROGRAM
    } else {
        file::PUBLIC
    };
    Ok(fs::set_permissions(path, Permissions::from_mode(mode))?)
}
