//! Who may see the fleet page. A link serves once, and is traded for a session.

use std::sync::Arc;

use devvm_protocol::message::PageLink;
use devvm_protocol::{Code, PageToken};
use jiff::SignedDuration;

use super::logins::Logins;
use super::proofs::{Authenticated, Visitor};
use crate::audit::{Action, AuditEntry};
use crate::clock::Clock;
use crate::model::{Actor, Operator, Refusal, Result};
use crate::store::{PageTokenKind, PageUser, Reader, Store, Writer};

const LINK_LIFE: SignedDuration = SignedDuration::from_mins(2);
pub const SESSION_LIFE: SignedDuration = SignedDuration::from_hours(8);

pub struct PageSessions {
    pub(super) store: Arc<Store>,
    pub(super) clock: Clock,
    pub(super) logins: Logins,
}

impl PageSessions {
    pub async fn link(&self, visitor: &Visitor) -> Result<PageLink> {
        let mut writer = self.store.write().await?;
        let token = self
            .add_page_token(&mut writer, visitor, PageTokenKind::Link)
            .await?;
        writer.commit().await?;
        Ok(PageLink { token })
    }

    /// Returns the session's token.
    pub async fn sign_in(&self, caller: &Actor, link: &PageToken) -> Result<PageToken> {
        // Checked first without the write lock, so that a stranger's guess never queues for it.
        self.visitor_of(
            &mut self.store.read().await?,
            caller,
            link,
            PageTokenKind::Link,
        )
        .await?;
        let mut writer = self.store.write().await?;
        let visitor = self
            .visitor_of(&mut writer, caller, link, PageTokenKind::Link)
            .await?;
        writer.end_page_token(link.digest()).await?;
        let entry = match &visitor {
            Visitor::Operator(_) => AuditEntry::new(Action::OpenPage),
            Visitor::Developer(developer) => {
                AuditEntry::of_login(Action::OpenPage, &developer.login)
            }
        };
        entry
            .record(&mut writer, visitor.actor(), self.clock.now())
            .await?;
        let session = self
            .add_page_token(&mut writer, &visitor, PageTokenKind::Session)
            .await?;
        writer.commit().await?;
        Ok(session)
    }

    pub async fn authenticate(&self, caller: &Actor, session: &PageToken) -> Result<Visitor> {
        self.visitor_of(
            &mut self.store.read().await?,
            caller,
            session,
            PageTokenKind::Session,
        )
        .await
    }

    pub async fn sign_out(&self, _: &Visitor, session: &PageToken) -> Result<()> {
        let mut writer = self.store.write().await?;
        writer.end_page_token(session.digest()).await?;
        Ok(writer.commit().await?)
    }

    async fn add_page_token(
        &self,
        writer: &mut Writer,
        visitor: &Visitor,
        kind: PageTokenKind,
    ) -> Result<PageToken> {
        let life = match kind {
            PageTokenKind::Link => LINK_LIFE,
            PageTokenKind::Session => SESSION_LIFE,
        };
        let token = PageToken::generate();
        let now = self.clock.now();
        writer
            .insert_page_token(token.digest(), kind, &visitor.page_user(), now + life)
            .await?;
        Ok(token)
    }

    /// A developer's links and sessions end with the login.
    async fn visitor_of(
        &self,
        reader: &mut Reader,
        caller: &Actor,
        token: &PageToken,
        kind: PageTokenKind,
    ) -> Result<Visitor> {
        let ended = || {
            not_signed_in(&match kind {
                PageTokenKind::Link => {
                    format!("this link has been used, or is over {LINK_LIFE:#} old")
                }
                PageTokenKind::Session => "your session has ended".to_owned(),
            })
        };
        let found = reader.page_user(token.digest(), kind).await?;
        let (user, ends_at) = found.ok_or_else(ended)?;
        let open = format!("run `{}` for a new link", user.open_command());
        if ends_at <= self.clock.now() {
            return Err(ended().with_hint(&open));
        }
        match user {
            PageUser::Operator(user) => Ok(Visitor::Operator(Operator::in_the_page(caller, user))),
            PageUser::Login(id) => {
                let login = reader.existing_login(&id).await?;
                match self.logins.developer_of(reader, caller, login).await {
                    Ok(developer) => Ok(Visitor::Developer(developer.into())),
                    // A new login does not bring this session back.
                    Err(refusal) => {
                        let hint = format!("{}; then {open}", refusal.hint);
                        Err(refusal.with_hint(&hint))
                    }
                }
            }
        }
    }
}

pub fn not_signed_in(detail: &str) -> Refusal {
    let hint = "run `devvm open` for a new link; the operator runs `devvm-server open`";
    Refusal::new(Code::NotSignedIn, detail, hint)
}
