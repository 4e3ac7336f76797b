//! Writes the `results` of a ResourceList.

use foldhash::HashSet;

use super::{as_item, entry_named, extend_list};
use crate::item::is_sequence;
use crate::results::FunctionResult;
use crate::value::Value;
use crate::yaml::edit::{Editor, Entry, Step};
use crate::yaml::emit::NewEntry;
use crate::yaml::splice::Splice;
use crate::yaml::style::Style;
use crate::yaml::{Fault, Layout, Node};

/// Keeps what earlier functions reported, and repeats nothing.
pub(super) fn add(
    root: Node<'_>,
    results: impl Iterator<Item = FunctionResult>,
    style: Style<'_>,
    editor: &mut Editor,
) -> Result<(), Fault> {
    let entry = entry_named(root, "results");
    let earlier = entry.map_or(Value::Null, |entry| entry.value.to_value());
    let as_json = |result: &Value| serde_json::to_string(result).unwrap_or_default();
    let known: HashSet<_> = earlier.items().iter().map(as_json).collect();
    let mut new = results
        .map(|result| result.to_value())
        .filter(|result| known.is_empty() || !known.contains(&as_json(result)));

    // Their values take several times the memory of their text, so where lines can simply be
    // appended, all but the first are made one at a time.
    let column = dash_column(root, entry, style);
    let first: Vec<_> = new
        .by_ref()
        .take(column.map_or(usize::MAX, |_| 1))
        .collect();
    if first.is_empty() {
        return Ok(());
    }
    match entry {
        None => {
            let (key, value) = (Some("results"), &Value::Sequence(first));
            append(root, [Step::Insert(NewEntry { key, value })], style, editor);
        }
        Some(entry) if is_sequence(entry.value) && !known.is_empty() => {
            append(entry.value, first.iter().map(as_item), style, editor);
        }
        Some(entry) => {
            let all = earlier.items().iter().cloned().chain(first).collect();
            editor.replace(entry, &Value::Sequence(all), style)?;
        }
    }
    if let (Some(column), Some(last)) = (column, editor.splices.last()) {
        let (end, line) = (last.range.end, style.line(column));
        editor.splices.extend(new.map(|result| {
            let (key, value) = (None, &result);
            let item = style.block_entry(&line, NewEntry { key, value }, column);
            Splice::insert(end, item.as_str())
        }));
    }
    Ok(())
}

/// The column of the dashes of `results`, if it is or will be a block that lines may follow.
fn dash_column(root: Node<'_>, results: Option<Entry<'_>>, style: Style<'_>) -> Option<usize> {
    let column = |collection: Node<'_>| {
        let is_block = collection.layout() == Some(Layout::Block) && !collection.is_open_ended();
        (Entry::all(collection).first())
            .filter(|_| is_block)
            .map(Entry::column)
    };
    match results.map(|entry| entry.value) {
        Some(list) if list.children().next().is_some() => {
            column(list).filter(|_| is_sequence(list))
        }
        _ => Some(column(root)? + style.dash_indent),
    }
}

fn append<'t, 'v>(
    collection: Node<'t>,
    insertions: impl IntoIterator<Item = Step<'t, 'v>>,
    style: Style<'_>,
    editor: &mut Editor,
) {
    let kept = Entry::all(collection).into_iter().map(Step::Keep);
    extend_list(collection, kept.chain(insertions).collect(), style, editor);
}
