//! A row of `compare_total` as a sentence.

use super::Page;
use super::cells::unpadded;
use crate::engine::Value;
use crate::wording::count;

pub(crate) fn verdict(totals: &Page, row: &[Value], base: &str, candidate: &str) -> String {
    let cell = |column: &str| unpadded(column, totals.get(row, column));
    let judgement = match cell("verdict").as_str() {
        "same" => "is the same as".to_owned(),
        "too_few_samples" => "has too few samples to be told from".to_owned(),
        moved => format!("is {moved} than"),
    };
    let interval = totals.get(row, "change_low_pct").as_f64();
    let interval =
        interval.map(|_| format!("95% interval {} to {}; ", cell("change_low_pct"), cell("change_high_pct")));
    let values = |side: &str| match totals.get(row, &format!("{side}_averages")).as_f64() {
        Some(averages) if averages > 0.0 => count(averages as usize, "reported figure"),
        _ => format!("{} inferences", cell(&format!("{side}_samples"))),
    };
    let samples = match (values("base"), values("candidate")) {
        (base, candidate) if base.ends_with("inferences") && candidate.ends_with("inferences") => {
            format!("{} and {candidate} on {}", cell("base_samples"), cell("timeline"))
        }
        (base, candidate) => format!("{base} against {candidate} on {}", cell("timeline")),
    };
    let change = format!("{} → {}, {}", cell("base_us"), cell("candidate_us"), cell("change_pct"));
    format!("{candidate} {judgement} {base}: {change} ({}{samples})", interval.unwrap_or_default())
}
