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
