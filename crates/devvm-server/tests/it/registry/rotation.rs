use std::fs;

use super::scene::{Machine, Scene, play, stranger};

/// The server's turn, then the master's. Returns whether the master rotated.
async fn rotates(scene: &Scene) -> bool {
    scene.registry.reconciler.rotate_if_due().await.unwrap();
    fs::remove_file(scene.world.master.rotation_request()).is_ok()
}

async fn destroy(scene: &Scene, machine: &Machine) {
    scene
        .registry
        .lifecycle
        .destroy_machine(&stranger(), &machine.token)
        .await
        .unwrap();
}

#[test]
fn a_hundred_vms_destroyed_together_share_one_rotation() {
    play(&[], async |scene| {
        let mut rotations = 0;
        for machine in &scene.new_vms(&scene.log_in().await, 100).await {
            destroy(scene, machine).await;
            rotations += usize::from(rotates(scene).await);
        }
        for _ in 0..20 {
            scene.wait("1m");
            rotations += usize::from(rotates(scene).await);
        }
        assert_eq!((rotations, scene.accepted().len()), (1, 0));
    });
}

#[test]
fn a_later_removal_waits_for_rotate_every_and_is_not_forgotten() {
    play(&[], async |scene| {
        let machines = scene.new_vms(&scene.log_in().await, 2).await;
        destroy(scene, &machines[0]).await;
        scene.wait("3s");
        assert!(rotates(scene).await);

        destroy(scene, &machines[1]).await;
        scene.wait("4m");
        assert!(!rotates(scene).await);
        scene.wait("1m");
        assert!(rotates(scene).await);
    });
}

#[test]
fn a_request_that_the_master_has_yet_to_read_covers_later_removals() {
    play(&[], async |scene| {
        for machine in &scene.new_vms(&scene.log_in().await, 2).await {
            destroy(scene, machine).await;
            scene.wait("3s");
            scene.registry.reconciler.rotate_if_due().await.unwrap();
        }
        assert_eq!(
            fs::read_to_string(scene.world.master.rotation_request()).unwrap(),
            "hq"
        );
        assert!(rotates(scene).await);
        scene.wait("1h");
        assert!(!rotates(scene).await);
    });
}

#[test]
fn a_master_that_does_not_rotate_is_not_asked_to() {
    play(
        &[("rotate_aes_key = true", "rotate_aes_key = false")],
        async |scene| {
            destroy(scene, &scene.new_vms(&scene.log_in().await, 1).await[0]).await;
            scene.wait("1h");
            assert!(!rotates(scene).await);
        },
    );
}
