//! Asking the person at the terminal before a command acts.

use std::io::{self, IsTerminal};

use crate::message::note;
use crate::{Failure, Result};

/// Whether a person is there to answer a question.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// The options of a command that shows its plan before it acts.
#[derive(clap::Args)]
pub struct Consent {
    /// Show the plan, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
}

impl Consent {
    pub fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    /// Whether `is_given` would ask a person, or only wants the plan shown.
    pub fn wants_plan(&self) -> bool {
        self.dry_run || (!self.yes && is_interactive())
    }

    /// `is_given`, which also tells the user when the command ends here.
    pub fn confirm(&self, question: &str) -> Result<bool> {
        let is_given = self.is_given(question)?;
        if !is_given {
            note("Changed nothing.");
        }
        Ok(is_given)
    }

    /// Asks unless an option has answered. Without a terminal, having to ask is an error.
    pub fn is_given(&self, question: &str) -> Result<bool> {
        if self.dry_run || self.yes {
            return Ok(self.yes);
        }
        if !is_interactive() {
            return Err(
                Failure::new("changed nothing, since there is no terminal to ask on")
                    .hint("give --yes to go ahead, or --dry-run to only see the plan"),
            );
        }
        let question = dialoguer::Confirm::new().with_prompt(question);
        question
            .default(false)
            .wait_for_newline(true)
            .interact()
            .map_err(Failure::new)
    }
}
