//! Paths as people and other programs write them.
//!
//! On Windows, `Path::canonicalize` gives `\\?\C:\work` for `C:\work`. People do not know that
//! spelling, and many programs refuse it. So code that runs on a host uses [`real`] in its place.

use std::io;
use std::path::{Path, PathBuf};

/// The absolute path with all links followed. It must exist.
pub fn real(path: &Path) -> io::Result<PathBuf> {
    Ok(plain(&path.canonicalize()?))
}

/// The same path without Windows's `\\?\`, where it can do without.
pub fn plain(path: &Path) -> PathBuf {
    // dunce leaves a folder on a network share alone.
    match path
        .to_str()
        .and_then(|text| text.strip_prefix(r"\\?\UNC\"))
    {
        Some(share) => PathBuf::from(format!(r"\\{share}")),
        None => dunce::simplified(path).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_share_gets_its_usual_name() {
        let share = plain(r"\\?\UNC\files\team\shop".as_ref());
        assert_eq!(share, Path::new(r"\\files\team\shop"));
    }
}
