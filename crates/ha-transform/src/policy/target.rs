//! Which workloads an entry is for. It is written, and matches, like a kustomize patch target.

use std::fmt;

use kustomize_krm::{Path, Resource, Value};
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::glob::Glob;
use super::index::Facet;
use super::pattern::Pattern;
use crate::kube::{Operator, Selector, is_release};

/// A kustomize patch target. Every field given must match.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Target {
    #[serde(skip_serializing_if = "Pattern::is_empty")]
    group: Pattern,
    #[serde(skip_serializing_if = "Pattern::is_empty")]
    version: Pattern,
    #[serde(skip_serializing_if = "Pattern::is_empty")]
    kind: Pattern,
    #[serde(skip_serializing_if = "Pattern::is_empty")]
    name: Pattern,
    #[serde(skip_serializing_if = "Pattern::is_empty")]
    namespace: Pattern,
    #[serde(skip_serializing_if = "TextSelector::is_empty")]
    label_selector: TextSelector,
    #[serde(skip_serializing_if = "TextSelector::is_empty")]
    annotation_selector: TextSelector,
    /// The name of a HelmRelease. The other fields then choose among its workloads.
    #[serde(skip_serializing_if = "Pattern::is_empty")]
    release: Pattern,
    /// The file that the workload is written in, or a folder above that, as a glob.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<Glob>,
}

/// A selector as `kubectl -l` takes it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
struct TextSelector(Selector);

impl Target {
    /// Of a patch. It errs towards matching: a namespace, or what cannot be read, rules nothing out.
    pub(crate) fn of_patch(target: &Value) -> Self {
        let known = [
            "group",
            "version",
            "kind",
            "name",
            "labelSelector",
            "annotationSelector",
        ];
        let known = Value::mapping(
            known
                .into_iter()
                .filter_map(|key| Some((key, target.get(key)?.clone()))),
        );
        known.read().unwrap_or_default()
    }

    /// Without `release`, a target for a HelmRelease is also one for all that is inside it.
    pub(crate) fn matches_in_release(
        &self,
        workload: Resource<'_>,
        release: Resource<'_>,
        release_name: &str,
    ) -> bool {
        (self.release.matches(release.name()) || self.release.matches(release_name))
            && self.matches_file(release)
            && (self.matches_identity(workload)
                || (self.release.text.is_empty() && self.matches_identity(release)))
    }

    pub(crate) fn matches(&self, resource: Resource<'_>) -> bool {
        self.matches_within(resource, resource)
    }

    /// For a workload that has no file, and is declared by `holder`.
    pub(crate) fn matches_within(&self, workload: Resource<'_>, holder: Resource<'_>) -> bool {
        (self.release.is_empty() || releases(holder).any(|name| self.release.matches(name)))
            && self.matches_identity(workload)
            && self.matches_file(holder)
    }

    /// Whether it asks for the resource's kind or group.
    pub(crate) fn names_type_of(&self, resource: Resource<'_>) -> bool {
        let names = |own: &Pattern, text| !own.is_empty() && own.matches(text);
        names(&self.kind, resource.kind()) || names(&self.group, resource.group())
    }

    fn matches_file(&self, resource: Resource<'_>) -> bool {
        let file = || resource.location(&Path::default()).file;
        (self.path.as_ref()).is_none_or(|glob| file().is_some_and(|file| glob.matches(&file)))
    }

    /// For what is no resource, such as a kustomization. Only a target with a `path` alone has it.
    pub(crate) fn matches_only_file(&self, file: &str) -> bool {
        self.is_only_a_path() && self.path.as_ref().is_some_and(|own| own.matches(file))
    }

    pub(crate) fn is_only_a_path(&self) -> bool {
        self.path.is_some() && self.parts().count() == 1
    }

    /// Whether it is for something inside the release that this resource installs.
    pub(crate) fn names_release(&self, resource: Resource<'_>) -> bool {
        !self.release.is_empty() && self.release.matches(resource.name())
    }

