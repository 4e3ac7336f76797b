//! The library's modules import in one direction: each only from those above it in `lib.rs`.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const MOST_LAYERS: usize = 14;

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn layers() -> Vec<String> {
    let root = fs::read_to_string(source_folder().join("lib.rs")).unwrap();
    let module = Regex::new(r"(?m)^(?:pub\S* )?mod (\w+)").unwrap();
    module
        .captures_iter(&root)
        .map(|own| own[1].to_owned())
        .collect()
}

/// Each file's path within `src`, with its text.
fn files_under(path: &Path) -> Vec<(PathBuf, String)> {
    if let Ok(entries) = fs::read_dir(path) {
        return entries
            .flat_map(|entry| files_under(&entry.unwrap().path()))
            .collect();
    }
    let name = path.strip_prefix(source_folder()).unwrap().to_owned();
    let is_module = name.extension().is_some_and(|own| own == "rs") && name != Path::new("lib.rs");
    Vec::from_iter(is_module.then(|| (name, fs::read_to_string(path).unwrap())))
}

fn code_of(text: &str) -> String {
    let lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    lines.collect::<Vec<_>>().join("\n")
}

/// The paths in a file that lead to a later layer, or to the root, which has them all.
fn wrong_paths(file: &Path, text: &str) -> Vec<String> {
    let layers = layers();
    let own = layers
        .iter()
        .position(|layer| file.starts_with(layer))
        .unwrap();
    let depth = file.components().count() - usize::from(file.ends_with("mod.rs"));
    // A file's tests are a module inside it, where `super::*` is the file itself.
    let code = code_of(text).replace("    use super::*;", "");
    let paths = Regex::new(&format!(r"\b(?:crate::|(?:super::){{{depth}}})(\w*)")).unwrap();
    let wrong = paths
        .captures_iter(&code)
        .filter(|path| !layers[..=own].iter().any(|layer| *layer == path[1]));
    wrong
        .map(|path| format!("{}: {}", file.display(), &path[0]))
        .collect()
}

#[test]
fn no_module_imports_from_a_later_one() {
    assert!(layers().len() <= MOST_LAYERS, "{:?}", layers());
    let files = files_under(&source_folder());
    assert!(files.len() > layers().len());
    let wrong = files
        .iter()
        .flat_map(|(file, text)| wrong_paths(file, text));
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn an_import_in_the_wrong_direction_is_caught_however_it_is_spelled() {
    let count = |file: &str, text| wrong_paths(Path::new(file), text).len();
    assert_eq!(count("plan/budget.rs", "use crate::rules::Report;"), 1);
    assert_eq!(
        count("plan/budget.rs", "let _ = crate::Transformer::new();"),
        1
    );
    assert_eq!(count("plan/budget.rs", "use crate::{kube, rules};"), 1);
    assert_eq!(
        count("plan/budget.rs", "use super::super::write::Written;"),
        1
    );
    assert_eq!(count("plan/mod.rs", "use super::write::Written;"), 1);
    assert_eq!(
        count(
            "plan/budget.rs",
            "use crate::kube::Limit;\nuse super::Plan;"
        ),
        0
    );
}

#[test]
fn only_sources_and_writers_tell_one_kind_of_declaration_from_another() {
    let variant = Regex::new(r"\bDeclaration::[A-Z{*]").unwrap();
    let mut layers: Vec<_> = (files_under(&source_folder()).into_iter())
        .filter(|(_, text)| variant.is_match(&code_of(text)))
        .map(|(file, _)| file.iter().next().unwrap().to_owned())
        .collect();
    layers.sort();
    layers.dedup();
    assert_eq!(layers, ["source", "write"]);
}

#[test]
fn elsewhere_only_what_is_about_charts_asks_for_releases() {
    let question = Regex::new(r"\bis_release\b|\.releases\(\)|\bhelm::").unwrap();
    let mut files: Vec<_> = (files_under(&source_folder()).into_iter())
        .filter(|(file, _)| {
            !["kube", "source", "write", "run/charts", "run/chart_map"]
                .iter()
                .any(|own| file.starts_with(own))
        })
        .filter(|(_, text)| question.is_match(&code_of(text)))
        .map(|(file, _)| file)
        .collect();
    files.sort();
    let expected = [
        // A target can name a release.
        "policy/target.rs",
        "role/hints.rs",
        "rules/failed_build.rs",
        "rules/stale_change.rs",
        "rules/unapplied_setting.rs",
        "rules/uninspected_chart.rs",
        "rules/untrusted_chart_map.rs",
        "run/repository/judge.rs",
        "run/repository/values_files.rs",
    ];
    assert_eq!(files, expected.map(PathBuf::from));
}
