//! `devvm plugin check-options`, and the provisioner's `grains`, `saltenv` and `pillarenv`, which
//! may be any Ruby value.

use std::path::Path;

use devvm_local::choices::ChoiceOptions;
use devvm_local::{Context, Failure, Result};
use devvm_protocol::Environment;
use serde::Deserialize;
use serde_json::Value;

use crate::guest::PluginChannel;

#[derive(Deserialize)]
struct Options {
    grains: Option<Value>,
    saltenv: Option<Value>,
    pillarenv: Option<Value>,
}

pub fn check(agent: Option<&Path>) -> Result<()> {
    choices()?.check()?;
    match agent.filter(|path| !path.is_file()) {
        None => Ok(()),
        Some(path) => Err(Failure::new(format_args!(
            "the Vagrantfile's `agent`, {}, is not a file",
            path.display()
        ))),
    }
}

/// Asks the plugin for the options.
pub fn choices() -> Result<ChoiceOptions> {
    let options: Options = PluginChannel.options()?;
    Ok(ChoiceOptions {
        grains: options.grains.map_or(Ok(Vec::new()), grain_flags)?,
        saltenv: environment(options.saltenv, "`saltenv`")?,
        pillarenv: environment(options.pillarenv, "`pillarenv`")?,
    })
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
