//! `devvm-agent status`

use devvm_connect::doctor::{AtLink, Broken, Doctor, Link, Walk};
use devvm_local::{Failure, Result};
use devvm_protocol::client::Client;
use serde_json::json;

use crate::guest::Guest;
use crate::identity::Enrolled;
use crate::state::State;
use crate::{minion_files, minion_service, proof, units};

const JOIN: &str = "run `vagrant provision`, or `devvm-agent renew`";

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(guest: &Guest, args: &Args) -> Result<()> {
    let mut doctor = Doctor::default();
    let walk = walk(&mut doctor, guest);
    doctor.report(walk, args.json)
}

fn walk(doctor: &mut Doctor, guest: &Guest) -> Walk {
    let state = State::read(guest).at(Link::Settings)?;
    let enrolled = state.require_enrolled().at(Link::Settings)?;
    let Enrolled {
        identity, master, ..
    } = enrolled;
    let id = &identity.id;
    let group = &identity.group;
    let url = &identity.endpoint.address;
    let facts = [
        ("id", json!(id)),
        ("group", json!(group)),
        ("server", json!(url.to_string())),
    ];
    doctor
        .facts
        .extend(facts.map(|(name, value)| (name.to_owned(), value)));
    identity.check_is_own(guest).at(Link::Settings)?;
    if let Some(path) = minion_files::first_stale(guest, enrolled).at(Link::Settings)? {
        let failure = Failure::new(format_args!("{} is missing or was changed", path.display()));
        return Err(Broken(Link::Settings, failure.hint(JOIN)));
    }
    doctor.holds(
        Link::Settings,
        format_args!("{id}, in group {group} of {url}"),
    );

    let client = Client::new(&identity.endpoint, Client::PATIENT)?;
    if enrolled.is_by_webhook() {
        doctor.reaches(url, client.answers())?;
        doctor.skips_what_the_webhook_hides();
    } else {
        doctor.reaches(url, client.health())?;
        on_the_server(doctor, &client, enrolled)?;
    }
    if !guest.is_live() {
        doctor.skips(Link::MasterPorts, "not checked with --root");
        doctor.skips(Link::Minion, "not checked with --root");
        return Ok(());
    }
    doctor.master_is_open(master)?;
    minion(enrolled).at(Link::Minion)?;
    doctor.holds(Link::Minion, "the master answers its test.ping");
    Ok(())
}

fn on_the_server(doctor: &mut Doctor, client: &Client, enrolled: &Enrolled) -> Walk {
    let answer = client.enrolment(&enrolled.identity.token)?;
    doctor
        .facts
        .insert("state".to_owned(), json!(answer.vm.state));
    doctor.holds(Link::Credential, "the server takes this VM's token");
    doctor.vm_is_active(&answer)?;
    doctor.key_is_accepted(&answer)?;
    if !answer.master.is_same_as(&enrolled.master) {
        let failure = Failure::new("the master's address, ports or key have changed");
        return Err(Broken(Link::MasterPorts, failure.hint(JOIN)));
    }
    Ok(())
}

fn minion(enrolled: &Enrolled) -> Result<()> {
    let salt_call = proof::salt_call().ok_or_else(|| {
        Failure::new("Salt is not installed")
            .hint("install salt-minion, as Vagrant's :salt provisioner does")
    })?;
    if minion_service::is_running() == Some(false) {
        return Err(Failure::new("the minion is not running").hint(
            "run `systemctl start salt-minion`; `journalctl -u salt-minion` says why it stopped",
        ));
    }
    if !enrolled.is_by_webhook() && units::timer_is_running() == Some(false) {
        return Err(
            Failure::new("nothing renews the lease, so this VM will lapse")
                .hint("run `systemctl enable --now devvm-renew.timer`"),
        );
    }
    proof::ping(&salt_call)
}
