//! Each workload's end state, as a decision for each part of the pattern. A file decides each part.

mod budget;
mod decision;
mod failover;
mod intent;
mod narrowing;
mod peers;
mod ports;
mod replicas;
mod rollout;
mod shutdown;
mod singleton;
mod spread;
mod subject;

use std::collections::BTreeMap;
use std::ops::Index;

use kustomize_krm::Resource;

use self::decision::Decided;
pub(crate) use self::decision::Decision;
pub(crate) use self::intent::{Intent, NewBudget, NewSpread, PeerPolicy, Taints, domains};
pub(crate) use self::peers::PeerTraffic;
pub(crate) use self::rollout::{SurgeObstacle, surge_obstacle};
pub(crate) use self::subject::Subject;
use crate::inventory::{Inventory, Workload};
use crate::kube::{Rolling, Scale, node};
use crate::policy::Settings;
use crate::report::{ByPart, Part, Role};
use crate::role;

/// The workloads for which a simulation found no capacity, on the nodes or in a quota, each with the
/// cause.
#[derive(Default)]
pub(crate) struct Capacity<'m> {
    pub(crate) unschedulable: BTreeMap<Resource<'m>, String>,
    /// Those whose rollout would wait for a surge pod.
    pub(crate) no_surge_capacity: BTreeMap<Resource<'m>, String>,
}

pub(crate) struct Plan<'a, 'm> {
    pub(crate) subject: Subject<'a, 'm>,
    /// The replicas that it runs in the end.
    pub(crate) scale: Scale,
    decisions: ByPart<Decision<'m>>,
    /// What keeps a singleton at one copy. It counts as replicas.
    pub(crate) pin: Decision<'m>,
    /// `matchLabelKeys` for the author's own constraints. It counts as spread.
    pub(crate) revision_keys: Decision<'m>,
    /// The NetworkPolicy for a quorum. Being a generated resource, it counts as budget.
    pub(crate) peers: Decision<'m>,
    pub(crate) peer_traffic: Option<PeerTraffic<'m>>,
}

impl<'m> Index<Part> for Plan<'_, 'm> {
    type Output = Decision<'m>;

    fn index(&self, part: Part) -> &Decision<'m> {
        &self.decisions[part]
    }
}

impl<'a, 'm> Plan<'a, 'm> {
    pub(crate) fn new(
        workload: &'a Workload<'m>,
        inventory: &'a Inventory<'m>,
        settings: Settings<'a>,
        capacity: &'a Capacity<'m>,
    ) -> Self {
        let described = Some(settings.policy.nodes()).filter(|nodes| !nodes.is_empty());
        let subject = Subject {
            nodes: described.map(|nodes| node::eligible(nodes, &workload.pod)),
            no_surge_capacity: capacity
                .no_surge_capacity
                .get(&workload.resource)
                .map(String::as_str),
            workload,
            inventory,
            judgement: role::judge(workload, inventory, &settings),
            settings,
        };
        let peer_traffic = peers::traffic(&subject);
        let mut plan = Self {
            scale: workload.scale(),
            decisions: ByPart::new(|_| Decision::leave(KEPT)),
            pin: subject.unless_blocked(&singleton::PARTS, singleton::decide(&subject)),
            revision_keys: subject
                .unless_blocked(&[Part::Spread], spread::decide_revision_keys(&subject)),
            peers: subject.unless_blocked(
                &[Part::Budget],
                peers::decide(&subject, peer_traffic.as_ref()),
            ),
            peer_traffic,
            subject,
        };
        for part in Part::ALL {
            plan.decisions[part] = plan.subject.unless_blocked(&[part], plan.decide(part));
            if part == Part::Replicas {
                plan.scale = replicas::end_scale(workload, plan.intents_of(part));
            }
        }
        plan
    }

