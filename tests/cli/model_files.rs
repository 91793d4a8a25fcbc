//! ONNX models by themselves: what is stored of them, and what is refused.

use std::io::{Seek, SeekFrom, Write};

use wait4::Wait4;

use crate::generator::onnx::*;
use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{small_profile, zip};

fn with_model(bytes: Vec<u8>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.onnx", bytes);
    sandbox
}

#[test]
fn a_model_alone_is_a_run_with_its_work_and_its_weights() {
    let sandbox = with_model(two_blocks(false));
    assert_contains(&sandbox.ok("ingest m.onnx --dim L=5"), &["8 nodes, 544 parameters, 2.56 k MACs", "report model"]);
    sandbox.check_notes("batch_assumed | model_only");
    // Each block has two products of 5 x 8 x 16, and makes three tensors of 5 x 16 and one of 5 x 8.
    sandbox.check(
        "SELECT inputs, macs, weight_bytes, activation_bytes FROM model_summary",
        &format!(r#""x0 float[1,5,8]",{},{},{}"#, 4 * 5 * 8 * 16, 4 * 2 * (128 + 16 + 128), 4 * 2 * (3 * 80 + 40)),
    );
    sandbox.check(
        "SELECT block, macs, input_bytes, weight_bytes, output_bytes FROM graph_nodes WHERE ordinal = 0",
        "/net/block.0/up,640,160,512,320",
    );
    sandbox.check("SELECT count(*), count(*) FILTER (WHERE is_weight) FROM tensors", "15,6");
    sandbox.check("SELECT count(*) FROM graph_edges", "7");
    sandbox.check(
        "SELECT block, macs_pct FROM block_stats WHERE depth = 2 ORDER BY 1",
        "/net/block.0,50.0 | /net/block.1,50.0",
    );
    sandbox.check("SELECT macs, npu_nodes, cpu_nodes FROM partition_summary", "2560,,");
}

#[test]
fn a_size_that_nothing_gives_leaves_the_work_unknown() {
    let sandbox = with_model(two_blocks(true));
    assert_contains(&sandbox.run("ingest m.onnx").err, &["--dim L=N"]);
    sandbox.check("SELECT parameters, macs, activation_bytes FROM model_files", "544,,");
    sandbox.check("SELECT shape, size_bytes FROM tensors WHERE tensor = 'q0'", r#""[1,-1,8]","#);
    sandbox.fails("ingest m.onnx --dim length=5", &["no dynamic dimension length", "L, batch"]);
    assert_contains(&sandbox.ok("ingest m.onnx --dim L=5 --dim batch=3"), &["Updated m", "7.68 k MACs"]);

    // After this, the first axis is no batch.
    let flat = [
        input("x", "1,L,8"),
        weight("w", FLOAT, &[8, 4]),
        node("Flatten f x -> a axis=2"),
        node("MatMul p a w -> y"),
        output("y"),
    ];
    let custom = [input("x", "1,8"), node_with("Mine a x -> y", &field(7, "my.domain")), output("y")];
    for graph in [&flat[..], &custom] {
        let sandbox = with_model(model(graph));
        sandbox.ok("ingest m.onnx");
        sandbox.check(
            "SELECT f.macs, p.macs, t.size_bytes FROM model_files f, partition_summary p, tensors t WHERE tensor = 'y'",
            ",,",
        );
    }
}

#[test]
fn attributes_are_kept_unless_they_could_be_weights() {
    let table = Vec::from_iter((0..100).map(|it: i32| it.to_string())).join(",");
    let conv = node(&format!("Conv - x w -> y strides=2,2 group=1 table={table}"));
    let sandbox = with_model(model(&[input("x", "1,3,9,9"), weight("w", INT8, &[4, 3, 3, 3]), conv, output("y")]));
    sandbox.ok("ingest m.onnx");
    let node = &sandbox.rows("SELECT * FROM graph_nodes")[0];
    assert_eq!(node["attributes"], r#"{"group":1,"strides":[2,2],"table":"(too long)"}"#);
    assert_eq!([&node["node"], &node["macs"]], [&serde_json::json!("y"), &(4 * 4 * 4 * 27).into()]);
}

fn nested(levels: usize) -> Vec<u8> {
    let innermost = [node("Relu r x -> y"), output("y")].concat();
    let wrap = |body: Vec<u8>, _| {
        [node_with("If i x -> y", &field(5, [field(1, "then_branch"), field(6, body)].concat())), output("y")].concat()
    };
    model(&[input("x", "1"), (0..levels).fold(innermost, wrap)])
}

#[test]
fn a_model_that_makes_no_sense_is_refused_with_its_cause() {
    let (x, y, sound) = (input("x", "1"), output("y"), two_blocks(false));
    let graph = |lines: [&str; 2]| model(&[x.clone(), node(lines[0]), node(lines[1]), y.clone()]);
    let cases = [
        (graph(["Add a x y -> b", "Relu c b -> y"]), "has a cycle"),
        (graph(["Relu a x -> y", "Relu b x -> y"]), "makes the tensor `y` twice"),
        (graph(["Relu a x -> b", "Relu c lost -> y"]), "needs the tensor `lost`"),
        (sound[..sound.len() - 9].to_vec(), "is cut off"),
        (model(&[number(1, 5)]), "is damaged"),
        (model(&[field(1, "").repeat(200_001)]), "more than 200,000 nodes"),
        (nested(2000), "more than 32 levels"),
        (b"<html>".to_vec(), "is no ONNX model"),
    ];
    for (bytes, cause) in cases {
        let sandbox = with_model(bytes);
        sandbox.write("p.json", small_profile("a", 5));
        sandbox.fails("ingest m.onnx", &["m.onnx", cause]);
        sandbox.fails("ingest p.json --onnx m.onnx", &["m.onnx", cause]);
        // One that merely lies there costs the capture nothing.
        assert_contains(&sandbox.run("ingest . --strict").err, &[cause]);
        sandbox.check("SELECT code, median_us FROM ingest_notes, layer_stats", "model_unreadable,5.0");
    }
    with_model(nested(30)).ok("ingest m.onnx");
}

#[test]
fn two_gigabytes_of_weights_take_no_memory() {
    const WEIGHT_BYTES: u64 = 2_000_000_000;
    let sandbox = Sandbox::new();
    let start = [tensor("w", FLOAT, &[20_000, 25_000]), opening(9, WEIGHT_BYTES)].concat();
    let graph = [
        input("x", "1,20000"),
        output("y"),
        node("MatMul p x w -> y"),
        opening(5, start.len() as u64 + WEIGHT_BYTES),
        start,
    ]
    .concat();
    let mut file = std::fs::File::create(sandbox.path("large.onnx")).unwrap();
    file.write_all(&[preamble(), opening(7, graph.len() as u64 + WEIGHT_BYTES), graph].concat()).unwrap();
    file.seek(SeekFrom::Current(WEIGHT_BYTES as i64 - 1)).and_then(|_| file.write_all(&[0])).unwrap();
    drop(file);

    let ended = sandbox.command(&["ingest", "large.onnx"]).spawn().and_then(Wait4::wait4).unwrap();
    // A child starts with its parent's peak, which the other tests drive up.
    assert!(ended.status.success() && ended.rusage.maxrss < WEIGHT_BYTES / 2, "{ended:?}");
    sandbox.check("SELECT parameters, weight_bytes, macs FROM model_files", "500000000,2000000000,500000000");
}

#[test]
fn models_are_read_from_archives_and_folders_and_never_packed() {
    let sandbox = Sandbox::new();
    sandbox.write("both/a.onnx", two_blocks(false));
    sandbox.write("both/renamed.bin", two_blocks(true));
    sandbox.write("c.zip", zip(&[("c.onnx", two_blocks(false))]));
    sandbox.ok("ingest both c.zip");
    sandbox.check("SELECT run_id, nodes FROM model_files ORDER BY 1", "a,8 | c,8 | renamed,14");

    sandbox.write("both/profile.json", small_profile("a", 5));
    sandbox.ok("collect both");
    let archive = zip::ZipArchive::new(std::fs::File::open(sandbox.path("both/vai_profile.zip")).unwrap()).unwrap();
    assert_eq!(archive.len(), 1);
}
