//! One CA: its certificate and key, and their files.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result, input};
use devvm_protocol::{CA_NAME, Digest};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair, KeyUsagePurpose, SanType,
};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use x509_parser::extensions::GeneralName;

use crate::settings::Folder;

const CA_DAYS: u32 = 30 * 365;
/// A CA that replaces another has this and the server's id among its names. So the id goes wherever
/// ca.pem is copied, and outlives a lost database.
const SERVER_ID_URN: &str = "urn:devvm:server:";

pub struct Ca {
    certificate: CertificateDer<'static>,
    key: KeyPair,
    pin: Digest,
    server_id: Digest,
    /// In seconds since 1970.
    valid_from: i64,
}

impl Ca {
    /// For a new server.
    pub fn first() -> Result<Self> {
        Self::draw(None)
    }

    pub fn successor(&self) -> Result<Self> {
        Self::draw(Some(self.server_id))
    }

    fn draw(server_id: Option<Digest>) -> Result<Self> {
        let make = || -> Result<_, rcgen::Error> {
            let key = KeyPair::generate()?;
            let mut params = ca_parameters()?;
            if let Some(id) = server_id {
                let name = format!("{SERVER_ID_URN}{id}").try_into()?;
                params.subject_alt_names.push(SanType::URI(name));
            }
            Ok((params.self_signed(&key)?.pem(), key.serialize_pem()))
        };
        let (certificate, key) = make().map_err(Failure::new).context("cannot make the CA")?;
        Self::parse(&certificate, &key)
    }

    /// The CA in ca.pem and ca.key.
    pub fn read(folder: &Folder) -> Result<Self> {
        let certificate = input::read_file(&folder.ca_certificate())?;
        let key = input::read_file(&folder.ca_key())?;
        Self::parse(&certificate, &key).map_err(|failure| unusable(failure, folder.path()))
    }

    /// The next CA, if the folder has one.
    pub fn read_next(folder: &Folder) -> Result<Option<Self>> {
        let path = folder.next_ca();
        if !path.exists() {
            return Ok(None);
        }
        let next = Self::from_text(&input::read_file(&path)?);
        next.map(Some).map_err(|failure| unusable(failure, &path))
    }

    /// The key comes first. Until the certificate follows, the folder still has the old pin, and so
    /// a replacement that was cut short is done again.
    pub fn write(&self, folder: &Folder) -> Result<()> {
        Draft::new(&folder.ca_key(), file::PRIVATE).replace(self.key.serialize_pem())?;
        Draft::new(&folder.ca_certificate(), file::PUBLIC).replace(self.certificate_pem())
    }

    /// Whether the folder's ca.pem and ca.key, as far as it has them, are this CA's.
    pub fn is_in_part_in(&self, folder: &Folder) -> Result<bool> {
        let read_or = |path: PathBuf, own: String| match path.exists() {
            true => input::read_file(&path),
            false => Ok(own),
        };
        let certificate = read_or(folder.ca_certificate(), self.certificate_pem())?;
        let key = read_or(folder.ca_key(), self.key.serialize_pem())?;
        let found =
            Self::parse(&certificate, &key).map_err(|failure| unusable(failure, folder.path()))?;
        Ok(found.pin == self.pin && found.secret() == self.secret())
    }

    pub fn write_as_next(&self, folder: &Folder) -> Result<()> {
        Draft::new(&folder.next_ca(), file::PRIVATE).replace(self.to_text())
    }

    /// The key and then the certificate, as PEM.
    pub fn to_text(&self) -> String {
        self.key.serialize_pem() + &self.certificate_pem()
    }

    pub fn from_text(text: &str) -> Result<Self> {
        Self::parse(text, text)
    }

    fn parse(certificate: &str, key: &str) -> Result<Self> {
        let no_certificate = || Failure::new("there is no whole certificate");
        let key = KeyPair::from_pem(key)
            .map_err(|error| Failure::new("there is no whole key").cause(error))?;
        let der =
            CertificateDer::from_pem_slice(certificate.as_bytes()).map_err(|_| no_certificate())?;
        let (_, parsed) =
            x509_parser::parse_x509_certificate(&der).map_err(|_| no_certificate())?;

        let pin = Digest::of(parsed.public_key().raw);
        let names = parsed.subject_alternative_name().ok().flatten();
        let mut names = names.iter().flat_map(|names| &names.value.general_names);
        let inherited = names.find_map(|name| match name {
            GeneralName::URI(uri) => uri.strip_prefix(SERVER_ID_URN)?.parse().ok(),
            _ => None,
        });
        Ok(Self {
            valid_from: parsed.validity().not_before.timestamp(),
            certificate: der,
            key,
            pin,
            server_id: inherited.unwrap_or(pin),
        })
    }

    pub fn pin(&self) -> Digest {
        self.pin
    }

    /// The pin of the server's first CA.
    pub fn server_id(&self) -> Digest {
        self.server_id
    }

    /// For two CAs of one server. The first is the oldest, whatever the clock said then.
    pub fn is_newer_than(&self, other: &Self) -> bool {
        let age = |ca: &Self| (ca.pin != ca.server_id, ca.valid_from);
        age(self) > age(other)
    }

    /// What only the servers with this CA know.
    pub fn secret(&self) -> &[u8] {
        self.key.serialized_der()
    }

    pub(super) fn certificate(&self) -> CertificateDer<'static> {
        self.certificate.clone()
    }

    pub(super) fn key(&self) -> &KeyPair {
        &self.key
    }

    pub(super) fn issuer(&self) -> Result<Issuer<'static, &KeyPair>, rcgen::Error> {
        Issuer::from_ca_cert_der(&self.certificate, &self.key)
    }

    fn certificate_pem(&self) -> String {
        let block = pem::Pem::new("CERTIFICATE", self.certificate.to_vec());
        let lines = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
        pem::encode_config(&block, lines)
    }
}

/// Every CA has the same name. X.509 then takes one that vouches for another as a change of key,
/// and not as a longer chain, which the limit on its length would forbid.
pub(super) fn ca_parameters() -> Result<CertificateParams, rcgen::Error> {
    let mut params = parameters(CA_NAME, &[], CA_DAYS)?;
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    Ok(params)
}

fn unusable(failure: Failure, place: &Path) -> Failure {
    failure
        .within(format_args!("cannot use the CA in {}", place.display()))
        .hint("copy it from a backup, or from another server of this registry")
}

pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) fn parameters(
    name: &str,
    hosts: &[String],
    days: u32,
) -> Result<CertificateParams, rcgen::Error> {
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name.push(DnType::CommonName, name);
    params.not_before = (SystemTime::now() - DAY).into();
    params.not_after = (SystemTime::now() + DAY * days).into();
    Ok(params)
}
