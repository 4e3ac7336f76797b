//! The values of a release that are not in its store.

use gitops_render::{Chart, Layer, Parameter};
use kustomize_krm::{Source, Value};

use super::store::{Store, ValuesFile};
use super::values::target_keys;
use crate::policy::chart_map::ValuePath;
use crate::record::{ArgoSource, Recorded};

#[derive(Clone, Debug, Default)]
pub(crate) struct Layers {
    /// What takes the place of the chart's `values.yaml`.
    pub(crate) defaults: Option<Value>,
    /// Whether the store is the chart's `values.yaml`.
    pub(crate) is_store_the_defaults: bool,
    /// Whether a null in the store only takes out what is below, and never reaches Helm.
    drops_nulls: bool,
    pub(crate) below: Value,
    /// What wins over the store, each with what holds it. The lowest comes first.
    pub(super) above: Vec<(String, Value)>,
    pub(crate) parameters: Vec<Parameter>,
    /// What holds values that cannot be seen.
    pub(crate) unseen: Option<String>,
}

/// A file that a release takes values from.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub(crate) file: ValuesFile,
    /// The values of the release's author that win over the file's.
    pub(crate) above: Value,
}

/// Lays `over` on `values`, as Helm does with one file after another.
pub(crate) fn lay(values: &mut Value, over: &Value) {
    if !over.is_blank() {
        values.merge(over.clone());
    }
}

/// As kustomize lays `valuesInline` on a file, where a null takes its key out.
fn lay_inline(values: &mut Value, over: &Value) {
    fn prune(values: &mut Value, over: &Value) {
        let Some(fields) = values.as_mapping_mut() else {
            return;
        };
        fields.retain(|key, own| {
            over.get(key).is_none_or(|over| {
                prune(own, over);
                *over != Value::Null
            })
        });
    }
    lay(values, over);
    prune(values, over);
}

impl Layers {
    /// The store is the highest layer that can be edited. `own` reads the values of such a layer.
    pub(super) fn of(
        release: &gitops_render::Release,
        chart: Option<&dyn Chart>,
        own: impl Fn(&Store, Recorded) -> Result<Value, String>,
    ) -> (Self, Store, Vec<Reading>) {
        let stores: Vec<_> = release
            .layers
            .iter()
            .map(|layer| store_of(layer, release))
            .collect();
        let position = stores.iter().rposition(Option::is_some);
        let file_at = |position: usize| match stores.get(position)? {
            Some(Store::File(own)) => Some(own),
            _ => None,
        };
        let defaults = file_at(0).filter(|_| matches!(release.layers[0], Layer::Defaults(_)));
        let written = position.and_then(file_at);
        let mut layers = Self {
            is_store_the_defaults: defaults
                .zip(written)
                .is_some_and(|(a, b)| a.key() == b.key()),
            drops_nulls: written.is_some_and(|own| !own.text().keeps_nulls()),
            parameters: release.parameters.clone(),
            ..Self::default()
        };
        let mut readings = Vec::<Reading>::new();
        for (index, (layer, store)) in release.layers.iter().zip(&stores).enumerate() {
            let (holder, values) = match (layer, store) {
                (_, Some(store)) => (String::new(), own(store, Recorded::Keep)),
                (Layer::Fixed { values, holder }, _) => (holder.clone(), Ok(values.clone())),
                (Layer::InChart { path, is_optional }, _) => {
                    let values = in_chart(chart, path).or_else(|why| {
                        (*is_optional && chart.is_some())
                            .then_some(Value::Null)
                            .ok_or(why)
                    });
                    (format!("the chart's `{path}`"), values)
                }
                (Layer::Unseen(holder), _) => (String::new(), Err(holder.clone())),
                _ => continue,
            };
            let values = values
                .map_err(|why| layers.unseen.get_or_insert(why))
                .unwrap_or_default();
            // What a run writes here must not free a file below for the next run.
            let authors = store
                .as_ref()
                .and_then(|store| own(store, Recorded::SET_ASIDE).ok());
            for reading in &mut readings {
                lay(&mut reading.above, authors.as_ref().unwrap_or(&values));
            }
            if let Some(Store::File(file)) = store {
                readings.push(Reading {
                    file: file.clone(),
                    above: Value::Null,
                });
            }
            match position {
                Some(store) if index > store => layers.above.push((holder, values)),
                _ if position == Some(index) || matches!(layer, Layer::Defaults(_)) => {}
                _ if file_at(index).is_some_and(|own| !own.text().keeps_nulls()) => {
                    lay_inline(&mut layers.below, &values);
                }
                _ => lay(&mut layers.below, &values),
            }
        }
        for reading in &mut readings {
            lay(&mut reading.above, &layers.parameter_values());
        }
        let nowhere = || {
            let mut holders = release.layers.iter().filter_map(|own| match own {
                Layer::Fixed { holder, .. } => Some(holder.clone()),
                _ => None,
            });
            Store::Nowhere(holders.next_back().unwrap_or_default())
        };
        let store = position
            .and_then(|own| stores[own].clone())
            .unwrap_or_else(nowhere);
        (layers, store, readings)
    }

