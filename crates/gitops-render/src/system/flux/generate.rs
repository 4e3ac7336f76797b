//! The kustomization that Flux makes for a folder without one.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use kustomize_krm::Value;

use crate::path;
use crate::system::tree::{Place, Tree, is_yaml};

/// The YAML that source-controller leaves out of every artifact.
const ALWAYS_IGNORED: &str = ".git/\n.github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\n\
    appveyor.yml\n.drone.yml\ncloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n\
    .goreleaser.yml\n.sops.yaml\n.flux.yaml";

struct Scan<'t> {
    tree: Tree<'t>,
    /// The source's own rules, which beat those of files.
    stated: Gitignore,
    /// Those of the folders above the present one, outermost first.
    rules: Vec<Gitignore>,
    found: Vec<String>,
}

/// It lists every YAML file below `folder`, but stops at a folder that has a kustomization and lists
/// that. `ignore` has the rules of the source, whose root is `root`.
pub(in crate::system) fn generate(tree: Tree<'_>, folder: &str, root: &str, ignore: &str) -> Value {
    let mut scan = Scan {
        tree,
        stated: rules(root, ignore),
        rules: vec![rules(root, ALWAYS_IGNORED)],
        found: Vec::new(),
    };
    let above = path::ancestors(folder).skip(1);
    let above: Vec<_> = above.filter(|own| path::is_within(own, root)).collect();
    for own in above.into_iter().rev() {
        scan.read_rules(own);
    }
    scan.visit(folder);
    let entry = |path: &String| format!("./{}", path::relative(path, folder)).into();
    Value::mapping([(
        "resources",
        Value::Sequence(scan.found.iter().map(entry).collect()),
    )])
}

impl Scan<'_> {
    fn visit(&mut self, folder: &str) {
        self.read_rules(folder);
        for (path, place) in self.tree.list(folder) {
            match place {
                _ if self.is_ignored(&path, &place) => {}
                // A link to a folder is not followed.
                Place::Folder(real) if real != path => {}
                Place::Folder(_) if self.tree.kustomization_in(&path).is_none() => {
                    self.visit(&path);
                }
                Place::Folder(_) => self.found.push(path),
                Place::File(_) | Place::Outside if is_yaml(&path) => self.found.push(path),
                _ => {}
            }
        }
        self.rules.pop();
    }

    fn read_rules(&mut self, folder: &str) {
        let file = self.tree.file(&path::child(folder, ".sourceignore"));
        (self.rules).push(rules(folder, file.as_ref().map_or("", |file| file.text())));
    }

    fn is_ignored(&self, path: &str, place: &Place) -> bool {
        let all = self.rules.iter().chain([&self.stated]).rev();
        let is_folder = matches!(place, Place::Folder(_));
        let mut verdicts = all.map(|own| own.matched(format!("/{path}"), is_folder));
        verdicts
            .find(|own| !own.is_none())
            .is_some_and(|own| own.is_ignore())
    }
}

fn rules(folder: &str, text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(format!("/{folder}"));
    for line in text.lines() {
        // Like git, Flux passes over a pattern that it cannot read.
        _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
