//! A HelmRelease, as helm-controller reads it.

use gitops_render::{Chart, ChartRef, ChartSource, GitSource, Request, Revision, Schema};
use kustomize_krm::{NameIndex, Reference, Resource, Source, Value};
use sha2::{Digest, Sha256};

use super::installation::Installation;
use super::layers::{Layers, in_chart, lay};
use super::reference::ChartReference;
use super::store::Store;
use super::values::{is_truthy, target_keys};
use crate::policy::Policy;
use crate::source::WriteBlocker;
use crate::source::patch::UNSEEN;

/// Helm's limit. Flux shortens a longer name.
const LONGEST_NAME: usize = 53;

pub(super) struct HelmRelease<'a, 'm> {
    pub(super) resource: Resource<'m>,
    pub(super) names: &'a NameIndex<'m>,
    pub(super) policy: &'a Policy,
}

impl<'m> HelmRelease<'_, 'm> {
    pub(super) fn installation(&self, chart: Option<&dyn Chart>) -> Installation {
        let spec = self.resource.get(&["spec"]);
        let text = |key| spec.text(key).filter(|text| !text.is_empty());
        let (own, target) = (self.resource.name(), text("targetNamespace"));
        let composed = || target.map_or(own.to_owned(), |target| format!("{target}-{own}"));
        let (reference, chart_spec) = self.chart(&spec);
        let mut request = Request::default();
        let is_unchecked = |action| {
            spec.at([action, "disableSchemaValidation"])
                .is_some_and(is_truthy)
        };
        if is_unchecked("install") && is_unchecked("upgrade") {
            request.schema = Schema::Skipped;
        }
        let mut layers = self.layers(&spec);
        match defaults(&chart_spec, chart) {
            Ok(defaults) => layers.defaults = defaults,
            Err(holder) => layers.unseen = Some(holder),
        }
        Installation {
            chart: reference,
            name: Some(shortened(
                text("releaseName").map_or_else(composed, str::to_owned),
            )),
            namespace: target.or(self.resource.namespace()).map(str::to_owned),
            store: Store::Release,
            layers,
            readings: Vec::new(),
            request,
            no_budget_beside: self.budget_blocker(&spec, target),
        }
    }

    fn follow(&self, referrer: Resource<'_>, reference: Option<&Value>) -> Option<Resource<'m>> {
        let text = |key| reference?.text(key);
        let namespace = text("namespace").or(referrer.namespace());
        let reference = Reference::new(text("kind")?, namespace, text("name")?);
        self.names.resolve(referrer, reference).pop()
    }

    /// With the value of the variable that it may be.
    fn text(&self, value: &Value, keys: &[&str]) -> Option<String> {
        let text = value.at(keys.iter().copied())?.as_text()?;
        Some(self.policy.value_of(text).unwrap_or(text).to_owned()).filter(|own| !own.is_empty())
    }

    /// Its chart, and the `spec` of the HelmChart that it comes to.
    fn chart(&self, spec: &Value) -> (ChartReference, Value) {
        let (holder, chart) = match self.follow(self.resource, spec.get("chartRef")) {
            Some(artifact) if artifact.kind() == "OCIRepository" => {
                return (
                    ChartReference::new(self.artifact(&artifact.get(&["spec"]))),
                    Value::Null,
                );
            }
            Some(chart) => (chart, chart.get(&["spec"])),
            None => (
                self.resource,
                spec.at(["chart", "spec"]).cloned().unwrap_or_default(),
            ),
        };
        let [path, version] =
            ["chart", "version"].map(|key| self.text(&chart, &[key]).unwrap_or_default());
        let wanted = chart.get("sourceRef").unwrap_or(&Value::Null);
        let source = self
            .follow(holder, Some(wanted))
            .map(|own| own.get(&["spec"]))
            .unwrap_or_default();
        let url = self.text(&source, &["url"]);
        let found = match wanted.text("kind") {
            Some("GitRepository") => {
                let namespace = wanted.text("namespace").or(holder.namespace());
                let object = [Some("GitRepository"), namespace, wanted.text("name")];
                ChartRef::in_git(GitSource {
                    url,
                    object: Some(object.map(Option::unwrap_or_default).join("/")),
                    revision: self.revision(&source),
                    path: path.trim_start_matches("./").to_owned(),
                })
            }
            _ => ChartRef {
                name: gitops_render::path::name(path.trim_end_matches('/')).to_owned(),
                version: version.clone(),
                source: url.map(|url| repository(&url, &source)).unwrap_or_default(),
            },
        };
        (
            ChartReference {
                version,
                ..ChartReference::new(found)
            },
            chart,
        )
    }

    fn artifact(&self, spec: &Value) -> ChartRef {
        let url = self.text(spec, &["url"]).unwrap_or_default();
        let (url, name) = url
            .trim_end_matches('/')
            .rsplit_once('/')
            .unwrap_or_default();
        let [range, tag, digest] =
            ["semver", "tag", "digest"].map(|key| self.text(spec, &["ref", key]));
        // A tag may have its digest after it.
        let tag = tag.and_then(|own| own.split('@').next().map(str::to_owned));
        ChartRef {
            name: name.to_owned(),
            version: range
                .or(tag)
                .or(digest)
                .filter(|own| own != "latest")
                .unwrap_or_default(),
            source: repository(url, spec),
        }
    }

    fn revision(&self, source: &Value) -> Revision {
        let own = |key| self.text(source, &["ref", key]);
        let named = || {
            own("tag")
                .map(|tag| format!("refs/tags/{tag}"))
                .or(own("branch"))
        };
        match (own("commit").or(own("name")), own("semver")) {
            (Some(name), _) => Revision::Named(name),
            (None, Some(range)) => Revision::Range(range),
            (None, None) => Revision::Named(named().unwrap_or("master".into())),
        }
    }

    fn layers(&self, spec: &Value) -> Layers {
        let mut layers = Layers::default();
        let sources = spec.get("valuesFrom").unwrap_or(&Value::Null);
        if sources.as_text().is_some() {
            layers.unseen = Some("a `valuesFrom` that is not a list".into());
        }
        for source in sources.items() {
            // This wins even over the inline values.
            if let Some(path) = source.text("targetPath") {
                let mut value = Value::Null;
                value.set(target_keys(path).iter().map(String::as_str), UNSEEN.into());
                layers.above.push(("`valuesFrom`".into(), value));
                continue;
            }
            match self.values_from(source) {
                Ok(values) => lay(&mut layers.below, &values),
                Err(holder) => _ = layers.unseen.get_or_insert(holder),
            }
        }
        layers
    }

    /// Fails with what cannot be seen.
    fn values_from(&self, source: &Value) -> Result<Value, String> {
        let [kind, name] = ["kind", "name"].map(|key| source.text(key).unwrap_or_default());
        // What is read here may be quoted in a finding, or written into the release.
        if kind == "Secret" {
            return Err(format!(
                "Secret {name}, and Secrets are never read for values"
            ));
        }
        let reference = Reference::new(kind, self.resource.namespace(), name);
        let holders = self.names.resolve(self.resource, reference);
        let keys = ["data", source.text("valuesKey").unwrap_or("values.yaml")];
        let readable = holders.first().filter(|holder| !holder.has(&["sops"]));
        let yaml = readable.and_then(|holder| holder.text(&keys));
        let values = yaml.and_then(|yaml| Value::parse(Source::new(yaml)).ok());
        (values.filter(|own| own.is_blank() || own.as_mapping().is_some()))
            .ok_or_else(|| format!("{kind} {name}, which the input does not show"))
    }

    fn budget_blocker(&self, spec: &Value, target: Option<&str>) -> Option<WriteBlocker> {
        if spec.get("kubeConfig").is_some_and(|own| !own.is_blank()) {
            return Some(WriteBlocker::Misplaced);
        }
        let target = target.filter(|own| Some(*own) != self.resource.namespace())?;
        let namespace = Reference::new("Namespace", None, target);
        let is_made_by_helm = spec
            .at(["install", "createNamespace"])
            .is_some_and(is_truthy)
            && self.names.resolve(self.resource, namespace).is_empty();
        is_made_by_helm.then_some(WriteBlocker::NamespaceMissing)
    }
}

