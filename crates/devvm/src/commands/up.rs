//! `devvm up`

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::{Label, Ticket};

use crate::machines::{MachineSpec, TicketOptions, predecessors, ticket};
use crate::state::{Home, HomePointer, MachineRecord, Project, ServerOptions, project};
use crate::tools::vagrant;

#[derive(clap::Args)]
pub struct Args {
    /// The provider's id of the machine: any text
    #[arg(long, value_name = "REF", value_parser = NonEmptyStringValueParser::new())]
    machine: String,
    #[command(flatten)]
    options: ServerOptions,
    /// The Vagrantfile's folder. A new REF for the same project and name replaces the old machine
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// The machine's name in the Vagrantfile
    #[arg(long)]
    name: Option<Label>,
    #[command(flatten)]
    pub ticket: TicketOptions,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let (_, _, ticket) = issue_ticket(home, args)?;
    terminal::print(ticket.expose())
}

pub fn issue_ticket(home: &Home, args: Args) -> Result<(Project, MachineRecord, Ticket)> {
    let mut project = Project::find(args.project.as_deref(), args.options)?;
    let folder = args.project.as_deref().map(project::folder).transpose()?;
    if let Some(path) = folder.as_ref().filter(|path| path.to_str().is_none()) {
        let what = format!("the path of the project's folder, {path:?}, is not valid UTF-8");
        return Err(Failure::new(what).hint("rename that folder"));
    }
    let label = folder
        .as_ref()
        .map(|path| Label::from_tail(&path.to_string_lossy()))
        .transpose();
    let name = args.name.as_ref().map(Label::as_str);
    let machine = MachineSpec {
        vagrant_folder: vagrant::find_folder(&args.machine, folder.as_deref(), name),
        reference: args.machine,
        project: label.context("cannot use the project's folder as its name")?,
        folder,
        name: args.name,
        attachment: None,
    };

    if let Some(folder) = &machine.vagrant_folder {
        HomePointer::adopt_record(folder, home)?;
    }
    predecessors::queue_for(home, &machine)?;
    let (record, ticket) = ticket::issue(home, &mut project, &machine, args.ticket)?;
    Ok((project, record, ticket))
}
