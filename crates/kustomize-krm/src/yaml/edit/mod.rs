//! Turns the difference between a node and a value into splices.

mod block;
mod entry;
mod flow;
mod verify;

use std::collections::HashSet;

use indexmap::IndexMap;

pub(crate) use self::entry::{Comments, Entry, Step, close_open_end, rearrange};
pub(crate) use self::verify::{check_line_ends, unsafe_layout, verify};
use super::emit::NewEntry;
use super::splice::Splice;
use super::style::Style;
use super::{Fault, Kind, Layout, Node, NodeId};
use crate::value::{Mapping, Value};

/// Walks nodes in the order of the text. An anchor precedes its aliases, so by the time it meets
/// an alias it knows whether the alias still stands for the same value.
#[derive(Default)]
pub(crate) struct Editor {
    pub(crate) splices: Vec<Splice>,
    /// Anchored nodes that have changed or gone.
    stale_anchors: HashSet<NodeId>,
}

impl Editor {
    /// Makes a mapping that is a document, or an item of a list, mean `target`.
    pub(crate) fn update_root(
        &mut self,
        root: Node<'_>,
        target: &Value,
        style: Style<'_>,
    ) -> Result<(), Fault> {
        match (root.kind(), target) {
            (Kind::Mapping(_), Value::Mapping(mapping)) if !mapping.is_empty() => {
                self.note_change(root, target);
                self.update_mapping(root, mapping, style)
            }
            _ => Err(Fault::new(root.start(), "only a mapping can be edited")),
        }
    }

    /// Notes that `node` is going, and the anchors in it.
    pub(crate) fn discard(&mut self, node: Node<'_>) {
        let anchored = node.subtree().filter(|node| node.is_anchored());
        self.stale_anchors.extend(anchored.map(Node::id));
    }

    /// Whether an alias in `node` has come to stand for something else.
    pub(crate) fn is_stale(&self, node: Node<'_>) -> bool {
        let is_stale = |alias: Node<'_>| self.stale_anchors.contains(&alias.resolved().id());
        !self.stale_anchors.is_empty() && node.aliases().any(is_stale)
    }

    fn note_change(&mut self, node: Node<'_>, target: &Value) {
        if node.is_anchored() && !node.means(target) {
            self.stale_anchors.insert(node.id());
        }
    }

    fn update(&mut self, entry: Entry<'_>, target: &Value, style: Style<'_>) -> Result<(), Fault> {
        let node = entry.value;
        if node.means(target) && !self.is_stale(node) {
            return Ok(());
        }
        self.note_change(node, target);
        let has_children = node.children().next().is_some();
        match (node.kind(), target) {
            (Kind::Mapping(_), Value::Mapping(mapping))
                if has_children && shares_key(node, mapping) =>
            {
                self.update_mapping(node, mapping, style)
            }
            (Kind::Sequence(_), Value::Sequence(items)) if has_children && !items.is_empty() => {
                self.update_sequence(node, items, style)
            }
            _ => self.replace(entry, target, style),
        }
    }

    pub(crate) fn replace(
        &mut self,
        entry: Entry<'_>,
        target: &Value,
        style: Style<'_>,
    ) -> Result<(), Fault> {
        for alias in entry.value.aliases() {
            alias.check_copyable()?;
        }
        self.discard(entry.value);
        self.splices.push(match entry.layout {
            Layout::Block => block::replace(entry, target, style),
            Layout::Flow => flow::replace(entry, target, style),
        });
        Ok(())
    }

