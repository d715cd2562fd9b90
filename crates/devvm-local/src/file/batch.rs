//! Creating many files in one folder, with the promises of a `Draft` and two flushes for them all.

use std::io;
use std::path::PathBuf;

use tempfile::NamedTempFile;

use super::single::{Draft, sync_folder};
use crate::{Context, Result};

pub struct Drafts {
    folder: PathBuf,
    staging: PathBuf,
    mode: u32,
    /// Each with the path that it is to get.
    staged: Vec<(NamedTempFile, PathBuf)>,
}

impl Drafts {
    /// The temporary files are kept in `staging`, another folder of the same file system.
    pub fn new(folder: PathBuf, staging: PathBuf, mode: u32) -> Self {
        Self {
            folder,
            staging,
            mode,
            staged: Vec::new(),
        }
    }

    pub fn add(&mut self, name: &str, contents: &str) -> Result<()> {
        let path = self.folder.join(name);
        let draft = Draft::new(&path, self.mode).staged_in(&self.staging);
        let staged = draft.stage_unflushed(contents.as_bytes());
        let staged = staged.context(format_args!("cannot write {}", path.display()))?;
        self.staged.push((staged, path));
        Ok(())
    }

    /// Gives each file its name, unless another file has that already.
    pub fn create(self) -> Result<()> {
        let what = format!("cannot write in {}", self.folder.display());
        self.flush_and_name().context(what)
    }

    fn flush_and_name(self) -> io::Result<()> {
        match self.staged.as_slice() {
            [] => return Ok(()),
            // This flushes the whole file system, which is far quicker than a flush for each file.
            #[cfg(target_os = "linux")]
            [(first, _), _, ..] => rustix::fs::syncfs(first)?,
            few => few
                .iter()
                .try_for_each(|(draft, _)| draft.as_file().sync_all())?,
        }
        for (draft, path) in self.staged {
            if let Err(refused) = draft.persist_noclobber(path)
                && refused.error.kind() != io::ErrorKind::AlreadyExists
            {
                return Err(refused.error);
            }
        }
        sync_folder(&self.folder)
    }
}
