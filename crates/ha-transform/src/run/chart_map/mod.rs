//! Making a chart's map: the experiment of `charts`, saved, with what it takes to foresee a render.

mod budget;
mod confirm;
mod describe;
mod discovery;
mod prober;
mod renaming;

use std::fmt::Display;
use std::sync::Arc;

use gitops_render::{Chart, Request, Schema};
use kustomize_krm::Value;

use self::discovery::Discovery;
use self::prober::Prober;
use super::charts::{Render, Renderer, name_of};
use crate::policy::chart_map::{ChartField, WorkloadMap};
use crate::policy::{API_VERSION, Policy};
use crate::report::{Error, Role};
use crate::source::helm::{Layers, Stated};

/// No chart would have these words in a name of its own.
const RELEASE: &str = "zq7";
const NAMESPACE: &str = "zq8";

/// Makes the map of a Helm chart, by experiments with a renderer that it is handed.
pub struct ChartMapper {
    chart: Arc<dyn Chart>,
    values: Value,
    sources: Vec<String>,
}

/// What a [`ChartMapper`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MappedChart {
    /// The `ChartMap`, which parses as a [`Policy`].
    pub yaml: String,
    /// What the experiments could not settle, for a person to look at.
    pub gaps: Vec<String>,
}

impl ChartMapper {
    /// One that starts from the chart's defaults, and makes a map for any source.
    pub fn new(chart: Arc<dyn Chart>) -> Self {
        Self {
            chart,
            values: Value::mapping([]),
            sources: Vec::new(),
        }
    }

    /// Adds values that the chart needs, or that switch on its optional workloads.
    #[must_use]
    pub fn with_values(mut self, values: Value) -> Self {
        if !values.is_blank() {
            self.values.merge(values);
        }
        self
    }

    /// Limits the map to releases that take the chart from one of these URLs.
    #[must_use]
    pub fn for_sources(self, sources: Vec<String>) -> Self {
        Self { sources, ..self }
    }

    /// Runs the experiments, and tells `progress` what each is about.
    ///
    /// # Errors
    /// If the chart does not render with the values given, or no map can describe what it renders.
    pub fn map(&self, mut progress: impl FnMut(&str)) -> Result<MappedChart, Error> {
        let for_people = |text: &str| text.replace(RELEASE, "RELEASE");
        let policy = Policy::default();
        let (renderer, plain) = self.renderer(RELEASE, &policy)?;
        let discovery = discovery::run(Prober::new(&renderer), plain, |subject| {
            progress(&for_people(subject));
        })?;
        let mut document = self.document();
        if !discovery.renamed_by.is_empty() {
            let values = discovery
                .renamed_by
                .iter()
                .map(|own| own.to_string().into());
            document.set(["spec", "renamedBy"], Value::Sequence(values.collect()));
        }
        document.set(["spec", "workloads"], self.workloads(&discovery)?.into());
        let yaml = document.to_yaml() + "\n";
        yaml.parse::<Policy>().map_err(unholdable)?;
        let gaps = gaps(&discovery).iter().map(|gap| for_people(gap)).collect();
        Ok(MappedChart { yaml, gaps })
    }

