//! Which policy applies to each build.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use gitops_render::{Build, Environment, File, Function, Rendering, Repository, path};
use indexmap::{IndexMap, IndexSet};
use kustomize_krm::{Location, Manifests, Path, Resource};
use serde::Serialize;

use crate::policy::{self, GROUP, Policy, is_baseline, is_policy, runs_us};
use crate::report::Error;

/// A policy that was found in a repository, or the lack of one, and what it applied to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PolicyUse {
    /// Its file. `None` for the caller's own policy, or else for the defaults.
    pub file: Option<String>,
    /// The roots or clusters. There are none for files that nothing builds.
    pub builds: Vec<String>,
}

/// By the file of each policy, the environments that it applied to.
#[derive(Default)]
pub(super) struct Uses(IndexMap<Option<String>, IndexSet<String>>);

impl Uses {
    pub(super) fn add(&mut self, file: Option<String>, environment: Option<&String>) {
        self.0.entry(file).or_default().extend(environment.cloned());
    }

    pub(super) fn into_list(self) -> Vec<PolicyUse> {
        let each = self.0.into_iter().map(|(file, builds)| PolicyUse {
            file,
            builds: builds.into_iter().collect(),
        });
        each.collect()
    }
}

/// A policy with the chart maps that go with it.
pub(super) struct ChosenPolicy {
    pub(super) policy: Policy,
    /// Where it was found.
    pub(super) file: Option<String>,
}

/// What a file has for this tool.
struct Config {
    path: String,
    /// The last of its policies, with where that is.
    policy: Option<(Location, Result<Policy, kustomize_krm::Error>)>,
    maps: Result<Policy, kustomize_krm::Error>,
    /// Whether it has nothing else.
    is_pure: bool,
}

pub(super) struct Policies<'r> {
    repository: &'r dyn Repository,
    given: Option<&'r Policy>,
    by_file: RefCell<HashMap<String, Option<Rc<Config>>>>,
    by_folder: RefCell<HashMap<String, Vec<Rc<Config>>>>,
    /// By the paths of the policy and the maps.
    combined: RefCell<HashMap<Vec<String>, Rc<ChosenPolicy>>>,
    unlisted: OnceCell<UnlistedConfigs>,
}

#[derive(Default)]
struct UnlistedConfigs {
    listed: Arc<HashSet<String>>,
    /// The given files of configuration that nothing builds, and that lie above no build.
    loose: Vec<Rc<Config>>,
    /// The given files with chart maps that no kustomization lists.
    maps: Vec<Rc<Config>>,
}

impl<'r> Policies<'r> {
    pub(super) fn new(repository: &'r dyn Repository, given: Option<&'r Policy>) -> Self {
        Self {
            repository,
            given,
            by_file: RefCell::default(),
            by_folder: RefCell::default(),
            combined: RefCell::default(),
            unlisted: OnceCell::new(),
        }
    }

