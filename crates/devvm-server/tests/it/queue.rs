//! What a host and a guest do when the server is gone, or has lost its registry.

use std::fs;
use std::path::PathBuf;

use devvm_protocol::MachineToken;

use crate::harness::{Host, Server, World, files, in_parallel};

fn queued(host: &Host) -> usize {
    fs::read_dir(host.state.join("destroyed")).unwrap().count()
}

/// Puts `database` in the place of the server's. Returns the one that it had.
fn swap_database(server: &Server, database: Option<&[u8]>) -> Vec<u8> {
    server.stop();
    let path = server.folder.join("devvm.db");
    let before = fs::read(&path).unwrap();
    fs::write(&path, database.unwrap_or(&before)).unwrap();
    server.start();
    before
}

#[test]
fn nothing_is_dropped_on_the_word_of_a_server_that_has_lost_its_registry() {
    let world = World::new();
    let host = world.developer();
    let old_backup = swap_database(&world.server, None);
    let destroyed = world.guest("destroyed").join(host.ticket("m1"));
    let leaving = world.guest("leaving");
    leaving.join(host.ticket("m2"));
    host.vms();

    let right_one = swap_database(&world.server, Some(&old_backup));
    host.destroy("m1")
        .notes(&format!("the removal of {destroyed} is queued"))
        .notes("salt-key -d");
    leaving.run(&["leave"]).refused(&["no record", "--force"]);
    assert_eq!((queued(&host), world.master.keys().len()), (1, 2));

    swap_database(&world.server, Some(&right_one));
    host.run(&["list"]).notes(&format!("Removed {destroyed}"));
    leaving.run(&["leave"]).ok();
    assert_eq!((queued(&host), world.master.keys().len()), (0, 0));
}

#[test]
fn a_guest_can_be_forced_to_leave_a_server_that_does_not_know_it() {
    let world = World::new();
    let empty = swap_database(&world.server, None);
    let guest = world.guest("guest");
    guest.join_with_key(&world.server, &world.server.key).ok();
    swap_database(&world.server, Some(&empty));
    guest.run(&["leave", "--force"]).notes("no record");
    assert!(!guest.identity.exists());
}

#[test]
fn a_removal_rests_after_three_tries_until_a_command_reaches_its_server() {
    let commands: [&[&str]; 5] = [
        &["list"],
        &["whoami"],
        &["doctor"],
        &["logout"],
        &["up", "--machine", "m2"],
    ];
    in_parallel(commands.len(), |number| {
        let world = World::new();
        let host = world.developer();
        world.guest("guest").join(host.ticket("m1"));
        world.server.stop();
        host.destroy("m1").notes("--drop-queued");
        for _ in 0..2 {
            host.run(&["init"]).notes("still queued");
        }
        world.server.start();
        host.run(&["init"]).ok();
        assert_eq!(world.master.keys().len(), 1);

        host.run(commands[number]).notes("Removed");
        assert_eq!((queued(&host), world.master.keys().len()), (0, 0));
    });
}

#[test]
fn a_queued_removal_can_be_given_up() {
    let world = World::new();
    let host = world.developer();
    host.ticket("m1");
    world.server.stop();
    host.destroy("m1");
    host.run(&["prune", "--drop-queued", "--dry-run"]).ok();
    host.run(&["prune", "--drop-queued", "--yes", "--server", "other.test"])
        .ok();
    assert_eq!(queued(&host), 1);
    host.run(&["prune", "--drop-queued", "--yes"])
        .notes("given up: 1");
    assert_eq!(queued(&host), 0);
}

#[test]
fn a_home_from_a_backup_heals_at_the_next_up() {
    let world = World::new();
    let (host, guest) = (world.developer(), world.guest("guest"));
    let first = guest.join(host.ticket("m1"));
    files::copy_folder(&host.state, &world.path("backup"));
    host.destroy("m1");
    fs::remove_dir_all(&host.state).unwrap();
    files::copy_folder(&world.path("backup"), &host.state);

    let second = guest.join(host.ticket("m1"));
    assert_ne!(first, second);
    assert_eq!(world.master.keys(), [second]);
    host.destroy("m1");
    assert_eq!((queued(&host), world.master.keys().len()), (0, 0));
}

#[test]
fn with_many_queued_an_outage_costs_one_try_and_one_line() {
    let world = World::new();
    let host = world.developer();
    host.ticket("m1");
    let record = files::read_json(&host.machine_records()[0]);
    fs::create_dir(host.state.join("destroyed")).unwrap();
    for _ in 0..500 {
        let (mut other, token) = (record.clone(), MachineToken::generate());
        other["token"] = token.expose().into();
        let path = host
            .state
            .join(format!("destroyed/{}.json", token.digest()));
        fs::write(path, other.to_string()).unwrap();
    }
    let tries = || -> u64 {
        let paths = files::beneath(&host.state.join("destroyed")).into_keys();
        let count = |path: PathBuf| files::read_json(&path)["failed_tries"]["count"].as_u64();
        paths.map(count).map(Option::unwrap).sum()
    };

    world.server.stop();
    let said = host.destroy("m1").notes("501 machines are queued").err;
    assert_eq!((said.lines().count(), tries()), (1, 1), "{said}");
    // The server then rests, though most of its removals were never tried.
    for _ in 0..12 {
        host.run(&["init"]).ok();
    }
    assert_eq!(tries(), 3);
}
