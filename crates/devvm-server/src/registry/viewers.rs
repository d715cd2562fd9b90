//! Who may see the fleet page. A link serves once, and is traded for a session.

use devvm_protocol::message::PageLink;
use devvm_protocol::{Code, PageToken};
use jiff::SignedDuration;

use super::audit::{self, Subject};
use super::{Owner, Refusal, Registry, Result};
use crate::store::{Reader, Scope, Stage, Writer};

const LINK_LIFE: SignedDuration = SignedDuration::from_mins(2);
pub const SESSION_LIFE: SignedDuration = SignedDuration::from_hours(8);

/// Someone who showed a session that is in force.
pub enum Viewer {
    Operator,
    Developer(Owner),
}

impl Registry {
    pub async fn page_link(&self, viewer: &Viewer) -> Result<PageLink> {
        let tx = self.store.write().await?;
        Ok(PageLink { token: self.grant_page(tx, viewer, Stage::Link, LINK_LIFE).await? })
    }

    pub async fn sign_in(&self, link: &PageToken) -> Result<PageToken> {
        // A stranger's guess must not queue for the write lock.
        self.page_viewer(&mut self.store.read().await?, link, Stage::Link).await?;
        let mut tx = self.store.write().await?;
        let viewer = self.page_viewer(&mut tx, link, Stage::Link).await?;
        tx.delete_page_token(link.digest()).await?;
        let subject = match &viewer {
            Viewer::Operator => Subject::Master,
            Viewer::Developer(owner) => Subject::Login(owner.login()),
        };
        self.note(&mut tx, "open_page", subject, None).await?;
        self.grant_page(tx, &viewer, Stage::Session, SESSION_LIFE).await
    }

    pub async fn viewer(&self, session: &PageToken) -> Result<Viewer> {
        self.page_viewer(&mut self.store.read().await?, session, Stage::Session).await
    }

    pub async fn sign_out(&self, _: &Viewer, session: &PageToken) -> Result<()> {
        let mut tx = self.store.write().await?;
        tx.delete_page_token(session.digest()).await?;
        Ok(tx.commit().await?)
    }

    async fn grant_page(
        &self,
        mut tx: Writer,
        viewer: &Viewer,
        stage: Stage,
        life: SignedDuration,
    ) -> Result<PageToken> {
        let (token, now) = (PageToken::draw(), self.now());
        tx.insert_page_token(token.digest(), stage, &viewer.scope(), now, now + life).await?;
        tx.commit().await?;
        Ok(token)
    }

    /// A developer's session ends with the login.
    async fn page_viewer(
        &self,
        tx: &mut Reader,
        token: &PageToken,
        stage: Stage,
    ) -> Result<Viewer> {
        let scope = tx.page_scope(token.digest(), stage, self.now()).await?.ok_or_else(|| {
            let detail = match stage {
                Stage::Link => format!("this link has been used, or is over {LINK_LIFE:#} old"),
                Stage::Session => "your session has ended".to_owned(),
            };
            not_signed_in(&detail)
        })?;
        let Scope::Login(id) = scope else {
            audit::called_by_operator();
            return Ok(Viewer::Operator);
        };
        let login = tx.login(&id).await?;
        login.iter().for_each(audit::called_by_login);
        self.in_force(tx, login).await.map(Viewer::Developer)
    }
}

impl Viewer {
    pub fn scope(&self) -> Scope {
        match self {
            Self::Operator => Scope::Everyone,
            Self::Developer(owner) => Scope::Login(owner.login().id.clone()),
        }
    }
}

pub fn not_signed_in(detail: &str) -> Refusal {
    let hint = "run `devvm open` for a new link; the operator runs `devvm-server open`";
    Refusal::new(Code::NotSignedIn, detail, hint)
}
