//! The `HighAvailability` policy, its ConfigMap form, and the annotations on workloads.

mod annotations;
pub(crate) mod chart_map;
mod cluster;
mod config_map;
mod date;
mod find;
mod glob;
mod index;
mod layer;
mod pattern;
mod repository;
pub(crate) mod resource_map;
pub(crate) mod schema;
mod serde_impls;
mod settings;
mod spec;
mod structural;
mod target;
mod toggle;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::OnceLock;

use kustomize_krm::{
    FieldError, Location, Manifests, Path, Resource, ResourceRef, Severity, Source, near_miss,
};
use serde::Serialize;

pub(crate) use self::annotations::{
    APPLIED, Annotations, GENERATED_FOR, REPLICAS, ROLE, SETTINGS, SINGLETONS,
};
use self::chart_map::{ChartMap, is_map};
use self::cluster::Cluster;
use self::date::LastDay;
pub(crate) use self::find::{configures_us, find_policy, more_than_one, runs_us};
pub(crate) use self::index::Identity;
use self::index::Index;
use self::layer::Layer;
pub(crate) use self::layer::{DeclaredRole, Method};
pub(crate) use self::pattern::literal;
pub(crate) use self::repository::Repository;
use self::resource_map::{ResourceMap, is_resource_map};
pub(crate) use self::settings::{SetBy, Setting, Settings};
pub use self::spec::Mode;
pub(crate) use self::spec::RuleLevel;
use self::spec::Spec;
pub(crate) use self::target::{Target, names, namespaces};
use crate::kube::node::Node;
use crate::kube::{Count, Resources, Variable, Version};
use crate::report::{Error, Purpose, Rule};

pub(crate) const GROUP: &str = "ha-transform.dev";
pub(crate) const API_VERSION: &str = "ha-transform.dev/v1";
pub(crate) const KIND: &str = "HighAvailability";
pub(crate) const BASELINE_KIND: &str = "Baseline";

/// What to do to which workloads. The default is the policy that sets nothing.
///
/// A `HighAvailability` document parses with [`str::parse`] or [`from_source`](Self::from_source).
/// Through serde a policy is that document's `spec`, and its [`JsonSchema`](schemars::JsonSchema) is
/// one that a CustomResourceDefinition accepts.
///
/// ```
/// use ha_transform::Policy;
/// use serde_json::json;
///
/// let spec = json!({"defaults": {"minReplicas": 3, "shutdown": false}});
/// let policy: Policy = serde_json::from_value(spec.clone())?;
/// assert_eq!(serde_json::to_value(&policy)?, spec);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Policy {
    mode: Option<Mode>,
    fail_on: Option<Severity>,
    record: Option<bool>,
    defaults: Layer,
    entries: Vec<Entry>,
    /// Of the entries. It is made when first needed, since policies may yet be combined.
    index: OnceLock<Index>,
    cluster: Cluster,
    /// Those of the cluster's pools.
    nodes: Vec<Node>,
    rules: BTreeMap<Rule, RuleLevel>,
    repository: Repository,
    mirrors: Vec<String>,
    maps: Vec<ChartMap>,
    resource_maps: Vec<ResourceMap>,
    /// Whether it was read from maps alone.
    is_only_maps: bool,
}

/// An item of `workloads`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Entry {
    pub(crate) target: Target,
    #[serde(flatten)]
    layer: Layer,
    /// The policy that it is in.
    #[serde(skip)]
    pub(crate) policy: ResourceRef,
    #[serde(skip)]
    pub(crate) field: Path,
    #[serde(skip)]
    pub(crate) location: Location,
}

impl Entry {
    /// Whether it could change a count, or lift a hold.
    pub(crate) fn declares_copies(&self) -> bool {
        self.layer.replicas.is_some() || self.layer.role.is_some_and(DeclaredRole::declares_copies)
    }

    pub(crate) fn sets_rules(&self) -> bool {
        !self.layer.rules.is_empty()
    }

