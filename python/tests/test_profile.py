"""With the real ONNX Runtime, but for the Vitis AI provider, for which there is a stand-in."""

import _thread
import json
import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import onnx
import pytest
import vaisql
from conftest import COMMAND, PROJECT, command, timers
from onnx import TensorProto, helper, numpy_helper

QUICK = {"processes": 2, "inferences": 3}


def network(ids=("batch", "tokens")):
    """Looks up each of its ids among four rows, and multiplies by a matrix."""
    nodes = [
        helper.make_node("Gather", ["table", "ids"], ["rows"], "look_up"),
        helper.make_node("MatMul", ["rows", "weights"], ["out"], "project"),
    ]
    shapes = {"table": (4, 8), "weights": (8, 16)}
    weights = [
        numpy_helper.from_array(numpy.ones(it, "float32"), name) for name, it in shapes.items()
    ]
    inputs = [helper.make_tensor_value_info("ids", TensorProto.INT64, ids)]
    outputs = [helper.make_tensor_value_info("out", TensorProto.FLOAT, None)]
    graph = helper.make_graph(nodes, "net", inputs, outputs, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


@pytest.fixture
def model():
    onnx.save(network(), "nét.onnx")
    return "nét.onnx"


def test_each_shape_runs_in_each_process_with_the_profiler_and_without(model):
    Path("numpy.py").write_text("raise SystemExit('this came with a capture')")
    run = vaisql.profile(model, dims={"batch": 1, "tokens": [2, 5]}, threads=1, **QUICK)
    sql = run.store.sql
    assert sql("SELECT run_id, model FROM runs ORDER BY 1").fetchall() == [
        ("nét", "nét"),
        ("nét.1", "nét"),
        ("nét.2", "nét"),
    ]
    shapes = sql("SELECT shapes, inferences FROM shape_stats WHERE run_id = ? ORDER BY 1", [run])
    assert shapes.fetchall() == [("int64[1,2]", 6), ("int64[1,5]", 6)]
    assert sql("SELECT count(DISTINCT pid) FROM ort_events").fetchone() == (2,)

    calls = sql("SELECT * FROM call_times WHERE call > 0 AND inputs = 'batch=1, tokens=5'").df()
    medians = calls.groupby(["is_profiled", "run_id"]).duration_ns.median()
    off, on = medians[False].mean() / 1e3, medians[True].mean() / 1e3
    cost = sql(
        "SELECT unprofiled_us, cost_pct, processes FROM profiler_cost WHERE run_id = ? AND inputs LIKE '%5'",
        [run],
    )
    assert cost.fetchone() == pytest.approx((off, 100 * (on / off - 1), 2))
    assert "With the profiler off" in str(run.report())
    assert sorted(os.listdir()) == ["numpy.py", "nét.onnx", "vaisql-data"]


def test_own_inputs_give_the_sizes_and_a_model_may_be_in_memory():
    feeds = [{"ids": numpy.full((2, size), 3, "int32")} for size in (3, 4)]
    run = vaisql.profile(
        network((None, None)), "cpu", feeds, processes=1, inferences=2, run="mine", store="other"
    )
    inputs = run.store.sql("SELECT inputs FROM profiler_cost ORDER BY 1").fetchall()
    assert inputs == [("inputs 1, ids:0=2, ids:1=3",), ("inputs 2, ids:0=2, ids:1=4",)]
    assert run.store.path.name == "other"


SIZES = {"batch": 1, "tokens": 2}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            {"dims": {"batch": 1}},
            r"(?s)needs a size for tokens.*ids is \[batch, tokens\].*--dim tokens=1",
        ),
        ({"dims": {**SIZES, "token": 1}}, r"(?s)no dynamic dimension token\b.*batch, tokens"),
        ({"dims": {"batch": range(1, 18), "tokens": range(1, 18)}}, "over 256 shapes"),
        ({"dims": SIZES, "inputs": {"id": [[1]]}}, "no input id"),
        ({"dims": SIZES, "inputs": {"ids": [[1]]}}, "makes tokens 1, and another size"),
        ({"inputs": {"ids": [[9]]}}, r"(?s)fails with these inputs.*look_up.*inputs="),
        ({"dims": SIZES, "providers": ["VitisAI"]}, r"(?s)no provider VitisAI.*CPU"),
        # The usual build has this provider, which takes no ordinary node.
        ({"dims": SIZES, "providers": ["Azure", "CPU"]}, "Azure ran no node"),
        ({"dims": SIZES, "optimization": "most"}, "no level"),
    ],
)
def test_what_cannot_be_run_as_asked_is_an_error_and_stores_nothing(model, options, words):
    with pytest.raises(vaisql.ProfileError, match=words):
        vaisql.profile(model, **options, **QUICK)
    assert not Path("vaisql-data").exists()


