//! Many VMs at once, written straight into the database and the master's keys.

use super::sample::public_key;
use super::{Database, World};

/// SQL for a table `numbers` with the one column `n`, from 1 to `count`.
pub fn numbers(count: usize) -> String {
    format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})"
    )
}

/// Adds active VMs that have an agent, and have been silent for over a month. Returns their ids.
pub fn populate(world: &World, database: &Database, count: usize) -> Vec<String> {
    const FIRST: u64 = 1_000_000_000_000_000;
    let key = public_key();
    let sql = format!(
        "{} INSERT INTO vms (id, group_name, state, public_key, token_digest, owner, created_at,
                             seen_at, renewed_on)
         SELECT 'linux-dev-vm-' || ({FIRST} + n), 'linux-dev-vm', 'active', '{key}',
                '{}' || ({FIRST} + n), 'dev' || n, n / 7, 0, -3000000000 FROM numbers;
         INSERT INTO placements (vm_id, master, owed) SELECT id, name, 0 FROM vms, masters;
         INSERT INTO group_sizes VALUES ('linux-dev-vm', 'active', {count})",
        numbers(count),
        "0".repeat(48),
    );
    database.execute(&world.server, &sql);
    std::fs::create_dir_all(world.master.pki_dir.join("devvm_staging")).unwrap();
    let ids = (1..=count as u64).map(|n| format!("linux-dev-vm-{}", FIRST + n));
    ids.inspect(|id| world.master.put_key("minions", id, &key))
        .collect()
}
