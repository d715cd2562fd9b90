//! Leads and viewers, from their own laptops and in the page.

use crate::harness::fleet::populate;
use crate::harness::sample::{by_id, key_id, sorted};
use crate::harness::{Database, World, on_each_database};

const ROLES: &str = "leads = [{ person = \"Lena\" }]\nviewers = [{ person = \"vic\" }]";

#[test]
fn a_viewer_sees_the_group_and_a_lead_can_also_remove() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        server.set_in_group(ROLES);
        let developer = world.developer();
        let vm = world.up(&developer, "m1");
        let qa = world
            .guest("qa")
            .join_with_key(server, &server.add_group("qa"))
            .text();
        let [lead, viewer] = ["lena", "vic"].map(|name| world.laptop(name, name));
        let own = world.up(&lead, "own");

        for (host, role) in [(&lead, "lead"), (&viewer, "viewer")] {
            assert_eq!(host.run(&["whoami", "--json"]).rows()[0]["role"], role);
            let all = by_id(host.run(&["list", "--all", "--json"]).rows());
            assert_eq!(sorted(all.keys()), sorted([&vm, &own]));
            assert_eq!(host.run(&["show", &vm, "--json"]).json()["key"], "accepted");
            assert!(host.run(&["show", &vm]).text().contains("dev (unverified)"));
            host.run(&["show", &qa]).refused(&["someone else's"]);

            let html = server
                .page(&server.sign_in(&host.run(&["open"]).text()), "/")
                .body;
            assert!(html.contains(&vm) && !html.contains(&qa));
            assert!(html.contains("2 active") && html.contains("2 joins"));
        }
        assert_eq!(lead.vm_ids(), [own.as_str()]);
        master.unchanged_by(|| {
            viewer.run(&["destroy", &vm]).refused(&["someone else's"]);
            lead.run(&["destroy", &qa]).refused(&["someone else's"]);
            developer
                .run(&["list", "--all"])
                .refused(&["not a lead or a viewer"]);
        });

        lead.run(&["destroy", &vm]).ok();
        assert_eq!(master.keys(), sorted([own, qa]));
        assert_eq!(
            developer.vms()[&vm]["cause"],
            "lena, a lead of its group, removed it"
        );
        let removal = server.audit(&["--vm", &vm]).pop().unwrap();
        assert_eq!(removal["actor_name"], "lena");
    });
}

#[test]
fn a_role_needs_a_verified_name_and_ends_with_its_rule() {
    let world = World::new();
    let server = &world.server;
    server.set_in_group(ROLES);
    let copy = world.host("copy");
    copy.log_in_with(server, &server.key, "lena");
    copy.run(&["list", "--all"])
        .refused(&["only a verified person"]);

    let vm = world.up(&copy, "m1");
    let lead = world.laptop("lead", "lena");
    let cookie = server.sign_in(&lead.run(&["open"]).text());
    let path = format!("/vms/{vm}");
    server.page(&cookie, &path).ok();
    server.change(ROLES, "");
    assert_eq!(server.page(&cookie, &path).status, 404);

    // The line that the refusal suggests is one that works.
    let refusal = lead.run(&["list", "--all"]).refused(&[]).err;
    server.set_in_group(refusal.split_once("[groups.linux-dev-vm]: ").unwrap().1);
    server.page(&cookie, &path).ok();
}

#[test]
fn a_viewer_gets_a_group_of_several_pages_whole() {
    let world = World::with_stopped_server(&Database::Sqlite);
    world.server.edit("lease = \"30d\"", "lease = \"90d\"");
    world.server.start();
    world.server.set_in_group(ROLES);
    let ids = populate(&world, &Database::Sqlite, 1200);
    let listed = world
        .laptop("vic", "vic")
        .run(&["list", "--all", "--json"])
        .rows();
    assert_eq!(listed.len(), ids.len());
    assert_eq!(sorted(by_id(listed).into_keys()), ids);
}

#[test]
fn an_action_in_the_page_asks_first_and_cannot_be_sent_by_another_site() {
    let world = World::new();
    let World { server, master, .. } = &world;
    server.set_in_group(ROLES);
    let vm = world.up(&world.developer(), "m1");
    master.delete_key(&vm);
    server.wait_for_state(&vm, "lapsed");
    let lead = world.laptop("lena", "lena");
    let [cookie, other_session] = [(); 2].map(|()| server.sign_in(&lead.run(&["open"]).text()));

    for (action, state) in [("restore", "active"), ("remove", "removed")] {
        let path = format!("/vms/{vm}/{action}");
        assert!(
            server
                .page(&cookie, &format!("/vms/{vm}"))
                .body
                .contains(&path)
        );
        let post = || server.post(&path).header("Cookie", &cookie);
        let before = server.all_vms();
        let form = server.form_body(&cookie, &path);
        for forged in [
            post().body(""),
            post().body(server.form_body(&other_session, &path)),
            post()
                .header("Sec-Fetch-Site", "same-site")
                .body(form.as_str()),
            post()
                .header("Origin", "https://elsewhere.test")
                .body(form.as_str()),
        ] {
            assert_eq!(forged.send().status, 403);
        }
        assert_eq!(server.all_vms(), before);

        let own = post()
            .header("Origin", "null")
            .header("Sec-Fetch-Site", "same-origin");
        assert_eq!(own.body(form).send().status, 303);
        assert_eq!(server.all_vms()[&vm]["state"], state);
        assert_eq!(master.keys().contains(&vm), state == "active");
    }
}

#[test]
fn a_lead_cannot_restore_what_the_operator_has_cut_off() {
    let world = World::new();
    let World { server, master, .. } = &world;
    server.set_in_group(ROLES);
    let vm = world.up(&world.developer(), "m1");
    server.run(&["key", "revoke", &key_id(&server.key)]).ok();

    let cookie = server.sign_in(&world.laptop("lena", "lena").run(&["open"]).text());
    let path = format!("/vms/{vm}/restore");
    let form = server.form_body(&cookie, &format!("/vms/{vm}/remove"));
    let answer = server
        .post(&path)
        .header("Cookie", &cookie)
        .body(form)
        .send();
    assert!(answer.status == 403 && answer.body.contains("not in force"));
    assert!(master.keys().is_empty());
}
