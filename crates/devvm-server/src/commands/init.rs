//! `devvm-server init`

use std::fs;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{PathBuf, absolute};

use devvm_local::agent_binary::AgentBinary;
use devvm_local::file::{self, Draft};
use devvm_local::settings::quote;
use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::{Host, ServerUrl, ServiceKey};

use crate::folder::Folder;
use crate::salt::probe::MasterOptions;
use crate::{authority, settings};

const FIRST_GROUP: &str = "linux-dev-vm";

#[derive(clap::Args)]
pub struct Args {
    /// Where developers reach this server, such as https://salt.example.com:9999
    #[arg(long)]
    url: ServerUrl,
    /// The address to listen on [default: 0.0.0.0 and the URL's port]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// The Salt master's settings folder
    #[arg(long, value_name = "DIR", default_value = "/etc/salt")]
    salt_config: PathBuf,
    /// Where guests reach the Salt master; may be repeated [default: the URL's host]
    #[arg(long, value_name = "HOST")]
    master: Vec<Host>,
    /// Your own certificate chain (PEM), in place of the server's CA
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_certificate: Option<PathBuf>,
    /// That certificate's key (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_certificate")]
    tls_key: Option<PathBuf>,
}

pub async fn run(folder: &Folder, args: Args) -> Result<()> {
    let path = folder.path();
    let entries = file::if_present(fs::read_dir(path))
        .context(format_args!("cannot use {}", path.display()))?;
    if entries.is_some_and(|mut entries| entries.next().is_some()) {
        return Err(Failure::new(format_args!(
            "{} already exists and is not empty",
            path.display()
        ))
        .hint("init never overwrites: choose another --dir, or use `key add` for a new key"));
    }
    let salt = terminal::step("Asking Salt for its paths and ports", || {
        MasterOptions::ask(&args.salt_config)
    })
    .context("cannot read the Salt master's settings")?;
    let text = settings_text(&args, &salt)?;

    file::make_folder(path, 0o700)?;
    // The folder was empty, so all that is in it after a failure is ours.
    let key = fill(folder, &text).await.inspect_err(|_| empty(folder))?;

    salt.warnings().for_each(|warning| Failure::new(warning).warn());
    terminal::note(format_args!(
        "Wrote {}. The CA's pin is {}.",
        folder.settings().display(),
        key.server()
    ));
    terminal::note(format_args!("Next: devvm-server serve --dir {}", path.display()));
    terminal::note(format_args!("The service key of group {FIRST_GROUP}, shown only this once:"));
    terminal::print(key.expose())
}

async fn fill(folder: &Folder, settings: &str) -> Result<ServiceKey> {
    authority::create(folder)?;
    // SQLite gives its other files the mode and owner of this one.
    Draft::new(&folder.path().join("devvm.db"), file::PRIVATE).replace("")?;
    Draft::new(&folder.settings(), file::PUBLIC).replace(settings)?;
    file::make_folder(&folder.agents(), 0o755)?;
    if let Some(agent) = AgentBinary::beside_this_program()?
        && let Some(arch) = agent.arch()
    {
        file::make_folder(&folder.agents().join(arch.as_str()), 0o755)?;
        Draft::new(&folder.agent(&arch), file::PROGRAM).replace(agent.bytes)?;
    }
    super::with_registry(folder, async |registry| {
        Ok(registry.add_key(&FIRST_GROUP.parse()?, None, None).await?)
    })
    .await
}

fn empty(folder: &Folder) {
    for entry in fs::read_dir(folder.path()).into_iter().flatten().flatten() {
        let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
    }
}

fn settings_text(args: &Args, salt: &MasterOptions) -> Result<String> {
    let default_master = [args.url.host()];
    let masters = if args.master.is_empty() { &default_master[..] } else { &args.master };
    let listen = args.listen.unwrap_or((Ipv4Addr::UNSPECIFIED, args.url.port()).into());
    let (pki_dir, public_key) = salt.key_store();
    let tls = match (&args.tls_certificate, &args.tls_key) {
        (Some(certificate), Some(key)) => {
            let tls = settings::Tls { certificate: absolute(certificate)?, key: absolute(key)? };
            authority::load_operators(&tls)?;
            let (certificate, key) = (quote(tls.certificate.display()), quote(tls.key.display()));
            format!("[tls]\ncertificate = {certificate}\nkey = {key}")
        }
        _ => "# [tls]\n# certificate = \"chain.pem\"\n# key = \"key.pem\"".to_owned(),
    };
    Ok(format!(
        include_str!("server.toml.in"),
        version = settings::VERSION,
        url = quote(&args.url),
        listen = quote(listen),
        tls = tls,
        masters = masters.iter().map(quote).collect::<Vec<_>>().join(", "),
        ret_port = salt.ret_port,
        publish_port = salt.publish_port,
        pki_dir = quote(pki_dir.display()),
        public_key = quote(pki_dir.join(public_key).display()),
        cachedir = quote(salt.cachedir.display()),
        master_id = quote(&salt.id),
        preserve_minion_cache = salt.preserve_minion_cache,
        rotate_aes_key = salt.rotate_aes_key,
        group = FIRST_GROUP,
    ))
}
