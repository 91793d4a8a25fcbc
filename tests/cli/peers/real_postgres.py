"""Holds the port against a real PostgreSQL, which it starts: `real_postgres.py VAISQL URL CHECK`."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import psycopg

VAISQL, URL, CHECK = sys.argv[1:]
TIMES = """FROM (SELECT t, CAST(t AS date) AS d, n FROM (VALUES
    (TIMESTAMPTZ '2026-03-04 20:37:48.25+00', 1772656668),
    (TIMESTAMPTZ '2027-01-03 00:14:09+00', 5),
    (TIMESTAMPTZ '2025-12-31 23:59:59.999999+00', -12)) v(t, n)) v ORDER BY n"""
FAULTS = [
    "SELEKT 1",
    "SELECT * FROM nowhere",
    "SELECT * FROM pg_nowhere",
    "SELECT 'nowhere'::regclass",
    "SELECT nothing FROM (SELECT 1 AS a) t",
    "SELECT a FROM (SELECT 1 AS a) t, (SELECT 2 AS a) u",
    "SELECT a, count(*) FROM (SELECT 1 AS a) t",
    "SELECT nothing(1)",
    "SELECT 1 / 0",
    "SELECT CAST('x' AS integer)",
    "SELECT CAST('x' AS timestamp)",
    "SELECT CAST('x' AS date)",
    "SELECT CAST(100000 AS smallint)",
    "SELECT 'a' ~ '('",
    "SELECT true + 1",
    "SELECT (SELECT a FROM (VALUES (1), (2)) t(a))",
    "SELECT current_setting('nothing')",
    "FETCH 1 FROM nothing",
    "DECLARE c CURSOR FOR SELECT 1",
]
VALUES = r"""SELECT 1::smallint AS a, 2::integer AS b, 3::bigint AS c, 0.5::real AS d, 0.1::float AS e, true AS f,
    DATE '2026-03-04' AS g, TIMESTAMP '2026-03-04 05:06:07.500001' AS h,
    TIMESTAMPTZ '2026-03-04 05:06:07.000001+00' AS i,
    CAST(NULL AS text) AS j, '' AS k, 'a,"b"\c;' || chr(10) || chr(9) AS l, ARRAY[1::bigint, 2] AS m"""


@contextmanager
def postgres() -> Iterator[psycopg.Connection]:
    """It listens only on a socket in its own folder, and refuses to run as root."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program: str, *arguments: str) -> None:
            line = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(line, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        run(
            "initdb",
            "--no-sync",
            "--auth=trust",
            "--username=test",
            "--encoding=UTF8",
            "--locale=C",
        )
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-h '' -k {folder} -c timezone=UTC")
        try:
            yield psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def dates(connection: psycopg.Connection) -> Iterator[object]:
    lines = Path(__file__).with_name("dashboard_expressions.txt").read_text().splitlines()[1:]
    for zone in ["UTC", "Asia/Tokyo", "America/New_York"]:
        connection.execute(f"SET TIME ZONE '{zone}'")
        moment = datetime(2026, 3, 4, 22, 37, 48, 250000, timezone(timedelta(hours=2)))
        for mark in ("%t", "%b"):
            asked = f"SELECT t = {mark} AS a, t > {mark} AS b, {mark} AS c, t > '2026-03-04 20:37' AS d {TIMES}"
            yield connection.execute(
                asked, [moment, moment.replace(tzinfo=None), moment]
            ).fetchall()
        for start in range(0, len(lines), 20):
            some = lines[start : start + 20]
            columns = ", ".join(f"{line} AS c{at}" for at, line in enumerate(some))
            for row in connection.execute(f"SELECT {columns} {TIMES}".encode()):
                for line, value in zip(some, row, strict=True):
                    yield zone, line, float(value) if isinstance(value, Decimal) else value


def errors(connection: psycopg.Connection) -> Iterator[object]:
    for sql in FAULTS:
        try:
            yield sql, connection.execute(sql).fetchall()
        except psycopg.Error as error:
            yield sql, error.sqlstate


def types(connection: psycopg.Connection) -> Iterator[object]:
    for is_binary in (False, True):
        cursor = connection.execute(VALUES, binary=is_binary)
        yield from zip([it.type_code for it in cursor.description], cursor.fetchone(), strict=True)
    for options in [
        "",
        "CSV HEADER",
        "(FORMAT csv, DELIMITER ';', NULL 'none')",
        "(FORMAT binary)",
    ]:
        with connection.cursor().copy(f"COPY ({VALUES}) TO STDOUT {options}") as copy:
            yield b"".join(copy)
    yield from connection.execute(
        """SELECT oid, typname, typlen, typcategory, typarray, typreceive::text, typsend::text,
               format_type(oid, NULL), format_type(typarray, NULL)
           FROM pg_type
           WHERE oid IN (16, 17, 20, 21, 23, 25, 26, 114, 700, 701, 1042, 1043, 1082, 1083, 1114, 1184, 1186, 1700)
           ORDER BY 1"""
    )


with postgres() as theirs, psycopg.connect(URL, autocommit=True) as ours:
    answers = [
        it
        for check in (types, errors, dates)
        for it in zip(check(theirs), check(ours), strict=True)
    ]
    differences = [pair for pair in answers if pair[0] != pair[1]]
    assert len(answers) > 1000 and not differences, "\n".join(map(str, differences))
