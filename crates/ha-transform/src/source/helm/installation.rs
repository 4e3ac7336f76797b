//! What a release installs, under which name and with which values, whoever installs it.

use gitops_render::{Chart, ChartSource, Request};
use kustomize_krm::{Resource, Value};

use super::layers::{Layers, Reading};
use super::reference::ChartReference;
use super::store::Store;
use crate::kube::is_release;
use crate::source::{Scope, WriteBlocker};

pub(crate) struct Installation {
    pub(crate) chart: ChartReference,
    /// As Helm knows it. `None` if that is not known.
    pub(crate) name: Option<String>,
    pub(crate) namespace: Option<String>,
    pub(crate) store: Store,
    pub(crate) layers: Layers,
    pub(crate) readings: Vec<Reading>,
    /// What it tells Helm besides its name and its values.
    pub(crate) request: Request,
    /// Why a budget cannot be put beside it.
    pub(super) no_budget_beside: Option<WriteBlocker>,
}

pub(super) fn may_install(resource: Resource<'_>, scope: &Scope<'_>) -> bool {
    is_release(resource)
        || is_application(resource)
        || scope
            .layout
            .is_some_and(|own| own.releases.contains_key(&resource))
}

fn is_application(resource: Resource<'_>) -> bool {
    (resource.group(), resource.kind()) == ("argoproj.io", "Application")
}

/// The charts that a resource other than a HelmRelease installs.
pub(super) fn releases_of(
    resource: Resource<'_>,
    scope: &Scope<'_>,
) -> Vec<gitops_render::Release> {
    match scope.layout.filter(|own| own.is_of_render) {
        Some(layout) => layout
            .releases
            .get(&resource)
            .map(|own| own.to_vec())
            .unwrap_or_default(),
        None => gitops_render::Release::all_of(&resource.value()),
    }
}

impl Installation {
    pub(super) fn of(
        release: &gitops_render::Release,
        resource: Resource<'_>,
        chart: Option<&dyn Chart>,
    ) -> Self {
        let values_in = |store: &Store, recorded| {
            let draft = store.open(resource, recorded, &|_| false);
            let stated = draft.and_then(|draft| store.stated(draft.value()));
            match stated.map(|own| own.values) {
                Ok(values) if values.get("sops").is_some() => {
                    Err("a file that is encrypted".to_owned())
                }
                Ok(values) => Ok(values),
                Err(error) => Err(format!("a place that cannot be read ({})", error.message)),
            }
        };
        let (layers, store, readings) = Layers::of(release, chart, values_in);
        let mut request = Request::default();
        request.kube_version.clone_from(&release.kube_version);
        request.api_versions.clone_from(&release.api_versions);
        request.schema = release.schema;
        request.post_renderers.extend(
            release
                .inflator
                .clone()
                .map(gitops_render::PostRenderer::Build),
        );
        Self {
            chart: ChartReference::new(release.chart.clone()),
            name: release.name.clone(),
            namespace: release.namespace.clone(),
            store,
            layers,
            readings,
            request,
            no_budget_beside: Some(WriteBlocker::no_value()),
        }
    }

    /// A map is of a published chart, and knows nothing of a build that renames what that renders.
    pub(super) fn may_be_mapped(&self) -> bool {
        let is_local = matches!(self.chart.chart.source, ChartSource::Folder { .. });
        !is_local && self.request.post_renderers.is_empty()
    }

    pub(super) fn is_name_known(&self) -> bool {
        self.name.as_ref().is_some_and(|own| !own.contains('$'))
    }

    /// Why nothing may be written for it.
    pub(super) fn edit_blocker(&self, own: &Value) -> Option<WriteBlocker> {
        let refused = |cause, remedy| Some(WriteBlocker::Refused { cause, remedy });
        match (&self.layers.unseen, &self.store) {
            (Some(holder), _) => refused(
                format!("it takes values from {holder}"),
                "set it in the values by hand",
            ),
            (None, Store::Nowhere(holder)) => refused(
                format!("its values are in {holder}"),
                "set it there by hand",
            ),
            (None, Store::File(own)) if own.file.path.to_lowercase().ends_with(".json") => {
                let cause = format!("{} is JSON, which has no place for a record", own.file.path);
                refused(cause, "set it there by hand")
            }
            _ => own
                .get("sops")
                .and_then(|_| refused("its values are encrypted".into(), "set it by hand")),
        }
    }
}
