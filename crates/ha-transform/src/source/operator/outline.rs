//! One workload of a custom resource: its map with the cases that apply, and what that finds.

use std::collections::{BTreeMap, HashSet};

use kustomize_krm::{FieldError, Path, Value};

use super::claims::{self, Claim};
use super::definition;
use super::reader::{Reader, Site};
use super::types::checked;
use crate::kube::{Count, Labels, Selector};
use crate::policy::GENERATED_FOR;
use crate::policy::resource_map::{
    Field, FieldPath, ITEM, Lookup, Makes, ResourceMap, SecondCopy, Segment, WorkloadMap, Writable,
};
use crate::record::ManagedField;
use crate::report::Part;

/// Ends a label's value whose rest cannot be known.
const ANY: char = '*';

#[derive(Default)]
pub(crate) struct Outline {
    pub(crate) name: Option<String>,
    pub(crate) map: WorkloadMap,
    /// The fields that are stated, or have a default.
    pub(super) values: BTreeMap<Field, Value>,
    pub(super) sites: BTreeMap<Field, Site>,
    /// Where it is described.
    pub(super) home: Path,
    pub(super) selector: Selector,
    /// With those of the selector.
    pub(super) labels: Labels,
    /// The labels whose values cannot be known, each with how those start.
    pub(super) open_labels: Labels,
    pub(super) peers: Option<Selector>,
    /// The selector of the operator's budget, if that is for more than this workload.
    pub(super) budget_selector: Option<Selector>,
    pub(super) budget_names: Vec<String>,
    pub(crate) claims: Vec<Claim>,
    pub(crate) required: Vec<(FieldPath, Value)>,
    /// What its map would write, and its definition has no field for.
    pub(super) undefined: Vec<Writable>,
}

impl Outline {
    pub(super) fn all(map: &ResourceMap, reader: &Reader<'_>) -> Result<Vec<Self>, FieldError> {
        let mut all = Vec::new();
        for workload in &map.workloads {
            for (name, reader) in instances(workload, reader)? {
                if reader.meets(&workload.when)? {
                    all.push(Self::read(name, workload, &reader)?);
                }
            }
        }
        Ok(all)
    }

    /// Runs no pods and has no fields, so that its plan takes back whatever was written.
    pub(super) fn retired() -> Self {
        let labels = Labels::from_iter([(GENERATED_FOR.to_owned(), "nothing".to_owned())]);
        Self {
            values: [(Field::Replicas, 0.into())].into(),
            selector: Selector::of_labels(labels.clone()),
            labels,
            ..Self::default()
        }
    }

    fn read(
        name: Option<String>,
        whole: &WorkloadMap,
        reader: &Reader<'_>,
    ) -> Result<Self, FieldError> {
        let mut map = WorkloadMap {
            cases: Vec::new(),
            ..whole.clone()
        };
        for case in &whole.cases {
            if reader.meets(&case.when)? {
                map = map.under(case);
            }
        }
        let (mut values, mut sites) = (map.defaults.clone(), BTreeMap::new());
        for (&field, lookup) in &map.fields {
            let found = reader.find(lookup)?;
            values.extend(checked(field, &found)?.map(|value| (field, value)));
            sites.insert(field, found.site);
        }
        let selector = match values.get(&Field::Selector).filter(|own| !own.is_blank()) {
            Some(stated) => stated.read()?,
            None => Selector::of_labels(reader.labels(&map.selector)?),
        };
        // A stated selector is for labels that the resource states too.
        let mut own_labels = reader.labels(&map.selector)?;
        own_labels.retain(|key, value| {
            selector
                .match_labels
                .get(key)
                .is_none_or(|own| own == value)
        });
        // A label whose value the resource leaves out is not there.
        let labels = map.labels.iter();
        let labels = labels.filter_map(|(key, own)| Some((key.clone(), reader.text(own).ok()?)));
        let (mut open, known): (Labels, Labels) =
            labels.partition(|(_, value)| value.ends_with(ANY));
        open.retain(|key, start| start.pop().is_some() && !own_labels.contains_key(key));
        let some_labels = |own: Labels| (!own.is_empty()).then(|| Selector::of_labels(own));
        let shared = map.budget.as_ref().map(|own| reader.labels(&own.selector));
        let mut required = Vec::new();
        for (at, value) in &map.requires {
            let site = reader.find(at)?.site;
            required.extend(site.is_writable.then(|| (site.way, value.clone())));
        }
        let budget_names = map
            .budget_names
            .iter()
            .flatten()
            .map(|own| reader.text(own));
        Ok(Self {
            home: match (&map.each, sites.get(&Field::Replicas)) {
                (Some(_), _) => reader.find(&Lookup::of_keys(&[ITEM]))?.site.path,
                (None, Some(count)) if name.is_some() => count.path.clone(),
                (None, _) => Path::default(),
            },
            labels: known.into_iter().chain(own_labels).collect(),
            open_labels: open,
            peers: some_labels(reader.labels(&map.peers)?),
            budget_selector: shared.transpose()?.and_then(some_labels),
            claims: claims::read(map.claims.as_deref().unwrap_or_default(), reader)?,
            required,
            budget_names: budget_names.collect::<Result<_, _>>()?,
            undefined: Vec::new(),
            name,
            values,
            sites,
            selector,
            map,
        })
    }

