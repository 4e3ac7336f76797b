//! The name that was probably meant, among many.

use foldhash::{HashSet, HashSetExt};
use kustomize_krm::near_miss;
use strsim::normalized_damerau_levenshtein;

/// The least similarity that [`near_miss`] accepts. It also gives this to a name that contains the other.
const CLOSE: f64 = 0.6;

/// Gives what [`near_miss`] gives, but spares it the names whose letters alone rule them out.
pub(super) struct SimilarNames<'a>(Vec<(&'a str, Letters)>);

/// The letters of a name in lower case, in any order.
#[derive(Clone, Copy)]
struct Letters {
    /// A bit for each. Some share a bit, which only makes names seem more alike.
    bits: u128,
    count: u32,
}

impl<'a> SimilarNames<'a> {
    pub(super) fn new(names: impl DoubleEndedIterator<Item = &'a str>) -> Self {
        // Of names that are as close, the last is chosen.
        let mut seen = HashSet::new();
        let distinct = names.rev().filter(|name| seen.insert(*name));
        let mut names: Vec<_> = distinct.map(|name| (name, Letters::of(name))).collect();
        names.reverse();
        Self(names)
    }

    pub(super) fn near_miss(&self, word: &str) -> Option<&'a str> {
        let (own, lower) = (Letters::of(word), word.to_lowercase());
        let bounds = (self.0.iter()).map(|&(name, letters)| (name, own.similarity_bound(letters)));
        let bounds: Vec<_> = bounds.filter(|(_, bound)| *bound >= CLOSE).collect();
        // Measure the names with the highest bound first, and skip those whose bound is below that.
        let highest = bounds.iter().map(|(_, bound)| *bound).fold(CLOSE, f64::max);
        let to_beat = (bounds.iter().filter(|(_, bound)| *bound >= highest))
            .map(|(name, _)| normalized_damerau_levenshtein(&lower, &name.to_lowercase()))
            .fold(CLOSE, f64::max);
        let rivals = bounds.iter().filter(|(_, bound)| *bound >= to_beat);
        near_miss(word, rivals.map(|(name, _)| *name))
    }
}

impl Letters {
    fn of(name: &str) -> Self {
        let (mut bits, mut count) = (0_u128, 0_u32);
        let mut repeats = [0_u8; 128];
        for letter in name.to_lowercase().chars() {
            let code = u8::try_from(letter).unwrap_or(0) % 128;
            // A letter that comes again gets another bit.
            let repeat = &mut repeats[usize::from(code)];
            bits |= 1 << (code.wrapping_add(repeat.wrapping_mul(37)) % 128);
            (*repeat, count) = (repeat.wrapping_add(1), count.saturating_add(1));
        }
        Self { bits, count }
    }

    /// An upper bound on their similarity: each letter that only one of them has takes an edit.
    fn similarity_bound(self, other: Self) -> f64 {
        let only = [self.bits & !other.bits, other.bits & !self.bits].map(u128::count_ones);
        let longest = self.count.max(other.count).max(1);
        let likeness = 1.0 - f64::from(only[0].max(only[1])) / f64::from(longest);
        if only.contains(&0) {
            likeness.max(CLOSE)
        } else {
            likeness
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_agrees_with_trying_every_name(
            word in "[abcA1é-]{0,9}",
            names in vec("[abcA1é-]{0,9}", 0..30),
        ) {
            let names = || names.iter().map(String::as_str);
            let found = SimilarNames::new(names()).near_miss(&word);
            prop_assert_eq!(found, near_miss(&word, names()));
        }
    }
}
