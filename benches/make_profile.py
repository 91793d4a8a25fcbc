"""Profiles a model: `make_profile.py MODEL OUT INFERENCES THREADS`.

MODEL is `chain`, of 500 tiny nodes, or `transformer`, which is all-MiniLM-L6-v2 from Hugging Face.
"""

import shutil
import sys

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper

NODES = 500
SHAPE = [1, 16]


def build_model() -> onnx.ModelProto:
    operators = [("Add", ["bias"]), ("Relu", []), ("Mul", ["bias"]), ("Sigmoid", [])]
    nodes = []
    for at in range(NODES):
        operator, constants = operators[at % len(operators)]
        name = f"/block{at // len(operators)}/{operator}"
        nodes.append(helper.make_node(operator, [f"t{at}", *constants], [f"t{at + 1}"], name))
    first, last = (
        helper.make_tensor_value_info(f"t{at}", TensorProto.FLOAT, SHAPE) for at in (0, NODES)
    )
    bias = numpy_helper.from_array(np.full(SHAPE, 0.5, dtype=np.float32), "bias")
    graph = helper.make_graph(nodes, "chain", [first], [last], [bias])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def main(name: str, destination: str, inferences: int, threads: int) -> None:
    options = onnxruntime.SessionOptions()
    options.enable_profiling = True
    options.profile_file_prefix = destination
    options.intra_op_num_threads = threads
    # There may be more threads than cores.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    model: str | bytes
    if name == "chain":
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        model, ones = build_model().SerializeToString(), np.ones(SHAPE, dtype="float32")
    else:
        model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
        ones = np.ones([1, 8], dtype="int64")
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    for _ in range(inferences):
        session.run(None, {given.name: ones for given in session.get_inputs()})
    shutil.move(session.end_profiling(), destination)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
