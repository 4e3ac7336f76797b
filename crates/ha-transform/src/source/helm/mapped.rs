//! A release whose chart is not at hand, and how far the chart's map can be trusted.

use gitops_render::Unavailable;
use kustomize_krm::{FieldError, Manifests, Path, Source, Value};

use super::blockers::blockers;
use super::dead_values::dead_counts;
use super::hold_reasons::hold_reasons;
use super::reference::Choice;
use super::release::{Release, Status, Surroundings, UntrustedReason};
use super::store::Store;
use super::synthetic_manifest;
use super::values::{Values, is_truthy};
use super::workload::{ChartWorkload, Hints};
use crate::policy::chart_map::{ChartField, ChartMap, WorkloadMap};
use crate::record::{OUR_PATCH, Recorded};
use crate::source::WriteBlocker;
use crate::source::patch::{Field, Patch};

/// Charts cut longer names short, each in its own way.
const LONGEST_NAME: usize = 50;

/// What a map's `{release}` and `{fullname}` stand for.
pub(super) struct Names {
    release: String,
    fullname: String,
}

impl Names {
    pub(super) fn new(release: &str, chart: &str) -> Self {
        let suffix = if release.contains(chart) {
            String::new()
        } else {
            format!("-{chart}")
        };
        Self {
            release: release.to_owned(),
            fullname: format!("{release}{suffix}"),
        }
    }

    pub(super) fn expand(&self, template: &str) -> String {
        template
            .replace("{release}", &self.release)
            .replace("{fullname}", &self.fullname)
    }
}

impl<'m> Release<'m> {
    /// `unavailable` is why the chart was not found, if it was looked for.
    pub(super) fn apply_map(
        &mut self,
        around: &Surroundings<'_, 'm>,
        unavailable: Option<&Unavailable>,
    ) -> Result<Status, FieldError> {
        let (policy, chart) = (&around.scope.policy, &self.installation.chart);
        let untrusted = |cause, remedy, key| {
            let field = Path::new(["spec", key]);
            Ok(Status::Untrusted(UntrustedReason {
                cause,
                remedy,
                field,
            }))
        };
        let map = match self.choose_map(around) {
            Choice::Map(map) => map,
            Choice::None => {
                self.installation.chart.note_namesake(around.own_maps);
                return Ok(Status::Unmapped(unavailable.cloned()));
            }
            // The record alone says how to take back what an earlier run wrote.
            Choice::OtherVersions { nearest, .. }
                if self.has_record() && policy.skips(self.resource) =>
            {
                nearest
            }
            Choice::OtherVersions { fitting, .. } => {
                let cause = format!(
                    "it installs version `{}`, and the map of {chart} was tried on {fitting}",
                    chart.version
                );
                let remedy = if self.has_record() {
                    "give the chart with `--fetch` or `--charts`, or declare the release `skip` to \
                     take back what an earlier run wrote"
                } else {
                    "give the chart with `--fetch` or `--charts`, or make a map of this version with \
                     `ha-transform chart-map`"
                };
                return untrusted(cause, remedy, "chart");
            }
        };
        if let Some(holder) = &self.installation.layers.unseen {
            let remedy = "pipe in a build that has its ConfigMaps, and give each secret value a `targetPath`";
            return untrusted(
                format!("it takes values from {holder}"),
                remedy,
                "valuesFrom",
            );
        }
        self.dead_values = dead_counts(map, &self.values);
        self.patches = self
            .stated
            .post_renderers
            .iter()
            .flat_map(patches_in)
            .collect();
        let names = Names::new(self.name(), &map.chart);
        let status = self
            .renaming(map, &names)
            .map_or(Status::Mapped, Status::Renamed);
        self.add_synthetic_manifests(map, &names, &status, around)?;
        Ok(status)
    }

    pub(super) fn choose_map<'a>(&self, around: &Surroundings<'a, 'm>) -> Choice<'a> {
        if !self.installation.may_be_mapped() {
            return Choice::None;
        }
        self.installation
            .chart
            .choose(around.own_maps, &around.scope.policy)
    }

    /// What a map says about the role of one of its workloads.
    pub(super) fn hints(
        &self,
        map: &WorkloadMap,
        chart: &ChartMap,
        around: &Surroundings<'_, 'm>,
    ) -> Result<Hints, FieldError> {
        let authored = self.stated_with(Recorded::SET_ASIDE)?.values;
        let authored = Values::new(self.installation.layers.merged(&authored));
        Ok(Hints {
            role: map.role,
            because: map.because.clone(),
            hold_reasons: hold_reasons(map, &chart.workloads, &authored, &around.scope.policy),
        })
    }

