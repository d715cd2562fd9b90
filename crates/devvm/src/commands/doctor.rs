//! `devvm doctor`

use devvm_client::doctor::{AtLink, Broken, CheckResult, Doctor, Link};
use devvm_client::{Client, Fault};
use devvm_local::{Failure, Result};
use devvm_protocol::message::Enrolment;
use devvm_protocol::{Endpoint, Trust};

use crate::login::{Session, lookup, service_key};
use crate::machines::{Focus, guest_checks, housekeeping, removal_queue};
use crate::state::{Home, Login, MachineRecord, Project, ServerOptions};
use crate::tools::{Location, Locator};
use crate::webhook::Webhook;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: ServerOptions,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let mut doctor = Doctor::default();
    let walk = walk(&mut doctor, home, args.options);
    doctor.report(walk, args.json)
}

fn walk(doctor: &mut Doctor, home: &Home, options: ServerOptions) -> CheckResult {
    let project = Project::find(None, options).at(Link::Settings)?;
    if let Some(webhook) = Webhook::of(&project).at(Link::Settings)? {
        return with_webhook(doctor, home, &project, &webhook);
    }
    housekeeping::follow_moved_server(home, &project, Client::SHORT_TIMEOUT).at(Link::Settings)?;
    let logins =
        Login::all(home, project.server.as_ref(), project.group.as_ref()).at(Link::Settings)?;
    if logins.is_empty() {
        return without_login(doctor, home, &project);
    }
    logins
        .into_iter()
        .try_for_each(|login| with_login(doctor, home, login))
}

/// The name and the port can still be checked. The pin comes only with the service key.
fn without_login(doctor: &mut Doctor, home: &Home, project: &Project) -> CheckResult {
    let not_logged_in = lookup::not_logged_in_to(home, project);
    let Some(url) = &project.server else {
        return Err(Broken(Link::Settings, not_logged_in));
    };
    doctor.pass(Link::Settings, url);
    let endpoint = Endpoint::new(url.clone(), project.pin.map_or(Trust::Platform, Trust::Pin));
    match Client::new(&endpoint, Client::TIMEOUT)?.health() {
        Err(error) if matches!(error.fault, Fault::Untrusted { .. }) => {
            // This notes the name and the port, and the certificate is no fault yet.
            let _ = doctor.reaches(url, Err(error));
            doctor.skip(Link::Certificate, "it is checked at login");
        }
        health => doctor.reaches(url, health)?,
    }
    Err(Broken(Link::Credential, not_logged_in))
}

fn with_webhook(
    doctor: &mut Doctor,
    home: &Home,
    project: &Project,
    webhook: &Webhook,
) -> CheckResult {
    let url = &webhook.endpoint.address;
    let master = webhook.master(project, None).at(Link::Settings)?;
    doctor.pass(
        Link::Settings,
        format_args!("group {} of the webhook at {url}", webhook.membership.group),
    );
    doctor.reaches(url, Client::new(&webhook.endpoint, Client::TIMEOUT)?.ping())?;
    let configured = service_key::configured(project).at(Link::Credential)?;
    if configured.is_none() && webhook.stored_key(home).at(Link::Credential)?.is_none() {
        return Err(Broken(
            Link::Credential,
            lookup::not_logged_in_to(home, project),
        ));
    }
    doctor.skip_for_webhook();
    doctor.master_is_open(&master)?;
    let mut machines = MachineRecord::all(home).at(Link::Minion)?;
    machines.retain(|record| record.server_id == webhook.membership.server_id);
    guest_checks::walk(doctor, &machines, &Focus::of_working_folder(&machines), &[])
}

fn with_login(doctor: &mut Doctor, home: &Home, mut login: Login) -> CheckResult {
    doctor.pass(Link::Settings, &login);
    let client = Client::new(&login.endpoint, Client::TIMEOUT)?;
    doctor.reaches(&login.endpoint.address, client.health())?;
    login
        .follow(home, client.latest_endpoint())
        .at(Link::Settings)?;
    removal_queue::flush_backed_off(home, &login);

    let session = Session::open(login, Client::TIMEOUT).at(Link::Credential)?;
    let Session {
        login,
        token,
        client,
    } = &session;
    client.membership(token)?;
    doctor.pass(
        Link::Credential,
        format_args!("login {} of {}", login.id, login.owner),
    );

    session.claim_machines(home).at(Link::Record)?;
    let listed = client.vms(token)?.vms;
    let vms = (listed.iter())
        .map(|it| client.vm(token, &it.vm.id))
        .collect::<Result<Vec<_>, _>>()?;
    let mut machines = MachineRecord::all(home).at(Link::Record)?;
    machines.retain(|record| record.belongs_with(login));
    let locator = Locator::default();
    let focus = Focus::of_working_folder(&machines);
    for record in &machines {
        let result = check_record(record, &vms, &locator).at(Link::Record);
        focus.weigh(doctor, Some(record.id()), result)?;
    }
    if vms.is_empty() {
        doctor.skip(Link::Record, "you have no VM here yet");
    }
    let mut active = Vec::new();
    for found in &vms {
        let result = doctor.vm_is_active(found);
        active.extend(
            focus
                .weigh(doctor, found.vm.machine_id, result)?
                .map(|()| found),
        );
    }
    for found in active {
        let result = doctor.key_is_accepted(found);
        focus.weigh(doctor, found.vm.machine_id, result)?;
    }
    doctor.master_is_open(&client.master(token)?)?;
    guest_checks::walk(doctor, &machines, &focus, &listed)
}

fn check_record(record: &MachineRecord, vms: &[Enrolment], locator: &Locator) -> Result<()> {
    let vm = vms
        .iter()
        .find(|found| found.vm.machine_id == Some(record.id()));
    match (vm, locator.locate(record), &record.vm) {
        (Some(found), Location::Gone, _) => Err(Failure::new(format_args!(
            "{} is on record, and its machine is gone",
            found.vm.id
        ))
        .hint("run `devvm prune`")),
        (None, Location::Found(_), _) | (None, Location::Unknown(_), Some(_)) => {
            let name = record.description();
            let what = format!("the machine {name} has no VM on the server");
            Err(Failure::new(what).hint(match record.attached {
                Some(_) => "run `devvm attach` again to enrol it, or `devvm detach`",
                None => "run `vagrant up` there to enrol it, or `vagrant destroy`",
            }))
        }
        _ => Ok(()),
    }
}
