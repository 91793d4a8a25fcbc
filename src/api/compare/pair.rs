//! One candidate against its base: the whole inference, the layers that explain it, and the rest.

use super::{By, Pair};
use crate::engine::{Kept, Value};
use crate::error::Result;
use crate::render::{self, Block, Document, Look, Page};
use crate::wording::{count, duration};

const ROWS: usize = 15;
const INTERVAL: &str = "percent(change_low_pct) || ' to ' || percent(change_high_pct) AS \"95% interval\"";

pub(super) fn describe(pair: &Pair, document: &mut Document) -> Result<Kept> {
    let (items, name) = pair.items();
    // To name a function starts it, so another core works on this one meanwhile.
    if !pair.options.only_rows {
        pair.rows(&format!("SELECT 1 FROM {} LIMIT 0", pair.call("compare_moves")))?;
    }
    let rows =
        pair.rows(&format!("SELECT * FROM {items} ORDER BY abs(change_us) DESC, timeline, {name}, shapes"))?.keep()?;
    if pair.options.only_rows {
        warn(pair, document)?;
    } else {
        let tools = pair.page(&format!("SELECT is_apart FROM {}", pair.call("compare_tools")))?;
        if tools.rows.iter().any(|row| row[0].to_text() == "true") {
            let Pair { base, candidate, .. } = pair;
            document.push(Block::Lead(format!(
                "{candidate} and {base} were timed by different tools, so there is no verdict"
            )));
            document.0.extend(caveats(pair)?.into_iter().map(Block::Paragraph));
        } else {
            let change_us = describe_whole(pair, document)?;
            describe_items(pair, change_us, document)?;
        }
        if !tools.rows.is_empty() {
            super::tools::describe(pair, document)?;
        }
    }
    Ok(rows)
}

/// `whole_us` is the change of the whole inference, if there is one such.
fn describe_items(pair: &Pair, whole_us: Option<f64>, document: &mut Document) -> Result<()> {
    let (items, name) = pair.items();
    let is_by_layer = pair.options.by == By::Layer;
    let (kind, boundness) = if is_by_layer {
        (
            "op_type",
            "CASE WHEN base_bound <> candidate_bound THEN concat('Was ', base_bound, ', and is now ', candidate_bound, '.') END",
        )
    } else {
        ("device", "NULL")
    };
    let mut rest = pair.page(&format!(
        "SELECT timeline, shapes, {name}, {kind}, verdict, base_us, candidate_us, change_us, change_pct,
                CASE WHEN abs(shift_pct) >= 1 THEN own_change_pct END AS own_change_pct,
                {INTERVAL}, p_value, {boundness} AS boundness,
                verdict = 'same' AND least(abs(shift_pct), abs(change_pct)) > setting('min_change_pct') AS has_shifted
         FROM {items} ORDER BY abs(change_us) DESC, timeline, {name}, shapes"
    ))?;
    document.push(Block::Paragraph(tally(&rest, &name.replace("op_", "operator "))));

    // Blocks often move all together, and which of them gained most is still the question.
    let (all, is_by_block) = (pair.options.all, pair.options.by == By::Block);
    let shows_the_same = all || is_by_block;
    let look = Look {
        is_report: true,
        rows: (!all).then_some(ROWS),
        detail: Some("boundness"),
        hidden: vec!["has_shifted"],
        spare: vec!["own_change_pct", "95% interval", "p_value", kind],
        ..Look::default()
    };
    let mut changed = rest.take_rows(|page, row| {
        ["slower", "faster"].contains(&verdict(page, row).as_str()) || (shows_the_same && verdict(page, row) == "same")
    });
    let change_us = |row: &[Value]| rest.get(row, "change_us").as_f64().unwrap_or(0.0);
    let is_against = |row: &[Value]| whole_us.is_some_and(|whole| whole * change_us(row) < 0.0);
    changed.rows.sort_by_key(|row| is_against(row));
    // An NPU's layers lie within the host's call, so two timelines do not add up.
    let explained =
        whole_us.filter(|_| !shows_the_same && changed.groups(&["timeline", "shapes"]).len() == 1).map(|whole| {
            let listed = changed.rows.iter().take(ROWS).filter(|row| !is_against(row));
            let way = if whole > 0.0 { "lost" } else { "gained" };
            let sum = listed.map(|row| change_us(row).abs()).fold(0.0, |sum, it| sum + it);
            format!(
                "Those listed that {way} time {way} {}, and the whole inference {way} {}.",
                duration(sum),
                duration(whole.abs())
            )
        });
    let room = if changed.rows.is_empty() { ROWS } else { 5 };
    let added_or_removed = rest.take_rows(|page, row| ["added", "removed"].contains(&verdict(page, row).as_str()));
    let noisy = rest.take_rows(|page, row| verdict(page, row) == "too_noisy");
    let rebound = rest.take_rows(|page, row| *page.get(row, "boundness") != Value::Null);
    let undecided = rest.take_rows(|page, row| verdict(page, row) == "too_few_samples");
    if is_by_block {
        document.section("Repeated blocks", pair.panel("compared_repeats")?, &look);
    }
    document.section(
        if shows_the_same { "By time lost or gained" } else { "Changed, by time lost or gained" },
        changed,
        &look,
    );
    document.0.extend(explained.map(Block::Footnote));
    document.section("Too noisy to judge", noisy, &look);
    document.section("Added and removed", added_or_removed, &look);
    document.section("Changed in boundness only", rebound, &look);

    document.section("Too few samples to judge", undecided, &Look { rows: (!all).then_some(room), ..look.clone() });

    let moves = pair.page(&format!("SELECT * FROM {} ORDER BY from_device DESC, name", pair.call("compare_moves")))?;
    document.section("Moved between devices", moves, &Look { detail: Some("evidence"), ..look.clone() });
    let properties =
        pair.page(&format!("SELECT * FROM {} ORDER BY warning IS NULL, key", pair.call("compare_properties")))?;
    document.section("Other differences", properties, &Look { detail: Some("warning"), ..look });
    Ok(())
}

