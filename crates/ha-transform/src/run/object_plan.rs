//! Patches for some objects, for a caller that talks to the API server.

use std::collections::{HashMap, HashSet};

use kustomize_krm::{Manifests, Resource, ResourceRef, Source};
use serde::Serialize;
use serde_json::{Value, json};

use super::engine::{self, Detail, Run, RunOptions};
use super::objects::{as_list, conversion, forget_lines, from_list};
use super::{Outcome, Transformer};
use crate::report::{Error, Finding, Purpose, Rule};
use crate::source::{Scope, Sources};

/// What to do for one of the objects given to [`Transformer::plan_objects`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ObjectPlan {
    /// The object.
    pub resource: ResourceRef,
    /// The operations of an RFC 6902 patch to it, or none if it stays as it is. If the object has a
    /// `resourceVersion`, the first tests that it still has that one.
    pub patch: Vec<Value>,
    /// New objects that it needs, such as its PodDisruptionBudget.
    pub create: Vec<Value>,
    /// The new form of each object in the context that an earlier run generated for it.
    pub replace: Vec<Value>,
    /// What has to go for its sake.
    pub delete: Vec<ResourceRef>,
    /// Those of the outcome's findings that are about it.
    pub findings: Vec<Finding>,
}

impl Transformer {
    /// Plans each of the `objects`, and gives the plans in their order. The `context` is what bears
    /// on them: at best the rest of their namespace, with the cluster's RBAC and webhooks. It is only
    /// read, except for what an earlier run generated for one of the objects. What is in both counts
    /// as an object.
    ///
    /// ```
    /// use ha_transform::Transformer;
    /// use serde_json::{Value, json};
    ///
    /// let web = json!({
    ///     "apiVersion": "apps/v1",
    ///     "kind": "Deployment",
    ///     "metadata": {"name": "web"},
    ///     "spec": {
    ///         "replicas": 1,
    ///         "selector": {"matchLabels": {"app": "web"}},
    ///         "template": {
    ///             "metadata": {"labels": {"app": "web"}},
    ///             "spec": {"containers": [{"name": "web", "image": "example/web"}]},
    ///         },
    ///     },
    /// });
    /// let context: [Value; 0] = [];
    /// let plans = Transformer::new().plan_objects(&[web], &context)?.into_result()?.output;
    ///
    /// let raise = json!({"op": "replace", "path": "/spec/replicas", "value": 2});
    /// assert!(plans[0].patch.contains(&raise));
    /// assert_eq!(plans[0].create[0]["kind"], "PodDisruptionBudget");
    /// # Ok::<(), ha_transform::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an item is not one object with an `apiVersion` and a `kind`, or the policy among them has
    /// a mistake.
    pub fn plan_objects<T: Serialize, C: Serialize>(
        &self,
        objects: &[T],
        context: &[C],
    ) -> Result<Outcome<Vec<ObjectPlan>>, Error> {
        let mut items = identified(objects, "objects")?;
        let own: HashSet<_> = items.iter().map(|(own, _)| identity(own)).collect();
        let context = identified(context, "context")?.into_iter();
        items.extend(context.filter(|(other, _)| !own.contains(&identity(other))));
        let values: Vec<_> = items.into_iter().map(|(_, value)| value).collect();

        let manifests = Manifests::parse([Source::new(as_list(&values)?)]).map_err(Error::Input)?;
        let context = manifests.resources().skip(objects.len()).collect();
        let scope = Scope::new(&manifests, self.policy.as_ref())?.with_context(context);
        let sources = self.chart_lookup().read(&manifests, &scope)?;
        let purpose = scope.policy.purpose(Purpose::Transform);
        let options = RunOptions {
            purpose,
            live: None,
            now: self.now,
            detail: Detail::Listed,
        };
        let mut run = engine::run(&sources, &scope, options);
        run.findings
            .retain(|(owner, finding)| applies(finding.rule, *owner));
        run.findings
            .iter_mut()
            .for_each(|(_, finding)| forget_lines(finding));

        let fail_on = scope.policy.fail_on(purpose);
        let failed = run.conclude(purpose, fail_on);
        Ok(Outcome {
            output: plans(&sources, &values, objects.len(), &mut run)?,
            findings: run.take_findings(),
            routine: run.tally,
            added: run.added,
            fail_on,
            failed,
            is_resource_list: false,
            mode: scope.policy.mode(),
            not_inspected: run.not_inspected.len(),
            policies: Vec::new(),
        })
    }
}

