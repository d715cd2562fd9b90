//! `devvm-server serve`

use std::path::PathBuf;
use std::sync::Arc;

use devvm_local::Result;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

use crate::app::Registry;
use crate::clock::Clock;
use crate::log;
use crate::masters::MasterWatch;
use crate::server::{Listeners, Server};
use crate::settings::Folder;

#[derive(clap::Args)]
pub struct Args {
    /// How to write the log, which goes to standard error
    #[arg(
        long,
        value_enum,
        env = "DEVVM_LOG_FORMAT",
        default_value = "text",
        ignore_case = true
    )]
    log_format: log::Format,
    /// The output of `master describe`, for a server that may not read the master's settings
    #[arg(long, value_name = "FILE")]
    master_description: Option<PathBuf>,
}

pub async fn run(folder: &Folder, args: &Args) -> Result<()> {
    let registry = Arc::new(Registry::open(folder, Clock::default()).await?);
    log::start(args.log_format, std::io::stderr);
    let outcome = serve(&registry, MasterWatch::new(args.master_description.clone())).await;
    registry.close().await;
    outcome
}

async fn serve(registry: &Arc<Registry>, master_watch: MasterWatch) -> Result<()> {
    // The usual 1024 would let that many idle connections shut everyone out.
    let files = getrlimit(Resource::Nofile);
    setrlimit(
        Resource::Nofile,
        Rlimit {
            current: files.maximum,
            ..files
        },
    )
    .ok();
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(SignalKind::hangup())?;

    registry.check_is_whole().await?;
    let listeners = Listeners::bind(&registry.settings()).await?;
    let server = Server::start(registry.clone(), master_watch).await?;
    let stop = async {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("stopping");
    };
    let reloads = async {
        while hangup.recv().await.is_some() {
            server.reload().await;
        }
    };
    tokio::select! {
        outcome = server.run(listeners, stop) => outcome,
        () = reloads => Ok(()),
    }
}
