//! Ways to break a VM, each with the health that it must show and the words that `doctor` must say.
//! The rows that need Salt are in /tests/vagrant/test_broken_vms.py.

use std::fs::{self, File};
use std::net::TcpStream;
use std::os::unix::net::UnixListener;
use std::time::{Duration, SystemTime};

use devvm_protocol::Digest;
use serde_json::{Value, json};

use crate::harness::sample::report;
use crate::harness::{Guest, Host, World, in_parallel};

type Break = fn(&mut Vm);

const WAYS: [(&str, Break, &str, &[&str]); 17] = [
    ("nothing", |_| (), "ok", &["passed: 9 states"]),
    (
        "no highstate has run",
        |vm| fs::remove_file(vm.result("highstate.json")).unwrap(),
        "not_configured",
        &["warning", "no highstate has run", "devvm apply"],
    ),
    (
        "the result is damaged",
        |vm| fs::write(vm.result("highstate.json"), "{").unwrap(),
        "not_configured",
        &["no highstate has run"],
    ),
    (
        "a state failed",
        |vm| vm.record("highstate.json", &report(&["nginx"])["highstate"]),
        "highstate_failed",
        &["BROKEN", "1 of 10 states: nginx"],
    ),
    (
        "a later run was killed",
        |vm| vm.record("unfinished.json", &outcome("unfinished")),
        "highstate_failed",
        &["BROKEN", "cut short"],
    ),
    (
        "a later run is under way",
        |vm| {
            vm.record("unfinished.json", &outcome("unfinished"));
            let file = File::open(vm.result("unfinished.json")).unwrap();
            file.lock().unwrap();
            vm.locks.push(file);
        },
        "ok",
        &["passed: 9 states"],
    ),
    (
        "a later run has hung for hours",
        |vm| {
            vm.record("unfinished.json", &outcome("unfinished"));
            let file = File::open(vm.result("unfinished.json")).unwrap();
            file.lock().unwrap();
            let begun = SystemTime::now() - Duration::from_secs(3 * 3600);
            file.set_modified(begun).unwrap();
            vm.locks.push(file);
        },
        "highstate_failed",
        &["BROKEN", "hangs"],
    ),
    (
        "the daemon is in a blackout",
        |vm| fs::write(vm.result("blackout"), "").unwrap(),
        "minion_down",
        &["BROKEN", "takes no jobs", "minion_blackout"],
    ),
    (
        "the highstate is disabled",
        |vm| vm.record("highstate.json", &outcome("disabled")),
        "highstate_failed",
        &["applied nothing", "state.enable highstate"],
    ),
    (
        "a newer recorder names an outcome",
        |vm| vm.record("highstate.json", &outcome("novel")),
        "highstate_failed",
        &["BROKEN"],
    ),
    (
        "the daemon has no connection",
        |vm| vm.connection = None,
        "not_connected",
        &["BROKEN", "not connected"],
    ),
    (
        "the daemon runs without the watcher",
        |vm| vm.locks.clear(),
        "unknown",
        &["skipped minion"],
    ),
    (
        "only a minion of another id runs",
        |vm| vm.daemon = Some(listen_as(&vm.guest, "another")),
        "unknown",
        &["skipped minion"],
    ),
    (
        "the daemon has died, and left its socket",
        |vm| vm.daemon = None,
        "unknown",
        &["skipped minion"],
    ),
    (
        "its key is deleted",
        |vm| {
            vm.world.master.delete_key(&vm.id);
            vm.world.server.wait_for_state(&vm.id, "lapsed");
        },
        "key_lost",
        &["BROKEN", "deleted on the master"],
    ),
    (
        "its login is revoked",
        |vm| {
            drop(
                vm.world
                    .server
                    .run(&["login", "revoke", &vm.host.login_id()])
                    .ok(),
            )
        },
        "cut_off",
        &["BROKEN", "revoked"],
    ),
    (
        "it has been silent for hours",
        |vm| {
            vm.guest.run(&["report"]).ok();
            vm.is_silent = true;
            fs::remove_file(&vm.way_in).unwrap();
            vm.world.server.restart_after("3h");
        },
        "offline",
        &["cannot ask", "not been seen"],
    ),
];

#[test]
fn each_way_shows_its_health_and_the_doctor_says_why() {
    in_parallel(3, |thread| {
        for (way, break_it, health, words) in WAYS.iter().skip(thread).step_by(3) {
            let mut vm = Vm::new();
            break_it(&mut vm);
            if !vm.is_silent {
                vm.guest.run(&["report", "--quick"]).ok();
            }
            // Only the running server has the clock that a test can move on.
            let listed = if vm.is_silent {
                vm.host.vms()
            } else {
                vm.world.server.vms()
            };
            assert_eq!(listed[&vm.id]["health"], *health, "{way}");
            let doctor = vm.host.run(&["doctor"]);
            for word in *words {
                assert!(
                    doctor.out.contains(word),
                    "{way}: no {word:?} in {}",
                    doctor.out
                );
            }
            let is_no_fault = ["ok", "not_configured", "offline", "unknown"].contains(health);
            assert_eq!(doctor.status == 0, is_no_fault, "{way}");
        }
    });
}

/// An attached VM that is well. This process stands in for its minion, as far as the agent looks:
/// Salt's socket for events, a connection to the master, and the watcher's lock.
struct Vm {
    id: String,
    host: Host,
    guest: Guest,
    way_in: std::path::PathBuf,
    daemon: Option<UnixListener>,
    connection: Option<TcpStream>,
    locks: Vec<File>,
    is_silent: bool,
    world: World,
}

impl Vm {
    fn new() -> Self {
        let world = World::new();
        let (host, guest, way_in) = (world.developer(), world.guest("g"), world.path("env"));
        std::os::unix::fs::symlink("/usr/bin/env", &way_in).unwrap();
        let attach = host.command(&["attach", "--name=web", "--root"]);
        let id = attach.arg(&guest.root).arg("--").arg(&way_in).run().text();
        let watcher = guest
            .root
            .join("var/lib/devvm-salt/log_handlers/devvm_watcher.py");
        let watcher = File::open(watcher).unwrap();
        watcher.lock_shared().unwrap();
        let vm = Self {
            daemon: Some(listen_as(&guest, &id)),
            connection: TcpStream::connect(world.master.publish_port.address).ok(),
            locks: vec![watcher],
            is_silent: false,
            id,
            host,
            guest,
            way_in,
            world,
        };
        vm.record("highstate.json", &outcome("passed"));
        vm
    }

    fn result(&self, name: &str) -> std::path::PathBuf {
        self.guest
            .root
            .join("var/lib/devvm-salt/results")
            .join(name)
    }

    fn record(&self, name: &str, highstate: &Value) {
        fs::write(self.result(name), highstate.to_string()).unwrap();
    }
}

fn outcome(name: &str) -> Value {
    let mut highstate = report(&[])["highstate"].take();
    highstate["outcome"] = json!(name);
    highstate
}

fn listen_as(guest: &Guest, id: &str) -> UnixListener {
    let folder = guest.root.join("var/run/salt/minion");
    fs::create_dir_all(&folder).unwrap();
    let digest = Digest::of(id).to_string();
    UnixListener::bind(folder.join(format!("minion_event_{digest:.10}_pub.ipc"))).unwrap()
}
