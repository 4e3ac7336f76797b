//! Holds what a root builds after a run against what the pipe does to its build from before.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::AddAssign;

use serde_json::{Value, json};

use crate::generator::{POLICY, Repository};
use crate::render::{self, Render};
use crate::support::{Finished, Sandbox};

const DECLARED_COUNT: &str = "ha-transform.dev/replicas";
const IGNORED: &str = "ha-transform.dev/ignore";
const SPREAD: [&str; 2] = ["/topologySpreadConstraints", "/podAntiAffinity"];

/// Workloads, counted once for each root that builds them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Workloads {
    pub(crate) changed_by_pipe: usize,
    pub(crate) changed: usize,
    /// Changed just as the pipe does.
    pub(crate) complete: usize,
}

impl AddAssign for Workloads {
    fn add_assign(&mut self, other: Self) {
        self.changed_by_pipe += other.changed_by_pipe;
        self.changed += other.changed;
        self.complete += other.complete;
    }
}

#[derive(Clone, Default)]
pub(crate) struct Verdict {
    pub(crate) faults: Vec<String>,
    pub(crate) workloads: Workloads,
}

pub(crate) struct Judge {
    pipe: Pipe,
    roots: Vec<Root>,
}

struct Root {
    folder: String,
    before: Render,
    piped: Render,
    /// The warnings on each of those two, once a verdict has needed them.
    known_warnings: [OnceCell<Result<BTreeSet<String>, String>>; 2],
}

impl Judge {
    /// Fails if a root does not build to begin with.
    pub(crate) fn new(repository: &Repository) -> Result<Self, String> {
        let pipe = Pipe {
            sandbox: repository.sandbox(),
            has_policy: repository.has_policy(),
        };
        let root = |folder: &String| {
            let before = build(&pipe.sandbox, folder).map_err(|it| format!("{folder}: {it}"))?;
            Ok(Root {
                folder: folder.clone(),
                piped: pipe.harden(&before.text)?,
                before,
                known_warnings: Default::default(),
            })
        };
        let roots = repository.roots.iter().map(root);
        let roots = roots.collect::<Result<_, String>>()?;
        Ok(Self { pipe, roots })
    }

    /// The verdict on a run that changed no file.
    pub(crate) fn untouched(&self) -> Verdict {
        let mut verdict = Verdict::default();
        for root in &self.roots {
            verdict.workloads += root.workloads(&root.before);
        }
        verdict
    }

    pub(crate) fn judge(&self, edited: &Sandbox) -> Verdict {
        let mut verdict = Verdict::default();
        for root in &self.roots {
            let faults = build(edited, &root.folder).and_then(|after| {
                verdict.workloads += root.workloads(&after);
                root.faults(&after, &self.pipe)
            });
            for fault in faults.unwrap_or_else(|failure| vec![failure]) {
                verdict.faults.push(format!("{}: {fault}", root.folder));
            }
        }
        verdict
    }
}

impl Root {
    fn workloads(&self, after: &Render) -> Workloads {
        let wanted = self.before.workloads_changed_in(&self.piped);
        let changed = &self.before.workloads_changed_in(after) & &wanted;
        let unfinished = after.workloads_changed_in(&self.piped);
        Workloads {
            changed_by_pipe: wanted.len(),
            changed: changed.len(),
            complete: changed.difference(&unfinished).count(),
        }
    }

    fn faults(&self, after: &Render, pipe: &Pipe) -> Result<Vec<String>, String> {
        if after.text == self.before.text {
            return Ok(Vec::new());
        }
        let mut faults = self.denied_changes(after, pipe)?;
        faults.extend(self.second_budgets(after));
        faults.extend(self.new_warnings(after, pipe)?);
        Ok(faults)
    }

    fn denied_changes(&self, after: &Render, pipe: &Pipe) -> Result<Vec<String>, String> {
        let mut denied = self.before.differences(after);
        denied.retain(|place| after.at(place) != self.piped.at(place));
        denied.retain(|place| !self.loses_only_unwanted_budgets(after, place));
        if !denied.is_empty()
            && let Some(pinned) = self.with_unwritten_parts_pinned(after)
        {
            let piped = pipe.harden(&pinned)?;
            denied.retain(|place| after.at(place) != piped.at(place) || is_count(&place.1));
        }
        let describe = |place @ (object, path): &render::Place| {
            let [was, is, allowed] = [&self.before, after, &self.piped].map(|it| it.at(place));
            format!("denied: {object} {path} went from {was} to {is}; the pipe gives {allowed}")
        };
        Ok(denied.into_iter().map(describe).collect())
    }

    /// Several generated budgets select it, the pipe removes them all, and some are gone.
    fn loses_only_unwanted_budgets(&self, after: &Render, place: &render::Place) -> bool {
        let lists = self
            .before
            .at(place)
            .as_array()
            .zip(after.at(place).as_array());
        place.1 == "budget"
            && self.piped.at(place).is_null()
            && lists.is_some_and(|(was, is)| {
                is.len() < was.len() && is.iter().all(|it| was.contains(it))
            })
    }

