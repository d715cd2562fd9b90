//! `devvm-agent tags`

use devvm_local::{Result, terminal};

use crate::join::tags::Wait;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    wait: Wait,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let tags = args.wait.read(|tags| !tags.is_empty())?;
    if tags.is_empty() {
        terminal::note("AWS answered, and this instance has no tags.");
    }
    if args.json {
        return terminal::json(&tags);
    }
    tags.iter()
        .try_for_each(|(key, value)| terminal::say(format_args!("{key}={value}")))
}