    /// For a release of this name, with what that renders.
    fn renderer<'p>(
        &self,
        release: &str,
        policy: &'p Policy,
    ) -> Result<(Renderer<'p>, Render), Error> {
        let mut request = Request::default();
        (request.release, request.namespace) = (release.into(), NAMESPACE.into());
        let stated = Stated {
            values: self.values.clone(),
            ..Stated::default()
        };
        let mut renderer = Renderer::new(
            Arc::clone(&self.chart),
            policy,
            request,
            Layers::default(),
            stated,
        );
        let render = renderer
            .render_first(Schema::Checked)
            .map_err(Error::Render)?;
        Ok((renderer, render))
    }

    fn about(&self, key: &str) -> &str {
        self.chart.metadata().text(key).unwrap_or_default()
    }

    /// With `{fullname}` and `{release}` in place of the names that they were rendered with.
    fn workloads(&self, discovery: &Discovery) -> Result<Vec<Value>, Error> {
        // The usual helper leaves the chart's name out if the release's has it.
        let fullname = format!("{RELEASE}-{}", self.about("name"));
        let (_, namesake) = self.renderer(&fullname, &Policy::default())?;
        let mut workloads = Vec::new();
        for (plain, other) in prober::workloads(&discovery.plain).zip(prober::workloads(&namesake))
        {
            let Some(found) = discovery.workloads.get(name_of(plain)) else {
                continue;
            };
            let described = describe::workload(plain, discovery, found).map_err(unholdable)?;
            let mut workload = in_any_namespace(described)?;
            if name_of(plain) == name_of(other) {
                workload = replaced(workload, &fullname, "{fullname}");
            }
            workloads.push(replaced(workload, RELEASE, "{release}"));
        }
        Ok(workloads)
    }

    fn document(&self) -> Value {
        let name = self.about("name");
        let mut map = Value::mapping([
            ("apiVersion", API_VERSION.into()),
            ("kind", "ChartMap".into()),
        ]);
        map.set(["metadata", "name"], name.into());
        map.set(
            [
                "metadata",
                "annotations",
                "config.kubernetes.io/local-config",
            ],
            "true".into(),
        );
        map.set(["spec", "chart"], name.into());
        if !self.sources.is_empty() {
            let sources = self.sources.iter().map(|url| url.as_str().into());
            map.set(["spec", "sources"], Value::Sequence(sources.collect()));
        }
        map.set(
            ["spec", "versions"],
            vec![self.about("version").into()].into(),
        );
        map
    }
}

fn unholdable(cause: impl Display) -> Error {
    Error::Unmappable(format!(
        "the chart renders something that a map cannot hold: {cause}"
    ))
}

/// A label that holds the namespace tells no pods of one namespace apart, so it can go.
fn in_any_namespace(mut workload: WorkloadMap) -> Result<Value, Error> {
    for labels in [&mut workload.selector, &mut workload.labels] {
        labels.retain(|_, value| !value.contains(NAMESPACE));
    }
    // JSON text keeps the order of the fields.
    let json = serde_json::to_string(&workload).map_err(unholdable)?;
    if json.contains(NAMESPACE) {
        let message =
            "a workload's name or defaults depend on its namespace, which a map cannot express";
        return Err(Error::Unmappable(message.into()));
    }
    serde_json::from_str(&json).map_err(unholdable)
}

fn gaps(discovery: &Discovery) -> Vec<String> {
    let mut gaps = Vec::new();
    for (name, found) in &discovery.workloads {
        let lacking = ChartField::written().filter(|field| !found.map.has_value(*field));
        let mut lacking: Vec<_> = lacking.map(|field| field.to_string()).collect();
        lacking.extend(found.map.budget.is_none().then(|| "budget".to_owned()));
        if !lacking.is_empty() {
            gaps.push(format!(
                "{name}: no value for {}; a patch, or a budget beside the release, will do instead",
                lacking.join(", ")
            ));
        }
        match &found.explanation {
            None => gaps.push(format!(
                "{name}: nothing shows its role, so it will be assumed stateless; set `role` if you know it"
            )),
            Some(own) if own.role == Role::Hold => {
                gaps.push(format!("{name}: it will be held, because {}", own.evidence.join("; ")));
            }
            Some(_) => {}
        }
    }
    if !discovery.idle_counts.is_empty() {
        gaps.push(format!(
            "no effect from {}; switch their workloads on with `--values`",
            discovery.idle_counts.join(", ")
        ));
    }
    gaps
}

fn replaced(value: Value, from: &str, to: &str) -> Value {
    match value {
        Value::String(text) => text.replace(from, to).into(),
        Value::Sequence(items) => Value::Sequence(
            items
                .into_iter()
                .map(|item| replaced(item, from, to))
                .collect(),
        ),
        Value::Mapping(entries) => Value::Mapping(
            entries
                .into_entries()
                .map(|(key, value)| (key, replaced(value, from, to)))
                .collect(),
        ),
        other => other,
    }
}
