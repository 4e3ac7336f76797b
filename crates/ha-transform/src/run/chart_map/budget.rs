//! Whether a chart renders a disruption budget for a workload, and how to set it.

use kustomize_krm::{FieldError, Value};

use super::prober::{Key, Prober, join, workload, workloads};
use crate::kube::Limit;
use crate::policy::chart_map::{BudgetDefaults, ChartBudget, Several};
use crate::run::charts::{Render, protects};

const LIMITS: [&str; 2] = Limit::KEYS;
const UNHEALTHY: &str = ChartBudget::UNHEALTHY;

/// The `budget` of the workload's map, from the value that was `found` for it. `count` is the value of
/// its replicas, which are at two.
pub(super) fn describe(
    prober: &Prober<'_>,
    scaled: &Render,
    name: &str,
    found: Option<&ChartBudget>,
    count: Option<&Key>,
) -> Result<Option<ChartBudget>, FieldError> {
    let own = workload(scaled, name).and_then(|own| scaled.budgets_of(own).next()?.get("spec"));
    let by_default = own.map(defaults);
    let found = found.and_then(|budget| {
        let (key, switch) = (
            &budget.value.as_ref()?.to_string(),
            budget.switch.as_deref(),
        );
        Trial {
            prober,
            name,
            key,
            switch,
        }
        .describe(count, by_default.as_ref())
    });
    let unsettable = |limits: Value| {
        let default = BudgetDefaults {
            enabled: true,
            ..limits.read()?
        };
        Ok(ChartBudget {
            default,
            ..ChartBudget::default()
        })
    };
    found.or_else(|| by_default.map(unsettable)).transpose()
}

/// The limits that a budget states.
fn defaults(spec: &Value) -> Value {
    Value::mapping(LIMITS.into_iter().filter_map(|key| {
        Some((
            key,
            spec.get(key)
                .filter(|limit| **limit != Value::Null)?
                .clone(),
        ))
    }))
}

struct Trial<'a> {
    prober: &'a Prober<'a>,
    name: &'a str,
    key: &'a str,
    switch: Option<&'a str>,
}

impl Trial<'_> {
    /// The workload's one budget with this value switched on and these fields in it.
    fn render(&self, fields: &[(&str, Value)], more: Option<(Key, Value)>) -> Option<Value> {
        let on = self.switch.map(|switch| (switch, true.into()));
        let changes = on
            .iter()
            .chain(fields)
            .map(|(field, value)| (join(self.key, field), value.clone()));
        let render = self.prober.try_with(changes.chain(more))?;
        let [only] = render
            .budgets_of(workload(&render, self.name)?)
            .collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_shared = workloads(&render).filter(|own| protects(only, own)).count() > 1;
        only.get("spec").filter(|_| !is_shared).cloned()
    }

    /// Whether the limit comes out alone, as a number and as a percentage.
    fn takes(&self, limit: &str, unset: Option<&(&str, Value)>) -> bool {
        [Value::from(7), "70%".into()].into_iter().all(|amount| {
            let fields: Vec<_> = [(limit, amount.clone())]
                .into_iter()
                .chain(unset.filter(|(other, _)| *other != limit).cloned())
                .collect();
            self.render(&fields, None)
                .is_some_and(|spec| defaults(&spec) == Value::mapping([(limit, amount)]))
        })
    }

    fn describe(
        &self,
        count: Option<&Key>,
        by_default: Option<&Value>,
    ) -> Option<Result<ChartBudget, FieldError>> {
        let default = by_default
            .cloned()
            .or_else(|| Some(defaults(&self.render(&[], None)?)))
            .unwrap_or(Value::mapping([]));
        let stated = LIMITS
            .into_iter()
            .find(|limit| default.get(limit).is_some());
        let marked = [(stated.unwrap_or(LIMITS[0]), Value::from(7))];
        self.render(&marked, None)
            .filter(|spec| spec.get(marked[0].0) == Some(&marked[0].1))?;

        // Null is Helm's own way to drop a default, but kustomize may drop the null instead.
        let blanks = stated
            .into_iter()
            .flat_map(|limit| [(limit, Value::from("")), (limit, 0.into())])
            .map(Some);
        let unset = [None]
            .into_iter()
            .chain(blanks)
            .find(|unset| LIMITS.iter().all(|limit| self.takes(limit, unset.as_ref())));
        let mut takes: Vec<_> = unset
            .iter()
            .flat_map(|_| LIMITS.map(String::from))
            .collect();
        let evicts = self.render(
            &[marked[0].clone(), (UNHEALTHY, "AlwaysAllow".into())],
            None,
        );
        takes.extend(
            evicts
                .filter(|spec| spec.get(UNHEALTHY).is_some())
                .map(|_| UNHEALTHY.into()),
        );

        let is_on = self.switch.map_or(by_default.is_some(), |switch| {
            self.prober.default_of(&join(self.key, switch)) == Some(&true.into())
        });
        let several = match count {
            _ if by_default.is_some() && !is_on => Several::Suffice,
            Some(count)
                if self
                    .render(&marked, Some((count.clone(), 1.into())))
                    .is_none() =>
            {
                Several::Needed
            }
            _ => Several::Ignored,
        };
        Some(default.read().map(|limits| ChartBudget {
            value: Some(self.key.to_owned().into()),
            switch: self.switch.map(str::to_owned),
            default: BudgetDefaults {
                enabled: is_on,
                ..limits
            },
            several,
            unset: unset.flatten().map(|(_, blank)| blank),
            takes,
        }))
    }
}