    /// `None` if it is to be judged by its pod template.
    pub(crate) fn copy(&self) -> Option<SecondCopy> {
        let unseen = (!self.has_template()).then_some(SecondCopy::Unknown);
        self.map.copy.or(unseen)
    }

    /// Whether only a declaration that is plainly for this resource may change its count.
    pub(crate) fn is_guarded(&self) -> bool {
        self.copy().is_some_and(|own| !own.is_harmless())
    }

    pub(super) fn has_template(&self) -> bool {
        self.map.fields.contains_key(&Field::Template)
    }

    /// Whether its selector leaves out the pods of other resources of its kind.
    pub(crate) fn has_own_selector(&self) -> bool {
        self.values.contains_key(&Field::Selector)
            || self.map.selector.values().any(|own| !own.fields.is_empty())
    }

    pub(super) fn has_autoscaler(&self) -> bool {
        self.values.contains_key(&Field::MaxReplicas)
    }

    fn count_field(&self) -> Field {
        if self.has_autoscaler() {
            Field::MinReplicas
        } else {
            Field::Replicas
        }
    }

    /// The fewest pods that it runs.
    pub(crate) fn count(&self) -> Option<Count> {
        let stated = self.values.get(&self.count_field());
        stated.map_or(Some(Count::Fixed(1)), |own| own.read().ok())
    }

    /// Where that is set.
    pub(crate) fn count_path(&self) -> Path {
        let site = self.sites.get(&self.count_field());
        site.map_or(&self.home, |own| &own.path).clone()
    }

    /// The innermost field that holds what a manifest has under `keys`, and the way there.
    fn way_to(&self, keys: &[&str]) -> Option<FieldPath> {
        let holding = self.sites.iter().filter_map(|(field, site)| {
            let own = field.keys();
            // The budget is a resource of its own.
            let is_apart = *field == Field::Budget && own != keys;
            Some((keys.strip_prefix(&own[..]).filter(|_| !is_apart)?, site))
        });
        let (rest, site) = holding.min_by_key(|(rest, _)| rest.len())?;
        site.is_writable
            .then(|| site.way.join(&FieldPath::of_keys(rest)))
    }

    /// Where the resource keeps a field of its manifest.
    pub(crate) fn relocate(&self, field: ManagedField) -> Option<ManagedField> {
        let way = self.way_to(field.anchor())?;
        Some(field.at(way))
    }

    /// Whether a field of the resource's record is one of this workload's.
    pub(crate) fn has(&self, recorded: &ManagedField) -> bool {
        self.relocate(recorded.in_manifest().clone()).as_ref() == Some(recorded)
    }

