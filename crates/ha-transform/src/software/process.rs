//! A container as it would start: its words, its environment and its config files.

use kustomize_krm::Path;

use super::{ConfigEntry, ConfigFile, Content, Form, Item, Parameter};
use crate::kube::pod::{Container, Mount};

pub(crate) struct Process<'a> {
    pub(crate) container: &'a Container,
    pub(crate) field: Path,
    /// The command and arguments, split at white space so that `sh -c` hides nothing.
    pub(crate) words: Vec<Word>,
    pub(crate) variables: Vec<Variable>,
    /// Whether `envFrom` names something that is not in the input.
    pub(crate) has_unseen_variables: bool,
    pub(crate) files: Vec<&'a ConfigFile>,
    /// Its mounts of ConfigMaps and Secrets that are not in the input.
    pub(crate) unseen_mounts: Vec<&'a Mount>,
}

pub(crate) struct Word {
    pub(crate) text: String,
    pub(crate) item: Item,
}

pub(crate) struct Variable {
    pub(super) name: String,
    pub(crate) value: Content,
    item: Item,
}

impl<'a> Process<'a> {
    /// One with no words, variables or files yet.
    pub(crate) fn new(field: Path, container: &'a Container) -> Self {
        Self {
            container,
            field,
            words: Vec::new(),
            variables: Vec::new(),
            has_unseen_variables: false,
            files: Vec::new(),
            unseen_mounts: Vec::new(),
        }
    }

    pub(crate) fn set(&mut self, name: String, value: Content, item: Item) {
        match self.variables.iter().position(|v| v.name == name) {
            Some(_) if value == Content::Unset => return,
            Some(earlier) => _ = self.variables.remove(earlier),
            None => {}
        }
        self.variables.push(Variable { name, value, item });
    }

    /// Replaces `$(NAME)` as the kubelet does, and a shell's `$NAME` and `${NAME}`, where the value
    /// is short enough to be a setting. One from a Secret stays out, since words may be shown.
    pub(crate) fn expand(&self, text: &str) -> String {
        let mut parts = text.split('$');
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let inner = part.strip_prefix(['(', '{']).unwrap_or(part);
            let length = inner
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(inner.len());
            let (name, rest) = inner.split_at(length);
            let rest = if inner.len() < part.len() {
                rest.strip_prefix([')', '}'])
            } else {
                Some(rest)
            };
            let value = self
                .variables
                .iter()
                .rfind(|v| v.name == name)
                .and_then(|v| match &v.value {
                    Content::Plain(text) => Some(text.as_str()),
                    _ => None,
                });
            match value.filter(|value| value.len() <= 256).zip(rest) {
                Some((value, rest)) => expanded.extend([value, rest]),
                None => expanded.extend(["$", part]),
            }
        }
        expanded
    }

    /// The field that holds an item or, for `None`, the container.
    pub(crate) fn field_of(&self, item: impl Into<Option<Item>>) -> Path {
        match item.into() {
            Some(Item { list, index }) => self.field.clone().key(list).index(index),
            None => self.field.clone(),
        }
    }

    pub(super) fn settings(&self) -> impl Iterator<Item = &'a ConfigEntry> + Clone {
        self.files.iter().flat_map(|file| file.settings())
    }

    /// In the order of their precedence, the strongest last.
    pub(crate) fn parameters(&self) -> Vec<Parameter<'_>> {
        let variables = self.variables.iter().map(|variable| {
            let form = Form::Variable(&variable.value);
            Parameter::new(&variable.name, form, Some(variable.item))
        });
        let flags = self
            .words
            .iter()
            .enumerate()
            .filter_map(|(position, word)| {
                let next = self.words.get(position + 1).map(|next| next.text.as_str());
                Parameter::flag(&word.text, next, Some(word.item))
            });
        let settings = self.settings().map(ConfigEntry::as_parameter);
        settings.chain(variables).chain(flags).collect()
    }
}
