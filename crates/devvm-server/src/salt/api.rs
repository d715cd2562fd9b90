//! The back end for a master elsewhere: our runner, through salt-api.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use devvm_client::{Client, Fault, SaltToken, trust};
use devvm_local::{Context, Failure, Result, input};
use devvm_protocol::{Digest, Endpoint, PublicKey, VmId};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::backend::{Backend, MasterInfo};
use super::keys::{KeyFiles, KeyListing, KeyStatus};
use super::learned::LearnedFile;
use super::options::MasterOptions;
use super::pillar::Facts;
use super::rotation::{Rotation, RotationRequest};
use crate::settings;

/// `VERSION` in the runner.
const RUNNER_VERSION: u64 = 1;
/// Less than our own clients wait, so that they get our error and not their own time-out.
const PATIENCE: Duration = Duration::from_secs(12);
/// Each call is a job on the master, and anyone may ask for `/healthz`.
const CHECK_LASTS: Duration = Duration::from_secs(30);
const FAILURE_LASTS: Duration = Duration::from_secs(1);

pub struct SaltApi {
    settings: settings::Api,
    client: Client,
    token: Mutex<Option<SaltToken>>,
    checked: Mutex<Option<(Instant, Result<MasterInfo>)>>,
    /// When the last call timed out, and with what failure. Absent once salt-api answers again.
    timed_out: Mutex<Option<(Instant, Failure)>>,
    learned: LearnedFile,
}

#[derive(Deserialize)]
pub struct MasterDescription {
    pub public_key: PublicKey,
    pub ret_port: u16,
    pub publish_port: u16,
    pub options: MasterOptions,
    signing_key: Option<PublicKey>,
    rotation_request: Option<RotationRequest>,
    aes_mark: Option<Digest>,
}

/// What the runner returns.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum RunnerResult<T> {
    Ok(T),
    Error(String),
}

impl SaltApi {
    pub fn new(settings: &settings::Api, learned: LearnedFile) -> Result<Self> {
        let trust = trust::given(settings.pin, settings.ca_file.as_deref())?;
        let endpoint = Endpoint::new(settings.url.clone(), trust);
        Ok(Self {
            settings: settings.clone(),
            client: Client::new(&endpoint, PATIENCE)?,
            token: Mutex::default(),
            checked: Mutex::default(),
            timed_out: Mutex::default(),
            learned,
        })
    }

    pub fn describe(&self) -> Result<MasterDescription> {
        let described: Value = self.run("master", &json!({}))?;
        if described["version"].as_u64() < Some(RUNNER_VERSION) {
            return Err(
                Failure::new("the master's copy of devvm's runner is too old")
                    .hint("replace it with this release's examples/salt-api/runners/devvm.py"),
            );
        }
        serde_json::from_value(described)
            .map_err(Failure::new)
            .context("cannot read the runner's description of the master")
    }

    fn describe_and_learn(&self) -> Result<MasterInfo> {
        let described = self.describe()?;
        Ok(MasterInfo {
            public_key: described.public_key,
            signing_key: described.signing_key,
            learned: Some(self.learned.store(described.options, None)?),
        })
    }

    /// `run`, which after a failure also forgets the last check, so that the next one asks the
    /// master.
    fn call<T: DeserializeOwned>(&self, function: &str, arguments: &Value) -> Result<T> {
        self.run(function, arguments)
            .inspect_err(|_| *locked(&self.checked) = None)
    }

    fn run<T: DeserializeOwned>(&self, function: &str, arguments: &Value) -> Result<T> {
        let function = format!("devvm.{function}");
        let returned = self
            .send_unless_hanging(&function, arguments)
            .context(format_args!("salt-api did not run {function}"))?;
        match RunnerResult::deserialize(&returned) {
            Ok(RunnerResult::Ok(value)) => Ok(value),
            Ok(RunnerResult::Error(why)) => {
                Err(Failure::new(format_args!("{function} failed on the master"))
                    .cause(why)
                    .hint("check `devvm` in the master's settings, and its disk"))
            }
            // Salt reports a missing runner, a denial or a traceback inside an HTTP 200.
            Err(_) => Err(Failure::new(format_args!("salt-api did not run {function}"))
                .cause(
                    returned
                        .as_str()
                        .and_then(|text| text.trim().lines().last())
                        .map_or(returned.to_string(), str::to_owned),
                )
                .hint(
                    "check that the master has devvm's runner, and that the eauth user may call it",
                )),
        }
    }

    /// A request that has waited behind a call that hung has no time left for a call of its own,
    /// so it gets that call's failure.
    fn send_unless_hanging(&self, function: &str, arguments: &Value) -> Result<Value> {
        if let Some((at, failure)) = &*locked(&self.timed_out)
            && at.elapsed() < FAILURE_LASTS
        {
            return Err(failure.clone());
        }
        let started = Instant::now();
        let answer = self.send(function, arguments);
        let hung = answer
            .as_ref()
            .err()
            .filter(|_| started.elapsed() > PATIENCE / 2);
        *locked(&self.timed_out) = hung.map(|failure| (Instant::now(), failure.clone()));
        answer
    }

