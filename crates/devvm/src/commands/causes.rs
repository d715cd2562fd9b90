//! `devvm causes`

use devvm_client::Client;
use devvm_local::{Failure, Listing, Result, cause_table};
use devvm_protocol::GroupName;
use devvm_protocol::causes::{CauseList, ListedCause};
use serde::Serialize;

use crate::login::{Session, lookup};
use crate::state::{Home, Login};

#[derive(clap::Args)]
pub struct Args {
    /// Only this group's
    #[arg(long)]
    group: Option<GroupName>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    group: GroupName,
    #[serde(flatten)]
    listed: ListedCause,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    let logins = Login::all(home, None, args.group.as_ref())?;
    if logins.is_empty() {
        return Err(lookup::not_logged_in());
    }
    let mut rows = Vec::new();
    let mut failures = Vec::new();
    for login in logins {
        let group = login.membership.group.clone();
        match fetch(home, login) {
            Ok(list) => {
                cause_table::note_those_left_out(&list);
                rows.extend(list.causes.into_iter().map(|listed| Row {
                    group: group.clone(),
                    listed,
                }));
            }
            Err(why) => failures.push(why.within(format_args!("cannot show group {group}"))),
        }
    }
    let failure = failures.pop();
    failures.iter().for_each(Failure::warn);
    // An empty table would say that all is well.
    if failure.is_none() || !rows.is_empty() {
        print(rows, args.json)?;
    }
    failure.map_or(Ok(()), Err)
}

fn fetch(home: &Home, login: Login) -> Result<CauseList> {
    let mut session = Session::open(login, Client::TIMEOUT)?;
    session.claim_machines(home)?;
    let list = session.client.causes(&session.token)?;
    session.follow_server(home)?;
    Ok(list)
}

fn print(mut rows: Vec<Row>, json: bool) -> Result<()> {
    rows.sort_by_key(|row| std::cmp::Reverse(row.listed.vms));
    let with_group = |[cause, vms, since, owners]: [String; 4], group: &str| {
        [cause, vms, since, owners, group.to_owned()]
    };
    let header = with_group(cause_table::HEADER.map(str::to_owned), "GROUP");
    let mut listing = Listing::new(header.each_ref().map(String::as_str), json);
    listing.add(&rows, |row| {
        with_group(cause_table::cells(&row.listed), row.group.as_str())
    })?;
    listing.end()
}
