//! Poplar profiles that are made up inside the real schema: a tile that does not fit, and executed steps.

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::zip;

const PROFILE: &str = "
    CREATE TABLE version_info(major, minor, point, is_unstable_format); INSERT INTO version_info VALUES (3, 8, 0, 0);
    CREATE TABLE target_info(bytes_per_tile, tiles_per_ipu, architecture); INSERT INTO target_info VALUES (1000, 2, 'ipu2');
    CREATE TABLE memory_by_tile(tile, total, total_including_gaps, always_live_bytes, not_always_live_max_bytes);
    INSERT INTO memory_by_tile VALUES (0, 900, 1000, 800, 100), (1, 990, 1200, 900, 90), (2, 10, 20, 10, 0);
    CREATE TABLE vars_string_table(id, string); INSERT INTO vars_string_table VALUES (0, '<b>w#');
    CREATE TABLE vars_info(name_base_id, name_prefix__vertex_field_, name_suffix, unlowered_var_id, category, size_bytes, tile, bitset);
    INSERT INTO vars_info VALUES (0, NULL, '1', NULL, 0, 700, 1, 5), (0, 3, '2', NULL, 0, 50, 1, 1), (0, NULL, '3', NULL, 0, 9999, 1, 0);
    CREATE TABLE steps(id, type, program, sync_type); INSERT INTO steps VALUES (0, 'Sync', 4, 'Internal'), (1, 'OnTileExecute', 5, NULL);
    CREATE TABLE steps_by_ipu(step_id, ipu, cycles, tile_balance); INSERT INTO steps_by_ipu VALUES (1, 0, 70, 0.5), (1, 1, 80, 1.0);";

pub(crate) fn write_profile(sandbox: &Sandbox, name: &str, changes: &str) {
    rusqlite::Connection::open(sandbox.path(name)).unwrap().execute_batch(&format!("{PROFILE}{changes}")).unwrap();
}

#[test]
fn a_tile_that_does_not_fit_is_a_finding_and_steps_are_only_copied() {
    let sandbox = Sandbox::new();
    write_profile(&sandbox, "p.pop", "");
    let before = std::fs::read(sandbox.path("p.pop")).unwrap();
    sandbox.write("packed.zip", zip(&[("inference/profile.pop", &before)]));
    sandbox.ok("ingest p.pop packed.zip");
    assert_eq!(std::fs::read(sandbox.path("p.pop")).unwrap(), before);
    sandbox.check(
        "SELECT tile, ipu, full_pct, count(*) FROM tile_memory GROUP BY 1, 2, 3 ORDER BY 1",
        "0,0,100.0,2 | 1,0,120.0,2 | 2,1,2.0,2",
    );
    assert_contains(
        &sandbox.ok("report findings --format json"),
        &[
            "tile_overflow",
            "Tile 1 needs 1,200 bytes and has 1,000 bytes; this holds for 1 tile.",
            "<b>w#1 (700 bytes), __vertexField_3<b>w#2 (50 bytes).",
        ],
    );
    sandbox.check(
        "SELECT ordinal, step_type, ipu, cycles, args LIKE '%tile_balance%' FROM ipu_executed_steps WHERE run_id = 'p' ORDER BY 1, 3",
        "0,Sync,,,false | 1,OnTileExecute,0,70,true | 1,OnTileExecute,1,80,true",
    );
    sandbox.check("SELECT count(*) FROM layer_stats", "0");
}

#[test]
fn a_database_that_would_compute_or_is_cut_is_refused() {
    let sandbox = Sandbox::new();
    let endless = "DROP TABLE version_info; CREATE VIEW version_info AS
                   WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i AS major, i AS minor, i AS point FROM n;";
    write_profile(&sandbox, "view.pop", endless);
    write_profile(&sandbox, "generated.pop", "CREATE TABLE graph_info(a, b AS (zeroblob(a)));");
    write_profile(&sandbox, "whole.pop", "");
    sandbox.write("cut.pop", &std::fs::read(sandbox.path("whole.pop")).unwrap()[..5000]);
    sandbox.write("old.pop", "{}");
    for (file, cause) in
        [("view", "no sound Poplar profile"), ("generated", "computed"), ("cut", "malformed"), ("old", "no SQLite database")]
    {
        sandbox.fails(&format!("ingest {file}.pop"), &[file, cause]);
    }
}
