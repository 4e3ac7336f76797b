//! Rendering one release with other values than it has.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, OnceLock};

use gitops_render::{Chart, PostRenderer, Request, Schema};
use kustomize_krm::{Manifests, Value};
use regex::Regex;

use super::candidates::is_count;
use super::render::{Id, Render, differences};
use crate::kube::Variable;
use crate::policy::Policy;
use crate::policy::chart_map::ValuePath;
use crate::source::helm::{Layers, Stated, lay};

/// Values that are set over all of a release's own.
pub(in crate::run) type Changes = Vec<(ValuePath, Value)>;

/// For a count that nothing settles. Charts show their budgets and elections from there on.
pub(super) const SEVERAL: u32 = 2;

pub(in crate::run) struct Renderer<'p> {
    pub(in crate::run) chart: Arc<dyn Chart>,
    policy: &'p Policy,
    /// Without the values.
    pub(super) request: Request,
    pub(super) layers: Layers,
    /// What the release's store holds.
    pub(in crate::run) stated: Stated,
    /// By object, the fields that differ between two renders of the same values.
    noise: OnceLock<BTreeMap<Id, BTreeSet<String>>>,
}

impl<'p> Renderer<'p> {
    pub(in crate::run) fn new(
        chart: Arc<dyn Chart>,
        policy: &'p Policy,
        request: Request,
        layers: Layers,
        stated: Stated,
    ) -> Self {
        Self {
            chart,
            policy,
            request,
            layers,
            stated,
            noise: OnceLock::new(),
        }
    }

