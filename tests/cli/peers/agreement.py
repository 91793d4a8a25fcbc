"""Seeded queries must give the same rows from `vaisql query`, both protocols and DuckDB:
`agreement.py VAISQL URL COUNT`.

It runs in the folder of the server's store. A query may fail, but then it must fail on every route of vaisql's.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import psycopg
import psycopg2
from seeded_queries import VIEWS, Query, are_alike

VAISQL, URL, COUNT = sys.argv[1:]


def fetch(connection: object, *query: object, **options: object) -> list | None:
    try:
        cursor = connection.cursor()
        cursor.execute(*query, **options)
        return cursor.fetchall()
    except (psycopg.Error, psycopg2.Error):
        return None


def judge(seed: int) -> str:
    query = Query(seed).with_values()
    with psycopg.connect(URL) as extended, psycopg2.connect(URL) as simple:
        text = simple.cursor().mogrify(*query).decode()
        answers = [fetch(simple, text), fetch(extended, *query, prepare=True, binary=seed % 4 < 2)]
    simple.close()
    shell = subprocess.run([VAISQL, "query", "--format", "json", text], capture_output=True)
    answers.append(
        None if shell.returncode else [list(row.values()) for row in json.loads(shell.stdout)]
    )
    if answers == [None] * 3:
        print("refused:", text, shell.stderr.decode())
        return "refused"
    duck = DUCK.cursor().execute("SET TimeZone = 'UTC'; SET integer_division = true")
    reference = duck.sql(text).to_arrow_table()
    reference = list(zip(*(column.to_pylist() for column in reference.columns), strict=True))
    if all(rows is not None and are_alike(rows, reference) for rows in answers):
        return "alike" if reference else "empty"
    return f"{text}\n" + "\n".join(str(rows)[:300] for rows in [*answers, reference])


subprocess.run([VAISQL, "export", "parquet", "--out", "views"], check=True, capture_output=True)
DUCK = duckdb.connect()
for view in VIEWS:
    DUCK.execute(f"CREATE TABLE {view} AS FROM 'views/{view}.parquet'")
outcomes = list(ThreadPoolExecutor(2).map(judge, range(int(COUNT))))
counts = {kind: outcomes.count(kind) for kind in ("alike", "empty", "refused")}
print(counts)
assert sum(counts.values()) == len(outcomes), "\n\n".join(it for it in outcomes if it not in counts)
assert counts["alike"] > 0.6 * len(outcomes), counts
