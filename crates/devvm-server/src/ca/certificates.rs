//! The certificates that the server presents: one from its own CA, and perhaps the operator's.

use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use devvm_local::terminal::minute;
use devvm_local::{Context, Failure, Result, input};
use devvm_protocol::{Digest, PINNED_ALPN};
use jiff::Timestamp;
use rcgen::{CidrSubnet, ExtendedKeyUsagePurpose, GeneralSubtree, KeyPair, NameConstraints};
use rustls::ServerConfig;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use super::authorities::Authorities;
use super::authority::{DAY, ca_parameters, parameters};
use crate::settings::{Settings, Tls};

const LEAF_DAYS: u32 = 90;
/// A new one is also issued at every start.
const RENEWAL_DAYS: u32 = 30;

/// The certificates in use.
#[derive(Clone)]
pub struct Certificates {
    pub config: Arc<ServerConfig>,
    resolver: Arc<Resolver>,
    issued_at: SystemTime,
    /// Of the CAs that it was issued under.
    pub pins: Vec<Digest>,
}

impl Certificates {
    pub fn new(authorities: &Authorities, settings: &Settings) -> Result<Self> {
        let resolver = Arc::new(Resolver {
            own: issue(authorities, &names(settings))?,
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
            pins: authorities.pins(),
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

/// The chain includes the CAs, since that is where clients look for their pin.
fn issue(authorities: &Authorities, names: &[String]) -> Result<Arc<CertifiedKey>> {
    let Authorities { signing, vouching } = authorities;
    let make = || -> Result<_, Box<dyn std::error::Error>> {
        // The CAs' certificates come first: clients judge the chain as of the leaf's first moment.
        let issuers = match vouching {
            None => vec![signing.certificate()],
            Some(vouching) => {
                let mut params = ca_parameters()?;
                params.use_authority_key_identifier_extension = true;
                let voucher = params.signed_by(signing.key(), &vouching.issuer()?)?;
                vec![voucher.into(), vouching.certificate()]
            }
        };
        // Each handshake signs with this key, and P-256 is several times cheaper than the CA's P-384.
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        let mut params = parameters("devvm-server", names, LEAF_DAYS)?;
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let leaf = params.signed_by(&key, &signing.issuer()?)?;
        let chain = [vec![leaf.into()], issuers].concat();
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

/// A certificate of the signing CA that is good only for this server's names, as PEM. ca.pem itself
/// is good for any, so a browser that trusted it would let whoever has ca.key pose as any site.
pub fn for_browsers(authorities: &Authorities, settings: &Settings) -> Result<String> {
    let subtree = |name: String| match name.parse::<IpAddr>() {
        Ok(address) => {
            let bits = if address.is_ipv4() { 32 } else { 128 };
            GeneralSubtree::IpAddress(CidrSubnet::from_addr_prefix(address, bits))
        }
        Err(_) => GeneralSubtree::DnsName(name),
    };
    let make = || -> Result<_, rcgen::Error> {
        let mut params = ca_parameters()?;
        // The names leave other uses, such as signing mail or code, unlimited.
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.name_constraints = Some(NameConstraints {
            permitted_subtrees: names(settings).into_iter().map(subtree).collect(),
            excluded_subtrees: Vec::new(),
        });
        Ok(params.self_signed(authorities.signing.key())?.pem())
    };
    make()
        .map_err(Failure::new)
        .context("cannot make the certificate")
}

/// The names that the server's own certificate is for.
fn names(settings: &Settings) -> Vec<String> {
    let hosts = settings.urls().map(|url| url.host().to_string());
    let mut names: Vec<_> = hosts
        .chain(["localhost", "127.0.0.1"].map(String::from))
        .collect();
    names.sort();
    names.dedup();
    names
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
