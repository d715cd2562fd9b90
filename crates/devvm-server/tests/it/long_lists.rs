//! The operator's commands on more VMs than one page or one batch holds.

use std::collections::HashSet;
use std::fs;

use crate::harness::sample::{column, public_key};
use crate::harness::{World, fleet, on_each_database};

const MANY: usize = 1100;

#[test]
fn restore_the_lists_and_a_new_master_miss_none() {
    on_each_database(|database| {
        let world = World::with_stopped_server(database);
        let World { server, master, .. } = &world;
        let ids = fleet::populate(&world, database, MANY);
        assert_eq!(
            column(&server.run(&["vm", "list", "--json"]).rows(), "id"),
            ids
        );
        let table = server.run(&["vm", "list"]).text();
        let places: HashSet<_> = table
            .lines()
            .skip(1)
            .map(|row| row.find("active"))
            .collect();
        assert_eq!((table.lines().count(), places.len()), (MANY + 1, 1));

        server.run(&["ca", "prepare"]).ok();
        let status = server.run(&["ca", "status", "--json"]).json();
        assert_eq!(column(status["vms"].as_array().unwrap(), "id"), ids);
        let status = server.run(&["ca", "status"]).text();
        assert!(status.contains(&format!("0 logins and {MANY} VMs still need")));

        ids.iter().for_each(|id| master.delete_key(id));
        server.run(&["vm", "restore"]).notes(&format!(": {MANY}."));
        assert_eq!(master.keys(), ids);
        let events = server.audit(&["--limit", "1050"]);
        let restored: HashSet<_> = column(&events, "vm").into_iter().collect();
        assert_eq!((events.len(), restored.len()), (1050, 1050));

        let masters = server.run(&["master", "list", "--json"]).rows();
        server
            .run(&["master", "forget", column(&masters, "name")[0]])
            .ok();
        assert_eq!(database.count(server, "placements"), 0);
        server.start();
        assert_eq!(database.count(server, "placements"), MANY);
    });
}

#[test]
fn a_key_that_cannot_be_imported_keeps_no_other_of_its_batch_out() {
    on_each_database(|database| {
        let World { server, master, .. } = &World::with_stopped_server(database);
        // They all end in one digit, and so share a lock.
        let ids: Vec<_> = (0..70).map(|n| format!("linux-dev-vm-{n:015}a")).collect();
        ids.iter()
            .for_each(|id| master.put_key("minions", id, &public_key()));
        fs::write(master.key_path(&ids[9]), "no key").unwrap();

        let output = server.run(&["vm", "import", "--yes"]);
        assert!(
            output.status == 1 && output.err.contains("1 of 70 failed"),
            "{output:?}"
        );
        assert!(output.err.contains(&ids[9]));
        assert_eq!(server.vms().len(), 69);
        assert_eq!(database.count(server, "events WHERE action = 'import'"), 69);
    });
}
