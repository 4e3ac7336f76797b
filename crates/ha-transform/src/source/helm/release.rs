//! A HelmRelease as its author left it, and how far its map can be trusted.

use std::collections::{HashMap, HashSet};

use kustomize_krm::{FieldError, NameIndex, Path, Reference, Resource, Value};

use super::dead_counts::{DeadCount, dead_counts};
use super::reference::{ChartReference, Choice};
use super::values::{Values, is_truthy};
use super::workload::ChartWorkload;
use crate::kube::{Selector, WorkloadKind};
use crate::policy::chart_map::{ChartField, ChartMap, ValuePath};
use crate::policy::{APPLIED, Annotations, SINGLETONS};
use crate::record::{Draft, ManagedField, OUR_PATCH, Recorded};
use crate::source::patch::{Field, Patch};
use crate::source::{Scope, WriteBlocker};

/// Charts cut longer names short, each in its own way.
const LONGEST_NAME: usize = 50;

pub(crate) struct Release<'m> {
    pub(crate) resource: Resource<'m>,
    pub(crate) status: MapStatus,
    pub(crate) workloads: Vec<ChartWorkload>,
    pub(crate) recorded: Recorded,
    pub(crate) values: Values,
    /// Its own post-renderers.
    pub(crate) patches: Vec<(Patch, WriteBlocker)>,
    /// The fields of an earlier run that stay as they are.
    pub(super) kept: Vec<ManagedField>,
    /// As Helm knows it.
    pub(crate) name: String,
    pub(super) fullname: String,
    pub(super) namespace: Option<String>,
    /// Why a budget cannot be put beside it.
    pub(super) no_budget_beside: Option<WriteBlocker>,
    /// Each value that looks like a count and is none, with those that are.
    pub(crate) dead_counts: Vec<DeadCount>,
}

pub(crate) enum MapStatus {
    Mapped,
    /// Its values are understood, but not the names and selectors that come of them.
    Renamed(UntrustedReason),
    /// Nothing is safe to write.
    Untrusted(UntrustedReason),
    Unmapped(ChartReference),
    Unreadable(kustomize_krm::Error),
    /// Its workloads are in the input themselves.
    Rendered,
}

pub(crate) struct UntrustedReason {
    pub(crate) cause: String,
    pub(crate) remedy: &'static str,
    pub(crate) field: Path,
}

pub(super) struct Surroundings<'a, 'm> {
    names: NameIndex<'m>,
    own_maps: &'a [ChartMap],
    pub(super) scope: &'a Scope<'m>,
    /// The namespaces of the releases of each name, as Flux labels their workloads.
    rendered: HashMap<&'m str, HashSet<Option<&'m str>>>,
}

impl<'a, 'm> Surroundings<'a, 'm> {
    pub(super) fn new(
        deployed: impl Iterator<Item = Resource<'m>>,
        names: NameIndex<'m>,
        own_maps: &'a [ChartMap],
        scope: &'a Scope<'m>,
    ) -> Self {
        let label = |resource: Resource<'m>, key| resource.text(&["metadata", "labels", key]);
        let workloads = deployed.filter(|resource| {
            WorkloadKind::of(*resource).is_some() || resource.kind() == "DaemonSet"
        });
        let mut rendered = HashMap::<_, HashSet<_>>::new();
        for workload in workloads {
            if let Some(name) = label(workload, "helm.toolkit.fluxcd.io/name") {
                let namespace = label(workload, "helm.toolkit.fluxcd.io/namespace");
                rendered.entry(name).or_default().insert(namespace);
            }
        }
        Self {
            names,
            own_maps,
            scope,
            rendered,
        }
    }
}

impl<'m> Release<'m> {
    pub(super) fn read(resource: Resource<'m>, around: &Surroundings<'_, 'm>) -> Self {
        let mut release = Self {
            resource,
            status: MapStatus::Mapped,
            workloads: Vec::new(),
            recorded: Recorded::Keep,
            values: Values::default(),
            patches: Vec::new(),
            kept: Vec::new(),
            name: String::new(),
            fullname: String::new(),
            namespace: None,
            no_budget_beside: None,
            dead_counts: Vec::new(),
        };
        let status = resource.check_unambiguous().and_then(|()| {
            release
                .open(around)
                .map_err(|error| resource.locate(&error))
        });
        release.status = status.unwrap_or_else(MapStatus::Unreadable);
        if !matches!(release.status, MapStatus::Mapped | MapStatus::Renamed(_)) {
            release.workloads.clear();
        }
        release
    }

