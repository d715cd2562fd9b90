//! Finding the rules that fit nobody, which points to a typo.

use std::collections::BTreeMap;

use devvm_local::Failure;
use devvm_protocol::Label;

use super::persons::People;
use crate::model::{Operator, PersonKind, Result};
use crate::settings::{PlacedRule, Purpose, Rule};
use crate::store::Reader;

impl People {
    /// A warning for each. Such a rule may also be for someone who has yet to come.
    pub async fn rules_that_fit_nobody(&self, _: &Operator) -> Result<Vec<Failure>> {
        let mut reader = self.store.read_for_report().await?;
        let mut warnings = self.claims_that_nobody_has(&mut reader).await?;
        for placed in self.policy.settings().rules() {
            if let Rule::Person(name) = placed.rule {
                warnings.extend(self.check_person(&mut reader, placed, name).await?);
            }
        }
        Ok(warnings)
    }

    async fn check_person(
        &self,
        reader: &mut Reader,
        placed: PlacedRule<'_>,
        name: &Label,
    ) -> Result<Option<Failure>> {
        let namesakes = reader.persons_named(name).await?;
        let mut named = self.signed_in_as(reader, name).await?;
        named.extend(
            namesakes
                .iter()
                .filter(|it| it.kind != PersonKind::Sso)
                .cloned(),
        );
        if let Ok(id) = name.as_str().parse() {
            named.extend(reader.person(&id).await?);
        }
        let rule = placed.describe();
        let Some(person) = named.first() else {
            let hint = match namesakes.first() {
                Some(it) => format!("the provider has not verified that name; write the id {} in its place", it.id),
                None => "compare it with `person list`, unless that person has yet to sign in or get a key".to_owned(),
            };
            let what =
                format!("{rule} names nobody: no person has the verified name or the id {name}");
            return Ok(Some(Failure::new(what).hint(hint)));
        };
        let keys = reader.keys_of(&person.id).await?;
        if person.kind == PersonKind::PersonalKey
            && !keys.is_empty()
            && keys.iter().all(|it| it.by_admin)
            && placed.role().is_some()
        {
            let what = format!(
                "{rule} names {name}, whose keys an admin made, and such a key carries no role"
            );
            return Ok(Some(
                Failure::new(what).hint("give them one with `devvm-server key add`"),
            ));
        }
        Ok(None)
    }

    /// Says nothing of a provider at which nobody has signed in.
    async fn claims_that_nobody_has(&self, reader: &mut Reader) -> Result<Vec<Failure>> {
        let settings = self.policy.settings();
        // For each provider and claim: why nothing fits, or `None` once someone has it.
        let mut dead_ends = BTreeMap::new();
        let mut page = reader.sign_ins(None).await?;
        while let Some(last) = page.last() {
            for claims in page.iter().map(|it| &it.identity.claims) {
                let Some((name, provider)) = claims.provider(&settings, Purpose::People) else {
                    continue;
                };
                for path in settings.claims_in_rules(name) {
                    let why = claims.why_nothing_fits(path, provider);
                    if why.is_none() || !dead_ends.contains_key(&(name, path)) {
                        dead_ends.insert((name, path), why);
                    }
                }
            }
            page = reader.sign_ins(Some(&last.person_id)).await?;
        }
        let warning = |((name, _), why): (_, Option<String>)| {
            let what = format!("a rule fits nobody who has signed in at {name}: {}", why?);
            Some(Failure::new(what).hint("`person show` has someone's claims; a scope that is new comes with their next sign-in"))
        };
        Ok(dead_ends.into_iter().filter_map(warning).collect())
    }
}
