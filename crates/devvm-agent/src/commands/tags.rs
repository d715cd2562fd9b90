//! `devvm-agent tags`

use devvm_local::{Result, terminal};

use crate::join::TagOptions;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tags: TagOptions,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let tags = args.tags.read(|tags| !tags.is_empty())?;
    if tags.is_empty() {
        terminal::note("AWS answered, and this instance has no tags.");
    }
    if args.json {
        return terminal::json(&tags);
    }
    tags.iter()
        .try_for_each(|(key, value)| terminal::say(format_args!("{key}={value}")))
}
