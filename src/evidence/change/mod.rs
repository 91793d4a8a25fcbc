//! How much slower each item of a comparison is, and how sure that is. An item is a layer, an operator
//! type or the whole inference.
//!
//! The inferences of one process share its luck, so each capture gives one value per item: its level.
//! Levels are logarithms, and so are the changes and deviations here.

mod peers;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use super::statistics::{corrected, critical_t, least_p_value, mean, median, p_value};
use peers::Peers;

/// Half a tick of a profile's clock. It keeps a layer that rounds to 0 or 1 µs from seeming to double.
const HALF_TICK_US: f64 = 0.5;

/// How much a clock's noise weighs against what the captures show, in degrees of freedom. So few also
/// allow for the rare process that is far slower than the rest.
const WEIGHT: f64 = 3.0;

/// With this many captures a side, their own scatter is known, however few inferences each has.
const ENOUGH_CAPTURES: usize = 3;

/// A busy machine slows the medians and spares the fastest inferences. So can a change, and it takes this
/// many captures a side for the medians alone to speak.
const CAPTURES_FOR_MEDIANS: usize = 8;

/// What one capture shows of one item.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Value {
    /// Tells the capture from the others of its side.
    pub(crate) capture: usize,
    /// The inferences behind it. 0 for a tool's average.
    pub(crate) samples: usize,
    /// The tenth percentile.
    pub(crate) low_us: f64,
    pub(crate) median_us: f64,
}

#[derive(Debug, Default, Clone)]
pub(crate) struct Item {
    /// The base's values, and the candidate's.
    pub(crate) sides: [Vec<Value>; 2],
    /// Items of one group run on one device, so they share its luck.
    pub(crate) group: usize,
    /// It runs other kernels than before, so its change says nothing of that luck.
    pub(crate) is_rebuilt: bool,
}

/// What is known of a clock before the comparison.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    pub(crate) counts_cycles: bool,
    /// The standard deviation between processes.
    pub(crate) noise: f64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Change {
    /// What was tested: the item's own change beyond the shift, or all of it if it has no peers.
    pub(crate) tested: f64,
    /// The shift that its peers share, if it has any.
    pub(crate) shift: Option<f64>,
    /// From the base's fastest capture to the candidate's.
    pub(crate) between_best: f64,
    /// The 95% interval.
    pub(crate) interval: [f64; 2],
    pub(crate) raw_p_value: f64,
    /// Corrected across the items.
    pub(crate) p_value: f64,
    /// The least corrected p-value that so few inferences allow a lone change.
    pub(crate) least_p_value: f64,
    /// The captures a side that would settle a change of this size.
    pub(crate) captures_needed: usize,
}

/// An estimate and its uncertainty.
#[derive(Debug, Clone, Copy)]
struct Estimate {
    value: f64,
    variance: f64,
    freedom: f64,
}

/// An item that both sides have, with values of one kind.
struct Pair<'a> {
    item: &'a Item,
    clock: Clock,
}

/// Estimates each item's change. One that a side lacks has none, and nor has an average against samples.
pub(crate) fn estimate(items: &[Item], clock: Clock, alpha: f64) -> Vec<Option<Change>> {
    let mut places = Vec::from_iter((0..items.len()).filter(|&at| items[at].can_be_tested()));
    places.sort_by_key(|&at| items[at].group);
    // It takes a search, and most items have the same degrees of freedom.
    let (mut changes, mut known) = (Vec::new(), HashMap::new());
    let mut t_for = |freedom: f64| *known.entry(freedom.to_bits()).or_insert_with(|| critical_t(0.05, freedom));
    for group in places.chunk_by(|&a, &b| items[a].group == items[b].group) {
        let pairs = Vec::from_iter(group.iter().map(|&at| Pair { item: &items[at], clock }));
        let peers = Peers::of(&pairs);
        changes.extend(pairs.iter().enumerate().map(|(at, pair)| pair.change(peers.own_change(at), alpha, &mut t_for)));
    }
    let p_values = corrected(&Vec::from_iter(changes.iter().map(|change| change.raw_p_value)));
    let mut by_item = vec![None; items.len()];
    for ((&at, change), p_value) in places.iter().zip(changes).zip(p_values) {
        by_item[at] = Some(Change { p_value, least_p_value: change.least_p_value * places.len() as f64, ..change });
    }
    by_item
}

