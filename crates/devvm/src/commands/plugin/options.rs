//! `devvm plugin check-options`, and those of the provisioner's options that may be any Ruby value.

use std::path::Path;

use devvm_local::choices::ChoiceOptions;
use devvm_local::{Context, Failure, Result};
use devvm_protocol::Environment;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::guest::PluginChannel;
use crate::tools::vagrant::DirectSsh;

/// The pillar travels inside a ticket.
const MOST_PILLAR_KIB: usize = 256;

#[derive(Deserialize)]
pub struct Options {
    grains: Option<Value>,
    saltenv: Option<Value>,
    pillarenv: Option<Value>,
    pillar: Option<Value>,
    /// How Vagrant reaches the guest, if `ssh` can do the same.
    pub ssh: Option<DirectSsh>,
}

pub fn check(agent: Option<&Path>) -> Result<()> {
    let options: Options = PluginChannel.options(false)?;
    options.choices()?.check()?;
    options.pillar()?;
    match agent.filter(|path| !path.is_file()) {
        None => Ok(()),
        Some(path) => Err(Failure::new(format_args!(
            "the Vagrantfile's `agent`, {}, is not a file",
            path.display()
        ))),
    }
}

impl Options {
    pub fn choices(&self) -> Result<ChoiceOptions> {
        Ok(ChoiceOptions {
            grains: self.grains.clone().map_or(Ok(Vec::new()), grain_flags)?,
            saltenv: environment(self.saltenv.clone(), "`saltenv`")?,
            pillarenv: environment(self.pillarenv.clone(), "`pillarenv`")?,
        })
    }

    /// No message shows any of its values.
    pub fn pillar(&self) -> Result<Map<String, Value>> {
        match &self.pillar {
            None => Ok(Map::new()),
            Some(pillar) if pillar.to_string().len() > MOST_PILLAR_KIB << 10 => Err(Failure::new(
                format_args!("`pillar` is larger than the limit of {MOST_PILLAR_KIB} KiB"),
            )
            .hint("put the large values in the master's pillar")),
            Some(Value::Object(pillar)) => Ok(pillar.clone()),
            Some(_) => Err(Failure::new(
                r#"`pillar` must be a hash, such as { editor: "vim" }"#,
            )),
        }
    }
}

/// Spells each grain as `--grain` takes it.
fn grain_flags(grains: Value) -> Result<Vec<String>> {
    let Value::Object(grains) = grains else {
        let what = r#"`grains` must be a hash, such as { role: "web" }"#;
        return Err(Failure::new(what));
    };
    let mut flags = Vec::new();
    for (name, value) in grains {
        if name.contains(['=', '[', ']']) {
            let what = format!("the grain {name:?} has =, [ or ] in its name");
            return Err(Failure::new(what));
        }
        let (key, items) = match value {
            Value::Array(items) => (format!("{name}[]"), items),
            value => (name.clone(), vec![value]),
        };
        for item in items {
            let item = text(item, &format!("the grain {name}"))?;
            flags.push(format!("{key}={item}"));
        }
    }
    Ok(flags)
}

fn environment(value: Option<Value>, what: &str) -> Result<Option<Environment>> {
    let parse = |value| (text(value, what)?.parse()).context(format_args!("cannot use {what}"));
    value.map(parse).transpose()
}

/// As text, 1.10 would be "1.1", and Jinja would take "false" for true.
fn text(value: Value, what: &str) -> Result<String> {
    match value {
        Value::String(text) if !text.contains('\0') => Ok(text),
        Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
        _ => Err(
            Failure::new(format_args!("{what} must be text, and is {value}"))
                .hint("write it in quotes"),
        ),
    }
}