    /// The values that Helm is given, where the store holds `own`. Its parameters are apart.
    pub(crate) fn for_helm(&self, own: &Value) -> Value {
        let mut values = Value::mapping([]);
        lay(&mut values, &self.below);
        if self.drops_nulls {
            lay_inline(&mut values, own);
        } else if !(self.is_store_the_defaults && values.is_blank()) {
            lay(&mut values, own);
        }
        self.above.iter().for_each(|(_, own)| lay(&mut values, own));
        values
    }

    /// All that the user has set, where the store holds `own`.
    pub(crate) fn merged(&self, own: &Value) -> Value {
        let mut values = Value::mapping([]);
        if self.is_store_the_defaults {
            lay(&mut values, own);
        }
        lay(&mut values, &self.for_helm(own));
        lay(&mut values, &self.parameter_values());
        values
    }

    /// What holds a value that wins over any that the store could have there.
    pub(crate) fn overrider(&self, path: &ValuePath) -> Option<&str> {
        let mut above = self.above.iter().rev();
        let of_parameter = path
            .is_set_in(&self.parameter_values())
            .then_some("a parameter");
        of_parameter.or_else(|| Some(&*above.find(|(_, values)| path.is_set_in(values))?.0))
    }

    /// An item of a list stands for the list.
    fn parameter_values(&self) -> Value {
        let mut values = Value::Null;
        for own in &self.parameters {
            let value = if own.is_text {
                own.value.as_str().into()
            } else {
                Value::plain(&own.value)
            };
            values.set(target_keys(&own.name).iter().map(String::as_str), value);
        }
        values
    }
}

fn store_of(layer: &Layer, release: &gitops_render::Release) -> Option<Store> {
    let file = |file: &_, entry| {
        Store::File(ValuesFile {
            file: std::sync::Arc::clone(file),
            entry,
        })
    };
    let source = || ArgoSource(release.source.clone());
    Some(match layer {
        Layer::Defaults(own) | Layer::File(own) => file(own, None),
        Layer::Inline(own, entry) => file(own, Some(*entry)),
        Layer::ValuesObject => Store::Object(source()),
        Layer::ValuesText => Store::Text(source()),
        Layer::InChart { .. } | Layer::Fixed { .. } | Layer::Unseen(_) => return None,
    })
}

/// Fails with what cannot be seen.
pub(super) fn in_chart(chart: Option<&dyn Chart>, path: &str) -> Result<Value, String> {
    let text = chart.and_then(|own| own.file(path.trim_start_matches("./")));
    let values = text.and_then(|own| Value::parse(Source::new(own)).ok());
    values.ok_or_else(|| format!("the chart's `{path}`, which the input does not show"))
}