    fn open(&mut self, around: &Surroundings<'_, 'm>) -> Result<MapStatus, FieldError> {
        let (resource, scope) = (self.resource, around.scope);
        // A missing namespace may equal any.
        if around.rendered.get(resource.name()).is_some_and(|all| {
            let own = resource.namespace();
            own.is_none() || all.contains(&None) || all.contains(&own)
        }) {
            return Ok(MapStatus::Rendered);
        }
        let annotations = Annotations::read(resource)?;
        let (authored, _) = self.view(Recorded::SET_ASIDE)?;
        let chart = ChartReference::of(resource, &authored, &around.names, &scope.policy);
        let untrusted = |cause, remedy, key| {
            Ok(MapStatus::Untrusted(UntrustedReason {
                cause,
                remedy,
                field: Path::new(["spec", key]),
            }))
        };
        let has_record = resource.annotation(APPLIED).is_some();
        let map = match chart.choose(around.own_maps) {
            Choice::Map(map) => map,
            Choice::None => {
                return Ok(MapStatus::Unmapped(
                    chart.with_mapped_source(around.own_maps),
                ));
            }
            // The record alone says how to take back what an earlier run wrote.
            Choice::OtherVersions { nearest, .. } if has_record && scope.policy.skips(resource) => {
                nearest
            }
            Choice::OtherVersions { fitting, .. } => {
                let cause = format!(
                    "it installs version `{}`, and the map of {chart} was tried on {fitting}",
                    chart.version
                );
                let remedy = if has_record {
                    "make a map of this version with `ha-transform chart-map`, or declare the \
                     release `skip` to take back what an earlier run wrote"
                } else {
                    "make a map of this version with `ha-transform chart-map`"
                };
                return untrusted(cause, remedy, "chart");
            }
        };
        self.recorded = if scope.is_blocked(resource) {
            Recorded::Keep
        } else {
            scope.recorded(resource, &annotations, &Selector::default())
        };
        let (spec, kept) = self.view(self.recorded)?;
        let [authored, values] = match [&authored, &spec]
            .map(|spec| Values::of(resource, spec, &around.names))
        {
            [Ok(authored), Ok(values)] => [authored, values],
            [Err(holder), _] | [_, Err(holder)] => {
                let cause = format!("it takes values from {holder}");
                return untrusted(
                    cause,
                    "pipe in a build that has its ConfigMaps, and give each secret value a `targetPath`",
                    "valuesFrom",
                );
            }
        };
        (self.values, self.kept) = (values, kept);
        self.read_names(&spec, map);
        self.no_budget_beside = self.against_a_budget_beside(&spec, around);
        self.dead_counts = dead_counts(map, &self.values);
        let renderers = spec.list("postRenderers");
        self.patches = renderers.iter().flat_map(patches_in).collect();

        let status = self
            .renaming(map)
            .map_or(MapStatus::Mapped, MapStatus::Renamed);
        let workloads = map.workloads.iter().filter_map(|workload| {
            ChartWorkload::new(workload, map, self, &status, &authored, scope).transpose()
        });
        self.workloads = (workloads.collect::<Result<_, _>>())
            .map_err(|error| FieldError::new(Path::new(["spec", "values"]), error.message))?;
        let is_there = |workload: &ChartWorkload| {
            !around
                .names
                .resolve(resource, workload.reference(self))
                .is_empty()
        };
        Ok(if self.workloads.iter().any(is_there) {
            MapStatus::Rendered
        } else {
            status
        })
    }

    /// Its `spec`, and the recorded fields that are still in that.
    fn view(&self, recorded: Recorded) -> Result<(Value, Vec<ManagedField>), FieldError> {
        let no_selector = Selector::default();
        let draft = Draft::open(self.resource, recorded, &no_selector)?;
        let view = draft.value();
        let [values, renderers] = ["values", "postRenderers"]
            .map(|key| view.at(["spec", key]).filter(|value| !value.is_blank()));
        if values.is_some_and(|values| values.as_mapping().is_none()) {
            return Err(FieldError::new(
                Path::new(["spec", "values"]),
                "expected a mapping",
            ));
        }
        if renderers.is_some_and(|renderers| renderers.items().is_empty()) {
            return Err(FieldError::new(
                Path::new(["spec", "postRenderers"]),
                "expected a list",
            ));
        }
        Ok((
            view.get("spec").cloned().unwrap_or_default(),
            draft.kept().cloned().collect(),
        ))
    }

    fn read_names(&mut self, spec: &Value, map: &ChartMap) {
        let text = |key| spec.text(key).filter(|text| !text.is_empty());
        let (own, target) = (self.resource.name(), text("targetNamespace"));
        self.name = text("releaseName").map_or_else(
            || target.map_or(own.to_owned(), |target| format!("{target}-{own}")),
            str::to_owned,
        );
        self.fullname = if self.name.contains(&map.chart) {
            self.name.clone()
        } else {
            format!("{}-{}", self.name, map.chart)
        };
        self.namespace = target.or(self.resource.namespace()).map(str::to_owned);
    }

