//! `devvm init`

use std::path::Path;

use devvm_local::file::{self, Draft};
use devvm_local::settings::quote;
use devvm_local::{Failure, Result, input, terminal};
use devvm_protocol::{Address, Digest};

use crate::state::{Home, Login, Project, ServerOptions, project};

const LOADER: &str = include_str!("../../../../vagrant/devvm.rb");
const LOADER_PATH: &str = "vagrant/devvm.rb";
/// The SHA-256 of each long copy of the plugin that `init` has written in the loader's place.
const LONG_COPIES: [&str; 3] = [
    "4feb1f1c0b738e9ea51c1e0129f8b857613436ce1ce1846f7abec20143e2b34f",
    "b367a2289834b3ef19cc273caa81d2f3e4781f20634d5fd3aa14af782bcf9fb1",
    "7717a37a3d059527874689939a270d01aac8d5f5edf9cedf3f7691934d72bd0d",
];
const VAGRANTFILE: &str = r#"require_relative "vagrant/devvm"              # add this line
Vagrant.configure("2") do |config|
  config.vm.provision :devvm, highstate: true # and this one
end"#;

pub fn run(home: &Home, options: ServerOptions) -> Result<()> {
    if Path::new(project::FILE).exists() {
        let server = options.server;
        let group = options.group;
        let found = Project::find(None, ServerOptions::default())?;
        if server.is_some_and(|given| {
            found
                .server
                .as_ref()
                .is_none_or(|its| !its.overlaps(&given))
        }) || group.is_some_and(|name| found.group != Some(name))
        {
            return Err(
                Failure::new("devvm.toml exists, and names another server or group")
                    .hint("init never overwrites: edit the file, or remove it first"),
            );
        }
        terminal::note("Kept devvm.toml.");
    } else {
        Draft::new(project::FILE.as_ref(), file::PUBLIC).create(settings(home, options)?)?;
        terminal::note("Wrote devvm.toml.");
    }

    write_loader()?;
    terminal::note("Commit both files, and add two lines to the Vagrantfile:");
    terminal::print(VAGRANTFILE)
}

fn write_loader() -> Result<()> {
    let path = Path::new(LOADER_PATH);
    file::make_folder("vagrant".as_ref(), 0o755)?;
    if Draft::new(path, file::PUBLIC).create(LOADER)? {
        terminal::note(format_args!("Wrote {LOADER_PATH}."));
        return Ok(());
    }
    let found = digest_of_lines(&input::read_file(path)?);
    if LONG_COPIES.contains(&found.as_str()) {
        Draft::new(path, file::PUBLIC).replace(LOADER)?;
        terminal::note(format_args!(
            "Replaced the plugin in {LOADER_PATH} by a loader, which never needs an upgrade."
        ));
    } else if found != digest_of_lines(LOADER) {
        Failure::new(format_args!("kept {LOADER_PATH}, since it has been edited"))
            .hint("for the loader, which never needs an upgrade, remove the file and run `devvm init` again")
            .warn();
    }
    Ok(())
}

/// Git and editors change line ends and trailing spaces, which is no edit.
fn digest_of_lines(text: &str) -> String {
    let lines: Vec<_> = text.trim_end().lines().map(str::trim_end).collect();
    Digest::of(lines.join("\n") + "\n").to_string()
}

/// What is not given comes from the only login that fits.
fn settings(home: &Home, ServerOptions { server, group }: ServerOptions) -> Result<String> {
    let logins = Login::all(home, server.as_ref(), group.as_ref())?;
    let only = logins.first().filter(|_| logins.len() == 1);
    let server = server
        .or(only.map(|login| login.endpoint.address.clone()))
        .map_or_else(ask_for_server, Ok)?;
    if server.to_string() != server.expose() {
        return Err(Failure::new(
            "that discovery string holds keys, and devvm.toml is for committing",
        )
        .hint("leave them out, or name a `profile` in their place"));
    }
    let group = group.or(only.map(|login| login.membership.group.clone()));
    Ok(format!(
        "# Which Salt master this project's VMs join. Safe to commit.\n\
         version = {}\nserver = {}\ngroup = {}\n",
        project::VERSION,
        quote(server),
        quote(group.map_or("linux-dev-vm".to_owned(), |name| name.to_string())),
    ))
}

fn ask_for_server() -> Result<Address> {
    if !terminal::is_interactive() {
        return Err(Failure::new("devvm.toml needs the server's URL")
            .hint("run `devvm init --server https://salt.example.com:9999`"));
    }
    let prompt = dialoguer::Input::new().with_prompt("The devvm server's URL");
    prompt.interact_text().map_err(Failure::new)
}
