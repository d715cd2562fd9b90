//! One method for each `/v1/admin` route.

use devvm_local::Result;
use devvm_protocol::admin::{
    AddedKey, AllowedPerson, Ended, ListedKey, ListedLogin, ListedPerson, NewKey, Page, PersonName,
    PersonWithVms, Plan, RetiredKey, Target,
};
use devvm_protocol::{KeyId, Label, LoginToken};
use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::form_urlencoded;

use super::client::{Client, Repeat};
use super::routes::v1;

/// What the commands for keys, people and logins ask of a server. An admin's calls go over the
/// network, and the operator's straight to the registry.
pub trait Administration {
    fn add_key(&self, terms: &NewKey) -> Result<AddedKey>;
    fn keys(&self, after: Option<&str>) -> Result<Page<ListedKey>>;
    fn retire_key(&self, id: &KeyId) -> Result<RetiredKey>;
    fn people(&self, after: Option<&str>) -> Result<Page<ListedPerson>>;
    fn person(&self, name: &Label) -> Result<PersonWithVms>;
    fn allow_person(&self, name: &Label) -> Result<AllowedPerson>;
    /// With `all`, ended ones too.
    fn logins(&self, all: bool, after: Option<&str>) -> Result<Page<ListedLogin>>;
    fn plan(&self, target: &Target) -> Result<Plan>;
    /// Succeeds only once every master has dropped the keys.
    fn end(&self, target: &Target) -> Result<Ended>;
}

/// A server, as an admin's login reaches it.
pub struct RemoteAdministration<'a> {
    pub client: &'a Client,
    pub login: &'a LoginToken,
}

impl RemoteAdministration<'_> {
    fn get<T: DeserializeOwned>(&self, path: &str, query: &[(&str, Option<&str>)]) -> Result<T> {
        let given = query
            .iter()
            .filter_map(|(name, value)| Some((name, (*value)?)));
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(given)
            .finish();
        let call = v1(Method::GET, &format!("admin/{path}?{query}"), self.login);
        Ok(self.client.json(call, Repeat::Safe)?)
    }

    fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
        repeat: Repeat,
    ) -> Result<T> {
        let call = v1(Method::POST, &format!("admin/{path}"), self.login).json(body);
        Ok(self.client.json(call, repeat)?)
    }
}

impl Administration for RemoteAdministration<'_> {
    fn add_key(&self, terms: &NewKey) -> Result<AddedKey> {
        self.post("keys", terms, Repeat::OnlyIfUnsent)
    }

    fn keys(&self, after: Option<&str>) -> Result<Page<ListedKey>> {
        self.get("keys", &[("after", after)])
    }

    fn retire_key(&self, id: &KeyId) -> Result<RetiredKey> {
        self.post(&format!("keys/{id}/retire"), &(), Repeat::Safe)
    }

    fn people(&self, after: Option<&str>) -> Result<Page<ListedPerson>> {
        self.get("people", &[("after", after)])
    }

    fn person(&self, name: &Label) -> Result<PersonWithVms> {
        self.get("person", &[("name", Some(name.as_str()))])
    }

    fn allow_person(&self, name: &Label) -> Result<AllowedPerson> {
        self.post(
            "person/allow",
            &PersonName { name: name.clone() },
            Repeat::Safe,
        )
    }

    fn logins(&self, all: bool, after: Option<&str>) -> Result<Page<ListedLogin>> {
        self.get(
            "logins",
            &[("all", all.then_some("true")), ("after", after)],
        )
    }

    fn plan(&self, target: &Target) -> Result<Plan> {
        self.post("plans", target, Repeat::Safe)
    }

    fn end(&self, target: &Target) -> Result<Ended> {
        self.post("endings", target, Repeat::Safe)
    }
}
