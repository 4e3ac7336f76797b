//! Whether a URL is that of this repository.

use std::path::Path;

/// The names that the checkout's remotes have on their servers. A fork has the same.
#[derive(Clone, Debug, Default)]
pub(super) struct RemoteNames(Vec<String>);

impl RemoteNames {
    pub(super) fn of_checkout(top: &Path) -> Self {
        let config = std::fs::read_to_string(top.join(".git/config")).unwrap_or_default();
        let settings = config.lines().filter_map(|line| line.split_once('='));
        // A path on this machine says nothing about the name on a server.
        let urls = settings.filter(|(key, url)| key.trim() == "url" && url.contains(':'));
        Self(urls.map(|(_, url)| name_in(url)).collect())
    }

    pub(super) fn add(&mut self, url: &str) {
        self.0.push(name_in(url));
    }

    /// `None` if no name is known.
    pub(super) fn has(&self, url: &str) -> Option<bool> {
        (!self.0.is_empty()).then(|| self.0.contains(&name_in(url)))
    }
}

fn name_in(url: &str) -> String {
    let url = url.trim().trim_end_matches('/').trim_end_matches(".git");
    url.rsplit(['/', ':']).next().unwrap_or(url).to_lowercase()
}
