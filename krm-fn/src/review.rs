//! `ha-transform check` and `ha-transform explain`.

use std::collections::BTreeSet;

use gitops_render::TextFile;
use ha_transform::Review;

use crate::cli::{CheckFormat, CheckOptions, ExplainFormat};
use crate::config::Configured;
use crate::files::Selection;
use crate::naming::Naming;
use crate::report::{Checked, Excerpts};
use crate::subject::Subject;
use crate::{Status, baseline, report, terminal};

fn review(
    config: &Configured,
    subject: &Subject,
    previous: Option<&Selection>,
) -> anyhow::Result<(Review, Excerpts)> {
    match subject {
        Subject::Manifests(selection) => review_manifests(config, selection, previous),
        Subject::Cluster(cluster) => {
            let sources = cluster.files.iter().map(TextFile::source);
            let review = cluster.judge_from(&config.transformer).review(sources)?;
            let excerpts =
                Excerpts::of(&review.findings, config.files.iter().chain(&cluster.files));
            Ok((review, excerpts))
        }
    }
}

fn review_manifests(
    config: &Configured,
    selection: &Selection,
    live: Option<&Selection>,
) -> anyhow::Result<(Review, Excerpts)> {
    let transformer = &config.transformer;
    let mut review = match (selection, live) {
        (Selection::Stream(stream), None) => transformer.review([stream.content().source()])?,
        (Selection::Repository(checkout), _) => {
            let naming = Naming { checkout, config };
            let review =
                transformer.review_repository(&**checkout, live.map(Selection::repository));
            selection.account_for_skipped()?;
            review.map_err(|error| naming.error(error))?
        }
        (Selection::Stream(_), Some(live)) => {
            transformer.review_repository(selection.repository(), Some(live.repository()))?
        }
    };
    live.map(Selection::skipped).transpose()?;
    let places = report::places(&review.findings);
    let paths: BTreeSet<_> = places.filter_map(|own| own.file.as_deref()).collect();
    let mut files = Vec::new();
    for own in [selection].into_iter().chain(live) {
        let repository = own.repository();
        let given = repository
            .given_files()
            .iter()
            .filter(|own| paths.contains(&*own.content.name));
        let named = paths.iter().filter_map(|path| repository.file(path));
        files.extend(given.cloned().chain(named));
    }
    if let Selection::Repository(checkout) = selection {
        Naming { checkout, config }.review(&mut review);
    }
    let files = config
        .files
        .iter()
        .chain(files.iter().map(|own| &own.content));
    let excerpts = Excerpts::of(&review.findings, files);
    Ok((review, excerpts))
}

pub(crate) fn check(
    config: &Configured,
    subject: &Subject,
    previous: Option<&Selection>,
    options: &CheckOptions,
) -> anyhow::Result<Status> {
    // A mistake in either file should not have to wait for the builds.
    let given = options
        .baseline
        .as_deref()
        .map(baseline::read)
        .transpose()?;
    let replaced = options
        .write_baseline
        .as_deref()
        .map(baseline::replaceable)
        .transpose()?;
    let (mut review, excerpts) = review(config, subject, previous)?;
    let baseline = match options.write_baseline.as_deref().zip(replaced) {
        Some((path, old)) => Some(baseline::write(path, old.as_ref(), &review)?),
        None => given,
    };
    let checked = Checked {
        baseline: baseline.map(|own| own.apply(&mut review)),
        review,
    };
    match options.format {
        CheckFormat::Text => {
            terminal::show(&report::diagnostics(&checked, &excerpts, options.length()))?;
        }
        CheckFormat::Json => terminal::emit(&report::json::findings(&checked))?,
        CheckFormat::Sarif => terminal::emit(&report::sarif(&checked))?,
        CheckFormat::Github => terminal::emit(&report::github(&checked))?,
        CheckFormat::Markdown => {
            let earlier =
                previous.map(|own| config.transformer.review_repository(own.repository(), None));
            let comparison = earlier.transpose()?.map(|own| checked.review.since(&own));
            terminal::emit(&report::comment(&checked, comparison.as_ref()))?;
        }
    }
    Ok(Status::of(checked.review.failed))
}

pub(crate) fn explain(
    config: &Configured,
    subject: &Subject,
    format: ExplainFormat,
) -> anyhow::Result<Status> {
    let (review, _) = review(config, subject, None)?;
    match format {
        ExplainFormat::Text => terminal::show(&report::table::text(&review))?,
        ExplainFormat::Json => terminal::emit(&report::json::explanations(&review))?,
        ExplainFormat::Markdown => terminal::emit(&report::table::markdown(&review))?,
    }
    Ok(Status::Done)
}
