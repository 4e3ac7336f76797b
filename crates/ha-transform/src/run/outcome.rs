//! What the `Transformer` gives back.

use kustomize_krm::Severity;

use super::PolicyUse;
use crate::policy::Mode;
use crate::report::{Cost, Deployed, Error, Explanation, Finding, PassedOver, Tally};

/// What a run gives back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome<T> {
    /// The manifests, in the form that they came in.
    pub output: T,
    /// Every change made and everything that needs attention, in the order of the input.
    pub findings: Vec<Finding>,
    /// The changes that were only counted. There are none unless that was asked for.
    pub routine: Tally,
    /// What the replicas that it adds will request.
    pub added: Cost,
    /// The policy's `failOn`.
    pub fail_on: Severity,
    /// Whether a finding that was not fixed reached `fail_on`. If so, nothing in
    /// `output` has been changed. [`into_result`](Self::into_result) makes that an error.
    pub failed: bool,
    /// Whether the input was a ResourceList. If so, `output` has the findings as `results`.
    pub is_resource_list: bool,
    /// The policy's `mode`. Unless it is [`Mode::Transform`], nothing has been fixed.
    pub mode: Mode,
    /// How many resources run or deploy pods that were not looked at.
    pub not_inspected: usize,
    /// In a repository, the policies that applied.
    pub policies: Vec<PolicyUse>,
}

/// What a transform would do and what it would leave, with nothing changed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Review {
    /// In the order of the input. Here a fixable finding has its rule's severity.
    pub findings: Vec<Finding>,
    /// Whether a finding that is not [`accepted`](Finding::accepted) reached the policy's `failOn`.
    pub failed: bool,
    /// Each workload, in the order of the input.
    pub workloads: Vec<Explanation>,
    /// What the replicas that a transform would add would request.
    pub added: Cost,
    /// Each workload of each build, under its name there.
    pub(crate) deployed: Vec<Deployed>,
    pub(crate) builds: Vec<BuildFolder>,
    /// What else runs pods.
    pub passed_over: Vec<PassedOver>,
    /// How many resources run or deploy pods that were not looked at. What has no replicas to keep
    /// up, or is declared `skip`, does not count.
    pub not_inspected: usize,
    /// In a repository, the policies that applied.
    pub policies: Vec<PolicyUse>,
}

/// A root or a cluster that was judged.
#[derive(Clone, Debug)]
pub(crate) struct BuildFolder {
    pub(crate) name: String,
    pub(crate) folder: String,
    /// If it is not under the given paths, only its findings in files that are were kept.
    pub(crate) is_given: bool,
}

impl<T> Outcome<T> {
    /// Makes an outcome that has [`failed`](Self::failed) an error, so that its unchanged output cannot
    /// be taken for a hardened one.
    ///
    /// ```
    /// use ha_transform::{Error, Transformer};
    ///
    /// let strict = Transformer::with_policy("
    /// apiVersion: ha-transform.dev/v1
    /// kind: HighAvailability
    /// spec: {failOn: warning, workloads: [{target: {name: wbe}, role: singleton}]}
    /// ".parse()?);
    ///
    /// let result = strict.transform("")?.into_result();
    /// assert!(matches!(result, Err(Error::Failed(findings)) if findings.len() == 1));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Failed`], with the findings that reached `fail_on`.
    pub fn into_result(mut self) -> Result<Self, Error> {
        if !self.failed {
            return Ok(self);
        }
        self.findings
            .retain(|finding| finding.severity >= self.fail_on);
        Err(Error::Failed(self.findings))
    }

    pub(crate) fn map<U>(
        self,
        convert: impl FnOnce(T) -> Result<U, Error>,
    ) -> Result<Outcome<U>, Error> {
        Ok(Outcome {
            output: convert(self.output)?,
            findings: self.findings,
            routine: self.routine,
            added: self.added,
            fail_on: self.fail_on,
            failed: self.failed,
            is_resource_list: self.is_resource_list,
            mode: self.mode,
            not_inspected: self.not_inspected,
            policies: self.policies,
        })
    }
}
