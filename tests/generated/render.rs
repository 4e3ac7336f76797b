//! What a build means, as facts that can be compared one by one.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

const GENERATED_FOR: &str = "ha-transform.dev/generated-for";

/// Annotations that only say how an object came about.
const BOOKKEEPING: [&str; 3] = [
    "ha-transform.dev/applied",
    GENERATED_FOR,
    "alpha.config.kubernetes.io/transformations",
];

/// An object, and the path of a field in it.
pub(crate) type Place = (String, String);

pub(crate) struct Render {
    pub(crate) text: String,
    pub(crate) objects: Vec<Value>,
    facts: BTreeMap<Place, Value>,
}

impl Render {
    pub(crate) fn new(text: String) -> Self {
        let objects = yaml_layouts::read(&text).into_iter();
        let mut render = Self {
            objects: objects
                .map(|it| serde_json::to_value(it).unwrap())
                .collect(),
            text,
            facts: BTreeMap::new(),
        };
        render.facts = render.gather_facts();
        render
    }

    pub(crate) fn at(&self, place: &Place) -> &Value {
        self.facts.get(place).unwrap_or(&Value::Null)
    }

    pub(crate) fn differences<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a Place> {
        let places = self.facts.keys().chain(other.facts.keys());
        places.filter(|it| self.at(it) != other.at(it)).collect()
    }

    /// Those that differ in `other`, in themselves or in their generated budget.
    pub(crate) fn workloads_changed_in(&self, other: &Self) -> BTreeSet<String> {
        let differences = self.differences(other);
        let is_changed = |id: &String| differences.iter().any(|(object, _)| object == id);
        self.workloads().map(id).filter(is_changed).collect()
    }

    pub(crate) fn workloads(&self) -> impl Iterator<Item = &Value> {
        let is_workload = |it: &&Value| it["kind"] == "Deployment" || it["kind"] == "StatefulSet";
        self.objects.iter().filter(is_workload)
    }

    /// The least number of pods: an autoscaler's floor, or else `replicas`.
    pub(crate) fn count(&self, workload_id: &str) -> Option<u64> {
        let workload = self.workloads().find(|it| id(it) == workload_id)?;
        let autoscaler = self.objects.iter().find(|it| {
            let target = &it["spec"]["scaleTargetRef"];
            same_namespace(it, workload)
                && target["kind"] == workload["kind"]
                && target["name"] == workload["metadata"]["name"]
        });
        let count = autoscaler.map_or(
            &workload["spec"]["replicas"],
            |it| &it["spec"]["minReplicas"],
        );
        Some(count.as_u64().unwrap_or(1))
    }

    /// How many budgets select the pods of each object.
    pub(crate) fn budget_counts(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for budget in self.objects.iter().filter(|it| is_budget(it)) {
            for owner in self.protected_by(budget) {
                *counts.entry(owner).or_default() += 1;
            }
        }
        counts
    }

    fn gather_facts(&self) -> BTreeMap<Place, Value> {
        let mut facts = BTreeMap::new();
        for object in &self.objects {
            let mut meaning = without_bookkeeping(object);
            self.resolve_selectors(&mut meaning, object);
            if !is_generated(object) {
                flatten(&id(object), "", &meaning, &mut facts);
                continue;
            }
            // A generated budget is known by the pods that it protects, whatever it is called.
            // One that protects none has only its name.
            let mut owners = self.protected_by(object);
            if owners.is_empty() {
                owners.push(format!("{} alone", id(object)));
            }
            for owner in owners {
                append(&mut facts, (owner, "budget".to_owned()), &meaning["spec"]);
            }
        }
        facts
    }

    /// Puts in place of each label selector the objects whose pods it selects.
    fn resolve_selectors(&self, value: &mut Value, object: &Value) {
        match value {
            Value::Object(fields) => {
                let shared_keys = fields
                    .get("matchLabelKeys")
                    .and_then(Value::as_array)
                    .cloned();
                for (key, field) in fields {
                    if key == "labelSelector" || (key == "selector" && is_budget(object)) {
                        let keys = shared_keys.as_deref().unwrap_or_default();
                        *field = json!(self.selected(field, keys, object));
                    } else {
                        self.resolve_selectors(field, object);
                    }
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.resolve_selectors(item, object);
                }
            }
            _ => {}
        }
    }

