//! Which keys an admin may handle. Whoever makes a key can use it, and so be its person.

use devvm_protocol::{Code, Label};

use super::people::key_holder_named;
use super::rules::is_same_name;
use crate::model::{Admin, KeyRecord, PersonKind, Refusal, Result};
use crate::settings::{Rule, Settings};
use crate::store::Reader;

const ASK: &str = "only the operator can, with `devvm-server key` on the server's host";

pub(super) async fn check_may_handle_key(
    reader: &mut Reader,
    admin: &Admin,
    key: &KeyRecord,
    settings: &Settings,
) -> Result<()> {
    if !admin.is_operator() && key.person.is_none() {
        let detail = format!(
            "key {} is a shared key, and an admin handles only personal keys",
            key.id
        );
        return Err(Refusal::new(Code::NotAllowed, detail, ASK));
    }
    check_may_handle_key_for(reader, admin, key.person.as_ref(), settings).await
}

/// `name` is that of the key's person, who need not exist yet. A shared key has none.
pub(super) async fn check_may_handle_key_for(
    reader: &mut Reader,
    admin: &Admin,
    name: Option<&Label>,
    settings: &Settings,
) -> Result<()> {
    if admin.is_operator() {
        return Ok(());
    }
    let Some(name) = name else {
        let detail = "an admin cannot add a shared key, only a personal one";
        return Err(Refusal::new(Code::NotAllowed, detail, "give --person NAME"));
    };
    let refuse = |who: &str| {
        let detail =
            format!("{name} {who}, and an admin handles no key that would make them that person");
        Err(Refusal::new(Code::NotAllowed, detail, ASK))
    };

    let mut persons = reader.persons_named(name).await?;
    // This is how the key will find its person, and a database may fold letter case in another way.
    persons.extend(key_holder_named(reader, name.as_str()).await?);
    if let Ok(id) = name.as_str().parse() {
        persons.extend(reader.person(&id).await?);
    }
    let names_them = |wanted: &Label| {
        is_same_name(name.as_str(), wanted)
            || persons
                .iter()
                .any(|it| is_same_name(it.id.as_str(), wanted))
    };
    for placed in settings.rules() {
        let is_for_them = match placed.rule {
            Rule::Person(wanted) => names_them(wanted),
            Rule::Claims(_, claims) => claims.get("email").is_some_and(|it| is_same_name(it, name)),
            Rule::Anyone(_) => false,
        };
        if let Some(role) = placed.role().filter(|_| is_for_them) {
            return refuse(&format!("is {role}"));
        }
    }
    match persons.iter().find(|it| it.kind != PersonKind::PersonalKey) {
        Some(it) if it.kind == PersonKind::Aws => refuse("signs in with AWS"),
        Some(_) => refuse("signs in at an identity provider"),
        None => Ok(()),
    }
}
