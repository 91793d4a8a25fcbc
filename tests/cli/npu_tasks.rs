//! An Intel NPU's task traces, on a made-up one.

use crate::sandbox::Sandbox;

/// DMA runs from 0 to 3 µs, two DPU tasks from 2 to 6 and 4 to 7, and a Shave task from 9 to 10.
fn trace(layer: &str) -> String {
    let event = |name: &str, cat: &str, ts: u8, dur: u8| {
        format!(r#"{{"name":"{name}", "cat":"{cat}", "ph":"X", "ts":{ts}.000, "dur":{dur}.000, "pid":0, "tid":0}}"#)
    };
    let events = [
        event(&format!("{layer}?t_Conv/_cluster_0"), "DMA", 0, 3),
        event(&format!("{layer}?t_Conv/cluster_0"), "DPU", 2, 4),
        event(&format!("{layer}?t_Conv/cluster_0/variant_0"), "DPU", 2, 4),
        event("b?t_Add/cluster_1", "DPU", 4, 3),
        event("b?t_Add/tile_0/cluster_1", "SW", 9, 1),
        event(layer, "Layer", 0, 6),
        event("b", "Layer", 4, 6),
    ];
    format!("{{\"traceEvents\":[\n{}\n],\n\"displayTimeUnit\": \"ns\"\n}}\n", events.join(",\n"))
}

#[test]
fn no_level_is_counted_twice_and_overlaps_are_unions() {
    let sandbox = Sandbox::with_capture(&[("t.json", &trace("a?"))]);
    sandbox.check(
        "SELECT engine, tasks, task_us, busy_us, alone_us, with_dpu_us FROM npu_engines ORDER BY engine",
        "DMA,1,3.0,3.0,2.0,1.0 | DPU,2,7.0,5.0,4.0, | SW,1,1.0,1.0,1.0,0.0 | any,4,11.0,8.0,,",
    );
    sandbox.check("SELECT layer, median_us FROM layer_stats ORDER BY ordinal", "a?,6.0 | b,6.0");
    sandbox.check("SELECT part, mean_us FROM breakdown ORDER BY ordinal", "NPU layers,10.0 | unattributed,0.0");
    sandbox.check(
        "SELECT track, duration_us FROM trace_slices WHERE kind = 'layer' ORDER BY 1",
        "layers 0,6.0 | layers 1,6.0",
    );
    sandbox.check("SELECT count(*) FROM npu_tasks JOIN layers USING (layer)", "5");
}

#[test]
fn unescaped_names_are_taken_as_written() {
    let sandbox = Sandbox::with_capture(&[("t.json", &trace(r#"say "\q""#))]);
    sandbox.check_notes("names_repaired");
    assert_eq!(sandbox.rows("SELECT layer FROM layers WHERE ordinal = 0")[0]["layer"], r#"say "\q""#);
}
