use devvm_protocol::Code;

use super::world::{Guest, World};
use crate::registry::Result;
use crate::store::EventFilter;

const HOUR_LEASE: &str = "lease = '1h'\nvms_per_owner = 200";

/// Lets time pass with the server running.
async fn serve(world: &World, minutes: u32) {
    for _ in 0..minutes {
        world.wait("1m");
        world.registry.check_leases().await.unwrap();
    }
}

async fn renew(world: &World, guest: &Guest) -> Result<()> {
    let vm = world.registry.enrolled_vm(&guest.request.vm_token).await?;
    world.registry.renew(&vm).await.map(drop)
}

#[tokio::test]
async fn a_silent_vm_lapses_and_only_a_join_brings_it_back() {
    let world = World::new("", HOUR_LEASE).await;
    let owner = world.log_in().await;
    let guests = world.new_vms(&owner, 2).await;
    serve(&world, 58).await;
    renew(&world, &guests[0]).await.unwrap();
    assert_eq!(world.accepted().len(), 2);

    serve(&world, 2).await;
    assert_eq!(world.accepted(), [guests[0].request.id.clone()].into());
    assert_eq!(renew(&world, &guests[1]).await.unwrap_err().code, Code::VmLapsed);
    world.up(&owner, &guests[1]).await.unwrap();
    serve(&world, 30).await;
    assert_eq!(world.accepted().len(), 2);
}

#[tokio::test]
async fn the_servers_own_downtime_counts_against_no_lease() {
    let world = World::new("", HOUR_LEASE).await;
    world.new_vms(&world.log_in().await, 1).await;
    serve(&world, 50).await;
    // Suspended, then stopped many times for less than any gap that it would notice.
    world.wait("1000h");
    world.registry.check_leases().await.unwrap();
    for _ in 0..10 {
        world.wait("4m");
        world.registry.resume_leases().await.unwrap();
    }
    serve(&world, 8).await;
    assert_eq!(world.accepted().len(), 1);
    serve(&world, 2).await;
    assert_eq!(world.accepted().len(), 0);
}

#[tokio::test]
async fn in_an_hour_ten_lapse_or_a_fifth_of_the_group() {
    for (size, first_hour, second_hour) in [(15, 10, 5), (100, 20, 16)] {
        let world = World::new("", HOUR_LEASE).await;
        world.new_vms(&world.log_in().await, size).await;
        serve(&world, 60 + 58).await;
        assert_eq!(world.accepted().len(), size - first_hour);
        let held = world.registry.lapses_held_back().await.unwrap();
        assert_eq!(held, [("dev".parse().unwrap(), size - first_hour)]);
        serve(&world, 30).await;
        assert_eq!(world.accepted().len(), size - first_hour - second_hour);
    }
}

#[tokio::test]
async fn a_vm_survives_its_owners_logout_and_not_a_revocation() {
    let world = World::new("", HOUR_LEASE).await;
    let owner = world.log_in().await;
    let guest = &world.new_vms(&owner, 1).await[0];
    world.registry.log_out(&owner).await.unwrap();
    renew(&world, guest).await.unwrap();

    world.registry.revoke_key(&devvm_protocol::KeyId::of(&world.key)).await.unwrap();
    assert_eq!(renew(&world, guest).await.unwrap_err().code, Code::LoginRevoked);
    serve(&world, 60).await;
    assert_eq!(world.accepted().len(), 0);
}

#[tokio::test]
async fn events_are_kept_for_a_year() {
    let world = World::new("", "").await;
    for (time, kept) in [("8759h", 1), ("2h", 0)] {
        world.wait(time);
        world.registry.trim_events().await.unwrap();
        assert_eq!(world.registry.events(EventFilter::default()).await.unwrap().len(), kept);
    }
}
