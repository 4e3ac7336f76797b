//! `ha-transform render`.

use anyhow::ensure;
use gitops_render::{Checkout, Edits, Repository};
use ha_transform::{Mode, Outcome, Writing};
use kustomize_krm::{Manifests, Resource, Source};

use crate::cli::{Destination, DestinationFlags};
use crate::config::Configured;
use crate::files::{Change, Selection};
use crate::naming::Naming;
use crate::{Status, files, report, terminal};

pub(crate) fn run(
    config: &Configured,
    selection: &Selection,
    flags: &DestinationFlags,
) -> anyhow::Result<Status> {
    let destination = flags.get();
    match selection {
        Selection::Stream(stream) => {
            let file = stream.content();
            ensure!(
                flags.writing() != Writing::Patches,
                "`--patches` needs a repository's folder"
            );
            let outcome = config.transformer.transform_sources([file.source()])?;
            let text = outcome.output.concat();
            if !announce(&outcome, destination)? {
                return Ok(Status::Failed);
            }
            match destination {
                Destination::Print => terminal::emit(&text)?,
                _ if text == file.text => {}
                _ => write(&[Change::of(file, Some(text))], destination)?,
            }
            Ok(Status::of(outcome.failed))
        }
        Selection::Repository(checkout) => {
            let naming = Naming { checkout, config };
            let outcome = config
                .transformer
                .transform_repository(&**checkout, flags.writing());
            selection.account_for_skipped()?;
            let mut outcome = outcome.map_err(|error| naming.error(error))?;
            naming.findings(&mut outcome.findings);
            let goes_on = announce(&outcome, destination)?;
            naming.policies(&mut outcome.policies);
            match destination {
                _ if !goes_on => return Ok(Status::Failed),
                Destination::Print => terminal::emit(&printed(checkout, outcome.output))?,
                _ => write(&Change::all(checkout, outcome.output), destination)?,
            }
            Ok(Status::Done)
        }
    }
}

/// Gives whether there is anything to deliver.
fn announce<T>(outcome: &Outcome<T>, destination: Destination) -> anyhow::Result<bool> {
    let is_printed = destination == Destination::Print;
    ensure!(
        is_printed || outcome.mode == Mode::Transform,
        "the policy's `mode` only checks, so there is nothing to write; use `ha-transform check`"
    );
    report::brief(outcome);
    Ok(!outcome.failed || (is_printed && outcome.is_resource_list))
}

fn write(changes: &[Change], destination: Destination) -> anyhow::Result<()> {
    match destination {
        Destination::InPlace => files::commit(changes),
        Destination::Diff | Destination::Print => report::diff(changes),
    }
}

/// The given files first. Of a folder it has only what would reach a cluster.
fn printed(checkout: &Checkout, mut texts: Edits) -> String {
    let is_deployed = |text: &str| {
        let is_config = |r: Resource<'_>| {
            r.is_local_config() || ["kpt.dev", "ha-transform.dev"].contains(&r.group())
        };
        Manifests::parse([Source::new(text)]).is_ok_and(|m| !m.resources().all(is_config))
    };
    let given = checkout.given_files().iter();
    let mut all: Vec<_> = given
        .filter_map(|file| texts.remove_entry(&file.path))
        .collect();
    all.extend(texts);
    let shown = all.iter().filter_map(|(path, text)| {
        text.as_deref()
            .filter(|text| checkout.is_named(path) || is_deployed(text))
    });
    kustomize_krm::concatenate(shown)
}
