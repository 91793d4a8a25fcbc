//! Real AI Engine traces.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{read, read_json};
use crate::sandbox::Sandbox;

/// Each set's trace, and the events that its slots held.
const SETS: [(&str, &str, &str); 7] = [
    ("mlir-aie-test1", "trace_test1.txt", "--events core=33,34,37,75,79,44,45,26"),
    (
        "mlir-aie-test2",
        "trace_test2.txt",
        "--events core=26,34,37,75,79,44,45,33 --events memory=93,21,20,22,58,41,45,48",
    ),
    ("npu2-vector-scalar", "trace.txt", "--events core=33,34,37,75,79,44,45,26"),
    ("npu2-matmul", "trace.txt", "--events core=75,79,83,33,34,23,26,37"),
    ("xdna-emu-add-one", "mode0_add_one_objfifo_r0.bin", ""),
    ("xdna-emu-mode1", "mode1_mixed_r0.bin", ""),
    ("xdna-emu-mode2", "mode2_mixed_r0.bin", ""),
];

/// Each interval, with its cycles counted from its own segment's start.
const INTERVALS: &str = "
    CREATE VIEW segments AS SELECT *, CASE module WHEN 'core' THEN 0 WHEN 'memory' THEN 1 ELSE 3 END AS packet_type FROM aie_segments;
    CREATE VIEW intervals AS
    SELECT s.* EXCLUDE (start_cycle, cycles), s.cycles AS length, slot, event, e.cycles, e.start_cycle - s.start_cycle AS begin
    FROM aie_events e JOIN segments s ON s.run_id = e.run_id AND s.tile_row = e.tile_row AND s.module = e.module AND s.segment = e.segment;";

fn ingest(sets: &[(&str, &str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sets.iter()
        .for_each(|(set, file, events)| drop(sandbox.ok(&format!("ingest %aie/{set}/{file} --run {set} {events}"))));
    sandbox
}

#[test]
#[ignore = "needs the corpus"]
fn every_row_of_the_answers_is_reproduced() {
    let sandbox = ingest(&SETS);
    let sql = format!(
        "{INTERVALS}
         SELECT run_id, tile_col, tile_row, packet_type, segment, 0 AS mode, start_timer, length, is_stopped::INT AS s, is_overrun::INT AS o,
                slot, event, count(*) AS n, sum(cycles) AS total, min(begin) AS b, max(begin + cycles) AS e
         FROM intervals GROUP BY 1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12
         UNION ALL
         SELECT s.run_id, s.tile_col, s.tile_row, packet_type, s.segment, 1, start_timer, s.cycles, is_stopped::INT, is_overrun::INT,
                slot, event, NULL AS n, sum(p.cycles), NULL AS b, NULL AS e
         FROM aie_pc_events p JOIN segments s ON s.run_id = p.run_id AND s.module = p.module AND s.segment = p.segment
         GROUP BY 1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12"
    );
    let without_event_id = |line: &str| {
        line.split(',').enumerate().filter(|(at, _)| *at != 11).map(|(_, cell)| cell).collect::<Vec<_>>().join(",")
    };
    let expected: BTreeSet<String> = read("aie/expected.csv").lines().skip(1).map(without_event_id).collect();
    assert_eq!(sandbox.query(&sql, "csv").lines().skip(1).map(str::to_owned).collect::<BTreeSet<_>>(), expected);
    sandbox.check(
        "SELECT run_id, code FROM ingest_notes WHERE code IN ('trace_mode_skipped', 'trace_overrun') ORDER BY 1",
        "xdna-emu-mode1,trace_overrun | xdna-emu-mode2,trace_mode_skipped",
    );
    sandbox.check(
        "SELECT woken_by, sum(cycles) FROM aie_events WHERE event = 'LOCK_STALL' AND run_id IN ('npu2-matmul', 'mlir-aie-test2') GROUP BY run_id, 1 ORDER BY run_id DESC, 1",
        "PORT_RUNNING_0,3800 | PORT_RUNNING_1,6451 | ,406 | PORT_RUNNING_0,1378 | ,10819",
    );
}

#[test]
#[ignore = "needs the corpus"]
fn every_published_edge_is_reproduced() {
    for (set, published) in
        SETS.iter().zip(["golden_json.txt", "golden_json.txt", "trace_vector_scalar_mul.json", "trace_mm.json"])
    {
        let events = read_json(&format!("aie/{}/{published}", set.0));
        let edges = events.as_array().unwrap().iter().filter(|event| event["ph"] != "M");
        let theirs: BTreeSet<String> = edges
            .map(|edge| format!("{},{},{},{}", edge["pid"], edge["tid"], edge["ph"].as_str().unwrap(), edge["ts"]))
            .collect();
        // The published files never close the intervals that are open at the last frame.
        let sql = format!(
            "{INTERVALS} SELECT packet_type, slot, 'B', begin FROM intervals UNION ALL
             (SELECT packet_type, slot, 'E', begin + cycles FROM intervals QUALIFY begin + cycles < max(begin + cycles) OVER (PARTITION BY module))"
        );
        let ours: BTreeSet<String> = ingest(&[*set]).query(&sql, "csv").lines().skip(1).map(str::to_owned).collect();
        assert_eq!(ours.symmetric_difference(&theirs).collect::<Vec<_>>(), Vec::<&String>::new(), "{}", set.0);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_emulator_s_durations_and_frames_are_reproduced() {
    let sandbox = ingest(&SETS[4..6]);
    // It publishes each tile's last interval one cycle short.
    let sql = format!(
        "{INTERVALS} SELECT concat_ws(',', packet_type, tile_row, tile_col) AS unit, slot::TEXT AS slot,
             cycles - (begin + cycles = max(begin + cycles) OVER (PARTITION BY module) AND cycles > 1)::INT AS cycles
         FROM intervals WHERE run_id = 'xdna-emu-add-one' ORDER BY 3"
    );
    let mut durations = BTreeMap::<String, BTreeMap<String, Vec<Value>>>::new();
    for row in sandbox.rows(&sql) {
        let [unit, slot] = ["unit", "slot"].map(|key| row[key].as_str().unwrap().to_owned());
        durations.entry(unit).or_default().entry(slot).or_default().push(row["cycles"].clone());
    }
    assert_eq!(json!(durations), read_json("aie/xdna-emu-add-one/mode0_add_one_objfifo_r0.perfetto_expected.json"));

    let mut frames: Vec<Value> = Vec::new();
    for frame in read_json("aie/xdna-emu-mode1/mode1_mixed_r0_core_expected.json").as_array().unwrap() {
        match (frame["count"].as_i64(), frames.last_mut()) {
            (Some(count), Some(last)) => last["cycles"] = json!(last["cycles"].as_i64().unwrap() + count),
            _ => frames.extend(frame.get("pc").map(|pc| json!({"mask": frame["event_bits"], "pc": pc, "cycles": 1}))),
        }
    }
    assert_eq!(sandbox.rows("SELECT sum(1 << slot) AS mask, pc, cycles FROM aie_pc_events GROUP BY segment, sequence, pc, cycles ORDER BY segment, sequence"), frames);
}
