//! What the pages say, read without a browser.

use crate::sandbox::{Sandbox, assert_contains};
use crate::server::{RUN_PAGES, Server};
use crate::synthetic::{process, session_of, vaiml_file};

/// Twelve inferences on the NPU, whose layers take about so many cycles.
fn timers(cycles: &[u64]) -> String {
    let inferences = Vec::from_iter((0..12).map(|at| Vec::from_iter(cycles.iter().map(|it| it + at))));
    vaiml_file(&Vec::from_iter(inferences.iter().map(Vec::as_slice)))
}

/// A night of February, whose first layer takes so long.
fn night(sandbox: &Sandbox, model: &str, day: u64, first_us: f64) {
    let file = format!("{model}_2026-02-0{day}_03-00-00.json");
    sandbox.write(&file, process(day + 10 * model.len() as u64, &[first_us, 500.0, 400.0, 300.0, 200.0, 100.0]));
    sandbox.ok(&format!("ingest {file} --model {model} --run {model}{day}"));
}

#[test]
fn compare_leads_with_the_gate_and_with_the_layer_that_it_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", timers(&[vec![1_000_000; 20], vec![25_000]].concat()));
    sandbox.write("b.json", timers(&[vec![1_030_000; 20], vec![50_000]].concat()));
    sandbox.ok("ingest a.json b.json");
    let page = Server::start(sandbox, &[]).get("/compare?base=a&candidate=b");
    assert_contains(&page.panel("gate"), &["Failed", "id_21 is slower"]);
    let bars = page.panel("explaining_layers");
    assert!(bars.split("class=\"label\"").nth(1).unwrap().contains(">id_21<"));
    assert_eq!((bars.matches(" · under the threshold").count(), bars.contains("within noise")), (14, false));
}

#[test]
fn compare_history_the_gate_and_an_export_pick_one_base() {
    let sandbox = Sandbox::new();
    night(&sandbox, "net", 1, 600.0);
    night(&sandbox, "net", 3, 2400.0);
    night(&sandbox, "net", 2, 2400.0);
    sandbox.check("SELECT previous_run_id, verdict FROM history WHERE run_id = 'net2'", "net1,slower");
    assert_contains(&sandbox.ok("compare previous latest"), &["net2 is slower than net1"]);
    (1..=2).for_each(|day| night(&sandbox, "other", day, 100.0));
    assert_eq!(sandbox.run("compare previous net2 --fail-on-regression").status, 1);
    sandbox.ok("export html --run net2 --base previous --out sent.html");
    assert_contains(&sandbox.read("sent.html"), &["Against net1"]);

    let server = Server::start(sandbox, &[]);
    assert_contains(&server.get("/compare?run=net2").panel("verdict"), &["net2 is slower than net1"]);
    // Another model's candidate does not keep this base.
    let menus = server.get("/compare?base=net1&candidate=net2");
    assert_contains(menus.content(), &["\"compare?candidate=other2\"", "\"compare?base=net1&amp;candidate=net3\""]);
    let (runs, regression) = (server.get("/runs"), "compare?base=net1&amp;candidate=net2");
    assert!(runs.content().find("slower_models") < runs.content().find("id=\"runs\""));
    assert!(runs.panel("slower_models").contains(regression) && !runs.panel("slower_models").contains(">other<"));
    assert_contains(&runs.panel("latency_history"), &[regression]);
}

#[test]
fn every_outlier_of_thousands_of_inferences_is_marked() {
    let cycles = Vec::from_iter((0..6000).map(|at| [if at % 10 == 9 { 50_000 + at } else { 10_000 }]));
    let file = vaiml_file(&Vec::from_iter(cycles.iter().map(|it| &it[..])));
    let chart = Server::start(Sandbox::with_capture(&[("t.json", &file)]), &[]).get("/performance").panel("inferences");
    assert_eq!(chart.matches("status: outlier\"").count().max(chart.matches("status: outlier\n").count()), 600);
    assert!(chart.contains("inference=5999"));
}

#[test]
fn a_panel_needs_its_data_and_a_result_says_when_it_is_only_the_start() {
    let server = Server::start(Sandbox::with_capture(&[("t.json", &timers(&[500, 700]))]), &[]);
    assert!(!server.get("/insights").content().contains("id=\"work_by_operator\""));
    assert_contains(
        server.get("/insights").content(),
        &["id=\"time_by_operator\"", "Not shown, for lack of data: NPU work by operator"],
    );
    assert_contains(
        server.get("/sql?q=SELECT+*+FROM+range(1001)").content(),
        &["Sorting and searching here see only these"],
    );
    let plan = server.get("/sql?q=EXPLAIN+SELECT+*+FROM+runs+ORDER+BY+1").panel("result");
    assert!(plan.contains('\n') && !plan.contains("\\n"));
    let layer = server.get("/layer?layer=id_1");
    assert_contains(&(layer.panel("layer") + &layer.panel("neighbours")), &["<h2>id_1</h2>", "layer=id_2"]);
    assert_eq!(layer.panel("layer_spread").matches("<polygon").count(), 11);
}

