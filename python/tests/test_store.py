import os
import pickle
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import psycopg
import pytest
import vaisql
from conftest import PROJECT, command, timers


def test_the_operations_do_what_the_commands_do(store):
    assert str(store.report("layers", "fast")) + "\n" == command(
        "report", "layers", "--run", "fast"
    )
    assert str(store.compare("fast", "slow")) + "\n" == command("compare", "fast", "slow")
    # Without the warm-up, the eight inferences take 1 to 8 cycles more.
    layers = store.report("layers", tags={"model": "net"}, limit=1).df()
    assert layers.median_us.tolist() == [6.0045]

    merged = store.merge(["fast", "again"], run="both", tags={"n": 2})
    assert (merged, merged.store) == ("both", store)
    assert store.tag(merged, {"a b": 1}, n=None) == {"model": "net", "a b": "1"}
    assert pickle.loads(pickle.dumps(merged)).report().fetchone()[0] == "both"
    assert store.remove("a b=1") == ["both"]
    assert store.sql("SELECT count(*) FROM runs").fetchone() == (3,)


def test_ingest_takes_the_commands_options_and_warns_of_losses():
    store, demo = vaisql.open(Path("é store")), PROJECT / "fixtures/demo/baseline"
    *members, merged = store.ingest(demo, merge=True, run="all", frequency=500)
    assert (len(members), merged) == (4, "all")
    assert store.sql("SELECT DISTINCT clock_mhz FROM runs").fetchall() == [(500,)]

    Path("cut.json").write_text((PROJECT / "fixtures/onnxruntime/convnet.json").read_text()[:9000])
    with pytest.raises(vaisql.CaptureError, match="leave out strict=True"):
        store.ingest("cut.json", strict=True)
    with pytest.warns(vaisql.VaisqlWarning, match="cut.json of run cut") as heard:
        assert store.ingest(["cut.json"]) == ["cut"]
    assert heard[0].filename == __file__


def test_a_store_stays_where_it_was_opened_and_keeps_its_session(store, monkeypatch):
    monkeypatch.chdir("..")
    store.sql("CREATE VIEW mine AS SELECT run_id FROM runs; SET vaisql.min_change_pct = 500")
    assert len(store.sql("SELECT * FROM mine")) == 3
    assert store.compare("fast", "slow", gate=True).outcome == "pass"
    assert store.compare("fast", "slow", gate="total", min_change_pct=5).outcome == "fail"


def test_errors_have_types_and_remedies(store):
    Path("notes.txt").write_text("nothing")
    for kind, words, call in [
        (
            vaisql.SqlError,
            "did you mean layer_stats",
            lambda: store.sql("SELECT * FROM layer_stat"),
        ),
        (vaisql.SqlError, "abc", lambda: store.sql("SELECT CAST('abc' AS INT)")),
        (vaisql.SqlError, r"line 1: SELECT 1 \+\n +\^", lambda: store.sql("SELECT 1 +")),
        (vaisql.UnknownRunError, "nobody", lambda: store.report("layers", "nobody")),
        (vaisql.NameTakenError, "add replace=True", lambda: store.ingest("slow", run="fast")),
        (vaisql.CaptureError, "notes.txt", lambda: store.ingest("notes.txt")),
        (OSError, "absent", lambda: store.ingest("absent")),
        (vaisql.Error, "no_such", lambda: vaisql.open(no_such=1)),
        (ValueError, "by is one of", lambda: store.compare("fast", "slow", by="tile")),
        (ValueError, "is of the store", lambda: store.remove(vaisql.open("other").ingest("fast"))),
    ]:
        with pytest.raises(kind, match=words):
            call()
    Path("vaisql-data/layers/slow.parquet").write_text("spoilt")
    with pytest.raises(vaisql.DamagedStoreError) as raised:
        store.sql("SELECT * FROM layers")
    assert "vaisql check" in raised.value.remedy


def test_assert_not_slower_fails_with_the_comparison_and_on_doubt(store):
    assert vaisql.assert_not_slower("fast", "again").outcome == "pass"
    with pytest.raises(AssertionError, match=r"(?s)slow is slower than fast.*id_1.*Gate failed"):
        vaisql.assert_not_slower("fast", "slow", store=store)
    vaisql.assert_not_slower("fast", "slow", min_change_pct=500)

    (other,) = store.ingest(PROJECT / "fixtures/onnxruntime/convnet.json")
    with pytest.raises(AssertionError, match="Gate undecided"):
        vaisql.assert_not_slower("fast", other)
    assert vaisql.assert_not_slower("fast", other, allow_undecided=True).outcome == "undecided"


def status_of(url):
    try:
        with urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        ).open(url) as page:
            return page.status, page.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, ""
    except (urllib.error.URLError, ConnectionError):
        return None, ""


def test_the_server_answers_sql_and_runs_nothing_from_the_working_directory(store):
    for name in "vaisql", "_native", "threading", "importlib":
        Path(f"{name}.py").write_text("open('ran', 'w')")
    with store.serve(token="a b&c", pg_port=0) as server:
        assert "slow" in status_of(server.url)[1]
        assert status_of(server.url.split("?")[0])[0] in (401, 403)
        with psycopg.connect(server.postgres_url) as connection:
            assert connection.execute("SELECT count(*) FROM runs").fetchone() == (3,)
        with pytest.raises(vaisql.Error, match="cannot listen"):
            store.serve(port=int(server.url.split(":")[2].split("/")[0]))
    assert status_of(server.url)[0] is None
    assert not Path("ran").exists()


def test_the_server_ends_with_a_python_that_is_killed(store):
    script = "import vaisql; print(vaisql.open().serve(), flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as python:
        url = python.stdout.readline().strip()
        assert status_of(url)[0] == 200
        python.kill()
    assert any(time.sleep(0.1) or status_of(url)[0] is None for _ in range(300))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="only Unix forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_is_refused_and_does_not_hang(store):
    if not (child := os.fork()):
        try:
            store.ingest("fast", run="copy")
        except RuntimeError as error:
            os._exit(7 if "spawn" in str(error) else 1)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


def test_the_command_gives_its_status_and_its_version():
    assert command("--version") == f"vaisql {vaisql.__version__}\n"
    assert "Usage: vaisql run" in command("run", status=2)
    for name, cycles in ("a", 1000), ("b", 2000):
        Path(name).write_text(timers(cycles, 500))
    command("ingest", "a", "b")
    command("compare", "a", "b", "--fail-on-regression", status=1)
    shutil.rmtree("vaisql-data")
    assert "help" in command("report", "summary", status=2)


def test_runs_are_pushed_and_pulled():
    mine, theirs = vaisql.open("mine"), vaisql.open("theirs")
    mine.ingest(PROJECT / "fixtures/onnxruntime/convnet.json", tags={"a": "b"})
    assert (mine.push("theirs"), mine.push(theirs)) == (["convnet"], [])
    assert vaisql.open("third").pull(theirs, "a=b") == ["convnet"]
    with pytest.raises(vaisql.Error, match="s3://BUCKET/PREFIX"):
        vaisql.open("s3://key:secret@bucket/x")


def test_an_address_in_a_path_is_not_taken_for_a_folder():
    with pytest.raises(vaisql.Error, match="s3://BUCKET/PREFIX"):
        vaisql.open(Path("s3://lab/store"))
