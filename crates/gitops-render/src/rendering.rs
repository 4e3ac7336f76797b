//! What a repository builds.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use kustomize_krm::{Location, ResourceRef};

use crate::{File, Origin, Release};

/// All that is deployed from the given paths.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rendering {
    /// Those that start under the paths, or take in a file from there.
    pub environments: Vec<Environment>,
    /// The given manifests that nothing builds.
    pub loose: Vec<Arc<File>>,
    /// The Flux Kustomizations and Applications among those, with why each leads to nothing here.
    pub unfollowed: BTreeMap<ResourceRef, String>,
    /// The paths of the files that any kustomization reads.
    pub listed: Arc<HashSet<String>>,
    /// Whether [`Reach::AllUsers`](crate::Reach::AllUsers) may find more.
    pub is_partial: bool,
}

/// Resources that are deployed together: those of a cluster, or of a root that no cluster applies.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Environment {
    /// The name of the cluster, or else its folder.
    pub name: String,
    /// The folder of its entry, or of its root.
    pub folder: String,
    /// Whether that folder is under the given paths. If not, it only takes in files from there.
    pub is_given: bool,
    /// That of the folder comes first, unless this is a cluster that another one manages.
    pub builds: Vec<Build>,
    /// The Flux Kustomizations, Applications and ApplicationSets that were not followed, with why.
    pub unfollowed: BTreeMap<ResourceRef, String>,
    /// Which of the repository's entries it was rendered from.
    pub(crate) entry: usize,
    /// The files of values that the unfollowed Applications may read.
    #[cfg(feature = "system")]
    pub(crate) readers: Vec<crate::system::readers::Reader>,
}

/// One run of kustomize, or one folder of plain manifests.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Build {
    /// The folder that is built.
    pub folder: String,
    /// How.
    pub method: Method,
    /// What has a controller build it.
    pub applier: Option<Applier>,
    /// What it gives. A failed build has the resources of its files as they are written.
    pub resources: Vec<Rendered>,
    /// Why it failed, in the program's own words where there are any.
    pub failure: Option<String>,
    /// Why any of its resources may really be other than they are here.
    pub doubt: Option<String>,
    /// Whether it was made from the allow-list, for want of a program.
    pub is_approximate: bool,
    /// Its kustomizations that no other takes in: its own, or those that Flux finds in its folder.
    pub roots: Vec<Root>,
    /// The paths of all the files that it reads.
    pub inputs: BTreeSet<String>,
    /// The files that its resources come from.
    pub manifests: Vec<Arc<File>>,
    /// The kustomizations that it is made of.
    pub kustomizations: Vec<Arc<File>>,
    /// The configurations of its plugins and functions, innermost first. None of them is run.
    pub functions: Vec<Function>,
    /// Its entries that were not built.
    pub left_out: Vec<LeftOut>,
    /// The namespace of those resources that state none.
    pub default_namespace: Option<String>,
    /// The values that Flux substitutes, as far as the repository shows them.
    pub variables: BTreeMap<String, String>,
}

/// A kustomization that no other takes in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Root {
    /// Its folder.
    pub folder: String,
    /// The path of its file.
    pub kustomization: String,
    /// The prefix and suffix that it gives to names.
    pub affixes: [String; 2],
    /// The namespace that it moves resources to.
    pub namespace: Option<String>,
    /// The paths of all the files that it reads.
    pub inputs: Arc<BTreeSet<String>>,
}

/// How a folder is built.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// From the kustomization at this path.
    Kustomization(String),
    /// From the Component at this path, which is meant to be used with other resources.
    Component(String),
    /// From a kustomization that Flux generates of the folder's contents.
    Generated,
    /// Its manifests are taken as they are.
    #[default]
    Directory,
}

/// A Flux Kustomization, an Argo CD Application or an ApplicationSet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Applier {
    /// Which.
    pub reference: ResourceRef,
    /// Where it is written.
    pub origin: Option<Origin>,
}

/// One resource of a build.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rendered {
    /// What it is called in the cluster.
    pub reference: ResourceRef,
    /// As one YAML document.
    pub text: Arc<str>,
    /// The text before Flux's substitution, if that changes it.
    pub template: Option<Arc<str>>,
    /// `None` if it is generated or remote.
    pub origin: Option<Origin>,
    /// The file of a step that is not on the allow-list, and could reach it.
    pub doubt: Option<String>,
    /// The charts that it installs, unless it is a HelmRelease. An entry of `helmCharts`, and a chart
    /// that nothing installs, get a resource of the kind `HelmChart` or `Chart` to carry theirs.
    pub releases: Vec<Release>,
}

/// The configuration of a plugin or a function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// Where it is written.
    pub origin: Origin,
    /// Its type and name.
    pub reference: ResourceRef,
    /// Its `config.kubernetes.io/function` annotation, which names a program or an image.
    pub runner: Option<String>,
    /// How it is listed.
    pub kind: FunctionKind,
}

/// The lists of a kustomization that name plugins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// `generators`.
    Generator,
    /// `transformers`.
    Transformer,
    /// `validators`.
    Validator,
}

/// An entry of a kustomization that was not built.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LeftOut {
    /// As it is written.
    pub entry: String,
    /// Where.
    pub place: Location,
    /// Why.
    pub cause: Omission,
}

/// Why an entry is not built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Omission {
    /// It would have to be fetched.
    Remote,
    /// It is a chart that kustomize would inflate.
    Chart,
    /// It is not a file of manifests.
    NotManifests,
}

impl Applier {
    pub(crate) fn is_of_flux(&self) -> bool {
        self.reference.kind == "Kustomization"
    }
}

impl Rendered {
    pub(crate) fn new(reference: ResourceRef, text: Arc<str>) -> Self {
        Self {
            reference,
            text,
            template: None,
            origin: None,
            doubt: None,
            releases: Vec::new(),
        }
    }

    /// Null if its text is not YAML.
    #[cfg(feature = "system")]
    pub(crate) fn value(&self) -> kustomize_krm::Value {
        kustomize_krm::Value::parse(kustomize_krm::Source::new(&*self.text)).unwrap_or_default()
    }
}

impl Build {
    /// Whether Flux builds it, which runs no functions.
    pub fn is_by_flux(&self) -> bool {
        self.applier.as_ref().is_some_and(Applier::is_of_flux)
    }

    /// The path of its own kustomization.
    pub fn kustomization(&self) -> Option<&str> {
        match &self.method {
            Method::Kustomization(path) | Method::Component(path) => Some(path),
            Method::Generated | Method::Directory => None,
        }
    }
}
