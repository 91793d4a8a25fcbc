//! Counts, lists and times as they read in a message.

use std::fmt::Display;

/// `1 layer`, `16,384 records`. For nouns whose plural adds an s.
pub(crate) fn count(n: usize, noun: &str) -> String {
    let ending = if n == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", thousands(n as i128))
}

pub(crate) fn thousands(n: i128) -> String {
    let digits = n.unsigned_abs().to_string();
    let mut text = String::from(if n < 0 { "-" } else { "" });
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

pub(crate) fn duration(microseconds: f64) -> String {
    scaled(microseconds, &[(1e6, "s"), (1e3, "ms"), (1.0, "µs")])
}

/// `22.57 M`.
pub(crate) fn brief(n: i64) -> String {
    if n.abs() < 1000 { n.to_string() } else { scaled(n as f64, &[(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]) }
}

/// The number in the largest of the units that it reaches.
pub(crate) fn scaled(n: f64, units: &[(f64, &str)]) -> String {
    let (size, unit) = units.iter().find(|(size, _)| n.abs() >= *size).unwrap_or(&units[units.len() - 1]);
    format!("{:.2} {unit}", n / size)
}

/// The first few items, and how many more there are.
pub(crate) fn some_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(4).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The candidate that `typed` is most likely a misspelling of.
pub(crate) fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_lists_read_naturally() {
        assert_eq!(count(1, "layer"), "1 layer");
        assert_eq!(count(16_384, "record"), "16,384 records");
        assert_eq!(thousands(-123_456), "-123,456");
        assert_eq!(some_of(1..=6), "1, 2, 3, 4 and 2 more");
        assert_eq!(nearest("layer_stat", ["layers", "layer_stats", "runs"]), Some("layer_stats"));
        assert_eq!(nearest("zzz", ["layers"]), None);
    }
}
