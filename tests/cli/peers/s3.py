"""Checks a store on a real S3 service: `s3.py VAISQL CHECK...`. It runs in an empty folder."""

import gzip
import json
import os
import random
import re
import shutil
import socket
import sys
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
from pyarrow.fs import FileSelector, copy_files
from s3_service import KEY, SECRET, Proxy, free_ports, service
from stores import PROJECT, are_alike, fill, profile, rows, start, vaisql


def objects(prefix):
    return [
        it
        for it in S3.get_file_info(
            FileSelector(f"lab/{prefix}", allow_not_found=True, recursive=True)
        )
        if it.is_file
    ]


def manifest(prefix):
    return json.loads(gzip.decompress(S3.open_input_file(f"lab/{prefix}/manifest.json.gz").read()))


def cold():
    shutil.rmtree("cache", ignore_errors=True)


def names(store, **variables):
    return [
        row["run_id"]
        for row in rows(
            "query", "SELECT run_id FROM runs ORDER BY 1", "--store", store, **variables
        )
    ]


def same_rows():
    reports, store = fill("folder"), "s3://lab/same"
    vaisql("push", store, "--store", "folder")
    vaisql("pull", store, "--store", "back")
    cold()
    commands = [["report", name, "--run", run] for name, run in reports] + [
        ["compare", "previous", "latest"]
    ]

    def check(command):
        here = rows(*command, "--store", "folder")
        assert are_alike(here, rows(*command, "--store", store)), command
        return bool(here)

    assert sum(ThreadPoolExecutor(2).map(check, commands)) > 28
    for file in Path("folder").glob("*/[!(]*.parquet"):
        assert file.read_bytes() == Path("back", *file.parts[1:]).read_bytes(), file
    with start("serve", "-n", "-p", "0", "--store", store) as server:
        try:
            page = server.stdout.readline().strip()
            assert (
                b"head_gemm" in urllib.request.urlopen(page.replace("dashboard", "compare")).read()
            )
            asked = page.replace(
                "dashboard?", "sql.csv?q=SELECT+count(*)+n+FROM+runs+WHERE+model='x'&"
            )
            vaisql("tag", "convnet", "model=x", "--store", store)
            assert urllib.request.urlopen(asked).read() == b"n\n1\n"
        finally:
            server.kill()


def changes():
    store = os.environ["VAISQL_STORE"] = "s3://lab/a team/é"
    assert "there is no store at" in vaisql("runs", status=2)
    vaisql("ingest", *[profile(f"in/{it}.json", 100 + it) for it in (1, 2, 3)])
    assert "nothing changed" in vaisql("ingest", "in/1.json")
    for line in [
        "merge 1 2 --run both",
        "tag both a=b",
        "mv 3 three",
        "ingest in/1.json --run three --replace",
    ]:
        vaisql(*line.split())
    assert "is a member" in vaisql("rm", "1", status=2)

    # A run of the same name stays, and so does a tag.
    vaisql("ingest", profile("other/three.json", 999), "--store", "mine")
    assert "has another run named three" in vaisql("pull", store, "--store", "mine", status=2)
    vaisql("tag", "both", "a=mine", "c=d", "--store", "mine")
    Path("mine/sql/views").mkdir(parents=True)
    Path("mine/sql/views/answer.sql").write_text("SELECT 42 AS n")
    assert "added tags to both" in vaisql("push", store, "both", "--sql", "--store", "mine")
    cold()
    assert rows("query", "SELECT tags, n FROM run_tags, answer") == [{"tags": "a=b,c=d", "n": 42}]
    Path("mine/sql/views/answer.sql").write_text("")
    vaisql("push", store, "both", "--sql", "--store", "mine")
    assert not manifest("a team/é").get("own_files")
    slowest = "SELECT max(median_us) AS us FROM layer_stats WHERE run_id = 'three'"
    assert (rows("query", slowest), rows("query", slowest, "--store", "mine")) == (
        [{"us": 101}],
        [{"us": 999}],
    )
    outside_readers()

    vaisql("rm", "three")
    S3.open_output_stream("lab/a team/é/data/notes.txt").close()
    before = len(objects("a team/é"))
    vaisql("check", "--repair")
    assert len(objects("a team/é")) >= before
    vaisql("check", "--repair", "--grace", "0s")
    runs = manifest("a team/é")["runs"]
    live = {f"{file['table']}/{file['upload']}.parquet" for run in runs for file in run["files"]}
    packs = {run["pack"] for run in runs}
    assert len(objects("a team/é")) == len(live) + len(packs) + len(["manifest", "probe", "notes"])

    # A pack and the cache are only copies. A table's own object is not.
    for path in [it.path for it in objects("a team/é/packs")]:
        with S3.open_output_stream(path) as out:
            out.write(b"damaged")
    for file in Path("cache").glob("*/files/*"):
        file.write_text("damaged")
    assert rows("query", "SELECT count(*) AS n FROM inferences") == [{"n": 8}]
    lost = next(it for it in live if it.startswith("inferences/"))
    S3.delete_file(f"lab/a team/é/data/{lost}")
    assert "problem" in vaisql("check", status=2)
    cold()
    assert f"{lost} is missing" in vaisql(
        "query", "SELECT sum(duration_ns) FROM inferences", status=2
    )
    vaisql("ingest", "in/1.json", "in/2.json")
    vaisql("check")
    del os.environ["VAISQL_STORE"]


