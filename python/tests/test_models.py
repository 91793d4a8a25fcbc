"""Models under the real ONNX Runtime, against its shapes and against onnx-tool's counts."""

import json
import math
import warnings

import networks
import numpy as np
import onnx
import onnx_tool
import onnxruntime
import pytest
import vaisql
from huggingface_hub import hf_hub_download
from onnx.backend.test.case.node import collect_testcases

SIZES = {"batch_size": 1, "sequence_length": 48}


def minilm(name):
    return hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{name}.onnx")


# Each model, and its float form for the outside counter, which knows no quantised operators.
MODELS = {
    "resnet": lambda: [networks.resnet18("a.onnx")] * 2,
    "mobilenet": lambda: [networks.mobilenet_v2("a.onnx")] * 2,
    "bert": lambda: [minilm("model")] * 2,
    "bert in int8": lambda: [minilm("model_quantized"), minilm("model")],
    "language model": lambda: [networks.language_model("a.onnx", is_fused=False)] * 2,
    "language model in int4": lambda: [
        networks.language_model("a.onnx", is_fused=True),
        networks.language_model("b.onnx", is_fused=False),
    ],
}


def feed_of(path):
    def ones(kind):
        shape = [it.dim_value or SIZES[it.dim_param] for it in kind.shape.dim]
        return np.ones(shape, onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type))

    return {it.name: ones(it.type.tensor_type) for it in onnx.load(path).graph.input}


def outside_macs(path):
    """onnx-tool counts adding a bias as a MAC, and vaisql does not."""
    graph = onnx_tool.Model(onnx.load(path)).graph
    graph.graph_reorder_nodes()
    graph.shape_infer(feed_of(path))
    graph.profile()
    products = [it for it in graph.nodemap.values() if it.op_type in ("Conv", "Gemm", "MatMul")]
    biased = (graph.tensormap[it.output[0]].get_shape() for it in products if len(it.input) > 2)
    return sum(it.macs[0] for it in products) - sum(map(math.prod, biased))


def real_shapes(path):
    model = onnx.load(path)
    names = [name for node in model.graph.node for name in node.output]
    known = {it.name for it in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=it) for it in names if it not in known)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    results = session.run(names, feed_of(path))
    return {name: list(it.shape) for name, it in zip(names, results, strict=True)}


def profile(path, **options):
    return vaisql.profile(path, inputs=feed_of(path), threads=1, processes=1, **options)


@pytest.mark.parametrize("name", MODELS)
def test_work_shapes_links_and_blocks_are_right(name):
    path, float_path = MODELS[name]()
    store = profile(path, inferences=3).store
    macs, linked = store.sql("SELECT macs, linked_time_pct FROM model_summary").fetchone()
    assert macs == pytest.approx(outside_macs(float_path), rel=0.01)
    assert linked >= 95
    shapes = dict(store.sql("SELECT tensor, shape FROM tensors"))
    assert {it: json.loads(shapes[it]) for it in real_shapes(path)} == real_shapes(path)
    (total,) = store.sql("SELECT sum(mean_us) FROM layer_stats").fetchone()
    depths = store.sql("SELECT sum(mean_us), sum(macs) FROM block_stats GROUP BY depth").fetchall()
    assert len(depths) >= 2
    assert all(it == (pytest.approx(total), macs) for it in depths)


def test_a_quantised_bert_is_paired_with_its_float_form():
    runs = [profile(minilm(it), inferences=12) for it in ("model", "model_quantized")]
    store, pair = runs[0].store, f"('{runs[0]}', '{runs[1]}')"
    unpaired = store.sql(
        "SELECT sum(abs(change_us)) FILTER (WHERE matched_by IS NULL) / sum(candidate_us) "
        f"FROM compare{pair}"
    ).fetchone()[0]
    assert unpaired < 0.05
    blocks = {
        it for (it,) in store.sql(f"SELECT block FROM compare_blocks{pair} WHERE p_value > 0")
    }
    assert any(it.startswith("/encoder/layer.3/intermediate") for it in blocks)
    assert "/encoder/layer.*/" in str(store.compare(*runs, by="block"))


def test_no_shape_or_type_contradicts_the_standard_s_own_examples():
    whole, expected = onnx.GraphProto(), {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = collect_testcases(None)
    for case in cases:
        inputs, outputs = case.data_sets[0]
        if not all(isinstance(it, np.ndarray | np.generic) for it in [*inputs, *outputs]):
            continue
        graph = onnx.compose.add_prefix_graph(case.model.graph, f"{case.name}/")
        whole.node.extend(graph.node)
        whole.initializer.extend(graph.initializer)
        for value, array in zip(graph.input, map(np.asarray, inputs), strict=False):
            if array.size <= 16 and array.dtype in (np.int64, np.int32, np.float32):
                whole.initializer.append(onnx.numpy_helper.from_array(array, value.name))
            else:
                whole.input.append(value)
        for value, array in zip(graph.output, outputs, strict=False):
            kind = onnx.TensorProto.DataType.Name(value.type.tensor_type.elem_type).lower()
            expected[value.name] = kind, list(np.shape(array))
    onnx.save(onnx.helper.make_model(whole), "all.onnx")

    store, known = vaisql.open(), 0
    store.ingest("all.onnx")
    for name, kind, shape in store.sql("SELECT tensor, element_type, shape FROM tensors"):
        if name in expected and shape is not None:
            assert kind in (None, expected[name][0]), name
            pairs = zip(json.loads(shape), expected[name][1], strict=True)
            assert all(own in (-1, right) for own, right in pairs), name
            known += "-1" not in shape
    assert known > 0.6 * len(expected)


def test_ingest_takes_a_model_its_sizes_and_a_device():
    store = vaisql.open()
    path = networks.language_model("a.onnx", is_fused=True)
    store.ingest(path, dims={"batch_size": 2, "sequence_length": 3}, device="strix:2")
    per_token = 2 * (4 * 64 * 64 + 2 * 64 * 256 + 2 * 3 * 64) + 64 * 500
    assert store.sql("SELECT macs FROM model_files").fetchall() == [(6 * per_token,)]
    assert store.sql("SELECT roof FROM run_devices").fetchall() == [("2 columns of strix",)]
