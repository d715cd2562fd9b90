use super::scene::{Machine, Scene, play};
use crate::harness::fleet;

async fn trim_after(scene: &Scene, time: &str) {
    scene.wait(time);
    scene.registry.trim().await.unwrap();
}

#[test]
fn events_are_kept_for_a_year() {
    play(&[], async |scene| {
        for (time, kept) in [("8759h", 1), ("2h", 0)] {
            trim_after(scene, time).await;
            assert_eq!(scene.count("events"), kept);
        }
    });
}

#[test]
fn only_the_latest_refusals_are_kept_and_they_push_out_nothing_else() {
    play(&[], async |scene| {
        scene.execute(&format!(
            "{} INSERT INTO events (number, at, action, actor, refusal, shift)
             SELECT 1 + n, 9999999999999, 'x', 'unknown', 'unknown_key', 0 FROM numbers",
            fleet::numbers(100_700)
        ));
        trim_after(scene, "0s").await;
        assert_eq!(scene.count("events WHERE refusal IS NOT NULL"), 100_000);
        assert_eq!(scene.count("events WHERE number <= 701"), 1);
    });
}

#[test]
fn a_machine_goes_a_year_after_its_vm_though_no_host_said_that_it_was_destroyed() {
    play(
        &[("prefix =", "ephemeral = true\nprefix =")],
        async |scene| {
            scene.new_vms(&scene.log_in().await, 2).await;
            scene.wait("100h");
            scene.execute("UPDATE vms SET renewed_on = -9000000000");
            let server = devvm_server::model::Actor::server();
            scene.registry.vms.leases.check(&server).await.unwrap();
            assert_eq!(scene.count("vms WHERE state = 'removed'"), 2);
            for (time, machines, days) in [("8759h", 2, 1), ("2h", 0, 0)] {
                trim_after(scene, time).await;
                assert_eq!(scene.count("machines"), machines);
                assert!(scene.count("turnover") <= days);
            }
        },
    );
}

#[test]
fn a_machine_that_may_still_exist_loses_only_its_path() {
    play(&[], async |scene| {
        let developer = scene.log_in().await;
        let machines = scene.new_vms(&developer, 2).await;
        scene.execute("UPDATE machines SET project = '/home/dev/api'");
        let (removals, id) = (
            &scene.registry.vms.removals,
            machines[0].vm_id().parse().unwrap(),
        );
        removals.remove_by_login(&developer, &id).await.unwrap();
        for (time, with_path) in [("8759h", 2), ("2h", 1)] {
            trim_after(scene, time).await;
            assert_eq!(scene.count("machines"), 2);
            assert_eq!(scene.count("machines WHERE project IS NOT NULL"), with_path);
        }
    });
}

#[test]
fn ended_machines_and_logins_go_and_what_a_vm_still_needs_stays() {
    play(&[], async |scene| {
        let key = scene.key();
        let tokens = [scene.login_token(&key).await, scene.login_token(&key).await];
        let (gone, with_a_vm) = (scene.owner(&tokens[0]).await, scene.owner(&tokens[1]).await);
        let destroyed = &scene.new_vms(&gone, 1).await[0];
        scene.destroy(destroyed).await;
        scene.ticket(&gone, &Machine::new()).await;
        let kept = &scene.new_vms(&with_a_vm, 1).await[0];
        for token in &tokens {
            scene.log_out(token).await;
        }
        let current = scene.log_in().await;
        let sizes = || ["logins", "machines", "tickets", "vms"].map(|table| scene.count(table));

        trim_after(scene, "8759h").await;
        assert_eq!(sizes(), [3, 3, 0, 2]);
        trim_after(scene, "2h").await;
        assert_eq!(sizes(), [2, 1, 0, 2]);

        let pass = scene.ticket(&current, destroyed).await;
        let refusal = scene.join(&pass, destroyed).await.unwrap_err();
        assert_eq!(refusal.code, devvm_protocol::Code::VmRemoved);
        scene.destroy(kept).await;
        assert_eq!(scene.accepted().len(), 0);
    });
}
