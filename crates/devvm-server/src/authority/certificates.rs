//! The server's own CA, whose pin names the server, and the certificates that it presents.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result, input};
use devvm_protocol::{CA_NAME, Digest, Host, PINNED_ALPN};
use jiff::Timestamp;
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};
use rustls::ServerConfig;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ParsedCertificate, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::clock::minute;
use crate::folder::Folder;
use crate::settings::{Settings, Tls};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const CA_DAYS: u32 = 30 * 365;
const LEAF_DAYS: u32 = 90;
/// A new one is also issued at every start.
const RENEWAL_DAYS: u32 = 30;

pub fn create(folder: &Folder) -> Result<()> {
    let make = || -> Result<_, rcgen::Error> {
        let key = KeyPair::generate()?;
        let mut params = parameters(CA_NAME, &[], CA_DAYS)?;
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        Ok((params.self_signed(&key)?.pem(), key.serialize_pem()))
    };
    let (certificate, key) = make().map_err(Failure::new).context("cannot make the CA")?;
    Draft::new(&folder.ca_key(), file::PRIVATE).replace(key)?;
    Draft::new(&folder.ca_certificate(), file::PUBLIC).replace(certificate)
}

pub fn pin(folder: &Folder) -> Result<Digest> {
    let chain = read_chain(&folder.ca_certificate())?;
    let ca = ParsedCertificate::try_from(&chain[0]).map_err(Failure::new);
    Ok(Digest::of(
        ca.context("cannot read the CA's certificate")?
            .subject_public_key_info(),
    ))
}

/// What only the servers with this CA know.
pub fn secret(folder: &Folder) -> Result<Vec<u8>> {
    let key = KeyPair::from_pem(&input::read_file(&folder.ca_key())?).map_err(Failure::new);
    Ok(key.context("cannot read the CA's key")?.serialize_der())
}

/// The certificates in use.
#[derive(Clone)]
pub struct Certificates {
    pub config: Arc<ServerConfig>,
    resolver: Arc<Resolver>,
    issued_at: SystemTime,
}

impl Certificates {
    pub fn new(folder: &Folder, settings: &Settings) -> Result<Self> {
        let resolver = Arc::new(Resolver {
            own: issue(folder, &settings.url.host())?,
            operators: settings.tls.as_ref().map(load_operators).transpose()?,
        });
        let mut config = ServerConfig::builder_with_provider(default_provider().into())
            .with_safe_default_protocol_versions()
            .map_err(Failure::new)?
            .with_no_client_auth()
            .with_cert_resolver(resolver.clone());
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        // Nearly every client is a new process, which has no earlier session to resume.
        config.send_tls13_tickets = 0;
        Ok(Self {
            config: config.into(),
            resolver,
            issued_at: SystemTime::now(),
        })
    }

    /// Whether our own is due for renewal, or the operator has replaced theirs.
    pub fn is_stale(&self, settings: &Settings) -> bool {
        let on_disk = settings
            .tls
            .as_ref()
            .map(|tls| read_chain(&tls.certificate).unwrap_or_default());
        self.issued_at
            .elapsed()
            .unwrap_or_else(|back| back.duration())
            > DAY * RENEWAL_DAYS
            || on_disk.as_ref() != self.resolver.operators.as_ref().map(|key| &key.cert)
    }

    pub fn expiries(&self) -> impl Iterator<Item = (&'static str, Timestamp)> {
        let Resolver { own, operators } = &*self.resolver;
        let named = [
            ("own", own.cert.first()),
            ("ca", own.cert.last()),
            (
                "operator",
                operators.as_ref().and_then(|key| key.cert.first()),
            ),
        ];
        named
            .into_iter()
            .filter_map(|(name, der)| Some((name, last_moment(der?)?)))
    }
}

pub fn load_operators(tls: &Tls) -> Result<Arc<CertifiedKey>> {
    let unusable = |cause: &dyn std::fmt::Display| {
        Failure::new(format_args!(
            "cannot use {} as the certificate's key",
            tls.key.display()
        ))
        .cause(cause)
        .hint(format_args!(
            "give the unencrypted PEM key of {}",
            tls.certificate.display()
        ))
    };
    let key = PrivateKeyDer::from_pem_slice(input::read_file(&tls.key)?.as_bytes());
    let key = key.map_err(|_| unusable(&"it holds no private key"))?;
    CertifiedKey::from_der(read_chain(&tls.certificate)?, key, &default_provider())
        .map(Arc::new)
        .map_err(|error| unusable(&error))
}

/// Fails if the operator's certificate is unusable, or ends before `moment`.
pub fn check_operators(tls: &Tls, moment: Timestamp) -> Result<()> {
    let Some(end) = last_moment(&load_operators(tls)?.cert[0]).filter(|end| *end < moment) else {
        return Ok(());
    };
    Err(Failure::new(format_args!(
        "{} is valid only until {}",
        tls.certificate.display(),
        minute(end)
    ))
    .hint("replace it and its key; the server takes them up by itself"))
}

fn last_moment(der: &CertificateDer) -> Option<Timestamp> {
    let (_, certificate) = x509_parser::parse_x509_certificate(der).ok()?;
    Timestamp::from_second(certificate.validity().not_after.timestamp()).ok()
}

/// Gives a client that has our pin our own certificate, and any other the operator's if there is
/// one.
#[derive(Debug)]
struct Resolver {
    own: Arc<CertifiedKey>,
    operators: Option<Arc<CertifiedKey>>,
}

impl ResolvesServerCert for Resolver {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let pinned = hello
            .alpn()
            .is_some_and(|mut offered| offered.any(|p| p == PINNED_ALPN));
        Some(
            self.operators
                .as_ref()
                .filter(|_| !pinned)
                .unwrap_or(&self.own)
                .clone(),
        )
    }
}

/// The chain includes the CA, since that is where clients look for their pin.
fn issue(folder: &Folder, host: &Host) -> Result<Arc<CertifiedKey>> {
    let ca = read_chain(&folder.ca_certificate())?.swap_remove(0);
    let ca_key = input::read_file(&folder.ca_key())?;
    let make = || -> Result<_, Box<dyn std::error::Error>> {
        let issuer = Issuer::from_ca_cert_der(&ca, KeyPair::from_pem(&ca_key)?)?;
        // Each handshake signs with this key, and P-256 is several times cheaper than the CA's P-384.
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        let names = [host.as_str(), "localhost", "127.0.0.1"];
        let mut params = parameters("devvm-server", &names, LEAF_DAYS)?;
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let chain = vec![params.signed_by(&key, &issuer)?.into(), ca.clone()];
        Ok(CertifiedKey::from_der(
            chain,
            key.into(),
            &default_provider(),
        )?)
    };
    make()
        .map(Arc::new)
        .map_err(Failure::new)
        .context("cannot issue the server's certificate")
}

fn parameters(name: &str, hosts: &[&str], days: u32) -> Result<CertificateParams, rcgen::Error> {
    let hosts: Vec<_> = hosts.iter().map(ToString::to_string).collect();
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name.push(DnType::CommonName, name);
    params.not_before = (SystemTime::now() - DAY).into();
    params.not_after = (SystemTime::now() + DAY * days).into();
    Ok(params)
}

/// At least one certificate.
fn read_chain(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let text = input::read_file(path)?;
    match CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>() {
        Ok(chain) if !chain.is_empty() => Ok(chain),
        _ => Err(Failure::new(format_args!(
            "{} holds no whole certificate",
            path.display()
        ))
        .hint("it must be PEM, the server's own certificate first")),
    }
}
