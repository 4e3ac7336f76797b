//! Makes the edits and gives each source back.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::edit::{Change, Edit};
use crate::error::{Error, Location};
use crate::item::Home;
use crate::manifests::{File, Manifests, Source};
use crate::orchestrator::Placement;
use crate::results::FunctionResult;
use crate::stream;
use crate::value::Value;
use crate::yaml::edit::{Comments, Editor, Entry, Step, close_open_end, rearrange, unsafe_layout};
use crate::yaml::emit::NewEntry;
use crate::yaml::splice::{self, Splice};
use crate::yaml::style::Style;
use crate::yaml::{Fault, Layout, Node, NodeId, text};

impl Manifests<'_> {
    /// The text of each source with the edits made, in the form that it came in. `results` are
    /// added to those of a ResourceList, and dropped otherwise.
    ///
    /// # Errors
    /// If a resource is of other manifests or is replaced or removed twice, or resources that share an anchor cannot be
    /// edited without changing each other.
    pub fn render<'m>(
        &'m self,
        edits: impl IntoIterator<Item = Edit<'m>>,
        results: impl IntoIterator<Item = FunctionResult, IntoIter: Clone>,
    ) -> Result<Vec<String>, Error> {
        let results = results.into_iter();
        let mut by_file = HashMap::<usize, Vec<_>>::new();
        for edit in edits.into_iter().filter(|edit| !edit.is_empty()) {
            let position = edit.resource.file.position;
            let own = self
                .files
                .binary_search_by_key(&position, |file| file.position);
            if !own
                .is_ok_and(|index| std::ptr::eq(&raw const self.files[index], edit.resource.file))
            {
                let message = format!("{} is not among these manifests", edit.resource);
                return Err(Error::new(Location::default(), message));
            }
            by_file.entry(position).or_default().push(edit);
        }
        let render = |file: &'m File<'m>| {
            let edits = by_file.remove(&file.position).unwrap_or_default();
            render_file(file, edits, results.clone()).map_err(|fault| file.error(fault))
        };
        self.files.iter().map(render).collect()
    }
}

/// The resources that come and go in one file, each by the node of the resource concerned.
#[derive(Default)]
pub(crate) struct Turnover {
    pub(crate) removed: HashSet<NodeId>,
    /// To be added after it, as documents or as items of its list.
    pub(crate) documents: HashMap<NodeId, Vec<String>>,
    items: HashMap<NodeId, Vec<Value>>,
}

impl Turnover {
    fn added_after(&self, node: Node<'_>) -> &[Value] {
        self.items.get(&node.id()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn concerns(&self, node: NodeId) -> bool {
        self.removed.contains(&node)
            || self.documents.contains_key(&node)
            || self.items.contains_key(&node)
    }
}

fn render_file<'m>(
    file: &'m File<'m>,
    edits: Vec<Edit<'m>>,
    results: impl Iterator<Item = FunctionResult>,
) -> Result<String, Fault> {
    let mut editor = Editor::default();
    let mut turnover = Turnover::default();
    let mut entangled = BTreeMap::new();
    let mut changed = HashSet::new();
    let mut placement = None;
    let is_tangled = edits.iter().any(|edit| edit.resource.item.is_entangled);
    for Edit { resource, change } in edits {
        let id = resource.item.node;
        if !matches!(change, Change::Add(_) | Change::AddDocument(_)) && !changed.insert(id) {
            let message = format!("{resource} is changed by two edits");
            return Err(Fault::new(resource.node().start(), message));
        }
        match change {
            Change::Nothing => {}
            Change::Splice(splice) => editor.splices.push(splice),
            Change::Entangled(value) => _ = entangled.insert(id, value),
            Change::Remove => _ = turnover.removed.insert(id),
            Change::AddDocument(text) => turnover.documents.entry(id).or_default().push(text),
            Change::Add(mut value) => {
                let placement = placement.get_or_insert_with(|| Placement::new(file));
                placement.place(&mut value, resource);
                match resource.item.home {
                    Home::Document(_) => turnover
                        .documents
                        .entry(id)
                        .or_default()
                        .push(resource.style().document(&value)),
                    Home::List(_) | Home::FunctionConfig => {
                        turnover.items.entry(id).or_default().push(value);
                    }
                }
            }
        }
    }

    let expected = if is_tangled {
        edit_entangled(file, entangled, &turnover, &mut editor)?
    } else {
        Vec::new()
    };
    stream::edit(file, &mut turnover, &mut editor.splices);
    let mut wrappers: Vec<_> = (file.items.iter())
        .filter(|item| turnover.concerns(item.node))
        .filter_map(|item| match item.home {
            Home::List(wrapper) => Some(wrapper),
            Home::Document(_) | Home::FunctionConfig => None,
        })
        .collect();
    // Inner lists first: their additions precede what the outer one adds at the same place.
    wrappers.sort_unstable_by(|a, b| b.cmp(a));
    wrappers.dedup();
    for wrapper in wrappers {
        edit_items(file, file.tree.node(wrapper), &turnover, &mut editor)?;
    }
    drop(turnover);
    let mut results = results.map(|result| result.to_value()).peekable();
    if let Some(root) = file.resource_list.filter(|_| results.peek().is_some()) {
        add_results(file, file.tree.node(root), results, &mut editor)?;
    }

    let text = file.tree.text();
    let output = splice::apply(text, 0..text.len(), &mut editor.splices)?;
    verify_entangled(&output, &expected)?;
    Ok(output)
}

/// Edits all resources that share anchors in one pass, so that an alias to a value that changes
/// is written out even in a resource that is not itself edited. Gives what each should then mean.
fn edit_entangled<'m>(
    file: &'m File<'m>,
    mut values: BTreeMap<NodeId, Value>,
    turnover: &Turnover,
    editor: &mut Editor,
) -> Result<Vec<(Node<'m>, Value)>, Fault> {
    let mut expected = Vec::new();
    let mut visited = HashSet::new();
    for resource in file.resources().filter(|r| r.item.is_entangled) {
        let node = resource.node();
        visited.extend(node.aliases().map(Node::id));
        if turnover.removed.contains(&node.id()) {
            editor.discard(node);
            continue;
        }
        let value = values.remove(&node.id());
        let is_edited = value.is_some() || editor.is_stale(node);
        let value = value.unwrap_or_else(|| node.to_value());
        if is_edited {
            editor.update_root(node, &value, resource.style())?;
        }
        expected.push((node, value));
    }
    let mut others = file.tree.aliases().filter(|a| !visited.contains(&a.id()));
    match others.find(|alias| editor.is_stale(*alias)) {
        Some(alias) => Err(Fault::new(
            alias.start(),
            "this alias stands for part of a resource that has to change; write it out",
        )),
        None => Ok(expected),
    }
}

