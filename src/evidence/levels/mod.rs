//! Where a series moved to a new level and stayed, and where it crept. Values are logarithms of times.
//!
//! A small step shows only against the series' own scatter, once it has lasted. A jump that no noise
//! could explain shows at once.

mod fit;
#[cfg(test)]
mod tests;

use super::statistics::{critical_t, mean, median};

/// The chance that an unchanged history is given a step.
const RISK: f64 = 0.02;
/// A jump is sure past this many cautious deviations, as in a comparison of one process a side.
const SURE: f64 = 3.2;
/// A value further than this many deviations from its neighbours' median is drawn in to there.
const OUTLIER: f64 = 2.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Point {
    pub(crate) value: f64,
    /// A cautious figure for its standard deviation.
    pub(crate) noise: f64,
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct Movement {
    /// How far the series moved at this point, if that is more than noise.
    pub(crate) change: Option<f64>,
    /// Whether it stayed there.
    pub(crate) is_step: bool,
    /// How far it has crept since its last step.
    pub(crate) creep: Option<f64>,
}

/// Only a movement over `least` counts. `series` is how many are searched at once, which share the risk.
pub(crate) fn movements(points: &[Point], least: f64, series: f64) -> Vec<Movement> {
    let mut movements = vec![Movement::default(); points.len()];
    if points.len() < 2 {
        return movements;
    }
    let (fit, scatter) = fit_levels(points, series);
    let mut settled = fit.values[0];
    for (at, movement) in movements.iter_mut().enumerate().skip(1) {
        let change = fit.values[at] - fit.values[at - 1];
        if fit.starts.contains(&at) && change.abs() > least.max(scatter) {
            (movement.change, movement.is_step, settled) = (Some(change), true, fit.values[at]);
        }
        movement.creep = Some(fit.values[at] - settled).filter(|creep| creep.abs() > least);
    }

    // In a short series, the jumps themselves make up the scatter.
    let scatter = if points.len() < 8 { 0.0 } else { scatter };
    let is_sure = |from: usize, to: usize| {
        let noise = points[from].noise.max(scatter).hypot(points[to].noise.max(scatter));
        (points[to].value - points[from].value).abs() > least.max(SURE * noise)
    };
    for at in (1..points.len()).filter(|&at| is_sure(at - 1, at)) {
        let jump = points[at].value - points[at - 1].value;
        let stays = points.get(at + 1).is_some_and(|next| (next.value - points[at - 1].value) / jump > 0.5);
        let ends_a_spike = at >= 2 && (points[at].value - points[at - 2].value) / jump < 0.5;
        let is_found = |it: &Movement| it.is_step && it.change.is_some_and(|change| change * jump > 0.0);
        if !movements[at - 1..points.len().min(at + 2)].iter().any(is_found) {
            (movements[at].change, movements[at].is_step) = (Some(jump), stays && !ends_a_spike);
        }
    }
    movements
}

/// The fit, and the deviation of a point from it. Each depends on the other, so they are found in turns.
fn fit_levels(points: &[Point], series: f64) -> (fit::Fit, f64) {
    let values = Vec::from_iter(points.iter().map(|point| point.value));
    let (count, cautious) = (values.len() as f64, mean(points.iter().map(|point| point.noise.powi(2))));
    // The cautious figure counts as one more point, so that a few calm runs prove little.
    let deviation = |squares: f64, freedom: f64| ((cautious + squares) / (freedom + 1.0)).sqrt().max(1e-9);
    let from_neighbours = 1.048 * median(values.windows(2).map(|pair| (pair[1] - pair[0]).abs()));
    let mut scatter = deviation(from_neighbours.powi(2) * (count - 2.0), count - 2.0);
    let penalty = critical_t(RISK / (count * series.max(1.0)), count).powi(2);
    let mut fit = fit::Fit::default();
    for _ in 0..3 {
        let tamed = without_outliers(&values, OUTLIER * scatter);
        fit = fit::best(&tamed, penalty * scatter * scatter);
        let squares = tamed.iter().zip(&fit.values).map(|(value, fitted)| (value - fitted).powi(2)).sum();
        scatter = deviation(squares, (count - 1.0 - 2.0 * fit.starts.len() as f64).max(0.0));
    }
    (fit, scatter)
}

/// A median of five keeps the edge of any level that lasts for three points.
fn without_outliers(values: &[f64], reach: f64) -> Vec<f64> {
    let tame = |(at, value): (usize, &f64)| {
        let start = at.saturating_sub(2).min(values.len().saturating_sub(5));
        let usual = median(values[start..values.len().min(start + 5)].iter().copied());
        value.clamp(usual - reach, usual + reach)
    };
    values.iter().enumerate().map(tame).collect()
}
