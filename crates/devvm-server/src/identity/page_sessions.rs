//! Who may see the fleet page. A link serves once, and is traded for a session.

use devvm_protocol::message::PageLink;
use devvm_protocol::{Code, PageToken};
use jiff::SignedDuration;

use super::access::Access;
use super::proofs::{Operator, Proof, Visitor};
use crate::audit::{Action, Entry};
use crate::model::{Actor, Refusal, Result, Who};
use crate::store::{PageUser, Reader, Stage, Writer};

const LINK_LIFE: SignedDuration = SignedDuration::from_mins(2);
pub const SESSION_LIFE: SignedDuration = SignedDuration::from_hours(8);

impl Access {
    pub async fn page_link(&self, visitor: &Visitor) -> Result<PageLink> {
        let mut writer = self.store.write().await?;
        let token = self
            .add_page_token(&mut writer, visitor, Stage::Link)
            .await?;
        writer.commit().await?;
        Ok(PageLink { token })
    }

    /// Returns the session's token.
    pub async fn sign_in(&self, caller: &Actor, link: &PageToken) -> Result<PageToken> {
        // Checked first without the write lock, so that a stranger's guess never queues for it.
        self.visitor_of(&mut self.store.read().await?, caller, link, Stage::Link)
            .await?;
        let mut writer = self.store.write().await?;
        let visitor = self
            .visitor_of(&mut writer, caller, link, Stage::Link)
            .await?;
        writer.end_page_token(link.digest()).await?;
        let entry = match &visitor {
            Visitor::Operator(_) => Entry::new(Action::OpenPage),
            Visitor::Developer(owner) => Entry::of_login(Action::OpenPage, &owner.login),
        };
        entry
            .record(&mut writer, visitor.actor(), self.clock.now())
            .await?;
        let session = self
            .add_page_token(&mut writer, &visitor, Stage::Session)
            .await?;
        writer.commit().await?;
        Ok(session)
    }

    pub async fn visitor(&self, caller: &Actor, session: &PageToken) -> Result<Visitor> {
        self.visitor_of(
            &mut self.store.read().await?,
            caller,
            session,
            Stage::Session,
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
        stage: Stage,
    ) -> Result<PageToken> {
        let life = match stage {
            Stage::Link => LINK_LIFE,
            Stage::Session => SESSION_LIFE,
        };
        let token = PageToken::generate();
        let now = self.clock.now();
        writer
            .insert_page_token(token.digest(), stage, &visitor.page_user(), now + life)
            .await?;
        Ok(token)
    }

    /// A developer's links and sessions end with the login.
    async fn visitor_of(
        &self,
        reader: &mut Reader,
        caller: &Actor,
        token: &PageToken,
        stage: Stage,
    ) -> Result<Visitor> {
        let ended = || {
            not_signed_in(&match stage {
                Stage::Link => format!("this link has been used, or is over {LINK_LIFE:#} old"),
                Stage::Session => "your session has ended".to_owned(),
            })
        };
        let found = reader.page_user(token.digest(), stage).await?;
        let (user, ends_at) = found.ok_or_else(ended)?;
        let open = format!("run `{}` for a new link", user.open_command());
        if ends_at <= self.clock.now() {
            return Err(ended().with_hint(&open));
        }
        match user {
            PageUser::Operator(user) => Ok(Visitor::Operator(Operator {
                actor: caller.known_as(Who::Operator(user)),
            })),
            PageUser::Login(id) => {
                let login = reader.existing_login(&id).await?;
                match self.owner_of(reader, caller, login).await {
                    Ok(owner) => Ok(Visitor::Developer(owner.into())),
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
