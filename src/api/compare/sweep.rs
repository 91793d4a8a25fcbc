//! Several candidates against one base, with a column each.

use indexmap::IndexMap;

use super::{Pair, pair, ranking};
use crate::engine::{Kept, Value, quote};
use crate::error::Result;
use crate::render::{Block, Document, Look, Page, friendly};

/// With more candidates in one table, no name could be read.
const MOST_COLUMNS: usize = 4;

pub(super) fn describe(pairs: &[Pair], document: &mut Document) -> Result<Kept> {
    pairs.iter().try_for_each(|it| pair::warn(it, document))?;
    let (first, (_, name)) = (&pairs[0], pairs[0].items());
    let select = |it: &Pair| format!("SELECT {} AS candidate, * FROM {}", quote(it.candidate.as_str()), it.items().0);
    let all = Vec::from_iter(pairs.iter().map(select)).join(" UNION ALL ");
    let sql = format!("SELECT * FROM ({all}) ORDER BY candidate, abs(change_us) DESC, timeline, {name}");
    let rows = first.engine.query(&sql, &[])?.keep()?;
    if first.options.only_rows {
        return Ok(rows);
    }

    ranking::describe(pairs, document)?;
    if pairs.len() > MOST_COLUMNS && !first.options.all {
        document.push(Block::Paragraph("For the layers, compare two of these, or add --all.".to_owned()));
        return Ok(rows);
    }
    document.push(Block::Title(format!("Against {}", first.base)));
    for (at, some) in pairs.chunks(MOST_COLUMNS).enumerate() {
        document.0.extend((at > 0).then(|| Block::Styled("\n".to_owned())));
        document.push(Block::Table(
            by_item(some, name)?,
            Look { is_report: true, verbatim_from: Some(3), ..Look::default() },
        ));
    }
    let footnote = "A bare change is under the thresholds or shared by all layers, and ? means too few samples. --all shows every row.";
    document.push(Block::Footnote(footnote.to_owned()));
    Ok(rows)
}

fn by_item(pairs: &[Pair], name: &str) -> Result<Page> {
    // By timeline, name and base time, which tells apart two operator types of one name.
    let mut lines = IndexMap::<(String, String, String), (Vec<Value>, bool)>::new();
    for (column, pair) in pairs.iter().enumerate() {
        let columns = "base_us, candidate_us, change_pct, verdict";
        let page = pair.page(&format!(
            "SELECT * FROM (SELECT timeline, concat('(whole inference)', ' for ' || shapes) AS name, {columns}, true AS is_whole FROM {}
                            UNION ALL SELECT timeline, {name} || coalesce(' for ' || shapes, ''), {columns}, false FROM {})
             ORDER BY is_whole DESC, base_us DESC NULLS LAST, name",
            pair.call("compare_total"),
            pair.items().0
        ))?;
        for row in &page.rows {
            let [timeline, name, base_us, candidate_us, change_pct, verdict, is_whole] = row.as_slice() else {
                continue;
            };
            let blank = || {
                (
                    [timeline, name, base_us].into_iter().cloned().chain(pairs.iter().map(|_| Value::Null)).collect(),
                    false,
                )
            };
            let (cells, is_shown) =
                lines.entry((timeline.to_text(), name.to_text(), base_us.to_text())).or_insert_with(blank);
            let verdict = verdict.to_text();
            *is_shown |= pair.options.all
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
        .chain(pairs.iter().map(|it| it.candidate.to_string()));
    Ok(Page::new(
        columns.collect(),
        lines.into_values().filter(|(_, is_shown)| *is_shown).map(|(cells, _)| cells).collect(),
    ))
}
