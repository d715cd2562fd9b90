//! Removing and restoring a VM in the fleet page.

use std::fs;

use crate::harness::sample::{key_id, report};
use crate::harness::{Answer, Server, World, on_each_database};

fn operator(server: &Server) -> String {
    server.sign_in(&server.run(&["open"]).text())
}

fn act(server: &Server, cookie: &str, path: &str) -> Answer {
    let form = server.form_body(cookie, path);
    server.post(path).header("Cookie", cookie).body(form).send()
}

#[test]
fn a_restore_is_one_event_however_often_it_is_asked_for_and_is_no_join() {
    on_each_database(|database| {
        let World { server, master, .. } = &World::on(database);
        let cookie = operator(server);
        let [in_page, by_command] = [(); 2].map(|()| {
            let id = server.enrol_reporting(&server.key, &report(&[]));
            master.delete_key(&id);
            server.wait_for_state(&id, "lapsed");
            id
        });
        for _ in 0..2 {
            assert_eq!(
                act(server, &cookie, &format!("/vms/{in_page}/restore")).status,
                303
            );
            let twice = ["vm", "restore", &by_command, &by_command.to_uppercase()];
            server.run(&twice).notes("back on the master: 1.");
        }
        assert_eq!(master.keys().len(), 2);
        assert_eq!(database.count(server, "events WHERE action = 'restore'"), 2);
        let html = server.page(&cookie, "/").body;
        for words in [">2 active<", ">2 joins<", ">2 removed or lapsed<"] {
            assert!(html.contains(words), "{words}");
        }
    });
}

#[test]
fn a_revoked_vm_is_not_offered_a_restore_and_its_page_says_why() {
    let World { server, .. } = &World::new();
    let id = server.enrol_reporting(&server.key, &report(&[]));
    server.run(&["key", "revoke", &key_id(&server.key)]).ok();
    let html = server.page(&operator(server), &format!("/vms/{id}")).body;
    let (_, why) = html.split_once("It cannot be restored").unwrap();
    assert!(why.split_once("</p>").unwrap().0.contains("it was revoked"));
    assert!(!html.contains("/restore") && html.contains("/remove"));
}

#[test]
fn a_removal_that_the_master_cannot_follow_says_so_and_keeps_the_place() {
    let World { server, master, .. } = &World::new();
    let id = server.enrol_reporting(&server.key, &report(&[]));
    let cookie = operator(server);
    fs::rename(master.pki_dir.join("minions"), master.pki_dir.join("away")).unwrap();
    let answer = act(server, &cookie, &format!("/vms/{id}/remove?q=dev&page=2"));
    assert_eq!(answer.status, 503);
    for words in [
        "<h1>That is on record, but the master has yet to follow",
        "is removed for good, but its key is still on the master",
        "href=\"/?q=dev&amp;page=2#vms\"",
    ] {
        assert!(answer.body.contains(words), "{}", answer.body);
    }
    assert_eq!(server.all_vms()[&id]["state"], "removed");
}
