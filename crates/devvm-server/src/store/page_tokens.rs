//! The fleet page's sign-in links, and the sessions that they are traded for.

use devvm_protocol::{Digest, Label, LoginId};
use jiff::Timestamp;

use super::{Reader, Result, Row, Writer, query, text};

#[derive(Clone, Copy)]
pub enum Stage {
    Link,
    Session,
}

/// Whom a link or a session is for.
pub enum PageUser {
    /// With the user who made the link, if known.
    Operator(Option<Label>),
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

fn user(row: Row) -> Result<PageUser> {
    match row.text("viewer")? {
        "operator" => Ok(PageUser::Operator(row.maybe("operator_name")?)),
        _ => Ok(PageUser::Login(row.parsed("login_id")?)),
    }
}

impl Reader {
    /// Whom a token is for, unless it has expired.
    pub async fn page_user(
        &mut self,
        digest: Digest,
        stage: Stage,
        now: Timestamp,
    ) -> Result<Option<PageUser>> {
        let select = query(
            "SELECT viewer, login_id, operator_name FROM page_tokens
             WHERE digest = $1 AND stage = $2 AND expires_at > $3",
        )
        .bind(digest.to_string())
        .bind(stage.as_str())
        .bind(now.as_millisecond());
        select.try_map(user).fetch_optional(self.connection()).await
    }
}

impl Writer {
    pub async fn insert_page_token(
        &mut self,
        digest: Digest,
        stage: Stage,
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

    pub async fn delete_page_token(&mut self, digest: Digest) -> Result<()> {
        query("DELETE FROM page_tokens WHERE digest = $1")
            .bind(digest.to_string())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
