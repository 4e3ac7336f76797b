//! A repository's results in the user's terms. The library names a file from the top of the
//! repository, and a report as the command line does.

use gitops_render::{Checkout, Repository};
use ha_transform::{Error, Finding, Location, PolicyUse, Review};

use crate::config::Configured;
use crate::report::some_of;
use crate::terminal;

const MOST_BUILDS: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct Naming<'n> {
    pub(crate) checkout: &'n Checkout,
    pub(crate) config: &'n Configured,
}

impl Naming<'_> {
    pub(crate) fn review(self, review: &mut Review) {
        self.findings(&mut review.findings);
        self.policies(&mut review.policies);
        let workloads = review.workloads.iter_mut().map(|own| &mut own.location);
        let others = review.passed_over.iter_mut().map(|own| &mut own.location);
        workloads.chain(others).for_each(|own| self.location(own));
    }

    pub(crate) fn findings(self, findings: &mut [Finding]) {
        for finding in findings {
            self.location(&mut finding.location);
            finding
                .related
                .iter_mut()
                .for_each(|own| self.location(&mut own.location));
        }
    }

    /// Also says which they are.
    pub(crate) fn policies(self, policies: &mut [PolicyUse]) {
        let given = self.config.files.iter().map(|own| &own.name);
        let otherwise = match given.len() {
            0 => "the defaults".to_owned(),
            count => some_of(given, count),
        };
        let is_alone = policies.len() == 1;
        for PolicyUse { file, builds, .. } in policies {
            self.file(file);
            let users = match builds.len() {
                _ if is_alone => String::new(),
                0 => ", for the files that nothing builds".to_owned(),
                _ => format!(", for {}", some_of(builds.iter(), MOST_BUILDS)),
            };
            terminal::note(&format!(
                "policy: {}{users}",
                file.as_ref().unwrap_or(&otherwise)
            ));
        }
    }

    pub(crate) fn error(self, mut error: Error) -> Error {
        if let Error::Input(cause) | Error::Policy(cause) = &mut error {
            self.location(&mut cause.location);
        }
        error
    }

    fn location(self, location: &mut Location) {
        self.file(&mut location.file);
    }

    fn file(self, name: &mut Option<String>) {
        let is_config = |name: &str| self.config.files.iter().any(|own| own.name == name);
        let path = name.as_deref().filter(|own| !is_config(own));
        if let Some(file) = path.and_then(|own| self.checkout.file(own)) {
            *name = Some(file.content.name.clone());
        }
    }
}
