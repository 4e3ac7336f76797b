//! Replacing ranges of bytes.

use std::ops::Range;

use super::Fault;

#[derive(Clone, Debug)]
pub(crate) struct Splice {
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
}

impl Splice {
    pub(crate) fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { range, text }
    }

    pub(crate) fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(at..at, text)
    }

    pub(crate) fn delete(range: Range<usize>) -> Self {
        Self::replace(range, "")
    }
}

/// One splice that does what all of these do, which is far less to keep until the end of a run.
pub(crate) fn join(text: &str, splices: &mut [Splice]) -> Result<Splice, Fault> {
    let start = splices.iter().map(|splice| splice.range.start).min();
    let end = splices.iter().map(|splice| splice.range.end).max();
    let range = start.unwrap_or(0)..end.unwrap_or(0);
    Ok(Splice::replace(range.clone(), apply(text, range, splices)?))
}

/// `text[within]` with the splices made. Insertions at one place keep their order.
pub(crate) fn apply(
    text: &str,
    within: Range<usize>,
    splices: &mut [Splice],
) -> Result<String, Fault> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let added: usize = splices.iter().map(|splice| splice.text.len()).sum();
    let removed: usize = splices.iter().map(|splice| splice.range.len()).sum();
    let mut output = String::with_capacity((within.len() + added).saturating_sub(removed));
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
