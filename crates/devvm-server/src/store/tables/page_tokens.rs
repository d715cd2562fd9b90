//! The fleet page's sign-in links, and the sessions that they are traded for.

use devvm_protocol::{Digest, Label, LoginId};
use jiff::Timestamp;

use crate::store::engine::{Reader, Result, Row, Writer, query, text};

#[derive(Clone, Copy)]
pub enum PageTokenKind {
    Link,
    Session,
}

/// Whom a link or a session is for.
pub enum PageUser {
    /// With the user who made the link, if known.
    Operator(Option<Label>),
    Login(LoginId),
}

impl PageTokenKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Link => "link",
            Self::Session => "session",
        }
    }
}

impl PageUser {
    /// The command that makes them a link.
    pub fn open_command(&self) -> &'static str {
        match self {
            Self::Operator(_) => "devvm-server open",
            Self::Login(_) => "devvm open",
        }
    }
}

fn user(row: &Row) -> Result<PageUser> {
    match row.text("viewer")? {
        "operator" => Ok(PageUser::Operator(row.maybe("operator_name")?)),
        _ => Ok(PageUser::Login(row.parsed("login_id")?)),
    }
}

impl Reader {
    /// Whom a token is for, and when it ends or has ended.
    pub async fn page_user(
        &mut self,
        digest: Digest,
        stage: PageTokenKind,
    ) -> Result<Option<(PageUser, Timestamp)>> {
        query("SELECT * FROM page_tokens WHERE digest = $1 AND stage = $2")
            .bind(digest.to_string())
            .bind(stage.as_str())
            .try_map(|row: Row| Ok((user(&row)?, row.time("expires_at")?)))
            .fetch_optional(self.connection())
            .await
    }
}

impl Writer {
    pub async fn insert_page_token(
        &mut self,
        digest: Digest,
        stage: PageTokenKind,
        user: &PageUser,
        until: Timestamp,
    ) -> Result<()> {
        let (viewer, login_id, operator_name) = match user {
            PageUser::Operator(name) => ("operator", None, name.as_ref()),
            PageUser::Login(id) => ("developer", Some(id.as_str()), None),
        };
        query("INSERT INTO page_tokens VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(digest.to_string())
            .bind(stage.as_str())
            .bind(viewer)
            .bind(text(login_id))
            .bind(until.as_millisecond())
            .bind(text(operator_name))
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// The token's row stays until the next trim, so that whoever shows it again can be told what
    /// to do.
    pub async fn end_page_token(&mut self, digest: Digest) -> Result<()> {
        query("UPDATE page_tokens SET expires_at = 0 WHERE digest = $1")
            .bind(digest.to_string())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
