//! Refusing an `attach` that would cost another machine its key, or a guest its identity.

use devvm_local::{Failure, Result};

use super::attached::{name_is_taken, name_of};
use crate::guest::{AgentSource, Guest, Inspection};
use crate::state::{Attachment, Home, MachineRecord, Project};
use crate::tools::{Location, Locator};

const IF_A_COPY: &str = "if it is a copy, or is to start anew, give --fresh";

/// What the user says of the machine, and what was found in its guest.
pub struct AttachRequest<'a> {
    pub home: &'a Home,
    pub reference: &'a str,
    pub new: &'a Attachment,
    pub is_named: bool,
    pub is_fresh: bool,
    pub inspection: Inspection,
}

/// What the machine of a record is to the guest that is being attached.
enum Relation {
    Same,
    /// The machine answers, and still holds that record's identity.
    Another,
    /// The machine is gone or stopped, or no longer holds that record's identity.
    Past,
    Unknown,
}

impl AttachRequest<'_> {
    pub fn check(&self) -> Result<()> {
        let records = MachineRecord::all(self.home)?;
        let is_own = |record: &MachineRecord| record.reference == self.reference;
        let mut is_on_record = false;
        for record in &records {
            if is_own(record) {
                self.check_name_may_move(record)?;
            } else if self.holds(record) {
                self.check_is_a_copy_of(record)?;
            } else {
                continue;
            }
            is_on_record = true;
        }
        if is_on_record || self.is_fresh || self.inspection.machines.is_empty() {
            return Ok(());
        }
        Err(
            Failure::new("it holds an identity that this host has no record of")
                .cause("a colleague may have attached it, or its image was not sealed")
                .hint(IF_A_COPY),
        )
    }

    /// Where a machine is known only by its name, a new target may be a new machine.
    fn check_name_may_move(&self, own: &MachineRecord) -> Result<()> {
        let is_moving = |old: &Attachment| {
            old.id.is_none() && (old.target != self.new.target || old.root != self.new.root)
        };
        if !own.attached.as_ref().is_some_and(is_moving) {
            return Ok(());
        }
        let is_meant = self.is_named || self.holds(own);
        if is_meant && !matches!(self.relation_to(own), Relation::Another) {
            return Ok(());
        }
        Err(name_is_taken(own))
    }

    fn check_is_a_copy_of(&self, other: &MachineRecord) -> Result<()> {
        let described = other.description();
        let name = name_of(other);
        let go_on = match other.attached {
            Some(Attachment { id: None, .. }) if self.new.id.is_none() => {
                format!("give --name {name} to go on with that")
            }
            Some(_) => format!("go on with that, or run `devvm detach {name}` first"),
            None => "leave it to the tool that made it: run `vagrant up` there".to_owned(),
        };
        match self.relation_to(other) {
            Relation::Same => Err(Failure::new(format_args!(
                "it is enrolled already, as {described}"
            ))
            .hint(go_on)),
            Relation::Unknown if !self.is_fresh => {
                let what = format!("it is {described} or a copy, and devvm cannot tell which");
                Err(Failure::new(what).hint(format_args!("{go_on}; {IF_A_COPY}")))
            }
            _ => Ok(()),
        }
    }

    fn holds(&self, record: &MachineRecord) -> bool {
        self.inspection.machines.contains(&record.id())
    }

    fn relation_to(&self, record: &MachineRecord) -> Relation {
        let machine = match Locator::default().locate(record) {
            Location::Found(machine) => machine,
            Location::Gone => return Relation::Past,
            Location::Unknown(_) => return Relation::Unknown,
        };
        // Only a tool that has ids for its machines knows a stopped one from one out of reach.
        let has_id = record.attached.as_ref().is_some_and(|it| it.id.is_some());
        if has_id && !machine.is_running() {
            return Relation::Past;
        }
        let agents = AgentSource {
            home: self.home,
            project: &Project::of_record(record),
            path: None,
        };
        match Guest::of(machine, record.attached.as_ref()).inspect(&agents) {
            Ok(other) if other.boot == self.inspection.boot => Relation::Same,
            Ok(other) if other.machines.contains(&record.id()) => Relation::Another,
            Ok(_) => Relation::Past,
            Err(_) => Relation::Unknown,
        }
    }
}