    fn protected_by(&self, budget: &Value) -> Vec<String> {
        self.selected(&budget["spec"]["selector"], &[], budget)
    }

    /// A pod must also have each of `shared_keys`, with the value that the holder's pods have.
    fn selected(&self, selector: &Value, shared_keys: &[Value], holder: &Value) -> Vec<String> {
        let own = pod_labels(holder).unwrap_or_default();
        let fits = |labels: Value| {
            let mut keys = shared_keys.iter().filter_map(Value::as_str);
            selects(selector, &labels) && keys.all(|key| labels[key] == own[key])
        };
        let is_selected =
            |it: &&Value| same_namespace(it, holder) && pod_labels(it).is_some_and(fits);
        let mut owners: Vec<_> = self.objects.iter().filter(is_selected).map(id).collect();
        owners.sort();
        owners
    }
}

pub(crate) fn id(object: &Value) -> String {
    id_of(&object["kind"], &object["metadata"])
}

pub(crate) fn id_of(kind: &Value, metadata: &Value) -> String {
    let [kind, namespace, name] =
        [kind, &metadata["namespace"], &metadata["name"]].map(|it| it.as_str().unwrap_or_default());
    format!("{kind} {namespace}/{name}")
}

pub(crate) fn is_generated(object: &Value) -> bool {
    is_budget(object) && object["metadata"]["annotations"][GENERATED_FOR].is_string()
}

pub(crate) fn without_bookkeeping(object: &Value) -> Value {
    let mut object = object.clone();
    if let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations") {
        annotations.retain(|key, _| !BOOKKEEPING.contains(&key.as_str()));
    }
    object
}

fn is_budget(object: &Value) -> bool {
    object["kind"] == "PodDisruptionBudget"
}

fn same_namespace(one: &Value, other: &Value) -> bool {
    one["metadata"]["namespace"] == other["metadata"]["namespace"]
}

/// The template's labels, and those that the controller adds.
fn pod_labels(object: &Value) -> Option<Value> {
    let added: &[&str] = match object["kind"].as_str()? {
        "Deployment" => &["pod-template-hash"],
        "StatefulSet" => &[
            "controller-revision-hash",
            "statefulset.kubernetes.io/pod-name",
        ],
        "Job" => &["job-name", "batch.kubernetes.io/job-name"],
        _ => return None,
    };
    let mut labels = object["spec"]["template"]["metadata"]["labels"].clone();
    for key in added {
        labels[key] = object["metadata"]["name"].clone();
    }
    Some(labels)
}

fn selects(selector: &Value, labels: &Value) -> bool {
    let mut pairs = selector["matchLabels"].as_object().into_iter().flatten();
    let mut expressions = selector["matchExpressions"]
        .as_array()
        .into_iter()
        .flatten();
    let holds = |expression: &Value| {
        let label = &labels[expression["key"].as_str().unwrap()];
        let values = expression["values"].as_array();
        let is_listed = values.is_some_and(|values| values.contains(label));
        match expression["operator"].as_str().unwrap() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => !label.is_null(),
            _ => label.is_null(),
        }
    };
    selector.is_object()
        && pairs.all(|(key, value)| labels[key] == *value)
        && expressions.all(holds)
}

/// One fact for each scalar. Nulls and empty collections mean nothing, and give none.
fn flatten(object: &str, path: &str, value: &Value, facts: &mut BTreeMap<Place, Value>) {
    match value {
        Value::Null => {}
        Value::Object(fields) => {
            for (key, field) in fields {
                flatten(object, &format!("{path}/{key}"), field, facts);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                // Spread is in no order, and half of a constraint is not a part of it.
                let term = item.get("podAffinityTerm").unwrap_or(item);
                match term["topologyKey"].as_str() {
                    Some(key) => append(facts, (object.to_owned(), format!("{path}@{key}")), item),
                    None => flatten(object, &format!("{path}/{index}"), item, facts),
                }
            }
        }
        scalar => {
            facts.insert((object.to_owned(), path.to_owned()), scalar.clone());
        }
    }
}

fn append(facts: &mut BTreeMap<Place, Value>, place: Place, item: &Value) {
    let items = facts.entry(place).or_insert_with(|| json!([]));
    let items = items.as_array_mut().unwrap();
    items.push(item.clone());
    items.sort_by_key(Value::to_string);
}
