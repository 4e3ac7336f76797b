//! What `check`, `explain` and `drill` look at.

use gitops_render::{Kubectl, Listing, Options, TextFile};
use ha_transform::{ClusterKind, Transformer};

use crate::cli::ReadInput;
use crate::files::Selection;
use crate::terminal;

pub(crate) enum Subject {
    Manifests(Selection),
    Cluster(Cluster),
}

pub(crate) struct Cluster {
    /// One for each kind.
    pub(crate) files: Vec<TextFile>,
    refused: Vec<(ClusterKind, String)>,
}

impl Subject {
    pub(crate) fn gather(input: &ReadInput, options: &Options) -> anyhow::Result<Self> {
        Ok(if input.live {
            Self::Cluster(Cluster::list(
                ClusterKind::all(),
                input.context.clone(),
                options,
            )?)
        } else {
            Self::Manifests(Selection::gather(&input.manifests.paths, options)?)
        })
    }

    pub(crate) fn selection(&self) -> Option<&Selection> {
        match self {
            Self::Manifests(selection) => Some(selection),
            Self::Cluster(_) => None,
        }
    }
}

impl Cluster {
    pub(crate) fn list(
        kinds: &[ClusterKind],
        context: Option<String>,
        options: &Options,
    ) -> anyhow::Result<Self> {
        let names: Vec<_> = kinds.iter().map(|own| own.name()).collect();
        terminal::progress(Some("listing the cluster"));
        let listings = Kubectl::new(context, options.time_limit).list(&names);
        terminal::progress(None);

        let (mut files, mut refused) = (Vec::new(), Vec::new());
        for (&kind, listing) in kinds.iter().zip(listings?) {
            match listing {
                Listing::Objects(file) => files.push(file),
                Listing::Refused(message) => refused.push((kind, message)),
                _ => {}
            }
        }
        if let Some((_, message)) = refused.first().filter(|_| files.is_empty()) {
            anyhow::bail!("nothing could be listed in all namespaces: {message}");
        }
        Ok(Self { files, refused })
    }

    /// Why a kind could not be listed, if that is so.
    pub(crate) fn refusal(&self, kind: ClusterKind) -> Option<&str> {
        let refused = self.refused.iter().find(|(own, _)| *own == kind);
        refused.map(|(_, message)| message.as_str())
    }

    /// One that knows what the files lack.
    pub(crate) fn judge_from(&self, transformer: &Transformer) -> Transformer {
        let refused = self.refused.iter();
        refused.fold(transformer.clone(), |own, (kind, message)| {
            own.lacking(*kind, message)
        })
    }
}
