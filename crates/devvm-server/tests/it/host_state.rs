//! The queue of destroys, `list` without a server, commands in parallel, and the loader.

use std::fs;

use serde_json::Value;

use crate::harness::sample::{by_id, column, sorted};
use crate::harness::{Host, Server, World, files, in_parallel, on_each_database};

#[test]
fn any_later_command_delivers_a_queued_destroy() {
    let commands: [&[&str]; 8] = [
        &["list"],
        &["whoami"],
        &["logout"],
        &["doctor"],
        &["prune"],
        &["init"],
        &["up", "--machine", "m2"],
        &["destroy", "--machine", "m3"],
    ];
    // Most of the time goes in waiting for a server that is stopped.
    in_parallel(commands.len(), |number| {
        let world = World::new();
        let host = world.developer();
        world.guest("guest").join(host.ticket("m1"));
        world.server.stop();
        host.destroy("m1").notes("is queued");
        world.server.start();
        host.run(commands[number]).ok();
        assert!(world.master.keys().is_empty(), "{:?}", commands[number]);
    });
}

#[test]
fn the_queue_needs_no_login() {
    let world = World::new();
    let host = world.developer();
    world.guest("guest").join(host.ticket("m1"));
    host.run(&["logout"]).ok();
    host.run(&["list"]).notes("not logged in");
    world.server.stop();
    host.destroy("m1");
    world.server.start();
    host.run(&["list"]).refused(&["not logged in"]);
    assert!(world.master.keys().is_empty());
}

#[test]
fn a_server_that_is_away_does_not_hold_up_another() {
    let world = World::new();
    let (first, host) = (&world.server, world.developer());
    let second = Server::init(world.path("second"), &world.master);
    second.start();
    host.log_in(&second);
    let stuck = world
        .guest("stuck")
        .join(host.ticket_with("stuck", &["--server", &first.url]));
    let free = world
        .guest("free")
        .join(host.ticket_with("free", &["--server", &second.url]));

    first.while_silent(|| {
        let listed = host.run(&["list", "--json"]);
        let listed = listed.notes("showing only what this host knows of group linux-dev-vm");
        assert_eq!(column(&listed.rows(), "state"), ["active", "unknown"]);
        host.destroy("stuck");
        host.destroy("free").notes(&format!("Removed {free}"));
        assert_eq!(world.master.keys(), [stuck]);
    });
}

#[test]
fn without_the_server_only_an_enrolled_guest_comes_up() {
    let world = World::new();
    let (host, guest) = (world.developer(), world.guest("guest"));
    let vm = guest.join(host.ticket("m1"));
    host.ticket("never-joined");
    let online = host.ticket("m1");
    world.server.stop();
    assert_eq!(guest.join(host.ticket("m1")), vm);
    assert_eq!(guest.join(online), vm);
    host.run(&["up", "--machine", "new"])
        .refused(&["cannot reach"]);
    for guest in [guest, world.guest("empty")] {
        guest
            .try_join(host.ticket("never-joined"))
            .refused(&["not enrolled"]);
    }
}

#[test]
fn a_vm_that_this_host_has_no_record_of_is_elsewhere() {
    let world = World::new();
    let (host, laptop) = (world.developer(), world.host("laptop"));
    let vm = world.guest("guest").join(host.ticket("m1"));
    fs::create_dir(&laptop.state).unwrap();
    fs::copy(
        host.state.join("logins.json"),
        laptop.state.join("logins.json"),
    )
    .unwrap();
    assert_eq!(laptop.vms()[&vm]["presence"], "elsewhere");
    assert_eq!(host.vms()[&vm]["presence"], "cannot_tell");
    for anyone in [host, laptop] {
        assert!(anyone.run(&["prune", "--yes", "--json"]).rows().is_empty());
    }
    assert_eq!(world.master.keys(), [vm]);
}

#[test]
fn outside_vagrant_a_new_machine_in_the_same_place_replaces_the_old() {
    let world = World::new();
    let host = world.developer();
    let up = |machine, name| {
        world
            .guest(machine)
            .join(host.ticket_with(machine, &["--project", ".", "--name", name]))
    };
    up("m1", "web");
    let remaining = sorted([up("m2", "db"), up("m3", "web")]);
    assert_eq!(world.master.keys(), remaining);
}

