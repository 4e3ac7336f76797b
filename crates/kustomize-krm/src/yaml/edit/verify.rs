//! The check that stands between an edit and the output.

use crate::value::Value;
use crate::yaml::splice::Splice;
use crate::yaml::{Fault, Layout, Node, Tree, text};

/// Parses `node` as the splice leaves it, and fails unless it then means `target`.
/// The node must hold the anchors of its own aliases.
pub(crate) fn verify(node: Node<'_>, splice: &Splice, target: &Value) -> Result<(), Fault> {
    let source = node.source();
    let (margin, end) = if node.layout() == Some(Layout::Flow) {
        (0, node.end())
    } else {
        // With the comments and blank lines below, which a block scalar could swallow.
        let next = text::next_token(source, node.end());
        let end = text::indentation(source, next).map_or(next, |margin| next - margin.len());
        let end = if next == source.len() { next } else { end };
        (text::column(source, node.start()), end)
    };
    let kept = |range| source.get(range).ok_or_else(|| unsafe_layout(node));
    let (before, after) = (
        kept(node.start()..splice.range.start)?,
        kept(splice.range.end..end)?,
    );
    let edited = [&" ".repeat(margin), before, &splice.text, after].concat();
    let is_right = Tree::parse(&edited).is_ok_and(|tree| {
        let mut roots = tree.roots();
        roots.next().is_some_and(|root| root.means(target)) && roots.next().is_none()
    });
    is_right.then_some(()).ok_or_else(|| unsafe_layout(node))
}

pub(crate) fn unsafe_layout(node: Node<'_>) -> Fault {
    let message = "this layout cannot be edited without changing what else it means";
    Fault::new(node.start(), message)
}

/// YAML also ends a line at a carriage return alone, which nothing that moves by lines here does.
pub(crate) fn check_line_ends(node: Node<'_>) -> Result<(), Fault> {
    let source = node.source();
    let is_bare = |at: usize| source[at..].starts_with('\r') && !source[at..].starts_with("\r\n");
    let first = source[node.start()..node.end()].find(['\r', '\n']);
    let after = source[node.end()..text::next_token(source, node.end())].match_indices('\r');
    let mut breaks = first
        .map(|at| node.start() + at)
        .into_iter()
        .chain(after.map(|(at, _)| node.end() + at));
    if breaks.any(is_bare) || source[..node.start()].ends_with('\r') {
        let message = "a line ends in a bare carriage return; save the file with LF or CRLF";
        return Err(Fault::new(node.start(), message));
    }
    Ok(())
}
