import _thread
import os
import subprocess
import sys
import threading
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy
import pyarrow
import pytest
import vaisql
from conftest import command, timers

ENDLESS = "SELECT sum(value % 7) FROM range(1000000000000000)"


def test_parameters_come_back_as_they_were_given():
    store, moment = vaisql.open(), datetime(1969, 3, 4, 5, 6, 7, 890, timezone(timedelta(hours=2)))
    values = (None, True, -(2**63), 0.1, float("inf"), "'; DROP -- $1 \\ é", [1, None], moment)
    assert (
        store.sql(
            "SELECT " + ", ".join(f"? AS c{at}" for at in range(len(values))), values
        ).fetchone()
        == values
    )
    named = {"n": numpy.int32(2), "xs": numpy.array([0.5, 1.5]), "day": date(2026, 1, 2)}
    assert store.sql("SELECT $xs[$n], CAST($day AS DATE)", named).fetchone() == (1.5, named["day"])
    for wrong in [object()], [numpy.datetime64("2026-01-01T00:00:00.000000001")], "text":
        with pytest.raises(TypeError):
            store.sql("SELECT ?", wrong)


def test_plain_values_agree_with_pyarrows():
    result = vaisql.open().sql(
        """SELECT 1::TINYINT a, 18446744073709551615 b, 0.5::REAL c, 1.25::DECIMAL(5, 2) d, 'x'::VARCHAR e, X'00ff' f,
                  DATE '2026-01-02' g, TIMESTAMP '2026-01-02 03:04:05.000006' h, TIMESTAMPTZ '2026-01-02 03:04:05+01' i,
                  [[1], [], NULL] j, named_struct('k', NULL, 'l', [2.5]) m,
                  arrow_cast('y', 'Dictionary(Int32, Utf8)') n,
                  TIMESTAMP '2026-01-02' - TIMESTAMP '2026-01-01' o, NULL p"""
    )
    (ours,), (theirs,) = result.fetchall(), result.arrow().to_pylist()
    assert dict(zip(result.columns, ours, strict=True)) == theirs
    assert ours[3] == Decimal("1.25")


def test_each_library_reads_a_result_again_and_again(store, monkeypatch):
    result = store.sql("SELECT run_id, median_us, NULL::BIGINT AS none FROM run_summary ORDER BY 2")
    # Two layers, each 4.5 cycles over its length in the median inference.
    expected = [("fast", 4.009, None), ("again", 4.01, None), ("slow", 7.009, None)]
    assert (
        result.fetchall() == result.pl().rows() == duckdb.from_arrow(result).fetchall() == expected
    )
    assert list(iter(result.fetchone, None)) == expected
    assert result.df().median_us.tolist() == [4.009, 4.01, 7.009]
    assert store.sql("SELECT run_id FROM runs WHERE false").pl().columns == ["run_id"]
    assert store.sql("CREATE VIEW v AS SELECT 1").arrow().shape == (0, 0)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert result.df().run_id.tolist() == ["fast", "again", "slow"]


def test_ten_million_rows_reach_pyarrow_with_no_copy():
    rows = 10_000_000
    result = vaisql.open().sql(
        "SELECT value, CAST(value % 10 AS TEXT) AS digit FROM range(?)", [rows]
    )
    before = pyarrow.total_allocated_bytes()
    first, second = result.arrow(), result.arrow()
    assert pyarrow.total_allocated_bytes() - before < first.nbytes / 100

    def addresses(table):
        return [chunk.buffers()[-1].address for column in table.columns for chunk in column.chunks]

    assert addresses(first) == addresses(second)
    del result, second
    assert first["value"].to_numpy().sum() == rows * (rows - 1) // 2


def test_a_result_prints_as_the_terminal_does_and_its_html_escapes_a_captures_text():
    store, name = vaisql.open(), "<img src=x onerror=alert(1)>"
    Path("t.json").write_text(timers(3000, 1000))
    Path("names.csv").write_text(f"id,name\n1,{name}\n2,b\n")
    (run,) = store.ingest("t.json", names="names.csv")
    sql = "SELECT layer, median_us FROM layer_stats ORDER BY 2"
    assert repr(store.sql(sql)) + "\n" == command("query", sql)
    for shown in store.sql(sql), run.report("layers"), store.compare(run, run, all=True):
        assert "&lt;img src=x" in shown._repr_html_()
        assert "<img" not in shown._repr_html_()
    assert "Summary of t" in run._repr_html_()
    assert str(store.sql("SELECT * FROM range(1000)")).endswith("960 more rows; .df() shows them")


def test_another_thread_runs_during_a_query_and_its_ctrl_c_cancels_it(store):
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        store.sql(ENDLESS)
    # This would wait for ever if the query still held the store.
    assert store.remove("slow") == ["slow"]


def test_importing_it_loads_no_optional_library():
    script = "import sys, vaisql; print({'numpy', 'pandas', 'polars', 'pyarrow', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_result_can_be_printed_in_a_windows_code_page(store):
    script = "import vaisql; print(vaisql.open().report('layers'))"
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    text = subprocess.check_output([sys.executable, "-c", script], env=environment).decode("cp1252")
    assert all(part in text for part in ["-----", "6.00 µs", "##########"])
