"""Queries with subqueries, windows, dates and parameters, each from a seed, and how their rows are compared."""

import math
import random
from datetime import UTC, date, datetime
from decimal import Decimal

# Each view's columns of text, whole numbers and fractions, and those that order its rows fully.
VIEWS = {
    "layer_stats": (
        "layer op_type run_id",
        "ordinal samples",
        "median_us mean_us share_pct",
        "run_id, layer",
    ),
    "run_layers": ("layer block run_id", "ordinal macs timer_id", "ordinal", "run_id, layer"),
    "history": ("run_id verdict tags", "ordinal inferences", "median_us change_pct", "run_id"),
    "run_summary": ("run_id timeline device", "inferences", "p95_us warmup_us", "run_id, timeline"),
}
TIME = "(TIMESTAMPTZ '2026-01-30 21:00:00.25+00' + INTERVAL '7 hours 11 minutes' * (37 * {whole}))"


class Query:
    def __init__(self, seed: int) -> None:
        self.pick, self.values = random.Random(seed).choice, []
        self.view = self.pick(list(VIEWS))
        forms = [self.rows, self.groups, self.windows, self.dates, self.subquery, self.sets]
        self.sql = forms[seed % len(forms)]()

    def column(self, kind: int, table: str = "a") -> str:
        return f"{table}.{self.pick(VIEWS[self.view][kind].split())}"

    def given(self, *choices: object) -> str:
        self.values.append(self.pick(choices))
        return f"%(p{len(self.values)})s"

    def number(self, table: str = "a") -> str:
        whole, fraction = self.column(1, table), self.column(2, table)
        forms = [
            "{w}",
            "{f}",
            "{w} * 2 - 3",
            "{f} / 7.0",
            "coalesce({f}, -1)",
            "abs({f} - 500)",
            "CAST({f} / 3.0 AS BIGINT)",
            "nullif({w}, 1)",
            "{w} / 2",
            "CAST({w} AS DOUBLE PRECISION) / 3",
            "floor({f})",
            "greatest({w}, 2)",
        ]
        return self.pick(forms).format(w=whole, f=fraction)

    def condition(self, table: str = "a") -> str:
        text, number = self.column(0, table), self.number(table)
        forms = [
            lambda: f"{number} {self.pick(['<', '>=', '<>'])} {self.given(2, 250.5, -1)}",
            lambda: (
                f"{text} {self.pick(['LIKE', 'NOT LIKE', 'ILIKE'])} {self.given('%conv', 'B%', '%a_e%')}"
            ),
            lambda: (
                f"{text} {self.pick(['=', 'IS DISTINCT FROM'])} {self.given('baseline', 'head_gemm', 'it' + chr(39))}"
            ),
            lambda: (
                f"{text} {self.pick(['IN', 'NOT IN'])} ('candidate', {self.given('npu', 'stem_conv', None)})"
            ),
            lambda: f"{number} BETWEEN {self.given(0, 1.5)} AND {self.given(3, 900.0)}",
            lambda: (
                f"({self.condition(table)} {self.pick(['OR', 'AND', 'OR NOT'])} {text} IS NULL)"
            ),
        ]
        return self.pick(forms)()

    def key(self) -> str:
        return ", ".join(f"a.{it}" for it in VIEWS[self.view][3].split(", "))

    def rows(self) -> str:
        case = (
            f"CASE WHEN {self.condition()} THEN upper({self.column(0)}) "
            f"ELSE substr({self.column(0)}, 2, 3) || '!' END"
        )
        return (
            f"SELECT {case} AS x, {self.number()} AS y FROM {self.view} a "
            f"WHERE {self.condition()} ORDER BY y DESC, {self.key()} LIMIT {self.given(3, 50)}"
        )

    def groups(self) -> str:
        measure = self.pick(
            [
                "sum({})",
                "avg({})",
                "max({})",
                "count(DISTINCT {})",
                "count({})",
                "median(CAST({} AS DOUBLE PRECISION))",
            ]
        )
        group = self.pick(["{}", "ROLLUP ({})"]).format(text := self.column(0))
        return (
            f"SELECT {text} AS x, {measure.format(self.number())} AS y, "
            f"count(*) FILTER (WHERE {self.condition()}) AS z "
            f"FROM {self.view} a GROUP BY {group} HAVING count(*) > {self.given(0, 1)}"
        )

    def windows(self) -> str:
        call = self.pick(
            [
                "row_number()",
                "lag({})",
                "lead({}, 2)",
                "sum({})",
                "avg({})",
                "first_value({})",
                "ntile(3)",
                "min({})",
            ]
        )
        frame = (
            self.pick(["", "ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING"])
            if call[:3] in "sum avg min"
            else ""
        )
        window = f"PARTITION BY {self.column(0)} ORDER BY {self.key()} {frame}"
        return (
            f"SELECT {self.key()}, {call.format(self.number())} OVER ({window}) AS x, "
            f"rank() OVER (ORDER BY {self.column(1)}) AS y FROM {self.view} a WHERE {self.condition()}"
        )

    def dates(self) -> str:
        time = TIME.format(whole=f"coalesce({self.column(1)}, 0)".replace("macs", "ordinal"))
        unit = self.pick(["hour", "day", "week", "month", "quarter", "year"])
        forms = [
            f"date_trunc('{unit}', {time})",
            f"extract({self.pick([unit, 'dow', 'isodow', 'doy', 'epoch', 'minute'])} FROM {time})",
            f"CAST({time} AS date) + 3",
            f"CAST({time} AS date) - DATE '2026-01-01'",
            f"{time} - INTERVAL '1 month'",
            f"CAST({time} AS text)",
            f"CAST({time} AT TIME ZONE 'Asia/Tokyo' AS date)",
        ]
        since = self.given(datetime(2026, 2, 10, 3, tzinfo=UTC), date(2026, 1, 31))
        return f"SELECT {self.pick(forms)} AS x, count(*) AS y FROM {self.view} a WHERE {time} >= {since} GROUP BY 1"

    def subquery(self) -> str:
        tie = self.pick(["", " AND b.run_id = a.run_id"])
        inner = f"FROM {self.view} b WHERE {self.condition('b')}{tie}"
        test = self.pick(
            [
                "{own} IN (SELECT {other} {inner})",
                "{own} NOT IN (SELECT {other} {inner})",
                "NOT EXISTS (SELECT 1 {inner})",
                "{own} >= ALL (SELECT {other} {inner})",
                "{own} < ANY (SELECT {other} {inner})",
                "{own} > (SELECT avg({other}) {inner})",
                "(SELECT count(*) {inner}) < 2",
            ]
        ).format(own=self.number(), other=self.number("b"), inner=inner)
        form = self.pick(
            ["SELECT {key} FROM {view} a WHERE {test}", "SELECT {key}, {test} AS x FROM {view} a"]
        )
        return form.format(key=self.key(), view=self.view, test=test)

    def sets(self) -> str:
        sides = [
            f"SELECT {self.column(0)} AS x, {self.column(1)} AS y FROM {self.view} a WHERE {self.condition()}"
            for _ in "ab"
        ]
        join = (
            f"WITH l AS ({sides[0]}), r AS ({sides[1]}) "
            f"SELECT l.x, r.y FROM l {self.pick(['LEFT', 'FULL', ''])} JOIN r ON l.x = r.x"
        )
        return self.pick(
            [join, f" {self.pick(['UNION', 'UNION ALL', 'EXCEPT', 'INTERSECT'])} ".join(sides)]
        )

    def with_values(self) -> tuple[str, dict[str, object]]:
        return self.sql, {f"p{at + 1}": value for at, value in enumerate(self.values)}


def plain(value: object) -> object:
    """JSON has a time as text."""
    if isinstance(value, str) and value[:2] == "20" and value[10:11] in ("T", ""):
        value = datetime.fromisoformat(value) if "T" in value else date.fromisoformat(value)
    if isinstance(value, datetime):
        return value.replace(tzinfo=value.tzinfo or UTC).timestamp()
    return float(value) if isinstance(value, Decimal | int) else value


def are_alike(ours: list, theirs: list) -> bool:
    def cells(rows: list) -> list:
        rounded = [[plain(it) for it in row] for row in rows]
        rounded.sort(
            key=lambda row: [f"{it:.6e}" if isinstance(it, float) else str(it) for it in row]
        )
        return [it for row in rounded for it in row]

    return len(ours) == len(theirs) and all(
        a == b
        or (
            isinstance(a, float)
            and isinstance(b, float)
            and math.isclose(a, b, rel_tol=1e-12, abs_tol=1e-9)
        )
        for a, b in zip(cells(ours), cells(theirs), strict=True)
    )
