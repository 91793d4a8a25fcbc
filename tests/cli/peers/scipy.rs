//! SciPy computes the same p-values.

use std::process::{Command, Stdio};

use crate::sandbox::{Sandbox, assert_close, project};
use crate::synthetic::vaiml_table;

#[test]
#[ignore = "needs Python with SciPy"]
fn p_values_and_their_correction_agree_with_scipy() {
    for (seed, sizes) in [(1, [30, 30]), (2, [4, 17]), (3, [200, 90])] {
        let mut random = fastrand::Rng::with_seed(seed);
        // Narrow ranges give many ties, and small shifts give p-values of every size.
        let mut layer = |at: u64| {
            let range = [2, 5, 40, 100_000][at as usize % 4];
            [0, 1].map(|side| {
                (0..sizes[side]).map(|_| 1000 + random.u64(..range) + side as u64 * at * range / 24).collect::<Vec<_>>()
            })
        };
        let mut layers: Vec<[Vec<u64>; 2]> = (0..24).map(&mut layer).collect();
        layers.push(layers[7].clone());

        let sandbox = Sandbox::new();
        for side in [0, 1] {
            let inference = |at: usize| layers.iter().map(|layer| layer[side][at]).collect();
            sandbox.write(&format!("{side}.json"), vaiml_table([0].into_iter().chain(0..sizes[side]).map(inference)));
        }
        sandbox.ok("ingest 0.json 1.json");
        let ours = sandbox.rows("SELECT raw_p_value, p_value FROM compare('0', '1') ORDER BY substr(layer, 4)::INT");

        let script = project("tests/cli/peers/scipy_p_values.py");
        let mut python = Command::new("python")
            .arg(script)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("python is on the path");
        serde_json::to_writer(python.stdin.take().unwrap(), &layers).unwrap();
        let theirs: Vec<[f64; 2]> = serde_json::from_slice(&python.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(ours.len(), theirs.len());
        for (ours, [raw, corrected]) in ours.iter().zip(theirs) {
            assert_close(&ours["raw_p_value"], raw, raw * 1e-9);
            assert_close(&ours["p_value"], corrected, corrected * 1e-9);
        }
    }
}
