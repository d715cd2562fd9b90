use devvm_protocol::admin::NewKey;
use devvm_protocol::{Code, LoginToken};
use devvm_server::model::{Actor, Result};

use super::scene::{Machine, Scene, play, stranger};

const HOUR_LEASE: (&str, &str) = ("lease = \"30d\"", "lease = \"1h\"");
const EPHEMERAL: (&str, &str) = (
    "hook = false",
    "ephemeral = true\nviewers = [{ person = \"vic\" }]",
);

/// Lets time pass with the server running.
async fn serve(scene: &Scene, minutes: u32) {
    for _ in 0..minutes {
        scene.wait("1m");
        scene
            .registry
            .vms
            .leases
            .check(&Actor::server())
            .await
            .unwrap();
    }
}

async fn renew(scene: &Scene, machine: &Machine) -> Result<()> {
    let vm = scene
        .registry
        .identity
        .vm_tokens
        .authenticate(&stranger(), &machine.request.vm_token)
        .await?;
    scene.registry.vms.leases.renew(&vm).await.map(drop)
}

#[test]
fn a_silent_vm_lapses_and_only_a_join_brings_it_back() {
    play(&[HOUR_LEASE], async |scene| {
        let owner = scene.log_in().await;
        let machines = scene.new_vms(&owner, 2).await;
        serve(scene, 58).await;
        renew(scene, &machines[0]).await.unwrap();
        assert_eq!(scene.accepted().len(), 2);

        serve(scene, 2).await;
        assert_eq!(scene.accepted(), [machines[0].vm_id()]);
        assert_eq!(
            renew(scene, &machines[1]).await.unwrap_err().code,
            Code::VmLapsed
        );
        scene.up(&owner, &machines[1]).await;
        serve(scene, 30).await;
        assert_eq!(scene.accepted().len(), 2);
    });
}

#[test]
fn the_servers_own_downtime_counts_against_no_lease() {
    play(&[HOUR_LEASE], async |scene| {
        scene.new_vms(&scene.log_in().await, 1).await;
        serve(scene, 50).await;
        // Suspended, then stopped many times for less than any gap that it would notice.
        scene.wait("1000h");
        scene
            .registry
            .vms
            .leases
            .check(&Actor::server())
            .await
            .unwrap();
        for _ in 0..10 {
            scene.wait("4m");
            scene.registry.vms.leases.resume().await.unwrap();
        }
        serve(scene, 8).await;
        assert_eq!(scene.accepted().len(), 1);
        serve(scene, 2).await;
        assert_eq!(scene.accepted().len(), 0);
    });
}

#[test]
fn in_an_hour_ten_lapse_or_a_fifth_of_the_group() {
    for (size, first_hour, second_hour) in [(15, 10, 5), (100, 20, 16)] {
        play(&[HOUR_LEASE], async |scene| {
            scene.new_vms(&scene.log_in().await, size).await;
            serve(scene, 60 + 58).await;
            assert_eq!(scene.accepted().len(), size - first_hour);
            let held = scene
                .registry
                .fleet
                .totals()
                .await
                .unwrap()
                .lapses_held_back;
            assert_eq!(held, [("linux-dev-vm".parse().unwrap(), size - first_hour)]);
            serve(scene, 30).await;
            assert_eq!(scene.accepted().len(), size - first_hour - second_hour);
        });
    }
}

#[test]
fn a_vm_survives_its_owners_logout_and_not_a_revocation() {
    play(&[HOUR_LEASE], async |scene| {
        let token = scene.login_token(&scene.key()).await;
        let machine = &scene.new_vms(&scene.owner(&token).await, 1).await[0];
        scene.log_out(&token).await;
        renew(scene, machine).await.unwrap();

        scene.revoke_key(&scene.key()).await;
        assert_eq!(
            renew(scene, machine).await.unwrap_err().code,
            Code::LoginRevoked
        );
        assert_eq!(scene.accepted().len(), 0);
    });
}

