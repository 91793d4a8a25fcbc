//! Synthetic vaitrace files, after its source.

use crate::samples::{ingested, text};
use crate::sandbox::{Sandbox, assert_contains};

const WORK: &str = "SELECT layer, mean_us, macs, bytes FROM layer_work ORDER BY ordinal";

#[test]
fn cores_are_averaged_and_functions_are_no_layers() {
    let sandbox = ingested(&["vaitrace-text"]);
    sandbox.check(WORK, "body,3250.0,1000000000,2097152 | head,500.0,50000000,524288 | tail,250.0,,");
    sandbox.check("SELECT mean_us, layer_sum_us FROM run_summary", "4650.0,4000.0");
    // 1 GMAC in 2.5 ms at 80% is a peak of 500 GMAC/s.
    sandbox.check(
        "SELECT layer, roof_gmacs_per_s, round(of_roof_pct) FROM roofline ORDER BY 1",
        "body,500.0,62.0 | head,500.0,20.0",
    );
    assert_contains(&sandbox.ok("report dpu"), &["DPUCZDX8G_2", "resize@py"]);
    let pasted = text("vaitrace-text/console.txt").replace(' ', "\u{a0}").replace("DPU", "\x1b[1mDPU\x1b[0m");
    Sandbox::with_capture(&[("pasted", &pasted)]).check("SELECT layer_sum_us FROM run_summary", "4000.0");
    sandbox.ok("tag latest device=kv260");
    sandbox.check("SELECT DISTINCT round(roof_gmacs_per_s, 1) FROM roofline", "614.4");
}

#[test]
fn the_layout_of_each_release_gives_the_same_work() {
    for (header, row) in [
        (
            "DPU | Batch | SubGraph | Workload(GOP) | RunTime(ms) | Perf(GOP/s) | Mem(MB) | MB/s",
            "2.0 | 4.0 | 1500 | 3.0 | 768",
        ),
        (
            "DPU Id | Bat | SubGraph | WL | RT | Perf | LdWB | LdFM | StFM | AvgBw",
            "2.0 | 4.0 | 1500 | 2.0 | 1.0 | ~0 | 768",
        ),
        ("DPU Id | Bat | DPU SubGraph | WL | SW_RT | LdWB | LdFM | StFM | AvgBw", "2.0 | 4.0 | 1.0 | 1.0 | 1.0 | 750"),
    ] {
        let sandbox = Sandbox::with_capture(&[(
            "out",
            &format!("$ vaitrace\n====\n{header}\n--+--\nD_1 | 3 | net | {row}\n====\n"),
        )]);
        sandbox.check(WORK, "net,4000.0,3000000000,3145728");
        sandbox.check("SELECT is_peak_known FROM roofline", "false");
    }
}

#[test]
fn a_trace_has_samples_and_takes_its_work_from_the_summary() {
    let sandbox = ingested(&["vaitrace-csv"]);
    sandbox.check(WORK, "body,2700.0,1002000000,2097152 | head,600.0,50000000,524288");
    sandbox.check(
        "SELECT duration_ns, is_warmup FROM inferences ORDER BY inference",
        "4600000,true | 4600000,false | 4600000,false",
    );
    sandbox.check(
        "SELECT name, hardware_ns FROM dpu_times ORDER BY 1",
        "body,2500000 | head,500000 | \"scale<int, float>\",",
    );
    sandbox.check("SELECT avg(read_mb_per_s) FROM dpu_ddr_samples WHERE port = 'S3'", "800.0");
}

#[test]
fn the_csv_of_older_releases_has_no_hardware_time() {
    let header =
        "DPU Summary\nKernel Name,Number Of Runs,CU Full Name,Minimum Time (ms),Average Time (ms),Maximum Time (ms),";
    for rest in [
        "\nsubgraph_net,9,DPU_0,3.000,7.000,4.000,\n",
        "Workload(GOP),DPU Performance(GOP/s),Mem IO(MB),Mem Bandwidth(MB/s),\nsubgraph_net,9,D_1:batch-1,3.000,4.000,7.000,0.2,50,1,256,\n",
    ] {
        let sandbox = Sandbox::with_capture(&[("profile_summary.csv", &format!("Profile Summary\n{header}{rest}"))]);
        sandbox.check("SELECT software_ns, hardware_ns, efficiency_pct FROM dpu_times", "4000000,,");
    }
}

#[test]
fn the_json_names_its_peak_and_a_call_does_a_whole_batch() {
    let sandbox = ingested(&["vaitrace-json"]);
    sandbox.check("SELECT macs, bytes, round(of_roof_pct) FROM roofline", "12000000000,4000000,40.0");
}

#[test]
fn what_cannot_be_read_is_refused_in_vaitrace_s_terms() {
    let (sandbox, whole) = (Sandbox::new(), text("vaitrace-text/console.txt"));
    sandbox.write("run.xat", b"\x80\x04cos\nsystem\n");
    sandbox.fails("ingest run.xat", &["pickle", "--va"]);
    sandbox.write("cut.txt", &whole[..whole.find("| 500.000").unwrap() + 4]);
    sandbox.fails("ingest cut.txt", &["cut.txt", "cut off"]);
    sandbox.write("typo.txt", whole.replace("2.500", "2.5OO"));
    sandbox.fails("ingest typo.txt", &["typo.txt", "line 6"]);
}

#[test]
fn a_table_that_ends_early_is_no_whole_capture() {
    let whole = text("vaitrace-text/console.txt");
    Sandbox::with_capture(&[("cut.txt", &whole[..whole.find("DPUCZDX8G_2 | 1   | head").unwrap()])])
        .check_notes("file_cut_off");
}

#[test]
fn a_subgraph_may_run_twice_in_an_inference() {
    let call = |n: i32| {
        let (id, rest) = (2 * n + 1, format!("1,VART_RUNNER,{},7,1,1.0", 1 + i32::from(n % 3 == 2)));
        format!("{id},0,{n}.0,{rest}\n{},{id},{n}.5,{rest}\n", id + 1)
    };
    let trace = format!("Group_Start,DPU\nMAPPING\n1,body\n2,head\nEVENTS\n{}", String::from_iter((0..12).map(call)));
    Sandbox::with_capture(&[("t.csv", &trace)])
        .check("SELECT total_inferences, median_us FROM run_summary", "4,2500.0");
}
