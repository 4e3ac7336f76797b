//! Users' text in GitHub's and GitLab's Markdown, where it must stay text.

use crate::terminal::printable;

/// A word joiner. No backslash stops a mention or a link to an issue, since those are found in the HTML.
const JOINER: &str = "&#8288;";

/// A sentence in a table's cell. Its code spans stay, and nothing else is markup.
pub(super) fn cell(text: &str) -> String {
    let text = printable(text);
    let parts: Vec<_> = text.split('`').collect();
    let is_balanced = parts.len() % 2 == 1 && !text.contains("``") && !text.contains('\\');
    let each = parts.iter().enumerate().map(|(position, part)| {
        if is_balanced && position % 2 == 1 {
            part.replace('|', "\\|")
        } else {
            escaped(part)
        }
    });
    (each.collect::<Vec<_>>()).join(if is_balanced { "`" } else { "\\`" })
}

/// A name in a table's cell, as code where that can hold it.
pub(super) fn code(name: &str) -> String {
    let name = printable(name);
    if name.is_empty() || name.contains(['`', '\\']) {
        escaped(&name).replace('`', "\\`")
    } else {
        format!("`{}`", name.replace('|', "\\|"))
    }
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    let mut characters = text.chars().peekable();
    while let Some(own) = characters.next() {
        let starts_a_word = characters.peek().is_some_and(|next| !next.is_whitespace());
        // These would make a mention, a reference, an emoji or a link.
        let is_trigger =
            starts_a_word && ("@#!:".contains(own) || (own == '.' && escaped.ends_with("www")));
        escaped.extend("\\|*_[]<>&~$".contains(own).then_some('\\'));
        escaped.push(own);
        escaped.push_str(if is_trigger { JOINER } else { "" });
    }
    escaped
}
