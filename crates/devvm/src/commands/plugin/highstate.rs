//! `devvm plugin highstate`, and the line that says how a guest's last highstate ended.

use devvm_local::{Result, terminal};
use serde::Serialize;

use crate::guest::{Guest, LastHighstate, PluginChannel};

#[derive(clap::Args)]
pub struct Args {
    /// The run that the join found, if it found one
    #[arg(long, value_name = "RUN")]
    before: Option<String>,
    /// A provisioner was to run the master's highstate since the join
    #[arg(long)]
    expected: bool,
}

/// The plugin decides when to show this.
#[derive(Serialize)]
pub struct HighstateLine {
    text: String,
    is_warning: bool,
    /// Whether a highstate has run since the join, and has not passed.
    has_just_failed: bool,
    run: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let line = match Guest::of_plugin().last_highstate()? {
        Some(last) if Some(last.id()) != args.before => Some(HighstateLine::new(&last, true)),
        _ if args.expected => Some(HighstateLine {
            text: "devvm: Salt did not run the master's whole highstate this time".to_owned(),
            is_warning: true,
            has_just_failed: false,
            run: None,
        }),
        last => last.map(|last| HighstateLine::new(&last, false)),
    };
    PluginChannel.finish(&line)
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
            is_warning: !last.passed || last.has_warning,
            has_just_failed: is_new && !last.passed,
            run: Some(last.id()),
        }
    }
}
