"""Measures how often vaisql's verdicts are right, on repeats of one unchanged model.

    python benches/verdict_rates.py target/release/vaisql FOLDER

FOLDER holds 20 or more ONNX Runtime profiles (.json or .json.gz), each from its own process, named
in order of capture. Regressions are planted by stretching their events. Steps are also given to
Apache Otava, if `apache-otava` is installed. docs/compare.md has the method and the figures.
"""

import argparse
import bisect
import gzip
import itertools
import json
import random
import statistics
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Rates = dict[str, float]
Change = Callable[[list[Row]], list[Row]]

# The gate's, in order of exit status.
OUTCOMES = ("pass", "fail", "undecided")


def read_profile(path: Path) -> list[Row]:
    data = path.read_bytes()
    events: list[Row] = json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
    return events


def warp(events: list[Row], moved: Callable[[int], float]) -> list[Row]:
    """The events with each moment moved, so that they still nest."""
    spans = ((round(moved(it["ts"])), round(moved(it["ts"] + it["dur"]))) for it in events)
    return [it | {"ts": a, "dur": b - a} for it, (a, b) in zip(events, spans, strict=True)]


def stretch_all(factor: float) -> Change:
    return lambda events: warp(events, lambda time: time * factor)


def stretch_layer(layer: str, factor: float) -> Change:
    def change(events: list[Row]) -> list[Row]:
        own = [it for it in events if it["name"] == f"{layer}_kernel_time"]
        ends = [it["ts"] + it["dur"] for it in own]
        delays = [0, *itertools.accumulate(round(it["dur"] * (factor - 1)) for it in own)]
        return warp(events, lambda time: time + delays[bisect.bisect_right(ends, time)])

    return change


class Store:
    """A scratch store. A run is named after its variant and its process."""

    def __init__(self, program: Path, folder: Path, profiles: list[Path]) -> None:
        self.program, self.folder, self.profiles = program, folder, profiles
        self.runs: set[str] = set()
        folder.mkdir()

    def call(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.program), "--store", "store", "--format", "json", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
        return done

    def rows(self, *arguments: str) -> list[Row]:
        rows: list[Row] = json.loads(self.call(*arguments).stdout)
        return rows

    def capture(self, variant: str, process: int, change: Change | None, *options: str) -> str:
        name, path = f"{variant}-{process}", self.profiles[process]
        if name not in self.runs:
            if change:
                path = self.folder / "changed.json"
                path.write_text(json.dumps(change(read_profile(self.profiles[process]))))
            self.call("ingest", str(path), "--run", name, *options)
            self.runs.add(name)
        return name

    def side(self, name: str, captures: list[str]) -> str:
        if len(captures) == 1:
            return captures[0]
        self.call("merge", *captures, "--run", name, "--replace")
        return name


def rates(draws: Iterable[dict[str, bool]]) -> Rates:
    outcomes = list(draws)
    return {key: 100 * statistics.mean(it[key] for it in outcomes) for key in outcomes[0]}


def compare(
    store: Store, size: int, seed: int, variant: str, change: Change | None, layer: str | None
) -> dict[str, bool]:
    """One draw of `size` processes a side, of which the candidate's are changed."""
    processes = random.Random(seed).sample(range(len(store.profiles)), 2 * size)
    base = store.side("base", [store.capture("same", at, None) for at in processes[:size]])
    changed = [store.capture(variant, at, change) for at in processes[size:]]
    candidate = store.side("candidate", changed)
    runs = f"('{base}', '{candidate}')"
    (row,) = store.rows(
        "query",
        f"""SELECT outcome, change_low_pct <= 0 AND change_high_pct >= 0 AS covers, named
            FROM compare_gate{runs}, compare_total{runs},
                 (SELECT string_agg(layer, ', ') AS named FROM compare{runs}
                  WHERE verdict IN ('slower', 'faster'))
            WHERE gate = 'layers'""",
    )
    outcome = {f"exit {at}": row["outcome"] == it for at, it in enumerate(OUTCOMES)}
    if layer:
        outcome["exit 1, that layer alone"] = outcome["exit 1"] and row["named"] == layer
    if not change:
        outcome["interval covers 0"] = row["covers"]
    return outcome


