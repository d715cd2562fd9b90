//! Copying the whole registry, for a backup, a restore or a move to another database.

use devvm_local::Failure;
use devvm_protocol::Code;
use jiff::Timestamp;

use crate::app::Registry;
use crate::identity::Operator;
use crate::masters::other_running_masters;
use crate::model::{Refusal, Result};
use crate::settings::{Database, Settings, still_in_use};
use crate::store::{Store, Writer};

/// How far a registry had got when it was copied.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Moment(Option<i64>);

impl Moment {
    /// The folder's lock does not keep out a command on another host. So the write that follows a copy
    /// first makes sure that nothing would be left behind.
    pub(super) async fn check_is_latest(self, writer: &mut Writer) -> Result<()> {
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

impl Registry {
    /// Copies it as of one moment into an empty database, whole or not at all.
    pub async fn copy_into(
        &self,
        _: &Operator,
        database: &Database,
    ) -> devvm_local::Result<Moment> {
        let heartbeat = &self.reconciler.heartbeat;
        let reset = async |copy: &mut Writer| heartbeat.reset_in_copy(copy).await;
        copy(&self.store, &self.settings(), database, reset).await
    }

    /// Afterwards this registry's database is refused, so that nobody works with what is out of date.
    pub async fn move_to(&self, operator: &Operator, target: &Database) -> devvm_local::Result<()> {
        self.lock.exclude_others()?;
        check_no_other_server_runs(&self.store, &self.settings(), self.clock.now()).await?;
        let moment = self.copy_into(operator, target).await?;
        let mark = async {
            let mut writer = self.store.write().await?;
            moment.check_is_latest(&mut writer).await?;
            writer.mark_moved(target).await?;
            Result::<_>::Ok(writer.commit().await?)
        };
        let not_moved =
            format!("the registry was not moved, so empty {target} before the next try");
        (mark.await).map_err(|refusal| Failure::from(refusal).within(not_moved))
    }
}

/// `last_step` may change the copy before it is committed.
pub(super) async fn copy(
    from: &Store,
    settings: &Settings,
    to: &Database,
    last_step: impl AsyncFnOnce(&mut Writer) -> Result<()>,
) -> devvm_local::Result<Moment> {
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
        let moment = Moment(snapshot.last_event_number().await?);
        snapshot.copy_into(&mut writer).await?;
        last_step(&mut writer).await?;
        writer.commit().await?;
        Ok(moment)
    };
    let copied = fill.await;
    target.close().await;
    Ok(copied?)
}

pub(super) async fn check_no_other_server_runs(
    store: &Store,
    settings: &Settings,
    now: Timestamp,
) -> devvm_local::Result<()> {
    match other_running_masters(store, settings, now).await?.first() {
        Some(name) => Err(still_in_use().cause(format_args!("that of the master {name} runs"))),
        None => Ok(()),
    }
}