    pub(super) fn given(&self) -> Option<&'r Policy> {
        self.given
    }

    /// The `repository` of the policies above and under the given paths, the outermost first, and then
    /// of the caller's. One in an excluded folder does not count.
    pub(super) fn scope(&self) -> policy::Repository {
        let paths = self.repository.given_paths().iter();
        let files = self.repository.given_files().iter();
        let with_policies = files.filter(|file| self.has_policy(file));
        let folders: BTreeSet<_> = (paths.flat_map(|own| path::ancestors(own)))
            .chain(with_policies.map(|file| path::parent(&file.path)))
            .collect();
        let given = self.given.map(Policy::repository);
        let mut scope = policy::Repository::default();
        for config in folders.into_iter().flat_map(|own| self.in_folder(own)) {
            let excludes = |own: &policy::Repository| own.excludes(path::parent(&config.path));
            if let Some((_, Ok(policy))) = &config.policy
                && !(excludes(&scope) || given.is_some_and(excludes))
            {
                scope = scope.then(policy.repository().clone());
            }
        }
        scope.then(given.cloned().unwrap_or_default())
    }

    /// Takes note of which files nothing lists.
    pub(super) fn learn(&self, rendering: &Rendering) {
        let pure = |file: &Arc<File>| self.config(file).filter(|own| own.is_pure);
        let given = self.repository.given_files().iter();
        let unlisted = given.filter(|file| !rendering.listed.contains(&file.path));
        let is_for_some_build = |config: &Rc<Config>| {
            let mut builds = rendering.environments.iter().flat_map(|own| &own.builds);
            builds.any(|build| path::is_within(&build.folder, path::parent(&config.path)))
        };
        self.unlisted.get_or_init(|| UnlistedConfigs {
            listed: Arc::clone(&rendering.listed),
            loose: rendering
                .loose
                .iter()
                .filter_map(pure)
                .filter(|own| !is_for_some_build(own))
                .collect(),
            maps: unlisted
                .filter_map(pure)
                .filter(|own| own.has_maps())
                .collect(),
        });
    }

    pub(super) fn is_only_config(&self, file: &Arc<File>) -> bool {
        self.config(file).is_some_and(|own| own.is_pure)
    }

    pub(super) fn has_policy(&self, file: &Arc<File>) -> bool {
        self.config(file).is_some_and(|own| own.policy.is_some())
    }

    /// The build's own, or else one above it that is not above its cluster too, or else the cluster's.
    pub(super) fn of_build(
        &self,
        environment: &Environment,
        build: &Build,
    ) -> Result<Rc<ChosenPolicy>, Error> {
        let (own, is_stated) = (self.own(build), self.given.is_some_and(Policy::is_stated));
        let last_policy =
            |all: &[Rc<Config>]| all.iter().rfind(|own| own.policy.is_some()).cloned();
        let entry = environment
            .builds
            .first()
            .filter(|first| first.folder == environment.folder);
        let mut found = last_policy(&own).filter(|_| !is_stated);
        if found.is_none() && !is_stated {
            let apart = path::ancestors(&build.folder);
            let apart = apart.take_while(|above| !path::is_within(&environment.folder, above));
            found = self
                .nearest(apart)?
                .or_else(|| last_policy(&self.own(entry?)));
        }
        if found.is_none() && !is_stated {
            found = self.around(&environment.folder)?;
        }
        self.combine(found.as_deref(), &own)
    }

    /// For files that nothing builds.
    pub(super) fn of_folder(&self, folder: &str) -> Result<Rc<ChosenPolicy>, Error> {
        let is_stated = self.given.is_some_and(Policy::is_stated);
        let found = if is_stated {
            None
        } else {
            self.around(folder)?
        };
        self.combine(found.as_deref(), &[])
    }

    fn own(&self, build: &Build) -> Vec<Rc<Config>> {
        let wired = build.functions.iter().filter(|own| runs_us(own));
        let files = build
            .manifests
            .iter()
            .chain(wired.map(|own| &own.origin.file));
        files.filter_map(|file| self.config(file)).collect()
    }

    /// The nearest above the folder, or else the only one among the loose files.
    fn around(&self, folder: &str) -> Result<Option<Rc<Config>>, Error> {
        match self.nearest(path::ancestors(folder))? {
            None => only(self.unlisted.get().map_or(&[], |own| &own.loose)),
            found => Ok(found),
        }
    }

    fn nearest<'f>(
        &self,
        folders: impl Iterator<Item = &'f str>,
    ) -> Result<Option<Rc<Config>>, Error> {
        let is_listed = |path: &str| {
            self.unlisted
                .get()
                .is_some_and(|own| own.listed.contains(path))
        };
        for folder in folders {
            let all = self.in_folder(folder);
            let unlisted: Vec<_> = all
                .iter()
                .filter(|own| !is_listed(&own.path))
                .cloned()
                .collect();
            match only(&unlisted) {
                Ok(None) => {}
                // Several beside a file that is named are there to be chosen from with `--config`.
                Err(_)
                    if !unlisted
                        .iter()
                        .any(|own| self.repository.is_given(&own.path)) => {}
                found => return found,
            }
        }
        Ok(None)
    }

    fn in_folder(&self, folder: &str) -> Vec<Rc<Config>> {
        let mut known = self.by_folder.borrow_mut();
        let read = || {
            let files = self.repository.files_in(folder);
            files
                .iter()
                .filter_map(|file| self.config(file))
                .filter(|own| own.is_pure)
                .collect()
        };
        known.entry(folder.to_owned()).or_insert_with(read).clone()
    }

    fn config(&self, file: &Arc<File>) -> Option<Rc<Config>> {
        let mut known = self.by_file.borrow_mut();
        let read = || Config::read(file).map(Rc::new);
        known.entry(file.path.clone()).or_insert_with(read).clone()
    }

    fn combine(
        &self,
        found: Option<&Config>,
        own: &[Rc<Config>],
    ) -> Result<Rc<ChosenPolicy>, Error> {
        let shared = self.unlisted.get().map_or(&[][..], |own| &own.maps);
        let with_maps = || own.iter().chain(shared).filter(|own| own.has_maps());
        let file = found.map(|own| own.path.clone());
        let key = [file.clone().unwrap_or_default()].into_iter();
        let key: Vec<_> = key.chain(with_maps().map(|own| own.path.clone())).collect();
        if let Some(known) = self.combined.borrow().get(&key) {
            return Ok(Rc::clone(known));
        }
        let stated = found.and_then(|own| Some(own.policy.as_ref()?.1.clone()));
        let parts = with_maps().map(|own| own.maps.clone()).chain(stated);
        let mut parts = parts.chain(self.given.cloned().map(Ok));
        let policy = parts.try_fold(Policy::unstated(), |all, next| Ok(all.then(next?)));
        let chosen = Rc::new(ChosenPolicy {
            policy: policy.map_err(Error::Policy)?,
            file,
        });
        self.combined.borrow_mut().insert(key, Rc::clone(&chosen));
        Ok(chosen)
    }
}