    /// As its author wrote it. A chart may insist on an API that another chart installs, which the
    /// cluster is then taken to have.
    pub(in crate::run) fn render_first(&mut self, schema: Schema) -> Result<Render, String> {
        static API: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"[a-z0-9.-]+\.[a-z]+/v\d\w*(/[A-Z]\w+)?").ok());
        let first = self.render(&[], schema);
        let named = first
            .as_ref()
            .err()
            .and_then(|message| API.as_ref()?.find(message));
        let Some(api) = named
            .map(|own| own.as_str().to_owned())
            .filter(|own| self.chart.mentions(own))
        else {
            return first;
        };
        self.request.api_versions.push(api);
        self.render(&[], schema)
    }

    pub(in crate::run) fn render(
        &self,
        changes: &[(ValuePath, Value)],
        schema: Schema,
    ) -> Result<Render, String> {
        self.render_stated(&self.stated, changes, schema)
    }

    pub(super) fn render_stated(
        &self,
        stated: &Stated,
        changes: &[(ValuePath, Value)],
        schema: Schema,
    ) -> Result<Render, String> {
        self.run(&self.request(stated, changes, schema))
    }

    fn run(&self, request: &Request) -> Result<Render, String> {
        Render::parse(&self.chart.render(request)?, &request.namespace)
    }

    fn request(&self, stated: &Stated, changes: &[(ValuePath, Value)], schema: Schema) -> Request {
        let (mut request, layers) = (self.request.clone(), &self.layers);
        request.defaults = (layers.is_store_the_defaults.then_some(&stated.values))
            .or(layers.defaults.as_ref())
            .cloned();
        let mut values = layers.for_helm(&stated.values);
        for (path, value) in changes {
            values.set(path.keys(), value.clone());
        }
        self.resolve("", &mut values);
        request.values = values;
        let is_changed = |name: &str| {
            changes
                .iter()
                .any(|(path, _)| ValuePath::from(name.to_owned()).is_within(path))
        };
        request.parameters = layers
            .parameters
            .iter()
            .filter(|own| !is_changed(&own.name))
            .cloned()
            .collect();
        let steps = stated
            .post_renderers
            .iter()
            .filter_map(|own| own.get("kustomize"));
        request
            .post_renderers
            .extend(steps.cloned().map(PostRenderer::Kustomize));
        if schema == Schema::Skipped {
            request.schema = schema;
        }
        request
    }

    /// Gives each value that is a variable what Flux would put there, as far as that is known.
    fn resolve(&self, key: &str, value: &mut Value) {
        match value {
            Value::String(text)
                if Variable::parse(text).is_some() && text.matches("${").count() == 1 =>
            {
                match self.policy.value_of(text) {
                    Some(known) => *value = Value::plain(known),
                    None if is_count(key) => *value = SEVERAL.into(),
                    None => {}
                }
            }
            Value::Mapping(fields) => fields.retain(|key, own| {
                self.resolve(key, own);
                true
            }),
            Value::Sequence(items) => items.iter_mut().for_each(|own| self.resolve(key, own)),
            _ => {}
        }
    }

    /// All that the user has set.
    pub(super) fn user_values(&self) -> Value {
        self.layers.merged(&self.stated.values)
    }

    /// The chart's own values that lie under the user's.
    pub(in crate::run) fn defaults(&self) -> Value {
        let mut defaults = self.chart.defaults_of_subcharts().clone();
        if !self.layers.is_store_the_defaults {
            lay(
                &mut defaults,
                self.layers
                    .defaults
                    .as_ref()
                    .unwrap_or(self.chart.defaults()),
            );
        }
        defaults
    }

    /// The values that the templates see.
    pub(super) fn all_values(&self) -> Value {
        let mut all = self.defaults();
        lay(&mut all, &self.user_values());
        all
    }

    /// The user's values that are still variables when the chart gets them.
    pub(super) fn unresolved(&self) -> Vec<ValuePath> {
        fn add(path: &ValuePath, value: &Value, all: &mut Vec<ValuePath>) {
            all.extend(
                value
                    .as_text()
                    .and_then(Variable::parse)
                    .map(|_| path.clone()),
            );
            value
                .entries()
                .for_each(|(key, own)| add(&path.join(key), own, all));
        }
        let mut all = Vec::new();
        add(
            &ValuePath::default(),
            &self.request(&self.stated, &[], Schema::Skipped).values,
            &mut all,
        );
        all
    }

    /// Whether two renders of an object differ in more than what the chart makes at random.
    pub(super) fn differ(
        &self,
        id: &Id,
        [a, b]: [&Value; 2],
        is_of_note: impl Fn(&str) -> bool,
    ) -> bool {
        let mut ways = differences(a, b).into_iter().filter(|own| is_of_note(own));
        ways.any(|way| {
            self.noise()
                .get(id)
                .is_none_or(|noise| !noise.contains(&way))
        })
    }

    fn noise(&self) -> &BTreeMap<Id, BTreeSet<String>> {
        self.noise.get_or_init(|| {
            let mut request = self.request(&self.stated, &[], Schema::Checked);
            let first = self.run(&request).unwrap_or_default();
            request.attempt += 1;
            let second = self.run(&request).unwrap_or_default();
            let noise = |object| {
                let id = Id::of(object);
                let ways = differences(object, second.get(&id)?);
                Some((id, ways))
            };
            first.objects.iter().filter_map(noise).collect()
        })
    }
}

/// The custom APIs that the input shows its cluster to have, by version, each with its kinds.
pub(super) fn served_apis<'m>(manifests: &'m Manifests<'m>) -> BTreeMap<String, BTreeSet<&'m str>> {
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    for resource in manifests
        .resources()
        .filter(|own| own.group().contains('.'))
    {
        if resource.kind() != "CustomResourceDefinition" {
            all.entry(resource.api_version().to_owned())
                .or_default()
                .insert(resource.kind());
            continue;
        }
        let group = resource.text(&["spec", "group"]).unwrap_or_default();
        for version in resource.get(&["spec", "versions"]).items() {
            let api = format!("{group}/{}", version.text("name").unwrap_or_default());
            all.entry(api)
                .or_default()
                .extend(resource.text(&["spec", "names", "kind"]));
        }
    }
    all
}
