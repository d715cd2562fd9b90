//! What the three doctors share: one chain of links, checked in order up to the first broken one.

use std::fmt::Display;

use devvm_local::terminal::{self, sanitize};
use devvm_local::{Failure, Result};
use devvm_protocol::message::{Enrolment, KeyState, Master, Vm, VmState};
use devvm_protocol::{Address, Code};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Error, Fault, master};

#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    Settings,
    Name,
    Port,
    Certificate,
    Credential,
    Record,
    Key,
    MasterPorts,
    Minion,
    Highstate,
    /// The last four are the server's alone. JSON knows this one by the name that was released.
    #[serde(rename = "minion")]
    Rotation,
    Agents,
    Chores,
    Fleet,
}

impl Link {
    fn title(self) -> &'static str {
        match self {
            Self::Settings => "settings",
            Self::Name => "name",
            Self::Port => "port",
            Self::Certificate => "certificate",
            Self::Credential => "credential",
            Self::Record => "record",
            Self::Key => "key on the master",
            Self::MasterPorts => "master's ports",
            Self::Minion => "minion",
            Self::Highstate => "highstate",
            Self::Rotation => "key rotation",
            Self::Agents => "agents",
            Self::Chores => "chores",
            Self::Fleet => "VMs' health",
        }
    }

    /// The link at which a call broke. A separate probe of the name or the port would bypass the
    /// user's proxy, and so might fail where the real call works.
    fn of(error: &Error) -> Self {
        match (&error.fault, error.code()) {
            (Fault::Setup(_), _) => Self::Settings,
            (Fault::Name(_) | Fault::NotFound { .. }, _) => Self::Name,
            (Fault::NotPinned { .. } | Fault::Untrusted { .. }, _) => Self::Certificate,
            (_, None) => Self::Port,
            (_, Some(Code::KeyStoreFailed)) => Self::Key,
            (_, Some(Code::MasterNotFound)) => Self::MasterPorts,
            (_, Some(Code::DatabaseFailed | Code::UnknownVm | Code::NotYourVm)) => Self::Record,
            _ => Self::Credential,
        }
    }
}

/// The first broken link, which ends the checks.
pub struct Broken(pub Link, pub Failure);

pub type CheckResult<T = ()> = Result<T, Broken>;

impl From<Error> for Broken {
    fn from(error: Error) -> Self {
        Self(Link::of(&error), error.into())
    }
}

/// Says which link an error belongs to.
pub trait AtLink<T> {
    fn at(self, link: Link) -> CheckResult<T>;
}

impl<T, E: Into<Failure>> AtLink<T> for Result<T, E> {
    fn at(self, link: Link) -> CheckResult<T> {
        self.map_err(|error| Broken(link, error.into()))
    }
}

#[derive(Serialize)]
struct Check {
    link: Link,
    /// Absent if the link could not be checked, or for a warning, which has a hint.
    ok: Option<bool>,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

/// The links so far. Credentials are masked, so the output is safe to paste.
#[derive(Default, Serialize)]
pub struct Doctor {
    /// More fields for the JSON.
    #[serde(flatten)]
    pub facts: Map<String, Value>,
    ok: bool,
    checks: Vec<Check>,
}

impl Doctor {
    pub fn pass(&mut self, link: Link, detail: impl Display) {
        self.checks.push(Check {
            link,
            ok: Some(true),
            detail: sanitize(detail),
            hint: None,
        });
    }

    pub fn skip(&mut self, link: Link, why: impl Display) {
        self.checks.push(Check {
            link,
            ok: None,
            detail: sanitize(why),
            hint: None,
        });
    }

    /// For something that needs attention, and breaks no link.
    pub fn warn(&mut self, link: Link, warning: &Failure) {
        self.checks.push(Check {
            link,
            ok: None,
            detail: sanitize(warning),
            hint: warning.next_step().map(sanitize),
        });
    }

