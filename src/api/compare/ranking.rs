//! Several runs in order of latency, each judged against the fastest.

use super::Pair;
use crate::engine::{Value, quote};
use crate::error::Result;
use crate::render::{Block, Document, Look, Page};
use crate::store::RunId;
use crate::wording::{duration, some_of};

pub(super) fn describe(pairs: &[Pair], document: &mut Document) -> Result<()> {
    let Pair { engine, options, base, .. } = &pairs[0];
    let runs = Vec::from_iter(pairs.iter().map(|it| &it.candidate).chain([base]));
    let names = Vec::from_iter(runs.iter().map(|run| quote(run.as_str()))).join(", ");
    let sql = format!(
        "SELECT run_id, latency_us FROM typical_latencies WHERE run_id IN ({names}) AND latency_us > 0 ORDER BY 2, 1"
    );
    let ranked = Page::read(engine.query(&sql, &runs)?)?.rows;
    let Some(best) = ranked.first().filter(|_| ranked.len() > 1) else { return Ok(()) };
    let (best, latency_us) = (RunId::new(&best[0].to_text())?, best[1].as_f64().unwrap_or_default());

    let columns = ["rank", "run", "latency_us", "change_pct", "95% interval", "standing", "what differs"];
    let (mut page, mut tied, mut is_judged) =
        (Page::new(columns.map(str::to_owned).to_vec(), Vec::new()), Vec::new(), true);
    for (rank, row) in (1..).zip(ranked) {
        let pair = Pair::new(engine, options, &best, &RunId::new(&row[0].to_text())?);
        let judged = if rank == 1 {
            vec![Value::Null, Value::Null, text("fastest"), Value::Null]
        } else {
            against_the_best(&pair)?
        };
        tied.extend(judged[2].to_text().ends_with("tied").then_some(pair.candidate));
        is_judged &= judged[2] != text("not comparable");
        page.rows.push([vec![text(&rank.to_string())], row, judged].concat());
    }
    let rest = match (is_judged, tied.len()) {
        (false, _) => ", but some runs measure other things and cannot be ranked".to_owned(),
        (_, 0) => ", and every other run is slower".to_owned(),
        _ => format!("; these captures cannot tell it from {}", some_of(&tied)),
    };
    document.push(Block::Lead(format!("{best} is the fastest, at {}{rest}", duration(latency_us))));
    document.push(Block::Table(
        page,
        Look { is_report: true, spare: vec!["what differs", "95% interval"], ..Look::default() },
    ));
    document.0.extend((!tied.is_empty()).then(|| {
        Block::Footnote("A tie is a difference under the threshold. Where noise could explain a larger one, more captures of each will tell.".to_owned())
    }));
    document.blank_line();
    Ok(())
}

/// Its change, the interval, its standing, and its settings that are not the best's. Of several shapes, the worst counts.
fn against_the_best(pair: &Pair) -> Result<Vec<Value>> {
    let total = pair.page(&format!(
        "SELECT change_pct, percent(change_low_pct) || ' to ' || percent(change_high_pct), CASE verdict WHEN 'slower' THEN verdict WHEN 'same' THEN 'tied' ELSE 'may be tied' END
         FROM {} ORDER BY verdict <> 'slower', change_pct DESC LIMIT 1",
        pair.call("compare_total")
    ))?;
    let differences = pair.page(&format!(
        "SELECT string_agg(concat(key, '=', candidate), ', ' ORDER BY key)::TEXT FROM {} WHERE candidate IS NOT NULL",
        pair.call("compare_properties")
    ))?;
    let judged =
        total.rows.into_iter().next().unwrap_or_else(|| vec![Value::Null, Value::Null, text("not comparable")]);
    Ok([judged, differences.rows.concat()].concat())
}

fn text(words: &str) -> Value {
    Value::Text(words.to_owned())
}
