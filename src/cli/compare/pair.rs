//! One candidate against its base: the whole inference, the layers that explain it, and the rest.

use super::{By, Comparison};
use crate::cli::console::{self, Console};
use crate::engine::Value;
use crate::error::Result;
use crate::render::{self, Look, Page, printable};
use crate::wording::count;

const ROWS: usize = 15;
const INTERVAL: &str = "percent(change_low_pct) || ' to ' || percent(change_high_pct) AS \"95% interval\"";

pub(super) fn show(console: Console, comparison: &Comparison) -> Result<()> {
    let (items, name) = comparison.items();
    if !console.format.is_for_people() {
        let sql = format!("SELECT * FROM {items} ORDER BY abs(change_us) DESC, timeline, {name}, shapes");
        console.print_rows(comparison.rows(&sql)?, &Look::default())?;
        return warn(comparison);
    }
    show_whole(console, comparison)?;

    let is_by_layer = comparison.judging.by == By::Layer;
    let (kind, boundness) = if is_by_layer {
        (
            "op_type",
            "CASE WHEN base_bound <> candidate_bound THEN concat('Was ', base_bound, ', and is now ', candidate_bound, '.') END",
        )
    } else {
        ("device", "NULL")
    };
    let mut rest = comparison.page(&format!(
        "SELECT timeline, shapes, {name}, {kind}, verdict, base_us, candidate_us, change_us, change_pct,
                CASE WHEN abs(shift_pct) >= 1 THEN own_change_pct END AS own_change_pct,
                {INTERVAL}, p_value, {boundness} AS boundness,
                verdict = 'same' AND least(abs(shift_pct), abs(change_pct)) > setting('min_change_pct') AS has_shifted
         FROM {items} ORDER BY abs(change_us) DESC, timeline, {name}, shapes"
    ))?;
    let noun = if is_by_layer { "layer" } else { "operator type" };
    console.print_paragraph(&tally(&rest, noun))?;

    let all = comparison.judging.all;
    let look = Look {
        is_report: true,
        rows: (!all).then_some(ROWS),
        detail: Some("boundness"),
        hidden: vec!["has_shifted"],
        spare: vec!["own_change_pct", "95% interval", "p_value", kind],
        ..Look::default()
    };
    let changed = rest.take_rows(|page, row| {
        ["slower", "faster"].contains(&verdict(page, row).as_str()) || (all && verdict(page, row) == "same")
    });
    let added_or_removed = rest.take_rows(|page, row| ["added", "removed"].contains(&verdict(page, row).as_str()));
    let noisy = rest.take_rows(|page, row| verdict(page, row) == "too_noisy");
    let rebound = rest.take_rows(|page, row| *page.get(row, "boundness") != Value::Null);
    let undecided = rest.take_rows(|page, row| verdict(page, row) == "too_few_samples");
    console.print_section(
        if all { "By time lost or gained" } else { "Changed, by time lost or gained" },
        &changed,
        &look,
    )?;
    console.print_section("Too noisy to judge", &noisy, &look)?;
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
    console.print_section("Moved between devices", &moves, &Look { detail: Some("evidence"), ..look.clone() })?;
    let properties = comparison
        .page(&format!("SELECT * FROM {} ORDER BY warning IS NULL, key", comparison.call("compare_properties")))?;
    console.print_section("Other differences", &properties, &Look { detail: Some("warning"), ..look })
}

/// The verdict on each timeline and input shape, and what was left out or is damaged.
fn show_whole(console: Console, comparison: &Comparison) -> Result<()> {
    let Comparison { base, candidate, .. } = comparison;
    let totals = comparison.panel("verdict")?;
    let headlines = render::headlines(&totals);
    for row in headlines {
        console.print_lead(&render::verdict(&totals, row, base.as_str(), candidate.as_str()))?;
        let grounds = Some(render::grounds(&totals, row)).filter(|grounds| !grounds.is_empty());
        grounds.map_or(Ok(()), |grounds| console.print_paragraph(&grounds))?;
    }
    if headlines.len() < totals.rows.len() {
        let table = comparison.panel("verdicts")?;
        let rows = (!comparison.judging.all).then_some(ROWS);
        console.print_section("The whole inference", &table, &Look { is_report: true, rows, ..Look::default() })?;
        console.print("\n")?;
    }
    if totals.rows.is_empty() {
        console.print_lead(&format!(
            "{candidate} and {base} share no timeline and input shape that has a steady inference"
        ))?;
    }
    if base == candidate {
        console.print_lead(&format!("Both sides are the run {base}"))?;
    }
    caveats(comparison)?.iter().try_for_each(|caveat| console.print_paragraph(caveat))
}

fn caveats(comparison: &Comparison) -> Result<Vec<String>> {
    let page = comparison.page(&format!("SELECT caveat FROM {} ORDER BY 1", comparison.call("compare_caveats")))?;
    Ok(page.rows.iter().map(|row| row[0].to_text()).collect())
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
    caveats(comparison)?.iter().for_each(|caveat| console::tell(&format!("warning: {}\n", printable(caveat))));
    Ok(())
}

fn verdict(page: &Page, row: &[Value]) -> String {
    page.get(row, "verdict").to_text()
}

fn tally(items: &Page, noun: &str) -> String {
    let kinds = [
        ("slower", "slower"),
        ("faster", "faster"),
        ("shifted", "moved only with the rest"),
        ("same", "the same"),
        ("too_noisy", "too noisy"),
        ("too_few_samples", "with too few samples"),
        ("added", "added"),
        ("removed", "removed"),
    ];
    let kind_of = |row: &Vec<Value>| match items.get(row, "has_shifted").to_text().as_str() {
        "true" => "shifted".to_owned(),
        _ => verdict(items, row),
    };
    let counted =
        kinds.iter().map(|(kind, words)| (items.rows.iter().filter(|row| kind_of(row) == *kind).count(), words));
    let parts: Vec<String> =
        counted.filter(|(number, _)| *number > 0).map(|(number, words)| format!("{number} {words}")).collect();
    let has_shapes = items.rows.iter().any(|row| *items.get(row, "shapes") != Value::Null);
    let each = if has_shapes { ", counting each once per input shape" } else { "" };
    if parts.is_empty() {
        format!("There is no timed {noun} to compare.")
    } else {
        format!("Of {}{each}: {}.", count(items.rows.len(), noun), parts.join(", "))
    }
}