def test_ctrl_c_ends_the_process_and_stores_nothing(model):
    threading.Timer(1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        vaisql.profile(model, dims=SIZES, inferences=10**12)
    assert not Path("vaisql-data").exists()


def test_the_command_prints_the_summary_and_takes_the_next_free_name(model):
    line = [
        "run",
        model,
        "--dim=batch=1",
        "--dim=tokens=3",
        "--dim=tokens=2",
        "--processes=2",
        "--inferences=3",
    ]
    text = command(*line)
    assert all(words in text for words in ["Summary of nét\n", "int64[1,3]", "project", "Next: "])
    assert (text.count("shapes_vary"), text.count("and 1 more capture")) == (1, 1)
    assert json.loads(command(*line, "--format=json"))[0]["run_id"] == "nét-2"
    assert "exists already" in command(*line, "--run=nét", status=2)
    profile = PROJECT / "fixtures/onnxruntime/convnet.json"
    assert "use `vaisql ingest`" in command("run", profile, status=2)


STAND_IN = """
import json, os, pathlib, types
__version__ = "0"
GraphOptimizationLevel = types.SimpleNamespace(ORT_ENABLE_ALL=99)
SessionOptions = types.SimpleNamespace
get_available_providers = lambda: ["VitisAIExecutionProvider", "CPUExecutionProvider"]

class InferenceSession:
    def __init__(self, model, settings, providers, options, **_):
        self.get_providers, self.get_inputs, self.get_overridable_initializers = lambda: providers, list, list
        self.disable_fallback, self.get_outputs, self.run = list, list, lambda *_: None
        with open(LOG, "a") as log:
            print(json.dumps({**options[0], "report": os.environ["XLNX_ONNX_EP_REPORT_FILE"]}), file=log)
        design = pathlib.Path(options[0]["cache_dir"], options[0]["cache_key"])
        design.mkdir(parents=True, exist_ok=True)
        (design / "layer_names.csv").write_text("id,name\\n1,conv\\n2,gemm\\n")
        if options[0].get("ai_analyzer_profiling") == "True":
            pathlib.Path("record_timer_ts.json").write_text(TIMERS)

    def end_profiling(self):
        event = {"pid": 1, "tid": 1, "ph": "X", "ts": 5, "dur": os.getpid()}
        args = {"op_name": "vitis_ai_ep_1", "provider": "VitisAIExecutionProvider"}
        events = [{**event, "cat": "Node", "name": "npu_kernel_time", "args": args}]
        events += [{**event, "cat": "Session", "name": "model_run", "args": {}}]
        pathlib.Path("onnxruntime_profile.json").write_text(json.dumps(events))
        return "onnxruntime_profile.json"
"""


def test_the_vitis_ai_provider_is_told_to_write_timers_and_shares_one_cache(model, monkeypatch):
    Path("fake").mkdir()
    constants = f"LOG = {os.path.abspath('log')!r}\nTIMERS = {timers(3000, 1000)!r}\n"
    Path("fake/onnxruntime.py").write_text(constants + STAND_IN)
    Path("config.json").write_text("{}")
    monkeypatch.setenv("PYTHONPATH", "fake")
    run = vaisql.profile(model, [("vitisai", {"config_file": "config.json"}), "CPU"], **QUICK)

    given = [json.loads(line) for line in Path("log").read_text().splitlines()]
    assert [it.get("ai_analyzer_profiling") for it in given] == ["True", None] * 2
    assert len({it["cache_dir"] for it in given}) == 1
    assert given[0]["config_file"] == os.path.abspath("config.json")
    layers = run.store.sql(
        "SELECT layer FROM layer_stats WHERE run_id = ? AND timeline = 'npu' ORDER BY 1", [run]
    )
    assert layers.fetchall() == [("conv",), ("gemm",)]


def test_a_name_holds_for_one_process_and_replacing_a_profile_removes_its_captures(model):
    store, options = (
        vaisql.open(":memory:"),
        {"dims": SIZES, "inferences": 2, "run": "x", "replace": True},
    )
    for processes, runs in (2, ["x", "x.1", "x.2"]), (1, ["x"]), (1, ["x"]):
        assert vaisql.profile(model, processes=processes, store=store, **options) == "x"
        assert sorted(run for (run,) in store.sql("SELECT run_id FROM runs")) == runs
        assert store.sql("SELECT inferences FROM run_summary WHERE run_id = 'x'").fetchone() == (
            2 * processes,
        )
    folder = store.path
    del store
    assert not folder.exists()


def test_two_profiles_at_once_get_a_name_each(model):
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda _: vaisql.profile(model, dims=SIZES, **QUICK), range(2))
    assert sorted(runs) == ["nét", "nét-2"]
    assert vaisql.open().sql("SELECT count(*) FROM runs").fetchone() == (6,)


def test_true_turns_a_session_setting_on(model):
    with pytest.raises(vaisql.ProfileError, match="(?i)fallback"):
        vaisql.profile(model, dims=SIZES, session_config={"session.disable_cpu_ep_fallback": True})


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps a folder in which a process works")
def test_the_models_process_ends_and_clears_up_when_vaisql_is_killed(model, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    line = [COMMAND, "run", model, "--dim=batch=1", "--dim=tokens=1", f"--inferences={10**12}"]
    with subprocess.Popen(line, env={**os.environ, "TMPDIR": str(scratch)}) as running:
        assert any(time.sleep(0.05) or list(scratch.glob("*/*/onnxruntime_*")) for _ in range(600))
        running.kill()
    assert any(time.sleep(0.05) or not list(scratch.glob("vaisql*")) for _ in range(600))


def test_configurations_give_a_run_each(model):
    store, dims = vaisql.open(), {"batch": 1, "tokens": 2}
    listed = [{"threads": 1}, {"threads": 2, "optimization": "disable"}]
    runs = vaisql.profile(model, dims=dims, configurations=listed, run="n", **QUICK)
    assert runs == ["n-threads_1", "n-threads_2_optimization_disable"]
    assert " is the fastest" in str(store.compare(runs[0], runs[1], runs[1]))
    assert "project" in str(runs[0].report("layer", layer="proj"))
    assert len(runs[1].report("layers", op="Gather")) == 1
    assert store.rename(runs[0], "one").report("layers", match="look")
    with pytest.raises(TypeError, match="and not thread"):
        vaisql.profile(model, configurations={"a": {"thread": 1}})
