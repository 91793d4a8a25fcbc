//! `counted_percentile(value, share)` is `percentile_cont`, in the memory that the distinct values take.
//!
//! DataFusion's keeps every value, and cannot spill them. A layer's millions of times are a few hundred
//! ticks of a clock, again and again.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, Float64Array, LargeBinaryArray};
use arrow::datatypes::{DataType, Field, FieldRef, Float64Type};
use datafusion::common::{Result, ScalarValue, plan_datafusion_err};
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility,
};
use datafusion::physical_expr::expressions::Literal;

/// Fewer new values are not worth sorting.
const LEAST_FRESH: usize = 512;

pub(super) fn function() -> AggregateUDF {
    Percentile(Signature::exact(vec![DataType::Float64; 2], Volatility::Immutable)).into()
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Percentile(Signature);

#[derive(Debug, Default)]
struct Groups {
    share: f64,
    tallies: Vec<Tally>,
    /// What the tallies hold.
    bytes: usize,
}

#[derive(Debug, Default, Clone)]
struct Tally {
    /// Distinct and in order, each with how often it came.
    counted: Vec<(f64, u64)>,
    fresh: Vec<f64>,
}

impl Tally {
    fn count(&mut self, more: impl Iterator<Item = (f64, u64)>) {
        self.fresh.sort_unstable_by(f64::total_cmp);
        let runs = self.fresh.chunk_by(|a, b| a.to_bits() == b.to_bits()).map(|same| (same[0], same.len() as u64));
        self.counted.extend(runs.chain(more));
        self.fresh.clear();
        // This kind of sort only merges what is in order already.
        self.counted.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.counted
            .dedup_by(|later, first| (later.0.to_bits() == first.0.to_bits()).then(|| first.1 += later.1).is_some());
    }

    fn percentile(&mut self, share: f64) -> Option<f64> {
        self.count(std::iter::empty());
        let place = share * self.counted.iter().map(|(_, times)| times).sum::<u64>().checked_sub(1)? as f64;
        let at = |place: f64| {
            let mut totals = self.counted.iter().scan(0, |seen, (value, times)| {
                *seen += times;
                Some((*value, *seen))
            });
            totals.find(|(_, seen)| *seen > place as u64).map(|(value, _)| value)
        };
        let (below, above, weight) = (at(place.floor())?, at(place.ceil())?, place.fract());
        Some(if weight == 0.5 || below == above { below.midpoint(above) } else { below + (above - below) * weight })
    }

    fn to_bytes(&self) -> Vec<u8> {
        let all = self.counted.iter().copied().chain(self.fresh.iter().map(|value| (*value, 1)));
        Vec::from_iter(all.flat_map(|(value, times)| [value.to_ne_bytes(), times.to_ne_bytes()])).into_flattened()
    }

    fn bytes(&self) -> usize {
        self.counted.capacity() * size_of::<(f64, u64)>() + self.fresh.capacity() * size_of::<f64>()
    }
}

impl Groups {
    fn of(call: &AccumulatorArgs) -> Result<Box<Self>> {
        if call.is_distinct {
            return Err(plan_datafusion_err!("counted_percentile takes no DISTINCT"));
        }
        match call.exprs[1].downcast_ref().map(Literal::value) {
            Some(&ScalarValue::Float64(Some(share))) if (0.0..=1.0).contains(&share) => {
                Ok(Box::new(Self { share, ..Self::default() }))
            }
            _ => Err(plan_datafusion_err!("counted_percentile takes a value and a number from 0 to 1")),
        }
    }

    #[inline]
    fn change(&mut self, group: usize, change: impl FnOnce(&mut Tally)) {
        let tally = &mut self.tallies[group];
        self.bytes -= tally.bytes();
        change(tally);
        self.bytes += tally.bytes();
    }

    fn take(&mut self, which: EmitTo) -> Vec<Tally> {
        let taken = which.take_needed(&mut self.tallies);
        self.bytes -= taken.iter().map(Tally::bytes).sum::<usize>();
        taken
    }
}

fn wanted<'a>(values: &'a [ArrayRef], filter: Option<&'a BooleanArray>) -> impl Iterator<Item = Option<f64>> {
    let passes = move |row| filter.is_none_or(|it| it.is_valid(row) && it.value(row));
    values[0].as_primitive::<Float64Type>().iter().enumerate().map(move |(row, value)| value.filter(|_| passes(row)))
}

impl GroupsAccumulator for Groups {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        all: usize,
    ) -> Result<()> {
        self.tallies.resize(all, Tally::default());
        for (value, &group) in wanted(values, filter).zip(groups).filter_map(|(value, group)| Some((value?, group))) {
            self.change(group, |tally| {
                if tally.fresh.len() >= LEAST_FRESH.max(tally.counted.len()) {
                    tally.count(std::iter::empty());
                }
                tally.fresh.push(value);
            });
        }
        Ok(())
    }

    fn merge_batch(&mut self, states: &[ArrayRef], groups: &[usize], all: usize) -> Result<()> {
        self.tallies.resize(all, Tally::default());
        for (state, &group) in states[0].as_binary::<i64>().iter().zip(groups) {
            let pairs = state.unwrap_or_default().as_chunks().0.as_chunks().0.iter();
            let counted = pairs.map(|[value, times]| (f64::from_ne_bytes(*value), u64::from_ne_bytes(*times)));
            self.change(group, |tally| match counted.clone().next() {
                Some((value, 1)) if counted.len() == 1 && tally.fresh.len() < LEAST_FRESH.max(tally.counted.len()) => {
                    tally.fresh.push(value)
                }
                _ => tally.count(counted),
            });
        }
        Ok(())
    }

    fn evaluate(&mut self, which: EmitTo) -> Result<ArrayRef> {
        Ok(Arc::new(Float64Array::from_iter(
            self.take(which).into_iter().map(|mut tally| tally.percentile(self.share)),
        )))
    }

    fn state(&mut self, which: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(vec![Arc::new(LargeBinaryArray::from_iter_values(
            self.take(which).into_iter().map(|tally| tally.to_bytes()),
        ))])
    }

    fn convert_to_state(&self, values: &[ArrayRef], filter: Option<&BooleanArray>) -> Result<Vec<ArrayRef>> {
        let state = |value: Option<f64>| Tally { fresh: Vec::from_iter(value), ..Tally::default() }.to_bytes();
        Ok(vec![Arc::new(LargeBinaryArray::from_iter_values(wanted(values, filter).map(state)))])
    }

    fn size(&self) -> usize {
        self.bytes + self.tallies.capacity() * size_of::<Tally>()
    }
}

/// With no `GROUP BY`, all is one group.
impl Accumulator for Groups {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        GroupsAccumulator::update_batch(self, values, &vec![0; values[0].len()], None, 1)
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        GroupsAccumulator::merge_batch(self, states, &vec![0; states[0].len()], 1)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        Ok(self.tallies.first().and_then(|tally| tally.clone().percentile(self.share)).into())
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![ScalarValue::LargeBinary(self.tallies.first().map(Tally::to_bytes))])
    }

    fn size(&self) -> usize {
        GroupsAccumulator::size(self)
    }
}

impl AggregateUDFImpl for Percentile {
    fn name(&self) -> &str {
        "counted_percentile"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Float64)
    }

    fn state_fields(&self, call: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        Ok(vec![Arc::new(Field::new(format!("{}[tally]", call.name), DataType::LargeBinary, true))])
    }

    fn accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Groups::of(&call)?)
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs) -> bool {
        true
    }

    fn create_groups_accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(Groups::of(&call)?)
    }
}
