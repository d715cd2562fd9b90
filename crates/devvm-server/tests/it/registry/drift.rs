use devvm_protocol::message::VmState;
use devvm_server::masters::MissingKeys;
use devvm_server::model::Actor;
use devvm_server::store::VmFilter;

use super::scene::{Machine, Scene, play};

fn delete(scene: &Scene, machines: &[Machine]) {
    for machine in machines {
        scene.world.master.delete_key(machine.vm_id());
    }
}

async fn lapsed_after_looks(scene: &Scene, last: &mut MissingKeys, looks: u32) -> usize {
    for _ in 0..looks {
        scene
            .registry
            .vms
            .restores
            .follow_drift(&Actor::server(), last)
            .await
            .unwrap();
    }
    let reports = &scene.registry.fleet;
    let vms = reports
        .pages(&scene.operator, VmFilter::default())
        .all()
        .await
        .unwrap();
    vms.iter()
        .filter(|it| it.vm.state == VmState::Lapsed)
        .count()
}

#[test]
fn a_few_deleted_keys_lapse_and_many_do_not() {
    for (size, deleted, lapsed) in [
        (1, 1, 1),
        (2, 2, 0),
        (3, 2, 2),
        (5, 3, 0),
        (30, 10, 10),
        (30, 11, 0),
        (60, 12, 12),
    ] {
        play(&[], async |scene| {
            delete(
                scene,
                &scene.new_vms(&scene.log_in().await, size).await[..deleted],
            );
            let found = lapsed_after_looks(scene, &mut MissingKeys::default(), 3).await;
            assert_eq!(found, lapsed, "{deleted} of {size}");
        });
    }
}

#[test]
fn a_deletion_that_is_still_under_way_is_not_judged() {
    play(&[], async |scene| {
        let mut last = MissingKeys::default();
        for machines in scene.new_vms(&scene.log_in().await, 6).await.chunks(1) {
            delete(scene, machines);
            assert_eq!(lapsed_after_looks(scene, &mut last, 1).await, 0);
        }
        assert_eq!(lapsed_after_looks(scene, &mut last, 3).await, 0);
    });
}

#[test]
fn the_last_vms_of_a_rebuilt_master_do_not_lapse_as_the_others_rejoin() {
    play(&[], async |scene| {
        let (owner, mut last) = (scene.log_in().await, MissingKeys::default());
        let machines = scene.new_vms(&owner, 4).await;
        delete(scene, &machines);
        for machine in &machines[1..] {
            assert_eq!(lapsed_after_looks(scene, &mut last, 2).await, 0);
            scene.up(&owner, machine).await;
        }
        assert_eq!(lapsed_after_looks(scene, &mut last, 3).await, 0);

        // One that is back is like any other again.
        delete(scene, &machines[1..2]);
        assert_eq!(lapsed_after_looks(scene, &mut last, 2).await, 1);
    });
}

#[test]
fn an_emptied_folder_lapses_nobody_while_vms_rejoin_and_leave() {
    play(&[], async |scene| {
        let (owner, mut earlier) = (scene.log_in().await, MissingKeys::default());
        let machines = scene.new_vms(&owner, 24).await;
        delete(scene, &machines);
        for pair in machines[..20].chunks(2) {
            scene.up(&owner, &pair[0]).await;
            scene.destroy(&pair[1]).await;
            assert_eq!(lapsed_after_looks(scene, &mut earlier, 1).await, 0);
        }
        assert_eq!(lapsed_after_looks(scene, &mut earlier, 3).await, 0);
        assert_eq!(scene.count("events WHERE action = 'keys_lost'"), 1);
        assert_eq!(scene.count("placements WHERE trouble = 'lost'"), 4);
        scene.world.server.run(&["vm", "restore"]).notes(": 4.");
    });
}

#[test]
fn the_keys_that_came_back_between_two_looks_count_as_missing_too() {
    play(&[], async |scene| {
        let owner = scene.log_in().await;
        let machines = scene.new_vms(&owner, 8).await;
        delete(scene, &machines);
        for machine in &machines[1..] {
            scene.up(&owner, machine).await;
        }
        assert_eq!(
            lapsed_after_looks(scene, &mut MissingKeys::default(), 3).await,
            0
        );
    });
}

#[test]
fn a_deleted_key_lapses_though_others_keep_going_missing() {
    play(&[], async |scene| {
        let (owner, mut earlier) = (scene.log_in().await, MissingKeys::default());
        let machines = scene.new_vms(&owner, 8).await;
        delete(scene, &machines[..1]);
        let mut lapsed = 0;
        for other in machines[1..3].iter().cycle().take(10) {
            scene.world.master.delete_key(other.vm_id());
            lapsed = lapsed_after_looks(scene, &mut earlier, 1).await;
            scene.up(&owner, other).await;
        }
        assert_eq!(lapsed, 1);
    });
}
