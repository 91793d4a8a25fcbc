//! Captures that are long enough to be worked on in pieces.

use crate::generator::trace_encoder::{Interval, packets, segment, text};
use crate::sandbox::{Sandbox, project};
use crate::synthetic::{event, node, profile, session, timers};

const INFERENCES: i64 = 9000;

/// An inference every 100 µs: `first`, and then a loop whose body runs once more each time, up to four times.
fn long_profile(has_two_callers: bool) -> String {
    let (mut events, mut kernels) = (vec![session("session_initialization", 1, 0, 5)], Vec::new());
    for inference in 0..INFERENCES {
        let (start, trips, tid) =
            (10 + 100 * inference, 1 + inference % 4, if has_two_callers { 1 + inference % 2 } else { 1 });
        events.push(event(
            "Node",
            "first_kernel_time",
            tid,
            start + 2,
            5,
            &format!(r#""hundred" : "{}""#, inference / 100),
        ));
        // Only the fullest inference, which comes late, has this one.
        events.extend((inference == 8000).then(|| node("rare", tid, start + 9, 1)));
        events.extend((0..trips).map(|trip| node("body", tid, start + 22 + 10 * trip, 3)));
        events.push(node("loop", tid, start + 20, 50));
        events.push(node("last", tid, start + 75, 2));
        events.push(session("model_run", tid, start, if has_two_callers { 150 } else { 80 }));
        kernels.push(event("Api", "on_the_gpu", 0, start + 3, 1, ""));
    }
    events.push(event("Node", "first_kernel_time", 1, 100 * INFERENCES + 500, 5, ""));
    profile(&[events, kernels].concat())
}

#[test]
fn a_long_profile_is_whole_across_its_stretches_and_with_none() {
    for has_two_callers in [false, true] {
        let sandbox = Sandbox::with_capture(&[("p.json", &long_profile(has_two_callers))]);
        sandbox.check(
            "SELECT layer, parent_layer FROM layers ORDER BY ordinal",
            "first, | rare, | loop, | body,loop | last,",
        );
        sandbox.check("SELECT count(*), max(inference) FILTER (WHERE NOT is_complete) FROM inferences", "9001,9000");
        sandbox.check(
            "SELECT layer, count(*), sum(self_ns) / 1000, bool_and(start_ns / 100000 = inference OR inference = 9000)
             FROM layer_executions GROUP BY 1 ORDER BY 1",
            "body,22500,67500,true | first,9001,45005,true | last,9000,18000,true | loop,9000,382500,true | rare,1,1,true",
        );
        sandbox.check(
            "SELECT count(*), count(DISTINCT x.execution_id), max(x.execution_id), count(p.layer), bool_and(p.layer = 'loop' AND p.inference = x.inference)
             FROM layer_executions x
             JOIN ort_events e ON e.execution_id = x.execution_id AND e.layer = x.layer AND e.inference = x.inference AND e.ts_us * 1000 = x.start_ns
             LEFT JOIN layer_executions p ON p.execution_id = x.parent_id",
            "49502,49502,49501,22500,true",
        );
        sandbox.check(
            "SELECT count(args), bool_and(json_get_str(args, 'hundred')::INT = inference / 100) FROM ort_events",
            "9000,true",
        );
        // With two callers, each kernel but the first lies in two inferences.
        let placed = if has_two_callers { "1" } else { "9000" };
        sandbox.check("SELECT count(*) FROM ort_events WHERE cat = 'Api' AND inference = ts_us / 100", placed);

        // What the engine streams is what the view's own SQL gives.
        let written = std::fs::read_to_string(project("sql/views/execution_sums.sql")).unwrap();
        let totals = |rows: &str| sandbox.rows(&format!("SELECT * FROM ({rows}\n) ORDER BY inference, layer"));
        assert!(totals("SELECT * FROM execution_sums") == totals(&written));
    }
}

#[test]
fn a_dense_trace_is_whole_in_one_stream_and_in_several() {
    // Core `c` stalls for `1 + c` cycles in every ten. Two layers take half of the time each.
    let stalls =
        |col: u32| Vec::<Interval>::from_iter((0..60_000).map(|at| (0, 1 + 10 * at, 2 + 10 * at + u64::from(col))));
    let stream = |cols: &[u32]| {
        text(&packets(&Vec::from_iter(cols.iter().map(|&col| (col, 2, 0, segment(1000, &stalls(col), Some(600_000)))))))
    };
    for streams in [&[&[0, 1, 2, 3][..]][..], &[&[0, 2], &[1], &[3]]] {
        let sandbox = Sandbox::new();
        sandbox
            .write("c/record_timer_ts.json", timers(serde_json::json!({}), &[(0, 1001), (1, 301_001), (2, 601_001)]));
        streams.iter().zip(0..).for_each(|(cols, at)| sandbox.write(&format!("c/aie_trace_0_{at}.txt"), stream(cols)));
        sandbox.ok("ingest c --events core=GROUP_STALL");
        let by_core = "0,2,60000 | 1,2,120000 | 2,2,180000 | 3,2,240000";
        sandbox.check(
            "SELECT tile_col, count(DISTINCT layer), sum(cycles) FROM aie_events GROUP BY 1 ORDER BY 1",
            by_core,
        );
        for table in ["layer_counters", "counter_totals"] {
            let sql = format!(
                "SELECT tile_col, count(*), sum(cycles) FROM {table} WHERE counter = 'stall' GROUP BY 1 ORDER BY 1"
            );
            sandbox.check(&sql, by_core);
        }
    }
}
