//! `devvm attach`

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::Label;

use crate::guest::{AgentSource, Guest, JoinOptions, JoinResult};
use crate::machines::{AttachRequest, MachineSpec, TicketOptions, attached, ticket};
use crate::state::{Attachment, Home, Project, ServerOptions, Target};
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
    let (name, joined) = attach(home, target, args).context(failed)?;

    print_notes(&name, &joined);
    if json {
        return terminal::json(&joined);
    }
    terminal::print(&joined.id)
}

fn attach(home: &Home, target: Target, args: Args) -> Result<(Label, JoinResult)> {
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
    let (record, ticket) = ticket::issue(home, &mut project, &machine, args.ticket)?;
    let agents = AgentSource {
        home,
        project: &project,
        path,
    };
    let joined = guest.join(&agents, &ticket, &JoinOptions::default())?;
    record.set_vm(home, &joined.id)?;
    if let Some(old) = record.vm.filter(|old| *old != joined.id) {
        terminal::note(format_args!("This machine takes the place of {old}."));
    }
    Ok((name, joined))
}

fn print_notes(name: &Label, joined: &JoinResult) {
    let id = &joined.id;
    terminal::note(match (joined.confirmed, joined.connected) {
        (false, _) => format!("{name} goes on as {id}, which the server has not confirmed."),
        (_, Some(false)) => format!("Attached {name} as {id}, but its minion is not connected."),
        _ => format!("Attached {name} as {id}."),
    });
    terminal::note(match &joined.highstate {
        Some(last) => format!("The last highstate, {} ago, {}", last.age, last.verdict),
        None => "To configure it, run `sudo salt-call state.apply` there.".to_owned(),
    });
}
