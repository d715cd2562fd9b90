//! Copying the whole registry, for a backup, a restore or a move to another database.

use devvm_protocol::Code;
use jiff::Timestamp;

use crate::masters::other_running_masters;
use crate::model::{Refusal, Result};
use crate::settings::{Database, Settings, still_in_use};
use crate::store::{Store, Writer};

/// How far a registry had got when it was copied.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct LastEvent(Option<i64>);

impl LastEvent {
    /// The folder's lock does not keep out a command on another host. So the write that follows a copy
    /// first makes sure that nothing would be left behind.
    pub(crate) async fn check_is_latest(self, writer: &mut Writer) -> Result<()> {
        if Self(writer.last_event_number().await?) == self {
            return Ok(());
        }
        Err(Refusal::new(
            Code::InvalidRequest,
            "another program has changed the registry meanwhile, so it was left as it is",
            "stop every server, let other commands end, and run this again",
        ))
    }
}

/// `last_step` may change the copy before it is committed.
pub(crate) async fn copy_registry(
    from: &Store,
    settings: &Settings,
    to: &Database,
    last_step: impl AsyncFnOnce(&mut Writer) -> Result<()>,
) -> devvm_local::Result<LastEvent> {
    let target = Store::create(to, settings.salt.name.as_str()).await?;
    let fill = async {
        let mut writer = target.write().await?;
        if !writer.is_empty().await? {
            return Err(Refusal::new(
                Code::InvalidRequest,
                format_args!("{to} holds a registry already"),
                "give an empty database; if a move was cut short, empty this one and repeat it",
            ));
        }
        let mut snapshot = from.snapshot().await?;
        let moment = LastEvent(snapshot.last_event_number().await?);
        snapshot.copy_into(&mut writer).await?;
        last_step(&mut writer).await?;
        writer.commit().await?;
        Ok(moment)
    };
    let copied = fill.await;
    target.close().await;
    Ok(copied?)
}

pub(crate) async fn check_no_other_server_runs(
    store: &Store,
    settings: &Settings,
    now: Timestamp,
) -> devvm_local::Result<()> {
    match other_running_masters(store, settings, now).await?.first() {
        Some(name) => Err(still_in_use().cause(format_args!("that of the master {name} runs"))),
        None => Ok(()),
    }
}
