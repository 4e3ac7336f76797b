//! Running `helm template`, and what comes after it.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use tempfile::{NamedTempFile, TempPath};

use crate::system::Options;
use crate::system::cache::{Cache, Digest};
use crate::system::kustomize::Runner;
use crate::system::memo::OnceMemo;
use crate::system::process::{self, Failure, one_line};
use crate::system::progress::Counter;
use crate::{Parameter, PostRenderer, Request};

/// A cluster tells Helm of each kind, and some charts fall back to a removed API without that.
const BUILT_IN_KINDS: &str = "apps/v1/DaemonSet,apps/v1/Deployment,apps/v1/StatefulSet,\
    autoscaling/v2/HorizontalPodAutoscaler,batch/v1/CronJob,networking.k8s.io/v1/Ingress,\
    networking.k8s.io/v1/IngressClass,networking.k8s.io/v1/NetworkPolicy,\
    policy/v1/PodDisruptionBudget,scheduling.k8s.io/v1/PriorityClass";
/// Starts a cache entry that holds the chart's refusal, and no manifests.
const REFUSED: &str = "refused: ";

type Rendered = Result<Arc<str>, String>;

pub(super) struct Program {
    pub(super) may_fetch: bool,
    version: String,
    time_limit: Duration,
    kustomize: Runner,
    cache: Option<Cache>,
    /// Clusters share releases.
    renders: OnceMemo<Digest, Rendered>,
    counter: Counter,
}

impl Program {
    /// `None` if there is no `helm` on the `PATH`.
    pub(super) fn find(options: &Options) -> Option<Self> {
        let version = process::run(
            Command::new("helm").args(["version", "--short"]),
            options.time_limit,
        );
        Some(Self {
            may_fetch: options.fetch,
            version: version.ok()?,
            time_limit: options.time_limit,
            kustomize: Runner::new(options, None),
            cache: options.cache.clone().map(Cache::new),
            renders: OnceMemo::default(),
            counter: Counter::new(options),
        })
    }

    /// `chart` is the digest of the chart whose `archive` is asked for only if Helm has to run.
    pub(super) fn render(
        &self,
        chart: Digest,
        request: &Request,
        archive: impl FnOnce() -> Result<Arc<TempPath>, String>,
    ) -> Rendered {
        let key = self.key(chart, request);
        let render = || {
            if let Some(entry) = self.cache.as_ref().and_then(|cache| cache.get(key)) {
                return match entry.strip_prefix(REFUSED) {
                    Some(message) => Err(message.to_owned()),
                    None => Ok(entry.into()),
                };
            }
            let archive = archive()?;
            let result = self
                .counter
                .during(&request.release, || self.run(&archive, request));
            let entry = match &result {
                Ok(manifests) => Some(manifests.clone()),
                // With `--fetch`, a schema may have failed for want of a network.
                Err(Failure::Refused(message)) if !self.may_fetch => {
                    Some(format!("{REFUSED}{message}"))
                }
                Err(_) => None,
            };
            if let Some((cache, entry)) = self.cache.as_ref().zip(entry) {
                cache.put(key, &entry);
            }
            result.map(Arc::from).map_err(|failure| failure.to_string())
        };
        self.renders.once(key, render)
    }

    fn key(&self, chart: Digest, request: &Request) -> Digest {
        let step = |step: &PostRenderer| match step {
            PostRenderer::Kustomize(own) => {
                format!("{:?} {}", self.kustomize.version(), own.to_yaml())
            }
            PostRenderer::Build(own) => own.fingerprint(),
        };
        let settings = serde_json::json!([
            self.version,
            self.may_fetch,
            request.defaults,
            request.values,
            arguments(request),
            request.schema == crate::Schema::Checked,
            request.post_renderers.iter().map(step).collect::<Vec<_>>(),
            request.attempt,
        ]);
        Digest::of([chart.hex().as_bytes(), settings.to_string().as_bytes()])
    }

    fn run(&self, archive: &Path, request: &Request) -> Result<String, Failure> {
        let mut values = NamedTempFile::new()?;
        if !request.values.is_blank() {
            values
                .write_all(&serde_json::to_vec(&request.values).map_err(std::io::Error::from)?)?;
        }
        let mut helm = Command::new("helm");
        helm.args(["template", "--no-hooks", "--skip-tests", "--values"])
            .arg(values.path());
        helm.args(arguments(request)).arg(archive);
        // A render is short, so it need not collect garbage as often.
        helm.env("GOGC", "400");
        // Nothing of the user's cluster may show in a render, and none of their plugins is needed.
        helm.env("KUBECONFIG", archive.with_extension("none"));
        helm.env("HELM_PLUGINS", archive.with_extension("none"));
        if !self.may_fetch {
            process::cut_off_network(&mut helm);
        }
        let printed = process::run(&mut helm, self.time_limit);
        let mut manifests =
            printed.map_err(|failure| failure.reworded(|own| shortened(own, archive)))?;
        for step in &request.post_renderers {
            let next = match step {
                PostRenderer::Kustomize(steps) => self.kustomize.post_render(&manifests, steps),
                PostRenderer::Build(build) => build.build(&manifests),
            };
            manifests = next.map_err(Failure::Stopped)?;
        }
        Ok(without_definitions(&manifests))
    }
}

/// Each flag has its value attached, so that no value can be taken for a flag.
fn arguments(request: &Request) -> Vec<String> {
    let served = request.api_versions.iter().map(String::as_str);
    let mut all = vec![format!("--namespace={}", request.namespace)];
    all.extend(
        served
            .chain([BUILT_IN_KINDS])
            .map(|own| format!("--api-versions={own}")),
    );
    all.extend((request.kube_version.iter()).map(|own| format!("--kube-version={own}")));
    all.extend(request.parameters.iter().map(set_flag));
    all.extend(["--".to_owned(), request.release.clone()]);
    all
}

/// Argo CD escapes each comma, unless the value is a list.
fn set_flag(parameter: &Parameter) -> String {
    let Parameter {
        name,
        value,
        is_text,
    } = parameter;
    let flag = if *is_text { "--set-string" } else { "--set" };
    if value.starts_with('{') && value.ends_with('}') {
        return format!("{flag}={name}={value}");
    }
    format!(
        "{flag}={name}={}",
        value.replace("\\,", ",").replace(',', "\\,")
    )
}

fn shortened(message: &str, archive: &Path) -> String {
    let is_noise = |line: &&str| {
        line.starts_with("Use --debug") || line.contains("warning:") || line.starts_with("level=")
    };
    let error = message
        .split_once("Error: ")
        .map_or(message, |(_, error)| error);
    let lines: Vec<_> = error.lines().filter(|line| !is_noise(line)).collect();
    one_line(
        &lines
            .join(" ")
            .replace(&archive.display().to_string(), "the chart"),
    )
}

/// CustomResourceDefinitions are often most of a render, and say nothing of its pods.
fn without_definitions(manifests: &str) -> String {
    let is_definition = |document: &&str| {
        let mut kinds = document
            .lines()
            .filter_map(|line| line.strip_prefix("kind:"));
        kinds.next().map(str::trim) == Some("CustomResourceDefinition") && kinds.next().is_none()
    };
    let documents = manifests.split_inclusive("\n---\n");
    documents.filter(|own| !is_definition(own)).collect()
}
