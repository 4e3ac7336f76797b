//! Trying single values on a chart, for what a map has to foresee and a render simply shows.

use std::collections::BTreeSet;

use gitops_render::Schema;
use kustomize_krm::Value;

use crate::report::Error;
use crate::run::charts::{Changes, Render, Renderer, name_of};

/// Keys into the values, joined with dots.
pub(super) type Key = String;

pub(super) struct Prober<'c> {
    pub(super) renderer: &'c Renderer<'c>,
    /// What each trial starts from.
    pub(super) given: Changes,
    defaults: Value,
    /// Every key of those, the shortest first.
    keys: Vec<Key>,
}

impl<'c> Prober<'c> {
    pub(super) fn new(renderer: &'c Renderer<'c>) -> Self {
        let defaults = renderer.defaults();
        let (mut keys, mut open) = (Vec::new(), vec![(String::new(), &defaults)]);
        while let Some((parent, value)) = open.pop() {
            // A key with a dot cannot be named in a map, and a global one reaches many workloads.
            for (key, value) in value
                .entries()
                .filter(|(key, _)| !key.contains('.') && *key != "global")
            {
                keys.push(join(&parent, key));
                open.push((join(&parent, key), value));
            }
        }
        keys.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        Self {
            renderer,
            given: Changes::new(),
            defaults,
            keys,
        }
    }

    /// The keys that `is_likely` picks by their lower-case name and their default.
    pub(super) fn keys(&self, is_likely: impl Fn(&str, &Value) -> bool) -> Vec<Key> {
        let is_it = |key: &&Key| {
            self.default_of(key)
                .is_some_and(|own| is_likely(&key.to_lowercase(), own))
        };
        self.keys.iter().filter(is_it).cloned().collect()
    }

    /// Those that a template reads though the values lack them, or have them only in a comment.
    pub(super) fn unlisted_keys(&self) -> BTreeSet<Key> {
        let templates = self.renderer.chart.templates();
        let uses = templates
            .iter()
            .flat_map(|own| own.split(".Values.").skip(1));
        let keys = uses.filter_map(|own| {
            own.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '.'))
                .next()
        });
        keys.filter(|own| self.default_of(own).is_none())
            .map(str::to_owned)
            .collect()
    }

    pub(super) fn named(&self, names: &[&str]) -> Vec<Key> {
        self.keys(|key, _| names.iter().any(|name| last(key) == name.to_lowercase()))
    }

    pub(super) fn default_of(&self, key: &str) -> Option<&Value> {
        self.defaults.at(key.split('.'))
    }

    /// Whether a switch is on in each trial.
    pub(super) fn is_on(&self, key: &str) -> bool {
        let given = self
            .given
            .iter()
            .find(|(own, _)| own.to_string() == key)
            .map(|(_, own)| own);
        let stated = given.or(self.renderer.stated.values.at(key.split('.')));
        stated.or(self.default_of(key)) == Some(&true.into())
    }

    pub(super) fn render_given(&self) -> Result<Render, Error> {
        self.renderer
            .render(&self.given, Schema::Checked)
            .map_err(Error::Render)
    }

    /// `None` if the chart refuses the values.
    pub(super) fn try_with(
        &self,
        changes: impl IntoIterator<Item = (Key, Value)>,
    ) -> Option<Render> {
        let more = changes.into_iter().map(|(key, value)| (key.into(), value));
        let changes: Changes = self.given.iter().cloned().chain(more).collect();
        self.renderer.render(&changes, Schema::Checked).ok()
    }
}

/// Those that a map can describe.
pub(super) fn workloads(render: &Render) -> impl Iterator<Item = &Value> {
    render.of_kind(&["Deployment", "StatefulSet"])
}

pub(super) fn workload<'r>(render: &'r Render, name: &str) -> Option<&'r Value> {
    workloads(render).find(|own| name_of(own) == name)
}

pub(super) fn join(parent: &str, key: &str) -> Key {
    if parent.is_empty() {
        key.to_owned()
    } else {
        format!("{parent}.{key}")
    }
}

pub(super) fn last(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}

pub(super) fn parent(key: &str) -> &str {
    key.rsplit_once('.').map_or("", |(parent, _)| parent)
}
