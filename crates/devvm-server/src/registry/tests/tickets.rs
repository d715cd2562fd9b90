use devvm_protocol::Code;

use super::world::{Guest, World};

#[tokio::test]
async fn a_ticket_lasts_ten_minutes() {
    let world = World::new("", "").await;
    let (owner, prompt, late) = (world.log_in().await, Guest::new(), Guest::new());
    let passes = [world.ticket(&owner, &prompt).await, world.ticket(&owner, &late).await];
    world.wait("9m");
    world.join(&passes[0], &prompt).await.unwrap();
    world.wait("1m");
    assert_eq!(world.join(&passes[1], &late).await.unwrap_err().code, Code::TicketExpired);
}

#[tokio::test]
async fn of_two_guests_that_race_for_one_ticket_one_wins() {
    let world = World::new("", "").await;
    let (first, second) = (Guest::new(), Guest::new());
    let pass = world.ticket(&world.log_in().await, &first).await;
    let outcomes = tokio::join!(world.join(&pass, &first), world.join(&pass, &second));
    let codes: Vec<_> =
        [outcomes.0, outcomes.1].into_iter().filter_map(|o| Some(o.err()?.code)).collect();
    assert_eq!((codes, world.accepted().len()), (vec![Code::TicketSpent], 1));
}
