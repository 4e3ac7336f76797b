//! The values that may set a field of a workload, by their names and shapes.

use kustomize_krm::Value;

use super::control::Control;
use super::renderer::Renderer;
use crate::kube::Limit;
use crate::policy::chart_map::{BudgetDefaults, ChartBudget, ChartField, ValuePath};
use crate::report::Part;
use crate::source::helm::{is_opaque, is_truthy, lay};

const SWITCHES: [&str; 3] = ["enabled", "create", "enable"];
const BUDGETS: [&str; 3] = ["podDisruptionBudget", "pdb", "disruptionBudget"];
/// A mapping with one of these describes a workload, a pod or a container.
const SIGNS_OF_A_POD: [&str; 8] = [
    "affinity",
    "containers",
    "image",
    "nodeSelector",
    "replicaCount",
    "replicas",
    "resources",
    "tolerations",
];
/// What the fields that are passed on whole have inside. Any other key there names a component.
const INSIDE_A_FIELD: [&str; 7] = [
    "nodeAffinity",
    "podAffinity",
    "podAntiAffinity",
    "postStart",
    "preStop",
    "rollingUpdate",
    "type",
];
const DEEPEST: usize = 8;

/// Which values are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::run) enum Sought {
    /// Those that the chart or the user has, and guesses under keys that the user has named.
    Stated,
    /// Those that the chart does not list, though its templates have their names.
    Guessed,
    /// Those that a map only reads.
    Read,
}

pub(super) fn is_count(key: &str) -> bool {
    let key = key.to_lowercase();
    ["replicas", "replicacount", "replicascount", "replica"]
        .iter()
        .any(|end| key.ends_with(end))
        || key == "autoscalemin"
}

/// Every value with its path, the nearest first, but for what lies in a part that is switched off.
pub(super) fn likely(values: &Value) -> Vec<(ValuePath, &Value)> {
    let (mut all, mut next) = (vec![(ValuePath::default(), values)], 0);
    while let Some((path, value)) = all.get(next).cloned() {
        let is_off = ["enabled", "enable"]
            .iter()
            .any(|own| value.get(own) == Some(&false.into()));
        // A key with a dot or a colon has no name in a record, and a global one reaches many workloads.
        let below = value
            .entries()
            .filter(|(key, _)| !key.contains(['.', ':']) && !key.is_empty() && *key != "global");
        if (next == 0 || !is_off) && path.keys().count() < DEEPEST {
            all.extend(below.map(|(key, own)| (path.join(key), own)));
        }
        next += 1;
    }
    all
}

/// The values of one release.
pub(super) struct Finder<'f> {
    renderer: &'f Renderer<'f>,
    all: Value,
    user: Value,
    defaults: Value,
    /// What lies under the store, and stays if the store has nothing there.
    lower: Value,
}

impl<'f> Finder<'f> {
    pub(super) fn new(renderer: &'f Renderer<'f>) -> Self {
        let (defaults, mut lower) = (renderer.defaults(), renderer.defaults());
        lay(&mut lower, &renderer.layers.below);
        Self {
            renderer,
            all: renderer.all_values(),
            user: renderer.user_values(),
            defaults,
            lower,
        }
    }

    pub(super) fn value(&self, path: &ValuePath) -> &Value {
        path.get(&self.all).unwrap_or(&Value::Null)
    }

    pub(super) fn is_unset(&self, path: &ValuePath) -> bool {
        path.get(&self.user).is_none()
    }

    /// Whether the user has set a value that the chart does not list. In a chart's own values only
    /// those for its subcharts count.
    pub(super) fn is_unlisted(&self, path: &ValuePath) -> bool {
        let is_for_a_subchart = || {
            path.keys()
                .next()
                .is_some_and(|own| self.defaults.get(own).is_some())
        };
        path.get(&self.user).is_some_and(is_truthy)
            && path.get(&self.defaults).is_none()
            && (!self.renderer.layers.is_store_the_defaults || is_for_a_subchart())
    }