    /// Whether it opts a workload in where the defaults skip. To silence a rule is not to ask for changes.
    pub(crate) fn singles_out(&self) -> bool {
        !self.layer.has_only_rules()
    }

    pub(crate) fn until(&self) -> Option<LastDay> {
        self.layer.until
    }

    pub(crate) fn reason(&self) -> Option<&str> {
        self.layer.reason.as_deref()
    }
}

/// Whether this is a policy or a map.
pub(crate) fn is_ours(resource: &ResourceRef) -> bool {
    resource.api_version.split('/').next() == Some(GROUP)
}

/// Whether this is meant to be a policy, even if its kind or version is misspelled.
pub(crate) fn is_policy(resource: Resource<'_>) -> bool {
    resource.group() == GROUP
        && !is_map(resource)
        && !is_resource_map(resource)
        && !is_baseline(resource)
}

pub(crate) fn is_baseline(resource: Resource<'_>) -> bool {
    (resource.group(), resource.kind()) == (GROUP, BASELINE_KIND)
}

impl Policy {
    /// Reads the `HighAvailability` or ConfigMap in a file, and any chart maps and resource maps.
    /// Several are combined in order. With maps alone, the policy is still looked for in the input.
    ///
    /// # Errors
    /// If the file has no policy, or the policy has a mistake.
    pub fn from_source(source: Source<'_>) -> Result<Self, Error> {
        let mut location = Location::default();
        location.file = source.name().map(str::to_owned);
        let read = || {
            let manifests = Manifests::parse([source])?;
            let mut policies = manifests.resources().map(Self::read).peekable();
            if policies.peek().is_none() {
                let message = format!(
                    "no policy here: one starts with `apiVersion: {API_VERSION}` and `kind: \
                     {KIND}`"
                );
                return Err(kustomize_krm::Error::new(location, message));
            }
            policies.try_fold(Self::unstated(), |all, next| {
                Ok(all.then(next?.unwrap_or_default()))
            })
        };
        read().map_err(Error::Policy)
    }

    /// This policy followed by `later`, whose settings win and whose entries come after these.
    #[must_use]
    pub fn then(mut self, later: Self) -> Self {
        self.entries.extend(later.entries);
        self.rules.extend(later.rules);
        self.mirrors.extend(later.mirrors);
        self.maps.extend(later.maps);
        self.resource_maps.extend(later.resource_maps);
        let cluster = self.cluster.then(later.cluster);
        Self {
            is_only_maps: self.is_only_maps && later.is_only_maps,
            mode: later.mode.or(self.mode),
            fail_on: later.fail_on.or(self.fail_on),
            record: later.record.or(self.record),
            defaults: self.defaults.under(&later.defaults),
            index: OnceLock::new(),
            nodes: cluster.nodes(),
            cluster,
            repository: self.repository.then(later.repository),
            ..self
        }
    }

    /// An empty ConfigMap counts as no policy: kpt sends one when it is given no config.
    pub(crate) fn read(resource: Resource<'_>) -> Result<Option<Self>, kustomize_krm::Error> {
        if is_map(resource) {
            return Ok(Some(Self::of_maps(vec![ChartMap::read(resource)?])));
        }
        if is_resource_map(resource) {
            return Ok(Some(Self {
                resource_maps: vec![ResourceMap::read(resource)?],
                ..Self::unstated()
            }));
        }
        resource.check_unambiguous()?;
        let spec = if (resource.api_version(), resource.kind()) == ("v1", "ConfigMap") {
            config_map::read(&resource.get(&["data"]))
        } else {
            read_document(resource).map(Some)
        };
        let spec = spec.map_err(|error| resource.locate(&error))?;
        Ok(spec.map(|spec| {
            Self::new(spec, &resource.reference(), |field| {
                resource.location(field)
            })
        }))
    }

