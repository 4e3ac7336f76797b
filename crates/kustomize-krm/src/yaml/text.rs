//! Lines, columns and comments in the text between tokens.

pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";
const BLANKS: [char; 2] = [' ', '\t'];

/// Past the byte order mark, if there is one.
pub(crate) fn content_start(text: &str) -> usize {
    text.len() - text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).len()
}

/// The start of the line that holds `at`.
pub(crate) fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |newline| newline + 1)
}

/// The end of the line that holds `at`, before its line break.
pub(crate) fn line_end(text: &str, at: usize) -> usize {
    let line = &text[at..next_line(text, at)];
    let line = line.strip_suffix('\n').unwrap_or(line);
    at + line.strip_suffix('\r').unwrap_or(line).len()
}

/// The start of the line after the one that holds `at`, or the end of the text.
pub(crate) fn next_line(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |i| at + i + 1)
}

/// The end of the line before the one that holds `at`.
pub(crate) fn previous_line_end(text: &str, at: usize) -> usize {
    let before = &text[..line_start(text, at)];
    let before = before.strip_suffix('\n').unwrap_or(before);
    before.strip_suffix('\r').unwrap_or(before).len()
}

pub(crate) fn column(text: &str, at: usize) -> usize {
    let before = &text[line_start(text, at)..at];
    if before.is_ascii() {
        return before.len();
    }
    before[content_start(before)..].chars().count()
}

/// The indentation before `at`, if nothing else precedes it on its line.
pub(crate) fn indentation(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].trim_end_matches(BLANKS);
    let begins_line = before.ends_with('\n') || before.len() == content_start(text);
    begins_line.then(|| &text[before.len()..at])
}

/// Whether only a comment, if anything, follows `at` on its line.
pub(crate) fn ends_line(text: &str, at: usize) -> bool {
    let rest = text[at..].trim_start_matches(BLANKS);
    rest.is_empty() || rest.starts_with(['#', '\r', '\n'])
}

/// The comment that follows `at` on its line, without the `#`.
pub(crate) fn trailing_comment(text: &str, at: usize) -> Option<&str> {
    let comment = text[at..].trim_start_matches(BLANKS).strip_prefix('#')?;
    comment.lines().next().map(str::trim)
}

/// The next byte at or after `from` that is neither white space nor in a comment.
pub(crate) fn next_token(text: &str, mut from: usize) -> usize {
    loop {
        match text.as_bytes().get(from) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => from += 1,
            Some(b'#') => from = next_line(text, from),
            _ => return from,
        }
    }
}

/// The next `indicator`, if only comments, properties and other indicators come before it.
pub(crate) fn find_indicator(text: &str, mut from: usize, indicator: u8) -> Option<usize> {
    let bytes = text.as_bytes();
    loop {
        from = next_token(text, from);
        match *bytes.get(from)? {
            byte if byte == indicator => return Some(from),
            b':' | b'?' => from += 1,
            b'&' | b'!' => from += bytes[from..].iter().position(u8::is_ascii_whitespace)?,
            _ => return None,
        }
    }
}

/// The end of the line that holds `at`, or of the last comment line after it that is indented
/// past `column`. Such comments belong to what precedes them.
pub(crate) fn end_of_inner_comments(text: &str, at: usize, column: usize) -> usize {
    let mut end = line_end(text, at);
    let mut line = next_line(text, at);
    while line < text.len() {
        let content = &text[line..line_end(text, line)];
        let trimmed = content.trim_start_matches(BLANKS);
        if trimmed.starts_with('#') && content.len() - trimmed.len() > column {
            end = line + content.len();
        } else if !trimmed.is_empty() {
            break;
        }
        line = next_line(text, line);
    }
    end
}
