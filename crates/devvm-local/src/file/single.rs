//! The one way to write a file: whole, flushed, and with its mode and owner before it has its name.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{NamedTempFile, PersistError};

use super::busy;
use crate::{Context, Result};

pub const PRIVATE: u32 = 0o600;
pub const PUBLIC: u32 = 0o644;
pub const PROGRAM: u32 = 0o755;

/// A file about to be written.
///
/// The temporary file has a fixed name, so that a retry cleans up after a crash. Writers of one
/// path must therefore hold a [`lock`].
pub struct Draft<'a> {
    path: &'a Path,
    mode: u32,
    staging: &'a Path,
    keeps_attributes: bool,
}

impl<'a> Draft<'a> {
    pub fn new(path: &'a Path, mode: u32) -> Self {
        Self {
            path,
            mode,
            staging: parent(path),
            keeps_attributes: false,
        }
    }

    /// For a file that is not ours, which keeps its mode and its extended attributes, such as its
    /// SELinux label.
    pub fn in_place_of(path: &'a Path) -> Self {
        Self {
            keeps_attributes: true,
            ..Self::new(path, PUBLIC)
        }
    }

    /// Keeps the temporary file in another folder of the same file system.
    pub(super) fn staged_in(self, staging: &'a Path) -> Self {
        Self { staging, ..self }
    }

    pub fn replace(self, contents: impl AsRef<[u8]>) -> Result<()> {
        let written = self.stage(contents.as_ref()).and_then(|draft| {
            name_draft(draft, |draft| draft.persist(self.path))?;
            sync_folder(parent(self.path))
        });
        written.context(format_args!("cannot write {}", self.path.display()))
    }

    /// Returns false, and leaves the file alone, if it exists.
    pub fn create(self, contents: impl AsRef<[u8]>) -> Result<bool> {
        let written = self.stage(contents.as_ref()).and_then(|draft| {
            match name_draft(draft, |draft| draft.persist_noclobber(self.path)) {
                Ok(()) => sync_folder(parent(self.path)).map(|()| true),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
                Err(error) => Err(error),
            }
        });
        written.context(format_args!("cannot write {}", self.path.display()))
    }

    fn stage(&self, contents: &[u8]) -> io::Result<NamedTempFile> {
        let draft = self.stage_unflushed(contents)?;
        draft.as_file().sync_all()?;
        Ok(draft)
    }

    pub(super) fn stage_unflushed(&self, contents: &[u8]) -> io::Result<NamedTempFile> {
        let name = draft_name(self.path);
        remove_if_present(&self.staging.join(&name))?;
        let draft = tempfile::Builder::new()
            .prefix(&name)
            .rand_bytes(0)
            .tempfile_in(self.staging)?;
        let mut file = draft.as_file();
        file.write_all(contents)?;
        set_access(file, self.mode, &fs::metadata(parent(self.path))?)?;
        if self.keeps_attributes && self.path.exists() {
            copy_attributes(self.path, file)?;
        }
        Ok(draft)
    }
}

/// The file's contents, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let contents = busy::retry(|| fs::read(path));
    if_present(contents).context(format_args!("cannot read {}", path.display()))
}

/// False if there is no such file.
pub fn holds(path: &Path, contents: impl AsRef<[u8]>) -> Result<bool> {
    Ok(read(path)?.is_some_and(|found| found == contents.as_ref()))
}

/// Removes a file durably, if it is there, and any draft of it that a crash has left.
pub fn remove(path: &Path) -> Result<()> {
    let removed = remove_if_present(&path.with_file_name(draft_name(path)))
        .and_then(|()| remove_if_present(path))
        .and_then(|()| if_present(sync_folder(parent(path))).map(drop));
    removed.context(format_args!("cannot remove {}", path.display()))
}

pub fn remove_folder(path: &Path) -> Result<()> {
    let removed = if_present(busy::retry(|| fs::remove_dir_all(path))).map(drop);
    removed.context(format_args!("cannot remove {}", path.display()))
}

/// The copy is private, and the original is never in memory whole.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    Draft::new(to, PRIVATE).replace("")?;
    let copied = File::options().write(true).open(to).and_then(|mut copy| {
        io::copy(&mut File::open(from)?, &mut copy)?;
        copy.sync_all()
    });
    copied.context(format_args!(
        "cannot copy {} to {}",
        from.display(),
        to.display()
    ))
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    let moved = busy::retry(|| fs::rename(from, to)).and_then(|()| sync_folder(parent(to)));
    moved.context(format_args!(
        "cannot move {} to {}",
        from.display(),
        to.display()
    ))
}

