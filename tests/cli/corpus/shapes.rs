//! Real profiles of a small encoder at several input lengths, which lie beside the corpus.

use crate::compare::check_gate;
use crate::sandbox::{Sandbox, assert_close};

#[test]
#[ignore = "needs the corpus"]
fn an_encoder_is_compared_merged_and_rated_within_each_length() {
    let sandbox = Sandbox::new();
    let runs = ["base", "long-3x", "short-traffic", "up", "down"].map(|run| format!("%../cases/tiny-encoder/{run}"));
    sandbox.ok(&format!("ingest {}", runs.join(" ")));
    sandbox.check(
        "SELECT shapes, round(change_pct) FROM compare_total('base', 'long-3x') WHERE verdict <> 'same'",
        r#""float[1,256,128]",200.0"#,
    );
    check_gate(&sandbox, "base long-3x", 1, &[]);
    sandbox.check("SELECT gate FROM compare_gate('short-traffic', 'base') WHERE outcome = 'fail'", "");
    sandbox.ok("merge up down --run both");
    let rates =
        sandbox.rows("SELECT gmacs_per_s FROM efficiency WHERE layer = '/ffn/down/MatMul' AND run_id <> 'long-3x'");
    assert_eq!(rates.len(), 5);
    rates.iter().for_each(|row| assert_close(&row["gmacs_per_s"], 97.0, 5.0));
}
