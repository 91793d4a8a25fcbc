//! A row of `compare_total` as a sentence.

use super::Page;
use super::cells::unpadded;
use crate::engine::Value;

pub(crate) fn verdict(totals: &Page, row: &[Value], base: &str, candidate: &str) -> String {
    let cell = |column: &str| unpadded(column, totals.get(row, column));
    let judgement = match cell("verdict").as_str() {
        "same" => "is the same as".to_owned(),
        "too_few_samples" => "has too few inferences to be told from".to_owned(),
        moved => format!("is {moved} than"),
    };
    let interval = totals.get(row, "change_low_pct").as_f64();
    let interval =
        interval.map(|_| format!("95% interval {} to {}; ", cell("change_low_pct"), cell("change_high_pct")));
    let samples =
        format!("{} and {} inferences on {}", cell("base_samples"), cell("candidate_samples"), cell("timeline"));
    let change = format!("{} → {}, {}", cell("base_us"), cell("candidate_us"), cell("change_pct"));
    format!("{candidate} {judgement} {base}: {change} ({}{samples})", interval.unwrap_or_default())
}
