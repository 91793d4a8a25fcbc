//! Real processes of one unchanged model.

use std::process::Command;

use serde_json::Value;

use crate::sandbox::{Sandbox, project};

/// Six draws catch a rule that is broken. `docs/compare.md` has the rates over 200.
#[test]
#[ignore = "needs the corpus, and Python"]
fn planted_changes_are_found_and_noise_is_not() {
    let output = Command::new("python")
        .arg(project("benches/verdict_rates.py"))
        .args([env!("CARGO_BIN_EXE_vaisql").into(), super::path("ort/repeats/steady")])
        .args(["--draws", "6"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let cases: Vec<Value> = serde_json::Deserializer::from_slice(&output.stdout).into_iter().flatten().collect();
    for (case, figure, range) in [
        ("unchanged, 1 a side", "exit 1", 0.0..=0.0),
        ("unchanged, 1 a side", "exit 0", 50.0..=100.0),
        ("unchanged, 3 a side", "exit 1", 0.0..=0.0),
        ("unchanged, 3 a side", "interval covers 0", 80.0..=100.0),
        ("a layer 30% slower, 1 a side", "exit 1, that layer alone", 80.0..=100.0),
        ("all 25% slower, 5 a side", "exit 1", 80.0..=100.0),
        ("history, unchanged", "other steps", 0.0..=1.0),
        ("history, a layer doubled", "at that run, named", 100.0..=100.0),
        ("history, all 25% slower", "found", 80.0..=100.0),
    ] {
        let found = cases.iter().find(|it| it["case"] == case).and_then(|it| it[figure].as_f64());
        assert!(found.is_some_and(|rate| range.contains(&rate)), "{case}, {figure}: {found:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_rising_load_is_blamed_on_no_layer() {
    let sandbox = Sandbox::new();
    for build in ["c0", "c7", "c10"] {
        let captures = ["1", "2", "3"].map(|at| format!("%ort/repeats/rising-load/{build}/{at}")).join(" ");
        sandbox.ok(&format!("ingest {captures} --merge --run {build}"));
    }
    for runs in ["'c0', 'c7'", "'c0', 'c10'", "'c7', 'c10'", "'c10', 'c0'"] {
        sandbox.check(&format!("SELECT layer FROM compare({runs}) WHERE verdict IN ('slower', 'faster')"), "");
        sandbox.check(&format!("SELECT gate FROM compare_gate({runs}) WHERE outcome = 'fail'"), "");
    }
}
