//! Every report on one run.

use serde_json::Value;

use crate::measure::{QUICK_ROUNDS, Target, in_turn};
use crate::tools::{self, duckdb, vaisql};

pub(crate) fn reports() {
    let given = std::env::var("VAISQL_BENCH_CAPTURE").map(|path| std::path::absolute(path).unwrap());
    let capture = given.map_or(tools::project_file("fixtures/onnxruntime/convnet.json"), |it| it.display().to_string());
    vaisql("store", &["ingest", &capture, "--model", "model"]).without(&["store"]).run();
    let time = |report: &Value| {
        let name = report["report"].as_str().unwrap().to_owned();
        let again = vaisql("store", &["report", &name]);
        let first = again.clone().afresh("store");
        assert_eq!(first.output(), again.output(), "{name}");
        let [first, again, theirs] = in_turn(QUICK_ROUNDS, [&first, &again, &duckdb("SELECT 1")]);
        ([[again, theirs], [first, theirs]], name)
    };
    let mut all: Vec<_> = vaisql("store", &["report", "--format", "json"]).rows().iter().map(time).collect();
    let target = Target::within(1.5, "DuckDB's `SELECT 1`");
    for (case, when) in ["", ", the first time"].iter().enumerate() {
        all.sort_by(|(a, _), (b, _)| b[case][0].seconds.total_cmp(&a[case][0].seconds));
        let over = all.iter().filter(|(costs, _)| !target.is_met(costs[case])).count();
        let (slowest, middle) = (&all[0], &all[all.len() / 2]);
        target.print(
            &format!("The slowest report, `{}`{when}; {over} of {} miss", slowest.1, all.len()),
            slowest.0[case],
        );
        target.print(&format!("The median report, `{}`{when}", middle.1), middle.0[case]);
    }
}