/// The verdict on each timeline and input shape, and what was left out or is damaged. Returns the change, if there is one verdict and it is not `same`.
fn describe_whole(pair: &Pair, document: &mut Document) -> Result<Option<f64>> {
    let Pair { base, candidate, .. } = pair;
    let totals = pair.panel("verdict")?;
    let headlines = render::headlines(&totals);
    for row in headlines {
        document.push(Block::Lead(render::verdict(&totals, row, base.as_str(), candidate.as_str())));
        let grounds = Some(render::grounds(&totals, row)).filter(|grounds| !grounds.is_empty());
        document.0.extend(grounds.map(Block::Paragraph));
    }
    if headlines.len() < totals.rows.len() {
        let table = pair.panel("verdicts")?;
        let rows = (!pair.options.all).then_some(ROWS);
        document.section("The whole inference", table, &Look { is_report: true, rows, ..Look::default() });
        document.blank_line();
    }
    if totals.rows.is_empty() {
        document.push(Block::Lead(format!(
            "{candidate} and {base} share no timeline and input shape that has a steady inference"
        )));
    }
    if base == candidate {
        document.push(Block::Lead(format!("Both sides are the run {base}")));
    }
    document.0.extend(caveats(pair)?.into_iter().map(Block::Paragraph));
    let only = totals.rows.first().filter(|row| totals.rows.len() == 1 && verdict(&totals, row) != "same");
    Ok(only.and_then(|row| totals.get(row, "change_us").as_f64()))
}

fn caveats(pair: &Pair) -> Result<Vec<String>> {
    let page = pair.page(&format!("SELECT caveat FROM {} ORDER BY 1", pair.call("compare_caveats")))?;
    Ok(page.rows.iter().map(|row| row[0].to_text()).collect())
}

/// Where the text has no place for them, the warnings are asides.
pub(super) fn warn(pair: &Pair, document: &mut Document) -> Result<()> {
    let warnings =
        pair.page(&format!("SELECT key, warning FROM {} WHERE warning IS NOT NULL", pair.call("compare_properties")))?;
    let about = |row: &Vec<Value>| {
        format!("{} against {}, {}: {}", pair.candidate, pair.base, row[0].to_text(), row[1].to_text())
    };
    for warning in warnings.rows.iter().map(about).chain(caveats(pair)?) {
        document.aside(Block::Labelled("warning: ", warning));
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
