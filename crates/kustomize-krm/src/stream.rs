//! Adding, removing and joining the documents of a stream.

use crate::manifests::File;
use crate::render::Turnover;
use crate::yaml::splice::Splice;
use crate::yaml::style::Style;
use crate::yaml::{Document, Node, Tree, quirks, text};

/// Joins texts into one stream in which each document means what it meant alone.
pub fn concatenate<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    let texts: Vec<_> = texts.into_iter().collect();
    if let [only] = texts[..] {
        return only.to_owned();
    }
    // Objects that follow each other, as `jq` prints them, are not YAML.
    let parts = texts
        .into_iter()
        .flat_map(|text| match quirks::json_objects(text) {
            Some(objects) => objects.into_iter().map(|object| &text[object]).collect(),
            None => vec![text],
        });
    let mut stream = String::new();
    let mut previous = "";
    for next in parts {
        let mut rest = next;
        if !stream.is_empty() {
            let newline = Style::default().with_newline_of(previous).newline;
            if !previous.ends_with('\n') {
                stream.truncate(stream.len() - previous.len());
                stream.extend([&close_block_scalar(previous), newline]);
            }
            rest = &next[text::content_start(next)..];
            if rest[text::next_token(rest, 0)..].starts_with('%') {
                stream.extend(["...", newline]);
            } else if !rest.starts_with("---") {
                stream.extend(["---", newline]);
            }
        }
        stream.push_str(rest);
        previous = rest;
    }
    stream
}

/// Makes a block scalar that ends the text ignore the line break that is about to follow.
fn close_block_scalar(text: &str) -> String {
    let tree = Tree::parse(text).ok();
    let root = tree.as_ref().and_then(|tree| tree.roots().last());
    let open = root.filter(|root| root.is_open_ended());
    let Some(scalar) = open.and_then(|root| root.subtree().next_back()) else {
        return text.to_owned();
    };
    let (before, rest) = text.split_at(scalar.start());
    let (header, after) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
    format!("{before}{}-{after}", header.replace(['+', '-'], ""))
}

pub(crate) fn edit(file: &File<'_>, turnover: &mut Turnover, splices: &mut Vec<Splice>) {
    let documents = file.tree.documents();
    let has_no_markers = documents.iter().all(|document| document.marker.is_none());
    let mut untouched_before = None;
    for document in documents {
        let root = file.tree.node(document.root);
        if !turnover.concerns(root.id()) {
            untouched_before = Some(root);
            continue;
        }
        let style = file.style().around(root);
        let edit = DocumentEdit {
            document,
            root,
            style,
            is_removed: turnover.removed.contains(&root.id()),
            added: turnover.documents.remove(&root.id()).unwrap_or_default(),
        };
        match style.json {
            Some(_) if has_no_markers && documents.len() == 1 => edit.in_lone_json(splices),
            Some(_) if has_no_markers => splices.push(edit.in_json(style.newline)),
            _ => {
                splices.extend(edit.is_removed.then(|| edit.removal(untouched_before)));
                splices.extend((!edit.added.is_empty()).then(|| edit.addition()));
            }
        }
        untouched_before = None;
    }
}

/// What happens to one document.
struct DocumentEdit<'t> {
    document: &'t Document,
    root: Node<'t>,
    style: Style<'t>,
    is_removed: bool,
    added: Vec<String>,
}

impl DocumentEdit<'_> {
    /// One JSON object can only become several by becoming a `List`.
    fn in_lone_json(&self, splices: &mut Vec<Splice>) {
        let is_indented = self.style.json.is_some_and(|json| json.indent.is_some());
        let newline = if is_indented { self.style.newline } else { "" };
        let change = self.in_json(&format!(",{newline}"));
        if self.added.len() <= usize::from(self.is_removed) {
            return splices.push(change);
        }
        let space = self.style.space();
        let head = format!(
            r#"{{"apiVersion":{space}"v1",{space}"kind":{space}"List",{space}"items":{space}[{newline}"#
        );
        splices.push(Splice::insert(self.root.start(), head));
        splices.push(change);
        splices.push(Splice::insert(self.root.end(), format!("{newline}]}}")));
    }

    fn in_json(&self, separator: &str) -> Splice {
        let added = self.added.join(separator);
        if !self.is_removed {
            return Splice::insert(self.root.end(), format!("{separator}{added}"));
        }
        let source = self.root.source();
        let next = source.len() - source[self.root.end()..].trim_start().len();
        let end = if added.is_empty() {
            next
        } else {
            self.root.end()
        };
        Splice::replace(self.root.start()..end, added)
    }

    fn addition(&self) -> Splice {
        let (source, newline) = (self.root.source(), self.style.newline);
        let each = |parts: [&str; 2]| -> String {
            let added = self.added.iter();
            added.flat_map(|new| [parts[0], new, parts[1]]).collect()
        };
        let opening = format!("---{newline}");
        if self.root.is_open_ended() && !self.is_removed {
            return match self.document.marker {
                Some(marker) => Splice::insert(marker, each([&opening, newline])),
                None => Splice::insert(
                    self.line_start(),
                    each(["", &format!("{newline}{opening}")]),
                ),
            };
        }
        // Past any comments, which belong to this document or announce the next.
        let end = text::next_token(source, self.root.end());
        if source[..end].ends_with('\n') {
            Splice::insert(end, each([&opening, newline]))
        } else {
            Splice::insert(end, each([&format!("{newline}{opening}"), ""]))
        }
    }

    /// Comments that may be about something else stay: those that open a file, and those at the
    /// margin below the document.
    fn removal(&self, untouched_before: Option<Node<'_>>) -> Splice {
        let source = self.root.source();
        let last = text::end_of_inner_comments(source, self.root.end(), 0);
        let blank = source[last..].len() - source[last..].trim_start().len();
        let end = match last + blank {
            next if next == source.len() => next,
            next => text::line_start(source, next),
        };
        // A directive needs its marker, so an empty document is left.
        let start = match self.document.marker {
            Some(marker) if self.document.has_directive => marker + "---".len(),
            Some(marker) => marker,
            None => self.line_start(),
        };
        let stays_unterminated = last == source.len()
            && untouched_before.is_some_and(|before| !before.ends_in_block_scalar());
        if self.document.has_directive {
            Splice::replace(start..end, self.style.newline)
        } else if stays_unterminated {
            Splice::delete(text::previous_line_end(source, start)..end)
        } else {
            Splice::delete(start..end)
        }
    }

    fn line_start(&self) -> usize {
        let source = self.root.source();
        text::line_start(source, self.root.outer_start()).max(text::content_start(source))
    }
}
