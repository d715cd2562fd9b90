//! A join gets its turn in the middle of bulk work. These tests go by order, and not by time.

use std::cell::Cell;

use devvm_server::app::Registry;
use devvm_server::identity::Visitor;
use devvm_server::masters::MissingKeys;
use devvm_server::model::Actor;
use devvm_server::settings::Folder;
use devvm_server::store::Search;
use futures_util::future::join_all;

use super::scene::{Machine, Scene, play};
use crate::harness::fleet;

const ROOM: (&str, &str) = ("vms_per_owner = 200", "vms_per_group = 100000");

/// Joins as soon as `work` has changed the number of `rows`. Returns that number as of the join.
async fn rows_at_a_join(scene: &Scene, rows: &str, work: impl Future) -> usize {
    let (owner, machine) = (scene.log_in().await, Machine::new());
    let pass = scene.ticket(&owner, &machine).await;
    let before = scene.count(rows);
    let join = async {
        for _ in 0..10_000 {
            if scene.count(rows) != before {
                break;
            }
            tokio::time::sleep(std::time::Duration::from_millis(1)).await;
        }
        scene.join(&pass, &machine).await.unwrap();
        scene.count(rows)
    };
    tokio::join!(work, join).1
}

#[test]
fn a_join_does_not_wait_for_a_mass_lapse() {
    play(&[ROOM], async |scene| {
        fleet::populate(&scene.world, &scene.database, 5000);
        let lapsed = "vms WHERE state = 'lapsed'";
        let work = async {
            scene
                .registry
                .vms
                .leases
                .check(&Actor::server())
                .await
                .unwrap()
        };
        assert!(rows_at_a_join(scene, lapsed, work).await < 1000);
        assert_eq!((scene.count(lapsed), scene.accepted().len()), (1000, 4001));
    });
}

#[test]
fn a_join_does_not_wait_for_a_purge() {
    play(&[], async |scene| {
        scene.execute(&format!(
            "{} INSERT INTO events (number, at, action, actor, shift)
             SELECT -n, n, 'old', 'server', 0 FROM numbers",
            fleet::numbers(20_000)
        ));
        let old = "events WHERE number < 0";
        let work = async { scene.registry.trim().await.unwrap() };
        assert!(rows_at_a_join(scene, old, work).await > 0);
        assert_eq!(scene.count(old), 0);
    });
}

#[test]
fn lost_keys_are_marked_over_several_pages_with_one_alarm() {
    play(&[], async |scene| {
        for id in fleet::populate(&scene.world, &scene.database, 2100) {
            scene.world.master.delete_key(&id);
        }
        let mut earlier = MissingKeys::default();
        for _ in 0..2 {
            let vms = &scene.registry.vms;
            vms.restores
                .follow_drift(&Actor::server(), &mut earlier)
                .await
                .unwrap();
        }
        assert_eq!(scene.count("placements WHERE trouble = 'lost'"), 2100);
        assert_eq!(scene.count("events WHERE action = 'keys_lost'"), 1);
    });
}

#[test]
fn a_join_does_not_queue_behind_searches() {
    const SEARCHES: usize = 60;
    play(&[ROOM], async |scene| {
        fleet::populate(&scene.world, &scene.database, 3000);
        let server = &scene.world.server;
        let folder = Folder::new(server.folder.clone());
        let (_, operator) = Registry::open_as_operator(&folder, server.clock.clone())
            .await
            .unwrap();
        let visitor = Visitor::Operator(operator);
        let search = Search {
            q: "DEV29".to_owned(),
            ..Search::default()
        };
        let (owner, finished) = (scene.log_in().await, Cell::new(0));

        let searches = join_all((0..SEARCHES).map(async |_| {
            let found = scene.registry.fleet.fleet(&visitor, &search).await.unwrap();
            assert_eq!((found.matches, found.rows.len()), (111, 50));
            finished.set(finished.get() + 1);
        }));
        let join = async {
            scene.up(&owner, &Machine::new()).await;
            finished.get()
        };
        assert!(tokio::join!(searches, join).1 < SEARCHES);
    });
}
