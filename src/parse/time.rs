//! Lengths of time and dates, as files give them.

use chrono::{DateTime, NaiveDateTime, Utc};

/// The nanoseconds in a unit.
pub(crate) const MICROSECOND: f64 = 1e3;
pub(crate) const MILLISECOND: f64 = 1e6;
pub(crate) const SECOND: f64 = 1e9;

/// A time that is negative or over a year is damage, and would overflow a sum.
pub(crate) fn nanoseconds(amount: f64, unit: f64) -> Option<i64> {
    Some((amount * unit).round()).filter(|ns| (0.0..3.2e16).contains(ns)).map(|ns| ns as i64)
}

pub(crate) fn total(times: impl IntoIterator<Item = i64>) -> i64 {
    times.into_iter().fold(0, i64::saturating_add)
}

/// Other readers of the store refuse years of five digits.
pub(crate) fn moment(ms_since_1970: i64) -> Option<DateTime<Utc>> {
    const YEAR_10000_MS: i64 = 253_402_300_800_000;
    DateTime::from_timestamp_millis(ms_since_1970).filter(|_| (1..YEAR_10000_MS).contains(&ms_since_1970))
}

/// The latency that a tool measured around whole inferences.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct Latency {
    pub(crate) inferences: Option<i64>,
    pub(crate) median_ns: Option<i64>,
    pub(crate) p95_ns: Option<i64>,
    pub(crate) mean_ns: Option<i64>,
    pub(crate) min_ns: Option<i64>,
    pub(crate) max_ns: Option<i64>,
    pub(crate) first_ns: Option<i64>,
    pub(crate) elapsed_ns: Option<i64>,
    pub(crate) frames_per_s: Option<f64>,
}

/// The last `_YYYY-MM-DD_HH-MM-SS` in a name, and what follows it.
pub(crate) fn time_in(name: &str) -> Option<(NaiveDateTime, &str)> {
    name.rmatch_indices('_').find_map(|(at, _)| {
        let stamp = Some(&name[at + 1..]).filter(|stamp| stamp.starts_with(|c: char| c.is_ascii_digit()))?;
        NaiveDateTime::parse_and_remainder(stamp, "%Y-%m-%d_%H-%M-%S").ok()
    })
}