fn repository(url: &str, spec: &Value) -> ChartSource {
    ChartSource::Repository {
        url: url.trim_end_matches('/').to_owned(),
        is_insecure: spec.get("insecure").is_some_and(is_truthy),
    }
}

/// What `valuesFiles` put in the place of the chart's `values.yaml`. Fails with what cannot be seen.
fn defaults(spec: &Value, chart: Option<&dyn Chart>) -> Result<Option<Value>, String> {
    let paths = spec
        .get("valuesFile")
        .into_iter()
        .chain(spec.list("valuesFiles"));
    let folder = spec
        .text("chart")
        .unwrap_or_default()
        .trim_start_matches("./")
        .trim_end_matches('/');
    let is_packaged = spec
        .at(["sourceRef", "kind"])
        .and_then(Value::as_text)
        .is_none_or(|own| own == "HelmRepository");
    let is_optional =
        spec.get("ignoreMissingValuesFiles").is_some_and(is_truthy) && chart.is_some();
    let mut all = None;
    for path in paths
        .filter_map(Value::as_text)
        .filter(|own| !own.is_empty())
    {
        // In a git repository or a bucket they are named from its top.
        let path = path.trim_start_matches("./");
        let inside = if is_packaged || matches!(folder, "" | ".") {
            Some(path)
        } else {
            path.strip_prefix(&format!("{folder}/"))
        };
        match inside.map(|path| in_chart(chart, path)) {
            Some(Ok(values)) => lay(all.get_or_insert(Value::mapping([])), &values),
            Some(Err(_)) if is_optional => {}
            _ => return Err("the chart's `valuesFiles`, which the input does not show".into()),
        }
    }
    Ok(all)
}

fn shortened(name: String) -> String {
    let Some(start) = name
        .get(..LONGEST_NAME - 13)
        .filter(|_| name.len() > LONGEST_NAME && !name.contains('$'))
    else {
        return name;
    };
    let digest = Sha256::digest(&name);
    let hex: Vec<_> = digest
        .iter()
        .take(6)
        .map(|byte| format!("{byte:02x}"))
        .collect();
    format!("{start}-{}", hex.concat())
}