def outside_readers():
    """The manual's recipes. DuckDB would download an extension for S3, so it reads a copy of the bucket."""
    manual = (PROJECT / "docs/teams.md").read_text()
    expected = rows(
        "query", "SELECT run_id, count(*) AS n FROM layer_executions GROUP BY 1 ORDER BY 1"
    )
    scope = {}
    exec(
        re.search(r"```python\n(import gzip.*?)```", manual, re.S)[1].replace(
            "lab/vaisql", "lab/a team/é"
        ),
        scope,
    )
    assert duckdb.from_arrow(scope["executions"]).aggregate("run_id, count(*)").order(
        "1"
    ).fetchall() == [tuple(it.values()) for it in expected]
    for file in objects("a team/é"):
        (copy := Path("copy", file.path.split("é/")[1])).parent.mkdir(parents=True, exist_ok=True)
        copy_files(file.path, str(copy.absolute()), source_filesystem=S3)
    sql = re.search(r"```duckdb\n(.*?)```", manual, re.S)[1].replace("s3://lab/vaisql", "copy")
    assert sorted(duckdb.sql(sql).fetchall()) == [tuple(it.values()) for it in expected]


def writers():
    proxy, store, is_done = Proxy(trouble=0.03), "s3://lab/writers", threading.Event()
    whole = """SELECT r.run_id, count(e.layer) AS executions, max(e.self_ns) / 1000 AS first_us
               FROM runs r LEFT JOIN layer_executions e ON e.run_id = r.run_id GROUP BY 1"""

    def write(writer):
        dice, stored, kills = random.Random(writer), [], 0
        for number in range(1000 + 25 * writer, 1025 + 25 * writer):
            line = [
                "ingest",
                profile(f"w{writer}/{number}.json", number),
                "--model",
                "m",
                "--store",
                store,
                "--format",
                "csv",
            ]
            while True:
                process = start(*line, VAISQL_CACHE=f"cache-{writer}", **proxy.variables)
                if dice.random() < 0.12:
                    time.sleep(dice.uniform(0, 2))
                    kills += process.poll() is None
                    process.kill()
                errors = process.communicate()[1]
                assert process.returncode in (0, -9) or "cannot " in errors, errors
                if process.returncode == 0:
                    break
            stored.append(str(number))
        return stored, kills

    def read():
        seen, looks = set(), 0
        while not is_done.wait(2):
            found = rows("query", whole, "--store", store, VAISQL_CACHE="cache-reader")
            assert all(
                (it["executions"], it["first_us"]) == (8, int(it["run_id"])) for it in found
            ), found
            assert seen <= (seen := {it["run_id"] for it in found})
            if (looks := looks + 1) % 8 == 0:
                # With no grace, this takes the uploads of writers that are still at work.
                start("check", "--repair", "--grace", "0s", "--store", store).communicate()
        return looks

    vaisql("ingest", profile("w/999.json", 999), "--model", "m", "--store", store)
    with ThreadPoolExecutor(9) as threads:
        reader = threads.submit(read)
        try:
            outcomes = list(threads.map(write, range(8)))
        finally:
            is_done.set()
    stored, kills = (
        ["999", *(run for runs, _ in outcomes for run in runs)],
        sum(it for _, it in outcomes),
    )
    assert names(store) == sorted(stored) and len(stored) == 201
    assert reader.result() > 3 and kills > 5 and proxy.spoilt > 100
    vaisql("check", "--store", store)
    print(
        f"{kills} kills; {proxy.spoilt} of {len(proxy.requests)} requests spoilt; history:",
        count(store, "report", "history"),
    )