def otava_steps(series: list[float]) -> list[int] | None:
    try:
        from otava.analysis import compute_change_points
    except ImportError:
        return None
    return [point.index for point in compute_change_points(series)[0]]


def history(store: Store, change: Change, starts: range, layer: str | None) -> Rates:
    """Histories in which the change holds from each of the starts on."""
    processes, shown = range(len(store.profiles)), set[str]()
    for at in processes:
        if at < starts[-1]:
            store.capture("same", at, None, "--model", "m")
        if at >= starts[0]:
            store.capture("changed", at, change, "--model", "m")
    totals = Counter[str]()
    for start in starts:
        wanted = {f"{'changed' if at >= start else 'same'}-{at}" for at in processes}
        for run in wanted ^ shown:
            store.call("tag", run, "shown=yes" if run in wanted else "shown=")
        shown = wanted
        rows = store.rows("report", "history", "--tag", "shown=yes")
        ours = [at for at, row in enumerate(rows) if row["is_step"]]
        theirs = otava_steps([row["median_us"] for row in rows])
        for tool, steps in (("", ours), ("Otava ", theirs)):
            if steps is not None:
                is_found = any(abs(at - start) <= 1 for at in steps if start in processes)
                totals[f"{tool}found"] += 100 * is_found
                totals[f"{tool}other steps"] += len(steps) - is_found
        if layer:
            is_named = (rows[start]["changed_layers"] or "").startswith(f"{layer} ")
            totals["at that run, named"] += 100 * (start in ours and is_named)
    return {key: total / len(starts) for key, total in totals.items()}


def measure(program: Path, scratch: Path, profiles: list[Path], draws: int) -> None:
    numbers = itertools.count()

    def fresh() -> Store:
        return Store(program, scratch / str(next(numbers)), profiles)

    def show(case: str, figures: Rates) -> None:
        print(json.dumps({"case": case} | {k: round(v, 2) for k, v in figures.items()}), flush=True)

    plain, with_model = fresh(), fresh()
    first = plain.capture("same", 0, None)
    nearest = (
        f"SELECT layer FROM layer_stats WHERE run_id = '{first}' ORDER BY abs(share_pct - 4.5)"
    )
    layer = plain.rows("query", nearest)[0]["layer"]
    for at in range(len(profiles)):
        with_model.capture("same", at, None, "--model", "m")
    for case, store, size, variant, change in (
        ("unchanged, 1 a side", plain, 1, "same", None),
        ("unchanged, 3 a side", plain, 3, "same", None),
        ("unchanged, 1 a side, with earlier runs", with_model, 1, "same", None),
        ("unchanged, 3 a side, with earlier runs", with_model, 3, "same", None),
        ("a layer 30% slower, 1 a side", plain, 1, "layer", stretch_layer(layer, 1.3)),
        ("all 25% slower, 5 a side", plain, 5, "all", stretch_all(1.25)),
    ):
        named = layer if variant == "layer" else None
        show(case, rates(compare(store, size, it, variant, change, named) for it in range(draws)))

    runs = len(profiles)
    starts = range(runs // 5, runs - runs // 5 + 1)[:: max(1, runs // draws)]
    show("history, a layer doubled", history(fresh(), stretch_layer(layer, 2), starts, layer))
    show("history, unchanged", history(fresh(), stretch_all(1), range(runs, runs + 1), None))
    for percent in (10, 15, 25, 50) if draws >= runs else (25,):
        change = stretch_all(1 + percent / 100)
        show(f"history, all {percent}% slower", history(fresh(), change, starts, None))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=200)
    arguments = parser.parse_args()
    profiles = sorted(arguments.folder.resolve().glob("*.json*"))
    if len(profiles) < 20:
        parser.error(f"{arguments.folder} holds {len(profiles)} profiles, and 20 are needed")
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.program.resolve(), Path(scratch), profiles, arguments.draws)


if __name__ == "__main__":
    main()
