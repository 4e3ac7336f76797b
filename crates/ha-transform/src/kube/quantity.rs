//! Amounts of CPU, memory and storage.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize, Serializer};

use super::{CPU, MEMORY, PODS};

/// In thousandths, rounded up, as the API keeps them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Quantity(u128);

impl Quantity {
    pub(crate) fn whole(units: u32) -> Self {
        Self(u128::from(units) * 1000)
    }

    pub(crate) fn thousandths(self) -> u64 {
        self.0.try_into().unwrap_or(u64::MAX)
    }

    pub(crate) fn units(self) -> u64 {
        self.0.div_ceil(1000).try_into().unwrap_or(u64::MAX)
    }

    pub(crate) fn times(self, count: u32) -> Self {
        Self(self.0.saturating_mul(count.into()))
    }

    pub(crate) fn percent_of(self, whole: Self) -> u32 {
        let percent = self.0.saturating_mul(100).checked_div(whole.0);
        percent
            .and_then(|percent| percent.try_into().ok())
            .unwrap_or(u32::MAX)
    }

    /// Exactly, in the largest unit that suits the resource: `250m`, `128Mi`.
    pub(crate) fn of(self, resource: &str) -> String {
        let is_counted = resource.ends_with(CPU) || resource == PODS || resource.contains('/');
        let sizes: [(_, u128); 6] = [
            ("Ti", 1 << 40),
            ("Gi", 1 << 30),
            ("Mi", 1 << 20),
            ("M", 1_000_000),
            ("Ki", 1 << 10),
            ("k", 1000),
        ];
        let units = sizes
            .into_iter()
            .filter(|_| !is_counted && self.0 > 0)
            .chain([("", 1)]);
        let mut units = units.map(|(unit, size)| (unit, size * 1000));
        let (unit, size) = units
            .find(|(_, size)| self.0.is_multiple_of(*size))
            .unwrap_or(("m", 1));
        format!("{}{unit}", self.0 / size)
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('+').unwrap_or(text);
        let length = text
            .find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(text.len());
        let (number, suffix) = text.split_at(length);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
        let rank = |units: [&str; 6]| {
            units
                .iter()
                .zip(1..)
                .find(|(unit, _)| **unit == suffix)
                .map(|(_, rank)| rank)
        };
        let (binary, decimal): (i32, i32) = match (
            rank(["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]),
            rank(["k", "M", "G", "T", "P", "E"]),
            suffix,
        ) {
            (Some(rank), ..) => (10 * rank, 0),
            (_, Some(rank), _) => (0, 3 * rank),
            (.., "") => (0, 0),
            (.., "m") => (0, -3),
            (.., "u") => (0, -6),
            (.., "n") => (0, -9),
            _ => (0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
        };
        let shift = decimal
            .checked_add(3)?
            .checked_sub(i32::try_from(fraction.len()).ok()?)?;
        let (scaled, power) = (
            digits.checked_mul(1 << binary)?,
            10u128.checked_pow(shift.unsigned_abs())?,
        );
        Some(Self(if shift < 0 {
            scaled.div_ceil(power)
        } else {
            scaled.checked_mul(power)?
        }))
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// Never below zero.
impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl TryFrom<String> for Quantity {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text)
            .ok_or_else(|| format!("expected a quantity such as `500m` or `4Gi`, found `{text}`"))
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.of(MEMORY))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_amount_is_that_amount() {
        for (a, b) in [
            ("1Gi", "1024Mi"),
            ("1.5Ki", "1536"),
            ("0.5", "500m"),
            ("1k", "1e3"),
            ("2G", "2000M"),
            ("0.0001", "1m"),
        ] {
            assert_eq!(
                Quantity::parse(a).unwrap(),
                Quantity::parse(b).unwrap(),
                "{a}"
            );
        }
        for text in ["", "Gi", "4GB", "4 Gi", "-1", "1.2.3", "1e99"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }
}
