//! Whether the end state fits: the workloads are planned as if capacity were ample, and
//! then scheduled.

use super::{Cluster, Event, Fleet, Rehearsal, Shortage};
use crate::inventory::Inventory;
use crate::plan::{Capacity, Plan};
use crate::policy::Policy;

pub(crate) fn rehearse<'m>(inventory: &Inventory<'m>, policy: &Policy) -> Capacity<'m> {
    let (ample, mut capacity) = (Capacity::default(), Capacity::default());
    let is_described = !inventory.nodes(policy).is_empty();
    if !is_described && inventory.all("", "ResourceQuota").next().is_none() {
        return capacity;
    }
    let cluster = Cluster::of(inventory, policy);
    if cluster.check_size().is_err() {
        return capacity;
    }
    let plans = inventory
        .workloads
        .iter()
        .map(|workload| Plan::new(workload, inventory, workload.settings(policy), &ample));
    let fleet = Fleet::new(plans, inventory, policy, &cluster);
    for ((event, group), result) in Rehearsal::of_capacity(&fleet).results {
        let lacking = match (event, result.shortage) {
            (Event::Fit, Some(Shortage::Capacity | Shortage::Quota)) => &mut capacity.unschedulable,
            // `fragile-quorum` says more of a quorum's places.
            (Event::Fit, Some(Shortage::Distance))
                if is_described && !fleet.groups[group].is_quorum =>
            {
                &mut capacity.unschedulable
            }
            (Event::Rollout, Some(Shortage::Capacity | Shortage::Quota)) => {
                &mut capacity.no_surge_capacity
            }
            _ => continue,
        };
        lacking.extend(
            result
                .cause
                .map(|cause| (fleet.groups[group].resource, cause)),
        );
    }
    capacity
}
