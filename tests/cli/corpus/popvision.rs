//! The one public Poplar profile. The answers are those of `vendors/SOURCES.md`.

use crate::sandbox::{Sandbox, assert_contains};

#[test]
#[ignore = "needs the corpus"]
fn the_profile_gives_its_target_memory_and_programs() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %vendors/popvision/sdk33-compile-only %vendors/popvision/summary-blur %vendors/popvision/summary-halo --run ipu --strict");
    sandbox.check_notes("no_execution");
    sandbox.check(
        "SELECT value FROM run_properties WHERE key IN ('poplar.schema', 'poplar.tables', 'poplar.version', 'target.architecture') ORDER BY key",
        "3.8.0 | 67 | 3.3.0 (de1f8de2a7) | ipu2",
    );
    sandbox.check(
        "SELECT count(*), max(capacity_bytes), sum(used_bytes), sum(with_gaps_bytes), sum(always_live_bytes) FROM tile_memory",
        "1472,638976,3465355,25621116,2705487",
    );
    sandbox.check(
        "SELECT tile, used_bytes, with_gaps_bytes FROM tile_memory ORDER BY 3 DESC LIMIT 2",
        "0,8281,32804 | 5,4762,18092",
    );
    sandbox.check("SELECT count(DISTINCT compute_set), sum(vertices) FROM ipu_compute_sets", "27,2990");
    sandbox.check("SELECT count(*) FROM ipu_variables", "51880");
    sandbox.check(
        "SELECT category, sum(size_bytes) FROM tile_categories GROUP BY 1 ORDER BY 2 DESC LIMIT 3",
        "vertexCode,979192 | controlCode,772760 | variable,760016",
    );
    sandbox.check(
        "SELECT count(DISTINCT program), count(*) - count(parent_step), max(temporary_bytes), first_value(step ORDER BY temporary_bytes DESC) FROM ipu_programs",
        "111,1,759828,107",
    );
    // Two parts of the file tell of liveness, and must agree at every step.
    sandbox.check(
        "SELECT count(*), bool_and(temporary_bytes = live) FROM (
             SELECT step, temporary_bytes, coalesce(sum(size_bytes), 0) AS live
             FROM ipu_programs LEFT JOIN ipu_live_ranges ON from_step <= step AND step < to_step GROUP BY 1, 2)",
        "111,true",
    );
    sandbox.check("SELECT count(*) FROM ipu_executed_steps UNION ALL SELECT count(*) FROM findings", "0 | 0");
    assert_contains(&sandbox.ok("report tile_memory"), &["32.80 kB", ".text.poplar_start", "vertexCode"]);
    assert_contains(&sandbox.ok("report liveness"), &["107", "759.83 kB"]);
    sandbox.fails("ingest %vendors/popvision/lfs-pointer", &["profile.pop", "git lfs pull"]);
}
