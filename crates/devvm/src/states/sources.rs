//! All the developer's own files that take part in a run, and waiting for one of them to be saved.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use devvm_local::{Result, input};
use devvm_protocol::apply::PillarFile;

use super::own_states::OwnStates;

/// The least time between two looks for a save.
const PAUSE: Duration = Duration::from_millis(50);

pub struct Sources<'a> {
    pub folders: &'a [PathBuf],
    pub pillar_files: &'a [PathBuf],
}

/// Two of these differ if there was a save in between.
#[derive(PartialEq)]
pub struct Inputs {
    pub states: OwnStates,
    pub pillar_files: Vec<PillarFile>,
}

impl Sources<'_> {
    pub fn read(&self) -> Result<Inputs> {
        let read = |path: &PathBuf| {
            let name = path.display().to_string();
            input::read_file(path).map(|text| PillarFile { name, text })
        };
        Ok(Inputs {
            states: OwnStates::scan(self.folders)?,
            pillar_files: self.pillar_files.iter().map(read).collect::<Result<_>>()?,
        })
    }

    /// Returns once the files differ from `seen` and are at rest. It looks again and again, since
    /// shared and network folders send no notice of a change.
    pub fn wait_for_change(&self, seen: &Result<Inputs>) -> Result<Inputs> {
        let mut last = self.read();
        loop {
            let started = Instant::now();
            let now = self.read();
            if now == last && now != *seen {
                return now;
            }
            last = now;
            std::thread::sleep(PAUSE.max(started.elapsed() * 10));
        }
    }
}
