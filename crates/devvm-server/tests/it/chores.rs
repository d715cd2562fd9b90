//! A chore that has stopped shows wherever an operator looks.

use crate::harness::sample::enrolment;
use crate::harness::{Database, Port, World, wait_until};
use crate::monitoring::scrape;

#[test]
fn a_chore_that_keeps_failing_shows_in_the_log_the_health_the_doctor_and_a_metric() {
    let World { server, master, .. } = &World::with_stopped_server(&Database::Sqlite);
    let port = Port::reserve();
    let setting = format!("metrics_listen = \"{}\"", port.address);
    server.edit("# metrics_listen = \"127.0.0.1:9998\"", &setting);
    server.start();
    server.enrol(&server.key, &enrolment()).ok();
    let metric = || scrape(&port)["devvm_chore_stopped{chore=\"honour held calls\"}"];

    // Of all that the server does, only this chore and the hook need the table.
    Database::Sqlite.execute(server, "ALTER TABLE holds RENAME TO hidden");
    wait_until(|| server.log().contains("a chore has stopped"));
    let words = ["cannot honour held calls"];
    server
        .get("/healthz")
        .send()
        .problem(503, "chore_stopped", &words);
    server
        .run(&["doctor", "--json"])
        .broken_at("chores", &words);
    assert_eq!(metric(), 1.0);
    server.enrol(&server.key, &enrolment()).ok();
    assert_eq!(master.keys().len(), 2);

    // A client prefers it to a server that cannot enrol.
    let broken = World::new();
    std::fs::remove_dir(broken.master.pki_dir.join("minions")).unwrap();
    std::fs::copy(
        server.folder.join("ca.pem"),
        broken.server.folder.join("ca.pem"),
    )
    .unwrap();
    std::fs::copy(
        server.folder.join("ca.key"),
        broken.server.folder.join("ca.key"),
    )
    .unwrap();
    broken.server.restart();
    let both = format!("{},{}", broken.server.url, server.url);
    let join = broken.guest("guest").command(&["join", "--server", &both]);
    join.stdin(&server.key).run().ok();

    Database::Sqlite.execute(server, "ALTER TABLE hidden RENAME TO holds");
    wait_until(|| server.log().contains("a chore runs again"));
    server.get("/healthz").send().ok();
    assert_eq!(metric(), 0.0);
}
