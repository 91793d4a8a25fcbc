"""Checks a scheduler and two executors on 127.0.0.1: `cluster.py VAISQL VAISQL_CLUSTER`. It runs in an empty folder."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import seeded_queries
from psycopg2.extensions import adapt
from s3_service import service
from stores import are_alike, fill, profile, rows, start, vaisql

PROGRAM, SEEDS = sys.argv[2], 150
QUERIES = [
    "SELECT run_id, layer, sum(self_ns) AS ns, count(*) AS n FROM layer_executions GROUP BY 1, 2 ORDER BY 1, 2",
    "SELECT count(*) AS n, counted_percentile(self_ns, 0.5) AS median, "
    "duration(max(self_ns)) AS most FROM layer_samples",
    "SELECT r.model, s.layer, rank() OVER (PARTITION BY s.run_id ORDER BY s.mean_us DESC) AS place "
    "FROM layer_stats s JOIN runs r USING (run_id) WHERE r.kind = 'merged' ORDER BY s.run_id, 3",
    "SELECT layer, verdict, change_pct FROM compare('baseline', 'candidate') ORDER BY 1",
    "SELECT run_id FROM run_summary WHERE median_us > (SELECT avg(median_us) FROM run_summary) "
    "AND run_id NOT IN (SELECT run_id FROM findings) ORDER BY 1",
    "SELECT value, count(l.layer) AS n FROM range(3) LEFT JOIN layers l ON l.ordinal = value GROUP BY 1 ORDER BY 1",
    "SELECT run_id, to_char(captured_at + INTERVAL '1 hour' * 1.5, 'YYYY-MM-DD HH24:MI') AS at "
    "FROM runs ORDER BY 1 LIMIT 7",
    "SELECT count(*) AS n FROM inferences WHERE run_id = 'no such run'",
    "SELECT count(*) AS n FROM layers WHERE run_id = (SELECT run_id FROM runs WHERE run_id = 'convnet')",
]


def free_pairs(count):
    """Ports whose next one is free too. They lie below those that the system gives to connections."""
    found = []
    for port in range(20000, 30000, 2):
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", port)),
            socket.create_server(("127.0.0.1", port + 1)),
        ):
            found.append(port)
        if len(found) == count:
            return found


def serve(stack, name, *arguments):
    process = subprocess.Popen(
        [PROGRAM, *map(str, arguments)], stderr=stack.enter_context(open(f"{name}.log", "w"))
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


def computed(name):
    """The rows of each order that an executor has carried out."""
    return [int(it) for it in re.findall(r"computed rows=(\d+)", Path(f"{name}.log").read_text())]


def judge(seed, on_cluster):
    """The cluster may refuse a query, but never give other rows."""
    sql, values = seeded_queries.Query(seed).with_values()
    sql %= {name: adapt(value) for name, value in values.items()}
    answers = []
    for where in ([], on_cluster):
        query = start("query", sql, "--store", "few", "--format", "json", *where)
        out, errors = query.communicate(timeout=60)
        if query.returncode:
            print(f"refused on the cluster: {sql}\n{errors}" * bool(where), end="")
            return False
        answers.append([list(row.values()) for row in json.loads(out)])
    assert seeded_queries.are_alike(*answers), sql
    return bool(answers[0])


os.environ["PATH"] = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
with service(), ExitStack() as stack:
    port, *others = free_pairs(3)
    on_cluster = ["--cluster", f"127.0.0.1:{port}"]
    reports = fill("folder")
    assert "cannot reach" in vaisql("query", "SELECT 1", "--store", "folder", *on_cluster, status=2)
    serve(stack, "scheduler", "scheduler", "--port", port)
    executors = [
        serve(
            stack,
            f"executor{at}",
            "executor",
            "--scheduler",
            f"127.0.0.1:{port}",
            "--port",
            own,
            "--tasks",
            1,
        )
        for at, own in enumerate(others)
    ]
    vaisql("push", "s3://lab/store", "--store", "folder")

    faults = []
    commands = [["query", sql] for sql in QUERIES] + [
        ["report", name, "--run", run] for name, run in reports
    ]
    commands.append(
        [
            "query",
            "SELECT count(*) AS n FROM inference_stats WHERE status = 'outlier'",
            "--set",
            "outlier_pct=0.01",
        ]
    )
    for at, command in enumerate(commands):
        store = "folder" if at % 4 == 3 else "s3://lab/store"
        try:
            assert are_alike(
                rows(*command, "--store", "folder"), rows(*command, "--store", store, *on_cluster)
            ), command
        except AssertionError as fault:
            faults.append(str(fault))
    assert not faults, "\n".join(faults)
    work = [computed(f"executor{at}") for at in (0, 1)]
    assert all(sum(it) > 100 for it in work), work
    print(
        f"{len(commands)} commands agree; the executors carried out {len(work[0])} and {len(work[1])} orders."
    )

    vaisql("push", "few", "baseline", "candidate", "convnet", "--store", "folder")
    alike = sum(ThreadPoolExecutor(3).map(lambda seed: judge(seed, on_cluster), range(SEEDS)))
    assert alike > SEEDS / 2
    print(f"Of {SEEDS} seeded queries, {alike} have rows, and none has other rows.")

    many = "SELECT (SELECT run_id FROM runs) FROM runs"
    assert "more than one row" in vaisql("query", many, "--store", "few", *on_cluster, status=2)

    damaged = Path("folder/inferences/convnet.parquet")
    damaged.write_bytes(damaged.read_bytes().replace(b"host", b"hosT"))
    assert "convnet.parquet" in vaisql(
        "query", "SELECT max(timeline) FROM inferences", "--store", "folder", *on_cluster, status=2
    )

    vaisql(
        "ingest",
        *[profile(f"captures/{it}.json", it) for it in range(100, 700)],
        "--store",
        "many",
        "--format",
        "csv",
    )
    total = (
        "SELECT sum(self_ns) AS ns FROM layer_executions e JOIN layer_stats s USING (run_id, layer)"
    )
    for at, executor in enumerate(executors):
        Path("many/.summaries").unlink(missing_ok=True)
        done, query = (
            len(computed(f"executor{at}")),
            start("query", total, "--store", "many", "--format", "csv", *on_cluster),
        )
        while len(computed(f"executor{at}")) == done and query.poll() is None:
            time.sleep(0.01)
        executor.kill()
        killed_at, (out, errors) = time.monotonic(), query.communicate(timeout=300)
        print(
            f"Killed executor {at}; after {time.monotonic() - killed_at:.0f} s: {(out + errors).strip()}"
        )
        expected = f"ns\n{4000 * sum(it + 50 for it in range(100, 700))}\n"
        assert out == expected or (
            query.returncode == 2 and "executor" in errors.lower() and "help" in errors
        )
    assert query.returncode == 2
