"""Imports the dashboard into a real Superset, and holds its charts against `vaisql query`.

Usage: check.py VAISQL SUPERSET_BIN [PICTURE]. The nights that it ingests are synthetic.
"""

import json
import math
import os
import random
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, Response, sync_playwright

VAISQL, PROGRAMS, *PICTURE = sys.argv[1:]
PASSWORD = secrets.token_hex(16)
# Each model's layers with their microseconds, and the night from which its first takes so many times as long.
MODELS = {
    "detector": (
        {"/head/Conv": 5200, "/stem/Conv": 4100, "/neck/Conv": 3000, "/nms/TopK": 900},
        17,
        1.8,
    ),
    "segmenter": (
        {"/up/ConvTranspose": 6400, "/down/Conv": 3300, "/mid/Conv": 2100, "/out/Softmax": 500},
        8,
        0.5,
    ),
    "classifier": (
        {"/fc/Gemm": 2400, "/pool/MaxPool": 1300, "/conv/Conv": 1900, "/<b>/Relu": 700},
        20,
        2.0,
    ),
}


def vaisql(*arguments: str) -> str:
    return subprocess.run(
        [VAISQL, *arguments], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def ingest_nights() -> None:
    noise = random.Random(22)
    for model, (layers, step, factor) in MODELS.items():
        Path(model).mkdir()
        for night in range(1, 21):
            events, now, luck = [], 0, noise.uniform(0.98, 1.02)
            common = {"ph": "X", "pid": 1, "tid": 1}
            for _ in range(12):
                start = now
                for at, (name, usual) in enumerate(layers.items()):
                    length = round(
                        usual
                        * luck
                        * noise.uniform(1, 1.02)
                        * (factor if at == 0 and night >= step else 1)
                    )
                    about = {
                        "op_name": name.split("/")[-1],
                        "provider": "CPUExecutionProvider",
                        "node_index": str(at),
                    }
                    events.append(
                        {
                            **common,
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
                        **common,
                        "cat": "Session",
                        "name": "model_run",
                        "ts": start,
                        "dur": now - start,
                        "args": {},
                    }
                )
                now += 10
            file = Path(model, f"p_2026-03-{night:02}_03-00-00.json")
            file.write_text(json.dumps(events))
            vaisql("ingest", str(file), "--model", model, "--run", f"{model}-03-{night:02}")


@contextmanager
def running(*command: str) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def superset() -> Iterator[str]:
    settings = {
        "SECRET_KEY": secrets.token_hex(32),
        "PREVENT_UNSAFE_DB_CONNECTIONS": False,
        "WTF_CSRF_ENABLED": False,
        "TALISMAN_ENABLED": False,
        "LOG_LEVEL": "ERROR",
    }
    Path("settings.py").write_text(
        "".join(f"{name} = {value!r}\n" for name, value in settings.items())
    )
    os.environ.update(
        SUPERSET_CONFIG_PATH=str(Path("settings.py").resolve()),
        SUPERSET_HOME=os.getcwd(),
        PYTHONWARNINGS="ignore",
    )
    admin = "fab create-admin --username admin --firstname a --lastname a --email a@localhost --password"
    for line in ["db upgrade", f"{admin} {PASSWORD}", "init"]:
        done = subprocess.run(
            [f"{PROGRAMS}/superset", *line.split()], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr[-3000:]
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    with running(
        f"{PROGRAMS}/gunicorn",
        "--threads=4",
        "--timeout=300",
        f"--bind=127.0.0.1:{address[1]}",
        "superset.app:create_app()",
    ):
        for _ in range(600):
            with suppress(OSError), socket.create_connection(address):
                break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{address[1]}"


def numbers(rows: list[dict[str, object]], *columns: str) -> list[float]:
    cells = [
        it
        for row in rows
        for name, it in row.items()
        if name in columns or (not columns and name != "captured_at")
    ]
    return sorted(it for it in cells if isinstance(it, float | int))


def assert_shown(shown: list[float], sql: str) -> None:
    expected = numbers(json.loads(vaisql("query", "--format", "json", sql)))
    assert expected and len(shown) == len(expected) and all(map(math.isclose, shown, expected)), (
        sql,
        shown,
        expected,
    )


def check(page: Page, root: str, url: str, token: str) -> None:
    vaisql("export", "superset", "--out", "dashboard.zip", "--url", url)
    bundle = {
        "name": "dashboard.zip",
        "mimeType": "application/zip",
        "buffer": Path("dashboard.zip").read_bytes(),
    }
    form: dict[str, Any] = {
        "formData": bundle,
        "passwords": json.dumps({"databases/vaisql.yaml": token} if token else {}),
    }
    api = f"{root}/api/v1"
    imported = page.request.post(
        f"{api}/dashboard/import/", multipart=form, headers={"Accept": "application/json"}
    )
    assert imported.ok, imported.text()

    database, dashboard = (
        max(page.request.get(f"{api}/{kind}/").json()["ids"]) for kind in ("database", "dashboard")
    )
    schema = "public" if token else "main"
    tables = page.request.get(f"{api}/database/{database}/tables/?q=(schema_name:{schema})").json()
    assert "history" in [it["value"] for it in tables["result"]], tables
    columns = page.request.get(
        f"{api}/database/{database}/table_metadata/?name=history&schema={schema}"
    ).json()
    assert {it["name"]: it["type"] for it in columns["columns"]}["captured_at"].startswith(
        "TIMESTAMP"
    ), columns

    responses: list[Response] = []
    page = page.context.new_page()
    page.on(
        "response", lambda it: responses.append(it) if "chart/data?form_data" in it.url else None
    )
    page.goto(f"{root}/superset/dashboard/{dashboard}/")
    page.get_by_text("/head/Conv").wait_for()
    page.locator("canvas").first.wait_for()
    page.get_by_text("no change").first.wait_for()
    charts = {
        json.loads(it.request.post_data or "")["form_data"].get("all_columns", [None, None])[1]: it
        for it in responses
    }
    latency, steps = (it["data"] for it in charts[None].json()["result"])
    assert_shown(numbers(latency), "SELECT median_us / 1000 FROM history")
    assert_shown(numbers(steps), "SELECT median_us / 1000 FROM history WHERE is_step")
    assert_shown(
        numbers(charts["run_id"].json()["result"][0]["data"], "change_pct"),
        "SELECT change_pct FROM models",
    )
    slowest = "SELECT mean_us / 1000 FROM layer_stats WHERE run_id LIKE '%-20'"
    assert_shown(numbers(charts["timeline"].json()["result"][0]["data"], "mean_ms"), slowest)
    assert page.get_by_text("/<b>/Relu").count() == 1

    # A range of time, and a grain, as a user would pick them.
    asked = json.loads(charts[None].request.post_data or "")
    query = asked["queries"][0]
    query["filters"] = [
        {"col": "captured_at", "op": "TEMPORAL_RANGE", "val": "2026-03-05 : 2026-03-08"}
    ]
    query["columns"][0]["timeGrain"] = query["extras"]["time_grain_sqla"] = "PT15M"
    narrowed = page.request.post(f"{api}/chart/data", data=asked).json()["result"][0]["data"]
    assert_shown(
        numbers(narrowed), "SELECT median_us / 1000 FROM history WHERE run_id ~ '-0[567]$'"
    )
    if PICTURE and token:
        page.wait_for_timeout(2000)
        page.screenshot(path=PICTURE[0])
    print(
        f"Superset draws the dashboard from {'the port' if token else 'the SQLite file'}, with vaisql's numbers."
    )


PICTURE = [os.path.abspath(it) for it in PICTURE]
with ExitStack() as stack:
    os.chdir(stack.enter_context(tempfile.TemporaryDirectory()))
    os.environ["VAISQL_STORE"] = "store"
    ingest_nights()
    vaisql("export", "sqlite", "--out", "vaisql.db")
    server = stack.enter_context(
        running(VAISQL, "serve", "-n", "-b", "127.0.0.1", "-p", "0", "--pg-port", "0")
    )
    assert server.stdout
    port_url = [server.stdout.readline().strip() for _ in range(2)][1]
    root = stack.enter_context(superset())
    browser = stack.enter_context(sync_playwright()).chromium.launch(
        executable_path=shutil.which("chromium")
    )
    context = browser.new_context(viewport={"width": 1400, "height": 1290})
    context.set_default_timeout(120_000)
    # Superset's pages would fetch a pixel from elsewhere.
    context.route(lambda url: not url.startswith(root), lambda route: route.abort())
    first = context.new_page()
    first.request.post(f"{root}/login/", form={"username": "admin", "password": PASSWORD})
    check(first, root, port_url, port_url.split(":")[2].split("@")[0])
    check(first, root, f"sqlite:///{Path('vaisql.db').resolve()}", "")