    /// Gives it a synthetic manifest for each workload that its values do not switch off.
    fn add_synthetic_manifests(
        &mut self,
        chart: &ChartMap,
        names: &Names,
        status: &Status,
        around: &Surroundings<'_, 'm>,
    ) -> Result<(), FieldError> {
        let no_patch = match (status, &self.installation.store) {
            (Status::Renamed(reason), _) => Some(WriteBlocker::Unwritable(reason.cause.clone())),
            (_, Store::Release) => None,
            _ => Some(WriteBlocker::no_value()),
        };
        let mut documents = Vec::new();
        for map in &chart.workloads {
            let mut conditions = map.when.iter();
            if conditions.any(|own| self.values.meet(own, &around.scope.policy) == Some(false)) {
                continue;
            }
            let (name, first) = (names.expand(&map.name), documents.len());
            documents.extend(
                synthetic_manifest::objects(self, names, map, &name).map(|own| own.to_yaml()),
            );
            let has_count =
                map.values.contains_key(&ChartField::Replicas) || map.autoscaler.is_some();
            let workload = ChartWorkload {
                hints: self.hints(map, chart, around)?,
                blockers: blockers(map, self, status, no_patch.as_ref()),
                fixed_count: (!has_count)
                    .then(|| "its chart's map has no value for its count".into()),
                is_patchable: no_patch.is_none(),
                positions: (first..documents.len()).collect(),
                ..ChartWorkload::new(name, map, self)
            };
            self.workloads.push(workload);
        }
        let manifests = Manifests::parse([Source::new(documents.join("\n---\n"))]);
        self.manifests = Some(
            manifests
                .map_err(|error| FieldError::new(Path::new(["spec", "values"]), error.message))?,
        );
        Ok(())
    }

    fn renaming(&self, map: &ChartMap, names: &Names) -> Option<UntrustedReason> {
        let uses_release = map
            .workloads
            .iter()
            .any(|own| own.name.contains("{release}"));
        let renames = |field: &Field| {
            let is = |usual: &str| field.value.as_text() == Some(usual);
            let is_listed = (map.renamed_by.iter())
                .any(|path| field.is_under(&path.keys().collect::<Vec<_>>()));
            let keys: Vec<_> = field.path.iter().map(String::as_str).collect();
            is_truthy(&field.value)
                && match keys[..] {
                    ["nameOverride"] => !is(&map.chart),
                    ["fullnameOverride"] => uses_release || !is(&names.fullname),
                    ["namespace" | "namespaceOverride"] => {
                        field.value.as_text() != self.installation.namespace.as_deref()
                    }
                    [.., "nameOverride" | "fullnameOverride"] | ["selectorLabels", ..] => true,
                    _ => is_listed,
                }
        };
        if let Some(field) = self.values.leaves().into_iter().find(renames) {
            let value = field.path.join(".");
            return Some(UntrustedReason {
                cause: format!("`{value}` may change the names and selectors of its workloads"),
                remedy: "give the chart with `--fetch` or `--charts`, add the rest by hand, or drop the override",
                field: self.place_of(Some(&value.into())).field,
            });
        }
        let is_unsure = !self.installation.is_name_known();
        (is_unsure || names.fullname.len() > LONGEST_NAME).then(|| UntrustedReason {
            cause: "its release name is a variable, or so long that the chart may cut it".into(),
            remedy: "set a short `releaseName`",
            field: Path::new(["metadata", "name"]),
        })
    }
}

/// In a post-renderer, in any of the forms that Flux has had.
pub(super) fn patches_in(renderer: &Value) -> Vec<(Patch, WriteBlocker)> {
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
    let items = list("patches").cloned().chain(merges).chain(operations);
    let patches = items.flat_map(|item| {
        let blocker = match item.text("patch") {
            Some(text) if text.starts_with(OUR_PATCH) => {
                WriteBlocker::Unwritable("the post-renderer of an earlier run is kept".into())
            }
            _ => WriteBlocker::PostRendered,
        };
        let patches = Patch::read(&item).into_iter();
        patches.map(move |patch| (patch, blocker.clone()))
    });
    patches.collect()
}
