//! The shell, as a script and in a terminal.

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::steady;

fn sandbox() -> Sandbox {
    Sandbox::with_capture(&[("t", &steady(8, &[1000, 3000]))])
}

#[test]
fn dot_commands_work_in_a_script() {
    let sandbox = sandbox();
    sandbox.write("slow one/t", steady(8, &[1000, 9000]));
    sandbox.write("count.sql", "SELECT count(*) AS runs\nFROM runs;\n");
    let script = ".ingest 'slow one' --run slow\n.compare capture slow\n\\d layer_stats\n.sql op_stats\n.report layers slow\n\
                  .output out.csv\n.read count.sql\n.output\n.mode csv\n.timer on\nSELECT 6 * 7 AS answer;\n\\q\nSELECT nonsense;\n";
    let output = sandbox.run_with_input(&["shell"], script);
    assert_eq!(output.status, 0, "{output:#?}");
    assert_contains(
        &output.out,
        &["slow is slower than capture", "median_us", "FROM layer_stats", "Layers of slow", "answer\n42"],
    );
    assert_contains(&output.err, &["Time: "]);
    assert_eq!(sandbox.read("out.csv").lines().collect::<Vec<_>>(), ["runs", "2"]);
}

#[test]
fn a_script_ends_with_its_first_error_or_failed_gate() {
    let sandbox = sandbox();
    sandbox.write("slow", steady(8, &[1000, 9000]));
    sandbox.write("loop.sql", ".read loop.sql");
    for (script, status, phrase) in [
        (".tabels", 2, "did you mean .tables?"),
        (".mode", 2, "write .mode FORMAT"),
        (".read loop.sql", 2, "reads itself"),
        (".ingest slow\n.compare capture slow --fail-on-regression", 1, "Gate failed"),
    ] {
        let output = sandbox.run_with_input(&["shell"], &format!("{script}\nSELECT 'went on';"));
        assert_eq!((output.status, output.out.contains("went on")), (status, false), "{output:#?}");
        assert_contains(&(output.err + &output.out), &[phrase]);
    }
}

#[test]
fn an_error_points_at_its_place() {
    let output = sandbox().run_with_input(&["query"], "SELECT 1,\n  medain_us FROM layer_stats");
    let lines: Vec<&str> = output.err.lines().collect();
    assert!(lines[1].contains("line 2"), "{}", output.err);
    assert_eq!(lines[2].find("^^^^^^^^^"), lines[1].find("medain_us"));
    assert_contains(&output.err, &["did you mean median_us?"]);
}

#[test]
fn completion_scripts_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_contains(&Sandbox::new().ok(&format!("completions {shell}")), &["ingest", "fail-on-regression"]);
    }
}

#[cfg(unix)]
#[test]
fn a_terminal_has_completion_continuation_interruption_and_history() -> Result<(), rexpect::error::Error> {
    let sandbox = sandbox();
    let start = || {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_vaisql"));
        command.args(["--format", "csv"]).current_dir(sandbox.path("")).env_remove("VAISQL_STORE");
        command.env("TERM", "xterm").env("NO_COLOR", "1").env("VAISQL_HISTORY", sandbox.path("history"));
        rexpect::session::spawn_command(command, Some(60_000))
    };
    let enter = |shell: &mut rexpect::session::PtySession, keys: &str, expected: &str| {
        shell.exp_string("vaisql> ")?;
        shell.send(keys)?;
        shell.flush()?;
        shell.exp_string(expected).map(drop)
    };
    let mut shell = start()?;
    enter(&mut shell, "SELECT sum(median_cy\t) + 0.5 FROM layer_sta\t;\r", "4009.5")?;
    enter(&mut shell, "SELECT 111 *\r111;\r", "...> ")?;
    shell.exp_string("12321")?;
    enter(&mut shell, "SELECT * FROM layer_stast;\r", "did you mean layer_stats?")?;

    enter(&mut shell, "SELECT 7 * 1111; SELECT sum(value % 7) FROM range(1000000000000000);\r", "7777")?;
    std::thread::sleep(std::time::Duration::from_millis(500));
    shell.send_control('c')?;
    shell.exp_string("cancelled")?;

    // The store's lock keeps the ingest from finishing.
    sandbox.write("stopped", steady(3, &[400]));
    let lock = std::fs::File::open(sandbox.path("vaisql-data/.lock")).unwrap();
    shell.exp_string("vaisql> ")?;
    lock.lock_shared().unwrap();
    shell.send(".ingest stopped\r")?;
    shell.flush()?;
    std::thread::sleep(std::time::Duration::from_millis(1000));
    shell.send_control('c')?;
    std::thread::sleep(std::time::Duration::from_millis(1000));
    drop(lock);
    shell.exp_string("cancelled")?;

    sandbox.write("later", steady(3, &[500]));
    sandbox.ok("ingest later");
    enter(&mut shell, "SELECT count(*) * 4321 FROM runs;\r", "8642")?;
    enter(&mut shell, "\\q\r", "\n")?;
    shell.exp_eof()?;

    // Ctrl-R finds a line of the last shell.
    enter(&mut start()?, "\x12111 *\r", "12321")
}

