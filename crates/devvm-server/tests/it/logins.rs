//! Where logins are kept, and how they begin and end.

use std::collections::BTreeSet;
use std::fs;

use crate::harness::sample::{column, key_id, sorted};
use crate::harness::{Program, World, files, in_parallel};

#[test]
fn without_a_keyring_a_private_file_is_announced_once() {
    let world = World::new();
    let (server, host) = (&world.server, world.host("user").without_devvm_home());
    let log_in = || {
        host.command(&["login", "--server", &server.url])
            .stdin(&server.key)
            .run()
    };
    log_in().notes(&format!(
        "Keeping logins in {}/logins.json",
        host.state.display()
    ));
    for later in [log_in(), host.run(&["list"])] {
        assert!(!later.ok().err.contains("Keeping"));
    }

    host.ticket("m1");
    let paths = files::beneath(&host.state).into_keys();
    let records = paths.filter(|path| path.extension().is_some_and(|it| it == "json"));
    assert_eq!(
        records
            .map(|path| files::mode(&path))
            .collect::<BTreeSet<_>>(),
        [0o600].into()
    );
    assert_eq!(files::mode(&host.state), 0o700);
    assert!(!files::text_beneath(&host.folder).contains(&server.key));
}

#[test]
fn my_vms_are_still_mine_after_a_logout_or_a_new_key() {
    let world = World::new();
    let (server, host, guest) = (&world.server, world.developer(), world.guest("guest"));
    let vm = guest.join(host.ticket("m1"));
    host.run(&["logout"]).ok();
    host.log_in_with(server, &server.key, "renamed");
    assert_eq!(host.vms()[&vm]["owner"], "renamed");

    server.run(&["key", "revoke", &key_id(&server.key)]).ok();
    assert_eq!(host.run(&["whoami"]).status, 1);
    host.log_in_with(server, &server.add_key(&[]), "dev");
    assert_eq!(host.vm_ids(), [vm.as_str()]);
    assert_eq!(guest.join(host.ticket("m1")), vm);
}

#[test]
fn machines_in_parallel_share_one_login() {
    let world = World::new();
    let (server, host) = (&world.server, world.host("host"));
    host.write_project(format!(
        "server = \"{}\"\nservice_key = \"{}\"\n",
        server.url, server.key
    ));
    let ids = sorted(in_parallel(8, |number| {
        let name = format!("m{number}");
        world.guest(&name).join(host.ticket(&name))
    }));
    assert_eq!(world.master.keys(), ids);
    assert_eq!(host.vm_ids(), ids);
    assert_eq!(server.log().matches("POST /v1/logins").count(), 1);
}

#[test]
fn two_groups_have_two_logins() {
    let world = World::new();
    let (server, host) = (&world.server, world.developer());
    host.log_in_with(server, &server.add_group("linux-qa-vm"), "dev");
    host.run(&["up", "--machine", "m1"])
        .refused(&["which login is meant"]);
    for group in ["linux-dev-vm", "linux-qa-vm"] {
        let vm = world
            .guest(group)
            .join(host.ticket_with(group, &["--group", group]));
        assert!(vm.starts_with(group));
    }
    assert_eq!(
        host.command(&["list", "--json"])
            .in_folder("/")
            .run()
            .rows()
            .len(),
        2
    );
    host.run(&["logout", "--group", "linux-qa-vm"]).ok();
    assert_eq!(
        column(&host.run(&["whoami", "--json"]).rows(), "group"),
        ["linux-dev-vm"]
    );
}

#[test]
fn a_machine_moved_to_another_group_gets_a_new_id_and_loses_the_old() {
    let world = World::new();
    let (server, host, guest) = (&world.server, world.developer(), world.guest("guest"));
    guest.join(host.ticket("m1"));
    host.log_in_with(server, &server.add_group("linux-qa-vm"), "dev");
    server.stop();
    host.run(&["up", "--machine", "m1", "--group", "linux-qa-vm"])
        .refused(&["cannot reach"]);
    server.start();
    assert_eq!(host.vms().len(), 1);
    let vm = guest.join(host.ticket_with("m1", &["--group", "linux-qa-vm"]));
    assert!(vm.starts_with("linux-qa-vm-"));
    assert_eq!(world.master.keys(), [vm]);
}

#[test]
fn init_writes_what_a_project_needs_and_overwrites_nothing() {
    let world = World::new();
    let (server, host) = (&world.server, world.host("host"));
    host.run(&["init"]).refused(&["--server"]);
    let lines = host.run(&["init", "--server", &server.url]).text();
    assert!(lines.contains("config.vm.provision :devvm"));
    let plugin = fs::read_to_string(files::in_repository("vagrant/devvm.rb")).unwrap();
    assert_eq!(
        fs::read_to_string(host.folder.join("vagrant/devvm.rb")).unwrap(),
        plugin
    );

    let before = files::beneath(&host.folder);
    host.run(&["init"]).ok();
    host.run(&["init", "--server", "elsewhere.test"])
        .refused(&["never overwrites"]);
    assert_eq!(files::beneath(&host.folder), before);

    host.command(&["login"]).stdin(&server.key).run().ok();
    assert!(host.vms().is_empty());
}

#[test]
fn bash_completes_a_command() {
    let completions = Program::new("devvm")
        .args(&["completions", "bash"])
        .run()
        .text();
    let typing = "COMP_WORDS=(devvm wh) COMP_CWORD=1\n_devvm devvm wh devvm; echo \"$COMPREPLY\"";
    let bash = Program::other("bash").stdin(format!("{completions}\n{typing}"));
    assert_eq!(bash.run().text(), "whoami");
}
