//! What a `check` has found, and the line that sums it up.

use ha_transform::{BaselineUse, Finding, Review, Role, Severity};

use super::{counted, not_inspected};

pub(crate) struct Checked {
    pub(crate) review: Review,
    /// `None` if no baseline was applied to it.
    pub(crate) baseline: Option<BaselineUse>,
}

impl Checked {
    /// Those that no baseline accepts.
    pub(super) fn open_findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.review.findings.iter().filter(|own| !own.accepted)
    }

    pub(super) fn summary(&self) -> String {
        let review = &self.review;
        let skipped = review
            .workloads
            .iter()
            .filter(|own| own.role == Role::Skip)
            .count();
        let checked = counted(review.workloads.len() - skipped, "workload");
        let skipped = (skipped > 0).then(|| format!(", {skipped} skipped"));
        let found = match (tally(self.open_findings()), self.baseline) {
            (Some(counts), _) => counts,
            (None, Some(_)) => "nothing new".to_owned(),
            (None, None) => "nothing found".to_owned(),
        };
        let fixable = self.open_findings().filter(|own| own.fixable).count();
        let fixes = (fixable > 0).then(|| format!("; `ha-transform render` fixes {fixable}"));
        format!(
            "{checked} checked{}: {found}{}{}{}",
            skipped.unwrap_or_default(),
            fixes.unwrap_or_default(),
            not_inspected(review.not_inspected),
            self.baseline
                .map(|own| self.of_baseline(own))
                .unwrap_or_default()
        )
    }

    fn of_baseline(
        &self,
        BaselineUse {
            unneeded,
            unchecked,
            ..
        }: BaselineUse,
    ) -> String {
        let accepted = self
            .review
            .findings
            .iter()
            .filter(|own| own.accepted)
            .count();
        let of_entries = |count: usize, state: &str| match count {
            0 => String::new(),
            1 => format!("; 1 of its entries is {state}"),
            _ => format!("; {count} of its entries are {state}"),
        };
        format!(
            "; the baseline accepts {}{}{}",
            counted(accepted, "finding"),
            of_entries(unneeded, "no longer needed"),
            of_entries(unchecked, "for builds that were not checked")
        )
    }
}

/// `1 error, 2 warnings`, if there are any.
pub(super) fn tally<'f>(findings: impl Iterator<Item = &'f Finding>) -> Option<String> {
    let findings: Vec<_> = findings.collect();
    let counts = [Severity::Error, Severity::Warning, Severity::Info].map(|severity| {
        let count = findings
            .iter()
            .filter(|own| own.severity == severity)
            .count();
        (count > 0).then(|| counted(count, &severity.to_string()))
    });
    let counts: Vec<_> = counts.into_iter().flatten().collect();
    (!counts.is_empty()).then(|| counts.join(", "))
}
