//! Replacing ranges of bytes.

use std::ops::Range;

use super::Fault;

#[derive(Clone, Debug)]
pub(crate) struct Splice {
    pub(crate) range: Range<usize>,
    /// Of its exact size, since a run keeps all of its splices until the end.
    pub(crate) text: Box<str>,
}

impl Splice {
    pub(crate) fn replace(range: Range<usize>, text: impl AsRef<str>) -> Self {
        let text = text.as_ref().into();
        Self { range, text }
    }

    pub(crate) fn insert(at: usize, text: impl AsRef<str>) -> Self {
        Self::replace(at..at, text)
    }

    pub(crate) fn delete(range: Range<usize>) -> Self {
        Self::replace(range, "")
    }
}

/// `text[within]` with the splices made. Insertions at one place keep their order.
pub(crate) fn apply(
    text: &str,
    within: Range<usize>,
    splices: &mut [Splice],
) -> Result<String, Fault> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let added: usize = splices.iter().map(|splice| splice.text.len()).sum();
    let mut output = String::with_capacity(within.len() + added);
    let mut copied = within.start;
    let kept = |range: Range<usize>| {
        let fault = || Fault::new(range.end, "two edits overlap here");
        text.get(range.clone()).ok_or_else(fault)
    };
    for splice in splices {
        output.push_str(kept(copied..splice.range.start)?);
        output.push_str(&splice.text);
        copied = splice.range.end;
    }
    output.push_str(kept(copied..within.end)?);
    Ok(output)
}
