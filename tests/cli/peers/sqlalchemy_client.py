"""Browses and queries `vaisql serve` with SQLAlchemy, and prints what it saw as JSON.

Usage: python sqlalchemy_client.py postgresql://vaisql:TOKEN@127.0.0.1:PORT/vaisql
"""

import json
import sys

from sqlalchemy import create_engine, inspect, make_url, text

LAYERS = text(
    "SELECT layer FROM layer_stats WHERE run_id = :run AND ordinal < :n ORDER BY timeline, ordinal"
)

engine = create_engine(make_url(sys.argv[1]).set(drivername="postgresql+psycopg"))
with engine.connect() as connection:
    inspector = inspect(connection)
    views = sorted(inspector.get_view_names())
    if "layer_stats" not in views:
        sys.exit(f"layer_stats is not among the views: {views}")
    columns = [column["name"] for column in inspector.get_columns("layer_stats")]
    rows = connection.scalars(LAYERS, {"run": "baseline", "n": 3}).all()
print(json.dumps({"views": views, "columns": columns, "rows": rows}))