    /// Where a count could not be raised or a spread written, the rest may suit what stayed. So the
    /// pipe is asked again, about the earlier build with just those counts declared and spreads off.
    fn with_unwritten_parts_pinned(&self, after: &Render) -> Option<String> {
        let mut objects = self.before.objects.clone();
        for object in &mut objects {
            let id = render::id(object);
            if let Some(count) = self.before.count(&id)
                && after.count(&id) == Some(count)
                && self.piped.count(&id) > Some(count)
            {
                object["metadata"]["annotations"][DECLARED_COUNT] = json!(count.to_string());
            }
            let changes_spread = |other: &Render| {
                let mut places = self.before.differences(other).into_iter();
                places.any(|(own, path)| *own == id && SPREAD.iter().any(|key| path.contains(key)))
            };
            if changes_spread(&self.piped) && !changes_spread(after) {
                object["metadata"]["annotations"][IGNORED] = json!("missing-spread");
            }
        }
        (objects != self.before.objects).then(|| stream(&objects))
    }

    fn second_budgets(&self, after: &Render) -> Vec<String> {
        let before = self.before.budget_counts();
        let counts = after.budget_counts().into_iter();
        counts
            .filter(|(owner, count)| *count > 1 && Some(count) > before.get(owner))
            .map(|(owner, count)| format!("{count} budgets select the pods of {owner}"))
            .collect()
    }

    /// Each change may be allowed, and still do harm without the others.
    fn new_warnings(&self, after: &Render, pipe: &Pipe) -> Result<Vec<String>, String> {
        let mut warnings = pipe.warnings(after)?;
        for (render, known) in [&self.before, &self.piped].iter().zip(&self.known_warnings) {
            if !warnings.is_empty() {
                warnings = &warnings - &known.get_or_init(|| pipe.warnings(render)).clone()?;
            }
        }
        Ok(warnings
            .iter()
            .map(|it| format!("new warning: {it}"))
            .collect())
    }
}

/// What declaring a count writes is no licence to write it.
fn is_count(path: &str) -> bool {
    path == "/spec/replicas" || path.ends_with(DECLARED_COUNT) || path.ends_with(IGNORED)
}

/// `ha-transform` on standard input, with the repository's policy.
struct Pipe {
    sandbox: Sandbox,
    has_policy: bool,
}

impl Pipe {
    fn run(&self, command: &str, build: &str) -> Finished {
        if self.has_policy {
            let command = format!("{command} --config {POLICY}");
            self.sandbox.pipe(build, &command)
        } else {
            self.sandbox.pipe(build, command)
        }
    }

    fn harden(&self, build: &str) -> Result<Render, String> {
        output_of("the pipe", self.run("ha-transform render", build)).map(Render::new)
    }

    /// The record is taken off first. A budget that it lists is reported as stale in place of what is
    /// wrong with it.
    fn warnings(&self, render: &Render) -> Result<BTreeSet<String>, String> {
        let generated = render.objects.iter().filter(|it| render::is_generated(it));
        let generated: Vec<_> = generated.map(render::id).collect();
        let describe = |finding: &Value| {
            let mut about = render::id_of(&finding["resource"]["kind"], &finding["resource"]);
            if generated.contains(&about) {
                "a generated budget".clone_into(&mut about);
            }
            format!("{} on {about}", finding["rule"])
        };
        let objects: Vec<_> = render
            .objects
            .iter()
            .map(render::without_bookkeeping)
            .collect();
        let findings = findings(&self.run("ha-transform check --format json", &stream(&objects)))?;
        let warnings = findings.iter().filter(|it| it["severity"] != "info");
        Ok(warnings.map(describe).collect())
    }
}

fn stream(objects: &[Value]) -> String {
    let documents = objects.iter().map(|it| serde_yaml::to_string(it).unwrap());
    documents.collect::<Vec<_>>().join("---\n")
}

fn build(sandbox: &Sandbox, root: &str) -> Result<Render, String> {
    output_of("the build", sandbox.run(&format!("kustomize build {root}"))).map(Render::new)
}

pub(crate) fn output_of(what: &str, finished: Finished) -> Result<String, String> {
    match finished.code {
        Some(0) => Ok(finished.stdout),
        _ => Err(format!("{what} fails: {}", finished.stderr.trim())),
    }
}

pub(crate) fn findings(check: &Finished) -> Result<Vec<Value>, String> {
    let report: Value = serde_json::from_str(&check.stdout).unwrap_or_default();
    let findings = report["findings"].as_array().cloned();
    findings.ok_or_else(|| format!("the check fails: {}", check.stderr.trim()))
}