    pub(crate) fn matches_identity(&self, resource: Resource<'_>) -> bool {
        let version = resource
            .api_version()
            .rsplit('/')
            .next()
            .unwrap_or_default();
        let own = |map, key: &str| {
            resource
                .has(&["metadata", map, key])
                .then(|| resource.text(&["metadata", map, key]).unwrap_or_default())
        };
        names(resource).any(|name| self.name.matches(name))
            && namespaces(resource).any(|namespace| self.namespace.matches(namespace))
            && self.kind.matches(resource.kind())
            && self.group.matches(resource.group())
            && self.version.matches(version)
            && self
                .label_selector
                .0
                .matches(|key| own("labels", key).into())
            && self
                .annotation_selector
                .0
                .matches(|key| own("annotations", key).into())
    }

    pub(crate) fn name(&self) -> &str {
        &self.name.text
    }

    /// For each facet that it is particular about, how a text must start to match.
    pub(super) fn stems(&self) -> impl Iterator<Item = (Facet, &str)> {
        let own = [
            (Facet::Name, self.name.stem()),
            (Facet::Release, self.release.stem()),
            (Facet::File, self.path.as_ref().map_or("", Glob::stem)),
            (Facet::Namespace, self.namespace.stem()),
        ];
        (own.into_iter())
            .chain(self.label_selector.values(Facet::Label))
            .chain(self.annotation_selector.values(Facet::Annotation))
            .filter(|(_, stem)| !stem.is_empty())
    }

    fn parts(&self) -> impl Iterator<Item = (&'static str, String)> {
        let path = self.path.as_ref().map_or("", Glob::text);
        let parts = [
            ("path", path.to_owned()),
            ("release", self.release.text.clone()),
            ("group", self.group.text.clone()),
            ("version", self.version.text.clone()),
            ("kind", self.kind.text.clone()),
            ("namespace", self.namespace.text.clone()),
            ("name", self.name.text.clone()),
            ("labelSelector", self.label_selector.0.to_string()),
            ("annotationSelector", self.annotation_selector.0.to_string()),
        ];
        parts.into_iter().filter(|(_, text)| !text.is_empty())
    }
}

/// Like kustomize, a target knows a resource by its first name as well as its present one.
pub(crate) fn names(resource: Resource<'_>) -> impl Iterator<Item = &str> {
    let first = resource.origin().map(Resource::name);
    let first = first.or_else(|| resource.previous_names().next());
    first.into_iter().chain([resource.name()])
}

pub(crate) fn namespaces(resource: Resource<'_>) -> impl Iterator<Item = &str> {
    let first = (resource.origin()).map(|origin| origin.namespace().unwrap_or("default"));
    let first = first.or_else(|| resource.previous_namespaces().next());
    (first.into_iter()).chain([resource.namespace().unwrap_or("default")])
}

/// What Helm has rendered says which release it is of.
pub(super) fn releases(resource: Resource<'_>) -> impl Iterator<Item = &str> {
    let labels = [
        "helm.toolkit.fluxcd.io/name",
        "app.kubernetes.io/instance",
        "release",
    ];
    (labels.into_iter())
        .filter_map(move |key| resource.text(&["metadata", "labels", key]))
        .chain(is_release(resource).then(|| resource.name()))
}

/// `{}` matches every workload, as in kustomize, but a `target:` that was left blank must not.
pub(super) fn stated<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Target, D::Error> {
    let blank = || D::Error::custom("the target is blank; to reach every workload, write `{}`");
    Option::deserialize(deserializer)?.ok_or_else(blank)
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts().map(|(key, text)| format!("{key}: {text}"));
        write!(f, "{{{}}}", parts.collect::<Vec<_>>().join(", "))
    }
}

impl TextSelector {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each key that it allows only one value for, with that value.
    fn values(&self, facet: fn(String) -> Facet) -> impl Iterator<Item = (Facet, &str)> {
        let requirements = self.0.match_expressions.iter();
        let listed = requirements.filter_map(|own| match (own.operator, own.values.as_slice()) {
            (Operator::In, [only]) => Some((&own.key, only)),
            _ => None,
        });
        let all = self.0.match_labels.iter().chain(listed);
        all.map(move |(key, value)| (facet(key.clone()), value.as_str()))
    }
}

impl TryFrom<String> for TextSelector {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

impl Serialize for TextSelector {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}
