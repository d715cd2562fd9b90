use std::fs;

use devvm_local::Failure;
use devvm_server::masters::MissingKeys;
use devvm_server::model::Actor;

use super::scene::{Scene, play};
use crate::harness::files;

/// The server's turn, then the master's. Returns whether the master rotated.
async fn rotates(scene: &Scene) -> bool {
    scene.registry.reconciler.rotate_if_due().await.unwrap();
    fs::remove_file(scene.world.master.rotation_request()).is_ok()
}

#[test]
fn a_hundred_vms_destroyed_together_share_one_rotation() {
    play(&[], async |scene| {
        let mut rotations = 0;
        for machine in &scene.new_vms(&scene.log_in().await, 100).await {
            scene.destroy(machine).await;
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
        scene.destroy(&machines[0]).await;
        scene.wait("3s");
        assert!(rotates(scene).await);

        scene.destroy(&machines[1]).await;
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
            scene.destroy(machine).await;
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
            scene
                .destroy(&scene.new_vms(&scene.log_in().await, 1).await[0])
                .await;
            scene.wait("1h");
            assert!(!rotates(scene).await);
        },
    );
}

#[test]
fn a_clock_that_is_set_back_a_day_delays_no_rotation() {
    play(&[], async |scene| {
        let machines = scene.new_vms(&scene.log_in().await, 3).await;
        scene.destroy(&machines[0]).await;
        scene.wait("-24h");
        assert!(rotates(scene).await);

        scene.wait("-24h");
        scene.destroy(&machines[1]).await;
        scene.wait("3s");
        assert!(rotates(scene).await);

        // From here on, `rotate_every` holds again.
        scene.destroy(&machines[2]).await;
        scene.wait("3s");
        assert!(!rotates(scene).await);
    });
}

#[test]
fn destroying_a_lapsed_vm_owes_no_second_rotation_unless_its_key_came_back() {
    for is_back in [false, true] {
        play(&[], async |scene| {
            let machine = &scene.new_vms(&scene.log_in().await, 1).await[0];
            let master = &scene.world.master;
            master.delete_key(machine.vm_id());
            let mut missing = MissingKeys::default();
            for _ in 0..2 {
                let vms = &scene.registry.vms;
                vms.restores
                    .follow_drift(&Actor::server(), &mut missing)
                    .await
                    .unwrap();
            }
            scene.wait("3s");
            assert!(rotates(scene).await);

            if is_back {
                master.put_key(
                    "minions",
                    machine.vm_id(),
                    machine.request.public_key.as_str(),
                );
            }
            scene.destroy(machine).await;
            scene.wait("1h");
            assert_eq!(rotates(scene).await, is_back);
        });
    }
}

#[test]
fn a_removal_by_force_skips_rotate_every_and_asks_at_most_once_a_minute() {
    play(&[], async |scene| {
        let machines = scene.new_vms(&scene.log_in().await, 70).await;
        scene.destroy(&machines[0]).await;
        scene.wait("3s");
        assert!(rotates(scene).await);

        let (vms, operator) = (&scene.registry.vms, &scene.operator);
        let one = vec![machines[1].request.id.clone()];
        let ended = vms.endings.remove_all(operator, one).await.unwrap();
        vms.endings.see_through(operator, &ended).await.unwrap();
        assert!(rotates(scene).await);

        scene.revoke_key(&scene.key()).await;
        scene.wait("55s");
        assert!(!rotates(scene).await);
        scene.wait("5s");
        assert!(rotates(scene).await);
        scene.wait("1h");
        assert!(!rotates(scene).await);
    });
}

#[test]
fn one_request_waits_for_all_the_keys_of_a_command() {
    play(&[], async |scene| {
        let machines = scene.new_vms(&scene.log_in().await, 2).await;
        let (vms, operator) = (&scene.registry.vms, &scene.operator);
        let ids = machines.iter().map(|it| it.request.id.clone());
        let ended = vms
            .endings
            .remove_all(operator, ids.collect())
            .await
            .unwrap();
        // As if the command had got as far as the first.
        let halfway =
            "UPDATE masters SET removals = 1, urgent_since = (SELECT MAX(at) FROM events)";
        scene.execute(halfway);
        assert!(!rotates(scene).await);
        vms.endings.see_through(operator, &ended).await.unwrap();
        assert!(rotates(scene).await);
    });
}

#[test]
fn a_request_that_salt_would_throw_away_is_replaced_and_one_that_it_never_reads_is_an_alarm() {
    play(&[], async |scene| {
        let request = scene.world.master.rotation_request();
        fs::write(&request, "hq").unwrap();
        scene.new_vms(&scene.log_in().await, 1).await;
        scene.revoke_key(&scene.key()).await;
        let is_alarm = async || {
            scene.registry.reconciler.rotate_if_due().await.unwrap();
            let warnings = scene.registry.fleet.warnings(&scene.operator).await;
            let is_it = |(_, it): &(_, Failure)| it.to_string().contains("new AES key");
            warnings.unwrap().iter().any(is_it)
        };
        assert!(!is_alarm().await);
        assert_eq!(files::mode(&request), 0o400);

        scene.wait("11m");
        assert!(is_alarm().await);
        fs::remove_file(&request).unwrap();
        assert!(!is_alarm().await);
    });
}
