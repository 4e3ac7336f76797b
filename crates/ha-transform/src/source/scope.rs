//! Which policy a run follows, and which resources it may change.

use std::borrow::Cow;
use std::collections::HashSet;

use kustomize_krm::{Manifests, Packages, Resource};

use super::Layout;
use crate::kube::{Selector, WorkloadKind, controller_of, is_release, served};
use crate::policy::{
    self, Annotations, DeclaredRole, GENERATED_FOR, Policy, configures_us, find_policy,
};
use crate::record::{Draft, Recorded};
use crate::report::{ByPart, Error, Rule, Unlisted};

const GENERATED_KINDS: [&str; 2] = ["PodDisruptionBudget", "NetworkPolicy"];

/// What becomes of an earlier run's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Records {
    /// Someone gave a policy.
    PlanAfresh,
    /// Nobody did, so only a workload's own role can undo it.
    KeepUnlessHarmful,
    Keep,
}

pub(crate) struct Scope<'m> {
    pub(crate) policy: Cow<'m, Policy>,
    /// The file of the policy, if that is one of the resources.
    pub(crate) policy_file: Option<String>,
    pub(crate) records: Records,
    /// Within a repository, what its builds add.
    pub(crate) layout: Option<&'m Layout<'m>>,
    /// Whether the input is from a running cluster, and has its pods.
    pub(crate) is_running: bool,
    /// What is in the input twice.
    repeated: HashSet<Resource<'m>>,
    /// What could not be had of that cluster.
    pub(crate) unlisted: &'m [Unlisted],
    /// What the caller gave only to be read.
    context: HashSet<Resource<'m>>,
    packages: Packages<'m>,
    /// The Kptfiles of subpackages that have a policy of their own.
    self_governed: HashSet<Resource<'m>>,
}

impl<'m> Scope<'m> {
    pub(crate) fn new(
        manifests: &'m Manifests<'m>,
        given: Option<&'m Policy>,
    ) -> Result<Self, Error> {
        if manifests.is_kpt_selection() {
            return Err(Error::KptSelection);
        }
        let packages = Packages::new(manifests);
        let governing = manifests
            .resources()
            .filter(|r| policy::is_policy(*r) || configures_us(*r));
        let (mut self_governed, mut at_root) = (HashSet::new(), Vec::new());
        // A parent may keep its policy in a subpackage's folder, but then it names it.
        let config = manifests
            .function_config()
            .map(kustomize_krm::Resource::value);
        for resource in governing {
            match packages.enclosing(resource).first() {
                Some(_) if config.as_ref() == Some(&resource.value()) => {}
                Some(kptfile) => _ = self_governed.insert(*kptfile),
                None if policy::is_policy(resource) => at_root.push(resource),
                None => {}
            }
        }
        let (policy, is_stated) = match given {
            Some(given) if given.is_stated() => (Cow::Borrowed(given), true),
            _ => {
                let found = find_policy(manifests, &at_root).map_err(Error::Policy)?;
                let is_stated = found.is_some();
                (
                    Cow::Owned(
                        given
                            .into_iter()
                            .cloned()
                            .fold(found.unwrap_or_default(), Policy::then),
                    ),
                    is_stated,
                )
            }
        };
        let is_found = is_stated && !given.is_some_and(Policy::is_stated);
        let holder = at_root.first().filter(|_| is_found);
        Ok(Self {
            policy_file: holder.and_then(|own| own.source_name()).map(str::to_owned),
            records: if is_stated {
                Records::PlanAfresh
            } else {
                Records::KeepUnlessHarmful
            },
            policy,
            layout: None,
            is_running: manifests.resources().any(served::is_existing_pod),
            repeated: served::repeated(manifests.resources()),
            unlisted: &[],
            context: HashSet::new(),
            packages,
            self_governed,
        })
    }

    pub(crate) fn is_changeable(&self, resource: Resource<'m>) -> bool {
        self.off_limits(resource).is_none() && resource.check_unambiguous().is_ok()
    }

    pub(crate) fn within(self, layout: &'m Layout<'m>) -> Self {
        Self {
            layout: Some(layout),
            // An exported Pod that somebody has committed makes no cluster of a build.
            is_running: self.is_running && !layout.is_of_render,
            ..self
        }
    }

