//! The one rule for whether a VM may stay on the master. Renewals, health, restores and the grace
//! all go by it.
//!
//! A VM outlives its owner's logout and its key's retirement, but not the revocation of either.

use jiff::SignedDuration;

use super::rules::Identity;
use super::standing::suspension;
use crate::model::{
    Credential, GroupAccess, KeyRecord, LoginRecord, Result, SignInStatus, Suspension,
};
use crate::settings::{GRACE, Purpose, Settings};
use crate::store::{Reader, Scope};

/// How the login or service key stands that a VM depends on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Validity {
    Valid,
    /// The VMs lapse after the grace, and come back if the suspension ends.
    Suspended(Suspension),
    /// The VMs lapse at once, and only a join brings one back.
    Revoked,
}

/// The record of a `Credential`.
#[derive(Clone, Copy)]
pub enum CredentialRecord<'a> {
    Login(&'a LoginRecord),
    Key(&'a KeyRecord),
}

impl<'a> CredentialRecord<'a> {
    pub fn credential(self) -> Credential {
        match self {
            Self::Login(login) => Credential::Login(login.id.clone()),
            Self::Key(key) => Credential::Key(key.id.clone()),
        }
    }

    /// The reading of the lease clock when the grace of its VMs began.
    pub fn suspended_on(self) -> Option<SignedDuration> {
        match self {
            Self::Login(login) => login.suspended_on,
            Self::Key(key) => key.suspended_on,
        }
    }

    fn sign_in(self) -> Option<&'a SignInStatus> {
        match self {
            Self::Login(login) => login.sign_in.as_deref(),
            Self::Key(key) => key.sign_in.as_deref(),
        }
    }
}

impl Validity {
    pub fn of<'a>(credential: impl Into<CredentialRecord<'a>>, settings: &Settings) -> Self {
        let login = match credential.into() {
            CredentialRecord::Key(key) if key.revoked_at.is_some() => return Self::Revoked,
            CredentialRecord::Key(key) => {
                return suspension(key.sign_in.as_deref(), key.by_admin, settings)
                    .map_or(Self::Valid, Self::Suspended);
            }
            CredentialRecord::Login(login) => login,
        };
        if login.revoked_at.is_some() {
            Self::Revoked
        } else if let Some(why) = suspension(login.sign_in.as_deref(), login.by_admin, settings) {
            Self::Suspended(why)
        } else if let GroupAccess::Denied(why) = login.origin.access_to(&login.group, settings) {
            Self::Suspended(why)
        } else if Identity::from(login)
            .rights(&login.group, settings)
            .may_enrol
        {
            Self::Valid
        } else {
            Self::Suspended(Suspension::NoRule)
        }
    }

    /// `of`, with the record read first. An imported VM depends on nothing.
    pub async fn read(
        reader: &mut Reader,
        credential: &Credential,
        settings: &Settings,
    ) -> Result<Self> {
        Ok(match credential {
            Credential::Login(id) => Self::of(&reader.existing_login(id).await?, settings),
            Credential::Key(id) => Self::of(&reader.existing_key(id).await?, settings),
            Credential::None => Self::Valid,
        })
    }

    /// Each credential that is not valid, and that VMs in this scope depend on.
    pub async fn all_invalid(
        reader: &mut Reader,
        scope: &Scope,
        settings: &Settings,
    ) -> Result<Vec<(Credential, Self)>> {
        let mut found = Vec::new();
        for login in reader.logins_in_doubt(scope).await? {
            found.push((
                Credential::Login(login.id.clone()),
                Self::of(&login, settings),
            ));
        }
        for key in reader.keys_in_doubt(scope).await? {
            found.push((Credential::Key(key.id.clone()), Self::of(&key, settings)));
        }
        found.retain(|(_, validity)| *validity != Self::Valid);
        Ok(found)
    }

    pub fn suspension(self) -> Option<Suspension> {
        match self {
            Self::Suspended(why) => Some(why),
            Self::Valid | Self::Revoked => None,
        }
    }
}

/// Why the credential is suspended, if its grace is over at this reading of the lease clock.
pub async fn past_grace(
    reader: &mut Reader,
    credential: &Credential,
    reading: SignedDuration,
    settings: &Settings,
) -> Result<Option<Suspension>> {
    Ok(match credential {
        Credential::Login(id) => {
            record_past_grace(&reader.existing_login(id).await?, reading, settings)
        }
        Credential::Key(id) => {
            record_past_grace(&reader.existing_key(id).await?, reading, settings)
        }
        Credential::None => None,
    })
}

fn record_past_grace<'a>(
    record: impl Into<CredentialRecord<'a>>,
    reading: SignedDuration,
    settings: &Settings,
) -> Option<Suspension> {
    let record = record.into();
    let provider = record
        .sign_in()
        .and_then(|it| it.claims.provider(settings, Purpose::People));
    let grace = provider.map_or(GRACE, |(_, provider)| provider.grace).0;
    let is_over = record.suspended_on()? + grace <= reading;
    Validity::of(record, settings)
        .suspension()
        .filter(|_| is_over)
}

