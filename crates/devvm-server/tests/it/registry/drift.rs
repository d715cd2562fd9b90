use devvm_protocol::message::VmState;
use devvm_server::registry::Actor;
use devvm_server::registry::reconciler::Drift;

use super::scene::{Machine, Scene, play};

fn delete(scene: &Scene, machines: &[Machine]) {
    for machine in machines {
        scene.world.master.delete_key(machine.vm_id());
    }
}

async fn lapsed_after_looks(scene: &Scene, last: &mut Drift, looks: u32) -> usize {
    for _ in 0..looks {
        scene
            .registry
            .lifecycle
            .follow_drift(&Actor::server(), last)
            .await
            .unwrap();
    }
    let vms = scene
        .registry
        .reports
        .all_vms(&scene.operator, None, false)
        .await
        .unwrap();
    vms.iter().filter(|vm| vm.state == VmState::Lapsed).count()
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
            let found = lapsed_after_looks(scene, &mut Drift::default(), 3).await;
            assert_eq!(found, lapsed, "{deleted} of {size}");
        });
    }
}

#[test]
fn a_deletion_that_is_still_under_way_is_not_judged() {
    play(&[], async |scene| {
        let mut last = Drift::default();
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
        let (owner, mut last) = (scene.log_in().await, Drift::default());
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
