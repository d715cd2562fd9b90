//! Whom to trust: a pin, given CAs or the platform's. Nothing turns the check off.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use devvm_protocol::{Digest, PINNED_ALPN, Trust};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_cert_signed_by_trust_anchor};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use rustls_platform_verifier::Verifier as PlatformVerifier;
use x509_parser::prelude::{FromDer, X509Certificate};

/// Why a server's certificate was turned down.
#[derive(Debug)]
pub(crate) enum Rejection {
    NotPinned { issuer: String },
    Untrusted { issuer: String, why: String },
}

/// Remembers whose certificate was turned down, which the error from reqwest no longer tells.
#[derive(Debug, Clone, Default)]
pub(crate) struct LastRejection(Arc<Mutex<Option<Rejection>>>);

impl LastRejection {
    pub fn take(&self) -> Option<Rejection> {
        self.0.lock().ok()?.take()
    }
}

/// If `trust` is a pin, any of `more_pins` will do as well.
pub(crate) fn configure(
    trust: &Trust,
    more_pins: &[Digest],
) -> Result<(ClientConfig, LastRejection), String> {
    let provider = Arc::new(crypto::aws_lc_rs::default_provider());
    let mut protocols = vec![b"http/1.1".to_vec()];
    let mut given = Vec::new();
    let rule = match trust {
        Trust::Pin(pin) => {
            protocols.push(PINNED_ALPN.to_vec());
            Rule::Pins([&[*pin], more_pins].concat())
        }
        Trust::Roots(pem) => {
            given.extend(CertificateDer::pem_slice_iter(pem.as_bytes()).flatten());
            roots(given.iter().cloned(), &provider)?
        }
        Trust::Platform => match PlatformVerifier::new(provider.clone()) {
            Ok(verifier) => Rule::Authorities(Arc::new(verifier)),
            // A minimal guest has no trust store. Mozilla's is what it would have installed.
            Err(_) => roots(
                webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned(),
                &provider,
            )?,
        },
    };
    let last_rejection = LastRejection::default();
    let verifier = Verifier {
        rule,
        given,
        provider: provider.clone(),
        last_rejection: last_rejection.clone(),
    };
    let mut config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    config.alpn_protocols = protocols;
    Ok((config, last_rejection))
}

fn roots<'a>(
    certificates: impl Iterator<Item = CertificateDer<'a>>,
    provider: &Arc<CryptoProvider>,
) -> Result<Rule, String> {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(certificates);
    match WebPkiServerVerifier::builder_with_provider(store.into(), provider.clone()).build() {
        Ok(verifier) => Ok(Rule::Authorities(verifier)),
        Err(_) => Err("the CA file holds no certificate in PEM".to_owned()),
    }
}

#[derive(Debug)]
enum Rule {
    Pins(Vec<Digest>),
    Authorities(Arc<dyn ServerCertVerifier>),
}

#[derive(Debug)]
struct Verifier {
    rule: Rule,
    /// The CA file's certificates. A self-signed one, as salt-api often has, vouches for itself.
    given: Vec<CertificateDer<'static>>,
    provider: Arc<CryptoProvider>,
    last_rejection: LastRejection,
}

impl Verifier {
    /// Whether the leaf has the pinned key, or is signed by a certificate that has it.
    fn is_pinned(&self, pin: Digest, leaf: &CertificateDer, rest: &[CertificateDer]) -> Option<()> {
        let has_pin = |der: &&CertificateDer| {
            parse(der).is_some_and(|certificate| Digest::of(certificate.public_key().raw) == pin)
        };
        if has_pin(&leaf) {
            return Some(());
        }
        let mut anchor = RootCertStore::empty();
        anchor.add(rest.iter().find(has_pin)?.clone()).ok()?;
        // Guests wake with wrong clocks, so the chain is judged as of the leaf's own first day.
        let issued = parse(leaf)?
            .validity()
            .not_before
            .timestamp()
            .try_into()
            .ok()?;
        verify_server_cert_signed_by_trust_anchor(
            &ParsedCertificate::try_from(leaf).ok()?,
            &anchor,
            rest,
            UnixTime::since_unix_epoch(Duration::from_secs(issued)),
            self.provider.signature_verification_algorithms.all,
        )
        .ok()
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        rest: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let issuer = || parse(leaf).map_or("nobody known".to_owned(), |c| c.issuer().to_string());
        let rejection = match &self.rule {
            _ if self.given.contains(leaf) => return Ok(ServerCertVerified::assertion()),
            Rule::Pins(pins) => {
                match pins.iter().find_map(|pin| self.is_pinned(*pin, leaf, rest)) {
                    Some(()) => return Ok(ServerCertVerified::assertion()),
                    None => Rejection::NotPinned { issuer: issuer() },
                }
            }
            Rule::Authorities(inner) => match inner.verify_server_cert(leaf, rest, name, ocsp, now)
            {
                Ok(verified) => return Ok(verified),
                Err(error) => Rejection::Untrusted {
                    issuer: issuer(),
                    why: in_words(&error),
                },
            },
        };
        if let Ok(mut seen) = self.last_rejection.0.lock() {
            *seen = Some(rejection);
        }
        Err(CertificateError::UnknownIssuer.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider
            .signature_verification_algorithms
            .supported_schemes()
    }
}

/// rustls has sentences for a wrong name or date, and only its types' names for these.
fn in_words(error: &rustls::Error) -> String {
    match error {
        rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer) => {
            "its issuer is none of the trusted CAs".to_owned()
        }
        rustls::Error::InvalidCertificate(CertificateError::BadSignature) => {
            "its signature is not that of the trusted CA of that name".to_owned()
        }
        // The certificate is marked as a CA's, as `openssl req -x509` marks each that it makes.
        _ if error.to_string().contains("CaUsedAsEndEntity") => {
            "it is self-signed or a CA's own, and was not given as the CA file".to_owned()
        }
        _ => error.to_string(),
    }
}

fn parse<'a>(der: &'a CertificateDer) -> Option<X509Certificate<'a>> {
    X509Certificate::from_der(der)
        .ok()
        .map(|(_, certificate)| certificate)
}
