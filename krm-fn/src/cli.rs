//! The arguments.

#![allow(clippy::doc_markdown, reason = "the comments here are help text")]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use ha_transform::{Rule, Writing};

use crate::report::Length;

const AFTER_HELP: &str = "\
Examples:
  ha-transform init . > ha.yaml
  ha-transform check --baseline ha-baseline.yaml .
  kustomize build overlays/prod | ha-transform | kubectl apply -f -
  helm template my-chart | ha-transform check
  ha-transform explain manifests/
  ha-transform render --diff manifests/
  ha-transform check --fetch clusters/prod
  ha-transform drill --nodes <(kubectl get nodes -o yaml) manifests/
  ha-transform drill --live --as-written --format html > drill.html
  kpt fn eval my-package --exec ha-transform -- minReplicas=3

Exit status:
  0  done
  1  findings at or above the policy's failOn, or a failed drill; no manifest is changed
  2  bad usage, policy or YAML; nothing is written";

/// Makes Kubernetes manifests highly available, and says what is unsafe.
///
/// It sets replicas, disruption budgets, topology spread, rollouts and graceful shutdown where
/// that is safe, and changes no other byte.
///
/// With no command it reads standard input and writes standard output: as a KRM function under
/// kustomize or kpt, or as a filter in a pipe. Findings go to standard error.
#[derive(Debug, Parser)]
#[command(name = "ha-transform", version, after_help = AFTER_HELP, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub(crate) config: Config,

    /// Copy standard error to this file, since Helm hides it
    #[arg(long, value_name = "FILE")]
    pub(crate) log: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) builds: BuildOptions,

    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

impl Cli {
    /// Under the name `HighAvailability` it is kustomize's legacy plugin, which is given its policy first.
    pub(crate) fn of_this_process() -> Self {
        let mut arguments: Vec<_> = std::env::args_os().collect();
        let name = arguments.first().and_then(|own| Path::new(own).file_stem());
        match name.and_then(OsStr::to_str) {
            Some("HighAvailability") => arguments.insert(1, "--config".into()),
            // Help and errors name the command as it was typed.
            Some("kubectl-ha") => arguments[0] = "kubectl ha".into(),
            _ => {}
        }
        Self::parse_from(arguments)
    }

