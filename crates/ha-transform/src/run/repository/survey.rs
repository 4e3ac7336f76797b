//! What a repository shows of itself, for a starting policy.

use std::collections::{BTreeMap, BTreeSet};

use gitops_render::{Edits, Environment, Method, Reach, Rendering, path};

use super::{Job, loose};
use crate::report::Error;
use crate::run::engine::Detail;
use crate::run::starting_policy::Survey;

const FIXTURE_FOLDERS: [&str; 10] = [
    "test",
    "tests",
    "testdata",
    "test-data",
    "fixtures",
    "e2e",
    "examples",
    "samples",
    "docs",
    "hack",
];
/// In one of these, `test` is an environment.
const ENVIRONMENT_FOLDERS: [&str; 6] = [
    "overlays",
    "clusters",
    "env",
    "envs",
    "environments",
    "stages",
];
/// `test` is also an environment beside a folder that starts with one of these.
const ENVIRONMENTS: [&str; 5] = ["prod", "prd", "stag", "base", "dev"];

impl Job<'_> {
    /// It only judges, and tries no edit.
    pub(in crate::run) fn survey(mut self) -> Result<Survey, Error> {
        self.detail = Detail::Profiled;
        let mut rendering = self.render(Reach::Given, &Edits::new());
        let fixtures = self.fixtures(&rendering);
        let is_left = |own: &str| !fixtures.iter().any(|folder| path::is_within(own, folder));
        (rendering.environments).retain(|own| is_left(&own.folder));
        rendering.loose.retain(|own| is_left(&own.path));

        let cases = self.cases(&rendering, None)?;
        let loose = loose::run(&self, &rendering, None)?;
        let judgements = cases
            .into_iter()
            .map(|own| (own.environment.is_given, own.judgement));
        let (mut profiles, mut not_inspected) = (Vec::new(), BTreeSet::new());
        for (is_whole, mut judgement) in judgements.chain(loose.map(|own| (true, own.judgement))) {
            // A build from elsewhere counts only for the given files that it takes in.
            let is_given = |file: &Option<String>| match file {
                Some(file) => {
                    !self.is_excluded(file) && (is_whole || self.repository.is_given(file))
                }
                None => is_whole,
            };
            for profile in &mut judgement.profiles {
                profile.is_given = is_given(&profile.file);
            }
            profiles.extend(judgement.profiles);
            not_inspected.extend(
                (judgement.not_inspected.into_iter()).filter(|own| is_given(&own.location.file)),
            );
        }
        let files = self.repository.given_files().iter();
        let policies = files.filter(|own| is_left(&own.path) && self.policies.has_policy(own));
        Ok(Survey {
            policies: policies.map(|own| own.content.name.clone()).collect(),
            profiles,
            not_inspected: not_inspected.len(),
            clusters: clusters(&rendering.environments),
            fixtures,
        })
    }

    /// The outermost folders with such a name that no build outside them reads. None, if they are all there is.
    fn fixtures(&self, rendering: &Rendering) -> BTreeSet<String> {
        let environments = || rendering.environments.iter();
        let roots = environments()
            .filter(|own| own.is_given)
            .map(|own| own.folder.as_str());
        let loose = rendering
            .loose
            .iter()
            .filter(|own| !self.policies.is_only_config(own));
        let places: BTreeSet<_> = roots
            .chain(loose.map(|own| path::parent(&own.path)))
            .collect();
        let folders: BTreeSet<_> = places.iter().flat_map(|own| path::ancestors(own)).collect();
        let is_deployed = |folder: &str| {
            let parent = path::parent(folder);
            let mut siblings = folders.iter().filter(|own| path::parent(own) == parent);
            let is_named_so = |own: &&str| {
                ENVIRONMENTS
                    .iter()
                    .any(|start| path::name(own).starts_with(start))
            };
            // As `apps/docs` is beside `apps/web`.
            let is_a_root = |own: &str| environments().any(|root| root.folder == own);
            let has_peers = is_a_root(folder)
                && (siblings.clone())
                    .any(|own| is_a_root(own) && !FIXTURE_FOLDERS.contains(&path::name(own)));
            has_peers
                || ENVIRONMENT_FOLDERS.contains(&path::name(parent))
                || (["test", "e2e"].contains(&path::name(folder)) && siblings.any(is_named_so))
        };
        let mut fixtures = BTreeSet::<String>::new();
        for &folder in &folders {
            let is_candidate = FIXTURE_FOLDERS.contains(&path::name(folder))
                && !(self.repository.given_paths().iter()).any(|own| path::is_within(own, folder))
                && !fixtures.iter().any(|outer| path::is_within(folder, outer));
            if is_candidate && !is_deployed(folder) {
                fixtures.insert(folder.to_owned());
            }
        }
        // One that turns out to be used may use another in its turn.
        while let Some(used) = used_from_outside(&fixtures, &rendering.environments) {
            fixtures.remove(&used);
        }
        let is_fixture = |own: &&str| fixtures.iter().any(|folder| path::is_within(own, folder));
        if places.iter().all(is_fixture) {
            fixtures.clear();
        }
        fixtures
    }
}

fn used_from_outside(fixtures: &BTreeSet<String>, environments: &[Environment]) -> Option<String> {
    let around = |own: &str| path::ancestors(own).find_map(|folder| fixtures.get(folder));
    let outside = environments
        .iter()
        .filter(|own| around(&own.folder).is_none());
    let mut inputs = outside
        .flat_map(|own| &own.builds)
        .flat_map(|own| &own.inputs);
    inputs.find_map(|own| around(own)).cloned()
}

/// A folder that the policy names is built as Flux would, so one that is read in another way is left to be found.
fn clusters(environments: &[Environment]) -> BTreeMap<String, String> {
    let is_cluster = |own: &&Environment| match &own.builds[..] {
        [entry, applied @ ..] => {
            own.is_given
                && entry.folder == own.folder
                && matches!(entry.method, Method::Kustomization(_) | Method::Generated)
                && applied.iter().any(|own| own.applier.is_some())
        }
        [] => false,
    };
    let folders: BTreeSet<_> = (environments.iter().filter(is_cluster))
        .map(|own| path::shown(&own.folder))
        .collect();
    // By the innermost part of their paths that tells them all apart.
    let depths = 0..folders
        .iter()
        .map(|own| own.split('/').count())
        .min()
        .unwrap_or(0);
    let named_at = |depth| -> BTreeMap<_, _> {
        let entry = |folder: &&str| {
            Some((
                folder.rsplit('/').nth(depth)?.to_owned(),
                (*folder).to_owned(),
            ))
        };
        folders.iter().filter_map(entry).collect()
    };
    let short = depths.map(named_at).find(|own| own.len() == folders.len());
    short.unwrap_or_else(|| {
        folders
            .iter()
            .map(|own| ((*own).to_owned(), (*own).to_owned()))
            .collect()
    })
}
