//! Every page of every run.

use std::collections::HashSet;

use regex::Regex;

use crate::sandbox::{Sandbox, assert_contains};
use crate::server::{RUN_PAGES, Server};

/// The words of each vendor's advice, and the runs that may have them, by their paths or providers.
const VENDORS: [(&str, &str); 5] = [
    ("ai_analyzer|vitisai_config|XLNX_|Vitis AI|AMD|Ryzen", "timers|aie|ve2|vitis"),
    ("benchmark_app|OpenVINO|exec_graph", "openvino|vendors/generated"),
    ("trtexec|TensorRT", "tensorrt"),
    ("profiling_level|QNN", "qnn"),
    ("vaitrace", "vaitrace"),
];

#[test]
#[ignore = "needs the corpus"]
fn no_page_has_another_vendor_s_advice_or_two_equal_labels() {
    let (sandbox, mut faults) = (Sandbox::new(), Vec::new());
    for set in
        ["timers", "aie", "qnn", "tensorrt", "vaitrace", "ve2-synthetic", "vendors/*", "ort/providers", "ort/public"]
    {
        let captures = glob::glob(&format!("{}/*", super::path(set).display())).unwrap().flatten();
        // Some hold answers or notes, and no capture.
        captures.for_each(|path| drop(sandbox.store().ingest(path, &Default::default())));
    }
    sandbox.ok("ingest %ort/repeats/steady/p01.json.gz");
    let sql = "SELECT r.run_id, lower(concat(paths, string_agg(DISTINCT provider, ' '))) AS origin
               FROM runs r LEFT JOIN layers l ON l.run_id = r.run_id GROUP BY r.run_id, paths";
    let (runs, server) = (sandbox.rows(sql), Server::start(sandbox, &[]));
    assert!(runs.len() > 80);
    let advice = Regex::new(r#"(?s)<p class="(?:empty|help)">.*?</p>"#).unwrap();
    let label = Regex::new(r#"class="label"[^>]*>([^<]*)"#).unwrap();
    let vendors = VENDORS.map(|patterns| <[&str; 2]>::from(patterns).map(|it| Regex::new(it).unwrap()));
    for (run, page) in runs.iter().flat_map(|run| RUN_PAGES.map(|page| (run, page))) {
        let address = format!("/{page}?run={}", run["run_id"].as_str().unwrap());
        let reply = server.get(&address);
        assert_eq!(reply.status, 200, "{address}: {}", reply.content());
        let (shown, origin) = (reply.shown(), run["origin"].as_str().unwrap());
        for [words, _] in vendors.iter().filter(|[_, own]| !own.is_match(origin)) {
            let foreign = advice.find_iter(&shown).filter(|it| words.is_match(it.as_str()));
            faults.extend(foreign.map(|it| format!("{address}: {}", it.as_str())));
        }
        for chart in shown.split("<svg class=\"chart") {
            let mut seen = HashSet::new();
            let twins = label.captures_iter(chart).filter(|it| !seen.insert(it[1].to_owned()));
            faults.extend(twins.map(|it| format!("{address}: twice {}", &it[1])));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");

    // It fails if a view's key is no key for some tool's files.
    server.sandbox.ok("export sqlite --out all.db");

    let failed = server.get("/compare?base=py-2026.5.1-detailed&candidate=py-2026.5.1-npu-missing").shown();
    assert!(failed.contains("the benchmark failed") && !failed.contains("<svg"));
    let devices = server.get("/overview?run=py2024-console-cpu-gpu-npu");
    assert_contains(
        &devices.shown(),
        &["CPU, GPU.0, NPU.3720", "<h3>GPU.0", "<h3>NPU.3720", "compile model for GPU.0"],
    );
    assert_eq!(server.get("/insights?run=npu-resnet50").panel("fused_layers").matches("<tr>").count(), 1 + 74);
    assert!(server.get("/overview?run=yolov8n-wrapped-a").panel("slowest_layers").contains(">/model.0/conv/Conv<"));
}

#[test]
#[ignore = "needs the corpus"]
fn a_model_that_is_slow_throughout_stands_out_against_its_device() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %timers/yolov8m-clean --device strix");
    sandbox.check("SELECT code, impact_us > 150000 FROM findings WHERE rank = 1", "far_below_roof,true");
    sandbox.ok("ingest %timers/cache-mobilenet-2024");
    let summary = sandbox.run("report summary");
    assert!(!(summary.out + &summary.err).contains("VTune"));
    assert_contains(&sandbox.ok("report fallbacks"), &["No file of this run says why"]);
}
