//! The manifests that the paths on the command line stand for.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use gitops_render::{Checkout, Options, Repository, Skipped, Stream, TextFile};
use kustomize_krm::Manifests;

use crate::report::some_of;
use crate::terminal;

pub(crate) enum Selection {
    /// Standard input, or a ResourceList, which is answered in kind.
    Stream(Stream),
    Repository(Box<Checkout>),
}

impl Selection {
    pub(crate) fn gather(paths: &[PathBuf], options: &Options) -> anyhow::Result<Self> {
        if paths.is_empty() || paths == [Path::new("-")] {
            return Ok(Self::Stream(Stream::new(TextFile::stdin()?)));
        }
        let checkout = Checkout::open(paths, options)?;
        Ok(match checkout.given_files() {
            [only] if checkout.is_named(&only.path) && is_resource_list(&only.content) => {
                Self::Stream(Stream::new(only.content.clone()))
            }
            _ => Self::Repository(Box::new(checkout)),
        })
    }

    /// What `--previous` names, to compare with the `next`.
    pub(crate) fn previous(
        path: &Path,
        next: Option<&Self>,
        options: &Options,
    ) -> anyhow::Result<Self> {
        let checkout = path
            .canonicalize()
            .ok()
            .filter(|own| own.join(".git").exists());
        let files = next.map_or(&[][..], |own| own.repository().given_files());
        let (inside, outside): (Vec<_>, Vec<_>) = (files
            .iter()
            .filter_map(|own| own.content.real_path.as_ref()))
        .partition(|own| checkout.as_ref().is_some_and(|top| own.starts_with(top)));
        ensure!(
            inside.is_empty() || outside.is_empty(),
            "{} lies inside what is checked, and would count as part of it; check it out elsewhere",
            path.display()
        );
        Self::gather(&[path.to_owned()], options)
    }

    pub(crate) fn repository(&self) -> &dyn Repository {
        match self {
            Self::Stream(stream) => stream,
            Self::Repository(checkout) => &**checkout,
        }
    }

    /// What a run has passed over. It fails if that may have been manifests.
    pub(crate) fn skipped(&self) -> anyhow::Result<Vec<Skipped>> {
        match self {
            Self::Stream(_) => Ok(Vec::new()),
            Self::Repository(checkout) => checkout.skipped().map_err(|error| anyhow!("{error}")),
        }
    }

    /// Likewise, and says so.
    pub(crate) fn account_for_skipped(&self) -> anyhow::Result<()> {
        self.skipped()?.iter().for_each(note_skipped);
        Ok(())
    }
}

fn is_resource_list(file: &TextFile) -> bool {
    file.text.contains("ResourceList")
        && Manifests::parse([file.source()]).is_ok_and(|own| own.is_resource_list())
}

fn note_skipped(skipped: &Skipped) {
    // A repository may have hundreds of other files.
    const MOST_NAMED: usize = 3;
    let (name, why) = match skipped {
        Skipped::ChartTemplates(name) => (
            name.clone(),
            "it holds a chart's templates; pipe `helm template` in",
        ),
        Skipped::Template(name) => (name.clone(), "it is a template"),
        Skipped::Link(name) => (name.clone(), "it is a link that leaves the repository"),
        Skipped::Fragment(name) => (
            name.clone(),
            "a kustomization uses it as a patch or as data",
        ),
        Skipped::NotText(name) => (name.clone(), "if it holds manifests, save it as UTF-8"),
        Skipped::Others(names) => {
            let names = some_of(names.iter(), MOST_NAMED);
            return terminal::note(&format!("other files, with nothing to check: {names}"));
        }
    };
    terminal::note(&format!("passed over {name}: {why}"));
}
