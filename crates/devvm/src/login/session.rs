//! A login in use, and getting one where there is none.

use std::time::{Duration, Instant};

use devvm_client::Client;
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::{Address, Code, GroupName, LoginToken, Trust, VmId};

use crate::login::call_error::CallError;
use crate::login::key_prompt;
use crate::login::method::LoginMethod;
use crate::login::moved_server;
use crate::machines::removal_queue as queue;
use crate::state::ended_logins;
use crate::state::home::Home;
use crate::state::keyring;
use crate::state::logins::{self as login, Login};
use crate::state::machine_record::MachineRecord;
use crate::state::project::{LoginBy, Project};
use crate::webhook::hook::KeptKey;

pub struct Session {
    pub login: Login,
    pub token: LoginToken,
    pub client: Client,
}

impl Session {
    /// `patience` covers the keyring and one call together, unless someone is there to unlock it.
    pub fn open(login: Login, patience: Duration) -> Result<Self> {
        let started = Instant::now();
        let attended = terminal::is_interactive() || keyring::may_open_a_dialog();
        let token = login.token(if attended { Duration::MAX } else { patience })?;
        let spent = if attended {
            Duration::ZERO
        } else {
            started.elapsed()
        };
        let client = Client::new(&login.endpoint, patience.saturating_sub(spent))?;
        Ok(Self {
            login,
            token,
            client,
        })
    }

    /// Makes `call` on the project's login. If there is none, or it has ended, logs in first with
    /// what is at hand, or with a service key from the terminal.
    pub fn call<T>(
        home: &Home,
        project: &Project,
        patience: Duration,
        call: impl Fn(&Self) -> Result<T, CallError>,
    ) -> Result<(Self, T), CallError> {
        moved_server::follow(home, project, patience)?;
        let stale = the_login(home, project)?;
        let obstacle = match stale.clone().map(|login| Self::open(login, patience)) {
            None => CallError::Unavailable(not_logged_in_to(home, project)),
            Some(Err(unreadable)) => CallError::Unavailable(unreadable),
            Some(Ok(session)) => match call(&session) {
                Err(ended @ CallError::LoginEnded(_)) => ended,
                answer => return session.done(home, answer?),
            },
        };

        let lock = Login::lock(home)?;
        // Machines come up in parallel, and the first to get the lock logs in for all.
        let fresh = the_login(home, project)?
            .filter(|now| stale.as_ref().is_none_or(|old| old.id != now.id));
        let session = match fresh {
            Some(login) => Self::open(login, patience)?,
            None => {
                let Some(server) = project
                    .server
                    .as_ref()
                    .or(stale.as_ref().map(|login| &login.endpoint.address))
                else {
                    return Err(obstacle);
                };
                let group = project
                    .group
                    .as_ref()
                    .or(stale.as_ref().map(|login| &login.membership.group));
                let owner = stale.as_ref().map(|login| login.owner.clone());
                let log_in = |method| Self::log_in(home, project, server, group, method, patience);
                match LoginMethod::at_hand(project, stale.as_ref())? {
                    Some(method) => log_in(method)?,
                    None if terminal::is_interactive() => {
                        terminal::note(Failure::from(obstacle));
                        key_prompt::ask(server, group, |key| {
                            log_in(LoginMethod::Key(key, owner.clone()))
                        })?
                    }
                    None => return Err(obstacle),
                }
            }
        };
        drop(lock);
        let answer = call(&session)?;
        session.done(home, answer)
    }