#[test]
fn leases_run_on_when_another_servers_clock_is_a_day_ahead() {
    play(&[HOUR_LEASE], async |scene| {
        scene.new_vms(&scene.log_in().await, 1).await;
        for _ in 0..62 {
            serve(scene, 1).await;
            scene.execute("UPDATE lease_clock SET read_at = read_at + 86400000");
        }
        assert_eq!(scene.accepted().len(), 0);
    });
}

#[test]
fn lapses_from_before_the_clock_was_set_back_hold_no_others_up() {
    play(&[HOUR_LEASE], async |scene| {
        scene.new_vms(&scene.log_in().await, 12).await;
        serve(scene, 61).await;
        assert_eq!(scene.accepted().len(), 2);
        scene.wait("-24h");
        serve(scene, 1).await;
        assert_eq!(scene.accepted().len(), 0);
    });
}

#[test]
fn a_database_that_is_restored_under_a_running_server_lapses_nobody() {
    play(&[HOUR_LEASE], async |scene| {
        let machine = &scene.new_vms(&scene.log_in().await, 1).await[0];
        for _ in 0..2 {
            serve(scene, 40).await;
            renew(scene, machine).await.unwrap();
        }
        scene.execute("UPDATE lease_clock SET reading = 0; UPDATE vms SET renewed_on = 0");
        serve(scene, 5).await;
        assert_eq!(scene.accepted().len(), 1);
    });
}

#[test]
fn in_an_ephemeral_group_every_silent_vm_is_removed_when_its_lease_ends() {
    play(&[HOUR_LEASE, EPHEMERAL], async |scene| {
        let machines = scene.new_vms(&scene.log_in().await, 60).await;
        let lapsed = machines[1].vm_id();
        scene.execute(&format!(
            "UPDATE vms SET state = 'lapsed', cause_code = 'key_deleted' WHERE id = '{lapsed}'"
        ));
        serve(scene, 58).await;
        renew(scene, &machines[0]).await.unwrap();
        assert_eq!(scene.count("vms WHERE state = 'removed'"), 0);

        serve(scene, 2).await;
        assert_eq!(scene.accepted(), [machines[0].vm_id()]);
        assert_eq!(scene.count("vms WHERE state = 'removed'"), 59);
        let refusal = renew(scene, &machines[2]).await.unwrap_err();
        assert_eq!(refusal.code, Code::VmRemoved);
    });
}

#[test]
fn in_an_ephemeral_group_a_login_ends_after_a_lease_without_a_vm() {
    play(&[HOUR_LEASE, EPHEMERAL], async |scene| {
        let identity = &scene.registry.identity;
        let log_in = async |person: Option<&str>| {
            let key = identity.keys.draw();
            let terms = NewKey {
                person: person.map(|name| name.parse().unwrap()),
                ..NewKey::of_group("linux-dev-vm".parse().unwrap())
            };
            identity
                .keys
                .add(&scene.operator, &key, &terms)
                .await
                .unwrap();
            scene.login_token(&key).await
        };
        let check =
            async |token: &LoginToken| identity.logins.authenticate(&stranger(), token).await;
        // So that a login's time is seen to count from its own start.
        serve(scene, 30).await;
        let (unused, busy, viewer) = (
            log_in(None).await,
            log_in(None).await,
            log_in(Some("vic")).await,
        );
        let machine = &scene.new_vms(&check(&busy).await.unwrap(), 1).await[0];

        serve(scene, 58).await;
        renew(scene, machine).await.unwrap();
        assert!(check(&unused).await.is_ok());
        serve(scene, 10).await;
        let refusal = check(&unused).await.err().unwrap();
        assert!(refusal.code == Code::LoginEnded && refusal.detail.contains("without a VM"));

        scene.destroy(machine).await;
        serve(scene, 58).await;
        assert!(check(&busy).await.is_ok());
        serve(scene, 2).await;
        assert!(check(&busy).await.is_err() && check(&viewer).await.is_ok());
    });
}
