//! What identity providers have said about the people who sign in there.

use jiff::{SignedDuration, Timestamp};

use super::leases::millis;
use crate::model::{PersonClaims, PersonId};
use crate::store::engine::{PAGE, Reader, Result, Row, Writer, query};

#[derive(Clone)]
pub struct SignIn {
    pub person_id: PersonId,
    pub identity: PersonClaims,
    /// Sealed. Absent once the provider has refused it, or the person has no login or VM left.
    pub refresh_token: Option<String>,
    pub refused_at: Option<Timestamp>,
    /// Absent once there is nothing left to check.
    pub next_check_at: Option<Timestamp>,
    /// The reading of the lease clock when a server began the refresh that is under way.
    pub refreshing_on: Option<SignedDuration>,
    /// Why the last refresh brought no answer, if it did not.
    pub trouble: Option<String>,
}

fn record(row: Row) -> Result<SignIn> {
    Ok(SignIn {
        person_id: row.parsed("person_id")?,
        identity: PersonClaims {
            claims: row.parsed("claims")?,
            token_claims: row.parsed("token_claims")?,
        },
        refresh_token: row.maybe("refresh_token")?,
        refused_at: row.maybe_time("refused_at")?,
        next_check_at: row.maybe_time("next_check_at")?,
        refreshing_on: row.maybe_reading("refreshing_on")?,
        trouble: row.maybe("trouble")?,
    })
}

impl Reader {
    pub async fn sign_in(&mut self, person: &PersonId) -> Result<Option<SignIn>> {
        query("SELECT * FROM sign_ins WHERE person_id = $1")
            .bind(person.as_str())
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    /// Up to a page of those whose next check is not after `now`, or is after `latest`.
    pub async fn due_sign_ins(
        &mut self,
        now: Timestamp,
        latest: Timestamp,
    ) -> Result<Vec<PersonId>> {
        query(format!(
            "SELECT person_id FROM sign_ins WHERE next_check_at <= $1
             UNION ALL SELECT person_id FROM sign_ins WHERE next_check_at > $2 LIMIT {PAGE}"
        ))
        .bind(now.as_millisecond())
        .bind(latest.as_millisecond())
        .try_map(|row: Row| row.parsed("person_id"))
        .fetch_all(self.connection())
        .await
    }

    pub async fn sign_ins_with_tokens(&mut self) -> Result<Vec<SignIn>> {
        let select = query("SELECT * FROM sign_ins WHERE refresh_token IS NOT NULL");
        select.try_map(record).fetch_all(self.connection()).await
    }

    /// For how many people the last refresh brought no answer, and one of the reasons.
    pub async fn unchecked_people(&mut self) -> Result<(u32, Option<String>)> {
        let select = query(
            "SELECT COUNT(*) AS people, MIN(trouble) AS trouble FROM sign_ins WHERE trouble IS NOT NULL",
        );
        let row = select.fetch_one(self.connection()).await?;
        Ok((row.count("people")?, row.maybe("trouble")?))
    }
}

impl Writer {
    pub async fn save_sign_in(&mut self, sign_in: &SignIn) -> Result<()> {
        query(
            "INSERT INTO sign_ins VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
             ON CONFLICT (person_id) DO UPDATE
             SET claims = $2, token_claims = $3, refresh_token = $4, refused_at = $5,
                 next_check_at = $6, refreshing_on = $7, trouble = $8",
        )
        .bind(sign_in.person_id.as_str())
        .bind(sign_in.identity.claims.to_string())
        .bind(sign_in.identity.token_claims.to_string())
        .bind(sign_in.refresh_token.clone())
        .bind(sign_in.refused_at.map(Timestamp::as_millisecond))
        .bind(sign_in.next_check_at.map(Timestamp::as_millisecond))
        .bind(sign_in.refreshing_on.map(millis))
        .bind(sign_in.trouble.clone())
        .execute(self.connection())
        .await?;
        Ok(())
    }
}