    /// Counts come first.
    pub(super) fn controls(&self, sought: Sought) -> Vec<Control> {
        let all = likely(&self.all);
        let stated = all
            .iter()
            .flat_map(|(path, value)| self.of_value(path, value));
        let mut controls: Vec<_> = stated.collect();
        // What lies inside a value that is passed on whole would only overwrite it.
        let wholes = controls
            .iter()
            .filter(|own| matches!(own, Control::Field(..)))
            .map(Control::path);
        let wholes: Vec<_> = wholes.collect();
        let is_inside = |path: &ValuePath| wholes.iter().any(|own| path.parent().is_within(own));
        controls.retain(|own| !is_inside(&own.path()));

        let scopes = all.iter().filter(|(path, value)| {
            (path.keys().next().is_none()
                || SIGNS_OF_A_POD.iter().any(|own| value.get(own).is_some()))
                && value.get("enabled") != Some(&false.into())
        });
        let is_users = |path: &ValuePath| {
            path.get(&self.defaults).is_none() && !self.renderer.layers.is_store_the_defaults
        };
        let scopes = scopes.filter(|(path, _)| is_users(path) == (sought == Sought::Stated));
        let names = Mentioned::in_chart(self.renderer);
        let guesses = scopes.flat_map(|(path, value)| self.guesses(path, value, &names));
        let guesses: Vec<_> = guesses
            .filter(|own| controls.iter().all(|known| known.path() != own.path()))
            .collect();
        match sought {
            Sought::Stated => controls.extend(guesses),
            Sought::Guessed => {
                controls = guesses
                    .into_iter()
                    .chain(self.with_a_switch(&controls))
                    .collect();
            }
            Sought::Read => {}
        }
        controls
            .retain(|own| own.part().is_none() == (sought == Sought::Read) && self.may_try(own));
        controls.sort_by_key(Control::part);
        controls
    }

    /// A template or a variable of the user's is not to be written over.
    fn may_try(&self, control: &Control) -> bool {
        let (path, Some(part)) = (control.path(), control.part()) else {
            return true;
        };
        let is_theirs = |own: &Value| match control {
            Control::Field(..) => is_opaque(own, part) || own.to_yaml().contains("${"),
            _ => own
                .as_text()
                .is_some_and(|text| text.contains("${") || text.contains("{{")),
        };
        let is_blocked = path.get(&self.all).is_none()
            && path.is_set_in(&self.all)
            && !self.value(&path.parent()).is_blank();
        !is_blocked && (part == Part::Replicas || !path.get(&self.user).is_some_and(is_theirs))
    }

