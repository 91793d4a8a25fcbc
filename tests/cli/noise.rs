//! Verdicts on a host, where processes differ.

use crate::compare::check_gate;
use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::process;

const MOVED: &str = "SELECT layer, verdict FROM compare('a', 'b') WHERE verdict IN ('slower', 'faster') ORDER BY 1";

/// The runs `a` and `b`, with a capture for each factor of luck. `changed` is the candidate's layers.
fn with_sides(layers: &[f64], changed: &[f64], luck: [&[f64]; 2]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (seeds, run, layers, luck) in [(0.., "a", layers, luck[0]), (50.., "b", changed, luck[1])] {
        let capture = |(seed, luck): (u64, &f64)| {
            sandbox.write(&format!("p{seed}"), process(seed, &Vec::from_iter(layers.iter().map(|us| us * luck))));
            format!("p{seed}")
        };
        let captures = Vec::from_iter(seeds.zip(luck).map(capture)).join(" ");
        sandbox
            .ok(&format!("ingest {captures} --run {run} --format csv {}", if luck.len() > 1 { "--merge" } else { "" }));
    }
    sandbox
}

fn twenty(factor: impl Fn(usize) -> f64) -> Vec<f64> {
    (0..20).map(|at| 500.0 * factor(at)).collect()
}

#[test]
fn a_shift_of_everything_is_too_noisy_for_one_process_a_side() {
    let layers = twenty(|_| 1.0);
    let sandbox = with_sides(&layers, &layers, [&[1.0], &[1.2]]);
    sandbox.check(MOVED, "");
    sandbox.check("SELECT verdict, change_low_pct < 0 FROM compare_total('a', 'b')", "too_noisy,true");
    check_gate(&sandbox, "a b", 2, &["noise between processes", "captures a side would settle it"]);
    check_gate(&sandbox, "b a", 0, &[]);
    let text = sandbox.ok("compare a b --format markdown");
    assert_contains(
        &text,
        &["slower, as when the machine is busy; no layer stands out", "20 moved only with the rest"],
    );
}

#[test]
fn a_layer_stands_out_from_the_shift() {
    let sandbox = with_sides(&twenty(|_| 1.0), &twenty(|at| if at == 7 { 1.3 } else { 1.0 }), [&[1.0], &[1.15]]);
    sandbox.check(MOVED, "n7,slower");
    sandbox.check(
        "SELECT shift_pct BETWEEN 11 AND 19, own_change_pct BETWEEN 24 AND 38 FROM compare('a', 'b') WHERE layer = 'n7'",
        "true,true",
    );
    check_gate(&sandbox, "a b", 1, &["n7 is slower"]);
}

#[test]
fn several_captures_a_side_settle_a_shift_unless_they_scatter() {
    let (layers, calm) = (twenty(|_| 1.0), [1.0, 1.04, 0.97, 1.02, 0.99]);
    let sandbox = with_sides(&layers, &twenty(|_| 1.25), [&calm, &calm]);
    sandbox.check(MOVED, "");
    sandbox.check("SELECT verdict, base_captures, base_samples FROM compare_total('a', 'b')", "slower,5,75");
    check_gate(&sandbox, "a b", 1, &["the inference is 2"]);
    check_gate(&with_sides(&layers, &layers, [&calm, &[1.0, 1.5, 1.25, 0.9, 1.6]]), "a b", 2, &["noise between"]);
}

#[test]
fn a_change_to_most_layers_never_passes_and_blames_no_other() {
    let (layers, most) = (twenty(|_| 1.0), twenty(|at| if at % 4 == 0 { 1.0 } else { 1.4 }));
    let sandbox = with_sides(&layers, &most, [&[1.0], &[1.0]]);
    sandbox.check("SELECT verdict, count(*) FROM compare('a', 'b') GROUP BY 1 ORDER BY 1", "same,5 | too_noisy,15");
    check_gate(&sandbox, "a b", 2, &[]);
    check_gate(&sandbox, "b a", 0, &[]);
    let luck = [1.0, 1.04, 0.97, 1.02];
    check_gate(&with_sides(&layers, &most, [&luck, &luck]), "a b", 1, &["the inference is"]);
}

#[test]
fn a_layer_of_three_that_makes_the_whole_slower_is_named() {
    let sandbox = with_sides(&[500.0, 300.0, 200.0], &[500.0, 480.0, 200.0], [&[1.05], &[1.0]]);
    sandbox.check(MOVED, "n1,slower");
    sandbox.check("SELECT verdict, explanation LIKE 'n1 made it%' FROM compare_total('a', 'b')", "slower,true");
}

#[test]
fn earlier_runs_of_a_calm_machine_sharpen_the_verdict_and_later_ones_do_not() {
    let (sandbox, names) = (Sandbox::new(), Vec::from_iter((0..10).map(|at| format!("e{at}"))));
    (0..).zip(&names).for_each(|(seed, name)| sandbox.write(name, process(seed, &twenty(|_| 1.0))));
    for (seed, name, factor) in [(20, "a", 1.0), (21, "b", 1.3), (22, "c", 1.3)] {
        sandbox.write(name, process(seed, &twenty(|_| factor)));
    }
    sandbox.ok(&format!("ingest a b {} c --model net --format csv", names.join(" ")));
    check_gate(&sandbox, "a b", 2, &["noise between"]);
    check_gate(&sandbox, "a c", 1, &["the inference is"]);
    // An earlier run that is damaged is passed over.
    sandbox.write("vaisql-data/inferences/e3.parquet", "broken");
    sandbox.check("SELECT captures FROM compare_noise('a', 'c')", "10");
}
