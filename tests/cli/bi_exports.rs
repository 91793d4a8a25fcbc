//! `export parquet` and `export perfetto`.

use std::fs::File;

use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::{Value, json};

use crate::generator::versal::{Form, Load};
use crate::sandbox::Sandbox;
use crate::synthetic::{steady, vaiml_file, versal};

#[test]
fn every_view_is_exported_with_descriptions_for_one_run_or_all() {
    let sandbox = Sandbox::with_capture(&[("t", &steady(3, &[1000, 3000]))]);
    sandbox.write("other", steady(3, &[1, 2, 3]));
    sandbox.ok("ingest other");
    let open = |view: &str| {
        ParquetRecordBatchReaderBuilder::try_new(File::open(sandbox.path(&format!("bi/{view}.parquet"))).unwrap())
            .unwrap()
    };
    for (choice, layers) in [("", 5), ("--run other", 3)] {
        sandbox.ok(&format!("export parquet --out bi {choice}"));
        assert_eq!(open("layer_stats").metadata().file_metadata().num_rows(), layers);
    }
    for view in sandbox.rows("SELECT table_name FROM information_schema.tables WHERE table_type = 'VIEW' AND table_schema <> 'information_schema'") {
        for field in open(view["table_name"].as_str().unwrap()).schema().fields() {
            let kind = field.data_type().to_string();
            let is_portable = ["Utf8", "Int32", "Int64", "Float64", "Boolean"].contains(&kind.as_str()) || kind.starts_with("Timestamp");
            assert!(is_portable && field.metadata().contains_key("description"), "{view} {field:?}");
        }
    }
}

fn slices(sandbox: &Sandbox, category: &str) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&sandbox.read("trace.json")).unwrap();
    trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["cat"] == category).cloned().collect()
}

#[test]
fn a_trace_holds_the_chosen_inferences_in_microseconds() {
    let sandbox = Sandbox::with_capture(&[("t", &vaiml_file(&[&[1000, 900], &[2000, 500], &[1000, 1000]]))]);
    sandbox.ok("export perfetto --out trace.json --inferences 1");
    let layers: Vec<Value> =
        slices(&sandbox, "layer").iter().map(|it| json!([it["name"], it["ts"], it["dur"]])).collect();
    assert_eq!(layers, [json!(["id_1", 2.0, 2.0]), json!(["id_2", 4.0, 0.5])]);

    sandbox.fails("export perfetto --out trace.json --inferences 7-9", &["no such inferences"]);
    assert_eq!(slices(&sandbox, "inference").len(), 1);
    sandbox.write("mine.json", "{}");
    sandbox.fails("export parquet --out vaisql-data/runs --force", &["in a table of a store"]);
    sandbox.fails("export perfetto --out mine.json", &["mine.json", "--force"]);
    assert_eq!(sandbox.read("mine.json"), "{}");
}

#[test]
fn a_trace_has_the_events_of_each_tile() {
    let sandbox = Sandbox::new();
    versal(Form::Trace, &[Load { ifm: 40, ..Load::default() }]).write_passes(&sandbox.path("passes"), 2);
    sandbox.ok("ingest passes/read_ch0.zip");
    sandbox.ok("export perfetto --out trace.json --inferences 1-2");
    let events = slices(&sandbox, "event").len();
    assert!(events > 0);
    sandbox.check("SELECT count(*) FROM aie_events WHERE inference IN (1, 2)", &events.to_string());
}

#[test]
fn a_sqlite_export_has_each_view_with_its_types_and_keys_and_replaces_only_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("p_2026-03-04_05-06-07.json", crate::synthetic::session_of(&[("it's", "Relu", 500)]));
    sandbox.ok("ingest p_2026-03-04_05-06-07.json --run one");
    // Were a key no key for some tool's files, this would fail.
    sandbox.ok("ingest @fixtures/samples");
    sandbox.ok("ingest @fixtures/demo/baseline --merge");
    (0..2).for_each(|_| drop(sandbox.ok("export sqlite --out all.db")));
    let file = rusqlite::Connection::open(sandbox.path("all.db")).unwrap();
    let value = |sql: &str| {
        file.query_row(&format!("SELECT coalesce(({sql}), '') || ''"), [], |row| row.get::<_, String>(0)).unwrap()
    };
    assert_eq!(value("SELECT layer || median_us FROM layer_stats WHERE run_id = 'one'"), "it's500.0");
    assert_eq!(
        value("SELECT datetime(captured_at, '+1 day') FROM history WHERE run_id = 'one'"),
        "2026-03-05 05:06:07"
    );
    assert_eq!(
        value("SELECT group_concat(name) FROM pragma_table_info('layer_stats') WHERE pk"),
        "run_id,timeline,layer"
    );
    assert_eq!(
        value("SELECT group_concat(type) FROM pragma_table_info('history') WHERE name IN ('captured_at', 'is_step')"),
        "TIMESTAMP,BOOLEAN"
    );
    assert_eq!(value("SELECT count(*) FROM pragma_foreign_key_check"), "0");
    assert_eq!(value("SELECT count(*) FROM pragma_index_list('layer_stats')"), "2");
    sandbox.check("SELECT count(*) FROM trace_slices", &value("SELECT count(*) FROM trace_slices"));
    sandbox.write("mine.db", "mine");
    sandbox.fails("export sqlite --out mine.db", &["did not write it"]);
}

#[test]
fn the_dashboard_s_queries_run_here_and_in_sqlite_and_its_file_has_no_token() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/onnxruntime/convnet.json --model net");
    sandbox.ok("export sqlite --out all.db");
    sandbox.ok("export superset --out d.zip --url postgresql://me:secret@lab:5433/vaisql");
    let (file, mut zip) = (
        rusqlite::Connection::open(sandbox.path("all.db")).unwrap(),
        zip::ZipArchive::new(std::fs::File::open(sandbox.path("d.zip")).unwrap()).unwrap(),
    );
    let mut read = |name: &str| {
        serde_json::from_reader::<_, serde_json::Value>(zip.by_name(&format!("vaisql/{name}.yaml")).unwrap()).unwrap()
    };
    assert_eq!(read("databases/vaisql")["sqlalchemy_uri"], "postgresql://vaisql:XXXXXXXXXX@lab:5433/vaisql");
    for dataset in ["latency", "verdicts", "layers"].map(|name| read(&format!("datasets/vaisql/{name}"))) {
        let (sql, columns) = (dataset["sql"].as_str().unwrap(), dataset["columns"].as_array().unwrap());
        let mut query = file.prepare(sql).unwrap();
        assert_eq!(
            Vec::from_iter(query.column_names()),
            Vec::from_iter(columns.iter().map(|it| it["column_name"].as_str().unwrap()))
        );
        assert_eq!(query.query_map([], |_| Ok(())).unwrap().count(), sandbox.rows(sql).len().max(1));
    }
}