    /// It may rely on the parts that come before this one.
    fn decide(&self, part: Part) -> Decided<'m> {
        let Self { subject, scale, .. } = self;
        match part {
            Part::Replicas => replicas::decide(subject),
            Part::Spread => spread::decide(subject),
            Part::Rollout => rollout::decide(subject, scale, &self[Part::Spread]),
            Part::Budget => budget::decide(subject, scale),
            Part::Shutdown => shutdown::decide(subject),
            Part::Failover => failover::decide(subject),
        }
    }

    fn intents_of(&self, part: Part) -> impl Iterator<Item = &Intent<'m>> {
        let besides = match part {
            Part::Replicas => self.pin.intents(),
            Part::Spread => self.revision_keys.intents(),
            Part::Budget => self.peers.intents(),
            Part::Rollout | Part::Shutdown | Part::Failover => &[],
        };
        self[part].intents().iter().chain(besides)
    }

    /// The decision that says whether a part changes, and why not.
    pub(crate) fn deciding(&self, part: Part) -> &Decision<'m> {
        match part {
            Part::Replicas | Part::Rollout if self.subject.judgement.role == Role::Singleton => {
                &self.pin
            }
            Part::Spread if !self.revision_keys.intents().is_empty() => &self.revision_keys,
            _ => &self[part],
        }
    }

    /// The plan that changes nothing, and keeps a budget that an earlier run generated.
    pub(crate) fn into_status_quo(self) -> Self {
        let workload = self.subject.workload;
        let budget = workload.generated_budget.as_ref().and_then(|budget| {
            let (selector, limit) = (workload.selector.clone(), budget.limit.clone()?);
            Some(Intent::GenerateBudget(NewBudget {
                selector,
                limit,
                evicts_unhealthy: budget.evicts_unhealthy,
            }))
        });
        let leave = || Decision::leave(KEPT);
        let mut decisions = ByPart::new(|_| leave());
        decisions[Part::Budget] = Decision::change_or(budget.into_iter().collect(), KEPT);
        Self {
            scale: workload.scale(),
            decisions,
            pin: leave(),
            revision_keys: leave(),
            peers: leave(),
            ..self
        }
    }

    /// The rolling update that it has in the end, or `None` for `Recreate`.
    pub(crate) fn rolling(&self) -> Option<Rolling> {
        self.intents().fold(
            self.subject.workload.strategy.rolling(),
            |rolling, intent| match intent {
                Intent::Recreate => None,
                Intent::Roll(new) => Some(new.clone()),
                Intent::FreePods(amount) => rolling.map(|rolling| Rolling {
                    max_unavailable: amount.clone(),
                    ..rolling
                }),
                _ => rolling,
            },
        )
    }

    pub(crate) fn is_skipped(&self) -> bool {
        self.subject.judgement.role == Role::Skip
    }

    /// Whether what is written for it is its author's at once, with no record.
    pub(crate) fn disowns(&self) -> bool {
        !self.subject.settings.policy.records()
    }

    pub(crate) fn intents(&self) -> impl Iterator<Item = &Intent<'m>> {
        Part::ALL.into_iter().flat_map(|part| self.intents_of(part))
    }

    /// Whether it gives this budget another limit, or removes it.
    pub(crate) fn replaces(&self, budget: Resource<'m>) -> bool {
        self.intents().any(|intent| {
            matches!(intent, Intent::SetLimit(own, _) | Intent::RemoveBudget(own) if *own == budget)
        })
    }

    /// Whether it adds required anti-affinity on this topology key.
    pub(crate) fn adds_required_anti_affinity(&self, key: &str) -> bool {
        spread::required_anti_affinity(&self[Part::Spread]).any(|own| own == key)
    }

    /// The preStop sleep that it gives this container, in seconds.
    pub(crate) fn new_sleep(&self, name: &str) -> Option<u32> {
        let mut intents = self[Part::Shutdown].intents().iter();
        intents.find_map(|intent| match intent {
            Intent::Sleep { container, seconds } if container == name => Some(*seconds),
            _ => None,
        })
    }

    /// The grace period that it sets, in seconds.
    pub(crate) fn new_grace_period(&self) -> Option<u32> {
        let mut intents = self[Part::Shutdown].intents().iter();
        intents.find_map(|intent| match intent {
            Intent::SetGracePeriod(seconds) => Some(*seconds),
            _ => None,
        })
    }
}

const TURNED_OFF: &str = "the policy turns this off";
const KEPT: &str = "what an earlier run wrote is kept, with any edits";
