//! `devvm-server reach`

use std::path::PathBuf;

use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::{GroupName, VmId};

use crate::app::Registry;
use crate::clock::Clock;
use crate::salt::Reach;
use crate::settings::{Folder, Settings};

#[derive(clap::Args)]
pub struct Args {
    group: GroupName,
    /// The Salt master's settings folder [default: `config_dir` in server.toml, or /etc/salt]
    #[arg(long, value_name = "DIR")]
    salt_config: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(folder: &Folder, args: &Args) -> Result<()> {
    let settings = Settings::load(folder)?;
    let group = settings.groups.get(&args.group).ok_or_else(|| {
        Failure::new(format_args!("server.toml has no group {}", args.group))
            .hint("name one of its [groups]")
    })?;
    let config_dir = (args.salt_config.as_deref()).unwrap_or(settings.salt.config_dir());
    // On the host of a master that is reached through salt-api, there may be only a copy of server.toml.
    let vms = vms_of(folder, &args.group).await;
    let mut report = terminal::step("Reading the top files", || {
        Reach::of(group, vms.as_deref().unwrap_or_default(), config_dir)
    })
    .map_err(|failure| match failure.next_step() {
        Some(_) => failure,
        None => {
            failure.hint("mend the top file; one that needs a real VM's grains cannot be analysed")
        }
    })
    .context("cannot read the top files")?;
    if let Err(failure) = vms {
        report.leave_out(format!("the ids of the VMs that exist: {failure}"));
    }

    if args.json {
        terminal::json(&report)?
    } else {
        print(&report, &args.group)?
    }
    match report.leaks() {
        0 => Ok(()),
        count => Err(Failure::new(format_args!(
            "matches for others' pillar that a guest of {} can win: {count}",
            args.group
        ))
        .hint("start each with an id that no dev VM can have, as in 'prod-* and G@role:db'")),
    }
}

/// For a command that is about to print a new group's key.
pub fn show_warnings(settings: &Settings, name: &GroupName) {
    let again = format!("`devvm-server reach {name}`");
    let Some(group) = settings
        .groups
        .get(name)
        .filter(|_| settings.salt.api.is_none())
    else {
        return terminal::note(format_args!(
            "Before you hand out the key, run {again} on the master's host."
        ));
    };
    let warnings = match Reach::of(group, &[], settings.salt.config_dir()) {
        Ok(report) => report.warnings,
        Err(failure) => {
            let failure = failure.within("cannot check what the top files give to this key");
            return failure
                .hint(format_args!("mend that, and run {again}"))
                .warn();
        }
    };
    for finding in warnings {
        let mut warning = Failure::new(finding.why.as_deref().unwrap_or_default());
        if let Some(entry) = finding.entry() {
            warning = warning.within(format_args!("this key can get {entry}"));
        }
        let hint = format!("before you hand it out, mend the top file, and check with {again}");
        warning.hint(hint).warn();
    }
}

async fn vms_of(folder: &Folder, group: &GroupName) -> Result<Vec<VmId>> {
    let (registry, operator) = Registry::open_as_operator(folder, Clock::default()).await?;
    let members = registry.fleet.members_of(&operator, group).await;
    registry.close().await;
    Ok(members?.vms)
}

fn print(report: &Reach, group: &GroupName) -> Result<()> {
    let first_title = format!("Every VM of {group} gets these states:");
    for (title, findings) in [
        (first_title.as_str(), &report.states),
        ("And these pillar files:", &report.pillar),
        (
            "And these, if it chooses their environment or grains:",
            &report.by_environment,
        ),
        ("Warnings:", &report.warnings),
        ("Not analysed:", &report.not_analysed),
    ] {
        terminal::say(title)?;
        if findings.is_empty() {
            terminal::say("  none")?;
        }
        for finding in findings {
            let lines = finding.entry().into_iter().chain(finding.why.clone());
            for (indent, line) in ["  ", "    "].into_iter().zip(lines) {
                terminal::say(format_args!("{indent}{line}"))?;
            }
        }
    }
    Ok(())
}
