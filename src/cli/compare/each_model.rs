//! The same two selectors applied to every model, for a nightly job.

use std::collections::BTreeMap;

use arrow::array::RecordBatch;

use super::{Arguments, Comparison, gate, pair};
use crate::cli::{Context, Status, console};
use crate::engine::{Engine, Rows, quote};
use crate::error::{Error, Result};
use crate::render::{Look, Page};
use crate::store::{Entry, RunId};
use crate::wording::{count, some_of};

pub(super) fn run(context: &Context, engine: &Engine, arguments: &Arguments, candidate: &str) -> Result<Status> {
    let mut models = BTreeMap::<Option<String>, Vec<Entry>>::new();
    context
        .store
        .snapshot()?
        .selectable()?
        .into_iter()
        .for_each(|run| models.entry(run.model.clone()).or_default().push(run));
    if let Some(runs) = models.remove(&None) {
        console::tell(&format!(
            "note: left out {} with no model: {}\n",
            count(runs.len(), "run"),
            some_of(runs.iter().map(|run| &run.id))
        ));
    }

    let (mut schema, mut batches) = (None, Vec::<RecordBatch>::new());
    for (model, runs) in models.iter().filter_map(|(model, runs)| Some((model.as_deref()?, runs))) {
        let select = |selector: &str| context.store.snapshot()?.select_among(selector, runs);
        let sql = match (select(&arguments.base)?, select(candidate)?) {
            (Some(base), Some(candidate)) if base != candidate => {
                let comparison = Comparison { engine, judging: &arguments.judging, base, candidate };
                pair::warn(&comparison)?;
                judged(model, &comparison)
            }
            (None, found) => {
                lacking(model, [&None, &found], &format!("it has no base: no run matches {}", arguments.base))
            }
            (base, None) => lacking(model, [&base, &None], &format!("it has no candidate: no run matches {candidate}")),
            (base, _) => lacking(model, [&base, &None], "it has no candidate: both selectors pick the same run"),
        };
        let rows = engine.query(&sql, &[])?;
        let shared = schema.get_or_insert_with(|| rows.nullable_schema());
        for batch in rows {
            batches.push(
                RecordBatch::try_new(shared.clone(), batch?.columns().to_vec())
                    .map_err(|cause| Error::new(cause.to_string()))?,
            );
        }
    }
    let schema = schema.ok_or_else(|| {
        Error::new("no run has a model").help("give one with `ingest --model NAME` or `tag RUN model=NAME`")
    })?;
    let rows = || Rows::from_batches(schema.clone(), batches.clone());
    let look =
        Look { is_report: true, detail: Some("reason"), spare: vec!["candidate_run", "base_run"], ..Look::default() };
    console::unless_closed(context.console.print_rows(rows(), &look))?;
    if !arguments.judging.is_gated() {
        return Ok(Status::Done);
    }

    let page = Page::read(rows())?;
    let outcome = |row: &Vec<_>| gate::Outcome::of(page.get(row, "outcome"));
    let worst = gate::Outcome::worst(page.rows.iter().map(outcome));
    let named = page.rows.iter().filter(|row| outcome(row) == worst).map(|row| row[0].to_text());
    console::unless_closed(gate::announce(context, worst, &format!(" for {}.", some_of(named))))?;
    Ok(worst.status())
}

fn keys(model: &str, runs: [Option<&RunId>; 2]) -> String {
    let [base, candidate] = runs.map(|run| run.map_or("NULL".to_owned(), |run| quote(run.as_str())));
    format!("{} AS model, {base}::TEXT AS base_run, {candidate}::TEXT AS candidate_run", quote(model))
}

fn judged(model: &str, comparison: &Comparison) -> String {
    format!(
        "SELECT {}, t.base_us, t.candidate_us, t.change_pct, t.verdict,
                g.outcome, CASE WHEN g.outcome <> 'pass' THEN g.reason END AS reason
         FROM {} g LEFT JOIN {} t ON true WHERE g.gate = '{}' ORDER BY t.verdict = 'slower' DESC, t.looks_slower DESC, t.timeline, t.change_pct DESC LIMIT 1",
        keys(model, [Some(&comparison.base), Some(&comparison.candidate)]),
        comparison.call("compare_gate"),
        comparison.call("compare_total"),
        comparison.judging.gate_name()
    )
}

fn lacking(model: &str, runs: [&Option<RunId>; 2], reason: &str) -> String {
    format!(
        "SELECT {}, NULL::DOUBLE AS base_us, NULL::DOUBLE AS candidate_us, NULL::DOUBLE AS change_pct,
                NULL::TEXT AS verdict, 'undecided' AS outcome, {} AS reason",
        keys(model, runs.map(Option::as_ref)),
        quote(reason)
    )
}
