//! The `ha-transform` command: arguments, files and output formats around the library.

mod baseline;
mod chart_map;
mod cli;
mod config;
mod drill;
mod files;
mod filter;
mod init;
mod naming;
mod render;
mod rendering;
mod report;
mod review;
mod subject;
mod terminal;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use clap::CommandFactory;
use gitops_render::Helm;
use ha_transform::Policy;

use crate::cli::{Cli, Command, Config, ReadInput};
use crate::files::Selection;
use crate::subject::Subject;

/// A run makes and frees a great many small values.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How a run ends, short of an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done,
    /// Findings reached `failOn`, or a drill did not pass.
    Failed,
}

impl Status {
    fn of(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Done }
    }
}

const EXIT_FAILED: u8 = 1;
const EXIT_BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    match run(&Cli::of_this_process()) {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Failed) => ExitCode::from(EXIT_FAILED),
        Err(error) => {
            terminal::complain(&format!("{error:#}"));
            ExitCode::from(EXIT_BAD_INPUT)
        }
    }
}

fn run(cli: &Cli) -> anyhow::Result<Status> {
    if cli.reads_stdin() && io::stdin().is_terminal() {
        // A person, and no manifest, is at the other end.
        Cli::command().print_help()?;
        std::process::exit(EXIT_BAD_INPUT.into());
    }
    cli.log.as_deref().map(terminal::log_to).transpose()?;
    let options = rendering::options(&cli.builds)?;
    let helm = Arc::new(Helm::new(options.clone()));
    let configure = |configs: &[&Config], selection: Option<&Selection>| {
        let mut config = config::load(configs)?;
        // A function or a pipe runs no program unless it is told to.
        let is_told = cli.builds.fetch || !cli.builds.charts.is_empty();
        if is_told || matches!(selection, Some(Selection::Repository(_))) {
            config.transformer = config.transformer.with_charts(helm.clone());
        }
        anyhow::Ok(config)
    };
    let read = |input: &ReadInput| {
        let configs = [&cli.config, &input.manifests.config];
        let subject = Subject::gather(input, &options)?;
        anyhow::Ok((configure(&configs, subject.selection())?, subject))
    };
    let reference = match &cli.command {
        None => return filter::run(configure(&[&cli.config], None)?.transformer),
        Some(Command::Init(input)) => {
            let (selection, nodes) = init::gather(input, &options)?;
            let config = configure(&[&cli.config, &input.manifests.config], Some(&selection))?;
            return init::run(&config, &selection, nodes.as_ref());
        }
        Some(Command::Render { destination, input }) => {
            let selection = Selection::gather(&input.paths, &options)?;
            let config = configure(&[&cli.config, &input.config], Some(&selection))?;
            return render::run(&config, &selection, destination);
        }
        Some(Command::Check {
            options: flags,
            input,
        }) => {
            let (config, subject) = read(input)?;
            let previous = (flags.previous.as_deref())
                .map(|path| Selection::previous(path, subject.selection(), &options));
            return review::check(&config, &subject, previous.transpose()?.as_ref(), flags);
        }
        Some(Command::Explain { format, input }) => {
            let (config, subject) = read(input)?;
            return review::explain(&config, &subject, *format);
        }
        Some(Command::Drill { options, input }) => {
            let (config, subject) = read(input)?;
            return drill::run(&config, &subject, options);
        }
        Some(Command::ChartMap(options)) => return chart_map::run(options, &helm),
        Some(Command::Rules {
            name: Some(rule), ..
        }) => report::rules::page(*rule),
        Some(Command::Rules { markdown: true, .. }) => report::rules::markdown(),
        Some(Command::Rules { .. }) => report::rules::list(),
        Some(Command::Schema { resource_map: true }) => Policy::resource_map_schema(),
        Some(Command::Schema {
            resource_map: false,
        }) => Policy::json_schema(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "ha-transform", &mut script);
            String::from_utf8(script)?
        }
    };
    terminal::show(&reference).map(|()| Status::Done)
}
