//! What a workload may write to the API, followed from its ServiceAccount.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use kustomize_krm::{Path, Reference, Resource, Value};

use super::{Catalog, Workload};
use crate::kube::Selector;
use crate::software::names_an_election;

const GROUP: &str = "rbac.authorization.k8s.io";
const WRITES: [&str; 6] = [
    "*",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
];
/// Writing these changes nothing that two copies could fight over. A lease is how they avoid that.
const HARMLESS: [&str; 8] = [
    "events",
    "leases",
    "tokenreviews",
    "subjectaccessreviews",
    "localsubjectaccessreviews",
    "selfsubjectaccessreviews",
    "selfsubjectrulesreviews",
    "selfsubjectreviews",
];
/// Where libraries held their lock before there were leases.
const OLDER_LOCKS: [&str; 3] = ["configmaps", "configmaps/status", "endpoints"];
const BUILT_IN_WRITERS: [&str; 3] = ["cluster-admin", "admin", "edit"];
/// The roles that Kubernetes and OpenShift come with, and that grant no writes.
const BUILT_IN_READERS: [&str; 13] = [
    "view",
    "extension-apiserver-authentication-reader",
    "system:aggregate-to-view",
    "system:auth-delegator",
    "system:basic-user",
    "system:discovery",
    "system:heapster",
    "system:kube-dns",
    "system:monitoring",
    "system:public-info-viewer",
    "system:service-account-issuer-discovery",
    "cluster-monitoring-view",
    "cluster-reader",
];
const OPENSHIFT_SECURITY_CONTEXTS: &str = "system:openshift:scc:";

/// What the roles of a ServiceAccount allow between them.
#[derive(Debug, Default)]
pub(crate) struct ApiAccess<'m> {
    /// One of the roles that let it write, or may.
    pub(crate) grant: Option<Grant<'m>>,
    pub(crate) writes: Writes,
    pub(crate) has_leases: bool,
    /// The leases and ConfigMaps that it may write, and that are named for an election.
    pub(crate) locks: Vec<String>,
}

/// How like a controller's its writes are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Writes {
    /// It may not watch what it writes, so it acts only when it is asked.
    #[default]
    Unwatched,
    Watched,
    /// It may write a status, a finalizer, or anything at all.
    Reconciled,
}

#[derive(Clone, Debug)]
pub(crate) struct Grant<'m> {
    pub(crate) role: String,
    /// Something that it may write. `None` if the role is not in the input.
    pub(crate) written: Option<String>,
    /// Where that is granted.
    pub(crate) place: (Resource<'m>, Path),
}

impl ApiAccess<'_> {
    fn add(&mut self, other: &Self) {
        let is_vague = |grant: &Grant<'_>| grant.written.is_none();
        if other.grant.is_some() && self.grant.as_ref().is_none_or(is_vague) {
            self.grant.clone_from(&other.grant);
        }
        self.writes = self.writes.max(other.writes);
        self.has_leases |= other.has_leases;
        self.locks.extend_from_slice(&other.locks);
    }

    fn is_empty(&self) -> bool {
        self.grant.is_none() && !self.has_leases && self.locks.is_empty()
    }
}

/// By the name and namespace of a ServiceAccount. No name stands for all of them.
type Accounts<'m> = BTreeMap<(Option<String>, Option<String>), ApiAccess<'m>>;

pub(super) fn relate<'m>(catalog: &Catalog<'m>, workloads: &mut [Workload<'m>]) {
    let (mut by_account, mut roles) = (Accounts::new(), HashMap::default());
    let mut bound = HashSet::default();
    for binding in catalog
        .all(GROUP, "RoleBinding")
        .chain(catalog.all(GROUP, "ClusterRoleBinding"))
    {
        let subjects = binding.get(&["subjects"]);
        let accounts = || {
            subjects
                .items()
                .iter()
                .filter_map(|subject| account(subject, binding))
        };
        bound.extend(accounts().filter_map(|(name, _)| name));
        let Some(access) = through(binding, catalog, &mut roles).filter(|a| !a.is_empty()) else {
            continue;
        };
        for subject in accounts() {
            by_account.entry(subject).or_default().add(&access);
        }
    }
    for workload in workloads {
        let Some(name) = workload.pod.service_account() else {
            continue;
        };
        workload.has_unseen_access = name != "default" && !bound.contains(name);
        for access in of_account(name, workload.resource, &by_account) {
            workload.api_access.get_or_insert_default().add(access);
        }
    }
}

fn of_account<'a, 'm>(
    name: &str,
    workload: Resource<'_>,
    accounts: &'a Accounts<'m>,
) -> Vec<&'a ApiAccess<'m>> {
    if accounts.is_empty() {
        return Vec::new();
    }
    let names = [Some(name.to_owned()), None].into_iter();
    match workload.namespace() {
        // kustomize has moved the workload, but not yet the subjects that name its namespace.
        Some(own) => {
            let namespaces = || {
                let known = workload.previous_namespaces().chain([own]);
                known.map(Some).chain([None])
            };
            let keys = names
                .flat_map(|name| namespaces().map(move |n| (name.clone(), n.map(str::to_owned))));
            keys.filter_map(|key| accounts.get(&key)).collect()
        }
        None => names
            .flat_map(|name| {
                accounts
                    .range((name.clone(), None)..)
                    .take_while(move |(key, _)| key.0 == name)
            })
            .map(|(_, access)| access)
            .collect(),
    }
}

