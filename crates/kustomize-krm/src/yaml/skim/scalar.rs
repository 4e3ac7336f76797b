//! Where scalars end. The text of a block scalar, or of one with escapes or several lines, is left
//! to the parser, which reads it if it is ever asked for.

use std::sync::OnceLock;

use super::{Skimmer, search};
use crate::yaml::tree::{VERBATIM, narrow};
use crate::yaml::{Kind, Layout, Quoting};

impl Skimmer<'_> {
    /// The end of the plain or quoted scalar here, as far as this line has it.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "every caller has one layout")]
    pub(super) fn one_line_scalar_end(&self, layout: Layout) -> Option<usize> {
        match self.peek() {
            b'"' | b'\'' => {
                let end = self.quoted_end()?;
                (!self.bytes[self.at..end].contains(&b'\n')).then_some(end)
            }
            _ => self.starts_plain().then(|| self.plain_end(layout))?,
        }
    }

    pub(super) fn push_one_line_scalar(&mut self, end: usize) {
        match self.peek() {
            b'"' | b'\'' => self.push_quoted(end),
            _ => self.push(Kind::Scalar(Quoting::Plain), self.at, end, VERBATIM),
        }
    }

    pub(super) fn plain_scalar(&mut self, parent: usize) -> Option<()> {
        self.starts_plain().then_some(())?;
        let (start, mut link) = (self.at, VERBATIM);
        loop {
            let end = self.plain_end(Layout::Block)?;
            self.at = end;
            self.finish_line()?;
            if self.column <= Some(parent) {
                self.push(Kind::Scalar(Quoting::Plain), start, end, link);
                return Some(());
            }
            // A comment ends the scalar, and then the next line has no place.
            memchr::memchr(b'#', &self.bytes[end..self.at])
                .is_none()
                .then_some(())?;
            if link == VERBATIM {
                link = self.undecoded();
            }
        }
    }

    #[inline]
    fn starts_plain(&self) -> bool {
        let may_start = |byte: u8| {
            byte.is_ascii_alphanumeric()
                || !byte.is_ascii()
                || matches!(byte, b'/' | b'.' | b'_' | b'$' | b'^' | b'~' | b'(' | b')')
                || matches!(byte, b'<' | b'=' | b'+' | b';' | b'\\')
        };
        match (self.peek(), self.byte(self.at + 1)) {
            (b'a'..=b'z', _) => true,
            (b'-', next) => may_start(next) || next == b'-',
            (first, _) => may_start(first),
        }
    }

    /// The end of this line's part of a plain scalar, which is not empty.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "every caller has one layout")]
    fn plain_end(&self, layout: Layout) -> Option<usize> {
        let mut stop = self.at;
        loop {
            stop += match layout {
                Layout::Block => search::length_before(self.rest(stop), *b":#\n\t"),
                Layout::Flow => search::length_before(self.rest(stop), *b":#\n\t,[]{}"),
            };
            match (self.byte(stop), self.byte(stop + 1)) {
                (b'\t', _) => return None,
                (b':', b' ' | b'\n') => break,
                (b':', b',' | b'[' | b']' | b'{' | b'}') if layout == Layout::Flow => return None,
                (b':', _) => stop += 1,
                (b'#', _) if !self.is_blank(stop - 1) => stop += 1,
                _ => break,
            }
        }
        while stop > self.at && self.byte(stop - 1) == b' ' {
            stop -= 1;
        }
        (stop > self.at).then_some(stop)
    }

    pub(super) fn quoted_scalar(&mut self, parent: usize) -> Option<()> {
        let end = self.quoted_end()?;
        let is_nested = |line: usize| {
            let column = self.spaces(line);
            column > parent || self.byte(line + column) == b'\n'
        };
        memchr::memchr_iter(b'\n', &self.bytes[self.at..end])
            .all(|offset| is_nested(self.at + offset + 1))
            .then_some(())?;
        self.push_quoted(end);
        self.at = end;
        self.finish_line()
    }

    /// Just past the quote that closes the one here.
    fn quoted_end(&self) -> Option<usize> {
        let quote = self.peek();
        let escape = if quote == b'"' { b'\\' } else { quote };
        let mut at = self.at + 1;
        loop {
            at += memchr::memchr2(quote, escape, self.bytes.get(at..)?)?;
            at += match (self.byte(at), self.byte(at + 1)) {
                (b'\\', _) => self.escape_length(at)?,
                (b'\'', b'\'') => 2,
                _ => return Some(at + 1),
            };
        }
    }

    fn escape_length(&self, backslash: usize) -> Option<usize> {
        let digits = match self.byte(backslash + 1) {
            b'x' => 2,
            b'u' => 4,
            b'U' => 8,
            other => return b"nt\"\\ \nr/0abefvNLP_".contains(&other).then_some(2),
        };
        let hex = self.bytes.get(backslash + 2..backslash + 2 + digits)?;
        let code = hex.iter().try_fold(0, |code, digit| {
            Some(code * 16 + char::from(*digit).to_digit(16)?)
        });
        char::from_u32(code?).map(|_| 2 + digits)
    }

    fn push_quoted(&mut self, end: usize) {
        let (quoting, escape) = match self.peek() {
            b'"' => (Quoting::Double, b'\\'),
            _ => (Quoting::Single, b'\''),
        };
        let inner = &self.bytes[self.at + 1..end - 1];
        let link = memchr::memchr2(escape, b'\n', inner).map_or(VERBATIM, |_| self.undecoded());
        self.push(Kind::Scalar(quoting), self.at, end, link);
    }

    /// One that has content, and whose header does not state its indentation.
    pub(super) fn block_scalar(&mut self, parent: usize) -> Option<()> {
        let header = self.at;
        let chomping = self.byte(header + 1);
        let header_end = header + 1 + usize::from(matches!(chomping, b'+' | b'-'));
        (self.bytes.get(header_end) == Some(&b'\n')).then_some(())?;

        let mut line = header_end + 1;
        let (mut indent, mut deepest_blank) = (self.spaces(line), 0);
        while *self.bytes.get(line + indent)? == b'\n' {
            deepest_blank = deepest_blank.max(indent);
            line += indent + 1;
            indent = self.spaces(line);
        }
        (indent > parent && indent >= deepest_blank).then_some(())?;

        let mut end = header_end;
        while line < self.bytes.len() {
            let column = self.spaces(line);
            let is_empty = column <= indent && self.byte(line + column) == b'\n';
            if column < indent && !is_empty {
                break;
            }
            let line_end = self.line_end(line + column);
            if !is_empty || (chomping == b'+' && line_end < self.bytes.len()) {
                end = line_end;
            }
            line = line_end + 1;
        }
        let text = self.undecoded();
        self.push(Kind::Scalar(Quoting::Block), header, end, text);
        self.seek_token(line);
        Some(())
    }

    fn undecoded(&mut self) -> u32 {
        self.tree.decoded.push(OnceLock::new());
        narrow(self.tree.decoded.len() - 1)
    }
}
