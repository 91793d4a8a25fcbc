"""These tests run against the installed wheel."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

import pytest
import vaisql

PROJECT = Path(__file__).parents[2]
COMMAND = str(Path(sysconfig.get_path("scripts")) / "vaisql")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "VAISQL_STORE", "VAISQL_TOKEN", "COLUMNS":
        monkeypatch.delenv(name, raising=False)


def command(*arguments, status=0):
    # The readline library sets COLUMNS behind the back of os.environ.
    ended = subprocess.run(
        [COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", env=os.environ
    )
    assert ended.returncode == status, ended.stderr
    return ended.stderr if status else ended.stdout


def timers(*lengths, inferences=9):
    """Synthetic timers of a 1000 MHz NPU. Inference n takes n cycles more in each layer."""
    records, cycle = [], 0
    for inference in range(inferences):
        for layer, length in enumerate([100, *(it + inference for it in lengths)]):
            cycle += length
            records.append({"id": layer, "cycle": cycle})
    version = {"major": 1, "minor": 1, "patch": 0}
    header = {"schema_version": version, "device": "Client", "clock_freq_MHz": 1000}
    return json.dumps({"header": header, "record_timer_ts": records})


@pytest.fixture
def store():
    """The runs `fast`, `again` and `slow`, in which the first layer takes twice as long."""
    store = vaisql.open()
    for name, cycles in {"fast": 3000, "again": 3001, "slow": 6000}.items():
        Path(name).write_text(timers(cycles, 1000))
        store.ingest(name, model="net")
    return store
