//! What the server announces, and how it checks in with the other servers.

use std::sync::Arc;

use devvm_protocol::{Announcement, Digest, ServerUrl};
use tokio::sync::watch;

use crate::ca::authorities::LiveAuthorities;
use crate::clock::Clock;
use crate::model::{Policy, Result};
use crate::settings::Folder;
use crate::store::{ServerRecord, Store, Writer};

pub struct CaRotation {
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) authorities: LiveAuthorities,
    pub(super) clock: Clock,
    pub(super) folder: Folder,
    /// The pin of the CA that is to replace the other, as of the last `catch_up`.
    pub(super) next_pin: watch::Sender<Option<Digest>>,
    /// The URLs of the other masters' servers, as of the last `check_in`.
    pub(super) other_urls: watch::Sender<Vec<ServerUrl>>,
}

impl CaRotation {
    pub(crate) fn new(
        store: &Arc<Store>,
        policy: &Policy,
        authorities: &LiveAuthorities,
        clock: &Clock,
        folder: &Folder,
    ) -> Self {
        Self {
            store: store.clone(),
            policy: policy.clone(),
            authorities: authorities.clone(),
            clock: clock.clone(),
            folder: folder.clone(),
            next_pin: watch::Sender::new(None),
            other_urls: watch::Sender::default(),
        }
    }

    pub fn announcement(&self) -> Announcement {
        let settings = self.policy.settings();
        let mut urls = Vec::new();
        for url in settings.urls().chain(self.other_urls.borrow().iter()) {
            if !urls.contains(url) {
                urls.push(url.clone());
            }
        }
        Announcement::new(urls, self.authorities.get().pins())
    }

    /// Notes where this master's server is, and that it has the CAs with these `pins`. It also
    /// learns where the other servers are.
    pub async fn check_in(&self, pins: &[Digest]) -> Result<()> {
        let settings = self.policy.settings();
        let own = ServerRecord {
            master: settings.salt.name.as_str().to_owned(),
            urls: Announcement::header_value(&settings.urls().collect::<Vec<_>>()),
            pins: Announcement::header_value(pins),
        };
        let servers = self.store.read().await?.servers().await?;
        if settings.database.is_shared() {
            let others = servers.iter().filter(|server| server.master != own.master);
            let urls = others.flat_map(|server| server.urls.split(','));
            self.other_urls
                .send_replace(urls.flat_map(str::parse).collect());
        }
        if !servers.contains(&own) {
            let mut writer = self.store.write().await?;
            writer.save_server(&own).await?;
            end_handover(&mut writer).await?;
            writer.commit().await?;
        }
        Ok(())
    }

    /// The masters whose servers have yet to check in with the CAs that are in force here.
    pub async fn masters_behind(&self) -> Result<Vec<String>> {
        let pins = Announcement::header_value(&self.authorities.get().pins());
        let mut servers = self.store.read().await?.servers().await?;
        servers.retain(|server| server.pins != pins);
        Ok(servers.into_iter().map(|server| server.master).collect())
    }
}

/// Takes the newer CA's key out of the database once every server has it. Until then, the older
/// CA's key and a copy of the database together give it away.
async fn end_handover(writer: &mut Writer) -> Result<()> {
    let Some(mut record) = writer.authority().await? else {
        return Ok(());
    };
    let newest = record.newest_pin().to_string();
    let servers = writer.servers().await?;
    if servers.iter().all(|server| server.pins.contains(&newest)) {
        record.handover = None;
        writer.save_authority(&record).await?;
    }
    Ok(())
}
