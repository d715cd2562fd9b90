//! `devvm-server init`

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{PathBuf, absolute};

use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::ServerUrl;

use super::reach;
use crate::app::{FIRST_GROUP, MasterAccess, NewSettings, setup};
use crate::blocking::blocking;
use crate::ca;
use crate::salt::{LearnedFile, Probe, SaltApi};
use crate::settings::{Api, Folder, MasterAddress, Settings, Tls};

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
    /// Where guests reach the Salt master, or a discovery string; may be repeated [default: the
    /// host of --salt-api or --url]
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
    setup::check_is_unused(folder)?;
    let learned = LearnedFile::new(folder);
    let settings = blocking(move || new_settings(&args, learned)).await?;
    let key = setup::create(folder, &settings).await?;

    terminal::note(format_args!(
        "Wrote {}. The CA's pin is {}.",
        folder.settings().display(),
        ca::Ca::read(folder)?.pin()
    ));
    reach::show_warnings(&Settings::load(folder)?, &FIRST_GROUP.parse()?);
    terminal::note(format_args!(
        "Next: devvm-server serve --dir {}",
        folder.path().display()
    ));
    terminal::note(format_args!(
        "The service key of group {FIRST_GROUP}, shown only this once:"
    ));
    terminal::print(key.expose())
}

fn new_settings(args: &Args, learned: LearnedFile) -> Result<NewSettings> {
    let access = terminal::step("Asking Salt for the master's settings", || {
        ask_salt(args, learned)
    })
    .context("cannot read the Salt master's settings")?;
    check_master(&access)?;
    let everywhere = SocketAddr::from((Ipv4Addr::UNSPECIFIED, args.url.port()));
    Ok(NewSettings {
        url: args.url.clone(),
        listen: args.listen.unwrap_or(everywhere),
        masters: masters(args)?,
        tls: own_certificate(args)?,
        access,
    })
}

fn check_master(access: &MasterAccess) -> Result<()> {
    let options = access.options();
    options.check_is_supported()?;
    let by_files = matches!(access, MasterAccess::Files { .. });
    if by_files {
        options.check_reads_key_files()?;
    }
    for warning in options.warnings(by_files) {
        Failure::new(warning).warn();
    }
    Ok(())
}

fn ask_salt(args: &Args, learned: LearnedFile) -> Result<MasterAccess> {
    let ApiArgs {
        salt_api: Some(url),
        salt_api_password_file: Some(password_file),
        ..
    } = &args.api
    else {
        return Ok(MasterAccess::Files {
            config_dir: absolute(&args.salt_config)?,
            master: Box::new(Probe::run(&args.salt_config)?.options),
        });
    };
    let api = Api {
        url: url.clone(),
        user: args.api.salt_api_user.clone(),
        password_file: absolute(password_file)?,
        eauth: args.api.salt_api_eauth.clone(),
        pin: None,
        ca_file: args
            .api
            .salt_api_ca_file
            .as_ref()
            .map(absolute)
            .transpose()?,
        pillar: false,
        poll_every: "1m".parse().map_err(Failure::new)?,
    };
    let master = SaltApi::new(&api, learned)?.describe()?;
    Ok(MasterAccess::Api {
        api: Box::new(api),
        master: Box::new(master),
    })
}

pub(crate) fn masters(args: &Args) -> Result<Vec<MasterAddress>> {
    if args.master.is_empty() {
        let beside_the_master = args.api.salt_api.as_ref().unwrap_or(&args.url);
        return Ok(vec![MasterAddress::Host(beside_the_master.host())]);
    }
    for master in &args.master {
        // Only a secret is masked when a discovery string is shown.
        if let MasterAddress::Discovered(discovery) = master
            && discovery.expose() != discovery.to_string()
        {
            return Err(Failure::new(
                "that discovery string holds keys, which other users can read in arguments",
            )
            .hint("leave them out, or name a `profile` in their place"));
        }
    }
    Ok(args.master.clone())
}

fn own_certificate(args: &Args) -> Result<Option<Tls>> {
    let (Some(certificate), Some(key)) = (&args.tls_certificate, &args.tls_key) else {
        return Ok(None);
    };
    let tls = Tls {
        certificate: absolute(certificate)?,
        key: absolute(key)?,
    };
    ca::load_operators(&tls)?;
    Ok(Some(tls))
}
