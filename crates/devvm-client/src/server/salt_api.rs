//! The routes of a stock salt-api: the recipe's webhook, and runners.

use devvm_protocol::message::{HOOK_PATH, HookRequest, HookResponse};
use reqwest::Method;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::Repeat;
use super::connection::Call;
use super::{Client, Error, Fault};

/// A session of an eauth user.
#[derive(Debug, Clone)]
pub struct SaltToken(SecretString);

#[derive(Deserialize)]
struct Returned<T> {
    #[serde(rename = "return")]
    value: (T,),
}

impl Client {
    /// Whether anything answers here, with the right certificate.
    pub fn ping(&self) -> Result<(), Error> {
        match self.bytes(Call::new(Method::GET, "/"), Repeat::Safe) {
            Err(error) if !matches!(error.fault, Fault::Status { .. } | Fault::Refused { .. }) => {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    pub fn hook(&self, request: &HookRequest) -> Result<HookResponse, Error> {
        self.json(post(HOOK_PATH, request), Repeat::Safe)
    }

    pub fn salt_login(&self, user: &str, password: &str, eauth: &str) -> Result<SaltToken, Error> {
        #[derive(Deserialize)]
        struct Session {
            token: String,
        }
        let body = json!({ "username": user, "password": password, "eauth": eauth });
        let session: Returned<Session> = self.json(post("/login", &body), Repeat::Safe)?;
        Ok(SaltToken(session.value.0.token.into()))
    }

    /// What the runner returned, which may be Salt's account of why it could not. The runner must
    /// be safe to repeat.
    pub fn salt_runner(
        &self,
        token: &SaltToken,
        function: &str,
        arguments: &Value,
    ) -> Result<Value, Error> {
        let body = json!({ "client": "runner", "fun": function, "kwarg": arguments });
        let request = post("/", &body).header("X-Auth-Token", token.0.expose_secret());
        self.json(request, Repeat::Safe)
            .map(|returned: Returned<Value>| returned.value.0)
    }
}

fn post(path: &str, body: &impl Serialize) -> Call {
    Call::new(Method::POST, path)
        .header("accept", "application/json")
        .json(body)
}
