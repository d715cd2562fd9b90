//! Telling a few keys that the operator has deleted from many that a rebuilt master has lost.
//!
//! Each key is judged by itself, once two scans in a row have missed it. The decision goes by all the
//! keys that have gone missing since the trouble began. So VMs that rejoin or leave meanwhile change
//! nothing for the others.

use std::collections::BTreeSet;

use devvm_protocol::VmId;

/// While more keys go missing at every scan, a folder may be half-way through its deletion. The
/// decision waits for that to end, but for no more than this many scans.
const MOST_SCANS: u32 = 10;

/// What the scans have found since the last one at which all was well.
#[derive(Default)]
pub struct MissingKeys {
    so_far: BTreeSet<VmId>,
    at_last_scan: BTreeSet<VmId>,
    scans: u32,
    is_a_rebuild: bool,
    all_are_judged: bool,
}

pub(super) struct Scan<'a> {
    pub missing: &'a BTreeSet<VmId>,
    /// The keys that went missing and were written again, between the last scan and this one.
    pub missing_in_between: BTreeSet<VmId>,
    /// How many keys the master should have.
    pub expected: usize,
    pub key_store_is_new: bool,
}

pub(super) enum Disappearance {
    NotYet,
    Deleted(Vec<VmId>),
    Lost(Vec<VmId>),
}

impl MissingKeys {
    pub(super) fn judge(&mut self, scan: Scan) -> Disappearance {
        if scan.missing.is_empty() {
            *self = Self::default();
            return Disappearance::NotYet;
        }
        self.scans += 1;
        self.all_are_judged = false;
        self.so_far.extend(scan.missing.iter().cloned());
        self.so_far.extend(scan.missing_in_between);
        self.is_a_rebuild |= scan.key_store_is_new || is_too_many(self.so_far.len(), scan.expected);

        let twice = scan.missing.intersection(&self.at_last_scan);
        let twice: Vec<_> = twice.cloned().collect();
        let is_spreading = twice.len() < scan.missing.len();
        self.at_last_scan.clone_from(scan.missing);
        if twice.is_empty() || (is_spreading && self.scans < MOST_SCANS) {
            return Disappearance::NotYet;
        }
        self.all_are_judged = !is_spreading;
        match self.is_a_rebuild {
            true => Disappearance::Lost(twice),
            false => Disappearance::Deleted(twice),
        }
    }

    /// If a decision cannot be carried out whole, the next scan must come to the same one for the rest.
    pub(super) fn was_followed(&mut self) {
        if self.all_are_judged {
            *self = Self::default();
        }
    }
}

/// Whether so much is missing that a rebuilt master is more likely than `salt-key -d`.
fn is_too_many(missing: usize, expected: usize) -> bool {
    let all_of_several = missing >= 2 && missing >= expected;
    let most = missing >= 3 && missing > expected / 2;
    let very_many = missing > (expected / 5).max(10);
    all_of_several || most || very_many
}
