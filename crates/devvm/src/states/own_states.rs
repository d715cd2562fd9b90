//! The folders of `devvm apply --states`: which files they hold, and what a guest must be sent.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use devvm_local::{Context, Failure, Result, path};
use devvm_protocol::Digest;
use devvm_protocol::apply::{OverlayFile, OverlayPath, OverlayUpdate};
use ignore::{DirEntry, WalkBuilder};

/// These count all the folders together.
const MOST_ENTRIES: usize = 20_000;
const MOST_MIB: u64 = 16;

/// The files of the folders, as one tree. It differs from an earlier one after each save.
#[derive(Default, PartialEq)]
pub struct OwnStates {
    files: BTreeMap<OverlayPath, Source>,
    entries: usize,
    bytes: u64,
}

#[derive(PartialEq)]
struct Source {
    path: PathBuf,
    modified: Option<SystemTime>,
    size: u64,
    is_program: bool,
}

/// The files' contents at one moment.
pub struct Snapshot {
    files: BTreeMap<OverlayPath, OverlayFile>,
    pub digests: Digests,
}

pub type Digests = BTreeMap<OverlayPath, Digest>;

impl OwnStates {
    /// A later folder's file wins over an earlier one's.
    pub fn scan(folders: &[PathBuf]) -> Result<Self> {
        let mut found = Self::default();
        for folder in folders {
            let what = format!("cannot use the states in {}", folder.display());
            found.add_folder(folder).context(what)?;
        }
        Ok(found)
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let root = path::real(folder)?;
        if !root.is_dir() {
            return Err(Failure::new("it is not a folder")
                .hint("give the folder that holds the states, as /srv/salt does on a master"));
        }
        let mut walk = WalkBuilder::new(&root);
        walk.hidden(false).ignore(false).follow_links(true);
        let mut has_files = false;
        for entry in walk.filter_entry(is_wanted).build() {
            let entry = match entry {
                // A link to nothing, as Emacs leaves, or a file that an editor has just replaced.
                Err(error) if is_not_found(&error) => continue,
                entry => entry.map_err(Failure::new)?,
            };
            let inside = entry.path().strip_prefix(&root).unwrap_or(entry.path());
            if entry.path_is_symlink() && !path::real(entry.path())?.starts_with(&root) {
                let what = format!("{} is a link that leads out of it", inside.display());
                return Err(Failure::new(what)
                    .hint("have git ignore the link, and give its target as another --states"));
            }
            self.entries += 1;
            if let Some(metadata) = entry.metadata().ok().filter(Metadata::is_file) {
                self.add_file(entry.path(), inside, &metadata)?;
                has_files = true;
            }
            self.check_limits(inside)?;
        }
        match has_files {
            true => Ok(()),
            false => Err(Failure::new("it holds no file that git does not ignore")),
        }
    }

    fn add_file(&mut self, path: &Path, inside: &Path, metadata: &Metadata) -> Result<()> {
        let parts: Option<Vec<_>> = inside.iter().map(|part| part.to_str()).collect();
        let not_text = || Failure::new(format_args!("the name {inside:?} is not valid UTF-8"));
        let source = Source {
            path: path.to_owned(),
            modified: metadata.modified().ok(),
            size: metadata.len(),
            is_program: is_program(metadata),
        };
        self.bytes += source.size;
        self.files
            .insert(parts.ok_or_else(not_text)?.join("/").parse()?, source);
        Ok(())
    }

    fn check_limits(&self, last: &Path) -> Result<()> {
        let limit = if self.entries > MOST_ENTRIES {
            format!("{MOST_ENTRIES} files and folders")
        } else if self.bytes > MOST_MIB << 20 {
            format!("{MOST_MIB} MiB")
        } else {
            return Ok(());
        };
        let what = format!("at {} it passes the limit of {limit}", last.display());
        Err(Failure::new(what)
            .hint("have git ignore what you do not edit, which the master then serves"))
    }

    pub fn read(&self) -> Result<Snapshot> {
        let (mut files, mut digests) = (BTreeMap::new(), Digests::new());
        for (name, source) in &self.files {
            let what = format!("cannot read {}", source.path.display());
            let mut content = fs::read(&source.path).context(what)?;
            files.insert(name.clone(), OverlayFile::new(&content, source.is_program));
            content.push(source.is_program.into());
            digests.insert(name.clone(), Digest::of(content));
        }
        Ok(Snapshot { files, digests })
    }
}

