//! `devvm apply`

use std::path::PathBuf;

use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::apply::{ApplyRequest, PillarFile, StateName};
use serde_json::{Value, json};

use crate::machines::{applying, choice};
use crate::state::{Home, MachineRecord, RunFolder};
use crate::states::{Inputs, Progress, Screen, Snapshot, Sources, Summary, interrupt};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("own").multiple(true).args(["folders", "pillar"]))]
pub struct Args {
    /// Such as nginx or nginx.config. Without any, the highstate
    #[arg(value_name = "STATE", value_delimiter = ',')]
    states: Vec<StateName>,
    /// Only these machines, in turn. By default, all of the project's that run, side by side
    #[arg(long, value_name = "NAME")]
    machine: Vec<String>,
    /// Change nothing, and show what would change
    #[arg(long)]
    test: bool,
    /// Lay this folder over the master's states. Of several, the last wins
    #[arg(long = "states", value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Merge this file over the master's pillar. Of several, the last wins
    #[arg(long, value_name = "FILE")]
    pillar: Vec<PathBuf>,
    /// Apply again whenever one of those files is saved
    #[arg(long, requires = "own")]
    watch: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

struct Command<'a> {
    home: &'a Home,
    args: &'a Args,
    machines: Vec<MachineRecord>,
    /// What is the same for each run.
    request: ApplyRequest,
    screen: Screen,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    let sources = Sources {
        folders: &args.folders,
        pillar_files: &args.pillar,
    };
    let mut inputs = Ok(sources.read()?);
    let run = interrupt::name_runs();
    let command = Command {
        home,
        args,
        machines: machines(home, &args.machine)?,
        request: ApplyRequest {
            run: Some(run),
            states: args.states.clone(),
            test: args.test,
            ..ApplyRequest::default()
        },
        screen: Screen::find(),
    };
    interrupt::watch(run)?;
    loop {
        let result =
            (inputs.as_ref().map_err(Failure::clone)).and_then(|it| command.apply_to_all(it));
        if !args.watch {
            return result;
        }
        result.unwrap_or_else(|failure| failure.report());
        terminal::note("Waiting for a save. Ctrl-C ends this.");
        inputs = sources.wait_for_change(&inputs);
    }
}

/// Of a project's machines, those that are halted are left out, unless all are.
fn machines(home: &Home, names: &[String]) -> Result<Vec<MachineRecord>> {
    if !names.is_empty() {
        return names.iter().map(|name| choice::named(home, name)).collect();
    }
    let mut machines = choice::unnamed(home)?;
    if machines.len() > 1 {
        machines.retain(|record| {
            let skipping = format!("skipping {}", record.short_name());
            let checked = applying::check_is_running(record).context(skipping);
            checked.inspect_err(Failure::warn).is_ok()
        });
    }
    match machines.is_empty() {
        true => Err(Failure::new("none of this project's machines is running")),
        false => Ok(machines),
    }
}

impl Command<'_> {
    fn apply_to_all(&self, inputs: &Inputs) -> Result<()> {
        let has_folders = !self.args.folders.is_empty();
        let snapshot = has_folders.then(|| inputs.states.read()).transpose()?;
        let apply = |record| self.apply_to(record, &inputs.pillar_files, snapshot.as_ref());
        let outcomes: Vec<_> = if self.args.machine.is_empty() {
            std::thread::scope(|scope| {
                let start = |record| scope.spawn(move || apply(record));
                let threads: Vec<_> = self.machines.iter().map(start).collect();
                let ended = threads.into_iter().map(|thread| thread.join());
                ended.map(|it| it.expect("it does not panic")).collect()
            })
        } else {
            self.machines.iter().map(apply).collect()
        };

        let (described, results): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
        if self.args.json {
            terminal::json(&described)?;
        }
        let mut failures: Vec<_> = results.into_iter().filter_map(Result::err).collect();
        // They come last, so that another machine's lines do not bury them.
        let last = failures.pop();
        failures.iter().for_each(Failure::report);
        last.map_or(Ok(()), Err)
    }

    /// Also returns the machine's part of the JSON.
    fn apply_to(
        &self,
        record: &MachineRecord,
        pillar_files: &[PillarFile],
        snapshot: Option<&Snapshot>,
    ) -> (Value, Result<()>) {
        let name = record.short_name();
        let prefix = if self.machines.len() > 1 {
            format!("{name}: ")
        } else {
            String::new()
        };
        let mut request = ApplyRequest {
            pillar_files: pillar_files.to_vec(),
            ..self.request.clone()
        };
        let progress = Progress::new(&self.screen, &prefix);
        let ran = applying::apply(self.home, record, &mut request, snapshot, progress)
            .context(format_args!("cannot apply states to {name}"));
        let folder = RunFolder::of(self.home, record.id());
        let summary = (ran.as_ref()).map(|run| Summary::new(run, &request, &folder));
        let result = match &summary {
            Ok(summary) => self.screen.above(|| self.print(summary, &prefix)),
            Err(failure) => Err(Failure::clone(failure)),
        };
        let log = summary.ok().and_then(|summary| summary.log);
        let run = ran.unwrap_or_default();
        let described = json!({
            "machine": name,
            "id": record.vm,
            "passed": result.is_ok(),
            "error": result.as_ref().err().map(ToString::to_string),
            "states": run.states,
            "own_files": run.own_files,
            "log": log.map(|path| path.display().to_string()),
        });
        (described, result)
    }

    fn print(&self, summary: &Summary, prefix: &str) -> Result<()> {
        if let Some(warning) = summary.warning() {
            warning.with_prefix(prefix).warn();
        }
        let verdict = summary.verdict();
        let lines = summary.changes().into_iter().chain(summary.own_states());
        for line in lines.chain(verdict.clone()).filter(|_| !self.args.json) {
            terminal::say(format_args!("{prefix}{line}"))?;
        }
        verdict
            .map(drop)
            .map_err(|failure| failure.with_prefix(prefix))
    }
}
