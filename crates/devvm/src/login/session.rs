//! A login in use, and getting one where there is none.

use std::time::{Duration, Instant};

use devvm_client::Client;
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::message::LoginGrant;
use devvm_protocol::{Code, LoginToken, VmId};

use super::attempt::LoginAttempt;
use super::call_error::CallError;
use super::method::LoginMethod;
use super::{lookup, service_key};
use crate::state::{Home, Login, MachineRecord, Project, WebhookKey, ended_logins, keyring};

pub struct Session {
    pub login: Login,
    pub token: LoginToken,
    pub client: Client,
}

impl Session {
    /// `timeout` covers the keyring and one call together, unless someone is there to unlock the
    /// keyring.
    pub fn open(login: Login, timeout: Duration) -> Result<Self> {
        let started = Instant::now();
        let interactive = terminal::is_interactive() || keyring::may_open_a_dialog();
        let token = login.token(if interactive { Duration::MAX } else { timeout })?;
        let spent = if interactive {
            Duration::ZERO
        } else {
            started.elapsed()
        };
        let client = Client::new(&login.endpoint, timeout.saturating_sub(spent))?;
        Ok(Self {
            login,
            token,
            client,
        })
    }

    /// Makes `call` on the project's login. If that is missing or has ended, logs in first: by the
    /// method that is configured, or with a service key from the terminal.
    pub fn call<T>(
        home: &Home,
        project: &Project,
        timeout: Duration,
        call: impl Fn(&Self) -> Result<T, CallError>,
    ) -> Result<(Self, T), CallError> {
        let stale = lookup::project_login(home, project)?;
        let why_no_session = match stale.clone().map(|login| Self::open(login, timeout)) {
            None => CallError::Unavailable(lookup::not_logged_in_to(home, project)),
            Some(Err(unreadable)) => CallError::Unavailable(unreadable),
            Some(Ok(session)) => match call(&session) {
                Err(ended @ CallError::LoginEnded(_)) => ended,
                answer => return session.finish(home, answer?),
            },
        };

        let lock = Login::lock(home)?;
        // Machines come up in parallel, and the first to get the lock logs in for all.
        let fresh = lookup::project_login(home, project)?
            .filter(|now| stale.as_ref().is_none_or(|old| old.id != now.id));
        let session = match fresh {
            Some(login) => Self::open(login, timeout).map_err(CallError::Unavailable)?,
            None => {
                let Some(server) = project
                    .server
                    .as_ref()
                    .or(stale.as_ref().map(|login| &login.endpoint.address))
                else {
                    return Err(why_no_session);
                };
                let group = project
                    .group
                    .as_ref()
                    .or(stale.as_ref().map(|login| &login.membership.group));
                let owner = stale.as_ref().map(|login| login.owner.clone());
                let to = LoginAttempt {
                    home,
                    project,
                    server,
                    group,
                    every_group: false,
                    computer: None,
                    timeout,
                };
                let log_in = |method| Self::log_in(&to, method);
                // Credentials from elsewhere, such as AWS's, may be out of reach as the server is.
                let method = LoginMethod::without_prompt(project, stale.as_ref());
                match method.map_err(CallError::Unavailable)? {
                    Some(method) => log_in(method)?,
                    None if terminal::is_interactive() => {
                        terminal::note(Failure::from(why_no_session));
                        service_key::prompt(server, group, |key| {
                            log_in(LoginMethod::Key(key, owner.clone()))
                        })?
                    }
                    None => return Err(why_no_session),
                }
            }
        };
        drop(lock);
        let answer = call(&session)?;
        session.finish(home, answer)
    }

    /// Makes a `call` about one VM. An id tells its group but not its server, so each login that
    /// fits is tried.
    pub fn call_about<T>(
        home: &Home,
        id: &VmId,
        call: impl Fn(&Self) -> Result<T, devvm_client::Error>,
    ) -> Result<T> {
        let (mut logins, others): (Vec<_>, Vec<_>) = Login::all(home, None, None)?
            .into_iter()
            .partition(|login| login.membership.prefix == id.prefix());
        if logins.is_empty() {
            logins = others;
        }
        let mut failure = None;
        for login in logins {
            let mut session = Self::open(login, Client::TIMEOUT)?;
            session.claim_machines(home)?;
            match call(&session) {
                Ok(answer) => return session.follow_server(home).map(|()| answer),
                Err(error) if error.code() == Some(Code::UnknownVm) && failure.is_some() => {}
                Err(error) => failure = Some(error.into()),
            }
        }
        Err(failure.unwrap_or_else(lookup::not_logged_in))
    }

