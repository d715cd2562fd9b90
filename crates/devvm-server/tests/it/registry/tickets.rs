use devvm_protocol::Code;

use super::scene::{Machine, play};

#[test]
fn a_ticket_lasts_ten_minutes() {
    play(&[], async |scene| {
        let (owner, prompt, late) = (scene.log_in().await, Machine::new(), Machine::new());
        let passes = [
            scene.ticket(&owner, &prompt).await,
            scene.ticket(&owner, &late).await,
        ];
        scene.wait("9m");
        scene.join(&passes[0], &prompt).await.unwrap();
        scene.wait("1m");
        assert_eq!(
            scene.join(&passes[1], &late).await.unwrap_err().code,
            Code::TicketExpired
        );
    });
}

#[test]
fn of_two_guests_that_race_for_one_ticket_one_wins() {
    play(&[], async |scene| {
        let (first, second) = (Machine::new(), Machine::new());
        let pass = scene.ticket(&scene.log_in().await, &first).await;
        let outcomes = tokio::join!(scene.join(&pass, &first), scene.join(&pass, &second));
        let codes: Vec<_> = [outcomes.0, outcomes.1]
            .into_iter()
            .filter_map(|o| Some(o.err()?.code))
            .collect();
        assert_eq!(
            (codes, scene.accepted().len()),
            (vec![Code::TicketSpent], 1)
        );
    });
}
