//! `devvm discover`

use std::net::SocketAddr;
use std::time::Duration;

use devvm_client::aws;
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::Discovery;

const LIMIT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// Such as "provider=aws tag_key=role tag_value=salt"; several words are joined
    #[arg(required = true, value_name = "STRING")]
    words: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let wanted: Discovery = args.words.join(" ").parse().map_err(|error| {
        Failure::new(error)
            .hint("a whole string is like \"provider=aws tag_key=role tag_value=salt\"")
    })?;
    let found = aws::block_on(aws::discover(&wanted, aws::Retries::noted(LIMIT)))?;
    if args.json {
        let rows = found.iter().map(|found| {
            serde_json::json!({ "address": found.address, "port": wanted.port(), "id": found.id })
        });
        return terminal::json(&rows.collect::<Vec<_>>());
    }
    found.iter().try_for_each(|found| match wanted.port() {
        Some(port) => terminal::print(SocketAddr::new(found.address, port)),
        None => terminal::print(found.address),
    })
}
