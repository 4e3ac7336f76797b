//! The files that nothing builds. They are one set, and are edited as they are.

use std::rc::Rc;

use gitops_render::{Edits, File, Rendering, path};
use kustomize_krm::Manifests;

use super::case::{Refusal, withdraw_fix};
use super::in_place::{against_editing, is_blank};
use super::judge::Judgement;
use super::live::Live;
use super::policies::ChosenPolicy;
use super::{Job, Writing};
use crate::policy::Policy;
use crate::report::{Error, Part};
use crate::run::engine::{self, RunOptions};
use crate::source::{Layout, Scope, WriteBlocker};

pub(super) struct Loose {
    pub(super) judgement: Judgement,
    pub(super) edits: Edits,
}

/// The files, and their policy unless it is to be found among them as in any other input.
pub(super) fn choose<'f>(
    job: &Job<'_>,
    rendering: &'f Rendering,
) -> Result<(Vec<&'f File>, Option<Rc<ChosenPolicy>>), Error> {
    let (policies, all) = (&job.policies, rendering.loose.iter());
    if rendering.environments.is_empty() && all.clone().any(|file| policies.has_policy(file)) {
        return Ok((all.map(|file| &**file).collect(), None));
    }
    let files: Vec<_> = all
        .filter(|file| !policies.is_only_config(file))
        .map(|file| &**file)
        .collect();
    let holds_all = |folder: &&str| files.iter().all(|file| path::is_within(&file.path, folder));
    let shared = files
        .first()
        .and_then(|first| path::ancestors(path::parent(&first.path)).find(holds_all));
    let is_idle = files.is_empty() && !rendering.environments.is_empty();
    let policy = (!is_idle).then(|| policies.of_folder(shared.unwrap_or_default()));
    Ok((files, policy.transpose()?))
}

pub(super) fn given<'p>(job: &Job<'p>, chosen: Option<&'p ChosenPolicy>) -> Option<&'p Policy> {
    chosen.map(|own| &own.policy).or(job.policies.given())
}

/// `None` if there are only builds to speak of.
pub(super) fn run(
    job: &Job<'_>,
    rendering: &Rendering,
    live: Option<&Live>,
) -> Result<Option<Loose>, Error> {
    let (files, chosen) = choose(job, rendering)?;
    if files.is_empty() && !rendering.environments.is_empty() {
        return Ok(None);
    }
    let manifests =
        Manifests::parse(files.iter().map(|file| file.source())).map_err(Error::Input)?;
    let live = live.and_then(|live| live.of(None, rendering));
    let live = live
        .map(|live| Manifests::parse(live.sources()))
        .transpose()
        .map_err(Error::Input)?;
    let blockers: std::collections::HashMap<_, _> = (files.iter())
        .filter_map(|file| Some((file.path.as_str(), blocker(job, file)?)))
        .collect();
    let unwritable = manifests.resources().filter_map(|own| {
        Some((
            own,
            (&Part::ALL[..], blockers.get(own.source_name()?)?.clone()),
        ))
    });
    let layout = Layout {
        unwritable: unwritable.collect(),
        unfollowed: Some(&rendering.unfollowed),
        ..Layout::default()
    };
    let scope = Scope::new(&manifests, given(job, chosen.as_deref()))?.within(&layout);
    let options = RunOptions {
        purpose: scope.policy.purpose(job.purpose),
        live: live.as_ref(),
        now: job.now,
        detail: job.detail,
    };
    let sources = job.sources(&manifests, &scope)?;
    let mut run = engine::run(&sources, &scope, options);
    let texts = manifests
        .render(run.take_edits(), [])
        .map_err(Error::Input)?;
    let changed = files
        .iter()
        .zip(texts)
        .filter(|(file, text)| file.text() != text && !blockers.contains_key(&*file.path));
    let edits =
        changed.map(|(file, text)| (file.path.clone(), Some(text).filter(|own| !is_blank(own))));

    let found = chosen.as_ref().and_then(|own| own.file.clone());
    let policy = Rc::new(ChosenPolicy {
        policy: scope.policy.clone().into_owned(),
        file: found.or(scope.policy_file.clone()),
    });
    let mut judgement = Judgement::default();
    judgement.add(run, &policy);
    for (finding, _) in judgement.findings.iter_mut().filter(|(own, _)| own.fixable) {
        let blocker = finding
            .location
            .file
            .as_deref()
            .and_then(|file| blockers.get(file));
        blocker.inspect(|_| withdraw_fix(finding, blocker));
    }
    Ok(Some(Loose {
        judgement,
        edits: edits.collect(),
    }))
}

fn blocker(job: &Job<'_>, file: &File) -> Option<WriteBlocker> {
    let (Refusal { cause, .. }, remedy) = match against_editing(job, file) {
        Some(refusal) => (refusal, "make the change in what generates the file"),
        None if job.writing == Writing::Patches => (
            Refusal::new("no kustomization lists its file"),
            "run `ha-transform render --in-place`",
        ),
        None => return None,
    };
    Some(WriteBlocker::Refused { cause, remedy })
}
