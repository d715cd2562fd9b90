//! This host's logins: one for each server and group.

use std::fs::File;
use std::time::Duration;

use devvm_local::record::Record;
use devvm_local::{Result, terminal};
use devvm_protocol::message::{LoginGrant, Membership};
use devvm_protocol::{Address, Endpoint, GroupName, Label, LoginId, LoginToken};
use serde::{Deserialize, Serialize};

use super::home::Home;
use super::keyring;

const FILE: &str = "logins.json";
const LOCK: &str = "logins";

#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    /// The id that the server's operator sees.
    pub id: LoginId,
    pub endpoint: Endpoint,
    /// The other addresses at which this host has reached the same server. A devvm.toml may still
    /// name one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    other_addresses: Vec<Address>,
    #[serde(flatten)]
    pub membership: Membership,
    pub owner: Label,
    /// Whether the login came by single sign-on. The next one then does too, whatever the project
    /// says.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_sso: bool,
    /// Absent if the keyring has the token.
    token: Option<LoginToken>,
}

#[derive(Default, Serialize, Deserialize)]
struct Logins {
    logins: Vec<Login>,
}

impl Record for Logins {
    const VERSION: u32 = 1;
}

impl Login {
    /// Keeps other commands from changing the logins or the webhooks' keys, until the file is
    /// dropped.
    pub fn lock(home: &Home) -> Result<File> {
        home.lock(LOCK)
    }

    /// The logins to `server` and `group`, or to any where one is not given.
    pub fn all(
        home: &Home,
        server: Option<&Address>,
        group: Option<&GroupName>,
    ) -> Result<Vec<Self>> {
        let mut logins = Logins::load(&home.path(FILE))?.unwrap_or_default().logins;
        logins.retain(|login| {
            server.is_none_or(|address| login.is_at(address))
                && group.is_none_or(|name| *name == login.membership.group)
        });
        Ok(logins)
    }

    /// Stores a new login, and returns it with those that it replaces. The caller holds the lock.
    pub fn store(
        home: &Home,
        endpoint: Endpoint,
        grant: &LoginGrant,
        by_sso: bool,
    ) -> Result<(Self, Vec<Self>)> {
        let id = LoginId::of(&grant.token);
        let earlier = Self::all(home, None, None)?;
        let in_keyring = home.uses_keyring
            && keyring::store(&id, &grant.token, keyring_timeout())
                .inspect_err(|why| {
                    if earlier.iter().all(Self::is_in_keyring) {
                        let path = home.path(FILE);
                        terminal::note(format_args!(
                            "Keeping logins in {}, which only you can read: {why}.",
                            path.display()
                        ));
                    }
                })
                .is_ok();
        let token = (!in_keyring).then(|| grant.token.clone());
        let mut login = Self {
            id,
            endpoint,
            other_addresses: Vec::new(),
            membership: grant.membership.clone(),
            owner: grant.owner.clone(),
            by_sso,
            token,
        };

        // One server under a new address is still one server.
        let (replaced, mut logins): (Vec<_>, Vec<_>) = earlier.into_iter().partition(|old| {
            old.membership.group == login.membership.group
                && (old.endpoint.address.overlaps(&login.endpoint.address)
                    || old.membership.server_id == login.membership.server_id)
        });
        for old in &replaced {
            if old.membership.server_id == login.membership.server_id {
                login.keep_addresses_of(old);
            }
        }
        // Another server has taken over an address that these logins' server has left.
        for other in &mut logins {
            if other.membership.server_id != login.membership.server_id {
                let taken = &login.endpoint.address;
                other.other_addresses.retain(|left| !left.overlaps(taken));
            }
        }
        logins.push(login.clone());
        Logins { logins }.save(&home.path(FILE))?;
        Ok((login, replaced))
    }

    /// Stores where the server is now, and whom to trust there. Returns whether that was news.
    ///
    /// Nothing is stored if another command holds the lock, as that one may be waiting at a prompt.
    pub fn follow(&mut self, home: &Home, endpoint: Endpoint) -> Result<bool> {
        self.move_to(endpoint);
        let is_stale = |old: &Self| old.id == self.id && old.endpoint != self.endpoint;
        if !Self::all(home, None, None)?.iter().any(is_stale) {
            return Ok(false);
        }
        let Some(_lock) = home.try_lock(LOCK)? else {
            return Ok(false);
        };
        let mut logins = Self::all(home, None, None)?;
        for old in logins.iter_mut().filter(|old| is_stale(old)) {
            old.move_to(self.endpoint.clone());
            old.keep_addresses_of(self);
        }
        Logins { logins }.save(&home.path(FILE))?;
        Ok(true)
    }

    fn move_to(&mut self, endpoint: Endpoint) {
        let before = self.clone();
        self.endpoint = endpoint;
        self.other_addresses.clear();
        self.keep_addresses_of(&before);
    }

    fn keep_addresses_of(&mut self, other: &Self) {
        for address in other.addresses() {
            if !self.addresses().any(|known| known == address) {
                self.other_addresses.push(address.clone());
            }
        }
    }

    fn addresses(&self) -> impl Iterator<Item = &Address> {
        std::iter::once(&self.endpoint.address).chain(&self.other_addresses)
    }

    /// Whether this host has reached the login's server there. What a server merely announces does
    /// not count, or one server could claim another's projects.
    pub fn is_at(&self, address: &Address) -> bool {
        self.addresses().any(|known| known.overlaps(address))
    }

    /// Removes the login from this host. The caller holds the lock.
    pub fn forget(&self, home: &Home) -> Result<()> {
        let mut logins = Self::all(home, None, None)?;
        logins.retain(|login| login.id != self.id);
        Logins { logins }.save(&home.path(FILE))?;
        if self.is_in_keyring()
            && let Err(failure) = keyring::delete(&self.id, keyring_timeout())
        {
            failure
                .within(format_args!(
                    "login {} may still be in the keyring",
                    self.id
                ))
                .warn();
        }
        Ok(())
    }

    pub fn token(&self, timeout: Duration) -> Result<LoginToken> {
        let fetch = || keyring::fetch(&self.id, timeout.min(keyring_timeout()));
        self.token
            .clone()
            .map_or_else(fetch, Ok)
            .map_err(|failure| {
                failure.within(format_args!("cannot read your login to {self}")).hint(
                "unlock the keyring, or run `devvm login` again; your VMs will still be yours",
            )
            })
    }

    pub fn is_in_keyring(&self) -> bool {
        self.token.is_none()
    }
}

impl std::fmt::Display for Login {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "group {} of {}",
            self.membership.group,
            self.endpoint.address.name()
        )
    }
}

/// Someone may be typing the keyring's password.
fn keyring_timeout() -> Duration {
    if keyring::may_open_a_dialog() {
        return Duration::from_secs(120);
    }
    Duration::from_secs(if terminal::is_interactive() { 15 } else { 4 })
}
