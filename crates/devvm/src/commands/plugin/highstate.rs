//! `devvm plugin highstate`, and the line that says how a guest's last highstate ended.

use devvm_local::{Result, terminal};
use jiff::Timestamp;
use serde::Serialize;

use crate::guest::{Guest, LastHighstate, PluginChannel};

#[derive(clap::Args)]
pub struct Args {
    /// When the highstate ended that the join found, if it found one
    #[arg(long, value_name = "TIME")]
    before: Option<Timestamp>,
}

/// The plugin decides when to show this.
#[derive(Serialize)]
pub struct HighstateLine {
    text: String,
    passed: bool,
    at: Timestamp,
    /// Whether the highstate is another one than the join found.
    is_new: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let last = Guest::of_plugin().last_highstate()?;
    PluginChannel.finish(&last.map(|last| HighstateLine::new(&last, args.before != Some(last.at))))
}

impl HighstateLine {
    pub fn new(last: &LastHighstate, is_new: bool) -> Self {
        let LastHighstate { age, verdict, .. } = last;
        let has_just_run = is_new && last.age_seconds < 60;
        let text = match has_just_run {
            true => format!("devvm: the highstate {verdict}"),
            false => format!("devvm: the last highstate, {age} ago, {verdict}"),
        };
        Self {
            text: terminal::sanitize(text),
            passed: last.passed,
            at: last.at,
            is_new,
        }
    }
}