impl<'a> From<&'a LoginRecord> for CredentialRecord<'a> {
    fn from(login: &'a LoginRecord) -> Self {
        Self::Login(login)
    }
}

impl<'a> From<&'a KeyRecord> for CredentialRecord<'a> {
    fn from(key: &'a KeyRecord) -> Self {
        Self::Key(key)
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::model::LoginOrigin;
    use crate::settings::Folder;

    const SETTINGS: &str = r#"
        url = "https://salt.example.com:9999"
        listen = "127.0.0.1:9999"
        database = "sqlite://devvm.db"
        oidc.company = { issuer = "https://id.example.com", client_id = "devvm", grace = "1h" }
        salt = { masters = ["salt.example.com"], pki_dir = "pki" }

        [groups.dev]
        prefix = "dev-"
        aws_identities = ["arn:aws:iam::111122223333:user/listed"]
        admit = [{ oidc = "company", claims = { team = "dev" } }]
        leads = [{ oidc = "company", claims = { team = "leads" } }]
    "#;

    fn settings() -> Settings {
        Settings::from_text(SETTINGS, &Folder::new("/nonexistent".into())).unwrap()
    }

    fn login(origin: LoginOrigin) -> LoginRecord {
        let sign_in = origin.claims().map(|claims| SignInStatus {
            claims: claims.clone(),
            refused_at: None,
            expired_at: None,
            vouched_at: None,
            trouble: None,
        });
        LoginRecord {
            sign_in: sign_in.map(Box::new),
            by_admin: false,
            computer: None,
            id: "0123456789ab".parse().unwrap(),
            origin,
            group: "dev".parse().unwrap(),
            owner: "someone".parse().unwrap(),
            person_id: None,
            created_at: Timestamp::UNIX_EPOCH,
            logged_out_at: None,
            has_idled_out: false,
            revoked_at: None,
            suspended_on: None,
        }
    }

    fn aws(user: &str) -> LoginOrigin {
        LoginOrigin::Aws(
            format!("arn:aws:iam::111122223333:user/{user}")
                .parse()
                .unwrap(),
        )
    }

    fn sso(host: &str, team: &str) -> LoginOrigin {
        let claims =
            serde_json::json!({ "iss": format!("https://{host}"), "aud": "devvm", "team": team });
        LoginOrigin::Sso(claims.to_string().parse().unwrap())
    }

    #[test]
    fn each_origin_stands_as_the_settings_say_until_it_is_revoked() {
        use Suspension::{NoProvider, NoRule, NotListed};
        let (settings, then) = (settings(), Some(Timestamp::UNIX_EPOCH));
        for (origin, suspension) in [
            (LoginOrigin::Key("0123456789ab".parse().unwrap()), None),
            (aws("listed"), None),
            (aws("another"), Some(NotListed)),
            (sso("id.example.com", "dev"), None),
            (sso("id.example.com", "sales"), Some(NoRule)),
            // A lead keeps their login, but may have no VMs.
            (sso("id.example.com", "leads"), Some(NoRule)),
            (sso("another.example.com", "dev"), Some(NoProvider)),
        ] {
            let mut login = login(origin);
            let wanted = suspension.map_or(Validity::Valid, Validity::Suspended);
            assert_eq!(Validity::of(&login, &settings), wanted, "{login:?}");
            login.logged_out_at = then;
            assert_eq!(Validity::of(&login, &settings), wanted, "{login:?}");
            login.revoked_at = then;
            assert_eq!(Validity::of(&login, &settings), Validity::Revoked);
        }
    }

    #[test]
    fn a_persons_sign_in_decides_for_their_key_too() {
        let then = Some(Timestamp::UNIX_EPOCH);
        for (refused_at, expired_at, by_admin, suspension) in [
            (None, None, false, None),
            (then, None, false, Some(Suspension::ByProvider)),
            (None, then, false, Some(Suspension::Expired)),
            (None, None, true, Some(Suspension::KeyOfAdmin)),
        ] {
            let mut login = login(sso("id.example.com", "sales"));
            login.origin = LoginOrigin::Key("0123456789ab".parse().unwrap());
            login.by_admin = by_admin;
            let sign_in = login.sign_in.as_mut().unwrap();
            (sign_in.refused_at, sign_in.expired_at) = (refused_at, expired_at);
            assert_eq!(Validity::of(&login, &settings()).suspension(), suspension);
        }
    }

    #[test]
    fn the_grace_is_the_providers_and_counts_from_the_suspension() {
        let minutes = SignedDuration::from_mins;
        let mut login = login(sso("id.example.com", "sales"));
        assert_eq!(record_past_grace(&login, minutes(1000), &settings()), None);
        login.suspended_on = Some(minutes(10));
        assert_eq!(record_past_grace(&login, minutes(69), &settings()), None);
        assert_eq!(
            record_past_grace(&login, minutes(70), &settings()),
            Some(Suspension::NoRule)
        );
    }
}
