//! Devices, the roofline and the what-if bounds, on synthetic captures whose figures are round.

use serde_json::json;

use crate::generator::onnx::*;
use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{session_of, timers, vaiml};

/// `wide` has 2^24 MACs and few bytes, and `thin` 2^20 MACs and as many bytes. `tiny` has hardly any of either.
fn on_an_npu(clock_mhz: i64) -> Sandbox {
    let sandbox = Sandbox::new();
    let product = |name: &str, rows: i64, side: i64| {
        let (x, w) = (format!("{name}_x"), format!("{name}_w"));
        [
            input(&x, &format!("{rows},{side}")),
            weight(&w, INT8, &[side, side]),
            node(&format!("MatMul {name} {x} {w} -> {name}_y")),
            output(&format!("{name}_y")),
        ]
        .concat()
    };
    sandbox.write("c/m.onnx", model(&[product("wide", 256, 256), product("thin", 1, 1024), product("tiny", 1, 8)]));
    sandbox
        .write("c/t.json", timers(json!({"clock_freq_MHz": clock_mhz}), &vaiml(&[&[16_384_u64, 65_536, 1000][..]; 3])));
    sandbox.write("c/layer_names.csv", "id,name,op_type\n1,wide,MatMul\n2,thin,MatMul\n3,tiny,MatMul\n");
    sandbox
}

const ROOFS: &str = "SELECT layer, estimated_bound, round(of_roof_pct) FROM roofline ORDER BY 1";

#[test]
fn the_roof_is_the_partition_s_and_needs_no_clock() {
    for clock_mhz in [1000, 1600] {
        let sandbox = on_an_npu(clock_mhz);
        sandbox.ok("ingest c --device Phoenix");
        // 4,096 MACs and 32 bytes a cycle. `wide` moves 36 bytes a cycle, so it evidently does not get them from memory.
        sandbox.check(ROOFS, "thin,memory,50.0 | tiny,overhead,0.0 | wide,compute,25.0");
        sandbox.check(
            "SELECT DISTINCT roof FROM roofline",
            r#""all 4 columns of phoenix, since the partition is not known""#,
        );
        sandbox.ok("tag c device=phoenix:2");
        sandbox.check(
            "SELECT bound, estimated_bound, of_roof_pct, roof FROM layer_boundness WHERE layer = 'wide'",
            "unknown,compute,50.0,2 columns of phoenix",
        );
    }
}

#[test]
fn with_no_peak_the_best_layer_is_the_roof_and_a_wrong_peak_is_found_out() {
    let sandbox = on_an_npu(1000);
    sandbox.ok("ingest c");
    sandbox.check(ROOFS, "thin,memory,45.0 | tiny,overhead,0.0 | wide,compute,100.0");
    assert_contains(&sandbox.ok("report roofline"), &["the best layer of this run, since no peak is known"]);
    sandbox.check("SELECT count(estimated_bound), count(of_roofline_pct) FROM efficiency", "0,0");
    sandbox.ok("ingest c --device b512");
    sandbox.check("SELECT layer FROM findings WHERE code = 'above_roof'", "wide");
}

#[test]
fn the_table_has_the_makers_peaks_and_the_user_s_own_rows() {
    let sandbox = on_an_npu(1000);
    sandbox.check(
        "SELECT name, round(peak_gmacs) FROM devices WHERE name IN ('phoenix', 'strix', 'vek385', 'kv260') ORDER BY 1",
        "kv260,614.0 | phoenix,4096.0 | strix,29491.0 | vek385,92160.0",
    );
    sandbox.fails("ingest c --device stirx", &["no device named stirx", "did you mean strix?"]);
    sandbox.fails("ingest c --device strix:9", &["from 1 to 8"]);
    let saved = [
        ("name,peak_gmacs,gb_per_s\nmine,2048,\n", 50),
        ("\u{feff}Our boards\r\n\r\nPeak GMACs;Name\r\n4096,0;Mine\r\n;\r\n", 25),
    ];
    for (text, share) in saved {
        sandbox.write("vaisql-data/devices.csv", text);
        sandbox.ok("ingest c --device mine");
        sandbox.check("SELECT of_roof_pct::INT FROM roofline WHERE layer = 'wide'", &share.to_string());
    }
    sandbox.write(
        "vaisql-data/devices.csv",
        "name,peak_gmacs,source\n\"it's $run\",1,\"'); --\n-- @include parts/sides\"\n",
    );
    sandbox.check("SELECT name FROM devices WHERE description = 'Your own'", "it's $run");
    for (text, cause) in [
        ("name;peak_gmacs\na;25,000", "not a plain"),
        ("name,peak_gmacs\na,25,000", "more cells"),
        ("name\na", "no header"),
    ] {
        sandbox.write("vaisql-data/devices.csv", text);
        assert_contains(&sandbox.run("report devices").err, &["devices.csv was left out", cause]);
    }
}

#[test]
fn each_change_is_bounded_and_findings_quote_it() {
    let nodes = [("a", "npu", 300), ("t", "Transpose", 200), ("s", "Softmax", 400), ("b", "npu", 100)];
    let sandbox = Sandbox::with_capture(&[("p.json", &session_of(&nodes))]);
    sandbox.check(
        "SELECT change, saved_us FROM whatif ORDER BY rank",
        "Join the 2 NPU subgraphs,700.0 | Move 1 Softmax node from the CPU to the NPU,400.0 \
         | Move 1 Transpose node from the CPU to the NPU,200.0 | Remove 1 Transpose layer,200.0",
    );
    assert_contains(&sandbox.ok("report whatif"), &["69.7%", "as much as the shortest takes (100.00 µs)"]);
    let advice = sandbox.rows("SELECT advice FROM findings WHERE code = 'cpu_nodes'");
    assert_contains(
        advice[0]["advice"].as_str().unwrap(),
        &["Softmax node from the CPU to the NPU: at most 400.00 µs (39.8%)"],
    );

    let sandbox = on_an_npu(1000);
    sandbox.ok("ingest c --device phoenix");
    // At 4,096 MACs a cycle, `wide` would take a quarter of its time.
    sandbox.check("SELECT saved_us FROM whatif WHERE layer = 'wide'", "12.288");
}

#[test]
fn a_stall_is_worth_the_share_of_the_time_that_it_takes() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/demo/baseline --merge --run all");
    // The generator stalls this layer's cores 58% of the time.
    sandbox.check(
        "SELECT round(100 * w.saved_us / s.mean_us) FROM whatif w JOIN layer_stats s ON s.run_id = w.run_id AND s.layer = w.layer WHERE w.run_id = 'all' AND w.rank = 1",
        "58.0",
    );
}
