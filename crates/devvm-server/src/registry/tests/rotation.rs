use std::fs;

use super::world::{Guest, World};

/// The server's turn, then the master's. Returns whether the master rotated.
async fn rotates(world: &World) -> bool {
    world.registry.rotate_if_due().await.unwrap();
    fs::remove_file(world.path("cache/.dfn")).is_ok()
}

async fn destroy(world: &World, guest: &Guest) {
    world.registry.destroy_machine(&guest.machine).await.unwrap();
}

#[tokio::test]
async fn a_hundred_vms_destroyed_together_share_one_rotation() {
    let world = World::new("", "vms_per_owner = 100").await;
    let mut rotations = 0;
    for guest in &world.new_vms(&world.log_in().await, 100).await {
        destroy(&world, guest).await;
        rotations += usize::from(rotates(&world).await);
    }
    for _ in 0..20 {
        world.wait("1m");
        rotations += usize::from(rotates(&world).await);
    }
    assert_eq!((rotations, world.accepted().len()), (1, 0));
}

#[tokio::test]
async fn a_later_removal_waits_for_rotate_every_and_is_not_forgotten() {
    let world = World::new("", "").await;
    let guests = world.new_vms(&world.log_in().await, 2).await;
    destroy(&world, &guests[0]).await;
    world.wait("3s");
    assert!(rotates(&world).await);

    destroy(&world, &guests[1]).await;
    world.wait("4m");
    assert!(!rotates(&world).await);
    world.wait("1m");
    assert!(rotates(&world).await);
}

#[tokio::test]
async fn a_request_that_the_master_has_yet_to_read_covers_later_removals() {
    let world = World::new("", "").await;
    for guest in &world.new_vms(&world.log_in().await, 2).await {
        destroy(&world, guest).await;
        world.wait("3s");
        world.registry.rotate_if_due().await.unwrap();
    }
    assert_eq!(fs::read_to_string(world.path("cache/.dfn")).unwrap(), "hq");
    assert!(rotates(&world).await);
    world.wait("1h");
    assert!(!rotates(&world).await);
}

#[tokio::test]
async fn a_master_that_does_not_rotate_is_not_asked_to() {
    let world = World::new("rotate_aes_key = false", "").await;
    destroy(&world, &world.new_vms(&world.log_in().await, 1).await[0]).await;
    world.wait("1h");
    assert!(!rotates(&world).await);
}
