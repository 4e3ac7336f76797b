//! Searches that look at eight bytes at a time. What they find is too near for `memchr` to pay.

const LANES: usize = size_of::<u64>();

/// How many spaces `bytes` starts with.
#[inline]
pub(super) fn spaces(bytes: &[u8]) -> usize {
    first(bytes, |word| word ^ in_each_lane(b' '), |byte| byte != b' ')
}

/// How many bytes come before the first of `stops`.
#[inline]
pub(super) fn length_before<const N: usize>(bytes: &[u8], stops: [u8; N]) -> usize {
    // A borrow may mark a lane wrongly, but only after one that is marked rightly.
    let zeros = |word: u64| word.wrapping_sub(in_each_lane(1)) & !word & in_each_lane(0x80);
    let marks = |word| (stops.iter()).fold(0, |all, stop| all | zeros(word ^ in_each_lane(*stop)));
    first(bytes, marks, |byte| stops.contains(&byte))
}

fn in_each_lane(byte: u8) -> u64 {
    u64::from_le_bytes([byte; LANES])
}

/// The position of the first wanted byte, or else the length. `marks` sets a bit in its lane.
#[inline]
fn first(bytes: &[u8], marks: impl Fn(u64) -> u64, is_wanted: impl Fn(u8) -> bool) -> usize {
    let mut rest = bytes;
    while let Some((word, after)) = rest.split_first_chunk() {
        match marks(u64::from_le_bytes(*word)) {
            0 => rest = after,
            marked => return bytes.len() - rest.len() + marked.trailing_zeros() as usize / 8,
        }
    }
    bytes.len() - rest.len() + rest.iter().take_while(|byte| !is_wanted(**byte)).count()
}