impl Item {
    /// The median of the captures' medians, so that a long capture counts no more than a short one.
    pub(crate) fn median_us(&self, side: usize) -> Option<f64> {
        (!self.sides[side].is_empty()).then(|| median(self.sides[side].iter().map(|value| value.median_us)))
    }

    fn can_be_tested(&self) -> bool {
        let values = || self.sides.iter().flatten();
        let is_of_one_kind = values().all(|it| it.samples == 0) || values().all(|it| it.samples > 0);
        is_of_one_kind && self.sides.iter().all(|side| !side.is_empty())
    }
}

impl Estimate {
    fn p_value(self) -> f64 {
        p_value(self.value / self.variance.sqrt(), self.freedom)
    }
}

impl Pair<'_> {
    fn logarithm(&self, us: f64) -> f64 {
        (us.max(0.0) + if self.clock.counts_cycles { 1e-6 } else { HALF_TICK_US }).ln()
    }

    /// A busy host only ever adds time, so its fast inferences repeat best. Cycles have no such tail.
    fn level(&self, value: &Value) -> f64 {
        self.logarithm(if self.clock.counts_cycles { value.median_us } else { value.low_us })
    }

    fn spread(&self, value: &Value) -> f64 {
        self.logarithm(value.median_us) - self.logarithm(value.low_us)
    }

    fn per_side(&self, figure: impl Fn(&[Value]) -> f64) -> [f64; 2] {
        self.item.sides.each_ref().map(|side| figure(side))
    }

    fn difference(&self, figure: impl Fn(&[Value]) -> f64) -> f64 {
        let [base, candidate] = self.per_side(figure);
        candidate - base
    }

    fn mean_level(&self, side: &[Value]) -> f64 {
        mean(side.iter().map(|value| self.level(value)))
    }

    fn level_change(&self) -> f64 {
        self.difference(|side| self.mean_level(side))
    }

    fn median_change(&self) -> f64 {
        self.difference(|side| self.logarithm(median(side.iter().map(|value| value.median_us))))
    }

    fn captures(&self) -> usize {
        self.item.sides[0].len().min(self.item.sides[1].len())
    }

    /// What turns the variance of one capture into that of the difference between the sides' means.
    fn dilution(&self) -> f64 {
        self.per_side(|side| 1.0 / side.len() as f64).iter().sum()
    }

    fn freedom(&self) -> f64 {
        self.per_side(|side| side.len() as f64 - 1.0).iter().sum()
    }

    /// The variance that comes from timing only so many inferences.
    fn sampling_variance(&self) -> f64 {
        let of = |it: &Value| self.spread(it).powi(2) / it.samples.max(1) as f64;
        self.per_side(|side| mean(side.iter().map(of)) / side.len() as f64).iter().sum()
    }

    /// The sum of squares of a figure about its side's mean.
    fn scatter(&self, figure: impl Fn(&Value) -> f64) -> f64 {
        let of_side = |side: &[Value]| {
            let centre = mean(side.iter().map(&figure));
            side.iter().map(|value| (figure(value) - centre).powi(2)).sum()
        };
        self.per_side(of_side).iter().sum()
    }

    /// A t-test between processes, in which what is known of the clock counts as some more of them.
    fn between_processes(&self, figure: impl Fn(&Value) -> f64) -> Estimate {
        let noise = self.clock.noise;
        let freedom = WEIGHT + self.freedom();
        let per_capture = (WEIGHT * noise * noise + self.scatter(&figure)) / freedom;
        Estimate {
            value: self.difference(|side| mean(side.iter().map(&figure))),
            variance: per_capture * self.dilution() + self.sampling_variance(),
            freedom,
        }
    }

    /// The change of an item that has no peers, which must show in the medians too. Returns its p-value as well.
    fn whole_change(&self) -> (Estimate, f64) {
        let of_levels = self.between_processes(|value| self.level(value));
        let agreed = Estimate { value: nearer_to_zero(of_levels.value, self.median_change()), ..of_levels };
        // Medians stray far, so they get a small share of the risk.
        let of_medians = self.between_processes(|value| self.logarithm(value.median_us));
        let of_medians = Estimate { value: nearer_to_zero(of_medians.value, self.median_change()), ..of_medians };
        match self.captures() >= CAPTURES_FOR_MEDIANS && 5.0 * of_medians.p_value() < agreed.p_value() {
            true => (of_medians, 5.0 * of_medians.p_value()),
            false => (agreed, agreed.p_value()),
        }
    }

    /// `own` is its change beyond the shift, and that shift. `t_for` gives the width of an interval.
    fn change(&self, own: Option<(Estimate, f64)>, alpha: f64, t_for: &mut impl FnMut(f64) -> f64) -> Change {
        let (tested, p_value) = own.map_or_else(|| self.whole_change(), |(own, _)| (own, own.p_value()));
        let [base, candidate] = self.per_side(|side| side.iter().map(|it| it.samples.max(1) as f64).sum());
        let least_p_value = if self.captures() < ENOUGH_CAPTURES { least_p_value(base, candidate) } else { 0.0 };
        let between_best = self.difference(|side| side.iter().map(|it| self.level(it)).fold(f64::INFINITY, f64::min));
        // Whether the shift is the model's doing or the machine's, the interval holds.
        let readings = [tested.value, self.level_change(), self.median_change()];
        let margin = t_for(tested.freedom) * tested.variance.sqrt();
        let interval = [
            readings.into_iter().fold(f64::MAX, f64::min) - margin,
            readings.into_iter().fold(f64::MIN, f64::max) + margin,
        ];
        let raw_p_value = p_value.max(least_p_value);
        Change {
            tested: tested.value,
            shift: own.map(|(_, shift)| shift),
            between_best,
            interval,
            raw_p_value,
            p_value: raw_p_value,
            least_p_value,
            captures_needed: match own {
                Some(_) => (2 * self.captures()).max(ENOUGH_CAPTURES),
                None => self.captures_needed(self.median_change().abs().max(between_best.abs()), alpha),
            },
        }
    }

    /// Until the captures show their own scatter, it is taken to be that of an ordinary machine.
    fn captures_needed(&self, change: f64, alpha: f64) -> usize {
        const ORDINARY_NOISE: f64 = 0.05;
        const MOST: usize = 100;
        let noise = self.clock.noise;
        let measured = (self.freedom() >= 2.0).then(|| self.scatter(|value| self.level(value)) / self.freedom());
        let variance = measured.unwrap_or(noise.min(ORDINARY_NOISE).powi(2));
        let would_settle = |&captures: &usize| {
            let freedom = 2.0 * captures as f64 - 2.0;
            let per_capture = (WEIGHT * noise * noise + freedom * variance) / (WEIGHT + freedom);
            Estimate { value: change, variance: 2.0 * per_capture / captures as f64, freedom: WEIGHT + freedom }
                .p_value()
                < alpha
        };
        let spares_the_fastest = self.level_change() / self.median_change() < 0.33;
        let least = (self.captures() + 1).max(if spares_the_fastest { CAPTURES_FOR_MEDIANS } else { ENOUGH_CAPTURES });
        (least..MOST).find(would_settle).unwrap_or(least.max(MOST))
    }
}

fn nearer_to_zero(a: f64, b: f64) -> f64 {
    0.0_f64.clamp(a.min(b), a.max(b))
}
