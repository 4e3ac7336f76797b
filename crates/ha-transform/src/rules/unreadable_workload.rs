use kustomize_krm::Severity;

use super::{Check, Definition, InputContext, Report, Site};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A workload cannot be understood, and passes through unchanged",
    documentation: "\
It has a field of the wrong type, a key given twice, no selector, a misspelled
`ha-transform.dev` annotation, another workload of the same name, or a layout that cannot be edited
safely.

It is also given for an autoscaler, budget or Service with a field of the wrong type, and for two
objects with no `---` between them.

The finding names the place. Two of one name usually mean that a folder holds several overlays;
pipe in one `kustomize build` at a time.",
    checks: &[Check::Input(unreadable_workload)],
};

fn unreadable_workload<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let all = input.inventory.unreadable.iter().chain(input.unwritable);
    all.map(|own| {
        let site = Site::Placed(Some(own.resource()), Box::new(own.place.clone()));
        let is_in_a_file =
            (own.place.location.file.as_ref()).is_some_and(|own| !own.starts_with('<'));
        let report = Report::on(site, format!("it is left unchanged: {}", own.cause));
        report.advise(if input.layout.is_some() && is_in_a_file {
            "correct it, or name its file in `repository.exclude` if nothing deploys that".into()
        } else {
            format!("correct it at {}", own.place.location)
        })
    })
    .collect()
}
