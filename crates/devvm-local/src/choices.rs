//! The options by which a machine gets grains and environments of its own.

use devvm_protocol::{Environment, Grain, Label, MinionChoices};

use crate::{Context, Failure, Result};

/// For all grains together, in bytes. They travel inside a ticket.
const GRAINS_LIMIT: usize = 8192;

#[derive(clap::Args)]
pub struct ChoiceOptions {
    /// Give the minion this grain, as text. KEY[]=VALUE adds to a list
    #[arg(long = "grain", value_name = "KEY=VALUE", allow_hyphen_values = true)]
    pub grains: Vec<String>,
    /// Take the states from this environment
    #[arg(long, value_name = "NAME")]
    pub saltenv: Option<Environment>,
    /// Take the pillar from this environment
    #[arg(long, value_name = "NAME")]
    pub pillarenv: Option<Environment>,
}

impl ChoiceOptions {
    pub fn check(&self) -> Result<MinionChoices> {
        let size: usize = self.grains.iter().map(String::len).sum();
        if size > GRAINS_LIMIT {
            let what = format!("the grains have {size} bytes, and the limit is {GRAINS_LIMIT}");
            return Err(Failure::new(what).hint("put the large ones in the box's own settings"));
        }
        let mut choices = MinionChoices::default();
        for grain in &self.grains {
            add_grain(&mut choices, grain)?;
        }
        choices.saltenv.clone_from(&self.saltenv);
        choices.pillarenv.clone_from(&self.pillarenv);
        Ok(choices)
    }
}

fn add_grain(choices: &mut MinionChoices, option: &str) -> Result<()> {
    let Some((key, value)) = option.split_once('=') else {
        let what = format!("the grain {option:?} has no value");
        return Err(Failure::new(what).hint("write it as KEY=VALUE, such as role=web"));
    };
    let list_name = key.trim().strip_suffix("[]");
    let name = list_name.unwrap_or(key).parse::<Label>();
    let name = name.context("a grain's name is not usable")?.to_string();
    if name == "id" {
        return Err(Failure::new("the grain `id` is the minion's own").hint("use another name"));
    }

    let value = value.to_owned();
    let grain = match (choices.grains.remove(&name), list_name.is_some()) {
        (None, false) => Grain::Text(value),
        (None, true) => Grain::List(vec![value]),
        (Some(Grain::List(mut items)), true) => {
            items.push(value);
            Grain::List(items)
        }
        (Some(_), _) => {
            let what = format!("the grain {name} is given twice");
            let hint = format!("for a list, write each item as {name}[]=VALUE");
            return Err(Failure::new(what).hint(hint));
        }
    };
    choices.grains.insert(name, grain);
    Ok(())
}
