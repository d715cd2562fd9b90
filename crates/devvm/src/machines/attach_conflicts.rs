//! Refusing an `attach` that would cost another machine its key, or a guest its identity.

use devvm_local::{Failure, Result};
use devvm_protocol::Label;

use crate::guest::{Guest, Look};
use crate::state::home::Home;
use crate::state::machine_record::MachineRecord;
use crate::tools::{Attachment, Tools, Whereabouts};

const IF_A_COPY: &str = "if it is a copy, or is to start anew, give --fresh";

/// What the user says of the machine, and what its guest looks like.
pub struct Claim<'a> {
    pub reference: &'a str,
    pub new: &'a Attachment,
    pub is_named: bool,
    pub is_fresh: bool,
    pub look: Look,
}

/// What the machine of a record is to the guest that is being attached.
enum Relation {
    Same,
    /// It answers, and is still that record's.
    Another,
    /// It is gone, stopped, or no longer that record's.
    Past,
    Unknown,
}

impl Claim<'_> {
    pub fn check(&self, home: &Home) -> Result<()> {
        let records = MachineRecord::all(home)?;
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
        if is_on_record || self.is_fresh || self.look.machines.is_empty() {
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
        let what = format!("another machine has the name {}", own.description());
        Err(Failure::new(what).hint(format_args!(
            "choose another with --name, or run `devvm detach {}`",
            name_of(own)
        )))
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
        self.look.machines.contains(&record.id())
    }

    fn relation_to(&self, record: &MachineRecord) -> Relation {
        let machine = match Tools::default().locate(record) {
            Whereabouts::Here(machine) => machine,
            Whereabouts::Gone => return Relation::Past,
            Whereabouts::CannotTell(_) => return Relation::Unknown,
        };
        // Only a tool that has ids for its machines knows a stopped one from one out of reach.
        let has_id = record.attached.as_ref().is_some_and(|it| it.id.is_some());
        if has_id && !machine.is_running() {
            return Relation::Past;
        }
        match Guest::new(machine, record.attached.as_ref()).look() {
            Ok(its) if its.boot == self.look.boot => Relation::Same,
            Ok(its) if its.machines.contains(&record.id()) => Relation::Another,
            Ok(_) => Relation::Past,
            Err(_) => Relation::Unknown,
        }
    }
}

fn name_of(record: &MachineRecord) -> &str {
    record.name.as_ref().map_or("NAME", Label::as_str)
}
