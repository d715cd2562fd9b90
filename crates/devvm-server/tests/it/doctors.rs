//! Each doctor, against each broken link. Those inside a running guest are in /tests/vagrant.

use std::fs::{self, File};
use std::time::SystemTime;

use self::Doctor::{InGuest, OnHost, OnServer};
use crate::harness::certificate::Certificate;
use crate::harness::relay::Relay;
use crate::harness::sample::{UNKNOWN_HOST, credentials_in, enrolment, key_id};
use crate::harness::{Guest, Host, Output, Port, World, files, wait_until};

const CHAIN: [&str; 9] = [
    "settings",
    "name",
    "port",
    "certificate",
    "credential",
    "record",
    "key",
    "master_ports",
    "minion",
];

#[derive(Clone, Copy)]
enum Doctor {
    OnHost,
    InGuest,
    OnServer,
}

/// A developer with one healthy VM.
struct Patient {
    world: World,
    host: Host,
    guest: Guest,
    vm: String,
}

impl Patient {
    fn new() -> Self {
        let world = World::new();
        let (host, guest) = (world.developer(), world.guest("guest"));
        let vm = guest.join(host.ticket("m1"));
        Self {
            world,
            host,
            guest,
            vm,
        }
    }

    fn ask(&self, doctor: Doctor) -> Output {
        match doctor {
            OnHost => self.host.run(&["doctor", "--json"]),
            InGuest => self.guest.run(&["status", "--json"]),
            OnServer => self.world.server.run(&["doctor", "--json"]),
        }
    }

    /// The doctor stops at this link with these words, after all links that come before it.
    #[track_caller]
    fn assert_finds(&self, doctor: Doctor, link: &str, words: &str) {
        let mut before = self.ask(doctor).broken_at(link, &[words]);
        before.dedup();
        before.retain(|earlier| earlier != link);
        let wanted: Vec<_> = CHAIN
            .into_iter()
            .take_while(|earlier| *earlier != link)
            .collect();
        assert_eq!(before, wanted);
    }

    #[track_caller]
    fn assert_all_find(&self, link: &str, words: &str) {
        for doctor in [OnHost, InGuest, OnServer] {
            self.assert_finds(doctor, link, words);
        }
    }
}

#[test]
fn all_is_well_in_words_that_are_safe_to_paste() {
    let Patient {
        world, host, guest, ..
    } = Patient::new();
    for output in [
        host.run(&["doctor"]),
        guest.run(&["status"]),
        world.server.run(&["doctor"]),
    ] {
        assert!(credentials_in(&format!("{}{}", output.out, output.err)).is_empty());
        let report = output.text();
        let marks: Vec<_> = report
            .lines()
            .filter_map(|line| line.split(' ').next())
            .collect();
        assert_eq!(marks[..7], ["ok"; 7]);
    }
}

#[test]
fn the_settings() {
    let patient = Patient::new();
    let Patient {
        world, host, guest, ..
    } = &patient;
    host.write_project(format!(
        "service_key = \"{}\"\nsevrer = \"x\"\n",
        world.server.key
    ));
    world.server.edit("listen =", "lisen =");
    fs::remove_file(guest.pki_dir.join("minion.pub")).unwrap();
    patient.assert_finds(OnHost, "settings", "`server`");
    patient.assert_finds(OnServer, "settings", "`listen`");
    patient.assert_finds(InGuest, "settings", "minion.pub");

    // As its hint says.
    guest.run(&["renew"]).ok();
    patient.ask(InGuest).ok();
    guest.run(&["seal"]).ok();
    patient.assert_finds(InGuest, "settings", "not enrolled");
}

#[test]
fn the_name() {
    let patient = Patient::new();
    let Patient {
        world, host, guest, ..
    } = &patient;
    for path in [
        &world.server.settings_path(),
        &host.state.join("logins.json"),
        &guest.identity,
    ] {
        files::replace_in(
            path,
            "https://127.0.0.1",
            &format!("https://{UNKNOWN_HOST}"),
        );
    }
    patient.assert_all_find("name", UNKNOWN_HOST);
}

#[test]
fn the_port() {
    let patient = Patient::new();
    let server = &patient.world.server;
    server.stop();
    patient.assert_all_find("port", &server.port.address.to_string());
}

