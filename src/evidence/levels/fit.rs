//! Fits a series with stretches that are flat or sloped. A new stretch and a slope must each take a
//! penalty off the sum of squares, so a ramp is not drawn as a staircase, nor a step as a ramp.

use std::collections::BTreeSet;
use std::ops::Range;

const SHORTEST: usize = 3;
const SHORTEST_SLOPE: usize = 8;
const MOST_CUTS: usize = 1000;

#[derive(Default)]
pub(super) struct Fit {
    pub(super) values: Vec<f64>,
    /// Where each stretch but the first starts.
    pub(super) starts: Vec<usize>,
}

/// Running sums of the values, their squares, and their products with their places.
struct Sums(Vec<[f64; 3]>);

struct Stretch {
    mean: f64,
    slope: f64,
    cost: f64,
}

pub(super) fn best(values: &[f64], penalty: f64) -> Fit {
    let sums = Sums::of(values);
    let cuts = Vec::from_iter(likely_cuts(&sums, values.len(), penalty / 4.0));
    // For the series up to each cut: the least cost, and the cut at which its last stretch starts.
    let mut best = vec![(0.0, 0)];
    for (to, &end) in cuts.iter().enumerate().skip(1) {
        let starts = (0..to).filter(|&from| from == 0 || end - cuts[from] >= SHORTEST);
        let costs = starts.map(|from| (best[from].0 + penalty + sums.stretch(cuts[from]..end, penalty).cost, from));
        best.push(costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default());
    }
    let (mut fit, mut to) = (Fit { values: vec![0.0; values.len()], starts: Vec::new() }, cuts.len() - 1);
    while to > 0 {
        let range = cuts[best[to].1]..cuts[to];
        let (Stretch { mean, slope, .. }, middle) = (sums.stretch(range.clone(), penalty), middle(&range));
        fit.starts.extend(Some(range.start).filter(|start| *start > 0));
        range.for_each(|at| fit.values[at] = mean + slope * (at as f64 - middle));
        to = best[to].1;
    }
    fit
}

/// Both ends, and the best cut of each of many overlapping windows. Trying every cut would take the
/// square of the length.
fn likely_cuts(sums: &Sums, length: usize, least_gain: f64) -> BTreeSet<usize> {
    let mut cuts = Vec::new();
    for width in (3..usize::BITS).map(|power| 1 << power).take_while(|width| width / 2 < length) {
        for start in (0..length).step_by(width / 4) {
            let end = length.min(start + width);
            let squares = |range| sums.stretch(range, f64::INFINITY).cost;
            let gains = (start + SHORTEST..(end + 1).saturating_sub(SHORTEST))
                .map(|cut| (squares(start..end) - squares(start..cut) - squares(cut..end), cut));
            cuts.extend(gains.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > least_gain));
        }
    }
    cuts.sort_by(|a, b| b.0.total_cmp(&a.0));
    cuts.into_iter().take(MOST_CUTS).map(|(_, cut)| cut).chain([0, length]).collect()
}

fn middle(range: &Range<usize>) -> f64 {
    (range.start + range.end - 1) as f64 / 2.0
}

impl Sums {
    fn of(values: &[f64]) -> Self {
        let mut sums = vec![[0.0; 3]];
        for (at, value) in values.iter().enumerate() {
            let [sum, squares, products] = sums[at];
            sums.push([sum + value, squares + value * value, products + at as f64 * value]);
        }
        Self(sums)
    }

    fn stretch(&self, range: Range<usize>, penalty: f64) -> Stretch {
        let [sum, squares, products] = [0, 1, 2].map(|which| self.0[range.end][which] - self.0[range.start][which]);
        let count = range.len() as f64;
        let flat = Stretch { mean: sum / count, slope: 0.0, cost: squares - sum * sum / count };
        let spread = count * (count * count - 1.0) / 12.0;
        let slope = (products - middle(&range) * sum) / spread;
        let cost = flat.cost - slope * slope * spread + penalty;
        if range.len() >= SHORTEST_SLOPE && cost < flat.cost { Stretch { slope, cost, ..flat } } else { flat }
    }
}
