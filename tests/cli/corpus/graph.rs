//! Real compiler reports.

use crate::sandbox::{Sandbox, assert_contains};

#[test]
#[ignore = "needs the corpus"]
fn every_set_has_its_published_partitioning() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %timers/yolov8m-clean %timers/yolov8n-wrapped-a %timers/cache-mobilenet-2024 %timers/cache-retinaface-2023");
    sandbox.check(
        "SELECT nodes, npu_nodes, cpu_nodes, npu_subgraphs FROM partition_summary ORDER BY run_id",
        "349,347,2,1 | 360,353,7,1 | 1297,1293,4,1 | 1014,1009,5,2",
    );
    // The edges alone lead to as many NPU regions as the compiler counts subgraphs.
    sandbox.check(
        "SELECT count(*), sum(nodes) FROM graph_regions WHERE device = 'NPU' GROUP BY run_id ORDER BY run_id",
        "1,347 | 1,353 | 1,1293 | 2,1009",
    );
    sandbox.check(
        "SELECT op_type, nodes FROM partitioning WHERE device = 'CPU' AND run_id NOT LIKE '%retina%' ORDER BY run_id, op_type",
        "DequantizeLinear,1 | QuantizeLinear,1 | DequantizeLinear,3 | QuantizeLinear,1 | DequantizeLinear,2 | QuantizeLinear,2 | Softmax,1",
    );
    sandbox.check(
        "SELECT nodes, macs FROM partitioning WHERE run_id = 'yolov8m-clean' AND op_type = 'Conv'",
        "83,39467827200",
    );
    sandbox.check("SELECT sum(macs) FROM layers WHERE run_id = 'yolov8m-clean'", "39467827200");
    sandbox.check(
        "SELECT count(*), count(DISTINCT l.node), sum(l.macs) FROM layer_nodes l JOIN graph_nodes n ON n.run_id = l.run_id AND n.node = l.node
         WHERE l.run_id = 'yolov8m-clean' AND n.op_type = 'Conv'",
        "92,83,39467827200",
    );

    let findings = sandbox.rows(
        "SELECT * FROM findings WHERE code IN ('cpu_split', 'data_movement') AND run_id LIKE 'yolo%' ORDER BY code",
    );
    assert_eq!(
        findings.iter().map(|row| row["run_id"].as_str().unwrap()).collect::<Vec<_>>(),
        ["yolov8n-wrapped-a"; 2]
    );
    assert_contains(findings[0]["evidence"].as_str().unwrap(), &["Softmax", "2 NPU subgraphs"]);
    assert_contains(findings[1]["evidence"].as_str().unwrap(), &["transpose-fix takes 29."]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_ryzen_profile_has_one_npu_node_and_a_cpu_profile_is_no_failure() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %ort/public/vitisai-ryzen-conv %ort/public/edge-cpu --all-files");
    sandbox.check(
        "SELECT timeline, device, count(*) FROM layer_stats WHERE run_id LIKE 'vitis%' GROUP BY ALL ORDER BY 1, 2",
        "host,CPU,3 | host,NPU,1 | host:1,CPU,3 | host:1,NPU,1",
    );
    sandbox.ok("ingest %ort/public/vitisai-ryzen-conv --run newest");
    sandbox.check("SELECT npu_nodes, cpu_nodes, npu_subgraphs FROM partition_summary WHERE run_id = 'newest'", "1,3,1");
    sandbox.check("SELECT count(*) FROM findings WHERE severity = 'error' OR code = 'cpu_split'", "0");
}