/// Passing over an item that lacks its type, as those of an API list do, could hide an autoscaler.
fn identified<T: Serialize>(items: &[T], list: &str) -> Result<Vec<(ResourceRef, Value)>, Error> {
    let identify = |(position, item)| {
        let value = serde_json::to_value(item).map_err(conversion)?;
        let own = reference(&value);
        if own.api_version.is_empty()
            || own.kind.is_empty()
            || own.kind.ends_with("List") && value["spec"].is_null()
        {
            return Err(conversion(format!(
                "{list}[{position}] is not one object with an `apiVersion` and a `kind`"
            )));
        }
        Ok((own, value))
    };
    items.iter().enumerate().map(identify).collect()
}

fn reference(object: &Value) -> ResourceRef {
    let text = |value: &Value| {
        value
            .as_str()
            .filter(|text| !text.is_empty())
            .map(str::to_owned)
    };
    let mut reference = ResourceRef::default();
    reference.api_version = text(&object["apiVersion"]).unwrap_or_default();
    reference.kind = text(&object["kind"]).unwrap_or_default();
    reference.namespace = text(&object["metadata"]["namespace"]);
    reference.name = text(&object["metadata"]["name"]).unwrap_or_default();
    reference
}

/// The same in every version of the object's API.
fn identity(object: &ResourceRef) -> ResourceRef {
    let mut identity = object.clone();
    identity
        .api_version
        .truncate(object.api_version.rfind('/').unwrap_or(0));
    identity
}

/// Whether a rule can be trusted on some of a cluster's objects, as the API server gives them.
fn applies(rule: Rule, owner: Option<Resource<'_>>) -> bool {
    match rule {
        // The target may be in the rest of the cluster.
        Rule::UnmatchedTarget => false,
        // The server fills in `replicas`, whether or not anybody applies it.
        Rule::ReplicasUnderAutoscaler => {
            !owner.is_some_and(|own| own.has(&["metadata", "resourceVersion"]))
        }
        _ => true,
    }
}

/// `values` are those of the resources, and the first `count` of them are to be planned.
fn plans<'m>(
    sources: &'m Sources<'m>,
    values: &[Value],
    count: usize,
    run: &mut Run<'m>,
) -> Result<Vec<ObjectPlan>, Error> {
    let manifests = sources.manifests;
    let positions: HashMap<_, _> = manifests.resources().zip(0_usize..).collect();
    let mut plans: Vec<_> = manifests
        .resources()
        .take(count)
        .map(ObjectPlan::new)
        .collect();
    for (owner, finding) in &run.findings {
        let written = owner.map(|owner| sources.declaration(owner).written());
        if let Some(plan) = written.and_then(|own| plans.get_mut(*positions.get(&own)?)) {
            plan.findings.push(finding.clone());
        }
    }

    let edits = run.edits.iter().filter(|(_, edit)| !edit.is_empty());
    let edited_for: HashMap<_, _> = edits
        .filter_map(|(owner, edit)| Some((edit.resource(), *positions.get(owner)?)))
        .collect();
    let output = manifests
        .render(run.take_edits(), [])
        .map_err(Error::Input)?;
    let mut output = from_list::<Value>(&output.concat())?.into_iter().peekable();
    let known: HashSet<_> = values.iter().map(reference).collect();
    // The output keeps the order of the input, with each new object after the one that it is for.
    for (position, (resource, before)) in manifests.resources().zip(values).enumerate() {
        let after = output.next_if(|next| reference(next) == reference(before));
        let new = std::iter::from_fn(|| output.next_if(|next| !known.contains(&reference(next))));
        let new: Vec<_> = new.collect();
        let Some(owner) = edited_for
            .get(&resource)
            .and_then(|own| plans.get_mut(*own))
        else {
            continue;
        };
        owner.create.extend(new);
        match after {
            Some(after) if position < count => plans[position].patch = patch(before, &after),
            Some(after) => owner.replace.push(after),
            None => owner.delete.push(resource.reference()),
        }
    }
    Ok(plans)
}

/// A patch goes by the positions in lists, so it must not reach an object that has changed since.
fn patch(before: &Value, after: &Value) -> Vec<Value> {
    const VERSION: &str = "/metadata/resourceVersion";
    let operations = json_patch::diff(before, after).0;
    let version = before.pointer(VERSION).filter(|_| !operations.is_empty());
    let guard = version.map(|version| json!({"op": "test", "path": VERSION, "value": version}));
    guard
        .into_iter()
        .chain(operations.iter().map(|own| json!(own)))
        .collect()
}

impl ObjectPlan {
    fn new(resource: Resource<'_>) -> Self {
        Self {
            resource: resource.reference(),
            patch: Vec::new(),
            create: Vec::new(),
            replace: Vec::new(),
            delete: Vec::new(),
            findings: Vec::new(),
        }
    }
}
