//! Synthetic profiles of a small model: which nodes each layer runs, its blocks, and comparing across fusions.

use crate::generator::onnx::*;
use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{event, profile, session};

/// Each layer is a name, an operator, its microseconds, and the last size of its input and its output. The others
/// are 1 and 5. The operator `npu` makes a Vitis AI subgraph.
pub(crate) fn profile_of(layers: &[(String, &str, i64, [i64; 2])]) -> String {
    let (mut events, mut time) = (vec![session("session_initialization", 1, 0, 5)], 10);
    for inference in 0..16 {
        let start = time;
        for (name, op, us, [from, to]) in layers {
            let (op, provider) = if *op == "npu" { ("vitis_ai_ep_1", "VitisAI") } else { (*op, "CPU") };
            let args = format!(
                r#""op_name" : "{op}","provider" : "{provider}ExecutionProvider","activation_size" : "{}","output_size" : "{}","input_type_shape" : [{{"float":[1,5,{from}]}}],"output_type_shape" : [{{"float":[1,5,{to}]}}]"#,
                20 * from,
                20 * to
            );
            events.push(event("Node", &format!("{name}_kernel_time"), 1, time, *us, &args));
            time += us;
        }
        events.push(session("model_run", 1, start, time - start));
        time += 5 + inference;
    }
    profile(&events)
}

