//! The fleet page's sign-in links, and the sessions that they are traded for.

use devvm_protocol::{Digest, LoginId};
use jiff::Timestamp;
use sqlx::any::AnyRow;
use sqlx::query;

use super::{Columns, Reader, Result, Writer, text};

#[derive(Clone, Copy)]
pub enum Stage {
    Link,
    Session,
}

pub struct PageGrant {
    /// Absent for the operator.
    pub login_id: Option<LoginId>,
}

impl Stage {
    fn as_str(self) -> &'static str {
        match self {
            Self::Link => "link",
            Self::Session => "session",
        }
    }
}

impl Reader {
    pub async fn page_grant(
        &mut self,
        digest: Digest,
        stage: Stage,
        now: Timestamp,
    ) -> Result<Option<PageGrant>> {
        query("SELECT login_id FROM page_sessions WHERE digest = $1 AND stage = $2 AND expires_at > $3")
            .bind(digest.to_string())
            .bind(stage.as_str())
            .bind(now.as_millisecond())
            .try_map(|row: AnyRow| Ok(PageGrant { login_id: row.maybe("login_id")? }))
            .fetch_optional(self.connection())
            .await
            .map_err(Into::into)
    }
}

impl Writer {
    /// Also forgets those that have expired.
    pub async fn insert_page_grant(
        &mut self,
        digest: Digest,
        stage: Stage,
        grant: &PageGrant,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<()> {
        let expired = query("DELETE FROM page_sessions WHERE expires_at <= $1");
        expired.bind(now.as_millisecond()).execute(self.connection()).await?;
        query("INSERT INTO page_sessions VALUES ($1, $2, $3, $4)")
            .bind(digest.to_string())
            .bind(stage.as_str())
            .bind(text(grant.login_id.as_ref()))
            .bind(until.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn end_page_grant(&mut self, digest: Digest) -> Result<()> {
        let delete = query("DELETE FROM page_sessions WHERE digest = $1");
        delete.bind(digest.to_string()).execute(self.connection()).await?;
        Ok(())
    }
}
