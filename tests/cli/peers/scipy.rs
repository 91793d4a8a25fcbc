//! SciPy computes the same test of the whole inference.

use std::process::{Command, Stdio};

use crate::sandbox::{Sandbox, assert_close, project};
use crate::synthetic::session_with;

#[test]
#[ignore = "needs Python with SciPy"]
fn the_p_value_and_the_interval_agree_with_scipy() {
    for (seed, captures, factor) in [(1, [1, 1], 1.5), (2, [2, 5], 0.8), (3, [6, 6], 1.1)] {
        let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(seed));
        let sides = [(0, 1000.0), (1, 1000.0 * factor)].map(|(side, us): (usize, f64)| {
            let capture = |at: usize| {
                let luck = 1.0 + 0.2 * random.f64();
                let lengths = Vec::from_iter((0..21).map(|_| (us * luck * (1.0 + 0.1 * random.f64())) as i64));
                let calls = lengths.iter().map(|us| (String::new(), vec![("n".to_owned(), us - 1)]));
                sandbox.write(&format!("p{side}{at}"), session_with(calls));
                lengths[1..].to_vec()
            };
            let all = Vec::from_iter((0..captures[side]).map(capture));
            let names = Vec::from_iter((0..all.len()).map(|at| format!("p{side}{at}"))).join(" ");
            sandbox.ok(&format!("ingest {names} --run {side} {}", if all.len() > 1 { "--merge" } else { "" }));
            all
        });
        let ours = &sandbox.rows("SELECT * FROM compare_total('0', '1')")[0];

        let mut python = Command::new("python")
            .arg(project("tests/cli/peers/scipy_t_test.py"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("python is on the path");
        serde_json::to_writer(python.stdin.take().unwrap(), &sides).unwrap();
        let theirs: [f64; 3] = serde_json::from_slice(&python.wait_with_output().unwrap().stdout).unwrap();
        for (column, expected) in ["p_value", "change_low_pct", "change_high_pct"].into_iter().zip(theirs) {
            assert_close(&ours[column], expected, 1e-4 * expected.abs());
        }
    }
}