    fn update_sequence(
        &mut self,
        node: Node<'_>,
        items: &[Value],
        style: Style<'_>,
    ) -> Result<(), Fault> {
        let entries = Entry::all(node);
        // With the equal ends set apart, one inserted or removed item shifts no other.
        let is_same = |(entry, item): &(&Entry<'_>, &Value)| entry.value.means(item);
        let shorter = entries.len().min(items.len());
        let suffix = if entries.len() == items.len() {
            0
        } else {
            let prefix = entries.iter().zip(items).take_while(is_same).count();
            let from_end = entries.iter().rev().zip(items.iter().rev());
            from_end.take(shorter - prefix).take_while(is_same).count()
        };
        let paired = shorter - suffix;
        let (surplus_entries, surplus_items) = (entries.len() - shorter, items.len() - shorter);

        let mut steps = Vec::new();
        let (mut entries, mut items) = (entries.into_iter(), items.iter());
        for position in 0..=shorter {
            if position == paired {
                for entry in entries.by_ref().take(surplus_entries) {
                    steps.push(self.remove(entry));
                }
                let new = items.by_ref().take(surplus_items);
                steps.extend(new.map(|value| Step::Insert(NewEntry { key: None, value })));
            }
            if let Some((entry, item)) = entries.next().zip(items.next()) {
                self.update(entry, item, style)?;
                steps.push(Step::Keep(entry));
            }
        }
        rearrange(node, &steps, style, &mut self.splices);
        Ok(())
    }

    fn update_mapping(
        &mut self,
        node: Node<'_>,
        target: &Mapping,
        style: Style<'_>,
    ) -> Result<(), Fault> {
        let style = style.inside(node);
        let entries = Entry::all(node);
        // For each key of the target, the entry that gives it its value.
        let mut givers: Vec<Option<usize>> = vec![None; target.len()];
        let mut steps = Vec::with_capacity(entries.len().max(target.len()));
        let mut merge: Option<(usize, IndexMap<&str, Node<'_>>)> = None;
        for (position, &entry) in entries.iter().enumerate() {
            let name = entry.key.map(Node::key_text).unwrap_or_default();
            if entry.key.is_some_and(|key| self.is_stale(key)) {
                steps.push(self.remove(entry));
            } else if entry.key.is_some_and(Node::is_merge_key) {
                let merged = entry.value.merged_entries();
                let is_wanted = merged.keys().all(|key| target.get(key).is_some());
                if is_wanted && !self.is_stale(entry.value) {
                    steps.push(Step::Keep(entry));
                } else {
                    steps.push(self.remove(entry));
                }
                merge = Some((position, merged));
            } else if let Some((index, value)) = target.find(name) {
                self.update(entry, value, style)?;
                givers[index] = Some(position);
                steps.push(Step::Keep(entry));
            } else {
                steps.push(self.remove(entry));
            }
        }

        // Kubernetes lets `<<` override the keys before it, so new keys go after it.
        let earliest = merge.as_ref().map_or(0, |(position, _)| position + 1);
        let mut new = Vec::new();
        let mut place = 0;
        for ((key, value), giver) in target.iter().zip(givers) {
            if let Some(position) = giver {
                place = position + 1;
                continue;
            }
            if let Some((position, merged)) = &merge
                && let Some(inherited) = merged.get(key)
            {
                if matches!(steps[*position], Step::Keep(_)) && inherited.means(value) {
                    continue;
                }
                inherited.check_copyable()?;
            }
            let key = Some(key);
            new.push((place.max(earliest), NewEntry { key, value }));
        }
        // A comment above the first key is about that key, and must not end up above another.
        let first_place = usize::from(entries.first().is_some_and(Entry::follows_comment));
        new.sort_by_key(|(place, _)| *place);
        for (place, entry) in new.into_iter().rev() {
            steps.insert(place.max(first_place), Step::Insert(entry));
        }
        close_open_end(&mut steps);
        rearrange(node, &steps, style, &mut self.splices);
        Ok(())
    }

    fn remove<'t, 'v>(&mut self, entry: Entry<'t>) -> Step<'t, 'v> {
        for node in entry.key.into_iter().chain([entry.value]) {
            self.discard(node);
        }
        Step::Remove(entry, Comments::Keep)
    }
}

fn shares_key(node: Node<'_>, target: &Mapping) -> bool {
    let is_shared = |key: Node<'_>| key.is_merge_key() || target.get(key.key_text()).is_some();
    !target.is_empty() && node.pairs().any(|(key, _)| is_shared(key))
}
