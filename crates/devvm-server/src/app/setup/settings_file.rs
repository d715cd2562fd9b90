//! The server.toml that `init` writes, from the commented templates.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use devvm_local::settings::quote;
use devvm_protocol::ServerUrl;

use crate::salt::{MasterDescription, MasterOptions};
use crate::settings::{Api, MasterAddress, Tls, VERSION};

const NO_TLS: &str = "# [tls]\n# certificate = \"chain.pem\"\n# key = \"key.pem\"";
const NO_CA_FILE: &str = "# ca_file = \"api.crt\"";

pub struct NewSettings {
    pub url: ServerUrl,
    pub listen: SocketAddr,
    pub tls: Option<Tls>,
    pub masters: Vec<MasterAddress>,
    pub access: MasterAccess,
}

/// How the server reaches its master, with what the master has said of itself.
pub enum MasterAccess {
    Files {
        config_dir: PathBuf,
        master: Box<MasterOptions>,
    },
    Api {
        api: Box<Api>,
        master: Box<MasterDescription>,
    },
}

impl MasterAccess {
    pub fn options(&self) -> &MasterOptions {
        match self {
            Self::Files { master, .. } => master,
            Self::Api { master, .. } => &master.options,
        }
    }
}

impl NewSettings {
    pub(super) fn text(&self) -> String {
        let masters: Vec<_> = self.masters.iter().map(quote).collect();
        let salt = match &self.access {
            MasterAccess::Files { config_dir, master } => files_lines(config_dir, master),
            MasterAccess::Api { api, master } => api_lines(api, master),
        };
        format!(
            include_str!("templates/server.toml"),
            version = VERSION,
            url = quote(&self.url),
            listen = quote(self.listen),
            tls = self.tls.as_ref().map_or(NO_TLS.to_owned(), tls_lines),
            masters = masters.join(", "),
            salt = salt,
            group = FIRST_GROUP,
        )
    }
}

fn tls_lines(tls: &Tls) -> String {
    let certificate = quote(tls.certificate.display());
    let key = quote(tls.key.display());
    format!("[tls]\ncertificate = {certificate}\nkey = {key}")
}

fn files_lines(config_dir: &Path, master: &MasterOptions) -> String {
    let (pki_dir, public_key) = master.key_store();
    format!(
        include_str!("templates/files.toml"),
        config_dir = quote(config_dir.display()),
        ret_port = master.ret_port,
        publish_port = master.publish_port,
        pki_dir = quote(pki_dir.display()),
        public_key = quote(pki_dir.join(public_key).display()),
        cachedir = quote(master.cachedir.display()),
        preserve_minion_cache = master.preserve_minion_cache,
        rotate_aes_key = master.rotate_aes_key,
    )
}

fn api_lines(api: &Api, master: &MasterDescription) -> String {
    let ca_file = match &api.ca_file {
        Some(path) => format!("ca_file = {}", quote(path.display())),
        None => NO_CA_FILE.to_owned(),
    };
    format!(
        include_str!("templates/api.toml"),
        ret_port = master.ret_port,
        publish_port = master.publish_port,
        url = quote(&api.url),
        user = quote(&api.user),
        password_file = quote(api.password_file.display()),
        eauth = quote(&api.eauth),
        ca_file = ca_file,
        poll_every = quote(api.poll_every),
    )
}

pub const FIRST_GROUP: &str = "linux-dev-vm";