fn verify_entangled(output: &str, expected: &[(Node<'_>, Value)]) -> Result<(), Fault> {
    let Some((first, _)) = expected.first() else {
        return Ok(());
    };
    let file = File::parse((0, Source::new(output))).map_err(|_| unsafe_layout(*first))?;
    let mut resources = file.resources();
    for (node, value) in expected {
        if !resources.any(|resource| resource.node().means(value)) {
            return Err(unsafe_layout(*node));
        }
    }
    Ok(())
}

fn entry_named<'t>(mapping: Node<'t>, name: &str) -> Option<Entry<'t>> {
    let is_named = |entry: &Entry<'_>| entry.key.and_then(Node::scalar) == Some(name);
    Entry::all(mapping).into_iter().rfind(is_named)
}

fn edit_items(
    file: &File<'_>,
    wrapper: Node<'_>,
    turnover: &Turnover,
    editor: &mut Editor,
) -> Result<(), Fault> {
    let items = entry_named(wrapper, "items").ok_or_else(|| unsafe_layout(wrapper))?;
    let mut steps = Vec::new();
    for entry in Entry::all(items.value) {
        steps.push(if turnover.removed.contains(&entry.value.id()) {
            Step::Remove(entry, Comments::Drop)
        } else {
            Step::Keep(entry)
        });
        steps.extend(turnover.added_after(entry.value).iter().map(as_item));
    }
    let style = file.style().inside(wrapper);
    if steps.iter().all(|step| matches!(step, Step::Remove(..))) {
        return editor.replace(items, &Value::Sequence(Vec::new()), style);
    }
    extend_list(items.value, steps, style, editor);
    Ok(())
}

/// Keeps what earlier functions reported, and repeats nothing.
fn add_results(
    file: &File<'_>,
    root: Node<'_>,
    results: impl Iterator<Item = Value>,
    editor: &mut Editor,
) -> Result<(), Fault> {
    let style = file.style().inside(root);
    let Some(entry) = entry_named(root, "results") else {
        start_results(root, results, style, editor);
        return Ok(());
    };
    let earlier = entry.value.to_value();
    if earlier.items().is_empty() {
        return editor.replace(entry, &Value::Sequence(results.collect()), style);
    }
    let as_json = |result: &Value| serde_json::to_string(result).unwrap_or_default();
    let earlier: HashSet<_> = earlier.items().iter().map(as_json).collect();
    let new: Vec<_> = results
        .filter(|result| !earlier.contains(&as_json(result)))
        .collect();
    let kept = Entry::all(entry.value).into_iter().map(Step::Keep);
    let steps = kept.chain(new.iter().map(as_item));
    extend_list(entry.value, steps.collect(), style, editor);
    Ok(())
}

fn start_results(
    root: Node<'_>,
    mut results: impl Iterator<Item = Value>,
    style: Style<'_>,
    editor: &mut Editor,
) {
    // Their values take several times the memory of their text, so where lines can simply be
    // appended, they are made one at a time.
    let can_append = root.layout() == Some(Layout::Block) && !root.is_open_ended();
    let first = results
        .by_ref()
        .take(if can_append { 1 } else { usize::MAX });
    let (key, value) = (Some("results"), &Value::Sequence(first.collect()));
    let kept = Entry::all(root).into_iter().map(Step::Keep);
    let steps = kept.chain([Step::Insert(NewEntry { key, value })]);
    extend_list(root, steps.collect(), style, editor);

    let end = editor
        .splices
        .last()
        .map_or(root.end(), |splice| splice.range.end);
    let first_key = root.children().next();
    let column = text::column(
        root.source(),
        first_key.map_or(root.start(), Node::outer_start),
    ) + style.dash_indent;
    let line = style.line(column);
    for value in results {
        let item = style.block_entry(
            &line,
            NewEntry {
                key: None,
                value: &value,
            },
            column,
        );
        editor.splices.push(Splice::insert(end, item.as_str()));
    }
}

fn as_item<'t>(value: &Value) -> Step<'t, '_> {
    Step::Insert(NewEntry { key: None, value })
}

fn extend_list(
    list: Node<'_>,
    mut steps: Vec<Step<'_, '_>>,
    style: Style<'_>,
    editor: &mut Editor,
) {
    close_open_end(&mut steps);
    rearrange(list, &steps, style, &mut editor.splices);
}
