//! A SQLite file that is empty, cut short or partly overwritten is never served as a registry.

use std::fs;
use std::os::unix::fs::FileExt;

use crate::harness::sample::enrolment;
use crate::harness::{Database, World, fleet};

const PAGE: usize = 4096;

#[test]
fn a_damaged_file_is_named_at_the_start_and_left_as_it_is() {
    let world = World::with_stopped_server(&Database::Sqlite);
    fleet::populate(&world, &Database::Sqlite, 300);
    let path = world.server.folder.join("devvm.db");
    let sound = fs::read(&path).unwrap();
    let mut zeroed = sound.clone();
    zeroed[sound.len() - 20 * PAGE..].fill(0);

    for (contents, words) in [
        (&[][..], "holds no registry"),
        (&sound[..sound.len() / 2], "damaged"),
        (&zeroed, "damaged"),
        (b"not a database at all", "damaged"),
    ] {
        fs::write(&path, contents).unwrap();
        world.master.unchanged_by(|| {
            world.server.run(&["serve"]).refused(&[words, "backup"]);
            let report = world.server.run(&["doctor"]);
            assert!(
                report.status == 1 && report.out.contains(words),
                "{report:?}"
            );
        });
        assert!(fs::read(&path).unwrap() == contents);
    }
}

#[test]
fn no_everyday_command_makes_tables() {
    let World { server, .. } = &World::with_stopped_server(&Database::Sqlite);
    let path = server.folder.join("devvm.db");
    fs::write(&path, "").unwrap();
    for command in [
        &["vm", "list"][..],
        &["audit"],
        &["key", "add", "linux-dev-vm"],
    ] {
        server.run(command).refused(&["holds no registry"]);
    }
    assert_eq!(path.metadata().unwrap().len(), 0);
}

#[test]
fn damage_under_a_running_server_shows_in_its_health() {
    let World { server, .. } = &World::with_stopped_server(&Database::Sqlite);
    let select = "SELECT CAST(rootpage AS TEXT) FROM sqlite_schema WHERE name = 'service_keys'";
    let page: usize = Database::Sqlite.text(server, select).parse().unwrap();
    server.start();
    let file = fs::File::options()
        .write(true)
        .open(server.folder.join("devvm.db"));
    file.unwrap()
        .write_all_at(&[0; PAGE], ((page - 1) * PAGE) as u64)
        .unwrap();

    let answer = server.enrol(&server.key, &enrolment());
    answer.problem(503, "database_failed", &["damaged"]);
    server
        .get("/healthz")
        .send()
        .problem(503, "database_failed", &[]);
}
