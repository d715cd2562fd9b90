//! What a `postgres://` URL means. sqlx ignores an option that it does not know, and checks less
//! than libpq. Here an option either means what it does to libpq, or is refused by name.

use std::path::{Path, PathBuf};

use devvm_local::{Failure, Result, input};
use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use url::Url;

/// The options that sqlx acts on.
const HONOURED: [&str; 18] = [
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "application_name",
    "options",
    "ssl-mode",
    "ssl-root-cert",
    "ssl-ca",
    "ssl-cert",
    "ssl-key",
    "statement-cache-capacity",
];
/// libpq's options that our own deadlines and checks make needless.
const NEEDLESS: [&str; 9] = [
    "client_encoding",
    "connect_timeout",
    "fallback_application_name",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "target_session_attrs",
    "tcp_user_timeout",
];
/// What libpq calls the host's own CAs, in place of a file.
const SYSTEM: &str = "system";

pub fn from_url(url: &Url) -> Result<PgConnectOptions> {
    for (name, value) in url.query_pairs() {
        check_is_known(&name, &value)?;
    }
    let options = PgConnectOptions::from_url(url)
        .map_err(|error| Failure::new(error).hint("check the options in the URL"))?;
    // PgBouncer refuses a connection that sets this.
    let options = options.extra_float_digits(None);
    with_tls_as_libpq(options, url)
}

fn check_is_known(name: &str, value: &str) -> Result<()> {
    let demands_nothing = matches!(
        (name, value),
        ("channel_binding" | "gssencmode", "disable" | "prefer")
    );
    let is_known = HONOURED.contains(&name) || NEEDLESS.contains(&name);
    if is_known || demands_nothing || name.starts_with("options[") {
        return Ok(());
    }
    let hint = match devvm_protocol::closest(&name.to_lowercase(), HONOURED) {
        Some(close) => format!("did you mean `{close}`?"),
        None => "take it out of the URL".to_owned(),
    };
    Err(Failure::new(format_args!("devvm does not support the option `{name}`")).hint(hint))
}

fn with_tls_as_libpq(options: PgConnectOptions, url: &Url) -> Result<PgConnectOptions> {
    let named_mode = setting(url, &["sslmode", "ssl-mode"], "PGSSLMODE");
    let names = ["sslrootcert", "ssl-root-cert", "ssl-ca"];
    let named_roots = setting(url, &names, "PGSSLROOTCERT");
    let trusts_host = named_roots.as_deref() == Some(SYSTEM);
    let ca_file = match named_roots {
        Some(_) if trusts_host => None,
        Some(path) => Some(PathBuf::from(path)),
        None => default_ca_file().filter(|path| path.exists()),
    };

    let mode = match &named_mode {
        Some(mode) => mode.parse().map_err(|_| {
            Failure::new(format_args!("{mode:?} is no `sslmode`"))
                .hint("give disable, prefer, require, verify-ca or verify-full")
        })?,
        None if trusts_host => PgSslMode::VerifyFull,
        None => PgSslMode::Prefer,
    };
    match (mode, ca_file) {
        (PgSslMode::VerifyFull, None) => {
            Ok(options.ssl_mode(mode).ssl_root_cert_from_pem(hosts_roots()))
        }
        // Anyone can get a certificate from some public CA, so it proves nothing without its name.
        (mode, None) if trusts_host || matches!(mode, PgSslMode::VerifyCa) => Err(Failure::new(
            "without a file as `sslrootcert`, only `sslmode=verify-full` can check the certificate",
        )
        .hint("use `sslmode=verify-full`, or name your CA's file")),
        (PgSslMode::Require, Some(path)) => trusting(options, PgSslMode::VerifyCa, &path),
        (PgSslMode::VerifyCa | PgSslMode::VerifyFull, Some(path)) => trusting(options, mode, &path),
        _ => Ok(options),
    }
}

fn trusting(options: PgConnectOptions, mode: PgSslMode, path: &Path) -> Result<PgConnectOptions> {
    let roots = input::read_file(path).map_err(|failure| failure.hint("check `sslrootcert`"))?;
    Ok(options.ssl_mode(mode).ssl_root_cert_from_pem(roots.into()))
}

/// The URL wins over the environment.
fn setting(url: &Url, names: &[&str], variable: &str) -> Option<String> {
    let pairs = url.query_pairs();
    let in_url = pairs.filter(|(name, _)| names.contains(&&**name)).last();
    let value = in_url.map(|(_, value)| value.into_owned());
    value
        .or_else(|| std::env::var(variable).ok())
        .filter(|value| !value.is_empty())
}

fn default_ca_file() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".postgresql/root.crt"))
}

/// In PEM. sqlx would fail on one that rustls cannot use, so those are left out.
fn hosts_roots() -> Vec<u8> {
    let mut usable = rustls::RootCertStore::empty();
    let mut roots = rustls_native_certs::load_native_certs().certs;
    roots.retain(|root| usable.add(root.clone()).is_ok());
    let as_pem = |root: &rustls::pki_types::CertificateDer| pem::Pem::new("CERTIFICATE", &**root);
    pem::encode_many(&roots.iter().map(as_pem).collect::<Vec<_>>()).into()
}
