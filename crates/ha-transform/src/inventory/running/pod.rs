//! One pod, as its status shows it.

use kustomize_krm::Resource;

use crate::kube::served;

pub(crate) struct RunningPod<'m> {
    pub(crate) resource: Resource<'m>,
    pub(crate) node: Option<&'m str>,
    pub(crate) state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum State {
    Ready,
    /// Running, and not Ready.
    Unready,
    /// It has a node, and is still Pending.
    Starting,
    Unscheduled,
    Terminating,
    Finished,
}

impl State {
    pub(super) fn is_active(self) -> bool {
        self < Self::Terminating
    }
}

impl<'m> RunningPod<'m> {
    pub(super) fn read(resource: Resource<'m>) -> Self {
        let node = resource
            .text(&["spec", "nodeName"])
            .filter(|own| !own.is_empty());
        // A listing that has been stripped of its statuses still shows where the pods are.
        let is_ready = || {
            !resource.has(&["status", "conditions"])
                || served::condition(resource, "Ready")
                    .is_some_and(|own| own.text("status") == Some("True"))
        };
        let state = match resource.text(&["status", "phase"]) {
            _ if resource.text(&["metadata", "deletionTimestamp"]).is_some() => State::Terminating,
            Some("Succeeded" | "Failed") => State::Finished,
            _ if node.is_none() => State::Unscheduled,
            Some("Pending") => State::Starting,
            _ if is_ready() => State::Ready,
            _ => State::Unready,
        };
        Self {
            resource,
            node,
            state,
        }
    }

    /// Whether it has been Ready since its containers last started. One that keeps crashing has not.
    pub(crate) fn has_started_well(&self) -> bool {
        let has_lapsed = || {
            let ready = served::condition(self.resource, "Ready")?;
            let statuses = self.resource.get(&["status", "containerStatuses"]);
            let starts = statuses.items().iter();
            let starts = starts.map(|own| own.at(["state", "running", "startedAt"])?.as_text());
            let last_start = starts.collect::<Option<Vec<_>>>()?.into_iter().max()?;
            // The API writes all times in UTC, so they sort as text.
            Some(ready.text("lastTransitionTime")? > last_start)
        };
        self.state == State::Ready || (self.state == State::Unready && has_lapsed() == Some(true))
    }
}
