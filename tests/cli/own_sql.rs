//! What users add in SQL, and what the engine gives them for it.

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{session_of, steady};

#[test]
fn own_views_and_reports_load_like_ours_and_a_broken_one_stops_nothing() {
    let sandbox = Sandbox::with_capture(&[("t", &steady(8, &[1000, 3000]))]);
    for (path, text) in [
        (
            "views/slow.sql",
            "\u{feff}-- Slow layers.\r\n--\r\n-- layer  Its name.\r\nSELECT run_id, layer FROM layer_stats WHERE mean_us > 2;\r\n",
        ),
        ("reports/mine.sql", "-- Mine.\nSELECT layer FROM slow WHERE run_id = $run"),
        ("views/typo.sql", "SELEC 1"),
        ("views/unknown.sql", "SELECT nothing FROM runs"),
        ("views/circle.sql", "SELECT * FROM circle"),
        ("views/layers.sql", "SELECT 1"),
        ("views/writes.sql", "COPY runs TO 'stolen.csv'"),
    ] {
        sandbox.write(&format!("vaisql-data/sql/{path}"), text);
    }
    let output = sandbox.run("report mine --format csv");
    assert_eq!((output.status, output.out.lines().collect()), (0, vec!["layer", "id_2"]), "{}", output.err);
    assert_contains(&output.err, &["typo.sql", "unknown.sql", "circle.sql", "layers.sql", "writes.sql"]);
    assert!(!sandbox.path("stolen.csv").exists());
    sandbox
        .check("SELECT description FROM descriptions WHERE name = 'slow' ORDER BY ordinal", "Slow layers. | Its name.");
    sandbox.check("SELECT count(*) FROM layers", "2");
}

#[test]
fn a_query_that_starts_with_from_has_every_column() {
    let sandbox = Sandbox::with_capture(&[("t", &steady(8, &[1000, 3000]))]);
    sandbox.check("FROM (FROM (SELECT mean_us > 2, layer FROM layer_stats)) ORDER BY 1 DESC LIMIT 1", "true,id_2");
}

#[test]
fn json_functions_reach_the_raw_arguments() {
    let sandbox = Sandbox::with_capture(&[(
        "p.json",
        &session_of(&[("a", "Relu", 5)]).replace(r#""op_name""#, r#""mine" : 7,"op_name""#),
    )]);
    sandbox.check("SELECT sum(json_get_int(args, 'mine')) FROM ort_events", "84");
    // The manual's example, on a convolution with 16 filters.
    sandbox.ok("ingest @fixtures/onnxruntime/convnet.json");
    sandbox.check(
        "SELECT DISTINCT json_get_int(output_type_shape, 0, 'float', 1) FROM ort_events WHERE layer = 'stem'",
        "16",
    );
}

#[test]
fn a_sort_spills_under_the_memory_limit_and_a_join_says_how_to_raise_it() {
    let run = |sql: &str| Sandbox::new().run_with_input(&["query", "--memory-limit", "64M", "--format", "csv"], sql);
    let sorted =
        run("EXPLAIN ANALYZE SELECT value, repeat('x', 200) || value AS wide FROM range(400000) ORDER BY -value");
    assert_eq!(sorted.status, 0, "{}", sorted.err);
    assert!(sorted.out.split("spill_count=").skip(1).any(|rest| !rest.starts_with('0')), "{}", sorted.out);

    let joined = run("SELECT count(*) FROM range(9000000) a JOIN range(9000000) b ON a.value = b.value");
    assert_eq!(joined.status, 2);
    assert_contains(&joined.err, &["--memory-limit"]);
}