    pub(crate) fn reads_stdin(&self) -> bool {
        match &self.command {
            None => true,
            Some(Command::Init(input)) => !input.live && input.manifests.paths.is_empty(),
            Some(Command::Render { input, .. }) => input.paths.is_empty(),
            Some(
                Command::Check { input, .. }
                | Command::Explain { input, .. }
                | Command::Drill { input, .. },
            ) => !input.live && input.manifests.paths.is_empty(),
            Some(_) => false,
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct Config {
    /// The policy, or chart maps; repeat it to combine several, the later winning
    ///
    /// Without it the policy is the functionConfig, else the one HighAvailability in the input,
    /// else the defaults.
    #[arg(long = "config", short = 'c', value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Rendering builds and charts")]
pub(crate) struct BuildOptions {
    /// A folder of charts, as archives or unpacked, to render releases with; it may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) charts: Vec<PathBuf>,

    /// Fetch charts and remote entries; charts are kept in the first `--charts`, or else in the cache
    #[arg(long, global = true)]
    pub(crate) fetch: bool,

    /// Neither read nor write the cache of renders
    #[arg(long, global = true)]
    pub(crate) no_cache: bool,

    /// Stop a build, a render, a fetch or a listing that takes longer
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 120)]
    pub(crate) build_timeout: u32,
}

#[derive(Debug, Args)]
pub(crate) struct Input {
    #[command(flatten)]
    pub(crate) config: Config,

    /// Files and folders of manifests [default: standard input]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
}

// Of a command that changes nothing.
#[derive(Debug, Args)]
pub(crate) struct ReadInput {
    #[command(flatten)]
    pub(crate) manifests: Input,

    /// Read the running cluster with `kubectl get`, in place of manifests; Secrets are not read
    #[arg(long, conflicts_with = "paths")]
    pub(crate) live: bool,

    /// The kubeconfig context for `--live` [default: the current one]
    #[arg(long, value_name = "NAME", requires = "live", conflicts_with = "paths")]
    pub(crate) context: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct InitInput {
    #[command(flatten)]
    pub(crate) manifests: Input,

    /// Describe the running cluster's nodes and version; with no PATH, read its workloads too
    #[arg(long)]
    pub(crate) live: bool,

    /// The kubeconfig context for `--live` [default: the current one]
    #[arg(long, value_name = "NAME", requires = "live")]
    pub(crate) context: Option<String>,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Print a policy to start from, which raises nothing on a guess
    Init(InitInput),
    /// Harden files and folders, and print the result
    Render {
        #[command(flatten)]
        destination: DestinationFlags,
        #[command(flatten)]
        input: Input,
    },
    /// Report what is unsafe or missing, and change nothing
    Check {
        #[command(flatten)]
        options: CheckOptions,

        #[command(flatten)]
        input: ReadInput,
    },
    /// Show each workload's role, the evidence, what changes and what is left alone
    Explain {
        /// The form of the table
        #[arg(long, short, value_enum, default_value_t)]
        format: ExplainFormat,

        #[command(flatten)]
        input: ReadInput,
    },
    /// Rehearse drains, lost nodes and rollouts offline, and see whether everything fits
    Drill {
        #[command(flatten)]
        options: DrillOptions,

        #[command(flatten)]
        input: ReadInput,
    },
    /// Make the map of a Helm chart, by experiments with `helm template`
    ChartMap(ChartMapOptions),
    /// List the rules, or describe one
    Rules {
        /// The rule to describe
        #[arg(value_parser = str::parse::<Rule>)]
        name: Option<Rule>,
        /// Print the whole reference as Markdown
        #[arg(long, conflicts_with = "name")]
        markdown: bool,
    },
    /// Print the JSON Schema of the policy
    Schema {
        /// Print that of a resource map
        #[arg(long)]
        resource_map: bool,
    },
    /// Print a script that completes this command in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub(crate) struct DestinationFlags {
    /// Rewrite the files that change
    #[arg(long, short, group = "writes", requires = "paths")]
    in_place: bool,

    /// Print only what would change
    #[arg(long, short, group = "writes")]
    diff: bool,

    /// Edit no base, and generate a folder of patches in each root instead
    #[arg(long, requires_all = ["writes", "paths"])]
    patches: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    Print,
    Diff,
    InPlace,
}

impl DestinationFlags {
    pub(crate) fn get(&self) -> Destination {
        match (self.in_place, self.diff) {
            (true, _) => Destination::InPlace,
            (false, true) => Destination::Diff,
            (false, false) => Destination::Print,
        }
    }

    pub(crate) fn writing(&self) -> Writing {
        match self.get() {
            Destination::Print => Writing::Preview,
            _ if self.patches => Writing::Patches,
            Destination::Diff | Destination::InPlace => Writing::InPlace,
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct CheckOptions {
    /// The form of the report
    #[arg(long, short, value_enum, default_value_t)]
    pub(crate) format: CheckFormat,

    /// Show every diagnostic in full, however many there are
    #[arg(long)]
    all: bool,

    /// The render or the checkout that is live, to judge the upgrade from it
    #[arg(long, value_name = "PATH", conflicts_with = "live")]
    pub(crate) previous: Option<PathBuf>,

    /// Fail only on the findings that this file does not list
    #[arg(long, value_name = "FILE")]
    pub(crate) baseline: Option<PathBuf>,

    /// Accept today's findings, by listing them in this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    pub(crate) write_baseline: Option<PathBuf>,
}

impl CheckOptions {
    pub(crate) fn length(&self) -> Length {
        if self.all {
            Length::Full
        } else {
            Length::Short
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct ChartMapOptions {
    /// A folder, an archive, REPO/NAME or an oci:// URL
    pub(crate) chart: PathBuf,

    /// Values that the chart needs, or that switch on its optional workloads
    #[arg(long, short = 'f', value_name = "FILE")]
    pub(crate) values: Vec<PathBuf>,

    /// The version to pull, for a chart that is not on disk
    #[arg(long)]
    pub(crate) version: Option<String>,

    /// The URL of a repository that releases may take the chart from [default: any]
    #[arg(long, value_name = "URL")]
    pub(crate) source: Vec<String>,
}

#[derive(Debug, Args)]
pub(crate) struct DrillOptions {
    /// The form of the report
    #[arg(long, short, value_enum, default_value_t)]
    pub(crate) format: DrillFormat,

    /// The output of `kubectl get nodes -o yaml` [default: the input's Nodes, or cluster.nodes]
    #[arg(long, value_name = "FILE")]
    pub(crate) nodes: Option<PathBuf>,

    /// Rehearse the manifests unchanged, and not as the policy would leave them
    #[arg(long)]
    pub(crate) as_written: bool,

    /// Let an outcome pass that is `unknown`
    #[arg(long)]
    pub(crate) allow_unknown: bool,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(crate) enum DrillFormat {
    /// Tables for the terminal
    #[default]
    Text,
    /// One JSON object
    Json,
    /// One page for a browser, which needs no network
    Html,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(crate) enum CheckFormat {
    /// Diagnostics with the lines concerned
    #[default]
    Text,
    /// One JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A comment for a pull request; with `--previous`, only what has changed
    Markdown,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(crate) enum ExplainFormat {
    /// A table for the terminal
    #[default]
    Text,
    /// One JSON object
    Json,
    /// A table for a pull request
    Markdown,
}
