"""A store, and its runs."""

from __future__ import annotations

import os
import pathlib
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from typing import Literal

from . import _native
from ._result import Comparison, Result
from ._server import Server
from ._values import Path, numbers, pairs, parameter, whole


class Run(str):
    """A run's name, which also knows its store. A notebook shows its summary."""

    store: Store

    def __new__(cls, name: str, store: Store) -> Run:
        run = super().__new__(cls, name)
        run.store = store
        return run

    @property
    def run_id(self) -> str:
        """The name, as plain text."""
        return str(self)

    def report(
        self,
        name: str = "summary",
        *,
        layer: str | None = None,
        op: str | None = None,
        match: str | None = None,
        limit: int | None = None,
        all: bool = False,
        **settings: float,
    ) -> Result:
        """One of the reports, about this run."""
        return self.store.report(
            name,
            self,
            model=None,
            tags=None,
            layer=layer,
            op=op,
            match=match,
            limit=limit,
            all=all,
            **settings,
        )

    def __reduce__(self) -> tuple[type[Run], tuple[str, Store]]:
        return Run, (str(self), self.store)

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


class Store:
    """Parquet tables in a folder or on S3, and one session over it, in which `SET` and `CREATE VIEW` last.

    Wherever a method takes a run, it also takes "latest", "previous", or pairs such as
    "model=resnet,baseline=yes". Threads may share it. Each call releases the GIL, and Ctrl-C cancels it.
    """

    path: pathlib.Path | str

    def __init__(
        self,
        path: Path | None = None,
        memory_limit: int | None = None,
        settings: Mapping[str, float] | None = None,
    ) -> None:
        if path == ":memory:":
            path = tempfile.mkdtemp(prefix="vaisql-")
            weakref.finalize(self, shutil.rmtree, path, ignore_errors=True)
        place = os.fspath(path or os.environ.get("VAISQL_STORE") or "vaisql-data")
        # A `Path` drops one of an address's slashes. That is then refused, and does not become a folder.
        is_an_address = re.match(r"[A-Za-z0-9]{2,}:[/\\]", place)
        self.path = place if is_an_address else pathlib.Path(place).expanduser().absolute()
        self._memory_limit, self._settings = memory_limit, dict(settings or {})
        self._native = _native.Store(self.path, numbers(self._settings), memory_limit)

    def ingest(
        self,
        paths: Path | Iterable[Path],
        *,
        run: str | None = None,
        model: str | None = None,
        tags: Mapping[str, object] | None = None,
        design: Path | None = None,
        merge: bool = False,
        split: bool = False,
        replace: bool = False,
        strict: bool = False,
        all_files: bool = False,
        frequency: float | None = None,
        names: Path | None = None,
        onnx: Path | Iterable[Path] = (),
        dims: Mapping[str, int] | None = None,
        device: str | None = None,
    ) -> list[Run]:
        """Turns each zip, folder or file into a run. The keywords are the flags of `vaisql ingest`.

        With `merge`, the merged run comes last. A loss or a doubtful guess gives a `VaisqlWarning`.
        A bad capture raises its error once the others are stored.
        """
        how = {
            "merge": merge,
            "split": split,
            "design": design,
            "names": names,
            "frequency": frequency,
            "all_files": all_files,
            "strict": strict,
            "onnx": [onnx] if isinstance(onnx, str | os.PathLike) else list(onnx),
            "dims": list((dims or {}).items()),
            "device": device,
        }
        every = [whole(it) for it in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        return self._announce(self._native.ingest(every, labels(run, model, tags, replace), how))

    def sql(
        self, query: str, params: Iterable[object] | Mapping[str, object] | None = None
    ) -> Result:
        """Runs each statement, and gives the rows of the last.

        `params` is a list for `?` or `$1`, or a dictionary for `$name`. Their text stays text.
        The SQL itself is trusted: it can read and write other files too.
        """
        if isinstance(params, str):
            raise TypeError("params is a list or a dictionary; put the text in a list")
        params = () if params is None else params
        named = params.items() if isinstance(params, Mapping) else [(None, it) for it in params]
        return Result(self._native.sql(query, [(name, parameter(it)) for name, it in named]))

    def report(
        self,
        name: str = "summary",
        run: str | None = None,
        *,
        model: str | None = None,
        tags: Mapping[str, object] | None = None,
        layer: str | None = None,
        op: str | None = None,
        match: str | None = None,
        limit: int | None = None,
        all: bool = False,
        **settings: float,
    ) -> Result:
        """One of the reports that `vaisql report` lists, such as "layers", "findings", "runs" or "history".

        It is about the latest run, unless `run`, `model` or `tags` chooses. `all` prints every row.
        `layer` is for the report "layer", and `op` and `match` narrow "layers".
        """
        how = {
            "run": self._own(run),
            "model": model,
            "tags": pairs(tags),
            "layer": layer,
            "op": op,
            "matching": match,
            "limit": limit,
            "all": all,
        }
        return Result(self._native.report(name, how, numbers(settings)))

    def compare(
        self,
        base: str,
        *candidates: str,
        by: Literal["layer", "op", "block"] = "layer",
        gate: bool | Literal["layers", "ops", "total"] = False,
        all: bool = False,
        each_model: bool = False,
        **settings: float,
    ) -> Comparison:
        """Says whether each candidate is slower than the base, and where.

        With `gate`, the result has an `outcome`. Further keywords are settings, such as `min_change_pct=3`.
        """
        for run in base, *candidates:
            self._own(run)
        how = {"by": by, "gate": gate or False, "all": all, "each_model": each_model}
        rows, outcome = self._native.compare(base, list(candidates), how, numbers(settings))
        comparison = Comparison(rows)
        comparison.outcome = outcome
        return comparison

    def merge(
        self,
        runs: Iterable[str],
        *,
        run: str | None = None,
        model: str | None = None,
        tags: Mapping[str, object] | None = None,
        replace: bool = False,
    ) -> Run:
        """Joins several captures of one build into one run, which `run` names."""
        return self._announce(
            [self._native.merge(self._each(runs), labels(run, model, tags, replace))]
        )[0]

    def tag(
        self, run: str, tags: Mapping[str, object] | None = None, /, **more: object
    ) -> dict[str, str]:
        """Sets a run's tags, and returns them all. None removes one, and `model` sets its model."""
        return dict(self._native.tag(self._each(run)[0], pairs({**(tags or {}), **more})))

    def rename(self, run: str, name: str) -> Run:
        """Gives a run another name. It keeps its tags, and its place in any merged run."""
        self._native.rename(self._each(run)[0], name)
        return Run(name, self)

    def remove(self, runs: str | Iterable[str]) -> list[str]:
        """Removes all of the runs or none, and returns their names. A merged run's members stay."""
        return self._native.remove(self._each(runs))

    def push(self, target: Store | Path, *runs: str) -> list[str]:
        """Copies runs to another store, or all if none is named, and returns those that it lacked.

        A different run of the same name is never overwritten: that raises once the others are copied.
        """
        other = target if isinstance(target, Store) else Store(target)
        return self._native.push(other._native, self._each(runs))

    def pull(self, source: Store | Path, *runs: str) -> list[str]:
        """The same, from another store to this one."""
        return (source if isinstance(source, Store) else Store(source)).push(self, *runs)

    def serve(
        self,
        *,
        port: int = 0,
        bind: str = "localhost",
        token: str | None = None,
        pg_port: int | None = None,
        browser: bool = False,
    ) -> Server:
        """Starts the read-only web pages, and returns at once. They last until `stop`, or until Python ends.

        Port 0 is any free one, and the token is random unless you give one. `pg_port` serves BI tools too.
        """
        given = {
            "store": self.path,
            "port": port,
            "bind": bind,
            "pg-port": pg_port,
            "memory-limit": self._memory_limit,
        }
        arguments = [f"--{name}={value}" for name, value in given.items() if value is not None]
        arguments += [f"--set={name}={value}" for name, value in numbers(self._settings)]
        return Server(arguments + ["--no-browser"] * (not browser), token, pg_port is not None)

    def _own(self, run: str | None) -> str | None:
        """This store may well have another run of that name."""
        if isinstance(run, Run) and os.path.realpath(run.store.path) != os.path.realpath(self.path):
            raise ValueError(
                f"the run {run} is of the store {run.store.path}, and not of {self.path}"
            )
        return run

    def _each(self, runs: str | Iterable[str]) -> list[str]:
        return [self._own(run) or "" for run in ([runs] if isinstance(runs, str) else runs)]

    def _announce(self, runs: list[tuple[str, bool]]) -> list[Run]:
        self._native.warn_of_notes([name for name, is_new in runs if is_new])
        return [Run(name, self) for name, _ in runs]

    def __reduce__(self) -> tuple[type[Store], tuple[object, ...]]:
        return Store, (self.path, self._memory_limit, self._settings)

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *exception: object) -> None:
        """There is nothing to close: the store is held only during a call."""

    def __repr__(self) -> str:
        return f"vaisql.open({str(self.path)!r})"


def labels(
    run: str | None, model: str | None, tags: Mapping[str, object] | None, replace: bool
) -> dict[str, object]:
    return {"run": run, "tags": pairs(tags, model=model), "replace": replace}


def open(path: Path | None = None, *, memory_limit: int | None = None, **settings: float) -> Store:
    """Opens a store: `path`, else `VAISQL_STORE`, else `./vaisql-data`. The first ingest makes the folder.

    "s3://BUCKET/PREFIX" is a store on S3, with the usual AWS variables. ":memory:" is a temporary
    folder that lasts as long as the object.

    Queries spill to disk past `memory_limit` bytes, which is otherwise 2 GiB. Further keywords are the
    thresholds that the views use, such as `outlier_pct=10`.
    """
    return Store(path, memory_limit, settings)