impl Snapshot {
    /// For a guest that has the files of `sent`, or none.
    pub fn update(&self, sent: Option<&Digests>) -> OverlayUpdate {
        let is_new = |name| sent.and_then(|sent| sent.get(name)) != self.digests.get(name);
        let changed = self.files.iter().filter(|(name, _)| is_new(*name));
        let earlier = sent.into_iter().flat_map(Digests::keys);
        OverlayUpdate {
            from: sent.map(version),
            to: version(&self.digests),
            changed: changed
                .map(|(name, file)| (name.clone(), file.clone()))
                .collect(),
            removed: earlier
                .filter(|name| !self.files.contains_key(name))
                .cloned()
                .collect(),
        }
    }
}

fn version(digests: &Digests) -> Digest {
    Digest::of(serde_json::json!(digests).to_string())
}

/// Vagrant's folder holds private keys. An editor's scratch files change before there is a save.
fn is_wanted(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_scratch = [".swp", ".swx", "~"].iter().any(|end| name.ends_with(end));
    !is_scratch && name != ".git" && name != ".vagrant"
}

fn is_not_found(error: &ignore::Error) -> bool {
    (error.io_error()).is_some_and(|error| error.kind() == std::io::ErrorKind::NotFound)
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn is_program(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0;
    #[cfg(not(unix))]
    false
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn tree(files: &[&str]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for name in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, name).unwrap();
        }
        root
    }

    fn snapshot(folders: &[&Path]) -> Result<Snapshot> {
        let folders: Vec<_> = folders.iter().map(PathBuf::from).collect();
        OwnStates::scan(&folders)?.read()
    }

    fn names<'a>(paths: impl IntoIterator<Item = &'a OverlayPath>) -> Vec<&'a str> {
        paths.into_iter().map(OverlayPath::as_str).collect()
    }

    fn refusal(folder: &Path) -> String {
        snapshot(&[folder]).err().unwrap().to_string()
    }

    #[test]
    fn what_git_ignores_stays_behind() {
        let root = tree(&[
            ".git/config",
            "salt/.vagrant/private_key",
            "salt/web/.init.sls.swp",
            "salt/web/files/.bashrc",
            "salt/web/init.sls",
            "salt/web/secret.key",
        ]);
        let salt = root.path().join("salt");
        fs::write(root.path().join(".gitignore"), "*.key\r\nout\r\n").unwrap();
        symlink("web/init.sls", salt.join("alias.sls")).unwrap();
        symlink("nothing", salt.join(".#lock")).unwrap();
        symlink("/etc", salt.join("out")).unwrap();
        assert_eq!(
            names(snapshot(&[&salt]).unwrap().digests.keys()),
            ["alias.sls", "web/files/.bashrc", "web/init.sls"]
        );
    }

    #[test]
    fn only_what_has_changed_is_sent() {
        let (first, second) = (tree(&["a", "b", "c"]), tree(&["b"]));
        let sent = snapshot(&[first.path()]).unwrap();
        assert_eq!(names(sent.update(None).changed.keys()), ["a", "b", "c"]);

        fs::remove_file(first.path().join("c")).unwrap();
        fs::write(second.path().join("b"), "edited").unwrap();
        let now = snapshot(&[first.path(), second.path()]).unwrap();
        let update = now.update(Some(&sent.digests));
        assert_eq!(names(update.changed.keys()), ["b"]);
        assert_eq!(
            update.changed.values().next().unwrap().content().unwrap(),
            b"edited"
        );
        assert_eq!(names(&update.removed), ["c"]);
        assert_eq!(update.from, Some(sent.update(None).to));
    }

    #[test]
    fn each_folder_that_cannot_be_used_is_refused_by_name() {
        let root = tree(&["file", "linked/a.sls", "huge/a.sls"]);
        let at = |name| root.path().join(name);
        fs::create_dir(at("empty")).unwrap();
        symlink("../file", at("linked/out")).unwrap();
        let image = fs::File::create(at("huge/disk.iso")).unwrap();
        image.set_len(1 << 40).unwrap();
        for (name, cause) in [
            ("missing", "No such file"),
            ("file", "it is not a folder"),
            ("empty", "it holds no file"),
            ("linked", "out is a link that leads out of it"),
            ("huge", "at disk.iso it passes the limit of 16 MiB"),
        ] {
            let said = refusal(&at(name));
            assert!(said.contains(&format!("{name}: {cause}")), "{said}");
        }
    }
}
