//! `devvm open`

use devvm_client::Client;
use devvm_local::{Failure, Result, terminal};

use crate::machines::housekeeping;
use crate::state::{Home, Project, ServerOptions};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: ServerOptions,
    /// Only print the link, as without a terminal
    #[arg(long)]
    print: bool,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let project = Project::find(None, args.options)?;
    let (session, grant) = housekeeping::around_call(home, &project, Client::TIMEOUT, |session| {
        session.claim_machines(home)?;
        Ok(session.client.page_link(&session.token)?)
    })?;
    let link = grant.at(&session.client.url().expect("it has just answered"));
    terminal::note("This link signs you in once, within 2 minutes:");
    terminal::print(&link)?;
    if !args.print && terminal::is_interactive() && open::that_detached(&link).is_err() {
        Failure::new("found no browser to start")
            .hint("open the link yourself")
            .warn();
    }
    Ok(())
}
