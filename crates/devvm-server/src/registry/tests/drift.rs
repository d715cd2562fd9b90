use std::fs;

use devvm_protocol::message::VmState;

use super::world::{Guest, World};
use crate::registry::Drift;

fn delete(world: &World, guests: &[Guest]) {
    for guest in guests {
        fs::remove_file(world.path("pki/minions").join(guest.request.id.as_str())).unwrap();
    }
}

async fn lapsed_after_looks(world: &World, last: &mut Drift, looks: u32) -> usize {
    for _ in 0..looks {
        world.registry.follow_drift(last).await.unwrap();
    }
    let vms = world.registry.all_vms(None, false).await.unwrap();
    vms.iter().filter(|vm| vm.state == VmState::Lapsed).count()
}

#[tokio::test]
async fn a_few_deleted_keys_lapse_and_many_do_not() {
    for (size, deleted, lapsed) in
        [(1, 1, 1), (2, 2, 0), (3, 2, 2), (5, 3, 0), (30, 10, 10), (30, 11, 0), (60, 12, 12)]
    {
        let world = World::new("", "vms_per_owner = 60").await;
        delete(&world, &world.new_vms(&world.log_in().await, size).await[..deleted]);
        let found = lapsed_after_looks(&world, &mut Drift::default(), 3).await;
        assert_eq!(found, lapsed, "{deleted} of {size}");
    }
}

#[tokio::test]
async fn a_deletion_that_is_still_under_way_is_not_judged() {
    let world = World::new("", "").await;
    let mut last = Drift::default();
    for guests in world.new_vms(&world.log_in().await, 6).await.chunks(1) {
        delete(&world, guests);
        assert_eq!(lapsed_after_looks(&world, &mut last, 1).await, 0);
    }
    assert_eq!(lapsed_after_looks(&world, &mut last, 3).await, 0);
}

#[tokio::test]
async fn the_last_vms_of_a_rebuilt_master_do_not_lapse_as_the_others_rejoin() {
    let world = World::new("", "").await;
    let (owner, mut last) = (world.log_in().await, Drift::default());
    let guests = world.new_vms(&owner, 4).await;
    delete(&world, &guests);
    for guest in &guests[1..] {
        assert_eq!(lapsed_after_looks(&world, &mut last, 2).await, 0);
        world.up(&owner, guest).await.unwrap();
    }
    assert_eq!(lapsed_after_looks(&world, &mut last, 3).await, 0);

    // One that is back is like any other again.
    delete(&world, &guests[1..2]);
    assert_eq!(lapsed_after_looks(&world, &mut last, 2).await, 1);
}
