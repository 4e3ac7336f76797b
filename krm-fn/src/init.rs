//! `ha-transform init`.

use anyhow::bail;
use gitops_render::{Options, Stream, TextFile};
use ha_transform::{ClusterKind, StartingPolicy};

use crate::cli::InitInput;
use crate::config::Configured;
use crate::files::Selection;
use crate::naming::Naming;
use crate::report::{counted, some_of};
use crate::subject::Cluster;
use crate::{Status, terminal};

const MOST_NAMED: usize = 10;

/// The manifests, and the listing of Nodes if there is one.
pub(crate) fn gather(
    input: &InitInput,
    options: &Options,
) -> anyhow::Result<(Selection, Option<TextFile>)> {
    let paths = &input.manifests.paths;
    if !input.live {
        let selection = Selection::gather(paths, options)?;
        // The output of `kubectl get` may have them.
        let nodes = match &selection {
            Selection::Stream(stream) => Some(stream.content().clone()),
            Selection::Repository(_) => None,
        };
        return Ok((
            selection,
            nodes.filter(|own| own.text.contains("kubeletVersion")),
        ));
    }
    let kinds = if paths.is_empty() {
        ClusterKind::all()
    } else {
        &[ClusterKind::Node]
    };
    let cluster = Cluster::list(kinds, input.context.clone(), options)?;
    if let Some(message) = cluster.refusal(ClusterKind::Node) {
        bail!("the nodes could not be listed: {message}");
    }
    let texts = cluster.files.iter().map(|own| own.text.as_str());
    let listing = TextFile::new("<cluster>", kustomize_krm::concatenate(texts));
    let selection = match paths[..] {
        [] => Selection::Stream(Stream::new(listing.clone())),
        _ => Selection::gather(paths, options)?,
    };
    Ok((selection, Some(listing)))
}

pub(crate) fn run(
    config: &Configured,
    selection: &Selection,
    nodes: Option<&TextFile>,
) -> anyhow::Result<Status> {
    let mut policy =
        (config.transformer).starting_policy(selection.repository(), nodes.map(TextFile::source));
    if let Selection::Repository(checkout) = selection {
        policy = policy.map_err(|error| Naming { checkout, config }.error(error));
    }
    let policy = policy?;
    terminal::emit(&policy.to_string())?;
    terminal::note(&summary(&policy));
    if !policy.fixtures.is_empty() {
        terminal::note(&format!(
            "it excludes {} as tests or examples; take out any that you deploy",
            some_of(policy.fixtures.iter(), MOST_NAMED)
        ));
    }
    if !policy.other_policies.is_empty() {
        terminal::note(&format!(
            "there is a policy in {} already, and the nearest one applies; merge this one into it",
            some_of(policy.other_policies.iter(), MOST_NAMED)
        ));
    }
    if policy.not_inspected > 0 {
        terminal::note(&format!(
            "{} not inspected; `ha-transform check` says why, and `--fetch` looks inside charts and remote bases",
            counted(policy.not_inspected, "resource")
        ));
    }
    Ok(Status::Done)
}

fn summary(policy: &StartingPolicy) -> String {
    let workloads = counted(policy.workloads, "workload");
    match policy.questions {
        0 => format!("{workloads} read, and none would be raised on a guess"),
        count => format!(
            "{workloads} read; the policy has {} for you",
            counted(count, "question")
        ),
    }
}
