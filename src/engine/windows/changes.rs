//! `estimate_change`, as `sql/parts/change_test.sql` calls and describes it.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Float64Array, StructArray};
use arrow::datatypes::{DataType, Field, Fields};
use datafusion::common::Result;
use datafusion::logical_expr::WindowUDF;
use indexmap::{IndexMap, IndexSet};

use super::{as_percent, constant, numbers};
use crate::evidence::change::{self, Change, Clock, Item, Value};

type Figure = fn(&Item, Option<&Change>) -> Option<f64>;

const FIGURES: [(&str, Figure); 17] = [
    ("base_captures", |item, _| Some(item.sides[0].len() as f64)),
    ("candidate_captures", |item, _| Some(item.sides[1].len() as f64)),
    ("base_samples", |item, _| Some(item.sides[0].iter().map(|value| value.samples as f64).sum())),
    ("candidate_samples", |item, _| Some(item.sides[1].iter().map(|value| value.samples as f64).sum())),
    ("base_averages", |item, _| Some(item.sides[0].iter().filter(|value| value.samples == 0).count() as f64)),
    ("candidate_averages", |item, _| Some(item.sides[1].iter().filter(|value| value.samples == 0).count() as f64)),
    ("base_us", |item, _| item.median_us(0)),
    ("candidate_us", |item, _| item.median_us(1)),
    ("tested_pct", |_, change| Some(as_percent(change?.tested))),
    ("shift_pct", |_, change| change?.shift.map(as_percent)),
    ("between_best_pct", |_, change| Some(as_percent(change?.between_best))),
    ("low_pct", |_, change| Some(as_percent(change?.interval[0]))),
    ("high_pct", |_, change| Some(as_percent(change?.interval[1]))),
    ("raw_p_value", |_, change| Some(change?.raw_p_value)),
    ("p_value", |_, change| Some(change?.p_value)),
    ("least_p_value", |_, change| Some(change?.least_p_value)),
    ("captures_needed", |_, change| Some(change?.captures_needed as f64)),
];

fn fields() -> Fields {
    FIGURES.iter().map(|(name, _)| Field::new(*name, DataType::Float64, true)).collect()
}

pub(super) fn function() -> WindowUDF {
    let takes =
        [vec![DataType::Utf8; 3], vec![DataType::Boolean; 2], vec![DataType::Float64; 5], vec![DataType::Boolean]]
            .concat();
    super::function("estimate_change", takes, DataType::Struct(fields()), apply)
}

fn apply(columns: &[ArrayRef]) -> Result<ArrayRef> {
    let [names, devices, captures] = [0, 1, 2].map(|at| Vec::from_iter(columns[at].as_string::<i32>()));
    let [is_candidate, counts_cycles, is_rebuilt] = [3, 4, 10].map(|at| Vec::from_iter(columns[at].as_boolean()));
    let [samples, low_us, median_us] =
        [5, 6, 7].map(|at| Vec::from_iter(numbers(&columns[at]).map(|it| it.unwrap_or(0.0))));
    let clock =
        Clock { counts_cycles: counts_cycles.iter().all(|it| *it == Some(true)), noise: constant(&columns[8]) / 100.0 };

    // By name: the item, its first row, and its device on each side.
    let (mut by_name, mut known_captures) = (IndexMap::new(), IndexSet::new());
    for row in 0..names.len() {
        let (item, _, on) = by_name.entry(names[row]).or_insert_with(|| (Item::default(), row, [None; 2]));
        let (side, capture) =
            (usize::from(is_candidate[row] == Some(true)), known_captures.insert_full(captures[row]).0);
        on[side] = devices[row];
        item.is_rebuilt |= is_rebuilt[row] == Some(true);
        item.sides[side].push(Value {
            capture,
            samples: samples[row] as usize,
            low_us: low_us[row],
            median_us: median_us[row],
        });
    }
    let mut groups = IndexSet::new();
    let (items, first_rows): (Vec<Item>, Vec<usize>) =
        by_name.into_values().map(|(item, row, on)| (Item { group: groups.insert_full(on).0, ..item }, row)).unzip();
    let changes = change::estimate(&items, clock, constant(&columns[9]));

    let column = |(_, figure): &(&str, Figure)| {
        let mut cells = vec![None; names.len()];
        (0..items.len()).for_each(|at| cells[first_rows[at]] = figure(&items[at], changes[at].as_ref()));
        Arc::new(Float64Array::from(cells)) as ArrayRef
    };
    Ok(Arc::new(StructArray::try_new(fields(), FIGURES.iter().map(column).collect(), None)?))
}
