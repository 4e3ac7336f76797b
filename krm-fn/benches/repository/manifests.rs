//! The files that the generated repositories are made of.

use indoc::formatdoc;

const WEB: &str = include_str!("../../../examples/kustomize/base/web.yaml");

/// A Deployment that needs the whole pattern, and its Service.
pub(crate) fn app(name: &str) -> String {
    format!("---\n{}", WEB.replace("web", name))
}

/// The image of [`app`], without its tag.
pub(crate) fn image(name: &str) -> String {
    format!("example.com/shop/{name}")
}

/// `more` has its other fields.
pub(crate) fn kustomization(resources: impl IntoIterator<Item: AsRef<str>>, more: &str) -> String {
    let resources = lines(resources, |own| format!("- {}\n", own.as_ref()));
    formatdoc! {"
        apiVersion: kustomize.config.k8s.io/v1beta1
        kind: Kustomization
        resources:
        {resources}{more}"
    }
}

pub(crate) fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().map(line).collect()
}

/// A strategic merge patch that gives the container of [`app`] one more field.
pub(crate) fn patch(name: &str, field: &str) -> String {
    formatdoc! {"
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: {name}
        spec:
          template:
            spec:
              containers:
              - name: {name}
                {field}
    "}
}

/// `more` has the other fields of its `spec`, indented.
pub(crate) fn flux_kustomization(name: &str, path: &str, more: &str) -> String {
    formatdoc! {"
        ---
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata:
          name: {name}
          namespace: flux-system
        spec:
          interval: 10m
          path: ./{path}
          prune: true
          sourceRef:
            kind: GitRepository
            name: flux-system
        {more}"
    }
}

/// The `gotk-sync.yaml` that `flux bootstrap` writes for a cluster's entry folder.
pub(crate) fn flux_sync(folder: &str) -> String {
    let source = formatdoc! {"
        apiVersion: source.toolkit.fluxcd.io/v1
        kind: GitRepository
        metadata:
          name: flux-system
          namespace: flux-system
        spec:
          interval: 1m
          ref:
            branch: main
          url: ssh://git@example.com/shop/fleet
    "};
    source + &flux_kustomization("flux-system", folder, "")
}

/// Of a chart that has a built-in map, from the [`helm_repository`] of the same name.
pub(crate) fn helm_release(name: &str) -> String {
    formatdoc! {"
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata:
          name: {name}
          namespace: {name}
        spec:
          interval: 10m
          chart:
            spec:
              chart: whoami
              version: 6.0.0
              sourceRef:
                kind: HelmRepository
                name: {name}
                namespace: flux-system
    "}
}

pub(crate) fn helm_repository(name: &str) -> String {
    formatdoc! {"
        apiVersion: source.toolkit.fluxcd.io/v1
        kind: HelmRepository
        metadata:
          name: {name}
          namespace: flux-system
        spec:
          interval: 1h
          url: https://cowboysysop.github.io/charts
    "}
}

/// A workload with requests. `spec` and `pod` are each one more field, or empty.
pub(crate) fn sized(kind: &str, name: &str, spec: &str, pod: &str) -> String {
    formatdoc! {"
        ---
        apiVersion: apps/v1
        kind: {kind}
        metadata:
          name: {name}
        spec:
          {spec}
          selector:
            matchLabels:
              app: {name}
          template:
            metadata:
              labels:
                app: {name}
            spec:
              {pod}
              containers:
              - name: main
                image: example.com/shop/{name}:1.4.2
                resources:
                  requests: {{cpu: 100m, memory: 128Mi}}
    "}
}
