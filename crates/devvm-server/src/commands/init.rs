//! `devvm-server init`

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{PathBuf, absolute};
use std::sync::Arc;

use devvm_local::agent_binary::AgentBinary;
use devvm_local::file::{self, Draft};
use devvm_local::settings::quote;
use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::{ServerUrl, ServiceKey};

use crate::folder::{DATABASE, Folder};
use crate::registry::blocking;
use crate::salt::SaltApi;
use crate::salt::probe::MasterOptions;
use crate::settings::MasterAddress;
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
    /// Where guests reach the Salt master, or a discovery string; may be repeated [default: the host of --salt-api or --url]
    #[arg(long, value_name = "HOST")]
    master: Vec<MasterAddress>,
    /// Your own certificate chain (PEM), in place of the server's CA
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_certificate: Option<PathBuf>,
    /// That certificate's key (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_certificate")]
    tls_key: Option<PathBuf>,
    #[command(flatten)]
    api: ApiArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Away from the master")]
struct ApiArgs {
    /// Work through this salt-api and devvm's runner, in place of the master's files
    #[arg(
        long,
        value_name = "URL",
        requires = "salt_api_password_file",
        conflicts_with = "salt_config"
    )]
    salt_api: Option<ServerUrl>,
    /// The eauth user
    #[arg(long, value_name = "NAME", default_value = "devvm")]
    salt_api_user: String,
    /// The file that holds that user's password
    #[arg(long, value_name = "FILE", requires = "salt_api")]
    salt_api_password_file: Option<PathBuf>,
    /// The eauth module
    #[arg(long, value_name = "MODULE", default_value = "file")]
    salt_api_eauth: String,
    /// salt-api's certificate, or its CA's (PEM)
    #[arg(long, value_name = "FILE", requires = "salt_api")]
    salt_api_ca_file: Option<PathBuf>,
}

pub async fn run(folder: &Folder, args: Args) -> Result<()> {
    let path = folder.path();
    let otherwise = "init never overwrites: choose another --dir, or use `key add` for a new key";
    folder.check_is_unused(otherwise)?;
    let args = Arc::new(args);
    let asking = args.clone();
    let salt = blocking(move || {
        terminal::step("Asking Salt for its paths and ports", || ask_salt(&asking))
    });
    let salt = salt.await.context("cannot read the Salt master's settings")?;
    let text = settings_text(&args, &salt)?;

    folder.create(otherwise)?;
    let key = fill(folder, &text).await.inspect_err(|_| folder.empty())?;

    terminal::note(format_args!(
        "Wrote {}. The CA's pin is {}.",
        folder.settings().display(),
        authority::pin(folder)?
    ));
    terminal::note(format_args!("Next: devvm-server serve --dir {}", path.display()));
    terminal::note(format_args!("The service key of group {FIRST_GROUP}, shown only this once:"));
    terminal::print(key.expose())
}

async fn fill(folder: &Folder, settings: &str) -> Result<ServiceKey> {
    authority::create(folder)?;
    // SQLite gives its other files the mode and owner of this one.
    Draft::new(&folder.path().join(DATABASE), file::PRIVATE).replace("")?;
    Draft::new(&folder.settings(), file::PRIVATE).replace(settings)?;
    file::make_folder(&folder.agents(), 0o755)?;
    if let Some(agent) = AgentBinary::beside_this_program()?
        && let Some(arch) = agent.arch()
        && !folder.agent(&arch).exists()
    {
        file::make_folder(&folder.agents().join(arch.as_str()), 0o755)?;
        Draft::new(&folder.agent(&arch), file::PROGRAM).replace(agent.bytes)?;
    }
    super::with_registry(folder, async |registry| {
        registry.report_out().await?;
        Ok(registry.add_key(&FIRST_GROUP.parse()?, registry.draw_key(), None, None).await?)
    })
    .await
}

/// The lines of `[salt]` that say how the master is reached.
fn ask_salt(args: &Args) -> Result<String> {
    let ApiArgs { salt_api: Some(url), salt_api_password_file: Some(password_file), .. } =
        &args.api
    else {
        let salt = MasterOptions::ask(&args.salt_config)?;
        salt.warnings().for_each(|warning| Failure::new(warning).warn());
        let (pki_dir, public_key) = salt.key_store();
        return Ok(format!(
            include_str!("templates/files.toml"),
            config_dir = quote(absolute(&args.salt_config)?.display()),
            ret_port = salt.ret_port,
            publish_port = salt.publish_port,
            pki_dir = quote(pki_dir.display()),
            public_key = quote(pki_dir.join(public_key).display()),
            cachedir = quote(salt.cachedir.display()),
            master_id = quote(&salt.id),
            preserve_minion_cache = salt.preserve_minion_cache,
            rotate_aes_key = salt.rotate_aes_key,
        ));
    };
    let api = settings::Api {
        url: url.clone(),
        user: args.api.salt_api_user.clone(),
        password_file: absolute(password_file)?,
        eauth: args.api.salt_api_eauth.clone(),
        pin: None,
        ca_file: args.api.salt_api_ca_file.as_ref().map(absolute).transpose()?,
        pillar: false,
        poll_every: "1m".parse().map_err(Failure::new)?,
    };
    let master = SaltApi::new(&api)?.describe()?;
    let ca_file = api.ca_file.map(|path| format!("ca_file = {}", quote(path.display())));
    Ok(format!(
        include_str!("templates/api.toml"),
        ret_port = master.ret_port,
        publish_port = master.publish_port,
        url = quote(url),
        user = quote(api.user),
        password_file = quote(api.password_file.display()),
        eauth = quote(api.eauth),
        ca_file = ca_file.as_deref().unwrap_or("# ca_file = \"api.crt\""),
        poll_every = quote(api.poll_every),
    ))
}

fn settings_text(args: &Args, salt: &str) -> Result<String> {
    let default_master =
        [MasterAddress::Host(args.api.salt_api.as_ref().unwrap_or(&args.url).host())];
    let masters = if args.master.is_empty() { &default_master[..] } else { &args.master };
    if masters
        .iter()
        .any(|it| matches!(it, MasterAddress::Discovered(it) if it.expose() != it.to_string()))
    {
        return Err(Failure::new(
            "that discovery string holds keys, which other users can read in arguments",
        )
        .hint("leave them out, or name a `profile` in their place"));
    }
    let listen = args.listen.unwrap_or((Ipv4Addr::UNSPECIFIED, args.url.port()).into());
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
        include_str!("templates/server.toml"),
        version = settings::VERSION,
        url = quote(&args.url),
        listen = quote(listen),
        tls = tls,
        masters = masters.iter().map(quote).collect::<Vec<_>>().join(", "),
        salt = salt,
        group = FIRST_GROUP,
    ))
}
