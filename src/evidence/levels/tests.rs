//! Simulated histories.

use super::{Movement, Point, movements};
use crate::evidence::statistics::normal;

/// The share of 200 histories of forty runs whose movements are as wanted. One process in twenty is far slower.
fn rate(truth: impl Fn(usize) -> f64, is_wanted: impl Fn(&[usize], &[Movement]) -> bool) -> f64 {
    let draw = |seed: &u64| {
        let mut random = fastrand::Rng::with_seed(*seed);
        let mut noise = || 0.03 * normal(&mut random) + if random.u8(..20) == 0 { 0.3 } else { 0.0 };
        let found =
            movements(&Vec::from_iter((0..40).map(|at| Point { value: truth(at) + noise(), noise: 0.13 })), 0.05, 1.0);
        is_wanted(&Vec::from_iter((0..40).filter(|&at| found[at].is_step)), &found)
    };
    (0..200).filter(draw).count() as f64 / 200.0
}

#[test]
fn slow_processes_are_no_steps() {
    assert!(rate(|_| 7.0, |_, found| found.iter().all(|it| *it == Movement::default())) >= 0.95);
}

#[test]
fn a_step_is_found_at_its_run() {
    let is_near = |steps: &[usize], at: usize| steps.iter().any(|step| step.abs_diff(at) <= 1);
    assert!(rate(|at| if at >= 20 { 0.15 } else { 0.0 }, |steps, _| steps.len() == 1 && is_near(steps, 20)) >= 0.85);
    let bump = |at| if (12..22).contains(&at) { 0.25 } else { 0.0 };
    assert!(rate(bump, |steps, _| steps.len() == 2 && is_near(steps, 12) && is_near(steps, 22)) >= 0.85);
}

#[test]
fn a_creep_is_no_staircase() {
    let has_crept = |found: &[Movement]| found[39].creep.is_some_and(|creep| (creep - 0.39).abs() < 0.1);
    assert!(rate(|at| at as f64 / 100.0, |steps, found| steps.is_empty() && has_crept(found)) >= 0.9);
}

#[test]
fn a_sure_jump_shows_at_once_and_is_a_step_only_if_it_stays() {
    let shown = |values: &[f64]| {
        let found = movements(&Vec::from_iter(values.iter().map(|&value| Point { value, noise: 0.005 })), 0.05, 1.0);
        String::from_iter(found.iter().map(|it| {
            if it.is_step {
                's'
            } else if it.change.is_some() {
                'j'
            } else {
                '.'
            }
        }))
    };
    assert_eq!(shown(&[0.0, 0.1]), ".j");
    assert_eq!(shown(&[0.0, 0.1, 0.1]), ".s.");
    assert_eq!(shown(&[0.0, 0.0, 0.1, 0.0, 0.0]), "..jj.");
    assert_eq!(shown(&[0.0, 0.0, 0.04, 0.04, 0.04, 0.04]), "......");
    assert_eq!(shown(&[0.0, 0.01, 0.7, 0.2]), "..jj");
}
