use proptest::prelude::*;

use super::index;
use crate::yaml::parse;

/// Everything that can be skimmed.
const SAMPLE: &str = r#"# c
a: 1 # c
b:
  c: [x, 'y''z', {d: "e", "f":-1}, []]

  # c
  g:
  - h:
    "i" : {}
  - --j=k:l#m
  -
    - - n
    -
o: p
  - q

  r
s: "t\x41\u00e9\
  \ u

  é	v"
w: |+

 
  x
   	y

z:
  - >-
    a
     
    # b
  # c
---
---
  - 'c
   d'
--- # c
{e: f g}
---
h: |
 i"#;

/// What is put into it.
const PIECES: [&str; 44] = [
    "", " ", "  ", "\n", "\n ", "\n  ", "\n   ", "#", " #", ":", ": ", ":\n", "-", "- ", "\n- ",
    ",", "'", "\"", "x", "\t", "\r", "\\", "\\ud800", "[", "]", "{", "}", "|", ">", "2", "+", "?",
    "? ", "&a ", "*a", "!", "%", "\n---", "\n...", "\0", "\u{85}", "\u{2028}", "\u{feff}",
    "\u{a0}",
];

/// Whether it was skimmed.
fn agrees(text: &str) -> bool {
    let skimmed = index(text);
    if let Some(skimmed) = &skimmed {
        parse::assert_agrees(text, skimmed);
    }
    skimmed.is_some()
}

#[test]
fn usual_layouts_need_no_parser() {
    assert!(agrees(SAMPLE));
    for text in ["", "\n", "# c", "a:", "-", "---", "a: b\n---\n"] {
        assert!(agrees(text), "{text}");
    }
}

#[test]
fn every_slip_of_one_piece_is_read_as_the_parser_reads_it_or_left_to_it() {
    let mut skimmed = 0;
    for (at, c) in SAMPLE.char_indices() {
        let (before, after) = SAMPLE.split_at(at);
        for piece in PIECES {
            for after in [after, &after[c.len_utf8()..], ""] {
                skimmed += usize::from(agrees(&[before, piece, after].concat()));
            }
        }
    }
    assert!(skimmed > 5_000, "{skimmed}");
}

#[test]
fn the_limits_are_left_to_the_parser() {
    for depth in 120..136 {
        for text in ["- ".repeat(depth), "[".repeat(depth) + &"]".repeat(depth)] {
            assert_eq!(agrees(&text), depth <= 128);
        }
    }
    for length in 990..1030 {
        let key = "k".repeat(length);
        for text in [format!("{key}: v"), format!("{{{key}: v}}")] {
            assert_eq!(agrees(&text), length < 1000);
        }
    }
}

proptest! {
    #![proptest_config(yaml_layouts::seeded(4096))]

    #[test]
    fn so_are_several_slips(
        slips in prop::collection::vec((0..SAMPLE.len(), 0..4_usize, 0..PIECES.len()), 2..5),
    ) {
        let mut text = SAMPLE.to_owned();
        for (at, length, piece) in slips {
            if text.get(at..at + length).is_some() {
                text.replace_range(at..at + length, PIECES[piece]);
            }
        }
        agrees(&text);
    }
}
