//! A store of each released format version opens whole. The stores in `fixtures/stores` are never
//! written again; if this fails, the release needs a migration.

use std::fs::{self, File};

use crate::sandbox::{Sandbox, assert_contains, project};

#[test]
fn the_store_of_version_1_opens_whole_and_takes_changes() {
    let sandbox = Sandbox::new();
    zip::ZipArchive::new(File::open(project("fixtures/stores/version-1.zip")).unwrap())
        .unwrap()
        .extract(sandbox.path("vaisql-data"))
        .unwrap();
    sandbox.ok("check");

    // What DuckDB found in each column of each table: how many values, and the largest.
    let facts = fs::read_to_string(project("fixtures/stores/version-1.json")).unwrap();
    let facts: serde_json::Map<String, serde_json::Value> = serde_json::from_str(&facts).unwrap();
    let query = |(table, columns): (&String, &serde_json::Value)| {
        let fact = |column: &String| match column.ends_with("_at") {
            true => format!("[count({column})::TEXT, max({column})::BIGINT::TEXT] AS {column}"),
            false => format!(r#"[count("{column}")::TEXT, max("{column}")::TEXT] AS "{column}""#),
        };
        format!("SELECT {} FROM {table};", Vec::from_iter(columns.as_object().unwrap().keys().map(fact)).join(", "))
    };
    let found = sandbox.query(&facts.iter().map(query).collect::<String>(), "ndjson");
    assert_eq!(found.lines().count(), facts.len());
    for ((table, expected), found) in facts.iter().zip(found.lines()) {
        assert_eq!(&serde_json::from_str::<serde_json::Value>(found).unwrap(), expected, "{table}");
    }

    assert_contains(&sandbox.ok("report boundness --run passes"), &["stem_conv", "ifm"]);
    // It states no timeline's kind and no graph's extent, which the views then work out.
    sandbox.check(
        "SELECT DISTINCT kind, spans_inference FROM run_timelines WHERE timeline IN ('host', 'npu') ORDER BY 1",
        "host,true | npu,false",
    );
    sandbox.check("SELECT count(*) > 0, count(*) = count(extent) FROM run_graphs", "true,true");
    let version = || sandbox.read("vaisql-data/vaisql.json");
    assert_eq!(version().trim(), r#"{"format_version":1}"#, "reading changes nothing");
    // Fingerprints are stored too, and must still be recognised, so that a mended reader reaches the run.
    let labels =
        "SELECT r.run_id, model, ingested_at, tags, member_id FROM runs r LEFT JOIN run_tags t ON t.run_id = r.run_id
                  JOIN run_members m ON m.run_id = r.run_id ORDER BY 1, member_id";
    let before = sandbox.rows(labels);
    assert_contains(&sandbox.run("check").err, &["read_ch0"]);
    assert_contains(
        &sandbox.ok(
            "ingest @fixtures/demo/baseline/read_ch0.zip --design @fixtures/demo/baseline --frequency 1250 --tag a=b",
        ),
        &["Updated read_ch0"],
    );
    assert_eq!(sandbox.rows(labels), before);
    assert_eq!(version().trim(), r#"{"format_version":2}"#);
    assert!(!sandbox.run("check").err.contains("read_ch0"));
    for command in [
        "report summary --run samples",
        "tag samples a=b",
        "ingest @fixtures/samples/dpu",
        "rm passes",
        "runs",
        "check",
    ] {
        sandbox.ok(command);
    }
}
