//! Where the last join looked for programs and for trusted CAs. A box may say that only in a
//! profile, which a timer, a unit and `sudo` do not read.

use std::collections::BTreeMap;
use std::env;

use serde::{Deserialize, Serialize};

const VARIABLES: [&str; 3] = ["PATH", "SSL_CERT_FILE", "SSL_CERT_DIR"];

#[derive(Default, Serialize, Deserialize)]
pub struct JoinEnvironment(BTreeMap<String, String>);

impl JoinEnvironment {
    pub fn of_this_process() -> Self {
        let with_value = |name: &str| Some((name.to_owned(), env::var(name).ok()?));
        Self(VARIABLES.into_iter().filter_map(with_value).collect())
    }

    /// Adds to this process's environment, whose own values come first. Call this before any other
    /// thread has started.
    #[allow(unsafe_code)]
    pub fn adopt(&self) {
        for (name, stored) in &self.0 {
            let value = match env::var(name) {
                Ok(own) if name == "PATH" => format!("{own}:{stored}"),
                Ok(_) => continue,
                Err(_) => stored.clone(),
            };
            // SAFETY: there is no other thread that could read the environment meanwhile.
            unsafe { env::set_var(name, value) };
        }
    }
}
