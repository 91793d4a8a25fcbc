//! The compiler's files, and the views built on them.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::synthetic::{ep_report, session_of, steady, vaiml_file};

/// A quantised convolution on the NPU, a Softmax on the CPU, and a product on the NPU again.
fn split_model() -> String {
    let nodes: [(&str, &str, &str, &[&str]); 6] = [
        ("q", "QuantizeLinear", "VITIS_EP_CPU", &["image"]),
        ("dq", "DequantizeLinear", "NPU", &["q"]),
        ("w", "DequantizeLinear", "NPU", &["w8"]),
        ("conv", "Conv", "NPU", &["dq", "w", "VAIP_NOT_EXISTS"]),
        ("/soft_output_0", "Softmax", "CPU", &["conv"]),
        ("mm", "MatMul", "NPU", &["/soft_output_0", "m"]),
    ];
    let tensors = [
        ("image", 1, "-1,3,10,10"),
        ("q", 3, "-1,3,10,10"),
        ("dq", 1, "-1,3,10,10"),
        ("w8", 3, "5,3,1,1"),
        ("w", 1, "5,3,1,1"),
        ("conv", 1, "-1,5,10,10"),
        ("/soft_output_0", 1, "-1,5,10,10"),
        ("m", 1, "10,2"),
        ("mm", 1, "-1,5,10,2"),
    ];
    ep_report(&nodes, &tensors, 2)
}

#[test]
fn a_report_gives_work_traffic_edges_and_the_node_that_splits() {
    let names = "id,name,op_type\n1,conv_Duplicated#1,Conv2D\n2,conv_Duplicated#2,Conv2D\n3,mm,Gemm\n";
    let reasons = json!([{"node_name": "/soft", "reason": "axis 1 is not supported"}, {"name": "gone", "reason": "r"}, {"other": 1}]).to_string();
    let profile = session_of(&[("a", "npu", 30), ("/soft", "Softmax", 7), ("b", "npu", 20)]);
    let sandbox = Sandbox::with_capture(&[
        ("r", &split_model()),
        ("t", &steady(1, &[749, 1499, 99])),
        ("n", names),
        ("why", &reasons),
        ("p", &profile),
    ]);
    // 500 outputs of 3 channels, all in int8; then 100 outputs of 10 terms, in floats.
    sandbox.check(
        "SELECT node, macs, input_bytes, weight_bytes, output_bytes FROM graph_nodes WHERE macs > 0 ORDER BY ordinal",
        "conv,1500,300,15,500 | mm,1000,2000,80,400",
    );
    sandbox.check("SELECT count(*) FROM graph_edges", "5");
    sandbox
        .check("SELECT element_type, shape, size_bytes FROM tensors WHERE tensor = 'q'", "int8,\"[-1,3,10,10]\",300");
    sandbox.check(
        "SELECT node, splits_npu, mean_us, reason FROM fallbacks ORDER BY ordinal",
        "q,false,, | /soft_output_0,true,7.0,axis 1 is not supported",
    );
    sandbox.check(
        "SELECT npu_nodes, cpu_nodes, npu_subgraphs, macs, npu_macs_pct FROM partition_summary",
        "4,2,2,2500,100.0",
    );
    sandbox.check_notes("batch_assumed | entries_skipped | nodes_unmatched");

    // The convolution's halves have 750 MACs each, at just under 2 a byte; the product has 0.4 a byte.
    let efficiency =
        "SELECT macs, round(gmacs_per_s, 6), estimated_bound, round(of_roofline_pct) FROM efficiency ORDER BY layer";
    sandbox.check(efficiency, "750,1.0,, | 750,0.5,, | 1000,10.0,,");
    sandbox.check(
        &format!("SET vaisql.peak_gmacs = 50; SET vaisql.peak_gb_per_s = 49.6; {efficiency}"),
        "750,1.0,compute,2.0 | 750,0.5,compute,1.0 | 1000,10.0,memory,50.0",
    );
}

#[test]
fn a_vaiml_design_folder_is_a_run_by_itself() {
    let summary = "--------- Final Summary of VAIML Pass ----------\nModel: /home/me/net.onnx\nTarget Device: ve2\nNumber of operators in the model: 3\n\
                   Compiler Information:\n    Optimize Level: 2\nCompilation Information:\n    Total time: 81 s\nNumber of subgraphs offloaded by VAIML: 1\n";
    let buffers = json!({".meta": {"version": "1.3"}, "layers": {"0": {"layer_order": 0, "layer_object_name": ["l0"], "kernel_name": ["conv"], "wts_iter": 4,
        "ifm": [{"dtype": "bfloat16", "l1_ping": ["0x0", 8], "l1_pong": ["0x8", 8], "l2": [[0, 1, 0, 100], [1, 1, 0, 100]]}],
        "wts": {"dtype": "int8_t", "l3": {"w": {"size": 64}}}}}});
    let sandbox = Sandbox::with_capture(&[
        (
            "key/graph_partition_trace.csv",
            "Node, Type, Subgraph/CustomOp, Status\na,b,Conv,vaiml_par_0,ok\npad,Pad,,not supported, sorry\nfc,Gemm,vaiml_par_0,\n",
        ),
        ("key/gops.csv", "Node,OPs,Note\na,b,600,\npad,200\nfc,0,node has unknown shapes\n"),
        ("key/final-vaiml-pass-summary.txt", summary),
        ("key/vaiml_par_0/0/buffer_info.json", &buffers.to_string()),
    ]);
    sandbox.check(
        "SELECT node, device, macs, reason, splits_npu FROM graph_nodes ORDER BY ordinal",
        "\"a,b\",NPU,300,, | pad,CPU,,\"not supported, sorry\",false | fc,NPU,,,",
    );
    // The product's work is unknown, so the NPU's share is that of the nodes.
    sandbox.check("SELECT round(npu_share_pct), model FROM models", "67.0,net");
    sandbox.check(
        "SELECT key, value FROM run_properties ORDER BY key",
        "npu,vek385 | vaiml.optimize_level,2 | vaiml.target_device,ve2",
    );
    sandbox.check(
        "SELECT buffer, l1_bytes, l2_bytes, l3_bytes, transfers FROM layer_buffers ORDER BY 1",
        "ifm,32,400,, | wts,,,64,4",
    );
    sandbox.check_notes("no_timers");
}