/// The policy that a kustomization runs this tool with. `None` for a chart map.
pub(super) fn of_function(function: &Function) -> Result<Option<Policy>, Error> {
    let manifests = Manifests::parse([function.origin.file.source()]).map_err(Error::Input)?;
    let config = manifests.resources().nth(function.origin.index);
    let policy = config
        .map(Policy::read)
        .transpose()
        .map_err(Error::Policy)?;
    Ok(policy
        .map(Option::unwrap_or_default)
        .filter(Policy::is_stated))
}

fn only(configs: &[Rc<Config>]) -> Result<Option<Rc<Config>>, Error> {
    let mut policies = configs
        .iter()
        .filter_map(|own| Some((own, &own.policy.as_ref()?.0)));
    match (policies.next(), policies.next()) {
        (Some((_, first)), Some((_, second))) => {
            Err(Error::Policy(policy::more_than_one(first, second.clone())))
        }
        (first, _) => Ok(first.map(|(own, _)| Rc::clone(own))),
    }
}

impl Config {
    fn read(file: &File) -> Option<Self> {
        let text = file.text();
        let is_wired =
            text.contains("config.kubernetes.io/function") && text.contains("ha-transform");
        if !is_wired && !text.contains(&format!("{GROUP}/v")) {
            return None;
        }
        let mut config = Self {
            path: file.path.clone(),
            policy: None,
            maps: Ok(Policy::unstated()),
            is_pure: true,
        };
        let manifests = match Manifests::parse([file.source()]) {
            Ok(manifests) => manifests,
            // To pass over a policy for a slip in its YAML would be to apply the defaults.
            Err(error) if text.contains("kind: HighAvailability") => {
                config.policy = Some((error.location.clone(), Err(error)));
                return Some(config);
            }
            Err(error) if text.contains("kind: ResourceMap") => {
                config.maps = Err(error);
                return Some(config);
            }
            Err(_) => return None,
        };
        manifests.resources().next()?;
        let is_flat = |own: Resource<'_>| {
            is_wired
                && own.kind() == "ConfigMap"
                && own.annotation("config.kubernetes.io/function").is_some()
        };
        for resource in manifests.resources() {
            let read = || Policy::read(resource).map(Option::unwrap_or_default);
            if is_policy(resource) || is_flat(resource) {
                config.policy = Some((resource.location(&Path::default()), read()));
            } else if resource.group() == GROUP && !is_baseline(resource) {
                config.maps = config.maps.and_then(|all| Ok(all.then(read()?)));
            }
            config.is_pure &= resource.group() == GROUP;
        }
        (config.policy.is_some() || config.has_maps() || config.is_pure).then_some(config)
    }

    fn has_maps(&self) -> bool {
        let has_none = |own: &Policy| own.maps().is_empty() && own.resource_maps().is_empty();
        !self.maps.as_ref().is_ok_and(has_none)
    }
}
