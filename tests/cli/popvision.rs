//! Poplar profiles that are made up inside the real schema: a tile that does not fit, and executed steps.

use crate::sandbox::{Sandbox, assert_contains, project};
use crate::synthetic::zip;

/// A copy of the sample profile, with changes.
fn write_profile(sandbox: &Sandbox, name: &str, changes: &str) {
    sandbox.write(name, std::fs::read(project("fixtures/samples/poplar/profile.pop")).unwrap());
    rusqlite::Connection::open(sandbox.path(name)).unwrap().execute_batch(changes).unwrap();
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
    // The blobs hold 300 vertices, and 7 bytes sent from one tile and 2 from each of two more.
    sandbox.check("SELECT DISTINCT name, vertices FROM ipu_compute_sets", "add,300");
    sandbox.check(
        "SELECT depth, name, repeats, sent_bytes, temporary_bytes FROM ipu_programs WHERE run_id = 'p' ORDER BY step",
        "0,,4,,0 | 1,fetch,,11,100 | 1,add,,,0",
    );
    sandbox.check("SELECT count(*) FROM layer_stats", "0");
}

#[test]
fn a_database_that_would_compute_or_is_damaged_is_refused() {
    let sandbox = Sandbox::new();
    let endless = "DROP TABLE version_info; CREATE VIEW version_info AS
                   WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i AS major, i AS minor, i AS point FROM n;";
    write_profile(&sandbox, "view.pop", endless);
    write_profile(&sandbox, "generated.pop", "CREATE TABLE graph_info(a, b AS (zeroblob(a)));");
    write_profile(&sandbox, "whole.pop", "");
    sandbox.write("cut.pop", &std::fs::read(sandbox.path("whole.pop")).unwrap()[..5000]);
    write_profile(&sandbox, "name.pop", "CREATE TABLE graph_info(spoilt); INSERT INTO graph_info VALUES (1);");
    let mut bytes = std::fs::read(sandbox.path("name.pop")).unwrap();
    memchr::memmem::find_iter(&bytes.clone(), b"spoilt").for_each(|at| bytes[at] = 0xff);
    sandbox.write("name.pop", &bytes);
    sandbox.write("old.pop", "{}");
    for (file, cause) in [
        ("view", "no sound Poplar profile"),
        ("generated", "computed"),
        ("cut", "malformed"),
        ("name", "not valid text"),
        ("old", "no SQLite database"),
    ] {
        sandbox.fails(&format!("ingest {file}.pop"), &[file, cause]);
    }
}

#[test]
fn a_database_in_write_ahead_mode_is_read_and_nothing_is_left_beside_it() {
    let sandbox = Sandbox::new();
    write_profile(&sandbox, "report/profile.pop", "PRAGMA journal_mode = WAL;");
    sandbox.write("packed.zip", zip(&[("profile.pop", &std::fs::read(sandbox.path("report/profile.pop")).unwrap())]));
    sandbox.ok("ingest report packed.zip");
    sandbox.check("SELECT count(*) FROM ipu_tiles GROUP BY run_id", "3 | 3");
    assert_eq!(std::fs::read_dir(sandbox.path("report")).unwrap().count(), 1);
}