    /// The name, the port and the certificate, from the answer of `Client::health`. If the server
    /// calls itself unwell, a later link will say why.
    pub fn reaches(&mut self, server: &Address, health: Result<(), Error>) -> CheckResult {
        let broken = health
            .err()
            .filter(|error| error.problem().is_none())
            .map(Broken::from);
        for (link, detail) in [
            (Link::Name, format!("{} has an address", server.name())),
            (Link::Port, "it answers".to_owned()),
            (Link::Certificate, "it is the server's".to_owned()),
        ] {
            if broken.as_ref().is_none_or(|Broken(at, _)| link < *at) {
                self.pass(link, detail);
            }
        }
        broken.map_or(Ok(()), Err)
    }

    pub fn skip_for_webhook(&mut self) {
        for link in [Link::Credential, Link::Record, Link::Key] {
            self.skip(link, "the webhook does not tell");
        }
    }

    pub fn vm_is_active(&mut self, Enrolment { vm, .. }: &Enrolment) -> CheckResult {
        check_is_active(vm).at(Link::Record)?;
        self.pass(Link::Record, format_args!("{} is active", vm.id));
        Ok(())
    }

    pub fn key_is_accepted(&mut self, Enrolment { vm, key, .. }: &Enrolment) -> CheckResult {
        let id = &vm.id;
        let failure = match key {
            KeyState::Accepted => {
                self.pass(Link::Key, format_args!("the master accepts {id}"));
                return Ok(());
            }
            KeyState::Rejected => Failure::new(format_args!("the master has rejected {id}"))
                .hint("ask the master's operator to lift the ban"),
            KeyState::Replaced => {
                Failure::new(format_args!("the master accepts another key as {id}")).hint(
                    format_args!("ask its operator to run `salt-key -d {id}`, then join again"),
                )
            }
            _ => Failure::new(format_args!("the master has no key for {id}")).hint(
                "run `vagrant up` or `devvm-agent join`; if the master was rebuilt, its operator \
                 can run `devvm-server vm restore`",
            ),
        };
        Err(failure).at(Link::Key)
    }

    pub fn master_is_open(&mut self, master: &Master) -> CheckResult {
        let host = master::reach(master).at(Link::MasterPorts)?;
        let Master {
            port, publish_port, ..
        } = master;
        self.pass(
            Link::MasterPorts,
            format_args!("ports {publish_port} and {port} of {host} are open"),
        );
        Ok(())
    }

    /// Prints the chain, and fails if a link did.
    pub fn report(mut self, result: CheckResult, json: bool) -> Result<()> {
        self.ok = result.is_ok();
        if let Err(Broken(link, failure)) = &result {
            let hint = failure.next_step().map(sanitize);
            self.checks.push(Check {
                link: *link,
                ok: Some(false),
                detail: sanitize(failure),
                hint,
            });
        }
        if json {
            terminal::json(&self)?;
        } else {
            for Check {
                link,
                ok,
                detail,
                hint,
            } in &self.checks
            {
                let mark = match (ok, hint) {
                    (Some(true), _) => "ok",
                    (Some(false), _) => "BROKEN",
                    (None, Some(_)) => "warning",
                    (None, None) => "skipped",
                };
                terminal::print(format_args!("{mark:<8}{:<19}{detail}", link.title()))?;
                hint.iter()
                    .try_for_each(|hint| terminal::print(format_args!("{:<27}hint: {hint}", "")))?;
            }
        }
        result.map_err(|Broken(link, _)| {
            Failure::new(format_args!("the first broken link is: {}", link.title()))
        })
    }
}

fn check_is_active(vm: &Vm) -> Result<()> {
    let next = match vm.state {
        VmState::Active => return Ok(()),
        _ if vm.is_banned() => "ask the master's operator to lift the ban",
        VmState::Removed => "run `vagrant up` or `devvm-agent join`, which gives it a new id",
        _ => {
            "run `vagrant up` or `devvm-agent join`, which brings it back under the same id; if its \
             machine is gone, `devvm destroy ID`"
        }
    };
    let cause = vm.cause.as_deref().unwrap_or_default();
    Err(Failure::new(format_args!("{} is {}", vm.id, vm.state))
        .cause(cause)
        .hint(next))
}
