//! Textbook pieces.

use statrs::distribution::{ContinuousCDF, StudentsT};

pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = values.into_iter().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

/// There must be a value.
pub(super) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// Of values with their weights, the least that has this share of the weight at or below it.
pub(crate) fn weighted_quantile(values: impl IntoIterator<Item = (f64, f64)>, share: f64) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * values.iter().map(|(_, weight)| weight).sum::<f64>() * (1.0 - 1e-9);
    let reaches = |(_, weight): &(f64, f64)| {
        left -= weight;
        left <= 0.0
    };
    values.into_iter().find(reaches).map(|(value, _)| value)
}

/// Student's t, two-sided.
pub(super) fn p_value(t: f64, freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| !t.is_nan()).map_or(1.0, |it| 2.0 * it.sf(t.abs()))
}

/// The t that has this p-value.
pub(super) fn critical_t(p_value: f64, freedom: f64) -> f64 {
    let distribution = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| p_value > 0.0 && p_value <= 1.0);
    distribution.map_or(f64::INFINITY, |it| -it.inverse_cdf(p_value / 2.0))
}

/// The p-value of a Mann-Whitney U test on samples of these sizes that do not overlap, by the normal
/// approximation. With no assumption about their distribution, so few values can show no more.
pub(super) fn least_p_value(a: f64, b: f64) -> f64 {
    libm::erfc((a * b / 2.0 - 0.5) / (a * b / 6.0 * (a + b + 1.0)).sqrt()).min(1.0)
}

/// Benjamini and Hochberg's correction for many tests.
pub(super) fn corrected(p_values: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..p_values.len());
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut least) = (vec![1.0; p_values.len()], 1.0_f64);
    for (rank, &at) in order.iter().enumerate().rev() {
        least = least.min(p_values[at] * p_values.len() as f64 / (rank + 1) as f64);
        corrected[at] = least;
    }
    corrected
}

/// Noise for simulations, by Box and Muller's transform.
#[cfg(test)]
pub(super) fn normal(random: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_tables_and_with_working_by_hand() {
        assert!((critical_t(0.05, 3.0) - 3.182).abs() < 1e-3 && (p_value(-2.228, 10.0) - 0.05).abs() < 1e-4);
        assert_eq!(corrected(&[0.5, 0.125, 0.1875]), [0.5, 0.28125, 0.28125]);
        assert_eq!(weighted_quantile([(3.0, 1.0), (1.0, 1.0), (2.0, 8.0)], 0.1), Some(1.0));
        assert_eq!(weighted_quantile([(3.0, 1.0), (1.0, 1.0), (2.0, 8.0)], 0.95), Some(3.0));
        assert_eq!(median([10.0, 1.0, 3.0, 2.0]), 2.5);
    }
}
