//! Synthetic ONNX Runtime profiles from a GPU, and providers' subgraphs.

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{event, profile, session};

const ON_GPU: &str = "SELECT layer, median_us, executions FROM layer_stats WHERE timeline = 'gpu' ORDER BY ordinal";

fn launch(name: &str, provider: &str, ts: i64) -> String {
    let args = format!(r#""op_name" : "MatMul","provider" : "{provider}ExecutionProvider""#);
    event("Node", &format!("{name}_kernel_time"), 1, ts, 10, &args)
}

/// `a` runs two kernels of 100 µs, and `b` one that takes this long. The input's copy has no node.
fn cuda(provider: &str, us: i64) -> String {
    let kernel = |ts, dur| event("Kernel", "k", -1, ts, dur, r#""op_name" : "MatMul","stream" : "7""#);
    let inference = |n: i64| {
        let at = n * 20_000;
        [
            event("Kernel", "MemcpyHostToDevice", -1, at + 1, 7, ""),
            launch("a", provider, at + 10),
            kernel(at + 30, 100),
            kernel(at + 140, 100),
            launch("b", provider, at + 25),
            kernel(at + 250, us + n),
            session("model_run", 1, at, us + n + 300),
        ]
    };
    profile(&Vec::from_iter((0..12).flat_map(inference)))
}

#[test]
fn a_node_has_the_time_of_its_kernels_and_one_that_doubled_is_found() {
    let sandbox = Sandbox::with_capture(&[("p.json", &cuda("ROCM", 4000))]);
    sandbox.check(ON_GPU, "MemcpyHostToDevice,7.0,1.0 | a,200.0,1.0 | b,4006.0,1.0");
    sandbox.check(
        "SELECT (SELECT count(*) FROM ingest_notes) AS notes, count(*) FROM findings WHERE severity = 'warning'",
        "0,0",
    );
    sandbox.write("slow/p.json", cuda("ROCM", 8000));
    sandbox.ok("ingest slow");
    sandbox.check("SELECT timeline, layer FROM compare('capture', 'slow') WHERE verdict = 'slower'", "gpu,b");
    sandbox.check(
        "SELECT verdict, starts_with(explanation, 'b made it') FROM compare_total('capture', 'slow')",
        "slower,true",
    );
}

#[test]
fn launch_times_alone_are_called_so() {
    let without =
        String::from_iter(cuda("CUDA", 4000).split_inclusive('\n').filter(|line| !line.contains("\"Kernel\"")));
    let sandbox = Sandbox::with_capture(&[("p.json", &without)]);
    assert_contains(&sandbox.ok("report notes"), &["launch times", "--enable_cuda_profiling"]);
}

#[test]
fn webgpu_s_dispatches_find_their_inferences_by_order() {
    for nodes in [&["a&b", "c"][..], &["c"]] {
        let (mut host, mut device) = (Vec::new(), Vec::new());
        for n in 0..4 {
            host.extend((0..).zip(nodes).map(|(at, name)| launch(name, "WebGpu", 90_000 + 1000 * n + 20 * at)));
            host.push(session("model_run", 1, 90_000 + 1000 * n, 900));
            let programs =
                nodes.iter().flat_map(|name| ["Transpose", "MatMul"].map(|it| format!("{name}&MatMul&{it}")));
            device.extend(
                (0..).zip(programs).map(|(at, name)| event("Api", &name, -1, 1000 * n + 200 * at, 50 + 10 * n, "")),
            );
        }
        let sandbox = Sandbox::with_capture(&[("p.json", &profile(&[host, device].concat()))]);
        sandbox.check(ON_GPU, &Vec::from_iter(nodes.iter().map(|name| format!("{name},140.0,1.0"))).join(" | "));
    }
}

#[test]
fn any_provider_s_subgraphs_are_offloaded_work() {
    for (provider, op, device) in [
        ("Tensorrt", "TRTKernel_graph_9_", "GPU"),
        ("CoreML", "9_CoreML_9_", "CoreML"),
        ("Dml", "DmlFusedNode_0_", "GPU"),
        ("OpenVINO", "OpenVINO-EP-subgraph_", "OpenVINO"),
    ] {
        let fused = |n: i64, ts| {
            let args = format!(r#""op_name" : "{op}{n}","provider" : "{provider}ExecutionProvider""#);
            event("Node", &format!("{provider}ExecutionProvider_{op}{n}_0_kernel_time"), 1, ts, 100, &args)
        };
        let inference = |at: i64| {
            [
                fused(1, at),
                crate::synthetic::node("odd", 1, at + 100, 800),
                fused(2, at + 900),
                session("model_run", 1, at, 1000),
            ]
        };
        let sandbox = Sandbox::with_capture(&[("p.json", &profile(&[0, 2000, 4000].map(inference).concat()))]);
        sandbox.check(
            "SELECT offloaded_to, offloaded_subgraphs, offloaded_time_pct FROM partition_summary",
            &format!("{device},2,20.0"),
        );
        sandbox.check(
            "SELECT code, layer FROM findings WHERE severity = 'warning' ORDER BY 1",
            "cpu_nodes,odd | cpu_split,odd",
        );
    }
}
