//! A summary's rows as layers, and the peak that they imply.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::parse::{Place, Summary, Timed};
use crate::model::tensor::sum;
use crate::model::{Layer, Work};
use crate::note::Note;
use crate::parse::time;
use crate::wording::some_of;

/// A subgraph, with its row on each core. Those are alternatives, so they are averaged.
pub(super) struct Subgraph<'a>(Vec<&'a Timed>);

pub(super) fn of(summary: &Summary) -> Vec<Subgraph<'_>> {
    let (mut all, mut seen) = (IndexMap::<_, Vec<_>>::new(), HashMap::new());
    for row in summary.rows.iter().filter(|row| row.place != Place::Function) {
        // Long names are cut, so two on one core can be alike.
        let occurrence = *seen.entry((&row.core, &row.name)).and_modify(|count| *count += 1).or_insert(0);
        all.entry((&row.name, row.place == Place::Cpu, occurrence)).or_default().push(row);
    }
    all.into_values().map(Subgraph).collect()
}

impl Subgraph<'_> {
    /// Each core counts as often as it was called, where that is known.
    pub(super) fn mean(&self, time: impl Fn(&Timed) -> i64) -> i64 {
        let weight = |row: &Timed| row.calls.unwrap_or(1).max(1) as f64;
        let sum: f64 = self.0.iter().map(|row| weight(row) * time(row) as f64).sum();
        (sum / self.0.iter().map(|row| weight(row)).sum::<f64>()).round() as i64
    }

    fn layer(&self) -> Layer {
        let row = self.0[0];
        // A subgraph that the tool could not match to the model has zeros.
        let [weight_bytes, input_bytes, output_bytes] =
            row.bytes.map(|it| it.or(Some(0)).filter(|_| bytes(row).is_some()));
        Layer {
            name: row.name.clone(),
            is_named: true,
            op_type: row.op_type.clone(),
            device: Some(if row.place == Place::Cpu { "CPU" } else { "NPU" }.to_owned()),
            work: Work {
                shapes: None,
                macs: row.macs_in_a_call().filter(|it| *it > 0),
                input_bytes,
                weight_bytes,
                output_bytes,
            },
            ..Layer::default()
        }
    }
}

pub(super) fn bytes(row: &Timed) -> Option<i64> {
    sum(row.bytes.map(|it| it.or(Some(0)))).filter(|bytes| *bytes > 0)
}

/// In fine-grained mode a layer that has its subgraph's name can be given the work of all of it.
pub(super) fn layers(subgraphs: &[Subgraph], summary: &Summary, notes: &mut Vec<Note>) -> Vec<Layer> {
    let mut layers = Vec::from_iter(subgraphs.iter().map(Subgraph::layer));
    let all = time::total(layers.iter().filter_map(|layer| layer.work.macs)) as f64;
    let (has_a_peak, mut doubted) = (peak_gmacs(summary).is_some(), Vec::new());
    for (layer, subgraph) in layers.iter_mut().zip(subgraphs) {
        let is_beyond_the_peak = has_a_peak && subgraph.0[0].efficiency_pct > Some(101.0);
        let is_all_the_rest = subgraphs.len() > 8 && (layer.work.macs.unwrap_or(0) as f64 / all - 0.5).abs() < 0.02;
        if is_beyond_the_peak || is_all_the_rest && std::ptr::eq(subgraph, &subgraphs[0]) {
            layer.work = Work::default();
            doubted.push(layer.name.clone());
        }
    }
    let message = format!("vaitrace gave {} the work of a whole subgraph, so it has none here", some_of(&doubted));
    notes.extend(
        (!doubted.is_empty()).then(|| Note::warning("work_doubtful", message, "its time holds; dpu_times has the row")),
    );
    layers
}

/// Of one core. Efficiency is rounded to a tenth, so the row with the highest gives it best.
pub(super) fn peak_gmacs(summary: &Summary) -> Option<f64> {
    let implied = |row: &Timed| {
        let (pct, macs) = (row.efficiency_pct.filter(|it| (1.0..=101.0).contains(it))?, row.macs_in_a_call()?);
        Some((pct, 100.0 * macs as f64 / row.hardware_ns? as f64 / pct)).filter(|_| row.macs >= Some(5_000_000))
    };
    summary.peak_gmacs.or_else(|| Some(summary.rows.iter().filter_map(implied).max_by(|a, b| a.0.total_cmp(&b.0))?.1))
}
