//! Simulated models, in which each process has its own luck and each layer strays from that.

use super::{Clock, Item, Value, estimate};
use crate::evidence::statistics::normal;

const HOST: Clock = Clock { counts_cycles: false, noise: 0.13 };
const DRAWS: u64 = 300;

/// The share of draws in which the layers found slower are as wanted. Each layer is its time, and the
/// factor by which the candidate changes it.
fn rate(layers: &[(f64, f64)], captures: usize, is_wanted: impl Fn(&[usize]) -> bool) -> f64 {
    let draw = |seed: &u64| {
        let (mut random, mut items) = (fastrand::Rng::with_seed(*seed), vec![Item::default(); layers.len()]);
        for (side, capture) in [0, 1].into_iter().flat_map(|side| (0..captures).map(move |capture| (side, capture))) {
            let luck = 0.06 * normal(&mut random);
            for (item, (us, factor)) in items.iter_mut().zip(layers) {
                let low_us = us * factor.powi(side as i32) * (luck + 0.02 * normal(&mut random)).exp();
                item.sides[side].push(Value { capture, samples: 29, low_us, median_us: 1.04 * low_us });
            }
        }
        let changes = estimate(&items, HOST, 0.05);
        let is_slower = |&at: &usize| changes[at].is_some_and(|it| it.p_value < 0.05 && it.tested > 0.05);
        is_wanted(&Vec::from_iter((0..layers.len()).filter(is_slower)))
    };
    (0..DRAWS).filter(draw).count() as f64 / DRAWS as f64
}

#[test]
fn a_model_of_three_layers_raises_no_alarm_and_shows_the_layer_that_changed() {
    for captures in [1, 3] {
        assert!(rate(&[(500.0, 1.0), (300.0, 1.0), (200.0, 1.0)], captures, <[_]>::is_empty) >= 0.98);
        assert!(rate(&[(500.0, 1.0), (300.0, 1.3), (200.0, 1.0)], captures, |found| found == [1]) >= 0.75);
        assert!(rate(&[(500.0, 1.5), (300.0, 1.0), (200.0, 1.0)], captures, |found| found == [0]) >= 0.95);
    }
}

#[test]
fn a_change_to_most_layers_is_not_blamed_on_the_others() {
    for factor in [0.6, 1.4] {
        let layers = Vec::from_iter((0..40).map(|at| (100.0 + at as f64, if at % 4 == 0 { 1.0 } else { factor })));
        for captures in [1, 5] {
            assert!(rate(&layers, captures, |found| found.iter().all(|at| at % 4 != 0 && factor > 1.0)) >= 0.99);
        }
    }
}

#[test]
fn a_layer_with_no_peers_is_judged_between_processes() {
    assert!(rate(&[(1000.0, 1.0), (1.0, 1.0)], 1, |found| !found.contains(&0)) >= 0.99);
    assert!(rate(&[(1000.0, 1.3)], 1, <[_]>::is_empty) >= 0.99);
    assert!(rate(&[(1000.0, 1.3)], 5, |found| found == [0]) >= 0.95);
}

#[test]
fn a_change_that_spares_the_fastest_inferences_takes_eight_captures_a_side() {
    let change = |captures: usize| {
        let side = |median_us| {
            Vec::from_iter((0..captures).map(|capture| Value { capture, samples: 29, low_us: 1000.0, median_us }))
        };
        estimate(&[Item { sides: [side(1020.0), side(2040.0)], ..Item::default() }], HOST, 0.05)[0].unwrap()
    };
    assert_eq!((change(5).p_value, change(5).captures_needed), (1.0, 8));
    assert!(change(8).p_value < 0.001 && (change(8).tested - 2_f64.ln()).abs() < 0.001);
}

#[test]
fn a_layer_whose_inferences_scatter_more_than_its_peers_needs_a_larger_change() {
    let p_value = |base_median_us: f64| {
        let value = |low_us, median_us| vec![Value { capture: 0, samples: 29, low_us, median_us }];
        let mut items = vec![Item { sides: [value(1000.0, 1020.0), value(1000.0, 1020.0)], ..Item::default() }; 20];
        items[0].sides = [value(1000.0, base_median_us), value(1300.0, 1326.0)];
        estimate(&items, HOST, 0.05)[0].unwrap().p_value
    };
    assert!(p_value(1020.0) < 0.001 && p_value(1200.0) > 0.05);
}
