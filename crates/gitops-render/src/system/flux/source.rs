//! Which folder of this repository a Kustomization's source and path come to.

use kustomize_krm::{ResourceRef, Value};

use crate::path;
use crate::system::follow::Cluster;

/// What `flux bootstrap` and the Flux Operator call the source that they sync from.
pub(in crate::system) const OWN_SOURCE: &str = "flux-system";

#[derive(Clone, Copy)]
pub(super) struct SourceRef<'s> {
    kind: &'s str,
    namespace: Option<&'s str>,
    name: &'s str,
}

pub(super) struct Located {
    /// The folder that is the root of the source.
    pub(super) root: String,
    pub(super) folder: String,
}

impl<'s> SourceRef<'s> {
    pub(super) fn of(spec: &'s Value, user: &'s ResourceRef) -> Self {
        let own = spec.get("sourceRef").unwrap_or(&Value::Null);
        Self::new(own, user.namespace.as_deref())
    }

    fn new(reference: &'s Value, namespace: Option<&'s str>) -> Self {
        Self {
            kind: reference.text("kind").unwrap_or("GitRepository"),
            namespace: reference.text("namespace").or(namespace),
            name: reference.text("name").unwrap_or(OWN_SOURCE),
        }
    }

    pub(super) fn is_flux_system(self) -> bool {
        self.name == OWN_SOURCE && self.kind != "ExternalArtifact"
    }

    /// Whether no later build can change what it is taken for.
    pub(super) fn is_known(self, cluster: &Cluster<'_>) -> bool {
        match self.kind {
            _ if self.is_flux_system() || self.stated_root(cluster).is_some() => true,
            "ExternalArtifact" => self.generator(cluster).is_some(),
            _ => (cluster.objects())
                .text(self.kind, self.namespace, self.name)
                .is_some(),
        }
    }

    pub(super) fn url(self, cluster: &Cluster<'_>) -> Option<String> {
        self.field(cluster, "url")
    }

    /// Its rules in the form of `.sourceignore`.
    pub(super) fn ignore(self, cluster: &Cluster<'_>) -> String {
        self.field(cluster, "ignore").unwrap_or_default()
    }

    fn field(self, cluster: &Cluster<'_>, key: &str) -> Option<String> {
        let source = cluster
            .objects()
            .get(self.kind, self.namespace, self.name)?;
        Some(source.get("spec")?.text(key)?.to_owned())
    }

    /// Fails with why the path is not in this repository.
    pub(super) fn locate(self, cluster: &Cluster<'_>, path: &str) -> Result<Located, String> {
        let inside = path::join("", path).ok_or(format!("its path `{path}` leaves its source"))?;
        let under = |root: &str| {
            let folder = cluster.tree.folder(&path::join(root, &inside)?)?;
            let root = root.to_owned();
            Some(Located { root, folder })
        };
        let missing = || format!("its path `{path}` is not a folder of this repository");
        let foreign = format!("its source, {self}, is not known to be this repository");
        if let Some(root) = self.stated_root(cluster) {
            return under(&root).ok_or_else(missing);
        }
        match self.kind {
            "ExternalArtifact" => self.locate_in_artifact(cluster, &inside).ok_or(foreign),
            // An artifact is often made of a folder above the entry.
            _ if self.is_flux_system() => {
                let roots: Vec<_> = path::ancestors(cluster.entry).collect();
                roots.into_iter().rev().find_map(under).ok_or_else(missing)
            }
            "GitRepository" => match self.url(cluster).and_then(|url| cluster.names.has(&url)) {
                Some(true) => under("").ok_or_else(missing),
                None if !inside.is_empty() => under("").ok_or(foreign),
                _ => Err(foreign),
            },
            _ => Err(foreign),
        }
    }

    fn stated_root(self, cluster: &Cluster<'_>) -> Option<String> {
        let root = cluster.settings.sources.get(&self.to_string())?;
        path::join("", root.trim_start_matches('/'))
    }

    /// The `spec` of the ArtifactGenerator that makes it, and its own entry there.
    fn generator(self, cluster: &Cluster<'_>) -> Option<(Value, Value)> {
        cluster.objects().all("ArtifactGenerator").find_map(|own| {
            let spec = own.get("spec")?;
            let mut artifacts = spec.list("artifacts").iter();
            let artifact = artifacts.find(|own| own.text("name") == Some(self.name))?;
            Some((spec.clone(), artifact.clone()))
        })
    }

    /// The folder is built where it lies in the repository, not where the generator copies it to.
    fn locate_in_artifact(self, cluster: &Cluster<'_>, inside: &str) -> Option<Located> {
        let (generator, artifact) = self.generator(cluster)?;
        let copies = artifact.list("copy");
        copies.iter().rev().find_map(|copy| {
            let (alias, from) = copy.text("from")?.strip_prefix('@')?.split_once('/')?;
            let to = path::join("", copy.text("to")?.strip_prefix("@artifact/")?)?;
            // A folder without `**` is copied under its own name.
            let (from, to) = match from.strip_suffix("**") {
                Some(from) => (from, to),
                None => (
                    from,
                    path::child(&to, path::name(from.trim_end_matches('/'))),
                ),
            };
            // From a folder above the only copy, Flux's scan finds just that.
            let is_all = copies.len() == 1 && path::is_within(&to, inside);
            let rest = path::is_within(inside, &to).then(|| path::relative(inside, &to));
            let rest = rest.or(is_all.then(String::new))?;
            let mut sources = generator.list("sources").iter();
            let source = sources.find(|own| own.text("alias") == Some(alias))?;
            let source = SourceRef::new(source, self.namespace);
            let is_direct = source.kind != "ExternalArtifact";
            is_direct.then(|| source.locate(cluster, &path::join(from, &rest)?).ok())?
        })
    }
}

/// As the settings name it.
impl std::fmt::Display for SourceRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let namespace = self.namespace.unwrap_or(OWN_SOURCE);
        write!(f, "{}/{namespace}/{}", self.kind, self.name)
    }
}
