use kustomize_krm::{Location, Path, ResourceRef, Severity};

use super::{Check, Definition, InputContext, Report};
use crate::inventory::Uninspected;
use crate::report::Purpose;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A check found no workload to look at",
    documentation: "\
The input is empty, as when the command before it in a pipe has failed. Or it has no workload, and
Flux Kustomizations or Argo CD Applications that point at manifests which are not in it.

Give it the manifests that are deployed. A transform passes such input through, and `drill` fails
on it unless this rule is ignored.",
    checks: &[Check::Input(nothing_checked)],
};

fn nothing_checked<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    if input.purpose == Purpose::Transform || !input.inventory.has_nothing_to_check() {
        return Vec::new();
    }
    // A failed build says why itself.
    if input.builds().any(|build| build.failure.is_some()) {
        return Vec::new();
    }
    let mut unfollowed = input.uninspected(Uninspected::Unfollowed).peekable();
    if unfollowed.peek().is_none() {
        let mut resource = ResourceRef::default();
        "List".clone_into(&mut resource.kind);
        "input".clone_into(&mut resource.name);
        let (cause, remedy) = if input.layout.is_some_and(|own| own.is_of_render) {
            (
                "no build shows a workload",
                "give `--fetch` if they are in charts or remote bases, or check another folder",
            )
        } else {
            (
                "the input has no resources",
                "see whether the command that makes it has failed",
            )
        };
        let message = format!("nothing was checked, because {cause}");
        let report = Report::at(resource, Location::default(), Path::default(), message);
        return vec![report.advise(remedy)];
    }
    let first = unfollowed.find(|resource| !input.policy.skips(*resource));
    let report = first.map(|resource| {
        let message = "nothing was checked, because the input only points at what is deployed";
        Report::new(resource, Path::new(["kind"]), message)
            .advise("check the folders that it names, or pipe their builds in")
    });
    report.into_iter().collect()
}
