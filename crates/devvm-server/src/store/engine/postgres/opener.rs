//! Opening a connection for a pool, and checking an idle one before it is used again.

use std::time::Duration;

use deadpool::managed::{Manager, Metrics, RecycleResult};
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, PgConnection, Row};
use tokio::time::timeout;

use crate::store::engine::error::{Error, Result};
use crate::store::engine::lane::PATIENCE;

/// An idle connection that takes longer than this to answer is replaced.
pub(super) const CHECK_LIMIT: Duration = Duration::from_secs(1);

pub(super) struct Opener {
    pub options: PgConnectOptions,
    pub deadline: Duration,
}

impl Manager for Opener {
    type Type = PgConnection;
    type Error = Error;

    async fn create(&self) -> Result<PgConnection> {
        // PostgreSQL keeps these deadlines too, for a server that freezes with the write lock.
        let settings = format!(
            "SET statement_timeout = {}; SET idle_in_transaction_session_timeout = '20s'",
            self.deadline.as_millis()
        );
        let open = async {
            let mut connection = self.options.connect().await?;
            let settings = sqlx::raw_sql(AssertSqlSafe(settings));
            settings.execute(&mut connection).await?;
            check_takes_writes(&mut connection).await?;
            Ok(connection)
        };
        timeout(PATIENCE, open).await?
    }

    async fn recycle(&self, connection: &mut PgConnection, _: &Metrics) -> RecycleResult<Error> {
        let result = timeout(CHECK_LIMIT, check_takes_writes(connection)).await;
        Ok(result.map_err(Error::from)??)
    }
}

/// Readers are held to this too, since a standby may be behind.
async fn check_takes_writes(connection: &mut PgConnection) -> Result<()> {
    let show = sqlx::raw_sql("SHOW transaction_read_only");
    match show.fetch_one(connection).await?.try_get(0)? {
        "off" => Ok(()),
        _ => Err(Error::ReadOnly),
    }
}
