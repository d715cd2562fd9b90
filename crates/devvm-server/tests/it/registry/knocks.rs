//! A minion that signs in while its key is being accepted. The master then files it as pending.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::scene::{Machine, play};

#[test]
fn a_minion_that_keeps_knocking_does_not_fail_its_own_join() {
    play(&[], async |scene| {
        let owner = scene.log_in().await;
        let machines: Vec<_> = (0..20).map(|_| Machine::new()).collect();
        for machine in &machines {
            let pending = scene
                .world
                .master
                .pki_dir
                .join("minions_pre")
                .join(machine.vm_id());
            let key = machine.request.public_key.clone();
            let has_joined = Arc::new(AtomicBool::new(false));
            let must_stop = has_joined.clone();
            let minion = thread::spawn(move || {
                for _ in (0..1_000_000).take_while(|_| !must_stop.load(Ordering::SeqCst)) {
                    // As Salt writes it: first empty, and then whole.
                    fs::write(&pending, key.as_str()).unwrap();
                }
            });
            let joined = scene
                .join(&scene.ticket(&owner, machine).await, machine)
                .await;
            has_joined.store(true, Ordering::SeqCst);
            minion.join().unwrap();
            joined.unwrap();
        }

        scene.registry.reconciler.sweep_pending().await.unwrap();
        assert_eq!(scene.count("vms WHERE state = 'active'"), 20);
        assert_eq!(scene.accepted().len(), 20);
        assert_eq!(scene.world.master.keys_in("minions_pre").len(), 0);
    });
}
