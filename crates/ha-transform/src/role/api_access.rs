//! Two copies of a controller that elect no leader do all its work twice.

use super::Assurance::{Autoscaler, Election};
use super::Evidence;
use super::EvidenceKind::Doubtful;
use super::program::ProgramKind;
use crate::inventory::{Grant, Workload, Writes};
use crate::kube::pod;
use crate::software::SIGNS;

const REMEDY: &str = "turn on its leader election, if it has one";

/// Serving a webhook is no sign of safety: the same pod may well run a controller too.
pub(super) fn evidence<'m>(workload: &Workload<'m>, program: ProgramKind) -> Option<Evidence<'m>> {
    let doubt = |fact| {
        Evidence::new(Doubtful, fact, pod::spec_path().key("serviceAccountName"))
            .remedy(REMEDY)
            .unless(&[Election, Autoscaler])
    };
    let is_named_an_operator =
        || (SIGNS.operator_names.iter()).any(|ending| workload.resource.name().ends_with(ending));
    let access = workload.api_access.as_deref();
    let Some((grant, writes)) = access.and_then(|a| Some((a.grant.as_ref()?, a.writes))) else {
        let fact = "it is named like an operator, its access to the API is not in the input, and \
                    it shows no leader election";
        return (workload.has_unseen_access && is_named_an_operator()).then(|| doubt(fact.into()));
    };
    // What writes for a request or a job writes once, whichever copy takes that.
    let writes_on_demand = match program {
        ProgramKind::QueueWorker | ProgramKind::Server => writes < Writes::Reconciled,
        ProgramKind::NamedServer => writes == Writes::Unwatched,
        ProgramKind::Unknown => false,
    };
    if writes_on_demand && workload.api_extensions.is_empty() && !is_named_an_operator() {
        return None;
    }
    let Grant {
        role,
        written,
        place: (resource, field),
    } = grant;
    let access = match written.as_deref() {
        Some("*") => format!("it may write any resource ({role})"),
        Some(resource) => format!("it may write `{resource}` ({role})"),
        None => format!("it has {role}, which is not in the input and may let it write,"),
    };
    let doubt = doubt(format!("{access} and shows no leader election"));
    Some(doubt.see(*resource, field.clone(), "granted here"))
}
