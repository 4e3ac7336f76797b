//! The Applications of an ApplicationSet, for the generators that need only the repository.

use globset::{GlobBuilder, GlobMatcher};
use kustomize_krm::{Source, Value};

use super::root_of;
use super::template::{Syntax, normalized};
use crate::path;
use crate::system::follow::Cluster;
use crate::system::tree::{Place, Tree};
use crate::values::{is_true, stated};

const MOST_APPLICATIONS: usize = 10_000;

/// Each Application, or why those of a generator are not known.
pub(super) fn expand(cluster: &Cluster<'_>, set: &Value) -> Vec<Result<Value, String>> {
    let spec = set.get("spec").unwrap_or(&Value::Null);
    if spec.get("templatePatch").is_some() {
        return vec![Err("it has a `templatePatch`, which is not applied".into())];
    }
    let syntax = Syntax::of(spec);
    let mut applications = Vec::new();
    for generator in spec.list("generators") {
        let mut template = spec.get("template").cloned().unwrap_or_default();
        let own = generator.entries().find_map(|(_, own)| own.get("template"));
        template.merge(own.map_or(Value::mapping([]), without_blanks));
        match parameters(cluster, generator, syntax) {
            Ok(all) => applications.extend(all.iter().map(|own| fill(&template, own, syntax))),
            Err(why) => applications.push(without_parameters(&template).ok_or(why)),
        }
    }
    applications
}

/// Whatever the generator gives, all its Applications build the same if no parameter is in their source.
fn without_parameters(template: &Value) -> Option<Value> {
    let is_fixed = |keys: &[&str]| {
        let own = template.at(keys.iter().copied());
        own.is_none_or(|own| !own.to_yaml().contains("{{"))
    };
    let mut application = template.clone();
    if !is_fixed(&["spec", "destination", "namespace"]) {
        application.set(["spec", "destination", "namespace"], Value::Null);
    }
    (is_fixed(&["spec", "source"]) && is_fixed(&["spec", "sources"])).then_some(application)
}

/// A generator's template must state fields that it does not mean to set.
fn without_blanks(template: &Value) -> Value {
    let is_stated = |(_, own): &(&str, Value)| !own.is_blank() && own.as_text() != Some("");
    match template {
        Value::Mapping(fields) => {
            let fields = fields.iter().map(|(key, own)| (key, without_blanks(own)));
            Value::mapping(fields.filter(is_stated))
        }
        other => other.clone(),
    }
}

/// Only what decides the build has to be understood.
fn fill(template: &Value, parameters: &Value, syntax: Syntax) -> Result<Value, String> {
    let mut application = Value::Null;
    for key in ["source", "sources", "destination"] {
        if let Some(own) = template.at(["spec", key]) {
            let filled = syntax.fill(own, parameters);
            let unknown =
                |action| format!("its template has `{{{{{action}}}}}`, which is not understood");
            application.set(["spec", key], filled.map_err(unknown)?);
        }
    }
    let name = template.at(["metadata", "name"]);
    let name = name.and_then(|name| syntax.fill(name, parameters).ok());
    application.set(["metadata", "name"], name.unwrap_or_default());
    Ok(application)
}

fn parameters(
    cluster: &Cluster<'_>,
    generator: &Value,
    syntax: Syntax,
) -> Result<Vec<Value>, String> {
    if generator.get("selector").is_some() {
        return Err("a generator has a `selector`, which is not applied".into());
    }
    let (kind, own) = generator.entries().next().ok_or("a generator is empty")?;
    let all = match (kind, own.list("generators")) {
        ("list", _) if own.get("elementsYaml").is_none() => own.list("elements").to_vec(),
        ("git", _) => of_git(cluster, own, syntax)?,
        ("matrix", [first, second]) => {
            let mut all = Vec::new();
            for outer in parameters(cluster, first, syntax)? {
                // The second may use the parameters of the first.
                let second = syntax
                    .fill(second, &outer)
                    .unwrap_or_else(|_| second.clone());
                for mut inner in parameters(cluster, &second, syntax)? {
                    inner.merge(outer.clone());
                    all.push(inner);
                }
                if all.len() > MOST_APPLICATIONS {
                    break;
                }
            }
            all
        }
        _ => {
            return Err(format!(
                "its `{kind}` generator cannot be run from the repository alone"
            ));
        }
    };
    if all.len() > MOST_APPLICATIONS {
        return Err(format!(
            "it makes more than {MOST_APPLICATIONS} Applications"
        ));
    }
    Ok(all)
}

