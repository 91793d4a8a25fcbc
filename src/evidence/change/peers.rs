//! Splits a layer's change into the shift that its peers share and its own. The peers also show how
//! far an unchanged layer strays from the shift, which is why one process a side can judge a layer.

use std::collections::HashMap;

use super::{Estimate, Pair, Value};
use crate::evidence::statistics::weighted_quantile;

/// No layer speaks for more than this share of its peers' time.
const MOST_SHARE: f64 = 0.1;
/// A layer with more than this share of the weight has no peers to speak of.
const LONE_SHARE: f64 = 0.8;
/// How far a long, unchanged layer strays from the shift between two calm processes.
const HOST_STRAY: f64 = 0.02;
const CYCLES_STRAY: f64 = 0.01;
/// A short layer strays further: this much variance, divided by its time.
const JITTER_US: f64 = 0.3;
/// A busy machine slows some layers more than others, by about this part of the shift.
const UNEVENNESS: f64 = 0.25;
/// Few peers say little. This deviation is added, divided by their number.
const DOUBT: f64 = 0.1;
const MOST_FREEDOM: f64 = 30.0;
/// A layer with this share of the weight could move the shift by itself, so its own is found without it.
const SWAY_SHARE: f64 = 0.05;

/// By side and capture.
type ByCapture = HashMap<(usize, usize), f64>;

pub(super) struct Peers<'a> {
    pairs: &'a [Pair<'a>],
    weights: Vec<f64>,
    /// Their sum, and the largest.
    all: f64,
    heaviest: f64,
    of_all: Shift,
    /// How much slower they are in each capture than on average.
    luck: ByCapture,
    /// How far their medians lie above their levels in each.
    spread: ByCapture,
}

#[derive(Default, Clone, Copy)]
struct Shift {
    size: f64,
    /// The layers' robust deviation from it, in units of how far each would stray on a calm machine.
    unrest: f64,
}

impl<'a> Peers<'a> {
    pub(super) fn of(pairs: &'a [Pair]) -> Self {
        let say = |pair: &Pair| if pair.item.is_rebuilt { 0.0 } else { time_us(pair) };
        let total = pairs.iter().map(say).sum::<f64>().max(f64::MIN_POSITIVE);
        let weights = Vec::from_iter(pairs.iter().map(|pair| (say(pair) / total).min(MOST_SHARE)));
        let (all, heaviest) = (weights.iter().sum(), weights.iter().copied().fold(0.0, f64::max));
        let mut peers = Self {
            pairs,
            weights,
            all,
            heaviest,
            of_all: Shift::default(),
            luck: HashMap::new(),
            spread: HashMap::new(),
        };
        // A count of cycles does not depend on how busy the host is.
        if pairs[0].clock.counts_cycles {
            return peers;
        }
        peers.of_all = peers.shift_without(None);
        peers.luck = peers.usual(deviation);
        peers.spread = peers.usual(|pair, _, value| pair.spread(value));
        peers
    }

    /// A figure's weighted median over the layers.
    fn usual(&self, figure: fn(&Pair, usize, &Value) -> f64) -> ByCapture {
        let mut by_capture = HashMap::<_, Vec<_>>::new();
        for (pair, &weight) in self.pairs.iter().zip(&self.weights) {
            for (side, value) in values(pair) {
                by_capture.entry((side, value.capture)).or_default().push((figure(pair, side, value), weight));
            }
        }
        by_capture.into_iter().filter_map(|(key, all)| Some((key, weighted_quantile(all, 0.5)?))).collect()
    }

    /// A layer whose inferences scatter more than its peers' has moods, and another process may catch another.
    fn moodiness(&self, pair: &Pair) -> f64 {
        let excess = |(side, value): (usize, &Value)| {
            let usual = self.spread.get(&(side, value.capture))?;
            Some(((pair.spread(value) - usual).max(0.0) / pair.item.sides[side].len() as f64).powi(2))
        };
        values(pair).filter_map(excess).sum()
    }

    fn shift_without(&self, left_out: Option<usize>) -> Shift {
        let quantile = |figure: &dyn Fn(&Pair) -> f64, share| {
            let others = (0..self.pairs.len()).filter(|&at| Some(at) != left_out);
            weighted_quantile(others.map(|at| (figure(&self.pairs[at]), self.weights[at])), share).unwrap_or(0.0)
        };
        // Only what nearly all share is a shift, so that a change to most layers is not taken for one.
        let size = 0.0_f64.clamp(quantile(&|it| it.level_change(), 0.2), quantile(&|it| it.level_change(), 0.8));
        // Of two peers, the one that strays further counts.
        Shift { size, unrest: 1.4826 * quantile(&|it| (it.level_change() - size).abs() / stray(it), 0.501) }
    }

    /// The change of the pair at this place beyond the shift, and that shift.
    pub(super) fn own_change(&self, at: usize) -> Option<(Estimate, f64)> {
        let (pair, all, heaviest) = (&self.pairs[at], self.all, self.heaviest);
        if self.weights[at] > LONE_SHARE * all || pair.item.is_rebuilt && heaviest >= LONE_SHARE * all {
            return None;
        }
        let (doubt, freedom) = match pair.clock.counts_cycles {
            true => (0.0, MOST_FREEDOM),
            false => (DOUBT * heaviest / all, MOST_FREEDOM.min(4.0 * all / heaviest)),
        };
        let can_sway = !pair.clock.counts_cycles && self.weights[at] >= SWAY_SHARE * all;
        let Shift { size: shift, unrest } = if can_sway { self.shift_without(Some(at)) } else { self.of_all };
        let calm = stray(pair).powi(2) + doubt * doubt;
        let expected = calm * pair.dilution() / 2.0 + (stray(pair) * unrest).powi(2);
        let luck = |side, value: &Value| self.luck.get(&(side, value.capture)).unwrap_or(&0.0);
        let unexplained = values(pair).map(|(side, value)| (deviation(pair, side, value) - luck(side, value)).powi(2));
        let measured = unexplained.sum::<f64>() / pair.freedom().max(1.0) * pair.dilution();
        let own = Estimate {
            value: pair.level_change() - shift,
            variance: expected.max(measured)
                + pair.sampling_variance()
                + self.moodiness(pair)
                + (UNEVENNESS * shift).powi(2),
            freedom: freedom + pair.freedom(),
        };
        Some((own, shift))
    }
}

/// Its usual time, on the side where that is shorter.
fn time_us(pair: &Pair) -> f64 {
    let [base, candidate] = pair.per_side(|side| pair.mean_level(side));
    base.min(candidate).exp()
}

fn stray(pair: &Pair) -> f64 {
    if pair.clock.counts_cycles { CYCLES_STRAY } else { (HOST_STRAY.powi(2) + JITTER_US / time_us(pair)).sqrt() }
}

fn values<'a>(pair: &'a Pair) -> impl Iterator<Item = (usize, &'a Value)> {
    pair.item.sides.iter().enumerate().flat_map(|(side, values)| values.iter().map(move |value| (side, value)))
}

/// Its level less its side's mean.
fn deviation(pair: &Pair, side: usize, value: &Value) -> f64 {
    pair.level(value) - pair.mean_level(&pair.item.sides[side])
}
