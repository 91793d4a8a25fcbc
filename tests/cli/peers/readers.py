"""Checks that other engines read a store, and its Parquet export, as vaisql does.

Usage: python readers.py VAISQL STORE EXPORT_DIR ENGINE...
The engines are duckdb, pandas, polars, fastparquet, spark and hyper.
"""

import json
import math
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Row = dict[str, Any]
# Takes a table's folder or a view's file.
Reader = Callable[[Path], list[Row]]


def pattern(path: Path) -> str:
    return str(path / "*.parquet" if path.is_dir() else path)


@contextmanager
def duckdb_reader() -> Iterator[Reader]:
    import duckdb

    with duckdb.connect() as connection:
        yield lambda path: connection.read_parquet(pattern(path)).to_arrow_table().to_pylist()


@contextmanager
def pandas_reader() -> Iterator[Reader]:
    import pandas

    def read(path: Path) -> list[Row]:
        rows = pandas.read_parquet(path, dtype_backend="numpy_nullable").to_dict("records")
        return [{name: None if pandas.isna(v) else v for name, v in row.items()} for row in rows]

    yield read


@contextmanager
def polars_reader() -> Iterator[Reader]:
    import polars

    yield lambda path: polars.read_parquet(pattern(path)).to_dicts()


@contextmanager
def fastparquet_reader() -> Iterator[Reader]:
    import fastparquet
    import pandas

    def read(path: Path) -> list[Row]:
        files = sorted(path.glob("*.parquet")) if path.is_dir() else [path]
        frames = (fastparquet.ParquetFile(str(file)).to_pandas() for file in files)
        rows = [row for frame in frames for row in frame.to_dict("records")]
        return [{name: None if pandas.isna(v) else v for name, v in row.items()} for row in rows]

    yield read


@contextmanager
def spark_reader() -> Iterator[Reader]:
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = (
        SparkSession.builder.master("local[1]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
    )
    with builder.getOrCreate() as spark:
        yield lambda path: [row.asDict() for row in spark.read.parquet(str(path)).collect()]


@contextmanager
def hyper_reader() -> Iterator[Reader]:
    import tableauhyperapi as hyper

    def plain(value: object) -> object:
        return value.to_datetime() if isinstance(value, hyper.Timestamp) else value

    def read(path: Path) -> list[Row]:
        files = sorted(path.glob("*.parquet")) if path.is_dir() else [path]
        listed = ", ".join(hyper.escape_string_literal(str(file)) for file in files)
        with connection.execute_query(f"SELECT * FROM external(ARRAY[{listed}])") as result:
            names = [column.name.unescaped for column in result.schema.columns]
            return [dict(zip(names, map(plain, row), strict=True)) for row in result]

    telemetry = hyper.Telemetry.DO_NOT_SEND_USAGE_DATA_TO_TABLEAU
    with (
        hyper.HyperProcess(telemetry, parameters={"log_config": ""}) as process,
        hyper.Connection(process.endpoint) as connection,
    ):
        yield read


ENGINES = {
    "duckdb": duckdb_reader,
    "pandas": pandas_reader,
    "polars": polars_reader,
    "fastparquet": fastparquet_reader,
    "spark": spark_reader,
    "hyper": hyper_reader,
}


def query(vaisql: str, store: str, name: str) -> list[Row]:
    command = [vaisql, "--store", store, "query", f'SELECT * FROM "{name}"', "--format", "json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def normalised(value: object) -> object:
    """Spells a timestamp as vaisql's JSON does."""
    if not isinstance(value, datetime):
        return value
    moment = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
    if moment.microsecond and not moment.microsecond % 1000:
        return moment.isoformat(timespec="milliseconds") + "Z"
    return moment.isoformat() + "Z"


def order(row: Row) -> list[tuple[bool, object]]:
    """Rounds floats, so that noise in their last digits does not reorder the rows."""
    return [(v is None, float(f"{v:.6g}") if isinstance(v, float) else v) for v in row.values()]


def same(ours: object, theirs: object) -> bool:
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)
    return ours == theirs


def difference(expected: list[Row], found: list[Row]) -> str | None:
    if len(found) != len(expected):
        return f"{len(found)} rows, but vaisql has {len(expected)}"
    found = [{name: normalised(value) for name, value in row.items()} for row in found]
    for ours, theirs in zip(sorted(expected, key=order), sorted(found, key=order), strict=True):
        if list(ours) != list(theirs) or not all(map(same, ours.values(), theirs.values())):
            return f"the row\n  {theirs}\nwhere vaisql has\n  {ours}"
    return None


def main(arguments: list[str]) -> None:
    if len(arguments) < 4 or not set(arguments[3:]) <= set(ENGINES):
        sys.exit(__doc__)
    vaisql, store, export, *engines = arguments
    tables = sorted({file.parent for file in Path(store).resolve().glob("[!.]*/*.parquet")})
    views = sorted(Path(export).resolve().glob("*.parquet"))
    expected = {path: query(vaisql, store, path.stem) for path in tables + views}
    for paths, folder in (tables, store), (views, export):
        if not any(expected[path] for path in paths):
            sys.exit(f"nothing to compare: {folder} has no rows")
    for engine in engines:
        with ENGINES[engine]() as read:
            for path, rows in expected.items():
                if problem := difference(rows, read(path)):
                    sys.exit(f"{engine}: {path} gives {problem}")
        print(f"{engine}: {len(tables)} tables and {len(views)} views agree", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
