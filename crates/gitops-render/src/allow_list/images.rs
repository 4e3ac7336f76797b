//! `images`.

use std::collections::HashMap;

use kustomize_krm::Value;

use super::Object;
use crate::values::stated;

/// The entries for each name, with their positions.
type Entries<'e> = HashMap<&'e str, Vec<(usize, &'e Value)>>;

/// Whether each entry names one image. kustomize takes the name for a regular expression.
pub(super) fn are_plain(entries: &[Value]) -> bool {
    entries.iter().all(|entry| {
        let name = entry.text("name").unwrap_or_default();
        let is_literal = |c: char| c.is_ascii_alphanumeric() || "./_-:".contains(c);
        name.chars().all(is_literal) && split(name).0 == name && entry.get("tagSuffix").is_none()
    })
}

pub(super) fn apply(entries: &[Value], objects: &mut [Object]) {
    let mut by_name = Entries::new();
    for (position, entry) in entries.iter().enumerate() {
        let name = entry.text("name").unwrap_or_default();
        by_name.entry(name).or_default().push((position, entry));
    }
    let has_images = |object: &&mut Object| object.kind() != "CustomResourceDefinition";
    if !by_name.is_empty() {
        for object in objects.iter_mut().filter(has_images) {
            visit(&mut object.value, &by_name);
        }
    }
}

fn visit(value: &mut Value, entries: &Entries<'_>) {
    match value {
        Value::Sequence(items) => items.iter_mut().for_each(|item| visit(item, entries)),
        Value::Mapping(mapping) => mapping.retain(|key, child| {
            if let ("containers" | "initContainers", Value::Sequence(items)) = (key, &mut *child) {
                for image in items.iter_mut().filter_map(|item| item.get_mut("image")) {
                    if let Value::String(image) = image {
                        replace(image, entries);
                    }
                }
            }
            visit(child, entries);
            true
        }),
        _ => {}
    }
}

/// A later entry applies to what an earlier one has made.
fn replace(image: &mut String, entries: &Entries<'_>) {
    let mut from = 0;
    loop {
        let (name, version) = split(image);
        let mut own = entries.get(name).into_iter().flatten();
        let Some(&(position, entry)) = own.find(|(position, _)| *position >= from) else {
            return;
        };
        let text = |key| stated(entry, key);
        let version = match (text("newTag"), text("digest")) {
            (None, None) => version.to_owned(),
            (Some(tag), None) => format!(":{tag}"),
            (None, Some(digest)) => format!("@{digest}"),
            (Some(tag), Some(digest)) => format!(":{tag}@{digest}"),
        };
        *image = format!("{}{version}", text("newName").unwrap_or(name));
        from = position + 1;
    }
}

/// The name, and the tag and digest with their marks.
fn split(image: &str) -> (&str, &str) {
    let path = image.find('/').unwrap_or(0);
    let end = image[path..].find([':', '@']);
    image.split_at(end.map_or(image.len(), |end| path + end))
}
