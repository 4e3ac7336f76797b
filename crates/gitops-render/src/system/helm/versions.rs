//! Chart versions and ranges, as Helm reads them.

use semver::{Version, VersionReq};

/// With or without a `v`, and with the `_` that stands for `+` in an OCI tag.
fn parse(text: &str) -> Option<Version> {
    let text = text.trim().trim_start_matches(['=', 'v']).replace('_', "+");
    Version::parse(&text).ok()
}

/// Whether it allows only one chart, so that its source need not be asked twice.
pub(super) fn is_pinned(wanted: &str) -> bool {
    parse(wanted).is_some() || wanted.starts_with("sha256:")
}

/// The item with the highest version that `wanted` allows.
pub(super) fn highest<'i, T>(
    wanted: &str,
    items: impl IntoIterator<Item = (&'i str, T)>,
) -> Option<T> {
    let allowed = items.into_iter().filter(|(own, _)| allows(wanted, own));
    let best = allowed.max_by_key(|(own, _)| (*own == wanted, parse(own)));
    best.map(|(_, item)| item)
}

fn allows(wanted: &str, version: &str) -> bool {
    let in_range = |version: Version| {
        let mut alternatives = wanted.split("||").filter_map(requirement);
        alternatives.any(|range| range.matches(&version))
    };
    wanted == version || parse(version).is_some_and(in_range)
}

/// Unlike Cargo, Helm separates bounds by spaces too, has `A - B`, and takes a bare version exactly.
fn requirement(range: &str) -> Option<VersionReq> {
    let range = match range.split_once(" - ") {
        Some((from, to)) => format!(">={from} <={to}"),
        None => range.replace("~>", "~"),
    };
    let (mut bounds, mut operator) = (Vec::new(), String::new());
    for word in range.split([' ', ',']).filter(|word| !word.is_empty()) {
        let version = word.trim_start_matches(['<', '>', '=', '^', '~']);
        operator.push_str(&word[..word.len() - version.len()]);
        let version = version.trim_start_matches('v').replace('_', "+");
        match (operator.as_str(), version.as_str()) {
            (_, "") => continue,
            (_, "*" | "x" | "X" | "*.*.*" | "x.x.x") => {}
            ("", _) => bounds.push(format!("={version}")),
            _ => bounds.push(format!("{operator}{version}")),
        }
        operator.clear();
    }
    VersionReq::parse(&bounds.join(","))
        .ok()
        .or(bounds.is_empty().then_some(VersionReq::STAR))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_takes_the_highest_version_that_helm_would() {
        let all = [
            "0.9.0",
            "v1.2.3",
            "1.2.10",
            "1.4.0+up1",
            "2.0.0",
            "3.0.0-rc.1",
        ];
        for (wanted, expected) in [
            ("1.2.3", Some("v1.2.3")),
            ("v1.2.10", Some("1.2.10")),
            ("1.4.0_up1", Some("1.4.0+up1")),
            ("1.2", Some("1.2.10")),
            ("1.x.x", Some("1.4.0+up1")),
            ("~1.2.0", Some("1.2.10")),
            (">= 1.0.0 < 1.3.0", Some("1.2.10")),
            ("0.1.0 - 1.2.3", Some("v1.2.3")),
            ("0.x || 1.2.x", Some("1.2.10")),
            ("", Some("2.0.0")),
            ("*", Some("2.0.0")),
            ("3.0.0-rc.1", Some("3.0.0-rc.1")),
            ("1.2.4", None),
            ("${version}", None),
        ] {
            assert_eq!(
                highest(wanted, all.map(|own| (own, own))),
                expected,
                "{wanted}"
            );
        }
    }
}
