//! When the API refuses to evict a pod.

use super::budget::{Budget, Member};
use super::cluster_state::ClusterState;
use super::group::Controller;
use super::placement::Status;
use super::result::{GroupResult, Verdict};
use crate::kube::Limit;

fn blocked(cause: impl Into<String>, remedy: &'static str) -> GroupResult {
    GroupResult::new(Verdict::Blocked, cause).advise(remedy)
}

impl ClusterState<'_, '_> {
    /// Why the API would now refuse to evict a pod.
    pub(super) fn refusal_to_evict(&self, position: usize, pod: usize) -> Option<GroupResult> {
        let (group, status) = (
            &self.fleet.groups[position],
            self.placement.pods(position)[pod].status,
        );
        let all = group.budgets.iter().map(|&own| &self.fleet.budgets[own]);
        let mut budgets = all.filter(|own| own.selects(position, pod));
        let is_ready = matches!(status, Status::Ready(_));
        let budget = match (budgets.next(), budgets.next()) {
            _ if group.controller == Controller::None => {
                return Some(blocked(
                    "no controller would replace it, so `kubectl drain` refuses",
                    "delete it, or run it from a Deployment or a Job",
                ));
            }
            _ if matches!(status, Status::Starting(_)) => return None,
            _ if is_ready
                && group.keeps_last
                && self.ready(position) + self.ready_peers(position) <= 1 =>
            {
                return Some(blocked(
                    "its operator's budget never lets the last member go",
                    "run a second member, or switch that budget off",
                ));
            }
            (None, _) => return None,
            (Some(only), None) => only,
            (Some(_), Some(_)) => {
                return Some(blocked(
                    "more than one budget selects its pods, so none can be evicted",
                    "keep one of the budgets",
                ));
            }
        };
        if !is_ready && budget.evicts_unhealthy {
            return None;
        }
        let Some(limit) = &budget.limit else {
            return Some(blocked(
                format!(
                    "{} states no limit, so it allows no eviction",
                    budget.name()
                ),
                "give it `maxUnavailable: 1`",
            ));
        };
        if let Some(other) = budget.unscalable.as_ref().filter(|_| limit.needs_total()) {
            let cause = format!(
                "{} also selects the pods of {other}, so it allows no eviction",
                budget.name()
            );
            return Some(blocked(cause, "narrow the budget's selector"));
        }

        let Census {
            expected,
            selected,
            ready,
        } = self.census(budget);
        let by_limit = limit.needed_of(expected)?;
        let needed = by_limit.max(budget.needed_now);
        // Evicting a pod that is not Ready costs nothing, and is allowed while the budget is met.
        if ready > needed || (!is_ready && needed > 0 && ready == needed) {
            return None;
        }
        if needed > by_limit && ready > by_limit {
            let cause = format!(
                "the status of {} allows no eviction with {ready} Ready",
                budget.name()
            );
            return Some(blocked(cause, "see `kubectl describe pdb` for why"));
        }
        let cause = format!(
            "{} (`{limit}`) allows no eviction with {ready} of {selected} Ready",
            budget.name()
        );
        Some(if selected > needed {
            blocked(
                cause,
                if ready == 0 {
                    "get its pods Ready, or set `unhealthyPodEvictionPolicy: AlwaysAllow`"
                } else {
                    "get its other pods Ready first"
                },
            )
        } else if budget.may_be_lifted {
            GroupResult::new(
                Verdict::Unknown,
                format!("{cause}, unless its operator lifts that once the node is cordoned"),
            )
        } else if matches!(limit, Limit::MinAvailable(_)) {
            // The API rejects a budget that has both limits.
            blocked(
                cause,
                "use `maxUnavailable: 1` in place of `minAvailable`, or run more replicas",
            )
        } else {
            blocked(cause, "use `maxUnavailable: 1`, or run more replicas")
        })
    }

    fn census(&self, budget: &Budget<'_>) -> Census {
        let mut census = Census::default();
        for Member {
            group: position,
            only,
        } in &budget.members
        {
            let (group, pods) = (
                &self.fleet.groups[*position],
                self.placement.pods(*position),
            );
            let count = group.count * u32::from(group.controller != Controller::None);
            let some = only
                .as_ref()
                .map(|only| only.iter().filter_map(|&own| pods.get(own)));
            census.expected += count;
            census.selected += some.clone().map_or(count, |own| own.map(|_| 1).sum());
            census.ready += some.map_or(self.ready(*position), |own| {
                own.map(|pod| u32::from(pod.is_ready())).sum()
            });
        }
        census
    }
}

#[derive(Default)]
struct Census {
    /// What the controllers of a budget's pods are to have, whether or not it selects them all.
    expected: u32,
    /// How many of those it selects.
    selected: u32,
    ready: u32,
}
