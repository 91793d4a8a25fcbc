"""What real drivers ask of the port: `drivers.py VAISQL URL CHECK`.

It runs in the folder of the server's store, which holds the runs `baseline` and `candidate`.
"""

import asyncio
import sys
from pathlib import Path

import adbc_driver_postgresql.dbapi
import asyncpg
import psycopg
import pyarrow.parquet
import sqlalchemy

VAISQL, URL, CHECK = sys.argv[1:]
LAYERS = ["stem_conv", "backbone_conv", "neck_transpose", "head_gemm", "output_add"]
# The store's own file says what this table's columns are.
RUNS = pyarrow.parquet.read_schema("vaisql-data/runs/baseline.parquet")


def reflection():
    for driver in ["psycopg", "psycopg2"]:
        engine = sqlalchemy.create_engine(URL.replace("://", f"+{driver}://", 1))
        inspector = sqlalchemy.inspect(engine)
        assert "public" in inspector.get_schema_names()
        assert "layer_stats" in inspector.get_view_names()
        assert inspector.has_table("runs") and not inspector.has_table("walks")
        assert "layer_samples" in inspector.get_view_definition("layer_observations")
        runs = sqlalchemy.Table("runs", sqlalchemy.MetaData(), autoload_with=engine)
        assert (runs.c.keys(), runs.comment) == (RUNS.names, "One row per run.")
        assert runs.c.ingested_at.type.timezone and runs.c.clock_mhz.type.python_type is float
        stats = sqlalchemy.Table(
            "layer_stats", runs.metadata, schema="public", autoload_with=engine
        )
        assert "median" in stats.c.median_us.comment
        is_wanted = (stats.c.run_id == "baseline") & stats.c.layer.endswith(
            "_conv", autoescape=True
        )
        with engine.connect() as connection:
            query = sqlalchemy.select(stats.c.layer).where(is_wanted).order_by(stats.c.ordinal)
            assert connection.scalars(query).all() == LAYERS[:2]
            streamed = connection.execution_options(stream_results=True).scalars(query)
            assert list(streamed) == LAYERS[:2]


def pool():
    async def work():
        async with asyncpg.create_pool(URL, min_size=1, max_size=2) as pool:
            for _ in range(2):
                assert await pool.fetchval("SELECT [1.5, 2] || $1::float8[]", [3]) == [1.5, 2, 3]
            async with pool.acquire() as connection, connection.transaction():
                rows = connection.cursor("SELECT * FROM range(5)", prefetch=2)
                assert [row[0] async for row in rows] == [0, 1, 2, 3, 4]
                await connection.copy_from_query("SELECT '=1', -1", output="out.csv", format="csv")
                assert Path("out.csv").read_text() == "'=1,-1\n"

    asyncio.run(work())


def arrow():
    with adbc_driver_postgresql.dbapi.connect(URL) as connection, connection.cursor() as cursor:
        cursor.execute("SELECT * FROM runs WHERE run_id = 'baseline'")
        stored = pyarrow.parquet.read_table("vaisql-data/runs/baseline.parquet")
        assert cursor.fetch_arrow_table().to_pylist() == stored.to_pylist()
        cursor.execute(
            "SELECT layer FROM layer_stats WHERE run_id = $1 ORDER BY ordinal", ["baseline"]
        )
        assert cursor.fetch_arrow_table()["layer"].to_pylist() == LAYERS
        cursor.execute("SELECT 1 WHERE false")
        assert not cursor.fetchall()
        assert connection.adbc_get_table_schema("runs").types == RUNS.types
        objects = connection.adbc_get_objects(table_name_filter="runs").read_all().to_pylist()
        (table,) = objects[0]["catalog_db_schemas"][0]["db_schema_tables"]
        assert [column["column_name"] for column in table["table_columns"]] == RUNS.names


def forms():
    """Queries of the forms that Grafana, Metabase, Npgsql and DBeaver send, on both protocols."""
    text = Path(__file__).with_name("catalog_queries.sql").read_text()
    connection = psycopg.connect(URL, autocommit=True)
    for case in text.split("\n\n")[1:]:
        sql, expected = case.rsplit("\n-- gives ", 1)
        for options in [{}, {"prepare": True}, {"binary": True}]:
            rows = connection.execute(sql, **options).fetchall()
            shown = " | ".join(",".join(map(str, row)) for row in rows)
            assert shown == expected.strip().replace("(nothing)", ""), (sql, options, shown)


{check.__name__: check for check in (reflection, pool, arrow, forms)}[CHECK]()
