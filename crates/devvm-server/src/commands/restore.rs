//! `devvm-server restore`

use std::path::PathBuf;

use devvm_local::terminal::{self, count};
use devvm_local::{Failure, Result};

use super::ca;
use crate::clock::minute;
use crate::folder::Folder;
use crate::registry::recovery::{self, OnMaster, SinceBackup};
use crate::store::Merged;

#[derive(clap::Args)]
pub struct Args {
    /// A folder that `backup` made. Stop every server first
    backup: PathBuf,
}

pub async fn run(folder: &Folder, args: Args) -> Result<()> {
    let backup = Folder::new(std::path::absolute(args.backup)?);
    let restored = recovery::restore(folder, backup).await?;

    let when = terminal::or_dash(restored.made_at.map(minute));
    terminal::note(format_args!("Restored the backup of {when}."));
    if restored.kept_settings {
        terminal::note("Kept this folder's own server.toml.");
    }
    if !restored.kept_ca {
        Failure::new(
            "the CA is the backup's, so one that you have replaced since is back in force",
        )
        .hint("if you have, restore a newer backup into an empty folder, or replace the CA again")
        .warn();
    }
    terminal::note(ca::summary(&restored.authority));
    if let Some(place) = &restored.replaced {
        terminal::note(format_args!(
            "What the database held before is in {}.",
            place.display()
        ));
    }
    match restored.since {
        SinceBackup::Known(merged) => tell_what_was_kept(&merged),
        SinceBackup::Unknown { why, master } => {
            warn_of_what_may_be_back(why, &when);
            tell_of_master(master);
        }
    }
    terminal::note("Next: start the server.");
    Ok(())
}

fn tell_what_was_kept(merged: &Merged) {
    let number = |count: u32| count as usize;
    let people = match merged.removed_people {
        1 => "1 removed person".to_owned(),
        several => format!("{several} removed people"),
    };
    terminal::note(format_args!(
        "What has ended since stays so: {}, {}, {people} and {}.",
        count(number(merged.revoked_keys), "revoked key"),
        count(number(merged.revoked_logins), "revoked login"),
        count(number(merged.removed_vms), "removed VM"),
    ));
    if merged.new_keys + merged.new_logins > 0 {
        terminal::note(format_args!(
            "Ended what was made since: {} and {}. Their VMs carry on, and `key add` makes a new key.",
            count(number(merged.new_keys), "key"),
            count(number(merged.new_logins), "login"),
        ));
    }
}

fn warn_of_what_may_be_back(why: Failure, when: &str) {
    why.within(format_args!(
        "keys and logins that were revoked after {when}, and people and VMs that were removed, may have come back"
    ))
    .hint("revoke and remove them again; `key list`, `login list` and `person list` show what is in force")
    .warn();
}

fn tell_of_master(master: OnMaster) {
    let caution = "`vm remove` any VM that was removed since, before you run `vm restore`: that puts back every key";
    match master {
        OnMaster::Lacks(0) => terminal::note("The master has the key of every active VM."),
        OnMaster::Lacks(vms) => terminal::note(format_args!(
            "Lapsed {} whose key the master no longer has. Such a VM can join again, unless you \
             remove it: see `vm list --state lapsed`.",
            count(vms, "VM")
        )),
        OnMaster::IsNew => {
            Failure::new("the master is new, so it cannot tell which VMs were removed since")
                .hint(caution)
                .warn()
        }
        OnMaster::CannotBeAsked(failure) => failure
            .within("cannot ask the master which VMs were removed since")
            .hint(caution)
            .warn(),
    }
}
