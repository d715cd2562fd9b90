//! A company's own CA, and a certificate from it for 127.0.0.1.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore, ServerConfig};

pub struct Certificate {
    pub ca: PathBuf,
    pub chain: PathBuf,
    pub key: PathBuf,
}

impl Certificate {
    /// Writes the three files into a new folder. The certificate ends after `days`.
    pub fn new(folder: &Path, issuer: &str, days: u64) -> Self {
        let mut ca = CertificateParams::default();
        ca.distinguished_name.push(DnType::CommonName, issuer);
        ca.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let ca = CertifiedIssuer::self_signed(ca, KeyPair::generate().unwrap()).unwrap();

        let key = KeyPair::generate().unwrap();
        let mut leaf = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        leaf.not_after = (SystemTime::now() + Duration::from_hours(24 * days)).into();
        let leaf = leaf.signed_by(&key, &ca).unwrap();

        let [ca_path, chain, key_path] =
            ["ca.pem", "leaf.pem", "leaf.key"].map(|it| folder.join(it));
        fs::create_dir(folder).unwrap();
        fs::write(&ca_path, ca.pem()).unwrap();
        fs::write(&chain, leaf.pem()).unwrap();
        fs::write(&key_path, key.serialize_pem()).unwrap();
        Self {
            ca: ca_path,
            chain,
            key: key_path,
        }
    }

    /// The lines for server.toml.
    pub fn tls_table(&self) -> String {
        format!(
            "[tls]\ncertificate = {:?}\nkey = {:?}",
            self.chain, self.key
        )
    }

    pub fn server_config(&self) -> ServerConfig {
        let chain = CertificateDer::pem_file_iter(&self.chain)
            .unwrap()
            .flatten()
            .collect();
        let key = PrivateKeyDer::from_pem_file(&self.key).unwrap();
        let builder = ServerConfig::builder_with_provider(default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().unwrap();
        builder
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .unwrap()
    }
}

pub fn client_trusting(ca_files: &[&Path]) -> ClientConfig {
    let mut roots = RootCertStore::empty();
    for path in ca_files {
        roots
            .add(CertificateDer::from_pem_file(path).unwrap())
            .unwrap();
    }
    let builder = ClientConfig::builder_with_provider(default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap();
    builder.with_root_certificates(roots).with_no_client_auth()
}
