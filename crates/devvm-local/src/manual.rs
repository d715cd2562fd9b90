//! What each program can write about its own command line.

use std::path::PathBuf;

use crate::{Context, Result, terminal};

#[derive(clap::Subcommand)]
pub enum Manual {
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    #[command(hide = true)]
    Man { folder: PathBuf },
}

impl Manual {
    pub fn run(self, mut program: clap::Command) -> Result<()> {
        match self {
            Self::Completions { shell } => {
                let name = program.get_name().to_owned();
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut program, name, &mut script);
                terminal::print(String::from_utf8_lossy(&script).trim_end())
            }
            Self::Man { folder } => clap_mangen::generate_to(program, &folder)
                .context(format_args!("cannot write to {}", folder.display())),
        }
    }
}
