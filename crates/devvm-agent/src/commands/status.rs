//! `devvm-agent status`

use devvm_client::Client;
use devvm_client::doctor::{AtLink, Broken, CheckResult, Doctor, Link};
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::report::{NextStep, owners_command};
use serde_json::json;

use crate::identity::{Enrolled, Identity, IdentityFile, LastRenewal};
use crate::minion::{Minion, SaltCall, files, service};
use crate::report::{self, hooks};
use crate::system::{Guest, systemd, units};

const JOIN: &str = "run `vagrant provision`, or `devvm-agent renew`";

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(guest: &Guest, args: &Args) -> Result<()> {
    let mut doctor = Doctor::default();
    let result = check_links(&mut doctor, guest);
    doctor.report(result, args.json)
}

fn check_links(doctor: &mut Doctor, guest: &Guest) -> CheckResult {
    let stored = IdentityFile::read(guest).at(Link::Settings)?;
    let enrolled = stored.require_enrolled().at(Link::Settings)?;
    let Enrolled {
        identity, master, ..
    } = enrolled;
    let id = &identity.id;
    let group = &identity.group;
    let url = &identity.endpoint.address;
    let last_renewal = LastRenewal::read(guest)
        .inspect_err(Failure::warn)
        .unwrap_or_default();
    let report = report::gather(guest, enrolled);
    let facts = [
        ("id", json!(id)),
        ("group", json!(group)),
        ("server", json!(url.to_string())),
        ("last_renewal", json!(last_renewal)),
        ("report", json!(report)),
    ];
    doctor
        .facts
        .extend(facts.map(|(name, value)| (name.to_owned(), value)));
    identity.check_is_own(guest).at(Link::Settings)?;
    if let Some(path) = files::first_damaged(guest, enrolled).at(Link::Settings)? {
        let failure = Failure::new(format_args!("{} is missing or was changed", path.display()));
        return Err(Broken(Link::Settings, failure.hint(JOIN)));
    }
    doctor.pass(
        Link::Settings,
        format_args!("{id}, in group {group} of {url}"),
    );

    let client = stored.client(identity)?;
    if enrolled.is_by_webhook() {
        doctor.reaches(url, client.ping())?;
        doctor.skip_for_webhook();
    } else {
        doctor.reaches(url, client.health())?;
        on_the_server(doctor, &client, enrolled)?;
    }
    if let Some(obstacle) = report.obstacle {
        let failure = Failure::new("the minion takes no jobs").cause(obstacle.cause());
        return Err(Broken(Link::Minion, failure.hint(obstacle.next_step())));
    }
    if !guest.is_live() {
        doctor.skip(Link::MasterPorts, "not checked with --root");
        match report.minion_connected {
            None => doctor.skip(Link::Minion, "not checked with --root"),
            Some(true) => doctor.pass(Link::Minion, "it is connected"),
            Some(false) => {
                let failure = Failure::new("the minion runs, and is not connected to its master");
                return Err(Broken(Link::Minion, failure.hint("its log says why")));
            }
        }
        return highstate(doctor, guest, identity);
    }
    doctor.master_is_open(master)?;
    if let Some(warning) = &report.salt_warning {
        let failure = Failure::new(format_args!("this guest's {warning}"));
        doctor.warn(
            Link::Minion,
            &failure.hint("or use a box without Salt, and `highstate: true`"),
        );
    }
    minion(guest, enrolled).at(Link::Minion)?;
    let mut detail = "it is connected, and the master answers its test.ping".to_owned();
    if let Some(renewal) = last_renewal {
        detail += &format!("; {}", renewal.check().at(Link::Minion)?);
    }
    if !enrolled.is_by_webhook() {
        check_timer().at(Link::Minion)?;
    }
    if hooks::is_watching(guest) {
        doctor.pass(Link::Minion, detail);
    } else {
        let what =
            "the minion runs without devvm's hooks, so it may go deaf, and its health is unknown";
        let hint = "move any `log_handlers_dirs` of the box's to a file in minion.d, and restart the minion";
        doctor.warn(Link::Minion, &Failure::new(what).hint(hint));
    }
    highstate(doctor, guest, identity)
}

fn highstate(doctor: &mut Doctor, guest: &Guest, identity: &Identity) -> CheckResult {
    let Identity { id, machine, .. } = identity;
    let run = |aim, function| {
        format!(
            "{aim}, run {}",
            owners_command(function, id, machine.is_some())
        )
    };
    let Some(last) = hooks::last_highstate(guest) else {
        let failure = Failure::new(format_args!("no highstate has run in {id}"));
        let hint = run("to configure it", "state.apply");
        doctor.warn(Link::Highstate, &failure.hint(hint));
        return Ok(());
    };
    let what = format!(
        "that of {id}, {} ago, {}",
        terminal::age(last.at),
        last.summary()
    );
    if !last.has_passed() {
        let hint = match last.outcome.next_step() {
            NextStep::Run { aim, function } => run(aim, function),
            NextStep::Other(step) => step.to_owned(),
        };
        return Err(Broken(Link::Highstate, Failure::new(what).hint(hint)));
    }
    if last.overridden_grains.is_empty() {
        doctor.pass(Link::Highstate, what);
    } else {
        let hint = "set that grain in only one of the two places";
        doctor.warn(Link::Highstate, &Failure::new(what).hint(hint));
    }
    Ok(())
}

fn on_the_server(doctor: &mut Doctor, client: &Client, enrolled: &Enrolled) -> CheckResult {
    let answer = client.enrolment(&enrolled.identity.token)?;
    doctor
        .facts
        .insert("state".to_owned(), json!(answer.vm.state));
    doctor.pass(Link::Credential, "the server takes this VM's token");
    doctor.vm_is_active(&answer)?;
    doctor.key_is_accepted(&answer)?;
    if !answer.master.is_same_as(&enrolled.master) {
        let failure = Failure::new("the master's address, ports or key have changed");
        return Err(Broken(Link::MasterPorts, failure.hint(JOIN)));
    }
    if enrolled.minion_settings.is_some() && answer.minion_settings.is_some() {
        let renewed = Enrolled {
            minion_settings: answer.minion_settings,
            ..enrolled.clone()
        };
        if files::digests(&renewed) != files::digests(enrolled) {
            let failure = Failure::new("the master's transport or signing settings have changed");
            return Err(Broken(Link::MasterPorts, failure.hint(JOIN)));
        }
    }
    Ok(())
}

fn minion(guest: &Guest, enrolled: &Enrolled) -> Result<()> {
    let minion = Minion::inspect(guest, enrolled, SaltCall::require()?)?;
    if !minion.is_running() {
        return Err(Failure::new("the minion is not running").hint(how_to_start()));
    }
    minion.ping()?;
    minion.wait_until_connected()
}

fn how_to_start() -> &'static str {
    if service::is_masked() {
        "its unit is masked: run `systemctl unmask salt-minion`, then `systemctl enable --now salt-minion`"
    } else if systemd::has_systemd() {
        "run `systemctl start salt-minion`; `journalctl -u salt-minion` says why it stopped"
    } else {
        "start the salt-minion service; /var/log/salt/minion says why it stopped"
    }
}

fn check_timer() -> Result<()> {
    if units::timer_is_running() == Some(false) {
        return Err(
            Failure::new("nothing renews the lease, so this VM will lapse")
                .hint("run `systemctl enable --now devvm-renew.timer`"),
        );
    }
    Ok(())
}
