"""Profiles a chain of 500 tiny nodes: `make_profile.py OUT INFERENCES THREADS`."""

import shutil
import sys

import numpy as np
import onnx
import onnxruntime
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


def main(destination: str, inferences: int, threads: int) -> None:
    options = onnxruntime.SessionOptions()
    options.enable_profiling = True
    options.profile_file_prefix = destination
    options.intra_op_num_threads = threads
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    model = build_model().SerializeToString()
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    for _ in range(inferences):
        session.run(None, {"t0": np.ones(SHAPE, dtype=np.float32)})
    shutil.move(session.end_profiling(), destination)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
