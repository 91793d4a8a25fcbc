//! `export vaiprofile`, `profile` and `collect`.

use std::fs::{self, File};
use std::io::Read;

use crate::generator::versal::{Form, Load, write_folder};
use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{small_profile, versal};

const REPORT: &str =
    "profile --generate-profile-report net net/read_ch0.zip net/read_ch1.zip net/write_ch0.zip net/write_ch1.zip";

fn with_design() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut capture =
        versal(Form::DtracePython, &[Load { ifm: 40, ddr_wait: [30, 0, 0, 0], ..Load::default() }, Load::default()]);
    capture.layers[1].name = "=1+1".to_owned();
    capture.write_passes(&sandbox.path("net"), 2);
    sandbox
}

fn listing(sandbox: &Sandbox, folder: &str) -> String {
    let names =
        fs::read_dir(sandbox.path(folder)).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    names.join(" ")
}

/// These columns of a CSV file, as `check` writes rows.
fn columns(sandbox: &Sandbox, path: &str, wanted: &[&str]) -> String {
    let mut reader = csv::Reader::from_path(sandbox.path(path)).unwrap();
    let header = reader.headers().unwrap().clone();
    let cells = |row: csv::StringRecord| {
        wanted
            .iter()
            .map(|name| &row[header.iter().position(|own| own == *name).unwrap()])
            .collect::<Vec<_>>()
            .join(",")
    };
    reader.records().map(|row| cells(row.unwrap())).collect::<Vec<_>>().join(" | ")
}

#[test]
fn four_archives_become_vaiprofile_s_five_files() {
    let sandbox = with_design();
    sandbox.ok(&format!("{REPORT} --run all --tag a=b"));
    let results = "net/analyze_multiple_runs/merged_results";
    assert_eq!(listing(&sandbox, "net/analyze_multiple_runs"), "0 1 2 3 merged_results");
    assert_eq!(
        listing(&sandbox, results),
        "model_performance_cause.csv model_performance_gist.csv model_performance_summary.csv net.csv net.xlsx"
    );
    assert_eq!(
        columns(&sandbox, &format!("{results}/model_performance_summary.csv"), &["cause", "layers"]),
        "ifm on L2-L1,0 | ifm on L3-L2,1 | weights on L2-L1,0 | weights on L3-L2,0 | compute,1"
    );
    assert_eq!(
        columns(&sandbox, &format!("{results}/model_performance_cause.csv"), &["layer", "bound"]),
        "l0,ifm | '=1+1,compute"
    );
    assert!(
        columns(&sandbox, &format!("{results}/net.csv"), &["scope", "unit"])
            .starts_with("layer, | microcontroller,0 | microcontroller,1 | column,0 | column,1 | layer,")
    );
    sandbox.check("SELECT round(read0_ddr_wait_pct, 1) FROM performance_detail WHERE run_id = 'all' AND layer = 'l0' ORDER BY scope, unit", "15.0 | 30.0 | 22.5 | \"\" | \"\"");
    sandbox.check("SELECT model, count(*), min(tags) FROM runs JOIN run_tags USING (run_id) GROUP BY 1", "net,5,a=b");

    let bandwidth = "SELECT round(sum(bytes)), round(sum(gb_per_s), 3) FROM ddr_bandwidth WHERE run_id = 'all' GROUP BY layer ORDER BY layer DESC";
    let exported = format!("{results}/model_performance_gist.csv");
    let rounded = |row: &str| {
        let (bytes, rate) = row.split_once(',').unwrap();
        format!("{:.0}.0,{:?}", bytes.parse::<f64>().unwrap(), (rate.parse::<f64>().unwrap() * 1e3).round() / 1e3)
    };
    let figures = columns(&sandbox, &exported, &["ddr_bytes", "ddr_gb_per_s"]);
    sandbox.check(bandwidth, &Vec::from_iter(figures.split(" | ").map(rounded)).join(" | "));

    let mut workbook = zip::ZipArchive::new(File::open(sandbox.path(&format!("{results}/net.xlsx"))).unwrap()).unwrap();
    let mut part = |name: &str| {
        let mut text = String::new();
        workbook.by_name(name).unwrap().read_to_string(&mut text).unwrap();
        text
    };
    assert_contains(&part("xl/sharedStrings.xml"), &["<t>=1+1</t>", "ddr_gb_per_s"]);
    assert_contains(&part("xl/charts/chart2.xml"), &["gist!"]);
    for sheet in (1..=4).map(|number| part(&format!("xl/worksheets/sheet{number}.xml"))) {
        assert!(sheet.contains("state=\"frozen\"") && sheet.contains("<autoFilter") && !sheet.contains("<f>"));
    }
}

