//! `devvm attach`

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::Label;
use devvm_protocol::apply::Joined;

use crate::guest::{AgentSource, Guest, JoinOptions, JoinResult};
use crate::machines::joining::{self, Join};
use crate::machines::{AttachRequest, MachineSpec, TicketOptions, attached, ticket};
use crate::state::{Attachment, Home, MachineRecord, Project, ServerOptions, Target};
use crate::states::{Screen, interrupt};
use crate::tools::Location;

#[derive(clap::Args)]
pub struct Args {
    /// ssh://[USER@]HOST[:PORT], docker:NAME or lxd:[REMOTE:]NAME
    #[arg(required_unless_present = "command")]
    target: Option<String>,
    /// In place of a target: a command that runs its arguments in the guest, with standard input
    #[arg(last = true, conflicts_with = "target", requires = "name")]
    command: Vec<String>,
    /// What to call the machine. By default, its host's or its container's name
    #[arg(long)]
    name: Option<Label>,
    #[command(flatten)]
    options: ServerOptions,
    /// The folder whose devvm.toml to use. By default, the working one
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[command(flatten)]
    ticket: TicketOptions,
    /// The devvm-agent to put in the guest
    #[arg(long, value_name = "FILE")]
    agent: Option<PathBuf>,
    /// Have the agent write beneath this folder of the guest, and leave its system alone
    #[arg(long, value_name = "DIR", value_parser = NonEmptyStringValueParser::new())]
    root: Option<String>,
    /// Install Salt if the machine lacks it, and run the highstate
    #[arg(long)]
    highstate: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let target = match &args.target {
        Some(text) => text.parse()?,
        None => Target::command(args.command.clone(), std::env::current_dir()?),
    };
    let failed = format!("cannot attach {}", target.public_name());
    let json = args.json;
    let (record, mut result) = attach(home, target, args).context(failed)?;

    result.joined.ssh_host_keys.clear();
    match json {
        true => terminal::json(&result)?,
        false => terminal::print(&result.joined.id)?,
    }
    terminal::note(match (&result.run, &result.highstate) {
        (Some(run), _) => joining::verdict(home, &record, run)?,
        (_, Some(last)) => format!("The last highstate, {} ago, {}", last.age, last.verdict),
        _ => format!(
            "To configure it, run `devvm apply --machine {}`.",
            record.short_name()
        ),
    });
    Ok(())
}

fn attach(home: &Home, target: Target, args: Args) -> Result<(MachineRecord, JoinResult)> {
    let mut project = Project::find(args.project.as_deref(), args.options)?;
    args.ticket.choices.check()?;
    if let Some(path) = args.agent.as_ref().filter(|path| !path.is_file()) {
        let what = format!("{} is not a file", path.display());
        return Err(Failure::new(what).hint("mend --agent, or leave it out"));
    }

    let attachment = Attachment::to(target.clone(), args.root)?;
    let is_named = args.name.is_some();
    let (name, reference) = attached::identify(home, &attachment, args.name)?;
    // Each check below must see what another `attach` of this name, or of this guest, has done.
    let _name_lock = attached::lock(home, "name", name.as_str())?;
    let guest = match attachment.locate() {
        Location::Found(machine) => Guest::of(machine, Some(&attachment)),
        Location::Gone => return Err(Failure::new("it has just been deleted")),
        Location::Unknown(why) => return Err(Failure::new(why)),
    };
    let path = args.agent.as_deref();
    let agents = AgentSource {
        home,
        project: &project,
        path,
    };
    let mut inspection = guest.inspect(&agents)?;
    let (_guest_lock, has_waited) = attached::lock(home, "guest", &inspection.boot)?;
    if has_waited {
        inspection = guest.inspect(&agents)?;
    }
    let request = AttachRequest {
        home,
        reference: &reference,
        new: &attachment,
        is_named,
        is_fresh: args.ticket.fresh,
        inspection,
    };
    request.check()?;
    attached::release_name(home, &reference, &name, &target)?;

    let machine = MachineSpec {
        reference,
        folder: None,
        project: Label::from_tail(&target.public_name()).ok(),
        name: Some(name.clone()),
        vagrant_folder: None,
        attachment: Some(attachment),
    };
    let (record, mut ticket) = ticket::issue(home, &mut project, &machine, args.ticket)?;
    let agents = AgentSource {
        home,
        project: &project,
        path,
    };
    if args.highstate {
        interrupt::watch(*ticket.options.highstate.insert(interrupt::name_runs()))?;
    }
    let join = Join {
        guest: &guest,
        agents,
        record: &record,
        screen: Screen::find(),
    };
    let announce = |joined: &Joined| print_notes(&name, &record, joined);
    let result = interrupt::during(&record, || {
        join.run(&ticket, &JoinOptions::default(), announce)
    })?;
    Ok((record, result))
}

fn print_notes(name: &Label, record: &MachineRecord, joined: &Joined) {
    let id = &joined.id;
    if let Some(old) = record.vm.as_ref().filter(|old| *old != id) {
        terminal::note(format_args!("This machine takes the place of {old}."));
    }
    terminal::note(match (joined.confirmed, joined.connected) {
        (false, _) => format!("{name} goes on as {id}, which the server has not confirmed."),
        (_, Some(false)) => format!("Attached {name} as {id}, but its minion is not connected."),
        _ => format!("Attached {name} as {id}."),
    });
}