#[test]
fn the_certificate() {
    let patient = Patient::new();
    let server = &patient.world.server;
    let ending_soon = Certificate::new(&patient.world.path("proxy"), "Acme Inspection CA", 3);
    server.stop();
    let impostor = Relay::impostor(&server.port, &ending_soon);
    patient.assert_all_find("certificate", "Acme Inspection CA");
    drop(impostor);

    server.edit("# [tls]", &ending_soon.tls_table());
    server.start();
    patient.assert_finds(OnServer, "certificate", "is valid only until");
}

#[test]
fn the_credential() {
    let patient = Patient::new();
    let server = &patient.world.server;
    server.run(&["key", "revoke", &key_id(&server.key)]).ok();
    patient.assert_finds(OnHost, "credential", "was revoked");
    patient.assert_finds(InGuest, "credential", "was revoked");
    patient.assert_finds(OnServer, "credential", "key add");

    let stranger = patient.world.host("stranger");
    stranger
        .run(&["doctor", "--json"])
        .broken_at("settings", &["devvm init"]);
    let with_server = stranger.run(&["doctor", "--json", "--server", &server.url]);
    assert_eq!(with_server.broken_at("credential", &[]), CHAIN[..4]);
}

#[test]
fn the_record() {
    let patient = Patient::new();
    let Patient {
        world, host, vm, ..
    } = &patient;
    host.vms();
    world.master.delete_key(vm);
    world.server.wait_for_state(vm, "lapsed");
    patient.assert_finds(OnHost, "record", "same id");
    patient.assert_finds(InGuest, "record", "same id");

    world.server.run(&["vm", "remove", vm]).ok();
    patient.assert_finds(OnHost, "record", "no VM on the server");
    patient.assert_finds(InGuest, "record", "a new id");
}

#[test]
fn the_record_when_the_cap_holds_lapses_back() {
    let patient = Patient::new();
    let World { server, master, .. } = &patient.world;
    for _ in 0..12 {
        server.enrol(&server.key, &enrolment()).ok();
    }
    server.change("lease = \"30d\"", "lease = \"1s\"");
    wait_until(|| master.keys().len() == 3);
    wait_until(|| patient.ask(OnServer).out.contains("3 VMs"));
    patient.assert_finds(OnServer, "record", "the cap on lapses");
}

#[test]
fn the_key_on_the_master() {
    let patient = Patient::new();
    let World { server, master, .. } = &patient.world;
    fs::remove_dir_all(master.pki_dir.join("devvm_staging")).unwrap();
    fs::remove_dir_all(master.pki_dir.join("minions")).unwrap();
    patient.assert_finds(OnServer, "key", "cannot be written");
    patient
        .ask(InGuest)
        .broken_at("key", &["cannot be written"]);
    patient.ask(OnHost).broken_at("key", &["cannot be written"]);

    fs::create_dir(master.pki_dir.join("minions")).unwrap();
    patient.assert_all_find("key", "devvm-server vm restore");
    server.run(&["vm", "restore"]).ok();
    for doctor in [OnHost, InGuest, OnServer] {
        patient.ask(doctor).ok();
    }
}

#[test]
fn the_masters_ports() {
    let patient = Patient::new();
    let World { server, master, .. } = &patient.world;
    let closed = Port::reserve();
    let line = |port: &Port| format!("publish_port = {}", port.number());
    server.change(&line(&master.publish_port), &line(&closed));
    let words = format!("port {}", closed.number());
    patient.assert_finds(OnHost, "master_ports", &words);
    patient.assert_finds(OnServer, "master_ports", &words);
    patient.assert_finds(InGuest, "master_ports", "changed");
}

#[test]
fn a_rotation_that_the_master_ignores() {
    let patient = Patient::new();
    let request = patient.world.master.rotation_request();
    fs::write(&request, "an old id").unwrap();
    patient.assert_finds(OnServer, "minion", "mode is not 0400");
    files::set_mode(&request, 0o400);
    patient.ask(OnServer).ok();
    File::open(request)
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    patient.assert_finds(OnServer, "minion", "it has waited");
}
