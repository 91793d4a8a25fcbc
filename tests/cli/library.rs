//! The public functions, and `vaisql demo`, which is the other way in with no capture of one's own.

use vaisql::arrow::array::AsArray;
use vaisql::arrow::datatypes::Int64Type;
use vaisql::{IngestOptions, Store};

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::vaiml_file;

#[test]
fn a_store_ingests_and_answers_in_arrow_even_inside_another_runtime() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", vaiml_file(&[&[30, 12]]));
    sandbox.write("design/layer_names.csv", "id,name\n1,first\n2,second\n");
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        let store = Store::open(sandbox.path("store")).unwrap();
        let options = IngestOptions::default().design(sandbox.path("design")).model("net").tag("k", "v");
        for is_first in [true, false] {
            let runs = store.ingest(sandbox.path("a.json"), &options).unwrap();
            assert_eq!(Vec::from_iter(runs.iter().map(|run| (&*run.run_id, run.was_written))), [("a", is_first)]);
        }
        assert!(store.ingest(sandbox.path("a.json"), &options.clone().tag("a,b", "c")).is_err());
        let rows = store.query("SELECT sum(cycles) FROM layer_executions JOIN runs USING (run_id) WHERE model = 'net' AND layer <> 'id_1'").unwrap();
        assert_eq!(rows.column(0).as_primitive::<Int64Type>().values(), &[42]);
        let none = store.query("SELECT layer, ordinal FROM layers WHERE false").unwrap();
        assert_eq!((none.num_rows(), none.num_columns()), (0, 2));

        assert_eq!(store.query("SELECT * FROM layer_stat").unwrap_err().remedy(), Some("did you mean layer_stats?"));
        assert_contains(&store.ingest("absent.zip", &options).unwrap_err().to_string(), &["absent.zip"]);
        assert!(store.ingest(sandbox.path("a.json"), &options.run_name("../a")).is_err());
    });
}

#[test]
fn the_demonstration_loads_in_an_empty_folder_once_and_its_suggestions_work() {
    let sandbox = Sandbox::new();
    let text = sandbox.ok("demo");
    assert_contains(&text, &["synthetic"]);
    let commands = text.lines().filter_map(|line| line.trim().strip_prefix("vaisql ")?.split('#').next());
    let printed: String =
        commands.filter(|command| !command.starts_with("serve")).map(|command| sandbox.ok(command)).collect();
    assert_contains(&printed, &["L3-L2", "demo-candidate is slower than demo-baseline", "ddr_bound"]);
    sandbox.ok("demo");
    sandbox.check("SELECT count(*), bool_and(run_id LIKE 'demo-%') FROM runs", "10,true");
}