/// Makes a folder with `mode` and its parent's owner, unless it exists. Missing parents are
/// ordinary folders.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn make_folder(path: &Path, mode: u32) -> Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let made = fs::create_dir_all(path).and_then(|()| {
        #[cfg(unix)]
        set_access(&File::open(path)?, mode, &fs::metadata(parent(path))?)?;
        sync_folder(parent(path))
    });
    made.context(format_args!("cannot make the folder {}", path.display()))
}

/// Waits until no other thread or process holds this lock, and holds it until the file is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let locked = open_lock(path).and_then(|file| file.lock().map(|()| file));
    locked.context(format_args!("cannot lock {}", path.display()))
}

/// Like `lock`, but `None` at once if the lock is held.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let locked = open_lock(path).and_then(|file| match file.try_lock() {
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        outcome => Ok(outcome.map(|()| Some(file))?),
    });
    locked.context(format_args!("cannot lock {}", path.display()))
}

/// A file that is open for reading can be locked. So the folder's owner can use a lock file that
/// root made, whatever root's umask was.
fn open_lock(path: &Path) -> io::Result<File> {
    if let Some(file) = if_present(File::open(path))? {
        return Ok(file);
    }
    match File::create_new(path) {
        Ok(file) => set_access(&file, PUBLIC, &fs::metadata(parent(path))?).map(|()| file),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => File::open(path),
        Err(error) => Err(error),
    }
}

/// Turns "no such file" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    if_present(busy::retry(|| fs::remove_file(path))).map(drop)
}

/// Calls `persist` again while the file is busy. Each failure hands the draft back.
fn name_draft(
    draft: NamedTempFile,
    persist: impl Fn(NamedTempFile) -> Result<File, PersistError>,
) -> io::Result<()> {
    let mut unnamed = Some(draft);
    busy::retry(|| match unnamed.take().map(&persist) {
        Some(Err(refused)) => {
            unnamed = Some(refused.file);
            Err(refused.error)
        }
        _ => Ok(()),
    })
}

fn draft_name(path: &Path) -> OsString {
    OsString::from_iter([
        ".".as_ref(),
        path.file_name().unwrap_or_default(),
        ".tmp".as_ref(),
    ])
}

fn parent(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| *parent != Path::new(""))
        .unwrap_or(Path::new("."))
}

/// What root writes goes to the folder's owner: a master or minion that runs as `salt` hangs on a
/// key that it cannot read.
#[cfg(unix)]
fn set_access(file: &File, mode: u32, folder: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    if file.metadata()?.uid() == 0 && folder.uid() != 0 {
        fchown(file, Some(folder.uid()), Some(folder.gid()))?;
    }
    file.set_permissions(fs::Permissions::from_mode(mode))
}

/// Windows has no modes to set, and a user's profile folder there is private already.
#[cfg(not(unix))]
fn set_access(_: &File, _: u32, _: &Metadata) -> io::Result<()> {
    Ok(())
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn copy_attributes(from: &Path, to: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use xattr::FileExt;
        to.set_permissions(from.metadata()?.permissions())?;
        // A file system may have no attributes, and the kernel alone sets some, such as IMA's.
        for name in xattr::list_deref(from).into_iter().flatten() {
            if let Ok(Some(value)) = xattr::get_deref(from, &name) {
                let _ = to.set_xattr(&name, &value);
            }
        }
    }
    Ok(())
}

pub(super) fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(path)?.sync_all()
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn a_file_that_is_not_ours_keeps_its_mode_and_attributes() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("hosts");
        Draft::new(&path, 0o640).replace("old").unwrap();
        xattr::set(&path, "user.label", b"net_conf_t").unwrap();

        Draft::in_place_of(&path).replace("new").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(
            xattr::get(&path, "user.label").unwrap().unwrap(),
            b"net_conf_t"
        );
    }

    #[test]
    fn create_never_overwrites_and_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("key");
        fs::write(folder.path().join(".key.tmp"), "left by a crash").unwrap();
        assert!(Draft::new(&path, PUBLIC).create("first").unwrap());
        assert!(!Draft::new(&path, PUBLIC).create("second").unwrap());
        assert_eq!(fs::read_to_string(&path).unwrap(), "first");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