#[test]
fn only_vaisql_s_own_unedited_files_are_replaced_without_force() {
    let sandbox = with_design();
    let summary = "net/analyze_multiple_runs/merged_results/model_performance_summary.csv";
    sandbox.write(summary, "AMD's own");
    sandbox.fails(REPORT, &["model_performance_summary.csv", "--force"]);
    assert!(sandbox.read(summary) == "AMD's own" && !sandbox.path("vaisql-data").exists());
    sandbox.ok(&format!("{REPORT} --force"));
    sandbox.ok(REPORT);

    sandbox.ok("export vaiprofile --out mine");
    assert_eq!(sandbox.read("mine/model_performance_summary.csv"), sandbox.read(summary));
    sandbox.write("mine/net.csv", "edited");
    sandbox.fails("export vaiprofile --out mine", &["net.csv"]);
}

#[test]
fn one_archive_gives_layer_statistics_at_the_chosen_clock() {
    let sandbox = with_design();
    sandbox.ok("profile net net/read_ch0.zip --frequency 1000 --model ../evil");
    let row = columns(&sandbox, "net/analyzed_data/layer_stats.csv", &["layer", "samples", "median_us"]);
    // 400,000 cycles, give or take half a percent.
    assert!(
        (398.0..=402.0)
            .contains(&row.strip_prefix("l0,2,").unwrap().split(' ').next().unwrap().parse::<f64>().unwrap()),
        "{row}"
    );
    sandbox.ok("export vaiprofile --out out");
    assert!(listing(&sandbox, "out").starts_with("evil.csv evil.xlsx"));
    sandbox.fails("profile net net/read_ch0.zip net/read_ch1.zip", &["--generate-profile-report"]);
}

#[test]
fn collect_packs_the_newest_execution_with_what_amd_s_collector_leaves_out() {
    let sandbox = Sandbox::new();
    write_folder(&sandbox.path("work"), &versal(Form::DtraceJson, &[Load { ifm: 40, ..Load::default() }]).files());
    sandbox.write("work/p_2026-09-01_10-00-01.json", small_profile("new", 1));
    sandbox.write("work/p_2026-08-01_10-00-01.json", small_profile("old", 1));
    sandbox.write("work/model.onnx", "weights");
    sandbox.write("work/vai_profile.zip", "someone else's");
    sandbox.fails("collect work", &["--force"]);
    sandbox.ok("collect work --force");
    sandbox.ok("collect work");
    sandbox.ok("ingest work/vai_profile.zip");
    sandbox.check(
        "SELECT format FROM source_files ORDER BY 1",
        "aie_dtrace_script | dtrace_dump_json | onnxruntime_profile | record_timer_ts",
    );
    sandbox.check("SELECT layer FROM layers ORDER BY 1", "id_1 | new");
    sandbox.check("SELECT bound FROM layer_boundness", "ifm");
    sandbox.fails("collect .", &["no profiling data"]);
}

#[test]
fn collect_keeps_every_pass_once() {
    let sandbox = Sandbox::new();
    for cycles in [1, 2, 3] {
        sandbox.write("work/record_timer_ts.json", crate::synthetic::vaiml_file(&[&[cycles]]));
        (0..2).for_each(|_| drop(sandbox.ok("collect work")));
    }
    assert!(!sandbox.path("work/vai_profile-3.zip").exists());
    sandbox.ok("ingest work/vai_profile-1.zip work/vai_profile-2.zip work/vai_profile.zip");
    sandbox.check("SELECT run_id, cycles FROM inferences ORDER BY 2", "vai_profile-1,1 | vai_profile-2,2 | work,3");
}

#[test]
fn a_model_named_like_another_file_of_the_export_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/demo/baseline --merge --model ../model_performance_gist");
    sandbox.ok("export vaiprofile --out out");
    let names = std::fs::read_dir(sandbox.path("out")).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(names.filter(|path| path.extension().is_some_and(|it| it == "csv")).count(), 4);
}

#[test]
fn a_report_of_fewer_archives_leaves_none_of_the_last_one_s_folders() {
    let sandbox = with_design();
    sandbox.ok(REPORT);
    sandbox.write("net/analyze_multiple_runs/3/notes.txt", "mine");
    sandbox.ok("profile net net/read_ch0.zip net/read_ch1.zip --generate-profile-report");
    assert_eq!(listing(&sandbox, "net/analyze_multiple_runs"), "0 1 3 merged_results");
    assert_eq!(listing(&sandbox, "net/analyze_multiple_runs/3"), "notes.txt");
}
