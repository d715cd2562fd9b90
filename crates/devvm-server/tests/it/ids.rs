//! A new id spells no word, and ids from before that rule keep working.

use std::fs;

use regex_lite::Regex;

use crate::harness::sample::{enrolment, token, with};
use crate::harness::{Guest, World, files};
use crate::upkeep::restore::{back_up_as, restore_as_lost};

const SPELT: &str = "linux-dev-vm-0db0000000000000";

#[test]
fn no_new_id_that_the_server_takes_spells_a_word() {
    let world = World::new();
    let World { server, master, .. } = &world;
    server.change("vms_per_owner = 20", "vms_per_owner = 200");
    let (login, sound) = (server.log_in(&server.key), "7a3f5c9e4b4d8a2c");
    for (word, credential) in [("db", &server.key), ("ca", &login), ("01", &login)] {
        for place in 0..15 {
            let digits = format!("{}{word}{}", &sound[..place], &sound[place + 2..]);
            let body = with(enrolment(), "id", &format!("linux-dev-vm-{digits}"));
            let answer = server.enrol(credential, &body);
            answer.problem(422, "invalid_id", &["must alternate"]);
            assert!(answer.field("hint").contains("upgrade devvm"));
        }
    }
    assert!(master.keys().is_empty() && server.all_vms().is_empty());

    let drawn = world.up(&world.developer(), "m1");
    let shape = Regex::new("^linux-dev-vm-([0-9][a-f]){8}$").unwrap();
    assert!(shape.is_match(&drawn), "{drawn}");
    server.change("hook = false", "hook = true");
    server.enrol(&login, &with(enrolment(), "id", SPELT)).ok();
}

/// Makes it a guest that an earlier agent has drawn `SPELT` for, and that has yet to be enrolled.
fn draw_as_an_earlier_agent(world: &World, guest: &Guest) {
    let vm = guest.join_with_key(&world.server, &world.server.key).text();
    world.server.run(&["vm", "remove", &vm]).ok();
    let mut state = files::read_json(&guest.identity);
    state["drawn"] = state["enrolled"].take()["identity"].take();
    state["drawn"]["id"] = SPELT.into();
    state["drawn"]["token"] = token("vm").into();
    fs::write(&guest.identity, state.to_string()).unwrap();
}

#[test]
fn an_upgraded_agent_gives_up_the_id_that_was_refused() {
    let world = World::new();
    let guest = world.guest("guest");
    draw_as_an_earlier_agent(&world, &guest);
    let vm = guest.join_with_key(&world.server, &world.server.key).text();
    assert_ne!(vm, SPELT);
    assert_eq!(world.master.keys(), [vm]);
}

#[test]
fn an_older_id_renews_rejoins_after_a_lapse_and_comes_through_a_restore() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let before = back_up_as(&world, "before");
    let guest = world.guest("guest");
    let join = || guest.join_with_key(server, &server.key).text();
    draw_as_an_earlier_agent(&world, &guest);
    server.change("hook = false", "hook = true");
    assert_eq!(join(), SPELT);
    server.change("hook = true", "hook = false");

    guest.run(&["renew"]).ok();
    master.delete_key(SPELT);
    server.wait_for_state(SPELT, "lapsed");
    assert_eq!(join(), SPELT);
    let after = back_up_as(&world, "after");

    // From the older backup only the master knows the id.
    for backup in [after, before] {
        server.stop();
        fs::remove_file(server.folder.join("devvm.db")).unwrap();
        restore_as_lost(server, &backup).ok();
        server.start();
        assert_eq!(join(), SPELT);
        guest.run(&["renew"]).ok();
        assert_eq!(master.keys(), [SPELT]);
    }
}