    pub(crate) fn lacking(self, unlisted: &'m [Unlisted]) -> Self {
        Self { unlisted, ..self }
    }

    /// Whether the input also has the pods that `resource` leads to, so that it need not stand for them.
    pub(crate) fn has_pods_of(&self, resource: Resource<'_>) -> bool {
        self.is_running && served::is_served(resource)
    }

    /// Whether it is an object of a running cluster that the input has had before.
    pub(crate) fn is_repeated(&self, resource: Resource<'m>) -> bool {
        self.is_running && self.repeated.contains(&resource)
    }

    pub(crate) fn with_context(self, context: HashSet<Resource<'m>>) -> Self {
        Self { context, ..self }
    }

    pub(crate) fn is_context(&self, resource: Resource<'m>) -> bool {
        self.context.contains(&resource)
    }

    /// Whether a repository keeps a part from being changed that an earlier run wrote for its releases.
    pub(crate) fn blocks_record(&self, resource: Resource<'_>) -> bool {
        self.layout
            .is_some_and(|layout| layout.blocks_record(resource))
    }

    /// Those that a repository keeps from being changed for any workload of the resource.
    pub(crate) fn blocked_parts(&self, resource: Resource<'_>) -> ByPart<bool> {
        ByPart::new(|part| self.layout.is_some_and(|own| own.blocks(resource, part)))
    }

    /// What becomes of the fields that an earlier run wrote in `resource`.
    pub(crate) fn recorded(
        &self,
        resource: Resource<'_>,
        annotations: &Annotations,
        selector: &Selector,
    ) -> Recorded {
        let has_more_than_spread = || {
            let draft = Draft::open(resource, Recorded::Keep, selector);
            draft.is_ok_and(|draft| draft.kept().any(|field| field.topology_key().is_none()))
        };
        // A role that says that what was written does harm must not wait for a policy.
        let is_harmful = match annotations.role() {
            Some(DeclaredRole::Singleton | DeclaredRole::Skip) => true,
            Some(DeclaredRole::Hold | DeclaredRole::Quorum) => has_more_than_spread(),
            _ => false,
        };
        let keeps_stale = self.policy.ignores_on(Rule::StaleChange, resource);
        match self.records {
            Records::PlanAfresh if !keeps_stale => Recorded::SET_ASIDE,
            Records::PlanAfresh | Records::KeepUnlessHarmful if is_harmful => Recorded::SET_ASIDE,
            _ => Recorded::Keep,
        }
    }

    /// A workload that cannot be written is still judged, with its parts blocked.
    fn is_read_only(&self, resource: Resource<'m>) -> bool {
        self.layout
            .is_some_and(|own| own.unwritable.contains_key(&resource))
            && WorkloadKind::of(resource).is_none()
            && !is_release(resource)
            && resource.kind() != "Application"
    }

    /// Why `resource` must not be changed, if that is so.
    pub(crate) fn off_limits(&self, resource: Resource<'m>) -> Option<&'static str> {
        let read_only = || {
            self.is_read_only(resource)
                .then_some("its file cannot be edited")
        };
        self.protection(resource).or_else(read_only)
    }

    /// The same for a resource that is known to declare workloads.
    pub(crate) fn protection(&self, resource: Resource<'m>) -> Option<&'static str> {
        let mut packages = self.packages.enclosing(resource).into_iter();
        if self.is_context(resource) {
            // What was generated for a workload follows that workload, whoever has adopted it since.
            let is_generated = GENERATED_KINDS.contains(&resource.kind())
                && resource.annotation(GENERATED_FOR).is_some();
            (!is_generated).then_some("it is given only as context")
        } else if packages.any(|kptfile| self.self_governed.contains(&kptfile)) {
            Some("its subpackage has a policy of its own")
        } else if resource.text(&["sops", "mac"]).is_some() {
            Some("it is encrypted with SOPS, and any change would fail the integrity check")
        } else if resource.annotation("helm.sh/hook").is_some() {
            Some("it is a Helm hook")
        } else if controller_of(resource).is_some() {
            Some("a controller owns it")
        } else {
            None
        }
    }
}
