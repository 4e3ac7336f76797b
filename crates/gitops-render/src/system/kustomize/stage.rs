//! All that one build reads, without what would fetch or run anything.
//!
//! The program sees these files and no others, so their content decides its result.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kustomize_krm::{Manifests, Source, Value};

use super::entries::{List, fold, is_inline, is_remote, retain_files};
use super::inflation::Inflation;
use crate::system::local_chart;
use crate::system::recipe::Recipe;
use crate::system::tree::{Place, Tree};
use crate::values::document;
use crate::{File, Function, FunctionKind, LeftOut, Omission, Origin, path};

/// Far more than any repository needs, and far less than the stack holds.
const DEEPEST: usize = 100;

/// What becomes of remote entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::system) enum Remotes {
    #[default]
    LeftOut,
    Fetched,
}

#[derive(Clone, Default)]
pub(in crate::system) struct Stage {
    pub(in crate::system) root: String,
    /// By folder.
    pub(in crate::system) kustomizations: BTreeMap<String, Kustomization>,
    /// By the path at which the build looks for each.
    pub(super) files: BTreeMap<String, Staged>,
    /// The real paths of all that it reads, or tries to.
    pub(in crate::system) inputs: BTreeSet<String>,
    pub(in crate::system) functions: Vec<Function>,
    pub(in crate::system) left_out: Vec<LeftOut>,
    /// The entries of `helmCharts`, which are built apart.
    pub(in crate::system) inflations: Vec<Inflation>,
    /// Why the real build may change any resource in another way.
    pub(in crate::system) doubt: Option<String>,
    /// Why it must not be built.
    pub(in crate::system) refusal: Option<String>,
    pub(in crate::system) has_cycle: bool,
    pub(super) fetches: bool,
}

#[derive(Clone)]
pub(in crate::system) struct Kustomization {
    pub(in crate::system) file: Arc<File>,
    pub(in crate::system) value: Value,
}

#[derive(Clone)]
pub(super) enum Staged {
    /// Its resources are stamped with their origin.
    Manifests(Arc<File>),
    Text(Arc<File>),
    Binary(Vec<u8>),
}

/// Whose entries are being visited, and what their files are for.
#[derive(Clone, Copy)]
struct Visit<'v> {
    folder: &'v str,
    file: &'v File,
    /// If they configure plugins: of which kind, and for the kustomization in which folder.
    plugins: Option<(FunctionKind, &'v str)>,
}

/// Which resources an entry decides.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Affects {
    Itself,
    Others,
}

struct Stager<'t> {
    tree: Tree<'t>,
    remotes: Remotes,
    stage: Stage,
    /// The folders on the way to the present one, each with the namespace that it sets.
    trail: Vec<(String, Option<String>)>,
}

impl Stage {
    /// `generated` is the kustomization of a folder that has none.
    pub(in crate::system) fn new(
        tree: Tree<'_>,
        recipe: &Recipe,
        generated: Option<Value>,
        remotes: Remotes,
    ) -> Self {
        let root = recipe.folder.clone();
        let mut stager = Stager {
            tree,
            remotes,
            stage: Self {
                root: root.clone(),
                ..Self::default()
            },
            trail: Vec::new(),
        };
        let generated = generated.map(|value| Kustomization {
            file: Arc::new(File::new(path::child(&root, super::NAMES[0]), "")),
            value,
        });
        if let Some(mut own) = generated.or_else(|| stager.read_kustomization(&root)) {
            recipe.customise(&mut own.value);
            stager.clean(&root, own, None);
        }
        stager.stage
    }

    /// The files that its resources come from.
    pub(in crate::system) fn manifests(&self) -> impl Iterator<Item = &Arc<File>> {
        self.files.values().filter_map(|staged| match staged {
            Staged::Manifests(file) => Some(file),
            Staged::Text(_) | Staged::Binary(_) => None,
        })
    }

    /// The paths of the other files that kustomize itself reads.
    pub(in crate::system) fn data(&self) -> impl Iterator<Item = &String> {
        self.files.values().filter_map(|staged| match staged {
            Staged::Text(file) => Some(&file.path),
            Staged::Manifests(_) | Staged::Binary(_) => None,
        })
    }

