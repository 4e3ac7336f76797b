//! Whether a URL is that of this repository.

use std::path::{Path, PathBuf};

use super::text_file::read_up_to_limit;

/// The names that the checkout's remotes have on their servers. A fork has the same.
#[derive(Clone, Debug, Default)]
pub(super) struct RemoteNames(Vec<String>);

impl RemoteNames {
    pub(super) fn of_checkout(top: &Path) -> Self {
        let config = shared_git_folder(top).and_then(|folder| read(&folder.join("config")));
        let urls = remote_urls(config.as_deref().unwrap_or_default());
        // A path on this machine says nothing about the name on a server.
        Self(urls.filter(|url| url.contains(':')).map(name_in).collect())
    }

    pub(super) fn add(&mut self, url: &str) {
        self.0.push(name_in(url));
    }

    /// `None` if no name is known.
    pub(super) fn has(&self, url: &str) -> Option<bool> {
        (!self.0.is_empty()).then(|| self.0.contains(&name_in(url)))
    }
}

/// In a submodule or a worktree `.git` is a file that names the real folder, and that of a worktree
/// names the one with the settings.
fn shared_git_folder(top: &Path) -> Option<PathBuf> {
    let mut folder = top.join(".git");
    if let Some(link) = read(&folder) {
        folder = top.join(link.strip_prefix("gitdir:")?.trim());
    }
    if let Some(link) = read(&folder.join("commondir")) {
        folder.push(link.trim());
    }
    Some(folder)
}

fn read(path: &Path) -> Option<String> {
    // Opening a pipe would wait for ever.
    let file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
    Some(String::from_utf8_lossy(&read_up_to_limit(file).ok()?).into_owned())
}

/// Other sections, such as a submodule's, have the URLs of other repositories.
fn remote_urls(config: &str) -> impl Iterator<Item = &str> {
    let mut is_in_remote = false;
    config.lines().filter_map(move |line| {
        let mut setting = line.trim();
        if let Some((header, rest)) = setting
            .strip_prefix('[')
            .and_then(|own| own.split_once(']'))
        {
            let section = header.split([' ', '\t', '.']).next()?;
            (is_in_remote, setting) = (section.eq_ignore_ascii_case("remote"), rest);
        }
        let (key, value) = setting.split_once('=')?;
        let url = match value.trim().strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None => value.split(['#', ';']).next()?,
        };
        (is_in_remote && key.trim().eq_ignore_ascii_case("url")).then_some(url)
    })
}

fn name_in(url: &str) -> String {
    let url = url.trim().trim_end_matches('/').trim_end_matches(".git");
    url.rsplit(['/', ':']).next().unwrap_or(url).to_lowercase()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const ORIGIN: &str = "[remote \"origin\"]\n\turl = git@example.com:org/fleet.git\n";

    /// The names for the folder `top`. `HERE` stands for the folder above it.
    fn names(files: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.replace("HERE", folder.path().to_str().unwrap())).unwrap();
        }
        RemoteNames::of_checkout(&folder.path().join("top")).0
    }

    #[test]
    fn a_worktree_has_the_remotes_of_its_repository() {
        let files = [
            ("top/.git", "gitdir: HERE/main/.git/worktrees/top\n"),
            ("main/.git/worktrees/top/commondir", "../..\n"),
            ("main/.git/config", ORIGIN),
        ];
        assert_eq!(names(&files), ["fleet"]);
    }

    #[test]
    fn a_submodule_has_its_own_remotes() {
        let files = [
            ("top/.git", "gitdir: ../.git/modules/top\n"),
            (".git/modules/top/config", ORIGIN),
            (".git/config", &ORIGIN.replace("fleet", "outer")),
        ];
        assert_eq!(names(&files), ["fleet"]);
    }

    #[test]
    fn only_the_sections_of_remotes_count() {
        let config = format!(
            "{ORIGIN}[submodule \"remote\"]\n\turl = https://example.com/vendored\n\
             [Remote \"b\"] URL = \"https://example.com/quoted.git\"\n\
             # url = https://example.com/old\n\
             [remote.c]\nurl = https://example.com/dotted ; a/mirror\n\
             [lfs]\nurl = https://example.com/large\n"
        );
        assert_eq!(
            names(&[("top/.git/config", &config)]),
            ["fleet", "quoted", "dotted"]
        );
    }
}
