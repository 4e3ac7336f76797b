//! The ways to harden a repository, and what each promises about its files.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::generator::{Files, Repository};
use crate::judge::{findings, output_of};
use crate::support::{BINARY, Finished, Sandbox};

pub(crate) struct Way {
    pub(crate) name: &'static str,
    as_patches: bool,
    has_kustomize: bool,
    /// The least share, in percent, that it must change of the workloads that the pipe changes.
    pub(crate) floor: usize,
}

pub(crate) const WAYS: [Way; 4] = [
    Way {
        name: "in place, with kustomize",
        as_patches: false,
        has_kustomize: true,
        floor: 60,
    },
    Way {
        name: "in place, without kustomize",
        as_patches: false,
        has_kustomize: false,
        floor: 20,
    },
    Way {
        name: "as patches, with kustomize",
        as_patches: true,
        has_kustomize: true,
        floor: 60,
    },
    Way {
        name: "as patches, without kustomize",
        as_patches: true,
        has_kustomize: false,
        floor: 20,
    },
];

impl Way {
    pub(crate) fn render(&self, sandbox: &Sandbox) -> Result<(), String> {
        let command = if self.as_patches {
            "render --patches --in-place"
        } else {
            "render --in-place"
        };
        output_of(command, self.run(sandbox, command)).map(drop)
    }

    /// Files that a run wrote, and may not.
    pub(crate) fn stray_files(&self, repository: &Repository, after: &Files) -> Vec<String> {
        let may_write = |path: &str| {
            if !self.as_patches {
                return repository.files.contains_key(path);
            }
            let roots = repository.roots.iter();
            roots
                .filter_map(|root| path.strip_prefix(root))
                .any(|rest| rest == "/kustomization.yaml" || rest.starts_with("/ha-transform/"))
        };
        changed_paths(&repository.files, after)
            .filter(|path| !may_write(path))
            .map(|path| format!("it wrote {path}"))
            .collect()
    }

    /// What shows that a run, which left `files`, did not finish its work.
    pub(crate) fn loose_ends(
        &self,
        sandbox: &Sandbox,
        files: &Files,
    ) -> Result<Vec<String>, String> {
        let mut faults = Vec::new();
        if !self.as_patches {
            let findings = findings(&self.run(sandbox, "check --format json"))?;
            let fixable = findings.iter().filter(|it| it["fixable"] == true);
            faults.extend(
                fixable.map(|it| format!("still fixable: {} in {}", it["rule"], it["file"])),
            );
        }
        self.render(sandbox)?;
        let again = sandbox.files("");
        faults.extend(changed_paths(files, &again).map(|it| format!("a second run changes {it}")));
        Ok(faults)
    }

    fn run(&self, sandbox: &Sandbox, command: &str) -> Finished {
        let path = if self.has_kustomize {
            env::var_os("PATH").unwrap_or_default()
        } else {
            Path::new(BINARY).parent().unwrap().into()
        };
        let output = Command::new(BINARY)
            .args(command.split(' '))
            .args(["--no-cache", "."])
            .current_dir(sandbox.path(""))
            .env("PATH", path)
            .output()
            .unwrap();
        output.into()
    }
}

fn changed_paths<'a>(before: &'a Files, after: &'a Files) -> impl Iterator<Item = &'a String> {
    let created = after.keys().filter(|path| !before.contains_key(*path));
    let edited = before.keys().filter(|it| before.get(*it) != after.get(*it));
    created.chain(edited)
}
