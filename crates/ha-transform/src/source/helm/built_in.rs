//! The chart maps that come with the tool.

use std::sync::LazyLock;

use kustomize_krm::{Error, Manifests, Source};

use crate::policy::chart_map::ChartMap;

macro_rules! maps {
    ($($chart:literal),* $(,)?) => {
        &[$(($chart, include_str!(concat!("maps/", $chart, ".yaml")))),*]
    };
}

const BUILT_IN: &[(&str, &str)] = maps![
    "cert-manager",
    "cilium",
    "cloudflare-tunnel",
    "cloudnative-pg",
    "dex",
    "external-secrets",
    "hcloud-cloud-controller-manager",
    "hcloud-csi",
    "headlamp",
    "homepage",
    "kyverno",
    "metrics-server",
    "oauth2-proxy",
    "origin-ca-issuer",
    "reloader",
    "trust-manager",
    "vpa",
    "whoami",
];

/// A test checks that each of them loads.
pub(super) fn maps() -> &'static [ChartMap] {
    static MAPS: LazyLock<Vec<ChartMap>> = LazyLock::new(|| {
        BUILT_IN
            .iter()
            .filter_map(|(chart, text)| load(chart, text).ok())
            .flatten()
            .collect()
    });
    &MAPS
}

fn load(chart: &str, text: &str) -> Result<Vec<ChartMap>, Error> {
    Manifests::parse([Source::named(chart, text)])?
        .resources()
        .map(ChartMap::read)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_map_loads_and_says_what_it_was_tried_on() {
        for (chart, text) in BUILT_IN {
            let maps = load(chart, text).unwrap();
            assert!(!maps.is_empty(), "{chart}");
            for map in maps {
                assert!(
                    map.chart == *chart && !map.sources.is_empty() && !map.versions.is_empty(),
                    "{chart}"
                );
                for version in &map.versions {
                    assert!(
                        map.fits.iter().any(|range| range.cover(version)),
                        "{chart} {version}"
                    );
                }
                assert!(
                    map.workloads
                        .iter()
                        .all(|workload| workload.role.is_some() && workload.because.is_some()),
                    "{chart}"
                );
            }
        }
    }
}