    pub(super) fn text_at(&self, path: &str) -> Option<&Arc<File>> {
        match self.files.get(path)? {
            Staged::Manifests(file) | Staged::Text(file) => Some(file),
            Staged::Binary(_) => None,
        }
    }
}

impl Stager<'_> {
    fn refuse(&mut self, why: String) {
        self.stage.refusal.get_or_insert(why);
    }

    fn read_kustomization(&mut self, folder: &str) -> Option<Kustomization> {
        let path = self.tree.kustomization_in(folder)?;
        let Place::File(real) = self.tree.place(&path) else {
            self.refuse(format!("{path} is a link that leaves the repository"));
            return None;
        };
        self.stage.inputs.insert(real.clone());
        let parsed = self.tree.read(&real).and_then(|file| {
            let value = Value::parse(file.source()).map_err(|error| error.to_string())?;
            Ok(Kustomization { file, value })
        });
        parsed.map_err(|why| self.refuse(why)).ok()
    }

    fn clean(
        &mut self,
        folder: &str,
        mut own: Kustomization,
        plugins: Option<(FunctionKind, &str)>,
    ) {
        let file = &*own.file;
        let visit = Visit {
            folder,
            file,
            plugins,
        };
        let namespace = own.value.text("namespace").map(str::to_owned);
        self.trail.push((folder.to_owned(), namespace));
        let namespace = self.trail.iter().rev().find_map(|(_, own)| own.as_deref());
        for inflation in Inflation::all_in(self.tree, folder, &own.file, &own.value, namespace) {
            self.stage
                .inputs
                .extend(local_chart::inputs(&inflation.release));
            self.stage.inflations.push(inflation);
        }
        retain_files(&mut own.value, &mut |entry| {
            self.add_data(visit, folder, entry)
        });
        // Plugins last, since they run on what the rest have gathered.
        for is_for_plugins in [false, true] {
            let Some(fields) = own.value.as_mapping_mut() else {
                break;
            };
            fields.retain(|key, value| match (List::of(key), value) {
                (Some(list), Value::Sequence(entries)) => {
                    if matches!(list, List::Plugins(_)) == is_for_plugins {
                        entries.retain_mut(|entry| self.add_entry(visit, list, entry));
                    }
                    true
                }
                _ if key == "helmCharts" => false,
                (_, charts) if fold(key).starts_with("helm") => {
                    let names = charts.items().iter().filter_map(|c| c.text("name"));
                    names.for_each(|name| self.leave_out(visit, name, Omission::Chart));
                    false
                }
                _ => true,
            });
        }
        self.trail.pop();
        // kustomize refuses a kustomization with nothing left in it.
        let has_resources = own.value.entries().any(|(key, _)| fold(key) == "resources");
        if !has_resources && own.value.as_mapping().is_some() {
            own.value.set(["resources"], Vec::new().into());
        }
        self.stage.kustomizations.insert(folder.to_owned(), own);
    }

    /// Gives whether the entry stays.
    fn add_entry(&mut self, visit: Visit<'_>, list: List, entry: &mut Value) -> bool {
        let Value::String(text) = entry else {
            return true;
        };
        let plugins = match list {
            List::Plugins(kind) => Some((kind, visit.folder)),
            List::Resources | List::Components => visit.plugins,
        };
        let visit = Visit { plugins, ..visit };
        if plugins.is_some() && is_inline(text) {
            let inline = Arc::new(File::new(&visit.file.path, text.as_str()));
            self.clean_plugins(visit, &inline).text().clone_into(text);
            return !text.is_empty();
        }
        let place = self.resolve(visit, visit.folder, text);
        if is_remote(text) && (text.contains(':') || !matches!(place, Place::File(_))) {
            let affects = match (list, plugins) {
                (List::Resources, None) => Affects::Itself,
                _ => Affects::Others,
            };
            return self.add_remote(visit, text, affects);
        }
        let wanted = path::join(visit.folder, text).unwrap_or_default();
        match place {
            Place::File(real) => self.add_manifests(visit, wanted, real),
            Place::Folder(real) => {
                // The copy has no links, and kustomize goes on from where one leads.
                if real != wanted {
                    *text = format!("./{}", path::relative(&real, visit.folder));
                }
                self.add_folder(visit, &real);
            }
            Place::Missing | Place::Outside => {}
        }
        true
    }

    fn add_folder(&mut self, visit: Visit<'_>, folder: &str) {
        if self.trail.iter().any(|(own, _)| own == folder) || self.trail.len() >= DEEPEST {
            self.stage.has_cycle = true;
            let (file, folder) = (&visit.file.path, path::shown(folder));
            return self.refuse(format!("{file} takes in {folder}, which leads back to it"));
        }
        if !self.stage.kustomizations.contains_key(folder)
            && let Some(own) = self.read_kustomization(folder)
        {
            self.clean(folder, own, visit.plugins);
        }
    }

    fn add_manifests(&mut self, visit: Visit<'_>, wanted: String, real: String) {
        match self.tree.read(&real) {
            Ok(file) if visit.plugins.is_some() => {
                let cleaned = self.clean_plugins(visit, &file);
                self.stage.files.insert(wanted, Staged::Text(cleaned));
            }
            Ok(file) => _ = (self.stage.files.entry(wanted)).or_insert(Staged::Manifests(file)),
            Err(why) => self.refuse(why),
        }
        self.stage.inputs.insert(real);
    }

    /// Gives whether the entry stays. A file that is also a resource loses its stamps, which a patch
    /// would pass on.
    fn add_data(&mut self, visit: Visit<'_>, folder: &str, entry: &str) -> bool {
        if is_remote(entry) && entry.contains(':') {
            return self.add_remote(visit, entry, Affects::Others);
        }
        if let Place::File(real) = self.resolve(visit, folder, entry) {
            let bytes = || std::fs::read(self.tree.disk.on_disk(&real)).map(Staged::Binary);
            let staged = self.tree.read(&real).map(Staged::Text);
            let staged = staged.or_else(|_| bytes()).ok();
            self.stage
                .files
                .extend(path::join(folder, entry).zip(staged));
            self.stage.inputs.insert(real);
        }
        true
    }

    fn resolve(&mut self, visit: Visit<'_>, folder: &str, entry: &str) -> Place {
        let place = self.tree.resolve(folder, entry);
        let is_local_url = entry.to_lowercase().contains("file://");
        if is_local_url || (place == Place::Outside && !is_remote(entry)) {
            let at = visit.file.place_of(entry);
            self.refuse(format!("`{entry}` at {at} leaves the repository"));
        }
        place
    }

    /// Gives whether the entry stays.
    fn add_remote(&mut self, visit: Visit<'_>, entry: &str, affects: Affects) -> bool {
        if self.remotes == Remotes::Fetched {
            self.stage.fetches = true;
            return true;
        }
        self.leave_out(visit, entry, Omission::Remote);
        if affects == Affects::Others {
            let doubt = format!("a remote step of {} could change it", visit.file.path);
            self.stage.doubt.get_or_insert(doubt);
        }
        false
    }

    fn leave_out(&mut self, visit: Visit<'_>, entry: &str, cause: Omission) {
        self.stage.left_out.push(LeftOut {
            entry: entry.to_owned(),
            place: visit.file.place_of(entry),
            cause,
        });
    }

    /// `file` with only the configurations of kustomize's own plugins. The others are noted.
    fn clean_plugins(&mut self, visit: Visit<'_>, file: &Arc<File>) -> Arc<File> {
        let parsed = Manifests::parse([Source::new(file.text())]);
        let (Ok(manifests), Some((kind, user))) = (parsed, visit.plugins) else {
            self.refuse(format!("{} configures plugins, and is not YAML", file.path));
            return Arc::clone(file);
        };
        let mut kept = Vec::new();
        for (index, config) in manifests.resources().enumerate() {
            let mut value = config.value();
            if config.api_version() != "builtin" {
                let file = Arc::clone(file);
                self.stage.functions.push(Function {
                    origin: Origin { file, index },
                    reference: config.reference(),
                    runner: config
                        .annotation("config.kubernetes.io/function")
                        .map(str::to_owned),
                    kind,
                });
            } else if config.kind() == "HelmChartInflationGenerator" {
                let name = value.text("name").unwrap_or(config.name());
                self.leave_out(Visit { file, ..visit }, name, Omission::Chart);
            } else if retain_files(&mut value, &mut |entry| {
                self.add_data(Visit { file, ..visit }, user, entry)
            }) {
                kept.push(document(&value));
            }
        }
        Arc::new(File::new(&file.path, kept.join("---\n")))
    }
}
