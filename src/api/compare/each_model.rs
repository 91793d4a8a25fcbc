//! The same two selectors applied to every model, for a nightly job.

use std::collections::BTreeMap;

use super::{CompareOptions, Comparison, GateOutcome, Pair, pair};
use crate::api::report::Report;
use crate::engine::{Engines, Kept, quote};
use crate::error::{Error, Result};
use crate::render::{Block, Document, Look, Page};
use crate::store::{Entry, RunId, Snapshot};
use crate::wording::{count, some_of};

pub(super) fn compare(
    held: &Snapshot,
    engines: &Engines,
    options: &CompareOptions,
    [base, candidate]: [&str; 2],
) -> Result<Comparison> {
    let (mut models, mut document) = (BTreeMap::<Option<String>, Vec<&Entry>>::new(), Document::default());
    held.in_full()?.selectable()?.into_iter().for_each(|run| models.entry(run.model.clone()).or_default().push(run));
    if let Some(runs) = models.remove(&None) {
        let names = some_of(runs.iter().map(|run| &run.id));
        document
            .aside(Block::Labelled("note: ", format!("left out {} with no model: {names}", count(runs.len(), "run"))));
    }
    if models.is_empty() {
        return Err(
            Error::new("no run has a model").help("give one with `ingest --model NAME` or `tag RUN model=NAME`")
        );
    }

    let mut parts = Vec::new();
    for (model, runs) in models.iter().filter_map(|(model, runs)| Some((model.as_deref()?, runs))) {
        let found = [held.select_among(base, runs)?, held.select_among(candidate, runs)?];
        parts.push(engines.together(&Vec::from_iter(found.iter().flatten()), |engine| {
            let sql = match &found {
                [Some(base), Some(candidate)] if base != candidate => {
                    let pair = Pair::new(&engine, options, base, candidate);
                    pair::warn(&pair, &mut document)?;
                    judged(model, &pair)
                }
                [None, found] => lacking(model, [&None, found], &format!("it has no base: no run matches {base}")),
                [base, None] => {
                    lacking(model, [base, &None], &format!("it has no candidate: no run matches {candidate}"))
                }
                [base, _] => lacking(model, [base, &None], "it has no candidate: both selectors pick the same run"),
            };
            engine.query(&sql, &[])?.keep()
        })?);
    }
    let rows = Kept::joined(&parts)?;
    let page = Page::read(rows.rows())?;
    let outcome_of = |row: &Vec<_>| GateOutcome::of(page.get(row, "outcome"));
    let outcome = options.gate.and(page.rows.iter().map(outcome_of).max());
    let named = some_of(page.rows.iter().filter(|row| Some(outcome_of(row)) == outcome).map(|row| row[0].to_text()));
    let look =
        Look { is_report: true, detail: Some("reason"), spare: vec!["candidate_run", "base_run"], ..Look::default() };
    document.0.extend((!options.only_rows).then_some(Block::Table(page, look)));
    outcome.iter().for_each(|outcome| outcome.announce(format!(" for {named}."), options, &mut document));
    Ok(Comparison { report: Report { rows, document, is_only_rows: options.only_rows }, outcome })
}

fn keys(model: &str, runs: [Option<&RunId>; 2]) -> String {
    let [base, candidate] = runs.map(|run| run.map_or("NULL".to_owned(), |run| quote(run.as_str())));
    format!("{} AS model, {base}::TEXT AS base_run, {candidate}::TEXT AS candidate_run", quote(model))
}

fn judged(model: &str, pair: &Pair) -> String {
    format!(
        "SELECT {}, t.base_us, t.candidate_us, t.change_pct, t.verdict,
                g.outcome, CASE WHEN g.outcome <> 'pass' THEN g.reason END AS reason
         FROM {} g LEFT JOIN {} t ON true WHERE g.gate = '{}' ORDER BY t.verdict = 'slower' DESC, t.looks_slower DESC, t.timeline, t.change_pct DESC LIMIT 1",
        keys(model, [Some(&pair.base), Some(&pair.candidate)]),
        pair.call("compare_gate"),
        pair.call("compare_total"),
        pair.options.gate_name()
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
