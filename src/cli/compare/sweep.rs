//! Several candidates against one base, with a column each.

use indexmap::IndexMap;

use super::{Comparison, pair};
use crate::cli::console::Console;
use crate::engine::{Value, quote};
use crate::error::Result;
use crate::render::{Look, Page, friendly};

pub(super) fn show(console: Console, comparisons: &[Comparison]) -> Result<()> {
    comparisons.iter().try_for_each(pair::warn)?;
    let (first, (_, name)) = (&comparisons[0], comparisons[0].items());
    if !console.format.is_for_people() {
        let select =
            |it: &Comparison| format!("SELECT {} AS candidate, * FROM {}", quote(it.candidate.as_str()), it.items().0);
        let all = comparisons.iter().map(select).collect::<Vec<_>>().join(" UNION ALL ");
        let sql = format!("SELECT * FROM ({all}) ORDER BY candidate, abs(change_us) DESC, timeline, {name}");
        return console.print_rows(first.engine.query(&sql, &[])?, &Look::default());
    }

    // By timeline, name and base time, which tells apart two operator types of one name.
    let mut lines = IndexMap::<(String, String, String), (Vec<Value>, bool)>::new();
    for (column, comparison) in comparisons.iter().enumerate() {
        let columns = "base_us, candidate_us, change_pct, verdict";
        let page = comparison.page(&format!(
            "SELECT * FROM (SELECT timeline, concat('(whole inference)', ' for ' || shapes) AS name, {columns}, true AS is_whole FROM {}
                            UNION ALL SELECT timeline, {name} || coalesce(' for ' || shapes, ''), {columns}, false FROM {})
             ORDER BY is_whole DESC, base_us DESC NULLS LAST, name",
            comparison.call("compare_total"),
            comparison.items().0
        ))?;
        for row in &page.rows {
            let [timeline, name, base_us, candidate_us, change_pct, verdict, is_whole] = row.as_slice() else {
                continue;
            };
            let blank = || {
                (
                    [timeline, name, base_us]
                        .into_iter()
                        .cloned()
                        .chain(comparisons.iter().map(|_| Value::Null))
                        .collect(),
                    false,
                )
            };
            let (cells, is_shown) =
                lines.entry((timeline.to_text(), name.to_text(), base_us.to_text())).or_insert_with(blank);
            let verdict = verdict.to_text();
            *is_shown |= comparison.judging.all
                || is_whole.to_text() == "true"
                || !["same", "too_few_samples"].contains(&verdict.as_str());
            cells[3 + column] = Value::Text(match verdict.as_str() {
                "removed" => verdict,
                "added" => format!("added, {}", friendly("us", candidate_us).trim_end()),
                "same" => friendly("change_pct", change_pct),
                "too_noisy" => format!("{} too noisy", friendly("change_pct", change_pct)),
                "too_few_samples" => format!("{} ?", friendly("change_pct", change_pct)),
                moved => format!("{} {moved}", friendly("change_pct", change_pct)),
            });
        }
    }
    let columns = ["timeline", name, "base_us"]
        .into_iter()
        .map(str::to_owned)
        .chain(comparisons.iter().map(|it| it.candidate.to_string()));
    let page = Page::new(
        columns.collect(),
        lines.into_values().filter(|(_, is_shown)| *is_shown).map(|(cells, _)| cells).collect(),
    );
    console.print_title(&format!("Against {}", first.base))?;
    console
        .print(&page.draw(&Look { is_report: true, verbatim_from: Some(3), ..Look::default() }, console.target()))?;
    console.print_footnote(
        "A bare change is under the thresholds or shared by all layers, and ? means too few samples. --all shows every row.",
    )
}
