//! The running server's log.

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Sends the log of the whole process to `writer`. Call it once.
pub fn start(format: Format, writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) {
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(writer)
        .with_target(false)
        .log_internal_errors(false);
    // Only our own lines: the AWS libraries would log key ids at each search.
    let ours = Targets::new().with_target("devvm_server", Level::INFO);
    let log = tracing_subscriber::registry().with(ours);
    match format {
        Format::Text => log.with(layer).init(),
        Format::Json => log
            .with(layer.json().flatten_event(true).with_span_list(false))
            .init(),
    }
}
