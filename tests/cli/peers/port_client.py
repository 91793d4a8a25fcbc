"""Checks the PostgreSQL port with psycopg and asyncpg: `port_client.py VAISQL URL CHECK`.

It runs in the folder of the server's store, which holds the runs `baseline` and `candidate`.
"""

import asyncio
import json
import subprocess
import sys
from datetime import date

import asyncpg
import psycopg

VAISQL, URL, CHECK = sys.argv[1:]

# The baseline has five layers. Each answer is known without vaisql, or is the shell's.
STATEMENTS = {
    "SELECT r.run_id, (SELECT max(s.ordinal) FROM layers s WHERE s.run_id = r.run_id) AS n "
    "FROM runs r WHERE kind <> 'merged' ORDER BY 1": None,
    "SELECT model, s.timeline FROM timelines s JOIN runs r USING (run_id) LIMIT 1": None,
    "SELECT * EXCLUDE (a) FROM (SELECT 1 AS a, 2 AS b)": [{"b": 2}],
    "FROM (VALUES (7)) t(a)": [{"a": 7}],
    "SELECT 2 ^ 3 AS a": None,
    "SELECT 'a''''b' AS a, '\\n' AS b": [{"a": "a''b", "b": "\\n"}],
    "SELECT count(*) AS n FROM layer_stats WHERE run_id = 'baseline' "
    """AND layer = ANY('{"head_gemm","stem_conv"}')""": [{"n": 2}],
    "SELECT to_char(DATE '2026-03-04', 'YYYY-MM-DD') AS a": [{"a": "2026-03-04"}],
}


def vaisql(*arguments):
    return subprocess.run([VAISQL, *arguments], check=True, capture_output=True, text=True).stdout


def connect(**options):
    return psycopg.connect(URL, autocommit=True, **options)


def value(connection, sql, *parameters):
    return connection.execute(sql, parameters or None).fetchone()[0]


def refusal(connection, sql, **options):
    try:
        connection.execute(sql, **options)
    except psycopg.Error as error:
        return error
    raise AssertionError(f"{sql} was accepted")


async def with_asyncpg(sql, *parameters):
    connection = await asyncpg.connect(URL)
    rows = await connection.fetch(sql, *parameters)
    await connection.close()
    return [dict(row) for row in rows]


def protocols():
    connection = connect(row_factory=psycopg.rows.dict_row)
    for sql, known in STATEMENTS.items():
        in_shell = json.loads(vaisql("query", "--format", "json", sql))
        assert in_shell == (known or in_shell), (sql, in_shell)
        assert None not in in_shell[0].values(), sql
        for prepare in (False, True):
            assert connection.execute(sql, prepare=prepare).fetchall() == in_shell, (sql, prepare)
        assert asyncio.run(with_asyncpg(sql)) == in_shell, sql
    for prepare in (False, True):
        refusal(connection, "SELECT (SELECT run_id FROM runs)", prepare=prepare)
        assert refusal(connection, "SELECT * FROM nowhere", prepare=prepare).sqlstate == "42P01"


def parameters():
    connection = connect()
    layers = "SELECT (SELECT count(*) FROM layer_stats WHERE run_id = %s)"
    assert value(connection, layers, "baseline") == 5
    assert value(connection, layers, "x' OR 1 = 1 --") == 0
    assert value(connection, "SELECT 191136 / %s", 1000.0) == 191.136
    assert value(connection, "SELECT 191136 / %s", 1000) == 191
    assert value(connection, "SELECT 1 -%s", -2) == 3
    listed = "SELECT count(*) FROM runs WHERE run_id = ANY(%s)"
    assert value(connection, listed, ["baseline", "candidate", "none"]) == 2
    # asyncpg asks the server for each parameter's type.
    for sql, given in {
        "SELECT count(*) + 1 AS n FROM runs WHERE run_id = $1": ["baseline"],
        "SELECT $1::int + $2::int AS n": [-1, 3],
        "SELECT count(*) AS n FROM runs WHERE run_id = ANY($1::text[])": [
            ["baseline", "candidate"]
        ],
        "SELECT count(*) AS n FROM runs WHERE run_id = ANY($1)": [["baseline", "candidate", "x"]],
        "SELECT value AS n FROM range(5) ORDER BY 1 LIMIT $1 OFFSET $2": [1, 2],
    }.items():
        assert asyncio.run(with_asyncpg(sql, *given)) == [{"n": 2}], sql

    with psycopg.connect(URL) as other, other.cursor("named") as cursor:
        cursor.execute("SELECT * FROM range(5)")
        assert (cursor.fetchmany(2), cursor.fetchall()) == ([(0,), (1,)], [(2,), (3,), (4,)])


def prepared():
    connection = connect()
    latest = "SELECT DISTINCT verdict FROM compare_total('baseline', 'latest')"
    for _ in range(2):
        assert connection.execute(latest, prepare=True).fetchall() == [("slower",)]
    members = "SELECT member_id FROM run_members WHERE run_id = 'baseline'"
    vaisql("merge", *[row[0] for row in connection.execute(members)][:2], "--run", "again")
    vaisql("rm", "candidate")
    assert connection.execute(latest, prepare=True).fetchall() == [("same",)]


def settings():
    connection = connect()
    day = "SELECT CAST(CAST('2026-03-04T20:00:00Z' AS TIMESTAMPTZ) AS DATE)"
    assert value(connection, day) == date(2026, 3, 4)
    connection.execute("SET TIME ZONE 'Asia/Tokyo'")
    assert value(connection, day) == date(2026, 3, 5)
    hours = "SELECT date_part('hour', ingested_at) FROM runs WHERE run_id = 'baseline'"
    assert (value(connection, hours) - value(connect(), hours)) % 24 == 9
    since = """SELECT bool_and(ingested_at >= ingested_at::timestamp
                               AND ingested_at >= ingested_at::date) FROM runs"""
    assert value(connection, since)

    threshold = "SELECT setting('stall_pct')"
    assert "vaisql.stall_pct" in str(refusal(connection, "SET stall_pct = 50"))
    connection.execute("SET vaisql.stall_pct = 50")
    assert value(connection, threshold) == 50
    connection.execute("DISCARD ALL")
    assert value(connection, threshold) == 20
    assert value(connect(options="-c vaisql.stall_pct=50"), threshold) == 50

    connection.execute("SET statement_timeout = 500")
    endless = "SELECT sum(value % 7) FROM range(1000000000000000)"
    assert refusal(connection, endless).sqlstate == "57014"


{check.__name__: check for check in (protocols, parameters, prepared, settings)}[CHECK]()
