//! One person in several logins, with no identity provider.

use std::fs;

use crate::harness::sample::{enrolment, key_id, sorted, with};
use crate::harness::{World, on_each_database};

#[test]
fn a_persons_vms_are_theirs_from_any_host_and_share_one_quota() {
    on_each_database(|database| {
        let world = World::on(database);
        let server = &world.server;
        server.change("vms_per_owner = 20", "vms_per_owner = 2");
        let first = world.laptop("first", "alice");
        let second = world.laptop("second", " ALICE\r");
        let vms = [world.up(&first, "m1"), world.up(&second, "m2")];

        let listed = second.vms();
        assert_eq!(sorted(listed.keys()), sorted(&vms));
        assert_eq!(listed[&vms[0]]["owner"], "alice");
        assert_eq!(listed[&vms[0]]["verified"], true);
        assert_eq!(listed[&vms[0]]["presence"], "elsewhere");

        let third = world.guest("m3");
        let refusal = ["alice has reached the limit of 2"];
        third.try_join(second.ticket("m3")).refused(&refusal);
        let key = server.add_key(&["--person", "alice"]);
        third.join_with_key(server, &key).refused(&refusal);

        second.run(&["destroy", &vms[0]]).ok();
        let direct = third.join_with_key(server, &key).text();
        assert_eq!(first.vm_ids(), sorted([&vms[1], &direct]));
        assert_eq!(first.vms()[&direct]["verified"], true);
    });
}

#[test]
fn a_persons_login_to_one_group_reaches_nothing_in_another() {
    let world = World::new();
    let server = &world.server;
    let vm = world.up(&world.laptop("first", "alice"), "m1");
    server.add_group("qa");
    let qa = world.host("qa");
    let key = server
        .run(&["key", "add", "qa", "--person", "alice"])
        .text();
    qa.log_in_with(server, &key, "alice");

    assert!(qa.vms().is_empty());
    qa.run(&["destroy", &vm]).refused(&["someone else's"]);
}

#[test]
fn a_typed_name_that_copies_a_verified_one_gets_nothing_of_that_persons() {
    let world = World::new();
    let server = &world.server;
    server.change("vms_per_owner = 20", "vms_per_owner = 2");
    let alice = world.laptop("alice", "alice");
    let hers = world.up(&alice, "hers");
    let copy = world.host("copy");
    copy.log_in_with(server, &server.key, "alice");
    let typed = world.up(&copy, "typed");
    let direct = with(enrolment(), "owner", "alice");
    server.enrol(&server.key, &direct).ok();

    assert_eq!(copy.vm_ids(), [typed.as_str()]);
    assert_eq!(copy.vms()[&typed]["verified"], false);
    copy.run(&["destroy", &hers]).refused(&["someone else's"]);
    let cookie = server.sign_in(&copy.run(&["open"]).text());
    assert!(!server.page(&cookie, "/?show=all").ok().body.contains(&hers));
    assert_eq!(server.page(&cookie, &format!("/vms/{hers}")).status, 404);

    // Nor do its VMs show in her list, or use up her quota.
    let another = world.up(&alice, "another");
    assert_eq!(alice.vm_ids(), sorted([hers, another]));
}

#[test]
fn logging_in_as_a_person_takes_along_the_vms_of_the_replaced_login() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, host) = (&world.server, world.developer());
        let forgotten = world.up(&host, "forgotten");
        fs::remove_file(&host.machine_records()[0]).unwrap();
        let recorded = world.up(&host, "recorded");
        let colleague = world.host("colleague");
        colleague.log_in(server);
        let theirs = world.up(&colleague, "theirs");

        host.log_in_with(server, &server.add_key(&["--person", "alice"]), "dev");
        assert_eq!(colleague.vm_ids(), [theirs]);
        let elsewhere = world.laptop("elsewhere", "alice");
        assert_eq!(elsewhere.vm_ids(), sorted([forgotten, recorded]));

        server.run(&["key", "revoke", &key_id(&server.key)]).ok();
        world.guest("forgotten").run(&["renew"]).ok();
    });
}

#[test]
fn a_vm_outlives_its_persons_revoked_key_once_they_have_another() {
    let world = World::new();
    let (server, host) = (&world.server, world.host("host"));
    let leaked = server.add_key(&["--person", "alice"]);
    host.log_in_with(server, &leaked, "alice");
    let vm = world.up(&host, "m1");
    server.run(&["key", "revoke", &key_id(&leaked)]).ok();
    world.guest("m1").run(&["renew"]).refused(&["revoked"]);

    host.log_in_with(server, &server.add_key(&["--person", "alice"]), "alice");
    assert_eq!(world.up(&host, "m1"), vm);
    world.guest("m1").run(&["renew"]).ok();
}

#[test]
fn a_shared_key_cannot_take_a_persons_vm_even_on_its_own_host_or_guest() {
    let world = World::new();
    let (server, host, guest) = (&world.server, world.host("host"), world.guest("m1"));
    let key = server.add_key(&["--person", "alice"]);
    host.log_in_with(server, &key, "alice");
    let vm = world.up(&host, "m1");
    server.run(&["key", "revoke", &key_id(&key)]).ok();

    host.log_in_with(server, &server.key, "alice");
    assert!(host.vms().is_empty());
    let kept = ["belongs to alice", "log in as that person"];
    host.run(&["up", "--machine", "m1"]).refused(&kept);
    guest.join_with_key(server, &server.key).refused(&kept);
    assert_eq!(server.vms()[&vm]["verified"], true);

    host.log_in_with(server, &server.add_key(&["--person", "alice"]), "alice");
    assert_eq!(world.up(&host, "m1"), vm);
}