    /// Makes a `call` about one VM. An id tells its group but not its server, so each login that fits
    /// is tried.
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
        Err(failure.unwrap_or_else(login::not_logged_in))
    }

    /// Stores what the server has announced in its last answer.
    pub fn follow_server(&mut self, home: &Home) -> Result<()> {
        if self.login.follow(home, self.client.latest_endpoint())? {
            self.confirm_pins();
        }
        Ok(())
    }

    /// While its CA is being replaced, the server notes which pins each call has come with. So this
    /// calls once more, with those that were just stored. If that fails, the next command does it.
    fn confirm_pins(&self) {
        let endpoint = &self.login.endpoint;
        if endpoint.pins().len() > 1
            && let Ok(client) = Client::new(endpoint, Client::SHORT_TIMEOUT)
        {
            let _ = client.membership(&self.token);
        }
    }

    fn done<T>(mut self, home: &Home, answer: T) -> Result<(Self, T), CallError> {
        self.follow_server(home)?;
        queue::deliver_resting(home, &self.login);
        Ok((self, answer))
    }

    /// Logs in, takes over this host's machines, and ends the login that this one replaces. The
    /// caller holds the lock.
    pub fn log_in(
        home: &Home,
        project: &Project,
        server: &Address,
        group: Option<&GroupName>,
        method: LoginMethod,
        patience: Duration,
    ) -> Result<Self, CallError> {
        let by_sso = matches!(method, LoginMethod::Sso(_));
        let (client, grant) = method.present(home, project, server, group, patience)?;
        let (login, replaced) = Login::store(home, client.latest_endpoint(), &grant, by_sso)?;
        terminal::note(format_args!("Logged in to {login} as {}.", login.owner));
        // The server has taken the place of any webhook at this address.
        KeptKey::forget(home, Some(server), Some(&login.membership.group))?;
        let session = Self {
            login,
            token: grant.token,
            client,
        };
        session.claim_machines(home)?;
        if let Err(failure) = ended_logins::pass_on(home, &session) {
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
        queue::deliver_resting(home, &session.login);
        Ok(session)
    }

    /// Takes along an earlier login's VMs, and ends it. A refusal does no harm: that login has ended
    /// already, or the server is too old to know people.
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
        let mut strays = MachineRecord::all(home)?;
        strays.retain(|record| {
            record.belongs_with(&self.login) && !record.joined_by.is_login(&self.login.id)
        });
        let tokens: Vec<_> = strays.iter().map(|record| record.token.clone()).collect();
        self.client.claim(&self.token, &tokens)?;
        for stray in strays {
            stray.update(home, |record| record.follow(&self.login))?;
        }
        Ok(())
    }
}

/// The one login that the project means, if this host has it.
fn the_login(home: &Home, project: &Project) -> Result<Option<Login>> {
    let mut logins = Login::all(home, project.server.as_ref(), project.group.as_ref())?;
    if logins.len() > 1 {
        let names: Vec<_> = logins.iter().map(Login::to_string).collect();
        return Err(Failure::new(format_args!(
            "which login is meant: {}?",
            names.join(", or ")
        ))
        .hint("set `server` and `group` in devvm.toml, or give --server and --group"));
    }
    // devvm.toml may list other servers than it did at login. With a pin, it is safe to send the
    // login to any of them, since no other server can answer.
    if let Some((login, server)) = logins.first_mut().zip(project.server.as_ref())
        && matches!(login.endpoint.trust, Trust::Pin(_))
    {
        login.endpoint.address = server.clone();
    }
    Ok(logins.pop())
}

pub fn not_logged_in_to(home: &Home, project: &Project) -> Failure {
    let Some(server) = &project.server else {
        return login::not_logged_in()
            .cause("there is no devvm.toml here to name a server")
            .hint("run `devvm init --server URL`, then `devvm login`");
    };
    let group = project
        .group
        .as_ref()
        .map(|name| format!("group {name} of "))
        .unwrap_or_default();
    let failure = Failure::new(format_args!(
        "you are not logged in to {group}{}",
        server.name()
    ));
    let log_in = match project.login {
        LoginBy::Aws => "run `devvm login --aws`",
        LoginBy::Sso => "run `devvm login --sso`",
        LoginBy::ServiceKey => {
            "run `devvm login` with the group's service key, or set DEVVM_SERVICE_KEY"
        }
    };
    let others = Login::all(home, Some(server), None).unwrap_or_default();
    let names: Vec<_> = others
        .iter()
        .map(|login| login.membership.group.to_string())
        .collect();
    let Some(example) = names.first() else {
        return failure.hint(log_in);
    };
    failure
        .cause(format_args!("you are logged in there only to group {}", names.join(" and group ")))
        .hint(format_args!(
            "to use that login, set `group = \"{example}\"` in devvm.toml, or in the Vagrantfile if it names a group; or else {log_in}"
        ))
}