#[test]
fn a_damaged_record_is_named_and_hides_no_other() {
    let world = World::new();
    let host = world.developer();
    let ids = sorted(["a", "b"].map(|name| world.guest(name).join(host.ticket(name))));
    let damaged = &host.machine_records()[0];
    fs::write(damaged, "{").unwrap();
    let listed = host
        .run(&["list", "--json"])
        .notes(&format!("{} is damaged", damaged.display()));
    assert_eq!(sorted(by_id(listed.rows()).into_keys()), ids);
    assert_eq!(fs::read_to_string(damaged).unwrap(), "{");
}

#[test]
fn parallel_commands_never_damage_the_state() {
    let world = World::new();
    let host = world.developer();
    // Each step is taken twice at once. Returns the VM if it is to stay.
    let life = |number: usize| {
        let name = format!("m{number}");
        let tickets = in_parallel(2, |_| host.ticket(&name));
        let ids = in_parallel(2, |which| {
            world.guest(&name).try_join(&tickets[which]).text()
        });
        assert_eq!(ids[0], ids[1]);
        let listed = host.run(&["list"]).ok();
        assert!(!listed.err.contains("warning"), "{}", listed.err);
        if number % 2 == 1 {
            return Some(ids[0].clone());
        }
        in_parallel(2, |_| host.destroy(&name));
        None
    };
    let waves = (0..3).flat_map(|wave| in_parallel(6, |number| life(wave * 6 + number)));
    let kept = sorted(waves.flatten());

    assert_eq!(kept.len(), 9);
    assert_eq!(host.vm_ids(), kept);
    assert_eq!(world.master.keys(), kept);
    let records: Vec<Value> = host
        .machine_records()
        .iter()
        .map(|it| files::read_json(it))
        .collect();
    assert_eq!(sorted(column(&records, "vm")), kept);
    assert!(files::beneath(&host.state.join("destroyed")).is_empty());
}

#[test]
fn a_vm_that_the_operator_removed_is_listed_until_its_machine_has_another() {
    on_each_database(|database| {
        let world = World::on(database);
        let (host, guest) = (world.developer(), world.guest("guest"));
        let vm = guest.join(host.ticket("m1"));
        world.server.run(&["vm", "remove", &vm]).ok();
        assert_eq!(host.vms()[&vm]["state"], "removed");
        host.run(&["list"])
            .notes("has no key any more: the operator removed it");
        host.log_in_with(&world.server, &world.server.key, "dev");
        assert_eq!(host.vms()[&vm]["state"], "removed");

        let successor = guest.join(host.ticket("m1"));
        assert_eq!(host.vm_ids(), [successor.as_str()]);
        world.server.run(&["vm", "remove", &successor]).ok();
        assert_eq!(host.vm_ids(), [successor]);
        host.destroy("m1");
        assert!(host.vms().is_empty());
    });
}

#[test]
fn a_login_to_another_group_than_the_projects_is_named() {
    let world = World::new();
    let host = world.host("host");
    host.run(&["init", "--server", &world.server.url]).ok();
    host.log_in_with(&world.server, &world.server.add_group("qa"), "dev");
    let up = host.run(&["up", "--machine", "m1"]);
    up.refused(&["only to group qa", "`group = \"qa\"` in devvm.toml"]);
}

#[test]
fn init_replaces_a_long_plugin_by_the_loader_unless_it_was_edited() {
    let scratch = tempfile::tempdir().unwrap();
    let host = Host::new(scratch.path().join("host"));
    let read = |name| fs::read_to_string(files::in_repository(name)).unwrap();
    let loader = read("vagrant/devvm.rb");
    assert!(loader.lines().count() <= 30);
    let path = host.folder.join("vagrant/devvm.rb");
    host.run(&["init", "--server", "salt.test"]).ok();
    let init_over = |text: &str| {
        fs::write(&path, text).unwrap();
        let notes = host.run(&["init"]).ok().err;
        (fs::read_to_string(&path).unwrap(), notes)
    };

    let long = read("tests/vagrant/long_plugin/devvm.rb");
    for unedited in [long.clone(), long.replace('\n', "\r\n")] {
        let (after, notes) = init_over(&unedited);
        assert_eq!(after, loader);
        assert!(notes.contains("Replaced the plugin"), "{notes}");
    }
    for edited in [long + "# Ours.\n", loader.replace("PATH", "path")] {
        let (after, notes) = init_over(&edited);
        assert_eq!(after, edited);
        assert!(notes.contains("warning: kept vagrant/devvm.rb"), "{notes}");
    }
    let (_, notes) = init_over(&loader.replace('\n', "\r\n"));
    assert!(!notes.contains("devvm.rb"), "{notes}");
}
