//! VTune, on made-up files: delimiters, and the failures of which no real result is public.

use crate::sandbox::Sandbox;

const KERNELS: &str = "Computing Task,Computing Task:Total Time,EU Array:Active(%),\"GPU Memory Bandwidth, GB/sec:Read\"\n\
                                  \"f<a, b>\",3.0,10.0,1.0\ng,1.0,,\n\"f<a, b>\",1.0,50.0,5.0\n[Outside any task],0.0,1.0,0.5\n";

const SUMMARY: &str = "Elapsed Time: 2.000s\n\nNPU Device Load\nDevice  NPU DDR Data Transferred\n------  ------------------------\n\
                                  Boost                     1.5 MB\nCollection and Platform Info\n    Application Command Line: app\n";

#[test]
fn any_delimiter_gives_the_same_kernels() {
    let sandbox = Sandbox::new();
    for (name, delimiter) in [("comma", ","), ("tab", "\t"), ("semicolon", ";"), ("caret", "^"), ("bar", "|")] {
        let text = KERNELS.replace(", ", "~").replace(',', delimiter).replace('~', ", ");
        let text = if name == "comma" { text } else { text.replace('"', "") };
        sandbox.write(name, format!("war:Column filter is ON.\n{text}vtune: Executing actions 100 % done\n"));
    }
    sandbox.ok("ingest comma tab semicolon caret bar");
    // (3 × 10 + 50) / 4, and (3 × 1 + 5) / 4.
    sandbox.check(
        "SELECT kernel, share_pct, active_pct, memory_read_gb_per_s, count(*) FROM gpu_kernels GROUP BY 1, 2, 3, 4 ORDER BY 1",
        "\"f<a, b>\",80.0,20.0,2.0,5 | g,20.0,,,5",
    );
    sandbox.check(
        "SELECT DISTINCT timeline, basis, mean_us FROM layer_stats ORDER BY 3",
        "gpu,total,1000000.0 | gpu,total,4000000.0",
    );
    sandbox.check_notes("");
}

#[test]
fn a_row_whose_time_is_no_number_is_noted() {
    let sandbox = Sandbox::with_capture(&[("h.csv", "Function,CPU Time\nf,2.0\ng,#VALUE!\nh,1.0\n")]);
    sandbox.check("SELECT layer FROM layer_stats ORDER BY 1", "f | h");
    sandbox.check_notes("records_unreadable");
}

#[test]
fn a_csv_summary_s_table_keeps_its_rows() {
    let summary = "Hierarchy Level;Metric Name;Metric Value\n0;Elapsed Time;3.5\n0;Top Hotspots;\n0;Function;Module;CPU Time\n0;f;m.so;2.0\n0;g;m.so;0.5\n0;Threads;4\n";
    let sandbox = Sandbox::with_capture(&[("s.csv", summary)]);
    sandbox.check(
        "SELECT source, name, share_pct FROM hotspots ORDER BY name",
        "Top Hotspots,f,80.0 | Top Hotspots,g,20.0",
    );
    sandbox.check(
        "SELECT metric, value FROM vtune_metrics WHERE row_id IS NULL ORDER BY 1",
        "Elapsed Time,3.5 | Threads,4.0",
    );
}

#[test]
fn each_sign_of_missing_data_is_a_finding() {
    let result = |analysis: &str| format!("<root><rdmgr><variables><at>{analysis}</at></variables></rdmgr></root>");
    let workload = |target: &str, program: &str| {
        format!(
            r#"<bag><pointer:workload><workload targetName="x" launch_app.app_to_launch="{program}"><contextValue id="targetType" value="{target}"/></workload></pointer:workload></bag>"#
        )
    };
    let log = |status: u8, message: &str| {
        format!(
            r#"<bag><message_entry_t int:status="{status}" msg="Broke"><message msg="{message}" int:severity="1"/></message_entry_t></bag>"#
        )
    };
    let no_kernels = "Elapsed Time: 1.000s\nHottest GPU Computing Tasks\nComputing Task  Total Time\n--------------  ----------\nCollection and Platform Info\n";
    let cases = [
        ("a", vec![result("gh"), workload("system", "")], "gpu_untraceable"),
        ("b", vec![result("go"), workload("launch", "/usr/bin/docker")], "gpu_untraceable"),
        ("c", vec![result("hs"), workload("system", "")], ""),
        ("d", vec![result("gh"), workload("attach", "/opt/dockerless")], ""),
        ("e", vec![result("npu"), workload("launch", "app")], ""),
        ("f", vec![SUMMARY.to_owned()], "npu_nothing_ran"),
        (
            "g",
            vec![result("npu"), "Elapsed Time: 1.000s\nCollection and Platform Info\n".to_owned()],
            "npu_nothing_ran",
        ),
        ("h", vec![no_kernels.to_owned()], "gpu_nothing_traced"),
        (
            "i",
            vec!["Computing Task,Computing Task:Total Time\n[Outside any task],0.0\n".to_owned()],
            "gpu_nothing_traced",
        ),
        (
            "j",
            vec!["vtune: Error: Cannot collect GPU hardware metrics due to a lack of permissions.\n".to_owned()],
            "gpu_no_permission",
        ),
        (
            "k",
            vec!["vtune: Error: Cannot collect GPU hardware metrics because libigdmd.so was not found.\n".to_owned()],
            "gpu_library_missing",
        ),
        ("l", vec![log(2, "Collection paused.")], "collection_paused"),
        ("m", vec![log(1, "Application execution time is too short.")], "collection_too_short"),
        ("n", vec![log(4, "x")], "collection_failed"),
    ];
    let sandbox = Sandbox::new();
    for (run, files, _) in &cases {
        files.iter().enumerate().for_each(|(at, text)| sandbox.write(&format!("{run}/{at}"), text));
    }
    sandbox.ok(&format!("ingest {}", cases.each_ref().map(|case| case.0).join(" ")));
    let expected = cases.iter().filter(|case| !case.2.is_empty()).map(|(run, _, code)| format!("{run},{code}"));
    sandbox.check("SELECT run_id, code FROM findings ORDER BY 1", &expected.collect::<Vec<_>>().join(" | "));
    assert!(sandbox.ok("report findings --run f").contains("OpenVINO release matches the NPU driver"));
    assert!(sandbox.ok("report findings --run j").contains("perf_stream_paranoid"));
}

