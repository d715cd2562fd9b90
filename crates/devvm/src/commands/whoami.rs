//! `devvm whoami`

use devvm_local::{Failure, Result, terminal};
use devvm_protocol::client::Client;
use devvm_protocol::{GroupName, Label, ServerUrl};
use serde::Serialize;

use crate::home::Home;
use crate::login::{self, Login};
use crate::session::Session;
use crate::unserved::Unserved;
use crate::webhook::KeptKey;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    owner: Label,
    group: GroupName,
    server: ServerUrl,
    login: String,
    stored_in: &'static str,
    state: &'static str,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    let mut rows: Vec<_> = Login::all(home, None, None)?.into_iter().map(row).collect();
    rows.extend(KeptKey::all(home, None, None)?.into_iter().map(
        |KeptKey { server, group, owner, .. }| Row {
            owner,
            group,
            server,
            login: "webhook".to_owned(),
            stored_in: "file",
            state: "unknown",
        },
    ));
    if rows.is_empty() {
        return Err(login::not_logged_in());
    }
    if args.json {
        terminal::json(&rows)?;
    } else {
        let cells = rows.iter().map(|Row { owner, group, server, login, stored_in, state }| {
            [owner.as_str(), group.as_str(), server.as_str(), login, stored_in, state]
                .map(str::to_owned)
        });
        terminal::table(["NAME", "GROUP", "SERVER", "LOGIN", "STORED IN", "STATE"], cells)?;
    }
    if rows.iter().all(|row| row.state == "ended") {
        return Err(Failure::new("none of your logins is in force").hint("run `devvm login`"));
    }
    Ok(())
}

fn row(login: Login) -> Row {
    let check = || {
        let session = Session::open(login.clone(), Client::HASTY)?;
        Ok(session.client.membership(&session.token)?)
    };
    let (state, trouble) = match check() {
        Ok(_) => ("active", None),
        Err(Unserved::Refused(failure) | Unserved::LoginEnded(failure)) => ("ended", Some(failure)),
        Err(Unserved::Unasked(failure)) => ("unknown", Some(failure)),
    };
    trouble.iter().for_each(Failure::warn);
    Row {
        stored_in: if login.is_in_keyring() { "keyring" } else { "file" },
        owner: login.owner,
        group: login.membership.group,
        server: login.endpoint.url,
        login: login.id,
        state,
    }
}
