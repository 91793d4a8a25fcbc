//! One candidate against its base: the whole inference, the layers that explain it, and the rest.

use super::{By, Comparison};
use crate::cli::console::{self, Console};
use crate::engine::Value;
use crate::error::Result;
use crate::render::{self, Look, Page, printable};
use crate::wording::count;

const ROWS: usize = 15;
const CAVEAT: &str = "The inferences of one process are not independent repeats. For a sturdier answer, capture each side several times and merge the captures.";

pub(super) fn show(console: Console, comparison: &Comparison) -> Result<()> {
    let (items, name) = comparison.items();
    if !console.format.is_for_people() {
        let sql = format!("SELECT * FROM {items} ORDER BY abs(change_us) DESC, timeline, {name}");
        console.print_rows(comparison.engine.query(&sql, &[])?, &Look::default())?;
        return warn(comparison);
    }
    headlines(comparison)?.iter().try_for_each(|line| console.print_lead(line))?;

    let is_by_layer = comparison.arguments.by == By::Layer;
    let (kind, boundness) = if is_by_layer {
        (
            "op_type",
            "CASE WHEN base_bound <> candidate_bound THEN concat('Was ', base_bound, ', and is now ', candidate_bound, '.') END",
        )
    } else {
        ("device", "NULL")
    };
    let mut rest = comparison.page(&format!(
        "SELECT timeline, {name}, {kind}, verdict, base_us, candidate_us, change_us, change_pct,
                percent(change_low_pct) || ' to ' || percent(change_high_pct) AS \"95% interval\", p_value, {boundness} AS boundness
         FROM {items} ORDER BY abs(change_us) DESC, timeline, {name}"
    ))?;
    let noun = if is_by_layer { "layer" } else { "operator type" };
    console.print_paragraph(&tally(&rest, noun))?;

    let all = comparison.arguments.all;
    let look = Look {
        is_report: true,
        rows: (!all).then_some(ROWS),
        detail: Some("boundness"),
        spare: vec!["95% interval", "p_value", kind],
        ..Look::default()
    };
    let changed = rest.take_rows(|page, row| {
        ["slower", "faster"].contains(&verdict(page, row).as_str()) || (all && verdict(page, row) == "same")
    });
    let added_or_removed = rest.take_rows(|page, row| ["added", "removed"].contains(&verdict(page, row).as_str()));
    let rebound = rest.take_rows(|page, row| *page.get(row, "boundness") != Value::Null);
    let undecided = rest.take_rows(|page, row| verdict(page, row) == "too_few_samples");
    console.print_section(
        if all { "By time lost or gained" } else { "Changed, by time lost or gained" },
        &changed,
        &look,
    )?;
    console.print_section("Added and removed", &added_or_removed, &look)?;
    console.print_section("Changed in boundness only", &rebound, &look)?;
    let room = if changed.rows.is_empty() { ROWS } else { 5 };
    console.print_section(
        "Too few samples to judge",
        &undecided,
        &Look { rows: (!all).then_some(room), ..look.clone() },
    )?;

    let moves = comparison
        .page(&format!("SELECT * FROM {} ORDER BY from_device DESC, name", comparison.call("compare_moves")))?;
    console.print_section(
        "Moved between the NPU and the CPU",
        &moves,
        &Look { detail: Some("evidence"), ..look.clone() },
    )?;
    let properties = comparison
        .page(&format!("SELECT * FROM {} ORDER BY warning IS NULL, key", comparison.call("compare_properties")))?;
    console.print_section("Other differences", &properties, &Look { detail: Some("warning"), ..look })?;
    console.print_footnote(CAVEAT)
}

/// One line per timeline on which the whole inference is judged.
pub(super) fn headlines(comparison: &Comparison) -> Result<Vec<String>> {
    let Comparison { base, candidate, .. } = comparison;
    let totals = comparison.page(&format!("SELECT * FROM {} ORDER BY timeline", comparison.call("compare_total")))?;
    let line = |row: &Vec<Value>| render::verdict(&totals, row, base.as_str(), candidate.as_str());
    let mut lines: Vec<String> = totals.rows.iter().map(line).collect();
    lines.extend(
        lines.is_empty().then(|| format!("{candidate} and {base} share no timeline that has a steady inference")),
    );
    lines.extend((base == candidate).then(|| format!("Both sides are the run {base}")));
    Ok(lines)
}

/// Where standard output holds only rows, the warnings go to standard error.
pub(super) fn warn(comparison: &Comparison) -> Result<()> {
    let warnings = comparison.page(&format!(
        "SELECT key, warning FROM {} WHERE warning IS NOT NULL",
        comparison.call("compare_properties")
    ))?;
    for row in &warnings.rows {
        console::tell(&format!(
            "warning: {}\n",
            printable(&format!(
                "{} against {}, {}: {}",
                comparison.candidate,
                comparison.base,
                row[0].to_text(),
                row[1].to_text()
            ))
        ));
    }
    Ok(())
}

fn verdict(page: &Page, row: &[Value]) -> String {
    page.get(row, "verdict").to_text()
}

fn tally(items: &Page, noun: &str) -> String {
    let kinds = [
        ("slower", "slower"),
        ("faster", "faster"),
        ("same", "the same"),
        ("too_few_samples", "with too few samples"),
        ("added", "added"),
        ("removed", "removed"),
    ];
    let counted =
        kinds.iter().map(|(kind, words)| (items.rows.iter().filter(|row| verdict(items, row) == *kind).count(), words));
    let parts: Vec<String> =
        counted.filter(|(number, _)| *number > 0).map(|(number, words)| format!("{number} {words}")).collect();
    if parts.is_empty() {
        format!("Neither run has a timed {noun}.")
    } else {
        format!("Of {}: {}.", count(items.rows.len(), noun), parts.join(", "))
    }
}