    /// Tokens expire, and salt-api forgets them at a restart. So a refused one is replaced, once.
    fn send(&self, function: &str, arguments: &Value) -> Result<Value> {
        let client = &self.client;
        // salt-api fails a sound call now and then, and each of ours is safe to repeat.
        let run = |token: &SaltToken| match client.salt_runner(token, function, arguments) {
            Err(error) if matches!(error.fault, Fault::Status { status: 500, .. }) => {
                client.salt_runner(token, function, arguments)
            }
            answer => answer,
        };
        let known = locked(&self.token).clone();
        if let Some(token) = known {
            match run(&token) {
                Err(error) if matches!(error.fault, Fault::Status { status: 401, .. }) => {}
                answer => return answer.map_err(|error| self.explain(&error)),
            }
        }
        let settings::Api {
            user,
            password_file,
            eauth,
            ..
        } = &self.settings;
        let password = input::read_file(password_file)?;
        let token = client
            .salt_login(user, password.trim(), eauth)
            .map_err(|error| self.explain(&error))?;
        *locked(&self.token) = Some(token.clone());
        run(&token).map_err(|error| self.explain(&error))
    }

    fn explain(&self, error: &devvm_client::Error) -> Failure {
        let server = self.settings.url.authority();
        let user = &self.settings.user;
        match error.fault {
            Fault::Status {
                status: 401 | 403, ..
            } => {
                let hint = "check `password_file` and `eauth`, and that `external_auth` lets that \
                            user call the runner";
                Failure::new(format_args!("{server} refused the user {user}")).hint(hint)
            }
            Fault::Status { status, .. } => {
                let hint =
                    "check that salt-master runs, and that `netapi_enable_clients` has `runner`";
                Failure::new(format_args!("{server} answered HTTP {status}")).hint(hint)
            }
            Fault::NotPinned { .. } | Fault::Untrusted { .. } => Failure::new(error).hint(
                "give its certificate or its CA's as `ca_file` in [salt.api], or to `init` as \
                     --salt-api-ca-file; or check `pin` there",
            ),
            _ => Failure::new(error)
                .hint("check that salt-api and salt-master run, and `url` in [salt.api]"),
        }
    }
}

impl Backend for SaltApi {
    fn check(&self) -> Result<MasterInfo> {
        // Held throughout, so that a burst makes one call.
        let mut checked = locked(&self.checked);
        let is_fresh = |(at, outcome): &&(Instant, Result<_>)| {
            at.elapsed()
                < if outcome.is_ok() {
                    CHECK_LASTS
                } else {
                    FAILURE_LASTS
                }
        };
        if let Some((_, outcome)) = checked.as_ref().filter(is_fresh) {
            return outcome.clone();
        }
        let outcome = self.describe_and_learn();
        *checked = Some((Instant::now(), outcome.clone()));
        outcome
    }

    fn ask_for_options(&self) -> Result<MasterOptions> {
        Ok(self.describe()?.options)
    }

    fn started_at(&self) -> Option<SystemTime> {
        None
    }

    fn bootstrap_script(&self) -> Result<String> {
        self.run("bootstrap_script", &json!({}))
    }

    fn key_files(&self, id: &VmId) -> Result<KeyFiles> {
        self.call("look", &json!({ "minion": id }))
    }

    fn accept(&self, id: &VmId, key: &PublicKey) -> Result<KeyStatus> {
        let keys: KeyFiles = self.call("accept", &json!({ "minion": id, "key": key }))?;
        Ok(keys.status(key))
    }

    fn withdraw(&self, id: &VmId, key: &PublicKey, for_good: bool) -> Result<()> {
        self.call(
            "withdraw",
            &json!({ "minion": id, "key": key, "for_good": for_good }),
        )
    }

    fn write_pillar(&self, id: &VmId, facts: &Facts) -> Result<()> {
        self.call("pillar", &json!({ "minion": id, "facts": facts }))
    }

    fn pending(&self) -> Result<HashSet<VmId>> {
        #[derive(Deserialize)]
        struct Listing {
            pending: HashSet<VmId>,
        }
        self.call("survey", &json!({}))
            .map(|listing: Listing| listing.pending)
    }

    fn list_keys(&self) -> Result<KeyListing> {
        self.call("survey", &json!({}))
    }

    fn rotation(&self) -> Result<Rotation> {
        let described = self.describe()?;
        Ok(match described.options.rotate_aes_key {
            true => Rotation::of(described.rotation_request, Some(&described.options)),
            false => Rotation::Impossible,
        })
    }

    fn ask_for_rotation(&self) -> Result<()> {
        self.call::<bool>("rotate", &json!({})).map(drop)
    }

    fn aes_mark(&self) -> Result<Option<Digest>> {
        Ok(self.describe()?.aes_mark)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
