//! `devvm init`

use std::path::Path;

use devvm_local::file::{self, Draft};
use devvm_local::settings::quote;
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::Address;

use crate::guest::plugin_source;
use crate::state::{Home, Login, Project, ServerOptions, project};

const PLUGIN_PATH: &str = "vagrant/devvm.rb";
const VAGRANTFILE: &str = r#"require_relative "vagrant/devvm"              # add this line
Vagrant.configure("2") do |config|
  config.vm.provision :devvm                  # and this one, before :salt
  config.vm.provision :salt, run_highstate: true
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

    file::make_folder("vagrant".as_ref(), 0o755)?;
    if Draft::new(PLUGIN_PATH.as_ref(), file::PUBLIC).create(plugin_source::TEXT)? {
        terminal::note(format_args!("Wrote {PLUGIN_PATH}."));
    } else if !devvm_local::input::read_file(PLUGIN_PATH.as_ref())?
        .lines()
        .eq(plugin_source::TEXT.lines())
    {
        terminal::note(format_args!(
            "Kept {PLUGIN_PATH}. For this version's, remove it and run `devvm init` again."
        ));
    }
    terminal::note("Commit both files, and add two lines to the Vagrantfile:");
    terminal::print(VAGRANTFILE)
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
