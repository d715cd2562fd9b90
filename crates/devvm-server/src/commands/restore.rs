//! `devvm-server restore`

use std::path::PathBuf;

use devvm_local::terminal::{self, Consent, count, minute};
use devvm_local::{Failure, Result};

use super::ca;
use super::vm::keys_without_record;
use crate::backup::{self, OnMaster, RestorePlan};
use crate::settings::Folder;
use crate::store::Merged;

#[derive(clap::Args)]
pub struct Args {
    /// A folder that `backup` made. Stop every server first. It asks only if the registry is lost
    backup: PathBuf,
    #[command(flatten)]
    consent: Consent,
}

pub async fn run(folder: &Folder, args: Args) -> Result<()> {
    let backup = Folder::new(std::path::absolute(args.backup)?);
    let restore = backup::prepare(folder, backup).await?;
    let plan = &restore.plan;
    let when = terminal::or_dash(plan.made_at.map(minute));
    tell(plan, &when);
    let must_ask = plan.since.is_err() || args.consent.is_dry_run();
    if must_ask && !(args.consent).confirm("Restore it without the registry?")? {
        return Ok(());
    }

    let replaced = restore.carry_out().await?;
    terminal::note(format_args!("Restored the backup of {when}."));
    terminal::note(ca::summary(&plan.authority));
    if let Some(place) = replaced {
        terminal::note(format_args!(
            "What the database held before is in {}.",
            place.display()
        ));
    }
    terminal::note("Next: start the server.");
    Ok(())
}

fn tell(plan: &RestorePlan, when: &str) {
    match &plan.since {
        Ok(merged) if merged.backup_is_ahead => {
            let why = Failure::new("the registry is older than the backup");
            warn_of_what_may_be_back(why, when);
            tell_what_was_kept(merged);
        }
        Ok(merged) => tell_what_was_kept(merged),
        Err(why) => warn_of_what_may_be_back(why.clone(), when),
    }
    plan.master.iter().for_each(tell_of_master);
    if plan.keeps_settings {
        terminal::note("This folder keeps its own server.toml.");
    } else {
        Failure::new("server.toml is the backup's, so its groups and rules are as they were then")
            .hint("before you start the server, repeat in it what you have changed since")
            .warn();
    }
    if !plan.keeps_ca {
        Failure::new(
            "the CA is the backup's, so one that you have replaced since is back in force",
        )
        .hint("if you have, restore a newer backup, or replace the CA again")
        .warn();
    }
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
            "What was made since ends: {} and {}. Their VMs carry on, and `key add` makes a new key.",
            count(number(merged.new_keys), "key"),
            count(number(merged.new_logins), "login"),
        ));
    }
}

fn warn_of_what_may_be_back(why: Failure, when: &str) {
    why.within(format_args!(
        "keys and logins that were revoked after {when}, and people and VMs that were removed, may come back"
    ))
    .hint("revoke and remove them again; `key list`, `login list` and `person list` show what is in force")
    .warn();
}

fn tell_of_master(master: &OnMaster) {
    let caution = "`vm remove` any VM that was removed since, before you run `vm restore`: that puts back every key";
    match master {
        OnMaster::Compared { lacks, unknown } => {
            match lacks {
                0 => terminal::note("The master has the key of every active VM."),
                vms => terminal::note(format_args!(
                    "The master no longer has the keys of {}. Those lapse, and can join again unless \
                     you remove them: see `vm list --state lapsed`.",
                    count(*vms, "VM")
                )),
            }
            if let Some(warning) = keys_without_record(unknown.0, &unknown.1) {
                warning.warn();
            }
        }
        OnMaster::IsNew => {
            Failure::new("the master is new, so it cannot tell which VMs were removed since")
                .hint(caution)
                .warn()
        }
        OnMaster::CannotBeAsked(failure) => failure
            .clone()
            .within("cannot ask the master which VMs were removed since")
            .hint(caution)
            .warn(),
    }
}