fn blocks(layers: &[(&str, &'static str, i64, [i64; 2])]) -> String {
    let of_block =
        |n| layers.iter().map(move |&(name, op, us, sizes)| (format!("/net/block.{n}/{name}"), op, us, sizes));
    profile_of(&Vec::from_iter((0..2).flat_map(of_block)))
}

/// Both forms of the model, each with a profile. In int8, the first product and its bias take 200 µs and not 500.
fn both_forms() -> Sandbox {
    let (sandbox, rest) = (Sandbox::new(), [("Relu", "Relu", 100, [16, 16]), ("down/MatMul", "MatMul", 400, [16, 8])]);
    sandbox.write("float.onnx", two_blocks(false));
    sandbox.write("int.onnx", two_blocks(true));
    sandbox.write(
        "fp32/p.json",
        blocks(&[[("up/MatMul", "MatMul", 400, [8, 16]), ("up/Add", "Add", 100, [16, 16])], rest].concat()),
    );
    sandbox.write(
        "int8/p.json",
        blocks(&[&[("up/MatMul_quant", "DynamicQuantizeMatMul", 200, [8, 16])][..], &rest].concat()),
    );
    sandbox
}

#[test]
fn each_capture_takes_the_model_that_fits_it_and_a_fused_layer_has_all_its_nodes() {
    let sandbox = both_forms();
    sandbox.ok("ingest .");
    sandbox.check(
        "SELECT run_id, file, macs, linked_time_pct, round(macs_time_pct) FROM model_summary ORDER BY 1",
        "fp32,float.onnx,2560,100.0,80.0 | int8,int.onnx,2560,100.0,86.0",
    );
    sandbox.check(
        "SELECT node, macs, is_main FROM layer_nodes WHERE layer = '/net/block.1/up/MatMul_quant' ORDER BY 1",
        "/net/block.1/up/Add,,false | /net/block.1/up/MatMul_quant,640,true | /net/block.1/up/MatMul_quant_output_scale_mul,,false \
         | a1_output_quantized_cast,,false | x1_QuantizeLinear,,false",
    );
    // The profile leaves out the weights: 8 x 16 bytes, and 16 floats.
    sandbox.check("SELECT weight_bytes FROM layers WHERE layer = '/net/block.1/up/MatMul_quant'", "192");
    sandbox.check("SELECT run_id, sum(mean_us) FROM run_nodes GROUP BY 1 ORDER BY 1", "fp32,2000.0 | int8,1400.0");
}

#[test]
fn every_depth_of_blocks_adds_up_with_or_without_the_model() {
    for option in ["", "--onnx float.onnx"] {
        let sandbox = both_forms();
        sandbox.ok(&format!("ingest fp32 {option}"));
        sandbox.check(
            "SELECT depth, count(*), sum(mean_us), sum(macs) FROM block_stats GROUP BY 1 ORDER BY 1",
            "1,1,2000.0,2560 | 2,2,2000.0,2560 | 3,6,2000.0,2560",
        );
        sandbox.check("SELECT mean_us, macs_time_pct FROM block_stats WHERE block = '/net/block.1/up'", "500.0,80.0");
        let report = Vec::from_iter(sandbox.ok("report blocks").split_whitespace().map(str::to_owned)).join(" ");
        assert_contains(&report, &["/net/block.*/up 2 1.28 k 50.0% 500.00 µs 1.00 ms 50.0%"]);
    }
}

#[test]
fn layers_that_were_fused_differently_are_compared_as_groups() {
    for [base, candidate] in
        [["", ""], ["--onnx float.onnx", "--onnx int.onnx"], ["", "--onnx int.onnx"], ["--onnx float.onnx", ""]]
    {
        let sandbox = both_forms();
        sandbox.ok(&format!("ingest fp32 {base}"));
        sandbox.ok(&format!("ingest int8 {candidate}"));
        sandbox.check(
            "SELECT layer, base_us, candidate_us, verdict FROM compare('fp32', 'int8') WHERE verdict <> 'same' ORDER BY 1",
            "/net/block.0/up/MatMul + Add,500.0,200.0,faster | /net/block.1/up/MatMul + Add,500.0,200.0,faster",
        );
        sandbox.check(
            "SELECT block, change_us FROM compare_blocks('fp32', 'int8') WHERE verdict <> 'same' ORDER BY 1",
            "/net/block.0/up,-300.0 | /net/block.1/up,-300.0",
        );
    }
    let sandbox = both_forms();
    sandbox.ok("ingest .");
    assert_contains(
        &sandbox.ok("compare fp32 int8 --by block"),
        &["Of 6 blocks: 2 faster", "/net/block.*/up", "-60.0%"],
    );
    assert_contains(&sandbox.ok("compare fp32 int8 --by block --depth 2"), &["Of 2 blocks"]);
    assert_eq!(sandbox.run("compare int8 fp32 --by block --fail-on-regression").status, 1);
}

#[test]
fn a_model_with_other_names_products_or_shapes_is_left_out() {
    let first =
        [("up/MatMul", "MatMul", 400, [8, 16]), ("up/Add", "Add", 100, [16, 16]), ("Relu", "Relu", 100, [16, 16])];
    let narrow = [
        ("up/MatMul", "MatMul", 400, [8, 64]),
        ("up/Add", "Add", 100, [64, 64]),
        ("down/MatMul", "MatMul", 400, [64, 8]),
    ];
    let strange = [("a", "Sigmoid", 5, [8, 8]), ("b", "Tanh", 5, [8, 8])];
    for (layers, cause) in
        [(&first[..], "no layer runs its nodes"), (&narrow, "other shapes"), (&strange, "no node for")]
    {
        let sandbox = Sandbox::new();
        sandbox.write("c/m.onnx", two_blocks(false));
        sandbox.write("c/p.json", blocks(layers));
        assert_contains(&sandbox.run("ingest c --run found").err, &["model_unused", cause]);
        assert_contains(&sandbox.run("ingest c/p.json --onnx c/m.onnx").err, &["model_foreign", cause]);
        sandbox.check("SELECT (SELECT count(*) FROM model_files), count(model_nodes) FROM layers", "0,0");
    }
}

#[test]
fn each_npu_call_gets_the_nodes_between_the_cpu_s() {
    let call = |n: i64, sizes| (format!("VitisAIExecutionProvider_vitis_ai_ep_1_{n}"), "npu", 300 + n, sizes);
    let sandbox = Sandbox::new();
    sandbox.write("c/m.onnx", two_blocks(false));
    sandbox.write(
        "c/p.json",
        profile_of(&[call(0, [8, 16]), ("/net/block.0/Relu".to_owned(), "Relu", 50, [16, 16]), call(1, [16, 8])]),
    );
    sandbox.ok("ingest c");
    sandbox.check_notes("model_guessed");
    sandbox.check(
        "SELECT macs, model_nodes, block FROM layers ORDER BY ordinal",
        "640,2,/net/block.0/up | ,1,/net/block.0 | 1920,5,/net",
    );
    sandbox.check("SELECT npu_nodes, cpu_nodes, npu_subgraphs, npu_macs_pct FROM partition_summary", "7,1,2,100.0");
    sandbox.check("SELECT node, splits_npu, mean_us FROM fallbacks", "/net/block.0/Relu,true,50.0");

    // No layer tells the float model from its quantised twin, unless the user does.
    sandbox.write("c/twin.onnx", two_blocks(true));
    sandbox.ok("ingest c");
    sandbox.check("SELECT code, (SELECT count(macs) FROM layers) FROM ingest_notes", "model_unused,0");
    sandbox.ok("ingest c --onnx c/twin.onnx");
    sandbox.check("SELECT file, (SELECT sum(macs) FROM layers) FROM model_files", "twin.onnx,2560");
}

#[test]
fn the_compiler_s_placement_is_laid_over_the_model() {
    let sandbox = Sandbox::new();
    sandbox.write("c/m.onnx", two_blocks(false));
    let nodes = ["a0", "e0", "x1", "a1", "e1", "r1", "x2"];
    let context = serde_json::json!({"metaDef": [{"id": "s", "device": "DPU", "nodes": nodes,
        "dpuParam": {"compiledXmodel": "compiled.AMD_AIE2P_4x4_Overlay.xmodel"}}]});
    sandbox.write("c/context.json", context.to_string());
    sandbox.ok("ingest c --dim L=5");
    sandbox.check("SELECT device, count(*), sum(macs) FROM run_nodes GROUP BY 1 ORDER BY 1", "NPU,7,2560 | ,1,");
    sandbox
        .check("SELECT roof, peak_gmacs FROM run_devices", &format!("4 columns of strix,{}", 4.0 * 4.0 * 512.0 * 1.8));
}

#[test]
fn a_number_that_moved_to_another_node_pairs_nothing() {
    let products = [([8, 16], 100), ([16, 64], 800), ([64, 4], 200)];
    let from =
        |first: usize| (first..).zip(products).map(|(n, (sizes, us))| (format!("MatMul_{n}"), "MatMul", us, sizes));
    let sandbox = Sandbox::new();
    sandbox.write("a/p.json", profile_of(&Vec::from_iter(from(0))));
    sandbox.write(
        "b/p.json",
        profile_of(&Vec::from_iter([("Tanh_0".to_owned(), "Tanh", 5, [8, 8])].into_iter().chain(from(1)))),
    );
    sandbox.ok("ingest a b");
    sandbox.check("SELECT count(*), max(abs(change_us)) FROM compare('a', 'b') WHERE matched_by IS NOT NULL", "3,0.0");
}

#[test]
fn a_conversion_s_name_does_not_join_the_nodes_that_it_serves_in_two_runs() {
    let sandbox = both_forms();
    let mut layers = Vec::from_iter((0..2).flat_map(|n| {
        [
            ("up/MatMul", "MatMul", [8, 16]),
            ("up/Add", "Add", [16, 16]),
            ("Relu", "Relu", [16, 16]),
            ("down/MatMul", "MatMul", [16, 8]),
        ]
        .map(|(name, op, sizes)| (format!("/net/block.{n}/{name}"), op, 100, sizes))
    }));
    for (run, at) in [("late", 8), ("early", 1)] {
        layers.insert(at, ("ReorderOutput".to_owned(), "ReorderOutput", 10, [at as i64; 2]));
        sandbox.write(&format!("{run}/p.json"), profile_of(&layers));
        sandbox.ok(&format!("ingest {run} --onnx float.onnx"));
        layers.remove(at);
    }
    sandbox.check(
        "SELECT count(*) FROM compare('late', 'early') WHERE base_us > 110 OR candidate_us > 110 OR change_us > 10",
        "0",
    );
}