    fn new(spec: Spec, resource: &ResourceRef, locate: impl Fn(&Path) -> Location) -> Self {
        let entries = spec
            .workloads
            .into_iter()
            .enumerate()
            .map(|(index, entry)| {
                let path = Path::new(["spec", "workloads"]).index(index).key("target");
                let location = locate(&path);
                Entry {
                    layer: entry.layer(),
                    target: entry.target,
                    policy: resource.clone(),
                    field: path,
                    location,
                }
            });
        Self {
            mode: spec.mode,
            fail_on: spec.fail_on,
            record: spec.record,
            defaults: spec.defaults.layer(),
            entries: entries.collect(),
            nodes: spec.cluster.nodes(),
            cluster: spec.cluster,
            rules: spec.rules,
            repository: spec.repository,
            mirrors: spec.mirrors,
            ..Self::default()
        }
    }

    pub(crate) fn of_maps(maps: Vec<ChartMap>) -> Self {
        Self {
            maps,
            is_only_maps: true,
            ..Self::default()
        }
    }

    /// One that others are added to, and that by itself stands for no policy.
    pub(crate) fn unstated() -> Self {
        Self::of_maps(Vec::new())
    }

    pub(crate) fn is_stated(&self) -> bool {
        !self.is_only_maps
    }

    pub(crate) fn maps(&self) -> &[ChartMap] {
        &self.maps
    }

    pub(crate) fn resource_maps(&self) -> &[ResourceMap] {
        &self.resource_maps
    }

    pub(crate) fn mirrors(&self) -> &[String] {
        &self.mirrors
    }

    pub(crate) fn repository(&self) -> &Repository {
        &self.repository
    }

    pub(crate) fn mode(&self) -> Mode {
        self.mode.unwrap_or_default()
    }

    /// A policy that only checks turns any run into a review.
    pub(crate) fn purpose(&self, wanted: Purpose) -> Purpose {
        match self.mode() {
            Mode::Transform => wanted,
            Mode::Check | Mode::KustomizeValidator => Purpose::Review,
        }
    }

    pub(crate) fn fail_on(&self, purpose: Purpose) -> Severity {
        self.fail_on.unwrap_or(match purpose {
            Purpose::Transform => Severity::Error,
            Purpose::Review => Severity::Warning,
        })
    }

    /// Whether what a run writes is noted in the `applied` annotation.
    pub(crate) fn records(&self) -> bool {
        self.record.unwrap_or(true)
    }

    pub(crate) fn version(&self) -> Version {
        self.stated_version().unwrap_or_default()
    }

    pub(crate) fn stated_version(&self) -> Option<Version> {
        self.cluster.kubernetes_version
    }

    /// None if the policy does not describe them.
    pub(crate) fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// `count` as it is in the described cluster.
    pub(crate) fn resolve(&self, count: Count) -> Count {
        count.resolved_by(|name| self.cluster.variables.get(name).map(String::as_str))
    }

