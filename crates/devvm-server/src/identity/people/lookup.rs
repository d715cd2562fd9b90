//! Who there is, and whom a name means.

use devvm_local::terminal::minute;
use devvm_protocol::{Code, Label, VmId};

use super::persons::People;
use crate::identity::login_state::LoginState;
use crate::model::{Admin, KeyRecord, LoginRecord, Owner, PersonRecord, Refusal, Result};
use crate::store::Reader;

/// Of the people who share a name, a refusal lists this many.
const MOST_NAMESAKES: usize = 30;

pub struct Profile {
    pub owner: Owner,
    /// For a person `active`, `suspended` or `removed`, and otherwise the login's state.
    pub state: &'static str,
    /// The oldest first, ended ones too.
    pub logins: Vec<(LoginRecord, LoginState)>,
    /// The VMs that are not removed.
    pub vms: Vec<VmId>,
}

impl People {
    /// The owner who has this id or name. A name that several share is refused.
    pub async fn find(&self, admin: &Admin, name: &Label) -> Result<Option<Owner>> {
        if let Some(found) = self.find_by_id(admin, name).await? {
            return Ok(Some(found));
        }
        let mut found = self.named(admin, name).await?;
        if found.len() <= 1 {
            return Ok(found.pop());
        }
        let lines: Vec<_> = found.iter().take(MOST_NAMESAKES).map(describe).collect();
        let detail = format!("the name {name} means {} people", found.len());
        let hint = format!(
            "in place of the name, give one of these ids: {}",
            lines.join(", ")
        );
        Err(Refusal::new(Code::InvalidRequest, detail, hint))
    }

    /// Everyone with this name, but for logins that have ended and have no VM.
    pub async fn named(&self, _: &Admin, name: &Label) -> Result<Vec<Owner>> {
        let mut reader = self.store.read_for_report().await?;
        let persons = reader.persons_named(name).await?;
        let mut found: Vec<_> = persons.into_iter().map(Owner::Person).collect();
        for (login, vms) in reader.lone_logins_named(name).await? {
            if self.login_state(&login).is_listed(vms) {
                found.push(Owner::Login(login));
            }
        }
        Ok(found)
    }

    pub async fn find_by_id(&self, _: &Admin, id: &Label) -> Result<Option<Owner>> {
        by_id(&mut self.store.read().await?, id.as_str()).await
    }

    /// One page of persons, by name.
    pub async fn persons(
        &self,
        _: &Admin,
        after: Option<&PersonRecord>,
    ) -> Result<Vec<PersonRecord>> {
        Ok(self.store.read_for_report().await?.persons(after).await?)
    }

    pub async fn profile(&self, _: &Admin, owner: Owner) -> Result<Profile> {
        let mut reader = self.store.read().await?;
        let (state, logins) = match &owner {
            Owner::Login(login) => (self.login_state(login).as_str(), vec![login.clone()]),
            Owner::Person(person) => {
                let logins = reader.logins_of(&person.id).await?;
                (self.state_of(person, &logins), logins)
            }
        };
        let with_state = |login| {
            let state = self.login_state(&login);
            (login, state)
        };
        Ok(Profile {
            state,
            logins: logins.into_iter().map(with_state).collect(),
            vms: reader.vm_ids_of(&owner.owner_id()).await?,
            owner,
        })
    }

    /// The owner's personal keys that are not revoked.
    pub async fn keys_of(&self, _: &Admin, owner: &Owner) -> Result<Vec<KeyRecord>> {
        match owner {
            Owner::Person(person) => Ok(self.store.read().await?.keys_of(&person.id).await?),
            Owner::Login(_) => Ok(Vec::new()),
        }
    }

    fn login_state(&self, login: &LoginRecord) -> LoginState {
        LoginState::of(login, &self.policy.settings())
    }

    /// A person whom one group still admits is active.
    fn state_of(&self, person: &PersonRecord, logins: &[LoginRecord]) -> &'static str {
        let is_active = |login| self.login_state(login) == LoginState::Active;
        let is_suspended = |login: &LoginRecord| {
            login.suspended_on.is_some() || self.login_state(login) == LoginState::Suspended
        };
        if person.removed_at.is_some() {
            "removed"
        } else if logins.iter().any(is_suspended) && !logins.iter().any(is_active) {
            "suspended"
        } else {
            "active"
        }
    }
}

/// The id of a person's login stands for that person.
pub(super) async fn by_id(reader: &mut Reader, text: &str) -> Result<Option<Owner>> {
    let (Ok(login_id), Ok(mut person_id)) = (text.parse(), text.parse()) else {
        return Ok(None);
    };
    if let Some(login) = reader.login(&login_id).await? {
        match login.person_id {
            Some(id) => person_id = id,
            None => return Ok(Some(Owner::Login(login))),
        }
    }
    Ok(reader.person(&person_id).await?.map(Owner::Person))
}

fn describe(owner: &Owner) -> String {
    let owner_id = owner.owner_id();
    let standing = if owner.is_verified() {
        "verified"
    } else {
        "unverified"
    };
    let way_in = owner.way_in().replace('_', " ");
    let since = minute(owner.since());
    format!("{} ({standing}, by {way_in}, since {since})", owner_id.id())
}