#[test]
fn an_export_opens_on_a_page_for_someone_who_knows_no_code() {
    let sandbox = Server::of_the_demonstration(&[]);
    let (sandbox, arguments) = (&sandbox.sandbox, ["--title", "Night <b>", "--comment", "Hold the release."]);
    let line = [&["export", "html", "--out", "sent.html", "--base", "previous"], &arguments[..]].concat();
    assert_eq!(sandbox.run_with_input(&line, "").status, 0);
    let file = sandbox.read("sent.html");
    let first = file.split("<main").nth(1).unwrap();
    let rate = 1e6
        / sandbox.rows("SELECT candidate_us FROM compare_total('baseline', 'candidate')")[0]["candidate_us"]
            .as_f64()
            .unwrap();
    assert_contains(first, &["Night &lt;b&gt;", "Hold the release.", &format!(">{rate:.2}<"), "Worse: "]);
    assert_eq!(first.matches("<li>").count(), 3);
    for code in sandbox
        .rows("SELECT code FROM findings")
        .iter()
        .map(|row| row["code"].as_str().unwrap())
        .chain(["whatif", "SQL"])
    {
        assert!(!first.contains(code), "{code}");
    }
}

#[test]
fn each_vendor_s_sample_fills_the_hardware_page() {
    let sandbox = Sandbox::new();
    let samples =
        [("poplar", "The 20 fullest tiles"), ("vtune", "GPU kernels"), ("npu-json", "DPU"), ("openvino-csv", "kernel")];
    samples.iter().for_each(|(sample, _)| drop(sandbox.ok(&format!("ingest @fixtures/samples/{sample}"))));
    let server = Server::start(sandbox, &[]);
    for (sample, phrase) in samples {
        assert_contains(server.get(&format!("/hardware?run={sample}")).content(), &[phrase]);
        for page in RUN_PAGES {
            assert_eq!(server.get(&format!("/{page}?run={sample}")).status, 200, "{sample} {page}");
        }
    }
}

#[test]
fn no_page_of_another_tool_s_run_gives_advice_on_vitis_ai() {
    let samples = ["qnn-csv", "trtexec", "trtexec-log", "vaitrace-text", "vaitrace-csv", "openvino-csv", "poplar"];
    let (server, advice) = (
        Server::start(crate::samples::ingested(&samples), &[]),
        regex::Regex::new("ai_analyzer|vitisai_|XLNX_").unwrap(),
    );
    for (sample, page) in samples.into_iter().flat_map(|sample| RUN_PAGES.map(|page| (sample, page))) {
        let reply = server.get(&format!("/{page}?run={sample}"));
        assert_eq!((reply.status, advice.find(&reply.shown())), (200, None), "{sample} {page}");
    }
    assert_contains(server.get("/overview?run=vaitrace-text").content(), &["4.65 ms", "one call of each subgraph"]);
    assert_contains(server.get("/compare?base=qnn-csv&candidate=trtexec").content(), &["Blocks side by side", "/body"]);
}

#[test]
fn the_timeline_pairs_a_wrapped_buffer_s_inferences_with_the_host_s_from_the_newest() {
    let mut records = crate::synthetic::vaiml(&[&[111, 1], &[222, 1], &[333, 1], &[444, 1]]).split_off(5);
    records.rotate_right(5);
    let timers = crate::synthetic::timers(serde_json::json!({"buffer_size": 7 * 12}), &records);
    let sandbox = Sandbox::with_capture(&[("t.json", &timers), ("p.json", &session_of(&[("a", "npu", 5)]))]);
    let server = Server::start(sandbox, &[]);
    // The host ran twelve inferences, and the NPU's buffer kept the last three.
    let has_npu_row = |inference| {
        let page = server.get(&format!("/performance?inference={inference}")).body;
        page.split_once("class=\"timeline").unwrap().1.split_once("</section>").unwrap().0.contains("id_1")
    };
    assert_eq!([2, 10, 11].map(has_npu_row), [false, true, true]);
}

#[test]
fn the_page_to_send_leads_with_a_faster_whole_and_names_each_layer_in_full() {
    let sandbox = Sandbox::new();
    for (name, cycles) in [("a", [900_000, 100_000]), ("b", [400_000, 200_000])] {
        sandbox.write(&format!("{name}.json"), crate::synthetic::steady(12, &cycles));
    }
    sandbox.ok("ingest a.json b.json --frequency 1000");
    sandbox.ok("export html --run b --base a --out sent.html");
    let file = sandbox.read("sent.html");
    assert_contains(file.split("<main").nth(1).unwrap(), &["Faster on the whole, but ", ">-40.0%<", ">id_1</td>"]);
}
