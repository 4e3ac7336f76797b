//! What the policy and a workload's annotations, taken together, ask for it.

use std::num::NonZeroU32;

use super::layer::{DeclaredRole, Failover, Layer, Level, Method, Rollout, Spread};
use super::toggle::{Toggle, on};
use super::{Annotations, Entry, Policy, RuleLevel};
use crate::kube::pod::Strength;
use crate::kube::{Count, Limit, Rolling};
use crate::report::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SetBy {
    BuiltIn,
    Defaults,
    /// An entry or annotation, which overwrites what the author wrote.
    Named,
}

#[derive(Clone, Debug)]
pub(crate) struct Setting<T> {
    pub(crate) value: T,
    pub(crate) set_by: SetBy,
}

impl<T> Setting<T> {
    pub(crate) fn is_named(&self) -> bool {
        self.set_by == SetBy::Named
    }
}

#[derive(Debug)]
pub(crate) struct SpreadSettings {
    /// `None` is `false`.
    pub(crate) hostname: Setting<Option<Strength>>,
    pub(crate) zone: Setting<Option<Strength>>,
    pub(crate) method: Method,
}

impl SpreadSettings {
    /// Whether the policy asks for either level.
    pub(crate) fn is_declared(&self) -> bool {
        self.hostname.set_by.max(self.zone.set_by) > SetBy::BuiltIn
    }
}

#[derive(Debug)]
pub(crate) struct ShutdownSettings {
    pub(crate) sleep: Setting<u32>,
    pub(crate) grace_period: Setting<Option<u32>>,
}

#[derive(Debug)]
pub(crate) struct Settings<'a> {
    pub(crate) policy: &'a Policy,
    /// The annotations under the entries.
    named: Layer,
    /// The defaults under those.
    all: Layer,
    is_singled_out: bool,
}

impl<'a> Settings<'a> {
    /// `entries` are those whose targets match the workload, in order.
    pub(crate) fn new(
        policy: &'a Policy,
        annotations: &Annotations,
        entries: impl Iterator<Item = &'a Entry>,
    ) -> Self {
        let mut named = annotations.layer.clone();
        let mut all = policy.defaults.clone().under(&named);
        let mut is_singled_out = named.role.is_some() || named.replicas.is_some();
        for entry in entries {
            named = named.under(&entry.layer);
            all = all.under(&entry.layer);
            is_singled_out |= entry.singles_out();
        }
        named.replicas = named.replicas.map(|count| policy.resolve(count));
        Self {
            policy,
            named,
            all,
            is_singled_out,
        }
    }

    pub(crate) fn role(&self) -> DeclaredRole {
        let fallback = self.all.role.filter(|_| !self.is_singled_out);
        self.named.role.or(fallback).unwrap_or(DeclaredRole::Auto)
    }

    pub(crate) fn reason(&self) -> Option<&str> {
        self.named.reason.as_deref()
    }

    pub(crate) fn until(&self) -> Option<String> {
        self.named.until.map(|day| day.to_string())
    }

    pub(crate) fn assumes_stateless(&self) -> bool {
        self.all.assume_stateless.unwrap_or(true)
    }

    pub(crate) fn exact_replicas(&self) -> Option<&Count> {
        self.named.replicas.as_ref()
    }

    pub(crate) fn min_replicas(&self) -> Setting<u32> {
        Setting {
            value: self.all.min_replicas.map_or(2, NonZeroU32::get),
            set_by: self.set_by(|layer| layer.min_replicas.is_some()),
        }
    }

    pub(crate) fn level(&self, rule: Rule) -> Option<RuleLevel> {
        let named = self.named.rules.get(&rule).copied();
        named.or_else(|| self.policy.level(rule))
    }

    pub(crate) fn ignores(&self, rule: Rule) -> bool {
        self.level(rule) == Some(RuleLevel::Ignore)
    }

    fn set_by(&self, is_stated: impl Fn(&Layer) -> bool) -> SetBy {
        match (is_stated(&self.all), is_stated(&self.named)) {
            (true, true) => SetBy::Named,
            (true, false) => SetBy::Defaults,
            (false, _) => SetBy::BuiltIn,
        }
    }

    pub(crate) fn budget(&self) -> Option<Setting<Limit>> {
        let budget = enabled(self.all.budget.as_ref())?;
        Some(Setting {
            value: budget.limit().unwrap_or(Limit::ONE_AT_A_TIME),
            set_by: self
                .set_by(|layer| on(layer.budget.as_ref()).is_some_and(|b| b.limit().is_some())),
        })
    }

    pub(crate) fn spread(&self) -> Option<SpreadSettings> {
        let spread = enabled(self.all.spread.as_ref())?;
        let level = |field: fn(&Spread) -> Option<Level>| Setting {
            value: field(&spread).unwrap_or(Level::Soft).strength(),
            set_by: self.set_by(|layer| on(layer.spread.as_ref()).and_then(field).is_some()),
        };
        Some(SpreadSettings {
            hostname: level(|spread| spread.hostname),
            zone: level(|spread| spread.zone),
            method: spread.method.unwrap_or_default(),
        })
    }

    pub(crate) fn rollout(&self) -> Option<Setting<Rolling>> {
        Some(Setting {
            value: enabled(self.all.rollout.as_ref())?.rolling(),
            set_by: self.set_by(|layer| on(layer.rollout.as_ref()).is_some_and(Rollout::is_stated)),
        })
    }

    /// In seconds. Unlike the other parts it is off unless someone mentions it.
    pub(crate) fn failover(&self) -> Option<u32> {
        on(self.all.failover.as_ref()).map(Failover::seconds)
    }

    pub(crate) fn shutdown(&self) -> Option<ShutdownSettings> {
        let shutdown = enabled(self.all.shutdown.as_ref())?;
        let stated = |layer: &Layer| on(layer.shutdown.as_ref()).cloned().unwrap_or_default();
        Some(ShutdownSettings {
            sleep: Setting {
                value: shutdown.sleep(),
                set_by: self.set_by(|layer| stated(layer).sleep_seconds.is_some()),
            },
            grace_period: Setting {
                value: shutdown.grace_period_seconds.map(NonZeroU32::get),
                set_by: self.set_by(|layer| stated(layer).grace_period_seconds.is_some()),
            },
        })
    }
}

/// A part that nobody mentions is on.
fn enabled<T: Clone + Default>(toggle: Option<&Toggle<T>>) -> Option<T> {
    match toggle {
        Some(Toggle::Off) => None,
        Some(Toggle::On(settings)) => Some(settings.clone()),
        None => Some(T::default()),
    }
}