    fn of_value(&self, path: &ValuePath, value: &Value) -> Vec<Control> {
        let (name, parent) = (path.last().to_lowercase(), path.parent());
        let is_scalar = value.as_text().is_some() || *value == Value::Null;
        let is_mapping = value.as_mapping().is_some() || value.is_blank();
        let field = |field| vec![Control::Field(field, path.clone())];
        let whole = |field, inside: Option<&str>| {
            let each = by_component(path, value).into_iter();
            each.map(|own| Control::Field(field, inside.map_or(own.clone(), |key| own.join(key))))
                .collect()
        };
        let is_beside_a_pod = || {
            SIGNS_OF_A_POD
                .iter()
                .any(|own| self.value(&parent).get(own).is_some())
        };
        match name.as_str() {
            _ if is_scalar && (is_count(&name) || (name == "count" && is_beside_a_pod())) => {
                match value.as_text() {
                    // A count of none switches a component off.
                    Some("0" | "true" | "false") => Vec::new(),
                    _ if name.starts_with("max") || name.ends_with("maxreplicas") => Vec::new(),
                    _ if name.starts_with("min") || name.ends_with("min") => {
                        vec![Control::Floor(path.clone())]
                    }
                    _ => field(ChartField::Replicas),
                }
            }
            "terminationgraceperiodseconds" | "terminationgraceperiod" if is_scalar => {
                field(ChartField::GracePeriod)
            }
            "podantiaffinity" if is_mapping && parent.last() != "affinity" => {
                field(ChartField::AntiAffinity)
            }
            "affinity" if is_mapping => [
                ("podAntiAffinity", ChartField::AntiAffinity),
                ("nodeAffinity", ChartField::NodeAffinity),
            ]
            .into_iter()
            .flat_map(|(key, own)| whole(own, Some(key)))
            .collect(),
            _ if name.ends_with("rollingupdate") && is_mapping => vec![self.apart(&parent, path)],
            "nodeselector" if is_mapping => field(ChartField::NodeSelector),
            "podlabels" if is_mapping => field(ChartField::PodLabels),
            "tolerations" if !is_scalar || !is_truthy(value) => {
                whole(ChartField::Tolerations, None)
            }
            "extravolumes" | "volumes" | "additionalvolumes" if !is_scalar => {
                field(ChartField::Volumes)
            }
            _ if name.ends_with("topologyspreadconstraints")
                && (!is_scalar || !is_truthy(value)) =>
            {
                whole(ChartField::Spread, None)
            }
            _ if name.ends_with("strategy") && is_mapping => whole(ChartField::Strategy, None),
            _ if (name.ends_with("lifecycle") || name.ends_with("lifecyclehooks"))
                && is_mapping =>
            {
                whole(ChartField::Lifecycle, None)
            }
            _ if is_scalar && name.ends_with("maxsurge") && parent.last() != "rollingUpdate" => {
                let unavailable = parent.join(&path.last().replace("Surge", "Unavailable"));
                vec![Control::Apart {
                    kind: self.kind_of_strategy(&parent),
                    surge: path.clone(),
                    unavailable,
                }]
            }
            _ if is_mapping
                && BUDGETS
                    .iter()
                    .any(|own| name.ends_with(&own.to_lowercase())) =>
            {
                let has_own_keys = SWITCHES
                    .iter()
                    .chain(&Limit::KEYS)
                    .any(|own| value.get(own).is_some());
                let each = if has_own_keys {
                    vec![path.clone()]
                } else {
                    by_component(path, value)
                };
                let switch = |own: &ValuePath| {
                    SWITCHES
                        .into_iter()
                        .find(|key| self.value(own).get(key).is_some())
                };
                each.iter()
                    .map(|own| self.budget(own, switch(own)))
                    .collect()
            }
            // Its limits lie among a workload's other values.
            "minavailable" if is_beside_a_pod() => vec![self.budget(&parent, None)],
            _ => Vec::new(),
        }
    }

    fn kind_of_strategy(&self, scope: &ValuePath) -> Option<ValuePath> {
        let mut entries = self.value(scope).entries();
        let is_it = |own: &Value| matches!(own.as_text(), Some("RollingUpdate" | "Recreate"));
        entries
            .find(|(_, own)| is_it(own))
            .map(|(key, _)| scope.join(key))
    }

    fn apart(&self, scope: &ValuePath, amounts: &ValuePath) -> Control {
        let is_short =
            self.value(amounts).get("maxSurge").is_none() && self.renderer.chart.mentions(".surge");
        let keys = if is_short {
            ["surge", "unavailable"]
        } else {
            ["maxSurge", "maxUnavailable"]
        };
        let [surge, unavailable] = keys.map(|key| amounts.join(key));
        let kind = self
            .kind_of_strategy(scope)
            .or(is_short.then(|| scope.join("strategy")));
        Control::Apart {
            kind,
            surge,
            unavailable,
        }
    }

    fn budget(&self, path: &ValuePath, switch: Option<&str>) -> Control {
        let default = |key| {
            path.join(key)
                .get(&self.lower)
                .filter(|own| is_truthy(own))?
                .read()
                .ok()
        };
        let default = BudgetDefaults {
            max_unavailable: default("maxUnavailable"),
            min_available: default("minAvailable"),
            enabled: false,
        };
        Control::Budget(ChartBudget {
            value: Some(path.clone()),
            switch: switch.map(str::to_owned),
            // Null is Helm's own way to drop a default, but kustomize may drop the null instead.
            unset: (default != BudgetDefaults::default()).then(|| "".into()),
            default,
            takes: Limit::KEYS
                .into_iter()
                .chain([ChartBudget::UNHEALTHY])
                .map(str::to_owned)
                .collect(),
            ..ChartBudget::default()
        })
    }