    /// Whether it would be given this field of the record now.
    pub(super) fn still_takes(&self, recorded: &ManagedField) -> bool {
        let what = match (recorded.in_manifest(), recorded.part()) {
            (ManagedField::AntiAffinity(..), _) => Writable::AntiAffinity,
            (_, Some(Part::Spread)) => Writable::Constraints,
            (_, Some(Part::Replicas)) => Writable::Replicas,
            (_, Some(Part::Rollout)) => Writable::Rollout,
            (_, Some(Part::Budget)) => Writable::Budget,
            (_, Some(Part::Shutdown)) => Writable::Shutdown,
            (_, Some(Part::Failover)) => Writable::Failover,
            (_, None) => return true,
        };
        self.is_counted() && self.has(recorded) && self.can_write(what)
    }

    pub(super) fn is_counted(&self) -> bool {
        self.map.makes != Some(Makes::DaemonSet)
    }

    pub(super) fn can_write(&self, what: Writable) -> bool {
        !self.undefined.contains(&what) && self.way_for(what).is_some()
    }

    fn way_for(&self, what: Writable) -> Option<FieldPath> {
        self.map.writes.as_ref()?.get(&what)?;
        let field = match what {
            Writable::Replicas if self.copy() == Some(SecondCopy::Voter) => return None,
            Writable::Replicas => self.count_field(),
            Writable::Constraints => Field::TopologySpreadConstraints,
            Writable::AntiAffinity => Field::PodAntiAffinity,
            Writable::Rollout => Field::Strategy,
            Writable::Budget => Field::Budget,
            Writable::Shutdown if self.has_template() => Field::Pod,
            Writable::Shutdown => return None,
            Writable::Failover => Field::Tolerations,
        };
        self.way_to(&field.keys())
    }

    /// Gives up what this schema of its resource would prune.
    pub(super) fn keep_to(&mut self, schema: &Value) {
        let by_revision = self.map.makes == Some(Makes::Deployment);
        // The youngest field that is written there.
        let innermost = |what| match what {
            Writable::Constraints if by_revision => "[0].matchLabelKeys",
            Writable::AntiAffinity if by_revision => {
                "requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys"
            }
            Writable::Budget => "maxUnavailable",
            Writable::Failover => "[0].tolerationSeconds",
            Writable::Shutdown => "containers[0].lifecycle.preStop.sleep",
            _ => "",
        };
        let is_pruned = |what: &Writable| {
            let rest = innermost(*what).parse().unwrap_or_default();
            self.way_for(*what)
                .is_some_and(|way| !definition::allows(schema, &way.join(&rest)))
        };
        self.undefined = self
            .map
            .writes
            .iter()
            .flatten()
            .copied()
            .filter(is_pruned)
            .collect();
    }
}

/// The workload's name and its reader, once or for each item of its list.
fn instances<'v>(
    workload: &WorkloadMap,
    reader: &Reader<'v>,
) -> Result<Vec<(Option<String>, Reader<'v>)>, FieldError> {
    #[derive(serde::Deserialize)]
    struct Item {
        name: Option<String>,
    }
    let Some(each) = &workload.each else {
        return Ok(vec![(workload.name.clone(), reader.clone())]);
    };
    let (list, mut names) = (reader.find(each)?, HashSet::new());
    let items = list.read::<Vec<Item>>()?.into_iter().flatten().enumerate();
    items
        .map(|(index, Item { name })| {
            // One that is known only by its position is not written to.
            let item = name.clone().map_or(Segment::Index(index), Segment::Named);
            let name = name.unwrap_or_else(|| index.to_string());
            if name.is_empty() || name.contains([']', '/']) || !names.insert(name.clone()) {
                let path = Path::default().index(index).key("name");
                return Err(list.site.fault(FieldError::new(
                    path,
                    "each item needs a plain name of its own",
                )));
            }
            Ok((Some(name), reader.at(&list.site, Some(item))))
        })
        .collect()
}
