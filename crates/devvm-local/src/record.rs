//! Records that a program keeps for itself: private JSON files that carry their format's version.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::file::{self, Draft};
use crate::{Failure, Result, settings};

pub trait Record: Serialize + DeserializeOwned {
    const VERSION: u32;

    fn load(path: &Path) -> Result<Option<Self>> {
        let Some(bytes) = file::read(path)? else {
            return Ok(None);
        };
        let damaged = |error| {
            Failure::new(format_args!("{} is damaged", path.display()))
                .cause(error)
                .hint("restore it from a backup, or move it away to start afresh")
        };
        let head: Versioned<Rest> = serde_json::from_slice(&bytes).map_err(damaged)?;
        settings::check_version(path, head.version, Self::VERSION)?;
        serde_json::from_slice(&bytes).map_err(damaged)
    }

    fn save(&self, path: &Path) -> Result<()> {
        let whole = Versioned {
            version: Self::VERSION,
            record: self,
        };
        let text = serde_json::to_string_pretty(&whole).map_err(std::io::Error::from)?;
        Draft::new(path, file::PRIVATE).replace(text + "\n")
    }
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    record: T,
}

#[derive(Deserialize)]
struct Rest {}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Serialize, Deserialize)]
    struct Note {
        text: String,
    }

    impl Record for Note {
        const VERSION: u32 = 1;
    }

    #[test]
    fn a_newer_format_is_refused_by_its_version_and_not_as_damage() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("note.json");
        Note {
            text: "kept".into(),
        }
        .save(&path)
        .unwrap();
        assert_eq!(Note::load(&path).unwrap().unwrap().text, "kept");

        std::fs::write(&path, r#"{"version": 2, "text": [1]}"#).unwrap();
        assert!(
            Note::load(&path)
                .unwrap_err()
                .to_string()
                .contains("newer devvm")
        );
    }
}