#[test]
fn the_fused_graph_links_layers_and_gives_reasons() {
    let port =
        |direction: &str, operator: &str| json!({"direction": direction, "name": "t", "id": format!("t@{operator}")});
    let connection = json!({"from_port_id": "t@fused_0", "to_port_id": "t@pad"});
    let fused = json!({"flexml_graph_metadata": {"connections": [connection, connection], "blocks": [
        {"processor": "NPU", "operators": [{"name": "fused_0", "location": ["conv1"], "ports": [port("out", "fused_0")]}]},
        {"properties": [{"name": "x.Cpu_Because_Message", "value": "odd padding"}], "operators": [{"name": "pad", "location": ["pad1"], "ports": [port("in", "pad")]}]}]}});
    let placement = "Node, Type, Subgraph/CustomOp, Status\nconv1,Conv,vaiml_par_0,\npad1,Pad,,\n";
    let sandbox = Sandbox::with_capture(&[
        ("fused.viz.json", &fused.to_string()),
        ("p", placement),
        ("t", &vaiml_file(&[&[5]])),
        ("n", "id,name,op_type\n1,fused_0,Conv\n"),
    ]);
    sandbox.check("SELECT layer, node FROM layer_nodes", "fused_0,conv1");
    sandbox.check("SELECT node, reason FROM fallbacks", "pad1,odd padding");
    sandbox.check("SELECT from_layer, to_layer FROM layer_edges", "fused_0,pad");
}

#[test]
fn a_profile_alone_gives_partitioning_and_macs() {
    let sandbox = Sandbox::with_capture(&[(
        "p",
        &session_of(&[("q", "Cast", 1), ("a", "npu", 30), ("s", "Softmax", 7), ("b", "npu", 20)]),
    )]);
    sandbox.check(
        "SELECT device, sum(nodes), max(npu_subgraphs) FROM partitioning GROUP BY 1 ORDER BY 1",
        "CPU,2,2 | NPU,2,2",
    );
    sandbox.check("SELECT node, splits_npu, mean_us FROM fallbacks ORDER BY ordinal", "q,false,1.0 | s,true,7.0");
    sandbox.ok("ingest @fixtures/onnxruntime/convnet.json");
    // The script's filters are 16 x 3 x 3 x 3 and 32 x 16 x 3 x 3, on 64 x 64, and its matrix is 32 x 10.
    sandbox.check(
        "SELECT layer, macs FROM efficiency ORDER BY macs",
        &format!("head,320 | stem,{} | body,{}", 4096 * 432, 4096 * 4608),
    );
}

#[test]
fn the_breakdown_splits_the_npu_call_only_when_the_counts_and_the_clock_allow() {
    let profile = session_of(&[("q", "Cast", 18), ("a", "npu", 80)]);
    let parts = |timers: &str, expected: &str, basis: &str| {
        let sandbox = Sandbox::with_capture(&[("p", &profile), ("t", timers)]);
        sandbox.check(
            &format!("SELECT part, round(share_pct, 1) FROM breakdown WHERE reason LIKE '%{basis}%' ORDER BY ordinal"),
            expected,
        );
    };
    parts(
        &steady(11, &[49_994]),
        "CPU nodes,18.0 | host overhead,30.0 | NPU layers,50.0 | unattributed,2.0",
        "paired by order",
    );
    let unsplit = "CPU nodes,18.0 | NPU calls,80.0 | unattributed,2.0";
    parts(&steady(10, &[50_000]), unsplit, "12 inferences and the NPU has 11");
    parts(&steady(11, &[90_000]), unsplit, "--frequency");
}

#[test]
fn a_cut_is_a_finding_even_when_no_file_has_the_edges() {
    let trace = "Node, Type, Subgraph/CustomOp, Status\na,Conv,vaiml_par_0,\ns,Softmax,,\nb,Conv,vaiml_par_1,\n";
    Sandbox::with_capture(&[("graph_partition_trace.csv", trace)]).check(
        "SELECT evidence LIKE '%2 NPU subgraphs, with 1 node on the CPU%' FROM findings WHERE code = 'cpu_split'",
        "true",
    );
}
