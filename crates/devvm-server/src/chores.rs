//! What a running server does by itself, and how often.

use std::fmt::Display;
use std::time::{Duration, Instant};

use devvm_protocol::Code;
use tokio::sync::watch;

use crate::authority::Presented;
use crate::registry::{Drift, REPORT_EVERY, Refusal, Registry};

const SECOND: Duration = Duration::from_secs(1);

/// Returns only if another server has taken this master's name, which must stop this one.
pub async fn run(registry: &Registry, tls: &watch::Sender<Presented>) -> Refusal {
    let reports = async {
        loop {
            tokio::time::sleep(REPORT_EVERY.unsigned_abs()).await;
            // Any other failure is told by `/healthz`.
            if let Err(refusal @ Refusal { code: Code::IdTaken, .. }) = registry.report_in().await {
                return refusal;
            }
        }
    };
    tokio::select! {
        refusal = reports => refusal,
        () = repeat_all(registry, tls) => unreachable!("chores never end"),
    }
}

async fn repeat_all(registry: &Registry, tls: &watch::Sender<Presented>) {
    let mut suspects = Drift::default();
    let fixed = |time: Duration| move |_| time;
    // A chore that grows with the fleet gets a twentieth of the time at most. Through salt-api, each
    // look is a job on the master.
    let polling = |took: Duration| match &registry.settings().salt.api {
        Some(api) => api.poll_every.0.unsigned_abs(),
        None => (took * 20).clamp(SECOND, 60 * SECOND),
    };
    let searching = |_| match registry.knows_a_master() {
        true => registry.settings().salt.discover_every.0.unsigned_abs(),
        false => 2 * SECOND,
    };
    // With several masters, most work is owed because another server has just taken a request.
    let following = if registry.settings().database.is_shared() { SECOND / 4 } else { SECOND };
    let renew = async || {
        if tls.borrow().is_stale(&registry.settings()) {
            tls.send_replace(Presented::new(registry.folder(), &registry.settings())?);
            tracing::info!("renewed the certificates");
        }
        devvm_local::Result::<()>::Ok(())
    };
    let recover = async {
        // A failure is met again, and logged, in a moment.
        let _ = registry.recover().await;
        every(fixed(following), "finish owed work", async || registry.recover().await).await;
    };
    tokio::join!(
        recover,
        every(fixed(SECOND / 4), "honour held calls", async || registry.honour_holds().await),
        every(fixed(SECOND), "rotate the AES key", async || registry.rotate_if_due().await),
        every(fixed(SECOND), "check the leases", async || registry.check_leases().await),
        every(polling, "check for drift", async || registry.follow_drift(&mut suspects).await),
        every(polling, "sweep the pending keys", async || registry.sweep_pending().await),
        every(searching, "find the masters", async || registry.find_masters_again().await),
        every(fixed(2 * SECOND), "renew the certificates", renew),
        every(fixed(60 * SECOND), "trim the audit trail", async || registry.trim_events().await),
    );
}

/// Repeats a chore for ever, with a rest that may depend on how long it took. A failure is logged when
/// it starts or changes, not each time.
async fn every<E: Display>(
    rest: impl Fn(Duration) -> Duration,
    what: &str,
    mut chore: impl AsyncFnMut() -> Result<(), E>,
) {
    let (mut failing, mut took) = (None, Duration::ZERO);
    loop {
        tokio::time::sleep(rest(took)).await;
        let started = Instant::now();
        let cause = chore().await.err().map(|error| error.to_string());
        took = started.elapsed();
        match &cause {
            _ if cause == failing => {}
            Some(cause) => tracing::error!(cause, "cannot {what}; trying again"),
            None => tracing::info!("can {what} again"),
        }
        failing = cause;
    }
}
