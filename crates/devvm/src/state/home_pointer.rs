//! A machine that was provisioned from another `DEVVM_HOME`, or by another user of this host.
//!
//! Each home has its own records. So `up` leaves a pointer to the record in the project's
//! `.vagrant`, which all homes see. The pointer holds no secret, since guests can read that folder.

use std::path::PathBuf;

use devvm_local::Result;
use devvm_local::file::{self, Draft};
use devvm_protocol::Digest;
use serde::{Deserialize, Serialize};

use super::home::Home;
use super::machine_record::MachineRecord;
use super::vagrant_folder::VagrantFolder;

const FILE: &str = "devvm-home.json";

#[derive(PartialEq, Serialize, Deserialize)]
pub struct HomePointer {
    reference: String,
    /// Absent if the home's path is not valid Unicode.
    pub home: Option<PathBuf>,
    /// What the server calls the machine.
    pub machine: Digest,
}

impl HomePointer {
    pub fn write(folder: &VagrantFolder, home: &Home, record: &MachineRecord) -> Result<()> {
        let pointer = Self {
            reference: record.reference.clone(),
            home: home.folder().to_str().map(PathBuf::from),
            machine: record.id(),
        };
        if Self::read(folder).as_ref() == Some(&pointer) {
            return Ok(());
        }
        let text = serde_json::to_vec(&pointer).map_err(std::io::Error::from)?;
        Draft::new(&folder.beside(FILE), file::PUBLIC).replace(text)
    }

    /// `None` unless the pointer is about this machine, and leads to another home than ours.
    pub fn find(folder: &VagrantFolder, home: &Home, reference: &str) -> Option<Self> {
        let pointer = Self::read(folder)?;
        (pointer.reference == reference && pointer.leads_out_of(home)).then_some(pointer)
    }

    /// Gives this home the record that the folder points to. That may be of an earlier machine
    /// there, which was deleted in the hypervisor.
    pub fn adopt_record(folder: &VagrantFolder, home: &Home) -> Result<()> {
        let pointer = Self::read(folder).filter(|pointer| pointer.leads_out_of(home));
        match pointer.and_then(|pointer| pointer.record()) {
            Some(record) => record.adopt(home),
            None => Ok(()),
        }
    }

    pub fn remove(folder: &VagrantFolder) -> Result<()> {
        file::remove(&folder.beside(FILE))
    }

    /// `None` if that home is gone, or is not ours to read.
    pub fn record(&self) -> Option<MachineRecord> {
        let home = Home::at(self.home.clone()?);
        let record = MachineRecord::find(&home, &self.reference).ok()??;
        (record.id() == self.machine).then_some(record)
    }

    fn leads_out_of(&self, home: &Home) -> bool {
        self.home.as_deref() != Some(home.folder())
    }

    fn read(folder: &VagrantFolder) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(folder.beside(FILE)).ok()?).ok()
    }
}
