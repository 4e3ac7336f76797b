use super::Finding;

/// Why a run gave no output at all. A workload that cannot be understood is not an error: it
/// passes through with a [`Finding`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The manifests are not valid YAML, or pass a limit.
    #[error(transparent)]
    Input(kustomize_krm::Error),
    /// The policy has a mistake, or the input has more than one policy.
    #[error(transparent)]
    Policy(kustomize_krm::Error),
    /// The baseline has a mistake.
    #[error(transparent)]
    Baseline(kustomize_krm::Error),
    /// kpt sent only a selection of the package.
    #[error(
        "kpt's `selectors`, `exclude` and `--match-*` flags hide autoscalers and earlier budgets \
         from this function, so it could add a second budget or fight an autoscaler. Remove them \
         and choose workloads in the policy: set `defaults: {{role: skip}}` and give each a \
         `target` under `workloads`"
    )]
    KptSelection,
    /// kpt would take the empty answer that kustomize needs as an order to delete every file.
    #[error(
        "`mode: kustomize-validator` returns no resources, so kpt would delete them; use `mode: \
         check`"
    )]
    ValidatorUnderKpt,
    /// These findings reached the policy's `failOn`. Only
    /// [`Outcome::into_result`](crate::Outcome::into_result) gives this.
    #[error("the run failed, and changed nothing:{}", lines(.0))]
    Failed(Vec<Finding>),
    /// A chart could not be rendered.
    #[error("{0}")]
    Render(String),
    /// A chart renders, but no map can be made of it.
    #[error("{0}")]
    Unmappable(String),
    /// Objects could not be converted to or from the caller's type.
    #[error("cannot convert an object: {0}")]
    Conversion(String),
}

fn lines(findings: &[Finding]) -> String {
    findings
        .iter()
        .flat_map(|finding| ["\n".into(), finding.to_string()])
        .collect()
}
