//! A row of `compare_total` in sentences.

use super::Page;
use super::cells::unpadded;
use crate::engine::Value;
use crate::wording::count;

/// The rows of the panel `verdict` that get a sentence. Of many, the gravest leads and a table has them all.
pub(crate) fn headlines(totals: &Page) -> &[Vec<Value>] {
    if totals.rows.len() > 2 { &totals.rows[..1] } else { &totals.rows }
}

pub(crate) fn verdict(totals: &Page, row: &[Value], base: &str, candidate: &str) -> String {
    let cell = |column: &str| unpadded(column, totals.get(row, column));
    let judgement = match cell("verdict").as_str() {
        "same" => "is the same as".to_owned(),
        "too_noisy" => "is too noisy to be told from".to_owned(),
        "too_few_samples" => "has too few samples to be told from".to_owned(),
        moved => format!("is {moved} than"),
    };
    let shapes =
        Some(totals.get(row, "shapes")).filter(|it| **it != Value::Null).map(|_| format!(" for {}", cell("shapes")));
    let interval = totals.get(row, "change_low_pct").as_f64();
    let interval =
        interval.map(|_| format!("95% interval {} to {}; ", cell("change_low_pct"), cell("change_high_pct")));
    let number = |side: &str, what: &str| totals.get(row, &format!("{side}_{what}")).as_f64().unwrap_or(0.0) as usize;
    let values = |side: &str| match number(side, "averages") {
        0 => count(number(side, "samples"), "inference"),
        averages => count(averages, "reported figure"),
    };
    let captures = match (number("base", "captures"), number("candidate", "captures")) {
        (base, candidate) if base == candidate => format!("{} a side", count(base, "capture")),
        (base, candidate) => format!("{base} against {}", count(candidate, "capture")),
    };
    let samples = match number("base", "averages") + number("candidate", "averages") {
        0 => format!("{captures}, with {} and {}", cell("base_samples"), values("candidate")),
        _ => format!("{} against {}", values("base"), values("candidate")),
    };
    format!(
        "{candidate} {judgement} {base}{}: {} → {}, {} ({}{samples} on {})",
        shapes.unwrap_or_default(),
        cell("base_us"),
        cell("candidate_us"),
        cell("change_pct"),
        interval.unwrap_or_default(),
        cell("timeline")
    )
}

/// Where the change lies, and what the captures cannot show. It can be empty.
pub(crate) fn grounds(totals: &Page, row: &[Value]) -> String {
    let cell = |column: &str| totals.get(row, column);
    let is_wide = cell("change_low_pct")
        .as_f64()
        .zip(cell("change_high_pct").as_f64())
        .is_some_and(|(low, high)| low * high < 0.0);
    let limit = match cell("verdict").to_text().as_str() {
        "same" => cell("change_high_pct")
            .as_f64()
            .filter(|most| *most >= 0.05)
            .map(|most| format!("A slowdown of everything by up to {most:.1}% could have been missed.")),
        "too_noisy" => Some(format!("About {} captures a side would settle it.", cell("captures_needed").to_text())),
        "slower" | "faster" if is_wide && cell("layers_pct").as_f64().is_some_and(|share| share != 0.0) => {
            Some("The verdict rests on the layers; the interval also allows for a shift of everything.".to_owned())
        }
        _ => None,
    };
    let explanation =
        Some(cell("explanation").to_text()).filter(|text| !text.is_empty()).map(|text| format!("Why: {text}."));
    Vec::from_iter(explanation.into_iter().chain(limit)).join(" ")
}