    /// A chart may list its budget as `{}`, and show its switch only in a comment.
    fn with_a_switch(&self, stated: &[Control]) -> Vec<Control> {
        let budgets = stated
            .iter()
            .filter(|own| matches!(own, Control::Budget(_)))
            .map(Control::path);
        let blank = budgets.filter(|own| self.value(own).is_blank());
        blank
            .map(|own| self.budget(&own, Some("enabled")))
            .collect()
    }

    /// What a mapping that describes a pod may take besides what it has.
    fn guesses(&self, scope: &ValuePath, value: &Value, names: &Mentioned) -> Vec<Control> {
        let pod = match value.get("containers").and_then(Value::as_mapping) {
            Some(_) if names.has(".pod") => scope.join("pod"),
            _ => scope.clone(),
        };
        let lacks = |keys: &[&str]| keys.iter().all(|own| value.get(own).is_none());
        let guess = |place: &ValuePath, key: &'static str, field| {
            names
                .has(key)
                .then(|| Control::Field(field, place.join(key)))
        };
        let mut all = Vec::from_iter(
            guess(scope, "lifecycle", ChartField::Lifecycle)
                .filter(|_| lacks(&["lifecycleHooks", "containers"])),
        );
        if ["containers", "initContainers"].contains(&scope.parent().last()) {
            return all;
        }
        let counts = ["replicas", "replicaCount"]
            .into_iter()
            .filter(|_| lacks(&["replicas", "replicaCount"]));
        all.extend(counts.filter_map(|key| guess(scope, key, ChartField::Replicas)));
        all.extend(guess(&pod, "topologySpreadConstraints", ChartField::Spread));
        all.extend(guess(&pod, "tolerations", ChartField::Tolerations));
        all.extend(guess(
            &pod,
            "terminationGracePeriodSeconds",
            ChartField::GracePeriod,
        ));
        all.extend(names.has("affinity").then(|| {
            Control::Field(
                ChartField::AntiAffinity,
                pod.join("affinity").join("podAntiAffinity"),
            )
        }));
        if names.has(".surge") {
            all.push(self.apart(scope, &scope.join("rollingUpdate")));
        } else if lacks(&["strategy", "updateStrategy", "deploymentStrategy"]) {
            let keys = ["strategy", "updateStrategy", "deploymentStrategy"].into_iter();
            all.extend(keys.filter_map(|key| guess(scope, key, ChartField::Strategy)));
        }
        let budget = BUDGETS
            .into_iter()
            .find(|own| names.has(own) && lacks(&BUDGETS));
        let switch = budget
            .filter(|own| self.renderer.chart.mentions(&format!("{own}.enabled")))
            .map(|_| "enabled");
        all.extend(budget.map(|key| self.budget(&scope.join(key), switch)));
        all
    }
}

/// The value itself, or else each of the components that it is given for.
fn by_component(path: &ValuePath, value: &Value) -> Vec<ValuePath> {
    let is_component = |(key, own): (&str, &Value)| {
        !INSIDE_A_FIELD.contains(&key) && !key.contains(['.', ':']) && own.as_text().is_none()
    };
    if value.entries().next().is_some() && value.entries().all(is_component) {
        return value.entries().map(|(key, _)| path.join(key)).collect();
    }
    vec![path.clone()]
}

/// The usual names of values that a chart's templates read.
struct Mentioned(Vec<&'static str>);

impl Mentioned {
    fn in_chart(renderer: &Renderer<'_>) -> Self {
        let names = [
            "replicas",
            "replicaCount",
            "topologySpreadConstraints",
            "terminationGracePeriodSeconds",
            "tolerations",
            "affinity",
            "lifecycle",
            "strategy",
            "updateStrategy",
            "deploymentStrategy",
        ];
        let is_read = |name: &&str| {
            renderer.chart.mentions(&format!(".{name}"))
                || renderer.chart.mentions(&format!("\"{name}\""))
        };
        let of_values = names.into_iter().chain(BUDGETS).filter(is_read);
        Self(
            of_values
                .chain(
                    [".pod", ".surge"]
                        .into_iter()
                        .filter(|own| renderer.chart.mentions(own)),
                )
                .collect(),
        )
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains(&name)
    }
}
