//! Telling a few keys that the operator has deleted from many that a rebuilt master has lost.
//!
//! Each key is judged by itself, once two looks in a row have missed it. The verdict goes by all the
//! keys that have gone missing since the trouble began. So VMs that rejoin or leave meanwhile change
//! nothing for the others.

use std::collections::BTreeSet;

use devvm_protocol::VmId;

/// While more keys go missing at every look, a folder may be half-way through its deletion. The
/// verdict waits for that to end, but for no more than this many looks.
const MOST_LOOKS: u32 = 10;

/// What the looks have found since the last one at which all was well.
#[derive(Default)]
pub struct MissingKeys {
    so_far: BTreeSet<VmId>,
    at_last_look: BTreeSet<VmId>,
    looks: u32,
    is_a_rebuild: bool,
    all_are_judged: bool,
}

pub(super) struct Scan<'a> {
    pub missing: &'a BTreeSet<VmId>,
    /// Those that went missing and were written again, between the last look and this one.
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
    pub(super) fn judge(&mut self, look: Scan) -> Disappearance {
        if look.missing.is_empty() {
            *self = Self::default();
            return Disappearance::NotYet;
        }
        self.looks += 1;
        self.all_are_judged = false;
        self.so_far.extend(look.missing.iter().cloned());
        self.so_far.extend(look.missing_in_between);
        self.is_a_rebuild |= look.key_store_is_new || is_too_many(self.so_far.len(), look.expected);

        let twice = look.missing.intersection(&self.at_last_look);
        let twice: Vec<_> = twice.cloned().collect();
        let is_spreading = twice.len() < look.missing.len();
        self.at_last_look.clone_from(look.missing);
        if twice.is_empty() || (is_spreading && self.looks < MOST_LOOKS) {
            return Disappearance::NotYet;
        }
        self.all_are_judged = !is_spreading;
        match self.is_a_rebuild {
            true => Disappearance::Lost(twice),
            false => Disappearance::Deleted(twice),
        }
    }

    /// If a verdict cannot be carried out whole, the next look must come to the same one for the rest.
    pub(super) fn verdict_is_carried_out(&mut self) {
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
