//! Small made-up input files, written as the runtimes write them.

use std::io::Write;

use serde_json::{Value, json};

use crate::generator::versal::{Capture, Form, Layer, Load};

/// A version 1.1.0 timer file at 1000 MHz, with `changes` made to its header. Null removes a key.
pub(crate) fn timers(changes: Value, records: &[(u64, u64)]) -> String {
    let mut header = json!({
        "date": "2026-03-01 10:00:00", "time_created": 1_772_359_200_000_u64,
        "schema_version": {"major": 1, "minor": 1, "patch": 0}, "device": "Client", "clock_freq_MHz": 1000,
        "id_size": 4, "cycle_size": 8, "buffer_size": 196_608,
    });
    let fields = header.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    let records: Vec<Value> = records.iter().map(|(id, cycle)| json!({"id": id, "cycle": cycle})).collect();
    format!("{{\n\"header\": {header:#},\n\"record_timer_ts\": {:#}\n}}\n", Value::from(records))
}

/// VAIML records for inferences with these layer lengths. Each starts 100 cycles after the last.
pub(crate) fn vaiml(inferences: &[&[u64]]) -> Vec<(u64, u64)> {
    let (mut records, mut cycle) = (Vec::new(), 0);
    for lengths in inferences {
        for (id, length) in (0..).zip([&100].into_iter().chain(*lengths)) {
            cycle += length;
            records.push((id, cycle));
        }
    }
    records
}

pub(crate) fn vaiml_file(inferences: &[&[u64]]) -> String {
    timers(json!({}), &vaiml(inferences))
}

/// An event in the runtime's own layout, with the name as given.
pub(crate) fn event(cat: &str, name: &str, tid: i64, ts: i64, dur: i64, args: &str) -> String {
    format!(
        r#"{{"cat" : "{cat}","pid" :7,"tid" :{tid},"dur" :{dur},"ts" :{ts},"ph" : "X","name" :"{name}","args" : {{{args}}}}}"#
    )
}

pub(crate) fn node(name: &str, tid: i64, ts: i64, dur: i64) -> String {
    event(
        "Node",
        &format!("{name}_kernel_time"),
        tid,
        ts,
        dur,
        r#""op_name" : "Relu","provider" : "CPUExecutionProvider""#,
    )
}

pub(crate) fn session(name: &str, tid: i64, ts: i64, dur: i64) -> String {
    event("Session", name, tid, ts, dur, "")
}

pub(crate) fn profile(events: &[String]) -> String {
    format!("[\n{}\n]\n", events.join(",\n"))
}

/// A session with one inference, in which one node takes this long.
pub(crate) fn small_profile(name: &str, dur: i64) -> String {
    profile(&[session("session_initialization", 1, 0, 5), node(name, 1, 11, dur), session("model_run", 1, 10, dur + 2)])
}

pub(crate) fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The text as other programs save it: CRLF, with a byte-order mark, and as UTF-16.
pub(crate) fn encodings(text: &str) -> [Vec<u8>; 3] {
    let marked = format!("\u{feff}{text}");
    [
        text.replace('\n', "\r\n").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into_bytes(),
    ]
}

/// A pass of a Versal capture whose layers, `l0`, `l1` and so on, have these loads.
pub(crate) fn versal(form: Form, loads: &[Load]) -> Capture {
    let layer = |(at, load): (usize, &Load)| Layer {
        name: format!("l{at}"),
        op_type: "Conv",
        cycles: 400_000 + 1000 * at as u64,
        load: *load,
    };
    Capture {
        layers: loads.iter().enumerate().map(layer).collect(),
        inferences: 3,
        columns: 2,
        form,
        pass: 0,
        seed: 1,
        day: 1,
    }
}