fn of_git(cluster: &Cluster<'_>, git: &Value, syntax: Syntax) -> Result<Vec<Value>, String> {
    let root = path::join("", &root_of(cluster, git)?).unwrap_or_default();
    let mut all = Vec::new();
    for (path, place) in matching(cluster.tree, &root, git)? {
        let Place::File(real) = place else {
            all.push(with_path(Value::mapping([]), git, &path, None, syntax));
            continue;
        };
        let file = cluster.tree.read(&real)?;
        let content = Value::parse(Source::named(&real, file.text())).map_err(|e| e.to_string())?;
        let each = match content {
            Value::Sequence(several) => several,
            one => vec![one],
        };
        let (folder, name) = (path::parent(&path), Some(path::name(&path)));
        all.extend(
            each.into_iter()
                .map(|own| with_path(own, git, folder, name, syntax)),
        );
    }
    if all.is_empty() {
        return Err("its `git` generator matches nothing in this repository".into());
    }
    Ok(all)
}

/// The folders or files that a generator chooses, by their way from `root`.
fn matching(tree: Tree<'_>, root: &str, git: &Value) -> Result<Vec<(String, Place)>, String> {
    let wants_files = !git.list("files").is_empty();
    let mut rules = Vec::new();
    for entry in git.list(if wants_files { "files" } else { "directories" }) {
        let pattern = entry.text("path").unwrap_or_default();
        // For files, `*` crosses folders unless the controller is told otherwise.
        let glob = GlobBuilder::new(pattern)
            .literal_separator(!wants_files)
            .build();
        let glob = glob.map_err(|error| format!("its `git` generator cannot be read: {error}"))?;
        rules.push((glob.compile_matcher(), is_true(entry, "exclude")));
    }
    let is_chosen = |path: &str| {
        let matching = |(glob, _): &&(GlobMatcher, bool)| glob.is_match(path);
        let excludes: Vec<_> = rules.iter().filter(matching).map(|(_, own)| *own).collect();
        !excludes.is_empty() && !excludes.contains(&true)
    };
    let (mut folders, mut found) = (vec![root.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        for (path, place) in tree.list(&folder) {
            let is_folder =
                place == Place::Folder(path.clone()) && !path::name(&path).starts_with('.');
            let inside = path::relative(&path, root);
            let is_wanted = if wants_files {
                matches!(place, Place::File(_))
            } else {
                is_folder
            };
            found.extend((is_wanted && is_chosen(&inside)).then_some((inside, place)));
            folders.extend(is_folder.then_some(path));
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(found)
}

fn with_path(
    mut parameters: Value,
    git: &Value,
    folder: &str,
    file: Option<&str>,
    syntax: Syntax,
) -> Value {
    let mut path = Value::mapping([
        ("path", path::shown(folder).into()),
        (
            "segments",
            Value::Sequence(folder.split('/').map(Value::from).collect()),
        ),
    ]);
    for (key, name) in [("basename", Some(path::name(folder))), ("filename", file)] {
        if let Some(name) = name {
            path.set([key], name.into());
            path.set(
                [format!("{key}Normalized").as_str()],
                normalized(name).into(),
            );
        }
    }
    let prefix = stated(git, "pathParamPrefix");
    parameters.set(prefix.into_iter().chain(["path"]), path);
    if let Some(values) = git
        .get("values")
        .and_then(|own| syntax.fill(own, &parameters).ok())
    {
        parameters.set(["values"], values);
    }
    parameters
}
