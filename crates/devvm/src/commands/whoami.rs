//! `devvm whoami`

use std::path::PathBuf;

use devvm_client::Client;
use devvm_client::iam::AwsOptions;
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::message::AwsIdentity;
use devvm_protocol::people::Role;
use devvm_protocol::{Digest, GroupName, Label};
use serde::Serialize;

use crate::login::{CallError, Session, lookup};
use crate::machines::removal_queue;
use crate::state::{Home, Login, LoginBy, Project, ServerOptions, WebhookKey};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    iam: AwsOptions,
    #[command(flatten)]
    options: ServerOptions,
    /// With --aws: the server's pin
    #[arg(long, requires = "aws")]
    pin: Option<Digest>,
    /// With --aws: the CA of an operator's own certificate (PEM)
    #[arg(long, value_name = "FILE", requires = "aws")]
    ca_file: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    owner: Label,
    group: GroupName,
    server: String,
    login: String,
    stored_in: &'static str,
    state: State,
    /// `verified`, `role` and `admin` are absent unless the server has told them.
    verified: Option<bool>,
    role: Option<Role>,
    admin: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Active,
    Ended,
    /// The server could not be asked.
    Unknown,
}

impl State {
    fn word(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Ended => "ended",
            Self::Unknown => "unknown",
        }
    }
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    if args.iam.aws {
        return by_iam(args);
    }
    let logins = Login::all(home, None, None)?;
    let log_in_again = match logins.iter().all(|login| login.by_sso) {
        true => "run `devvm login --sso`",
        false => "run `devvm login`",
    };
    let mut rows: Vec<_> = logins.into_iter().map(|login| row(home, login)).collect();
    rows.extend(WebhookKey::all(home, None, None)?.into_iter().map(
        |WebhookKey {
             server,
             group,
             owner,
             ..
         }| Row {
            owner,
            group,
            server: server.to_string(),
            login: "webhook".to_owned(),
            stored_in: "file",
            state: State::Unknown,
            verified: None,
            role: None,
            admin: None,
        },
    ));
    if rows.is_empty() {
        if !args.json && Project::find(None, ServerOptions::default())?.login == LoginBy::Aws {
            return by_iam(args);
        }
        return Err(lookup::not_logged_in());
    }
    if args.json {
        terminal::json(&rows)?;
    } else {
        let header = [
            "NAME",
            "VERIFIED",
            "ROLE",
            "GROUP",
            "SERVER",
            "LOGIN",
            "STORED IN",
            "STATE",
        ];
        terminal::table(header, rows.iter().map(cells))?;
    }
    if rows.iter().all(|row| row.state == State::Ended) {
        return Err(Failure::new("none of your logins is in force").hint(log_in_again));
    }
    Ok(())
}

fn cells(row: &Row) -> [String; 8] {
    [
        row.owner.to_string(),
        terminal::or_dash(row.verified.map(terminal::yes_or_no)),
        terminal::or_dash(row.role)
            + if row.admin == Some(true) {
                ", admin"
            } else {
                ""
            },
        row.group.to_string(),
        row.server.clone(),
        row.login.clone(),
        row.stored_in.to_owned(),
        row.state.word().to_owned(),
    ]
}

fn row(home: &Home, login: Login) -> Row {
    let mut person = None;
    let mut check = || {
        let mut session = Session::open(login.clone(), Client::SHORT_TIMEOUT)?;
        person = session.client.membership_details(&session.token)?.person;
        session.follow_server(home)?;
        removal_queue::flush_backed_off(home, &login);
        Ok(())
    };
    let (state, problem) = match check() {
        Ok(()) => (State::Active, None),
        Err(CallError::Refused(failure) | CallError::LoginEnded(failure)) => {
            (State::Ended, Some(failure))
        }
        Err(CallError::Unavailable(failure) | CallError::Local(failure)) => {
            (State::Unknown, Some(failure))
        }
    };
    problem.iter().for_each(Failure::warn);
    Row {
        stored_in: if login.is_in_keyring() {
            "keyring"
        } else {
            "file"
        },
        verified: person.as_ref().map(|person| person.verified),
        role: person.as_ref().map(|person| person.role),
        admin: person.as_ref().map(|person| person.admin),
        owner: person.map_or(login.owner, |person| person.name),
        group: login.membership.group,
        server: login.endpoint.address.to_string(),
        login: login.id.to_string(),
        state,
    }
}

/// Shows how the server would take a login by AWS, without making one.
fn by_iam(args: Args) -> Result<()> {
    let mut project = Project::find(None, args.options)?;
    project.pin = args.pin.or(project.pin);
    project.ca_file = args.ca_file.or(project.ca_file);
    let prover = args.iam.prover()?;
    let AwsIdentity {
        arn,
        groups,
        to_add,
    } = match &project.server {
        Some(server) => {
            let client = Client::new(&project.endpoint(server)?, Client::TIMEOUT)?;
            let answer = prover.present(&client, project.group.as_ref(), Client::aws_identity)?;
            answer.map_err(|error| prover.explain(error))?
        }
        None => AwsIdentity {
            arn: prover.caller()?,
            groups: Vec::new(),
            to_add: None,
        },
    };
    let groups = project.server.is_some().then_some(groups);
    if args.json {
        let source = &prover.source;
        terminal::json(
            &serde_json::json!({ "arn": arn, "source": source, "groups": groups, "to_add": to_add }),
        )?;
    } else {
        let names = match groups.as_deref() {
            None => "unknown: there is no --server or devvm.toml".to_owned(),
            Some([]) => "none".to_owned(),
            Some(all) => GroupName::join(all, ", "),
        };
        terminal::say(format_args!("identity     {arn}"))?;
        terminal::say(format_args!("credentials  {}", prover.source))?;
        terminal::say(format_args!("groups       {names}"))?;
        if let Some(lines) = &to_add {
            terminal::print("\nThe operator can add to server.toml:")?;
            lines.lines().try_for_each(terminal::say)?;
        }
    }
    to_add.map_or(Ok(()), |_| {
        Err(Failure::new("the server would refuse this identity")
            .hint("send its operator those lines, or choose other credentials with --profile"))
    })
}
