"""What the checks of S3 and of the cluster share. They start in an empty folder, with the program as
the first argument."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

VAISQL = sys.argv[1]
PROJECT = Path(__file__).parents[3]


def start(*arguments, **variables):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [VAISQL, *map(str, arguments)], env={**os.environ, **variables}, **pipes
    )


def vaisql(*arguments, status=0, **variables):
    """Its output, or if it is to fail, its error."""
    process = start(*arguments, **variables)
    out, errors = process.communicate(timeout=300)
    assert process.returncode == status, (arguments, errors)
    return errors if status else out


def rows(*arguments, **variables):
    return json.loads(vaisql(*arguments, "--format", "json", **variables))


def profile(path, first_us):
    """Four inferences of two layers, of which the first takes so long."""
    events, now = [], 0
    for _ in range(4):
        for name, length in [("first", first_us), ("second", 50)]:
            about = {"op_name": "Conv", "provider": "CPUExecutionProvider"}
            events.append(
                {
                    "cat": "Node",
                    "name": f"{name}_kernel_time",
                    "ts": now + 1,
                    "dur": length,
                    "args": about,
                }
            )
            now += length + 2
        events.append(
            {
                "cat": "Session",
                "name": "model_run",
                "ts": now - first_us - 54,
                "dur": first_us + 54,
                "args": {},
            }
        )
        now += 10
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(json.dumps([{"ph": "X", "pid": 1, "tid": 1, **it} for it in events]))
    return path


def fill(store):
    """With every format, and two merged runs. Returns each report with a run that has rows for it."""
    vaisql("ingest", *sorted((PROJECT / "fixtures/samples").iterdir()), "--store", store)
    vaisql("ingest", PROJECT / "fixtures/onnxruntime/convnet.json", "--store", store)
    for run in ["baseline", "candidate"]:
        vaisql(
            "ingest",
            PROJECT / "fixtures/demo" / run,
            "--merge",
            "--run",
            run,
            "--model",
            "demo",
            "--tag",
            f"is={run}",
            "--store",
            store,
        )
    others = {
        "convnet": "host shapes threads blocks",
        "poplar": "tile_memory liveness memory_categories",
        "vtune": "hotspots gpu metrics",
        "npu-json": "engines",
        "openvino-csv": "fusions",
        "vaitrace-text": "dpu",
        "qnn-csv": "hexagon",
    }
    run_for = {report: run for run, reports in others.items() for report in reports.split()}
    return [
        (it.stem, run_for.get(it.stem, "candidate"))
        for it in sorted((PROJECT / "sql/reports").iterdir())
    ]


def are_alike(ours, theirs):
    """A sum's last digit depends on the order of its terms."""
    if isinstance(ours, dict):
        return list(ours) == list(theirs) and are_alike(list(ours.values()), list(theirs.values()))
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(are_alike, ours, theirs))
    return ours == theirs or (
        isinstance(ours, float) and theirs is not None and math.isclose(ours, theirs, abs_tol=1e-9)
    )