fn account(subject: &Value, binding: Resource<'_>) -> Option<(Option<String>, Option<String>)> {
    let text = |key| subject.text(key).filter(|text| !text.is_empty());
    let (name, namespace) = match (text("kind")?, text("name")?) {
        ("ServiceAccount", name) => (Some(name), text("namespace").or(binding.namespace())),
        ("User", user) => {
            let (namespace, name) = user
                .strip_prefix("system:serviceaccount:")?
                .split_once(':')?;
            (Some(name), Some(namespace))
        }
        // A namespace is often one application's. What every account in the cluster may do, as with
        // `system:serviceaccounts` or `system:authenticated`, says nothing of what one workload does.
        ("Group", group) => (None, Some(group.strip_prefix("system:serviceaccounts:")?)),
        _ => return None,
    };
    Some((
        name.map(str::to_owned),
        namespace.filter(|n| !n.contains('$')).map(str::to_owned),
    ))
}

fn through<'m>(
    binding: Resource<'m>,
    catalog: &Catalog<'m>,
    roles: &mut HashMap<Resource<'m>, ApiAccess<'m>>,
) -> Option<ApiAccess<'m>> {
    let (kind, name) = (
        binding.text(&["roleRef", "kind"])?,
        binding.text(&["roleRef", "name"])?,
    );
    let namespace = binding.namespace().filter(|_| kind == "Role");
    let found = catalog
        .names
        .resolve(binding, Reference::new(kind, namespace, name));
    let mut access = ApiAccess::default();
    let is_reader =
        BUILT_IN_READERS.contains(&name) || name.starts_with(OPENSHIFT_SECURITY_CONTEXTS);
    if found.is_empty() && !is_reader {
        let is_writer = BUILT_IN_WRITERS.contains(&name) && kind == "ClusterRole";
        access.writes = Writes::Reconciled;
        access.grant = Some(Grant {
            role: format!("{kind} `{name}`"),
            written: is_writer.then(|| "*".to_owned()),
            place: (binding, Path::new(["roleRef", "name"])),
        });
    }
    for role in found {
        access.add(roles.entry(role).or_insert_with(|| of_role(role, catalog)));
    }
    Some(access)
}

fn of_role<'m>(role: Resource<'m>, catalog: &Catalog<'m>) -> ApiAccess<'m> {
    let mut access = ApiAccess::default();
    let (mut written, mut watched) = (Vec::new(), Vec::new());
    for part in with_aggregated(role, catalog) {
        for (index, rule) in part.get(&["rules"]).items().iter().enumerate() {
            let list = |key| rule.list(key).iter().filter_map(Value::as_text);
            let has = |verbs: &[&str]| list("verbs").any(|verb| verbs.contains(&verb));
            if has(&["*", "watch"]) {
                watched.extend(list("resources").map(str::to_owned));
            }
            if !has(&WRITES) {
                continue;
            }
            let mut names = list("resourceNames").peekable();
            let is_for_locks = names.peek().is_some() && names.all(names_an_election);
            let is_for_election = is_for_locks || names_an_election(part.name());
            for resource in list("resources") {
                let is_lock = resource == "leases" || OLDER_LOCKS.contains(&resource);
                access.has_leases |= resource == "leases";
                if is_lock && is_for_locks {
                    access
                        .locks
                        .extend(list("resourceNames").map(str::to_owned));
                }
                let is_harmless = HARMLESS.contains(&resource) || (is_lock && is_for_election);
                if !is_harmless {
                    written.push(resource.to_owned());
                    access.grant.get_or_insert_with(|| Grant {
                        role: format!("{} `{}`", role.kind(), role.name()),
                        written: Some(resource.to_owned()),
                        place: (part, Path::new(["rules"]).index(index)),
                    });
                }
            }
        }
    }
    let writes = written
        .iter()
        .map(|resource| match resource.rsplit('/').next() {
            Some("*" | "status" | "finalizers") => Writes::Reconciled,
            _ if watched.iter().any(|own| own == resource || own == "*") => Writes::Watched,
            _ => Writes::Unwatched,
        });
    access.writes = writes.max().unwrap_or_default();
    access
}

fn with_aggregated<'m>(role: Resource<'m>, catalog: &Catalog<'m>) -> Vec<Resource<'m>> {
    let (mut all, mut next) = (vec![role], 0);
    while let Some(role) = all.get(next) {
        let selectors: Vec<Selector> = role
            .get(&["aggregationRule", "clusterRoleSelectors"])
            .read()
            .unwrap_or_default();
        for selector in &selectors {
            for part in catalog.all(GROUP, "ClusterRole") {
                let label = |key: &str| part.text(&["metadata", "labels", key]).into();
                if selector.matches(label) && !all.contains(&part) {
                    all.push(part);
                }
            }
        }
        next += 1;
    }
    all
}
