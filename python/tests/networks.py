"""Models of well-known architectures, with random weights."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class Network:
    def __init__(self):
        self.nodes, self.weights, self.random = [], [], np.random.default_rng(0)

    def constant(self, array):
        self.weights.append(numpy_helper.from_array(np.asarray(array), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def weight(self, *shape):
        return self.constant((self.random.random(shape, np.float32) - 0.5) / shape[-1])

    def add(self, scope, op, *inputs, outputs=1, **attributes):
        name = f"{scope}/{op}_{len(self.nodes)}"
        made = [f"{name}_output_{at}" for at in range(outputs)]
        self.nodes.append(helper.make_node(op, inputs, made, name, **attributes))
        return made[0] if outputs == 1 else made

    def conv(self, scope, x, before, after, side=1, stride=1, group=1):
        filters = self.weight(after, before // group, side, side)
        options = {"strides": [stride] * 2, "pads": [side // 2] * 4, "group": group}
        return self.add(scope, "Conv", x, filters, self.weight(after), **options)

    def classify(self, x, channels, path):
        x = self.add("/head", "Flatten", self.add("/head", "GlobalAveragePool", x))
        x = self.add("/head", "Gemm", x, self.weight(1000, channels), self.weight(1000), transB=1)
        return self.save(path, {"image": (TensorProto.FLOAT, [1, 3, 224, 224])}, [x])

    def save(self, path, inputs, outputs):
        inputs = [helper.make_tensor_value_info(name, *kind) for name, kind in inputs.items()]
        outputs = [helper.make_tensor_value_info(it, TensorProto.FLOAT, None) for it in outputs]
        graph = helper.make_graph(self.nodes, "net", inputs, outputs, self.weights)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=sets, ir_version=8), path)
        return path


def resnet18(path):
    net, before = Network(), 64
    x = net.add("/stem", "Relu", net.conv("/stem", "image", 3, 64, 7, 2))
    x = net.add("/stem", "MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for at, after in enumerate([64, 64, 128, 128, 256, 256, 512, 512]):
        scope, stride = f"/blocks.{at}", after // before
        y = net.add(scope, "Relu", net.conv(f"{scope}/conv1", x, before, after, 3, stride))
        y = net.conv(f"{scope}/conv2", y, after, after, 3)
        x = net.conv(f"{scope}/skip", x, before, after, 1, stride) if stride > 1 else x
        x, before = net.add(scope, "Relu", net.add(scope, "Add", y, x)), after
    return net.classify(x, 512, path)


def mobilenet_v2(path):
    net, before = Network(), 32
    limits = net.constant(np.float32(0)), net.constant(np.float32(6))

    def clipped(scope, *arguments):
        return net.add(scope, "Clip", net.conv(scope, *arguments), *limits)

    x = clipped("/stem", "image", 3, 32, 3, 2)
    stages = [(16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
    blocks = [(after, 1 if at else stride) for after, n, stride in stages for at in range(n)]
    for at, (after, stride) in enumerate(blocks):
        scope, wide = f"/blocks.{at}", before * 6 if at else before
        y = clipped(f"{scope}/expand", x, before, wide) if at else x
        y = clipped(f"{scope}/depthwise", y, wide, wide, 3, stride, wide)
        y = net.conv(f"{scope}/project", y, wide, after)
        x, before = net.add(scope, "Add", x, y) if before == after else y, after
    return net.classify(clipped("/last", x, 320, 1280), 1280, path)


def language_model(path, is_fused):
    """Two layers of width 64. Fused, it has four-bit weights and one node for attention."""
    net = Network()

    def linear(scope, x, rows, columns):
        if not is_fused:
            return net.add(scope, "MatMul", x, net.weight(rows, columns))
        packed = net.constant(net.random.integers(0, 256, (columns, rows // 32, 16), np.uint8))
        sizes = {"K": rows, "N": columns, "bits": 4, "block_size": 32, "domain": "com.microsoft"}
        return net.add(scope, "MatMulNBits", x, packed, net.weight(columns * rows // 32), **sizes)

    def attend(scope, *qkv):
        if is_fused:
            return net.add(scope, "MultiHeadAttention", *qkv, num_heads=4, domain="com.microsoft")
        split = (net.add(scope, "Reshape", it, net.constant([0, 0, 4, 16])) for it in qkv)
        orders = [0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]
        q, k, v = (
            net.add(scope, "Transpose", it, perm=o) for it, o in zip(split, orders, strict=True)
        )
        mixed = net.add(
            scope, "MatMul", net.add(scope, "Softmax", net.add(scope, "MatMul", q, k)), v
        )
        mixed = net.add(scope, "Transpose", mixed, perm=[0, 2, 1, 3])
        return net.add(scope, "Reshape", mixed, net.add(scope, "Shape", qkv[0]))

    x = net.add("/embed", "Gather", net.weight(500, 64), "tokens")
    for scope in "/layers.0", "/layers.1":
        y = net.add(f"{scope}/norm", "LayerNormalization", x, net.weight(64))
        y = attend(f"{scope}/attn", *(linear(f"{scope}/attn/{it}", y, 64, 64) for it in "qkv"))
        x = net.add(scope, "Add", x, linear(f"{scope}/attn/o", y, 64, 64))
        y = linear(f"{scope}/mlp/up", x, 64, 256)
        y = net.add(f"{scope}/mlp", "Mul", y, net.add(f"{scope}/mlp", "Sigmoid", y))
        x = net.add(scope, "Add", x, linear(f"{scope}/mlp/down", y, 256, 64))
    inputs = {"tokens": (TensorProto.INT64, ["batch_size", "sequence_length"])}
    return net.save(path, inputs, [linear("/head", x, 64, 500)])
