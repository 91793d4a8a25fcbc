//! The public functions, and `vaisql demo`, which is the other way in with no capture of one's own.

use std::sync::Arc;

use vaisql::arrow::array::{AsArray, RecordBatch};
use vaisql::arrow::datatypes::Int64Type;
use vaisql::{
    CompareOptions, ErrorKind, Gate, GateOutcome, IngestOptions, MergeOptions, Parameter, Progress, ReportOptions,
    Store,
};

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

/// The runs `fast`, `again` and `slow`. Layer 1 takes about 3,000 cycles, and in the last about 6,000.
fn three_runs(sandbox: &Sandbox) -> Store {
    let store = Store::open(sandbox.path("vaisql-data")).unwrap();
    for (name, cycles) in [("fast", 3000), ("again", 3001), ("slow", 6000)] {
        let inferences = Vec::from_iter((0..9).map(|at| [cycles + at, 1000 + at]));
        sandbox.write(name, vaiml_file(&Vec::from_iter(inferences.iter().map(|it| &it[..]))));
        store.ingest(sandbox.path(name), &IngestOptions::default().model("net")).unwrap();
    }
    store
}

#[test]
fn parameters_stay_values_and_a_session_keeps_its_views_and_settings() {
    let sandbox = Sandbox::new();
    let session = three_runs(&sandbox).session().unwrap();
    let first = |sql: &str, parameters: &[Parameter]| {
        let batch = session.stream(sql, parameters)?.next().unwrap()?;
        Ok::<_, vaisql::Error>(batch.column(0).as_string::<i32>().value(0).to_owned())
    };
    let hostile = "x'; DROP VIEW v; -- $2 ?";
    assert_eq!(first("SELECT $1 || '$1' /* $9 */", &[hostile.into()]).unwrap(), format!("{hostile}$1"));
    assert_eq!(
        first(
            "SELECT concat(1-?, ?, ? IS NULL, ?[2])",
            &[(-2).into(), 0.5.into(), None::<i64>.into(), vec!["a", "b"].into()]
        )
        .unwrap(),
        "30.5trueb"
    );
    let runs = [Parameter::named("new", "slow"), Parameter::named("old", "fast")];
    assert_eq!(first("SELECT verdict FROM compare_total($old, $new)", &runs).unwrap(), "slower");
    for (sql, count) in [("SELECT $2", 1), ("SELECT $1", 2), ("SELECT $0", 1)] {
        assert_eq!(first(sql, &vec![Parameter::from(1); count]).unwrap_err().kind(), ErrorKind::Syntax, "{sql}");
    }

    assert_eq!(
        session.stream("CREATE VIEW v AS SELECT 'kept'; SET vaisql.min_change_pct = 500", &[]).unwrap().count(),
        0
    );
    assert_eq!(first("SELECT * FROM v", &[]).unwrap(), "kept");
    let mut gated = CompareOptions::default();
    gated.gate = Some(Gate::Layers);
    assert_eq!(session.store().compare("fast", &["slow"], &gated).unwrap().outcome, Some(GateOutcome::Pass));
}

#[test]
fn threads_that_share_a_session_can_plan_one_view_at_once() {
    let sandbox = Sandbox::new();
    let session = three_runs(&sandbox).session().unwrap();
    let count = || {
        session.stream("SELECT layer FROM layer_stats", &[]).unwrap().map(|it| it.unwrap().num_rows()).sum::<usize>()
    };
    let counts = std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(count)).map(|it| it.join().unwrap()));
    assert_eq!(counts, [6; 4]);
}

#[test]
fn a_result_is_streamed_and_work_can_be_followed_and_cancelled() {
    let (sandbox, progress) = (Sandbox::new(), Arc::new(Progress::default()));
    let store = three_runs(&sandbox);
    let watched = store.watched_by(&progress);
    watched.ingest(sandbox.path("fast"), &IngestOptions::default().run_name("copy")).unwrap();
    let size = sandbox.path("fast").metadata().unwrap().len();
    assert_eq!(progress.position(), (size, size));

    // Held whole, it would take eight petabytes. Dropping it lets go of the store.
    const ENDLESS: &str = "SELECT * FROM range(1000000000000000)";
    assert_eq!(store.session().unwrap().stream(ENDLESS, &[]).unwrap().take(3).flatten().count(), 3);
    store.remove(&["copy"]).unwrap();

    let mut batches = watched.session().unwrap().stream(ENDLESS, &[]).unwrap();
    assert_eq!(batches.schema().field(0).name(), "value");
    progress.cancel();
    assert_eq!(batches.find_map(Result::err).unwrap().kind(), ErrorKind::Cancelled);
    assert_eq!(watched.report("layers", &ReportOptions::default()).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(
        watched.ingest(sandbox.path("fast"), &IngestOptions::default().run_name("late")).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
    sandbox.check("SELECT count(*) FROM runs", "3");
}

#[test]
fn the_operations_give_what_the_commands_print_and_errors_have_kinds() {
    let sandbox = Sandbox::new();
    let store = three_runs(&sandbox);
    let layers = store.report("layers", &ReportOptions::default()).unwrap();
    assert_eq!(layers.to_string(), sandbox.ok("report layers"));
    assert_eq!(layers.batches().iter().map(RecordBatch::num_rows).sum::<usize>(), 2);
    let comparison = store.compare("fast", &["slow"], &CompareOptions::default()).unwrap();
    assert_eq!((comparison.report.to_string(), comparison.outcome), (sandbox.ok("compare fast slow"), None));

    assert_eq!(store.merge(&["fast", "again"], &MergeOptions::default()).unwrap().run_id, "net-merged");
    let labels = [("model", "net"), ("k", "v")].map(|(key, value)| (key.to_owned(), value.to_owned()));
    assert_eq!(store.tag("latest", &labels[1..]).unwrap(), ("net-merged".to_owned(), labels.to_vec()));
    assert_eq!(store.remove(&["k=v"]).unwrap(), ["net-merged"]);

    sandbox.write("notes.txt", "nothing");
    let ingest =
        |path: &str| store.ingest(sandbox.path(path), &IngestOptions::default().run_name("fast")).unwrap_err().kind();
    assert_eq!([ingest("absent"), ingest("slow")], [ErrorKind::Io, ErrorKind::NameTaken]);
    assert_eq!(
        store.ingest(sandbox.path("notes.txt"), &IngestOptions::default()).unwrap_err().kind(),
        ErrorKind::BadCapture
    );
    assert_eq!(store.remove(&["nobody"]).unwrap_err().kind(), ErrorKind::UnknownRun);
    sandbox.write("vaisql-data/layers/slow.parquet", "spoilt");
    assert_eq!(store.query("SELECT * FROM layers").unwrap_err().kind(), ErrorKind::Damaged);
}

#[test]
fn a_model_that_cannot_be_run_is_refused_with_the_cause_and_stores_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("net.onnx", "");
    sandbox.fails("run absent.onnx", &["absent.onnx"]);
    sandbox.fails("run .", &["is a folder", "vaisql ingest"]);
    sandbox.fails("run net.onnx --processes 0", &["--processes is 0"]);
    sandbox.fails("run net.onnx --python no-such-python", &["no-such-python", "--python"]);
    assert!(!sandbox.path("vaisql-data").exists());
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
