//! The fleet page's sign-in links, and the sessions that they are traded for.

use devvm_protocol::{Digest, LoginId};
use jiff::Timestamp;

use super::{Reader, Result, Row, Writer, query, text};

#[derive(Clone, Copy)]
pub enum Stage {
    Link,
    Session,
}

/// Whose VMs a page shows.
pub enum Scope {
    /// For the operator.
    Everyone,
    Login(LoginId),
}

impl Stage {
    fn as_str(self) -> &'static str {
        match self {
            Self::Link => "link",
            Self::Session => "session",
        }
    }
}

fn scope(row: Row) -> Result<Scope> {
    match row.text("viewer")? {
        "operator" => Ok(Scope::Everyone),
        _ => Ok(Scope::Login(row.parsed("login_id")?)),
    }
}

impl Reader {
    /// What a token lets its holder see, unless it has expired.
    pub async fn page_scope(
        &mut self,
        digest: Digest,
        stage: Stage,
        now: Timestamp,
    ) -> Result<Option<Scope>> {
        let select = query(
            "SELECT viewer, login_id FROM page_tokens
             WHERE digest = $1 AND stage = $2 AND expires_at > $3",
        )
        .bind(digest.to_string())
        .bind(stage.as_str())
        .bind(now.as_millisecond());
        select
            .try_map(scope)
            .fetch_optional(self.connection())
            .await
    }
}

impl Writer {
    pub async fn insert_page_token(
        &mut self,
        digest: Digest,
        stage: Stage,
        scope: &Scope,
        until: Timestamp,
    ) -> Result<()> {
        let (viewer, login_id) = match scope {
            Scope::Everyone => ("operator", None),
            Scope::Login(id) => ("developer", Some(id.as_str())),
        };
        query("INSERT INTO page_tokens VALUES ($1, $2, $3, $4, $5)")
            .bind(digest.to_string())
            .bind(stage.as_str())
            .bind(viewer)
            .bind(text(login_id))
            .bind(until.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn delete_page_token(&mut self, digest: Digest) -> Result<()> {
        query("DELETE FROM page_tokens WHERE digest = $1")
            .bind(digest.to_string())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