def count(store, *command):
    """The requests and bytes that it takes from a cold cache."""
    proxy = Proxy()
    cold()
    assert rows(*command, "--store", store, **proxy.variables)
    assert len(proxy.requests) <= 25, proxy.requests
    return len(proxy.requests), proxy.sent_bytes


def many_runs():
    store = "s3://lab/many"
    vaisql(
        "ingest",
        *[profile(f"many/{it}.json", it) for it in range(1000, 2000)],
        "--model",
        "m",
        "--store",
        "thousand",
        "--format",
        "csv",
    )
    # A copy that is killed goes on from where it was.
    with start("push", store, "--store", "thousand") as first:
        while (
            not S3.get_file_info("lab/many/manifest.json.gz").is_file
            or not manifest("many")["runs"]
        ):
            time.sleep(0.2)
        first.kill()
    assert "already" in vaisql("push", store, "--store", "thousand")
    one, history = (
        count(store, "report", "summary", "--run", "1500"),
        count(store, "report", "history"),
    )
    assert one[1] < history[1] / 20 and len(names(store)) == 1000
    print("requests and bytes for one run:", one, "for history:", history)
    cold()
    assert (
        len(rows("report", "layers", "--run", "1500", "--store", store, VAISQL_CACHE_LIMIT="20k"))
        == 2
    )
    assert sum(it.stat().st_size for it in Path("cache").glob("*/files/*")) <= 20 << 10


def refusals():
    capture, store = profile("in/p.json", 100), "s3://lab/refusals"
    vaisql("ingest", capture, "--store", store)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        cases = [
            (
                store,
                {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_ports(1)[0]}"},
                "check the network",
            ),
            (
                store,
                {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{silent.getsockname()[1]}"},
                "does not answer",
            ),
            (store, {"AWS_SECRET_ACCESS_KEY": SECRET + "x"}, "SignatureDoesNotMatch"),
            (store, {"AWS_ACCESS_KEY_ID": KEY + "X"}, "check AWS_ACCESS_KEY_ID"),
            (store, {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "no credentials"),
            (store, {"AWS_SECRET_ACCESS_KEY": SECRET + "\n"}, "line break"),
            (store, Proxy(ignores_conditions=True).variables, "ignores conditional puts"),
            ("s3://nowhere/x", {}, "make the bucket"),
            ("s3://lab", {}, "not a vaisql store"),
            (f"s3://{KEY}:{SECRET}@lab/x", {}, "not of the form"),
        ]

        def check(case):
            began, (where, variables, phrase) = time.monotonic(), case
            error = vaisql(
                "ingest", capture, "--run", "new", "--store", where, status=2, **variables
            )
            assert (
                phrase in error and "help" in error and KEY not in error and SECRET not in error
            ), error
            return time.monotonic() - began

        print(
            "the slowest refusal took", round(max(ThreadPoolExecutor(3).map(check, cases)), 1), "s"
        )
    assert names(store) == ["p"]
    kept = [S3.open_input_file(it.path).read() for it in objects("refusals")] + [
        json.dumps(manifest("refusals")).encode()
    ]
    kept += [it.read_bytes() for it in Path("cache").rglob("*") if it.is_file()]
    assert not any(word.encode() in content for content in kept for word in (KEY, SECRET))


with service() as S3:
    for name in sys.argv[2:]:
        {it.__name__: it for it in (same_rows, changes, refusals, writers, many_runs)}[name]()
