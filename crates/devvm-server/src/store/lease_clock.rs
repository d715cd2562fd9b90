//! The clock that leases run on, and which VMs are due to lapse by it.
//!
//! It counts only the time during which a server runs. So the server's own downtime, a restored
//! backup or a jump of the system's clock lapses nobody.

use devvm_protocol::message::VmState;
use devvm_protocol::{GroupName, VmId};
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Mutex;

use super::engine::{Reader, Store};
use super::tables::LeaseClock;
use crate::clock::Clock;
use crate::model::Result;
use crate::settings::Group;

/// How often a running server stores the reading.
const STORE_EVERY: SignedDuration = SignedDuration::from_mins(1);
/// A longer time since the last stored reading means that no server was running.
const LONGEST_GAP: SignedDuration = SignedDuration::from_mins(5);
/// In an hour, this many VMs of a group may lapse, or a fifth of the group if that is more. Many
/// leases that end together point to a fault, such as a firewall, more than to idle VMs.
const LAPSES_PER_HOUR: u32 = 10;

pub async fn read(reader: &mut Reader, clock: &Clock) -> Result<LeaseClock> {
    // The time is taken second, so that it is never before the stored reading.
    let stored = reader.lease_clock().await?;
    Ok(advance(stored, clock.now()))
}

/// Keeps the clock going in a running server.
#[derive(Default)]
pub struct Ticker {
    /// This server's own last reading. It counts on from that when the stored time is of no use:
    /// while another server's clock is far from this one's, each finds the other's time there.
    last: Mutex<Option<LeaseClock>>,
}

impl Ticker {
    /// Reads the clock, and stores the reading if the stored one is old.
    pub async fn tick(&self, store: &Store, clock: &Clock) -> Result<LeaseClock> {
        let mut last = self.last.lock().await;
        let stored = store.read().await?.lease_clock().await?;
        let mut current = advance(stored, clock.now());
        // A stored reading far below ours means that the database was restored, and the VMs' with it.
        if let Some(last) = last.filter(|last| last.reading < stored.reading + LONGEST_GAP * 2) {
            current.reading = current.reading.max(advance(last, current.read_at).reading);
        }
        *last = Some(current);
        // A reading a little in the future is left alone. Otherwise, servers whose clocks differ
        // would take turns at setting it back and ahead.
        let age = current.read_at.duration_since(stored.read_at);
        if !(-LONGEST_GAP..STORE_EVERY).contains(&age) {
            let mut writer = store.write().await?;
            writer.set_lease_clock(current).await?;
            writer.commit().await?;
        }
        Ok(current)
    }
}

/// At start-up: the time since the last stored reading does not count, however short it was.
pub async fn resume(store: &Store, now: Timestamp) -> Result<()> {
    let mut writer = store.write().await?;
    let stopped = writer.lease_clock().await?;
    writer
        .set_lease_clock(LeaseClock {
            read_at: now,
            ..stopped
        })
        .await?;
    Ok(writer.commit().await?)
}

/// The `most` stalest VMs that are past their lease, as far as the hourly cap lets them lapse now.
pub async fn due(
    reader: &mut Reader,
    name: &GroupName,
    group: &Group,
    clock: LeaseClock,
    most: usize,
) -> Result<Vec<VmId>> {
    let mut silent = reader
        .silent_vms(name, VmState::Active, clock.reading - group.lease.0, most)
        .await?;
    if !silent.is_empty() {
        silent.truncate(room_to_lapse(reader, name, clock).await? as usize);
    }
    Ok(silent)
}

/// How many VMs are spared by the cap, of those past their lease and `others` that are due.
pub async fn held_back(
    reader: &mut Reader,
    name: &GroupName,
    group: &Group,
    clock: LeaseClock,
    others: u32,
) -> Result<usize> {
    let mut silent = 0;
    if !group.ephemeral {
        silent = reader
            .count_silent_vms(name, clock.reading - group.lease.0)
            .await?;
    }
    let room = room_to_lapse(reader, name, clock).await?;
    Ok((silent + others).saturating_sub(room) as usize)
}

/// How many more VMs of the group may lapse in this hour.
pub async fn room_to_lapse(
    reader: &mut Reader,
    name: &GroupName,
    clock: LeaseClock,
) -> Result<u32> {
    // Lapses far in the future are from before the system's clock was set back, and do not count.
    let last_hour = clock.read_at - SignedDuration::from_hours(1)..clock.read_at + LONGEST_GAP;
    let lapsed = reader.count_expired(name, last_hour).await?;
    let size_then = reader.active_in_group(name).await? + lapsed;
    Ok((size_then / 5).max(LAPSES_PER_HOUR).saturating_sub(lapsed))
}

fn advance(stored: LeaseClock, now: Timestamp) -> LeaseClock {
    let gap = now.duration_since(stored.read_at);
    let was_running = (SignedDuration::ZERO..=LONGEST_GAP).contains(&gap);
    let reading = if was_running {
        stored.reading + gap
    } else {
        stored.reading
    };
    LeaseClock {
        reading,
        read_at: now,
    }
}
