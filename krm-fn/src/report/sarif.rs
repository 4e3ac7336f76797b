//! Findings as SARIF 2.1.0.

use std::fmt::Write;

use ha_transform::{Finding, Location, ResourceRef, Rule, Severity};
use serde_json::{Value, json};

use super::{Checked, path_of};

pub(crate) fn sarif(checked: &Checked) -> String {
    let results = checked.review.findings.iter().map(|finding| {
        let mut result = result(finding);
        if finding.accepted {
            result["baselineState"] = "unchanged".into();
            result["suppressions"] = json!([{"kind": "external", "status": "accepted"}]);
        } else if checked.baseline.is_some() {
            result["baselineState"] = "new".into();
            result["suppressions"] = json!([]);
        }
        result
    });
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "ha-transform",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Rule::all().iter().map(|rule| descriptor(*rule)).collect::<Vec<_>>(),
            }},
            "results": results.collect::<Vec<_>>(),
        }],
    });
    format!("{log:#}\n")
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

fn descriptor(rule: Rule) -> Value {
    json!({
        "id": rule.name(),
        "shortDescription": {"text": rule.summary()},
        "help": {"text": rule.documentation(), "markdown": rule.documentation()},
        "defaultConfiguration": {"level": level(rule.severity())},
    })
}

fn result(finding: &Finding) -> Value {
    let related = finding.related.iter().enumerate().map(|(id, related)| {
        let mut place = place(&related.resource, &related.location);
        place["id"] = id.into();
        place["message"] = message(&related.label);
        place
    });
    let fingerprints = finding.fingerprints();
    json!({
        "ruleId": finding.rule.name(),
        "ruleIndex": Rule::all().iter().position(|rule| *rule == finding.rule),
        "level": level(finding.severity),
        "message": message(&format!("{}: {}", finding.subject(), finding.text())),
        "locations": [place(&finding.resource, &finding.location)],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": {"ruleResourceBuild/v1": fingerprints.first()},
        "properties": {"fixable": finding.fixable, "fingerprints": fingerprints},
    })
}

/// In a message, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let escapes = [
        ('\\', "\\\\"),
        ('[', "\\["),
        (']', "\\]"),
        ('{', "{{"),
        ('}', "}}"),
    ];
    let text = escapes
        .iter()
        .fold(text.to_owned(), |text, (from, to)| text.replace(*from, to));
    json!({"text": text})
}

fn place(resource: &ResourceRef, location: &Location) -> Value {
    let logical = json!({"fullyQualifiedName": resource.to_string(), "kind": "resource"});
    let mut place = json!({"logicalLocations": [logical]});
    // Code scanning rejects a result that has no file.
    let path = path_of(location).unwrap_or_else(|| "stdin".to_owned());
    place["physicalLocation"] = json!({"artifactLocation": {"uri": uri(&path)}});
    if let Some(line) = location.line {
        place["physicalLocation"]["region"] = json!({"startLine": line});
    }
    place
}

fn uri(path: &str) -> String {
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    path.bytes().fold(scheme.to_owned(), |mut uri, byte| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(byte.into());
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
        uri
    })
}