#[test]
fn a_script_can_use_one_run_save_a_view_and_turn_rows_on_their_side() {
    let sandbox = sandbox();
    sandbox.write("slow/t", steady(8, &[1000, 9000]));
    let script = ".ingest slow\n.mode csv\nCREATE VIEW mine AS SELECT 7 AS seven;\n.use cap\nSELECT DISTINCT run_id FROM layer_stats;\n.save seen\n\
                  .report layers\n.use\nSELECT count(*) * seven AS n FROM seen, mine GROUP BY seven;\n.sql mine\n.describe layers\n.tables bound\n\
                  .mode line\nSELECT 1 AS a, 'x' AS longer;\nexit\nSELECT nonsense;\n";
    let output = sandbox.run_with_input(&["shell"], script);
    assert_eq!(output.status, 0, "{output:#?}");
    assert_contains(
        &output.out,
        &[
            "run_id\ncapture\nrun_id,timeline",
            "\ncapture,npu,",
            "n\n14\n",
            "SELECT 7 AS seven",
            "macs,Int64,",
            "layer_boundness,view",
            "     a = 1\nlonger = x\n",
        ],
    );
    assert!(!output.out.contains("run_summary,view"));
    sandbox.check("SELECT count(*) FROM seen", "2");
    assert_contains(&sandbox.run_with_input(&["shell"], "SELECT 1;\n.save seen\n").err, &["is taken"]);
}

#[test]
fn sql_reads_the_user_s_own_files_and_its_mistakes_get_hints() {
    let sandbox = sandbox();
    sandbox.write("my goals.csv", "run_id;goal\ncapture;5\n");
    for table in ["'my goals.csv'", "read_csv('my goals.csv')"] {
        assert_eq!(
            sandbox
                .query(&format!("SELECT goal FROM runs JOIN {table} g USING (run_id) WHERE run_id = 'capture'"), "csv"),
            "goal\n5\n"
        );
    }
    assert_eq!(sandbox.query("SELECT count(*) AS n FROM 'vaisql-data/layers/capture.parquet'", "csv"), "n\n2\n");
    sandbox.check(
        "SELECT count(*) FROM layer_stats JOIN layers USING (run_id, layer) WHERE run_id = 'capture' AND layer <> ''",
        "2",
    );
    for (sql, hint) in [
        ("FROM 'none.csv'", "no file none.csv"),
        ("SELECT * FROM layers WHERE run_id = 'latest'", ".use latest"),
        ("SELECT regexp_extract('a', 'a')", "regexp_match"),
        ("SELECT quantile(1, 0.5)", "percentile_cont"),
        ("FROM boundness", "did you mean layer_boundness?"),
        ("DELETE FROM runs", "vaisql rm"),
        ("DELETE FROM layer_executions", "vaisql rm"),
    ] {
        assert_contains(&sandbox.run_with_input(&["query"], sql).err, &[hint]);
    }
}

#[test]
fn a_narrow_terminal_keeps_the_verdict_and_any_result_can_be_a_workbook() {
    let sandbox = sandbox();
    let narrow =
        sandbox.command(&["query", "FROM compare('capture', 'capture')"]).env("COLUMNS", "120").output().unwrap();
    assert_contains(String::from_utf8_lossy(&narrow.stdout).lines().next().unwrap(), &["change_pct", "verdict"]);
    for command in [&["report", "layers"][..], &["compare", "capture", "capture"], &["query", "FROM layers"]] {
        let bytes = sandbox.command(&[command, &["--format", "xlsx"]].concat()).output().unwrap().stdout;
        let mut workbook = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
        assert_contains(
            &std::io::read_to_string(workbook.by_name("xl/sharedStrings.xml").unwrap()).unwrap(),
            &["timeline", "npu"],
        );
    }
}
