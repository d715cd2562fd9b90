//! What identity providers have said about the people who sign in there.

use devvm_protocol::Label;
use jiff::{SignedDuration, Timestamp};

use super::leases::millis;
use crate::model::{PersonClaims, PersonId, SignInStatus};
use crate::store::engine::{PAGE, Query, Reader, Result, Row, Writer, query};

/// What `status` reads, from a table that has `person_id` and is joined by `WITH_STATUS`.
pub(super) const STATUS: &str = "claims, refused_at, expired_at, vouched_at, trouble";
pub(super) const WITH_STATUS: &str = "LEFT JOIN sign_ins USING (person_id)";

#[derive(Clone)]
pub struct SignIn {
    pub person_id: PersonId,
    pub identity: PersonClaims,
    /// Sealed. Absent once the provider has refused it for good, or it has ended and nothing depends on it.
    pub refresh_token: Option<String>,
    pub refused_at: Option<Timestamp>,
    /// When the person last signed in, or a refresh last passed.
    pub vouched_at: Option<Timestamp>,
    /// Whether the sign-in is older than `sign_in_lasts`. `save_sign_in` does not change that.
    pub has_expired: bool,
    /// Absent once there is nothing left to check.
    pub next_check_at: Option<Timestamp>,
    /// The reading of the lease clock when a server began the refresh that is under way.
    pub refreshing_on: Option<SignedDuration>,
    /// Why the last refresh did not pass, unless the person is suspended.
    pub trouble: Option<String>,
    /// How often in a row the provider has refused this person unclearly, and when it last did.
    pub doubts: u32,
    pub doubted_at: Option<Timestamp>,
}

impl SignIn {
    /// Whether the sign-in counts, and the provider can be asked about it.
    pub fn is_live(&self) -> bool {
        self.refresh_token.is_some() && self.refused_at.is_none() && !self.has_expired
    }
}

/// The people whose last refresh did not pass, and who are not suspended.
pub struct UncheckedPeople {
    pub count: u32,
    /// The first few.
    pub names: Vec<Label>,
    /// One of the reasons.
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
        vouched_at: row.maybe_time("vouched_at")?,
        has_expired: row.maybe_time("expired_at")?.is_some(),
        next_check_at: row.maybe_time("next_check_at")?,
        refreshing_on: row.maybe_reading("refreshing_on")?,
        trouble: row.maybe("trouble")?,
        doubts: row.count("doubts")?,
        doubted_at: row.maybe_time("doubted_at")?,
    })
}

pub(super) fn status(row: &Row) -> Result<Option<SignInStatus>> {
    let Some(claims) = row.maybe("claims")? else {
        return Ok(None);
    };
    Ok(Some(SignInStatus {
        claims,
        refused_at: row.maybe_time("refused_at")?,
        expired_at: row.maybe_time("expired_at")?,
        vouched_at: row.maybe_time("vouched_at")?,
        trouble: row.maybe("trouble")?,
    }))
}

/// Adds a condition on `person_id`: the person signs in at this issuer.
fn then_is_of_issuer(select: Query, issuer: &str) -> Query {
    let condition = "EXISTS (SELECT 1 FROM persons WHERE id = person_id AND SUBSTR(known_by, 1, LENGTH(?)) = ?)";
    select.then_with(condition, format!("{issuer} "))
}

impl Reader {
    pub async fn sign_in(&mut self, person: &PersonId) -> Result<Option<SignIn>> {
        query("SELECT * FROM sign_ins WHERE person_id = $1")
            .bind(person.as_str())
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    /// One page of sign-ins.
    pub async fn sign_ins(&mut self, after: Option<&PersonId>) -> Result<Vec<SignIn>> {
        query(format!(
            "SELECT * FROM sign_ins WHERE person_id > $1 ORDER BY person_id LIMIT {PAGE}"
        ))
        .bind(after.map_or("", PersonId::as_str))
        .try_map(record)
        .fetch_all(self.connection())
        .await
    }

    /// Up to a page of those whose next check is not after `now`, or is after `latest`, the longest
    /// due first. Of the `paused` issuers' people, only those come whose sign-in has expired.
    pub async fn due_sign_ins(
        &mut self,
        now: Timestamp,
        latest: Timestamp,
        paused: &[String],
    ) -> Result<Vec<PersonId>> {
        let mut select = query(
            "SELECT person_id FROM (
                 SELECT person_id, next_check_at, expired_at FROM sign_ins WHERE next_check_at <= $1
                 UNION ALL SELECT person_id, 0, expired_at FROM sign_ins WHERE next_check_at > $2
             ) AS due WHERE true",
        )
        .bind(now.as_millisecond())
        .bind(latest.as_millisecond());
        for issuer in paused {
            select = then_is_of_issuer(select.then(" AND (expired_at IS NOT NULL OR NOT "), issuer)
                .then(")");
        }
        select
            .then(&format!(" ORDER BY next_check_at LIMIT {PAGE}"))
            .try_map(|row: Row| row.parsed("person_id"))
            .fetch_all(self.connection())
            .await
    }