#[test]
fn a_file_that_cannot_be_read_says_what_to_export() {
    let sandbox = Sandbox::new();
    for (name, content, remedy) in [
        ("trace.pvti", "SQLite format 3\0", "profile.pop"),
        ("graph.json", r#"{"target": {"bytesPerTile": 1}}"#, "profile.pop"),
        ("dicer.db", "SQLite format 3\0", "vtune -report summary"),
        ("profiling.out", "\x01\x02", "NPU_PRINT_PROFILING=JSON"),
    ] {
        sandbox.write(name, content);
        sandbox.fails(&format!("ingest {name}"), &[name, remedy]);
    }
}

#[test]
fn exports_go_with_the_result_whose_folder_they_are_in() {
    let sandbox = Sandbox::new();
    for (folder, seconds) in [("r000hs", 9), ("r001hs", 2)] {
        let result = format!("work/{folder}/{folder}.vtune");
        sandbox.write(&result, "<root><rdmgr><variables><at>hs</at></variables></rdmgr></root>");
        sandbox.write(&format!("work/{folder}/h.csv"), format!("Function,CPU Time\nf,{seconds}.0\n"));
        let written = std::time::SystemTime::now() - std::time::Duration::from_secs(seconds * 3600);
        std::fs::File::options().write(true).open(sandbox.path(&result)).unwrap().set_modified(written).unwrap();
    }
    sandbox.ok("ingest work");
    sandbox.ok("ingest work --run newest");
    sandbox.check(
        "SELECT run_id, mean_us FROM layer_stats ORDER BY 1",
        "newest,2000000.0 | r000hs,9000000.0 | r001hs,2000000.0",
    );
    let report = sandbox.ok("report layers");
    assert!(report.contains("total") && !report.contains("mean"), "{report}");
}

#[test]
fn a_report_is_grouped_by_its_first_column_unless_that_is_a_function_s_home() {
    for (header, grouped_by) in [
        ("Source File,Source Line,CPU Time", "Source File"),
        ("Module,CPU Time,Process", "Module"),
        ("Module,CPU Time,Function", "Function"),
        ("Thread,CPU Time,Function", "Thread"),
        ("CPU Time,Module,Process", "Module"),
    ] {
        Sandbox::with_capture(&[("h.csv", &format!("{header}\n1,2,3\n"))])
            .check("SELECT grouped_by FROM vtune_tables", grouped_by);
    }
}

#[test]
fn bandwidth_in_one_direction_is_shown() {
    assert!(Sandbox::with_capture(&[("k.csv", KERNELS)]).ok("report gpu").contains("Memory reads 2.0 GB/s."));
}

#[test]
fn digits_that_a_spreadsheet_grouped_keep_their_value() {
    for [time, count, other] in
        [["1,200.5", "2,047", "0.250"], ["1.200,5", "2.047", "0,250"], ["1 200,5", "2 047", "0,25"]]
    {
        let report = format!("Task Type;Task Time;Task Count\nf;{time};{count}\ng;{other};1\n");
        Sandbox::with_capture(&[("t.csv", &report)])
            .check("SELECT total_ns, calls FROM vtune_rows ORDER BY name", "1200500000000,2047 | 250000000,1");
    }
}

#[test]
fn a_row_of_totals_is_no_kernel_but_a_kernel_called_sum_is() {
    for (last_row, seconds) in [(",4.0", "4.0"), ("Total,9.0", "4.0"), ("sum,9.0", "13.0")] {
        let report = format!("Computing Task,Computing Task:Total Time\nf,3.0\ng,1.0\n{last_row}\n");
        Sandbox::with_capture(&[("r.csv", &report)]).check("SELECT sum(total_us) / 1e6 FROM gpu_kernels", seconds);
    }
}
