//! Splices in block collections.
//!
//! A line is taken to start with the line break before it, so that adding and removing lines
//! works alike whether or not the text ends in a line break.

use super::entry::{Comments, Entry, Step};
use crate::value::Value;
use crate::yaml::emit::{BLOCK_HEADER, Parent, has_entries};
use crate::yaml::splice::Splice;
use crate::yaml::style::Style;
use crate::yaml::{Kind, Layout, Quoting, text};

/// Gives an entry another value, and keeps the comments that stood in the old one.
pub(super) fn replace(entry: Entry<'_>, target: &Value, style: Style<'_>) -> Splice {
    let (source, old) = (entry.source(), entry.value);
    if let Some(splice) = refill(entry, target, style) {
        return splice;
    }
    let was_flow = old.layout() == Some(Layout::Flow) && old.children().next().is_some();
    let column = entry.column();
    let lines = style.block_scalar(target, column).filter(|_| !was_flow);
    let leaf = |quoting| style.leaf(target, Layout::Block, quoting).into_owned();
    let inline = match old.kind() {
        _ if lines.is_some() => Some(BLOCK_HEADER.to_owned()),
        _ if was_flow => Some(style.inside(old).flow(target, None)),
        _ if has_entries(target) => None,
        Kind::Scalar(quoting) => Some(leaf(quoting)),
        _ => Some(leaf(Quoting::Plain)),
    };
    let is_one_token = matches!(old.kind(), Kind::Scalar(q) if q != Quoting::Block);
    if let Some(inline) = &inline
        && is_one_token
        && lines.is_none()
        && !old.span().is_empty()
        && old.outer_start() == old.start()
    {
        return Splice::replace(old.span(), inline);
    }

    let start = entry.after_indicator().unwrap_or(old.outer_start());
    let range = start..text::line_end(source, old.end());
    let mut new = inline.as_ref().map(|i| format!(" {i}")).unwrap_or_default();
    for comment in entry.comments(range.clone()) {
        if comment.start < text::line_end(source, start) {
            let before = source[..comment.start].trim_end_matches([' ', '\t']).len();
            let gap = Some(&source[before..comment.start]).filter(|gap| !gap.is_empty());
            new.push_str(gap.unwrap_or(" "));
        } else {
            new.push_str(&style.line(column + style.indent));
        }
        new.push_str(&source[comment]);
    }
    new.extend(lines);
    if inline.is_none() {
        let parent = entry.key.map_or(Parent::Dash, |_| Parent::Key);
        let block = style.nested_block(target, column, parent);
        if parent == Parent::Dash && new.is_empty() {
            new = " ".repeat(style.dash_width - 1) + block.trim_start();
        } else {
            new.push_str(&block);
        }
    }
    Splice::replace(range, new)
}

/// Gives a literal block other lines, under the header and at the margin that it has.
fn refill(entry: Entry<'_>, target: &Value, style: Style<'_>) -> Option<Splice> {
    let (source, old, Value::String(new)) = (entry.source(), entry.value, target) else {
        return None;
    };
    if old.kind() != Kind::Scalar(Quoting::Block) || !style.writes_block_scalars {
        return None;
    }
    let header_end = text::line_end(source, old.start());
    let new = match source[old.start()..header_end].split_whitespace().next()? {
        "|" => new.strip_suffix('\n')?,
        "|-" => new,
        _ => return None,
    };
    let body = header_end..text::line_end(source, old.end()).max(header_end);
    let first = source[body.clone()]
        .lines()
        .find(|line| !line.trim().is_empty())?;
    let margin = style.line(first.len() - first.trim_start_matches(' ').len());
    let lines = new.split('\n').flat_map(|line| match line {
        "" => [style.newline, ""],
        line => [&margin, line],
    });
    Some(Splice::replace(body, lines.collect::<String>()))
}

pub(super) fn rearrange(steps: &[Step<'_, '_>], style: Style<'_>, splices: &mut Vec<Splice>) {
    let mut existing = steps.iter().filter_map(Step::existing).peekable();
    let Some(first) = existing.peek().copied() else {
        return;
    };
    let source = first.source();
    let column = first.column();
    let line = style.line(column);
    let with_inner_comments = |e: &Entry<'_>| text::end_of_inner_comments(source, e.end(), column);
    let removed_end = |entry: &Entry<'_>, comments| match comments {
        Comments::Keep => text::line_end(source, entry.end()),
        Comments::Drop => with_inner_comments(entry),
    };

    // The first entry may share its line with a dash, so up to the first one that stays, lines
    // are taken to end with their line break instead.
    let leading = steps.iter().take_while(|s| !matches!(s, Step::Keep(_)));
    let (leading, rest) = steps.split_at(leading.count());
    let mut front = first.start;
    for step in leading {
        match step {
            Step::Remove(entry, comments) => {
                let end = removed_end(entry, *comments);
                let kept = entry.kept_comments(entry.start..end, *comments);
                let kept: String = kept.iter().flat_map(|comment| [*comment, &line]).collect();
                existing.next();
                front = existing
                    .peek()
                    .map_or(end, |_| source.len() - source[end..].trim_start().len());
                splices.push(Splice::replace(entry.start..front, kept));
            }
            Step::Insert(new) if existing.peek().is_some() => {
                splices.push(Splice::insert(
                    front,
                    style.block_entry("", *new, column) + &line,
                ));
            }
            Step::Insert(new) => {
                let is_first = splices.last().is_some_and(|s| !s.range.is_empty());
                let lead = if is_first { "" } else { &line };
                let text = style.block_entry(lead, *new, column);
                splices.push(Splice::insert(front, text));
            }
            Step::Keep(_) => {}
        }
    }

    let mut previous = first;
    let mut last_kept = first;
    for (position, step) in rest.iter().enumerate() {
        match step {
            Step::Keep(entry) => (previous, last_kept) = (*entry, *entry),
            Step::Insert(new) => {
                let text = style.block_entry(&line, *new, column);
                splices.push(Splice::insert(with_inner_comments(&previous), text));
            }
            Step::Remove(entry, comments) => {
                let end = removed_end(entry, *comments);
                let kept = entry.kept_comments(entry.start..end, *comments);
                let mut kept: String = kept.iter().flat_map(|c| [line.as_str(), c]).collect();
                let is_last = position + 1 == rest.len() && end == source.len();
                if is_last && last_kept.value.ends_in_block_scalar() {
                    kept.push_str(style.newline);
                }
                let start = text::previous_line_end(source, entry.start);
                splices.push(Splice::replace(start..end, kept));
                previous = *entry;
            }
        }
    }
}
