//! Paths from the top of a repository, with `/` between their parts. The top itself is `""`.

/// Where `relative` leads from `folder`. `None` if it is absolute, or leaves the repository.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    if std::path::Path::new(relative).has_root() {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The path of `name` in `folder`.
pub fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// The folder that holds `path`.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last part of `path`.
pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `path` itself and each folder above it, the top last.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |own| (!own.is_empty()).then(|| parent(own)))
}

/// Whether `path` is `folder`, or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The way from `folder` to `path`.
#[cfg(any(test, feature = "system"))]
pub(crate) fn relative(path: &str, folder: &str) -> String {
    let up = ancestors(folder).take_while(|own| !is_within(path, own));
    let shared = ancestors(folder).find(|own| is_within(path, own));
    let down = path[shared.map_or(0, str::len)..].trim_start_matches('/');
    let parts: Vec<_> = (up.map(|_| "..").chain([down]))
        .filter(|part| !part.is_empty())
        .collect();
    shown(&parts.join("/")).to_owned()
}

/// `path` as a message shows it.
pub fn shown(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leads_out_of_the_repository() {
        assert_eq!(join("a/b", "./../c//d/").as_deref(), Some("a/c/d"));
        assert_eq!(join("a", "..").as_deref(), Some(""));
        assert_eq!(join("a", "../../a"), None);
        assert_eq!(join("a", "/etc/passwd"), None);
    }

    #[test]
    fn a_folder_is_not_within_one_that_its_name_starts_with() {
        assert!(is_within("apps/web", "apps") && is_within("apps", ""));
        assert!(!is_within("apps-old/web", "apps"));
        assert_eq!(relative("apps-old/web", "apps/api"), "../../apps-old/web");
        assert_eq!(relative("apps", "apps/api"), "..");
        assert_eq!(relative("apps", "apps"), ".");
    }
}