    /// Stores what the server has announced in its last answer.
    pub fn follow_server(&mut self, home: &Home) -> Result<()> {
        if self.login.follow(home, self.client.latest_endpoint())? {
            self.confirm_pins();
        }
        Ok(())
    }

    /// While its CA is being replaced, a server notes which pins each call has come with. So
    /// this calls once more, with the pins just stored. If that fails, the next command's call
    /// serves.
    fn confirm_pins(&self) {
        let endpoint = &self.login.endpoint;
        if endpoint.pins().len() > 1
            && let Ok(client) = Client::new(endpoint, Client::SHORT_TIMEOUT)
        {
            let _ = client.membership(&self.token);
        }
    }

    fn finish<T>(mut self, home: &Home, answer: T) -> Result<(Self, T), CallError> {
        self.follow_server(home)?;

        Ok((self, answer))
    }

    /// The caller holds the lock.
    pub fn log_in(to: &LoginAttempt, method: LoginMethod) -> Result<Self, CallError> {
        let by_sso = matches!(method, LoginMethod::Sso(_));
        let (client, grant, others) = method.log_in(to)?;
        let endpoint = client.latest_endpoint();
        let session = Self::begin(to, client, grant, by_sso)?;
        for grant in others {
            Self::begin(to, Client::new(&endpoint, to.timeout)?, grant, by_sso)?;
        }
        Ok(session)
    }

    /// Stores a new login, takes over this host's machines, and ends the login that this one replaces.
    fn begin(
        to: &LoginAttempt,
        client: Client,
        grant: LoginGrant,
        by_sso: bool,
    ) -> Result<Self, CallError> {
        let home = to.home;
        let (login, replaced) = Login::store(home, client.latest_endpoint(), &grant, by_sso)?;
        terminal::note(format_args!("Logged in to {login} as {}.", login.owner));
        // The server has taken the place of any webhook at this address.
        WebhookKey::forget(home, Some(to.server), Some(&login.membership.group))?;
        let session = Self {
            login,
            token: grant.token,
            client,
        };
        session.claim_machines(home)?;
        if let Err(failure) = session.inherit_ended_logins(home) {
            failure.warn();
        }
        for old in replaced {
            if old.membership.server_id == session.login.membership.server_id
                && let Ok(token) = old.token(Client::SHORT_TIMEOUT)
            {
                session.replace(&old, &token);
            }
            old.forget(home)?;
        }
        session.confirm_pins();

        Ok(session)
    }

    /// The caller holds the lock on logins.
    fn inherit_ended_logins(&self, home: &Home) -> Result<()> {
        ended_logins::drain(home, &self.login.membership, |digest| {
            let result = self.client.inherit(&self.token, digest);
            !result.is_err_and(|error| error.is_outage())
        })
    }

    /// Takes along an earlier login's VMs, and ends that login. A refusal does no harm, and means
    /// that the earlier login has ended already.
    fn replace(&self, old: &Login, token: &LoginToken) {
        if let Err(error) = self.client.take_along(&self.token, token)
            && error.is_outage()
        {
            Failure::from(error)
                .within(format_args!(
                    "login {} keeps any VMs that this host has no record of",
                    old.id
                ))
                .warn();
        }
        let _ = self.client.log_out(token);
        let _ = self.client.inherit(&self.token, token.digest());
    }

    /// Presents the machines that were last seen under another login, so that their VMs are ours.
    pub fn claim_machines(&self, home: &Home) -> Result<(), CallError> {
        let mut unclaimed = MachineRecord::all(home)?;
        unclaimed.retain(|record| {
            record.belongs_with(&self.login) && !record.joined_by.is_login(&self.login.id)
        });
        let tokens: Vec<_> = unclaimed
            .iter()
            .map(|record| record.token.clone())
            .collect();
        self.client.claim(&self.token, &tokens)?;
        for record in unclaimed {
            record.update(home, |record| record.follow(&self.login))?;
        }
        Ok(())
    }
}