pub(crate) fn vaiml_table(inferences: impl Iterator<Item = Vec<u64>>) -> String {
    let inferences: Vec<Vec<u64>> = inferences.collect();
    vaiml_file(&inferences.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

/// A warm-up and `samples` more inferences of these layers, each a cycle longer than the last.
pub(crate) fn steady(samples: u64, layers: &[u64]) -> String {
    vaiml_table((0..=samples).map(|at| layers.iter().map(|cycles| cycles + at).collect()))
}

/// A session of twelve inferences. Each node is a name, an operator and its microseconds; the
/// operator `npu` makes it a fused Vitis AI node.
pub(crate) fn session_of(nodes: &[(&str, &str, i64)]) -> String {
    let (mut events, mut time) = (vec![session("session_initialization", 1, 0, 5)], 10);
    for _ in 0..12 {
        let start = time;
        for (name, op, dur) in nodes {
            let (op, provider) = if *op == "npu" { ("vitis_ai_ep_1", "VitisAI") } else { (*op, "CPU") };
            let args = format!(r#""op_name" : "{op}","provider" : "{provider}ExecutionProvider""#);
            events.push(event("Node", &format!("{name}_kernel_time"), 1, time + 1, *dur, &args));
            time += dur + 1;
        }
        events.push(session("model_run", 1, start, time - start));
        time += 5;
    }
    profile(&events)
}

/// An EP report. Each node is its output, operator, device and inputs; each tensor a name, an ONNX
/// element type and a shape.
pub(crate) fn ep_report(
    nodes: &[(&str, &str, &str, &[&str])],
    tensors: &[(&str, u8, &str)],
    npu_subgraphs: u8,
) -> String {
    let described = |names: &[&str]| {
        let known = tensors.iter().filter(|tensor| names.contains(&tensor.0));
        known
            .map(|(name, element, shape)| format!("{name}:(ty={element},shape=[{shape}])"))
            .collect::<Vec<_>>()
            .join(",")
    };
    let nodes = nodes.iter().map(|(output, op, device, inputs)| {
        json!({"output": [output], "input": inputs, "opType": op, "device": device, "comment": format!("@1 [{}] {op} [{}]", described(&[output]), described(inputs))})
    });
    let subgraphs = json!([{"device": "NPU", "count": npu_subgraphs}, {"device": "Actually running on NPU", "count": npu_subgraphs}]);
    json!({"deviceStat": [], "nodeStat": nodes.collect::<Vec<_>>(), "subgraphStat": subgraphs}).to_string()
}

/// One inference: the model's inputs as a profile writes them, and each node's name and microseconds.
pub(crate) type Call = (String, Vec<(String, i64)>);

/// A session of matrix products. The first reads the inputs, and each gives a `[1, 8]`.
pub(crate) fn session_with(calls: impl IntoIterator<Item = Call>) -> String {
    let (mut events, mut time) = (vec![session("session_initialization", 1, 0, 5)], 10);
    for (inputs, nodes) in calls {
        let start = time;
        for (at, (name, dur)) in nodes.iter().enumerate() {
            let inputs = if at == 0 { &inputs } else { r#"{"float":[1,8]}"# };
            let args = format!(
                r#""op_name" : "MatMul","provider" : "CPUExecutionProvider","input_type_shape" : [{inputs}],"output_type_shape" : [{{"float":[1,8]}}]"#
            );
            events.push(event("Node", &format!("{name}_kernel_time"), 1, time + 1, *dur, &args));
            time += dur + 1;
        }
        events.push(session("model_run", 1, start, time - start));
        time += 5;
    }
    profile(&events)
}

/// A process of 16 inferences whose nodes `n0`, `n1` and so on take about so many microseconds. Each node
/// strays by up to 2% for the whole process, and each execution is up to 3% late.
pub(crate) fn process(seed: u64, layers: &[f64]) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let own = Vec::from_iter(layers.iter().map(|us| us * (0.98 + 0.04 * random.f64())));
    session_with((0..16).map(|_| {
        let nodes =
            own.iter().enumerate().map(|(at, us)| (format!("n{at}"), (us * (1.0 + 0.03 * random.f64())) as i64));
        (r#"{"float":[1,4]}"#.to_owned(), nodes.collect())
    }))
}