    /// Up to a page of the issuer's people who are to be marked as expired, since they signed in before
    /// `oldest`, or whose mark from after `marked_after` is to go. One who has lost their token keeps it.
    pub async fn sign_ins_to_mark_by_age(
        &mut self,
        issuer: &str,
        oldest: Timestamp,
        marked_after: Timestamp,
    ) -> Result<Vec<PersonId>> {
        let select = query(
            "SELECT person_id FROM (
                 SELECT person_id FROM sign_ins WHERE expired_at IS NULL AND signed_in_at <= $1
                 UNION ALL SELECT person_id FROM sign_ins
                 WHERE expired_at > $2 AND signed_in_at > $1 AND refresh_token IS NOT NULL
             ) AS to_mark WHERE ",
        )
        .bind(oldest.as_millisecond())
        .bind(marked_after.as_millisecond());
        then_is_of_issuer(select, issuer)
            .then(&format!(" LIMIT {PAGE}"))
            .try_map(|row: Row| row.parsed("person_id"))
            .fetch_all(self.connection())
            .await
    }

    pub async fn sign_ins_with_tokens(&mut self) -> Result<Vec<SignIn>> {
        let select = query("SELECT * FROM sign_ins WHERE refresh_token IS NOT NULL");
        select.try_map(record).fetch_all(self.connection()).await
    }

    pub async fn unchecked_people(&mut self, most_named: usize) -> Result<UncheckedPeople> {
        let select = query(
            "SELECT name, trouble, COUNT(*) OVER () AS people FROM sign_ins JOIN persons ON id = person_id
             WHERE trouble IS NOT NULL ORDER BY name LIMIT $1",
        );
        let rows = select
            .bind(most_named as i64)
            .fetch_all(self.connection())
            .await?;
        Ok(UncheckedPeople {
            count: rows.first().map_or(Ok(0), |row| row.count("people"))?,
            names: rows
                .iter()
                .map(|row| row.parsed("name"))
                .collect::<Result<_>>()?,
            trouble: rows.first().map(|row| row.parsed("trouble")).transpose()?,
        })
    }
}

impl Writer {
    pub async fn save_sign_in(&mut self, sign_in: &SignIn) -> Result<()> {
        query(
            "INSERT INTO sign_ins (person_id, claims, token_claims, refresh_token, refused_at, next_check_at,
                                   refreshing_on, trouble, vouched_at, doubts, doubted_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
             ON CONFLICT (person_id) DO UPDATE
             SET claims = $2, token_claims = $3, refresh_token = $4, refused_at = $5, next_check_at = $6,
                 refreshing_on = $7, trouble = $8, vouched_at = $9, doubts = $10, doubted_at = $11",
        )
        .bind(sign_in.person_id.as_str())
        .bind(sign_in.identity.claims.to_string())
        .bind(sign_in.identity.token_claims.to_string())
        .bind(sign_in.refresh_token.clone())
        .bind(sign_in.refused_at.map(Timestamp::as_millisecond))
        .bind(sign_in.next_check_at.map(Timestamp::as_millisecond))
        .bind(sign_in.refreshing_on.map(millis))
        .bind(sign_in.trouble.clone())
        .bind(sign_in.vouched_at.map(Timestamp::as_millisecond))
        .bind(i64::from(sign_in.doubts))
        .bind(sign_in.doubted_at.map(Timestamp::as_millisecond))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// `sign_in_lasts` counts from now.
    pub async fn mark_signed_in(&mut self, person: &PersonId, now: Timestamp) -> Result<()> {
        let update =
            query("UPDATE sign_ins SET signed_in_at = $2, expired_at = NULL WHERE person_id = $1");
        let update = update.bind(person.as_str()).bind(now.as_millisecond());
        update.execute(self.connection()).await.map(drop)
    }

    /// For the sign-ins that were stored without their time.
    pub async fn fill_in_sign_in_times(&mut self, now: Timestamp) -> Result<()> {
        let update = query(
            "UPDATE sign_ins SET signed_in_at = $1, vouched_at = $1 WHERE expired_at IS NULL AND signed_in_at IS NULL",
        );
        let update = update.bind(now.as_millisecond());
        update.execute(self.connection()).await.map(drop)
    }

    /// Marks these sign-ins as expired or not, by `oldest`, and makes their next check due. Give at
    /// least one id, and at most a page.
    pub async fn mark_by_age(
        &mut self,
        people: &[PersonId],
        oldest: Timestamp,
        now: Timestamp,
    ) -> Result<()> {
        query(
            "UPDATE sign_ins SET next_check_at = 0,
                 expired_at = CASE WHEN signed_in_at <= $1 THEN COALESCE(expired_at, $2) END
             WHERE person_id IN ",
        )
        .bind(oldest.as_millisecond())
        .bind(now.as_millisecond())
        .then_list(people.iter().map(PersonId::as_str))
        .execute(self.connection())
        .await
        .map(drop)
    }
}