    fn against_a_budget_beside(
        &self,
        spec: &Value,
        around: &Surroundings<'_, 'm>,
    ) -> Option<WriteBlocker> {
        let target = self
            .namespace
            .as_deref()
            .filter(|own| Some(*own) != self.resource.namespace());
        let is_remote = spec
            .get("kubeConfig")
            .is_some_and(|config| !config.is_blank());
        if is_remote {
            return Some(WriteBlocker::Misplaced);
        }
        let namespace = Reference::new("Namespace", None, target?);
        let is_made_by_helm = spec
            .at(["install", "createNamespace"])
            .is_some_and(is_truthy)
            && around.names.resolve(self.resource, namespace).is_empty();
        is_made_by_helm.then_some(WriteBlocker::NamespaceMissing)
    }

    fn renaming(&self, map: &ChartMap) -> Option<UntrustedReason> {
        let uses_release = map
            .workloads
            .iter()
            .any(|workload| workload.name.contains("{release}"));
        let renames = |field: &Field| {
            let is = |usual: &str| field.value.as_text() == Some(usual);
            let is_listed = map
                .renamed_by
                .iter()
                .any(|path| field.is_under(&path.keys().collect::<Vec<_>>()));
            is_truthy(&field.value)
                && match field
                    .path
                    .iter()
                    .map(String::as_str)
                    .collect::<Vec<_>>()
                    .as_slice()
                {
                    ["nameOverride"] => !is(&map.chart),
                    ["fullnameOverride"] => uses_release || !is(&self.fullname),
                    ["namespace" | "namespaceOverride"] => {
                        field.value.as_text() != self.namespace.as_deref()
                    }
                    [.., "nameOverride" | "fullnameOverride"] | ["selectorLabels", ..] => true,
                    _ => is_listed,
                }
        };
        let by_name = |cause: &str, remedy| {
            Some(UntrustedReason {
                cause: cause.to_owned(),
                remedy,
                field: Path::new(["metadata", "name"]),
            })
        };
        if let Some(field) = self.values.leaves().into_iter().find(renames) {
            let keys = ["spec", "values"]
                .into_iter()
                .chain(field.path.iter().map(String::as_str));
            Some(UntrustedReason {
                cause: format!(
                    "`{}` may change the names and selectors of its workloads",
                    field.path.join(".")
                ),
                remedy: "add the rest by hand, or drop the override",
                field: Path::new(keys),
            })
        } else if self.name.contains('$') || self.fullname.len() > LONGEST_NAME {
            by_name(
                "its release name is a variable, or so long that the chart may cut it",
                "set a short `releaseName`",
            )
        } else {
            None
        }
    }

    /// `None` unless it was looked into. Then it comes with the error, if it cannot be read.
    pub(crate) fn opened(&self) -> Option<(Resource<'m>, Option<&kustomize_krm::Error>)> {
        match &self.status {
            MapStatus::Unmapped(_) | MapStatus::Untrusted(_) => None,
            MapStatus::Unreadable(cause) => Some((self.resource, Some(cause))),
            MapStatus::Mapped | MapStatus::Renamed(_) | MapStatus::Rendered => {
                Some((self.resource, None))
            }
        }
    }

    /// Fills in `{release}` and `{fullname}`.
    pub(super) fn expand(&self, template: &str) -> String {
        template
            .replace("{release}", &self.name)
            .replace("{fullname}", &self.fullname)
    }

    pub(crate) fn singletons(&self) -> impl Iterator<Item = &'m str> {
        let names = self
            .resource
            .annotation(SINGLETONS)
            .unwrap_or_default()
            .split(',');
        names.map(str::trim).filter(|name| !name.is_empty())
    }

    /// Whether this value is the count of one of its workloads, or the floor of an autoscaler.
    pub(crate) fn is_count(&self, path: &ValuePath) -> bool {
        self.workloads.iter().any(|workload| {
            let mut floors = workload
                .map
                .autoscaler
                .iter()
                .map(|own| own.value.join("minReplicas"));
            workload.map.values.get(&ChartField::Replicas) == Some(path)
                || floors.any(|own| own == *path)
        })
    }
}

/// In a post-renderer, in any of the forms that Flux has had.
fn patches_in(renderer: &Value) -> Vec<(Patch, WriteBlocker)> {
    let list = |key| {
        renderer
            .at(["kustomize", key])
            .map(Value::items)
            .unwrap_or_default()
            .iter()
    };
    let with_text = |target: Option<&Value>, body: &Value| {
        let target = target.map(|target| ("target", target.clone()));
        Value::mapping([("patch", body.to_yaml().into())].into_iter().chain(target))
    };
    let merges = list("patchesStrategicMerge").map(|body| with_text(None, body));
    let operations = list("patchesJson6902")
        .filter_map(|item| Some(with_text(item.get("target"), item.get("patch")?)));
    list("patches")
        .cloned()
        .chain(merges)
        .chain(operations)
        .flat_map(|item| {
            let blocker = match item.text("patch") {
                Some(text) if text.starts_with(OUR_PATCH) => {
                    WriteBlocker::Unwritable("the post-renderer of an earlier run is kept".into())
                }
                _ => WriteBlocker::PostRendered,
            };
            let patches = Patch::read(&item).into_iter();
            patches.map(move |patch| (patch, blocker.clone()))
        })
        .collect()
}