    /// This policy for a cluster whose variables have these values, whatever it says of them.
    pub(crate) fn with_variables(&self, values: &BTreeMap<String, String>) -> Cow<'_, Self> {
        let mut policy = Cow::Borrowed(self);
        if !values.is_empty() {
            policy.to_mut().cluster.variables.extend(values.clone());
        }
        policy
    }

    pub(crate) fn request_floor(&self) -> Resources {
        self.cluster.request_floor.unwrap_or_default().into()
    }

    /// `text` itself or, if it is a `${variable}`, its value in the described cluster or its default.
    pub(crate) fn value_of<'a>(&'a self, text: &'a str) -> Option<&'a str> {
        let Some(Variable { name, default }) = Variable::parse(text) else {
            return Some(text);
        };
        self.cluster
            .variables
            .get(name)
            .map(String::as_str)
            .or(default)
    }

    /// Whether something that is no workload of the inventory is declared `skip`.
    pub(crate) fn skips(&self, resource: Resource<'_>) -> bool {
        let entries = self.entries_for(resource);
        let stated = entries.iter().rev().find_map(|(_, entry)| entry.layer.role);
        let annotated = || Annotations::read(resource).ok()?.role();
        let is_singled_out = entries.iter().any(|(_, entry)| entry.singles_out());
        let default = self.defaults.role.filter(|_| !is_singled_out);
        stated.or_else(annotated).or(default) == Some(DeclaredRole::Skip)
    }

    pub(crate) fn reason_to_skip<'a>(&'a self, resource: Resource<'_>) -> Option<&'a str> {
        let mut entries = self.entries_for(resource).into_iter().rev();
        entries
            .find_map(|(_, entry)| entry.reason())
            .filter(|_| self.skips(resource))
    }

    /// In order and with their positions, the entries that `is_target` accepts. It is asked only
    /// about those that may be for `identity`.
    pub(crate) fn matching_entries(
        &self,
        identity: &Identity<'_, '_>,
        is_target: impl Fn(&Target) -> bool,
    ) -> Vec<(usize, &Entry)> {
        let targets = self.entries.iter().map(|entry| &entry.target);
        let index = self.index.get_or_init(|| Index::new(targets));
        (index.candidates(identity).into_iter())
            .filter_map(|position| Some((position, self.entries.get(position)?)))
            .filter(|(_, entry)| is_target(&entry.target))
            .collect()
    }

    /// Likewise, for something that is no workload of the inventory.
    pub(crate) fn entries_for(&self, resource: Resource<'_>) -> Vec<(usize, &Entry)> {
        let identity = Identity {
            resources: &[resource],
            release_name: None,
        };
        self.matching_entries(&identity, |target| target.matches(resource))
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// That of `spec.rules`, which an entry may overrule.
    pub(crate) fn level(&self, rule: Rule) -> Option<RuleLevel> {
        self.rules.get(&rule).copied()
    }

    /// The level that the entries which `is_target` accepts give, or else the resource's annotations.
    pub(crate) fn named_level(
        &self,
        rule: Rule,
        resource: Option<Resource<'_>>,
        is_target: impl Fn(&Target) -> bool,
    ) -> Option<RuleLevel> {
        let of = |layer: &Layer| layer.rules.get(&rule).copied();
        let mut entries = self.entries.iter().rev();
        let stated = entries.find_map(|own| of(&own.layer).filter(|_| is_target(&own.target)));
        stated.or_else(|| of(&Annotations::read(resource?).ok()?.layer))
    }

    /// Whether it is off for everything.
    pub(crate) fn ignores(&self, rule: Rule) -> bool {
        let may_be_on = |own: &Entry| {
            (own.layer.rules.get(&rule)).is_some_and(|level| *level != RuleLevel::Ignore)
        };
        self.level(rule) == Some(RuleLevel::Ignore) && !self.entries.iter().any(may_be_on)
    }

    /// Whether it is off for a resource that is no workload of the inventory.
    pub(crate) fn ignores_on(&self, rule: Rule, resource: Resource<'_>) -> bool {
        let named = self.named_level(rule, Some(resource), |own| own.matches(resource));
        named.or(self.level(rule)) == Some(RuleLevel::Ignore)
    }
}

impl FromStr for Policy {
    type Err = Error;

    fn from_str(yaml: &str) -> Result<Self, Error> {
        Self::from_source(Source::new(yaml))
    }
}

fn read_document(resource: Resource<'_>) -> Result<Spec, FieldError> {
    for (key, found, expected, others) in [
        (
            "kind",
            resource.kind(),
            KIND,
            &["ChartMap", "ResourceMap"][..],
        ),
        ("apiVersion", resource.api_version(), API_VERSION, &[]),
    ] {
        if found != expected {
            let message =
                match near_miss(found, [expected].into_iter().chain(others.iter().copied()))
                    .filter(|near| *near != found)
                {
                    Some(near) => format!("unknown value `{found}`; did you mean `{near}`?"),
                    None => format!("a policy has `{key}: {expected}`, and this has `{found}`"),
                };
            return Err(FieldError::new(Path::new([key]), message));
        }
    }
    Spec::of_document(&resource.value())
}

/// For leaving a field out of what is written.
fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
