//! Times that a file gives as fractions of some unit.

/// The nanoseconds in a unit.
pub(super) const MICROSECOND: f64 = 1e3;
pub(super) const MILLISECOND: f64 = 1e6;
pub(super) const SECOND: f64 = 1e9;

/// A time that is negative or over a year is damage, and would overflow a sum.
pub(super) fn nanoseconds(amount: f64, unit: f64) -> Option<i64> {
    Some((amount * unit).round()).filter(|ns| (0.0..3.2e16).contains(ns)).map(|ns| ns as i64)
}

pub(crate) fn total(times: impl IntoIterator<Item = i64>) -> i64 {
    times.into_iter().fold(0, i64::saturating_add)
}
