//! Image references, whatever registry or mirror they come from.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Image<'a> {
    repository: &'a str,
    tag: &'a str,
}

impl<'a> Image<'a> {
    pub(crate) fn new(reference: &'a str) -> Self {
        let named = reference
            .split_once('@')
            .map_or(reference, |(named, _)| named);
        // The colon of a registry's port is followed by a path, and a variable's by a brace.
        let tagged = named
            .match_indices(':')
            .map(|(at, _)| named.split_at(at))
            .find(|(repository, tag)| {
                let count = |brace: u8| repository.bytes().filter(|byte| *byte == brace).count();
                !tag.contains('/') && count(b'{') == count(b'}')
            });
        let (repository, tag) = tagged.unwrap_or((named, ""));
        Self {
            repository,
            tag: tag.trim_start_matches(':'),
        }
    }

    /// The last segment of the repository.
    pub(crate) fn name(self) -> &'a str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    /// Whether the repository ends in the segments of `known`, each of which may have one `*`.
    /// A mirror that has no folders joins them with dashes.
    pub(super) fn is(self, known: &str) -> bool {
        let fits = |known: &str, actual: &str| match known.split_once('*') {
            Some((head, tail)) => actual
                .strip_prefix(head)
                .is_some_and(|rest| rest.ends_with(tail)),
            None => known == actual,
        };
        let mut actual = self.repository.rsplit('/');
        known
            .rsplit('/')
            .all(|known| actual.next().is_some_and(|actual| fits(known, actual)))
            || known.split_once('/').is_some_and(|(owner, name)| {
                let rest = self
                    .name()
                    .strip_prefix(owner)
                    .and_then(|rest| rest.strip_prefix('-'));
                rest.is_some_and(|rest| fits(name, rest))
            })
    }

    /// A tag that is no version is not shown to be below any.
    pub(super) fn is_below(self, version: &str) -> bool {
        let numbers = |text: &str| {
            let dotted = text.trim_start_matches('v').split(['-', '+', '_']).next()?;
            dotted
                .split('.')
                .map(|part| part.parse::<u32>().ok())
                .collect::<Option<Vec<_>>>()
        };
        numbers(self.tag)
            .zip(numbers(version))
            .is_some_and(|(mut own, limit)| {
                own.resize(own.len().max(limit.len()), 0);
                own < limit
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_known_under_any_registry_tag_or_digest() {
        for reference in [
            "acme/tool",
            "r.example.com:5000/mirror/acme/tool:v1@sha256:00",
            "r.example.com/acme-tool:1",
            "${registry:=r}/acme/tool:${tag:=1}",
        ] {
            assert!(Image::new(reference).is("acme/tool"), "{reference}");
        }
        for reference in [
            "tool",
            "other/tool",
            "acme/tool-exporter",
            "not-acme/tool",
            "acme/tool/other",
        ] {
            assert!(!Image::new(reference).is("acme/tool"), "{reference}");
        }
        assert!(Image::new("acme/tool-aws:1").is("acme/tool*"));
    }

    #[test]
    fn versions_compare_by_number() {
        let is_below = |tag: &str| Image::new(&format!("tool:{tag}")).is_below("0.12.0");
        assert!(is_below("v0.7.0") && is_below("0.11.9-alpine"));
        assert!(
            !is_below("0.12") && !is_below("v0.12.0") && !is_below("1.0") && !is_below("latest")
        );
    }
}
