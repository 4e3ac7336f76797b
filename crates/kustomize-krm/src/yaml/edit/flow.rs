//! Splices in flow collections, and so in JSON.

use super::entry::{Entry, Step};
use crate::value::Value;
use crate::yaml::emit::has_entries;
use crate::yaml::splice::Splice;
use crate::yaml::style::Style;
use crate::yaml::{Kind, Layout, Node, text};

/// Gives an entry another value, and keeps the comments that stood in the old one.
pub(super) fn replace(entry: Entry<'_>, target: &Value, style: Style<'_>) -> Splice {
    let (source, old) = (entry.source(), entry.value);
    let range = old.outer_start()..old.end();
    let mut new = String::new();
    if entry.key.is_some() && range.is_empty() {
        new.push_str(entry.after_indicator().map_or(": ", |_| " "));
    }
    for comment in entry.comments(range.clone()) {
        let column = entry.column() + style.indent;
        new.extend([&source[comment], &style.line(column)]);
    }
    new.push_str(&match old.kind() {
        Kind::Scalar(quoting) if !has_entries(target) => {
            style.leaf(target, Layout::Flow, quoting).into_owned()
        }
        _ => style.flow(target, text::indentation(source, entry.start)),
    });
    Splice::replace(range, new)
}

pub(super) fn rearrange(
    collection: Node<'_>,
    steps: &[Step<'_, '_>],
    style: Style<'_>,
    splices: &mut Vec<Splice>,
) {
    let existing: Vec<_> = steps.iter().filter_map(Step::existing).collect();
    let (Some(first), Some(last)) = (existing.first(), existing.last()) else {
        return;
    };
    let source = collection.source();
    let survivors = steps.iter().filter(|s| !matches!(s, Step::Remove(..)));
    let mut commas_left = survivors.count().saturating_sub(1) + usize::from(comma(last).is_some());
    let mut take_comma = || {
        let comma = if commas_left > 0 { "," } else { "" };
        commas_left = commas_left.saturating_sub(1);
        comma
    };
    // The line break and indentation before each entry, if they have lines of their own.
    let margin = text::indentation(source, last.start);
    let line = |margin: &str| format!("{}{margin}", style.newline);
    let separator = margin.map_or_else(|| style.space().to_owned(), line);
    let comment_break = |entry: &Entry<'_>| match text::indentation(source, entry.start) {
        Some(margin) => line(margin),
        None => style.line(entry.column()),
    };

    let mut following = existing.iter().skip(1);
    let mut place = Place::Front(first.start);
    for (position, step) in steps.iter().enumerate() {
        match (step, place) {
            (Step::Keep(entry), _) => {
                match (comma(entry), take_comma()) {
                    (None, ",") => splices.push(Splice::insert(entry.end(), ",")),
                    (Some(at), "") => splices.push(Splice::delete(at..at + 1)),
                    _ => {}
                }
                following.next();
                place = Place::After(end_of(entry));
            }
            (Step::Insert(new), Place::Front(at)) => {
                let is_final = position + 1 == steps.len();
                let gap = if is_final { "" } else { &separator };
                let text = style.flow_entry(*new, margin) + take_comma() + gap;
                splices.push(Splice::insert(at, text));
            }
            (Step::Insert(new), Place::After(at)) => {
                let gap = match margin {
                    None if source[at..].starts_with(['\r', '\n']) => comment_break(first),
                    _ => separator.clone(),
                };
                let text = gap + &style.flow_entry(*new, margin) + take_comma();
                splices.push(Splice::insert(at, text));
            }
            (Step::Remove(entry, comments), Place::Front(_)) => {
                let end = following.next().map_or(end_of(entry), |next| next.start);
                let kept = entry.kept_comments(entry.start..end, *comments);
                let kept = kept.iter().map(|c| format!("{c}{}", comment_break(entry)));
                splices.push(Splice::replace(entry.start..end, kept.collect::<String>()));
                place = Place::Front(end);
            }
            (Step::Remove(entry, comments), Place::After(at)) => {
                let end = end_of(entry);
                let kept = entry.kept_comments(at..end, *comments);
                let kept = kept.iter().map(|c| format!("{}{c}", comment_break(entry)));
                let mut kept: String = kept.collect();
                // What is left of the line must not end up behind a comment.
                let ends_line = |at| source[at..].starts_with(['\r', '\n']);
                if (!kept.is_empty() || ends_line(at)) && !ends_line(end) {
                    kept.push_str(&comment_break(entry));
                }
                splices.push(Splice::replace(at..end, kept));
                following.next();
                place = Place::After(end);
            }
        }
    }
}

/// Where the next new entry goes.
#[derive(Clone, Copy)]
enum Place {
    /// Before all entries that stay.
    Front(usize),
    After(usize),
}

fn comma(entry: &Entry<'_>) -> Option<usize> {
    let at = text::next_token(entry.source(), entry.end());
    entry.source()[at..].starts_with(',').then_some(at)
}

/// The end of an entry with its comma, and with the rest of the line if that is only a comment.
fn end_of(entry: &Entry<'_>) -> usize {
    let end = comma(entry).map_or(entry.end(), |at| at + 1);
    if text::ends_line(entry.source(), end) {
        text::line_end(entry.source(), end)
    } else {
        end
    }
}
