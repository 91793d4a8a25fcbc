"""Profiling a model in one step."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, Protocol, TypeAlias, overload

from ._store import Run, Store, labels
from ._values import Path, numbers, pairs, whole

Provider: TypeAlias = str | tuple[str, Mapping[str, object]]
Feed: TypeAlias = Mapping[str, object] | Path
Configurations: TypeAlias = Sequence[Mapping[str, object]] | Mapping[str, Mapping[str, object]]


class ModelProto(Protocol):
    def SerializeToString(self) -> bytes: ...


@overload
def profile(
    model: Path | bytes | ModelProto,
    providers: str | Sequence[Provider] = (),
    inputs: Feed | Sequence[Feed] | None = None,
    *,
    dims: Mapping[str, int | Iterable[int]] | None = None,
    threads: int | None = None,
    optimization: Literal["disable", "basic", "extended", "all"] | None = None,
    session_config: Mapping[str, object] | None = None,
    processes: int | None = None,
    inferences: int | None = None,
    seed: int = 0,
    device: str | None = None,
    store: Store | Path | None = None,
    run: str | None = None,
    tags: Mapping[str, object] | None = None,
    replace: bool = False,
    configurations: None = None,
) -> Run: ...
@overload
def profile(
    model: Path | bytes | ModelProto,
    providers: str | Sequence[Provider] = (),
    inputs: Feed | Sequence[Feed] | None = None,
    *,
    configurations: Configurations,
    **shared: object,
) -> list[Run]: ...
def profile(  # type: ignore[misc]
    model: Path | bytes | ModelProto,
    providers: str | Sequence[Provider] = (),
    inputs: Feed | Sequence[Feed] | None = None,
    *,
    dims: Mapping[str, int | Iterable[int]] | None = None,
    threads: int | None = None,
    optimization: Literal["disable", "basic", "extended", "all"] | None = None,
    session_config: Mapping[str, object] | None = None,
    processes: int | None = None,
    inferences: int | None = None,
    seed: int = 0,
    device: str | None = None,
    store: Store | Path | None = None,
    run: str | None = None,
    tags: Mapping[str, object] | None = None,
    replace: bool = False,
    configurations: Configurations | None = None,
) -> Run | list[Run]:
    """Runs an ONNX model under ONNX Runtime in several fresh processes, and returns the merged run.

    Args:
        model: An ONNX file, its bytes, or an `onnx.ModelProto`.
        providers: As for `InferenceSession`: names, or pairs of a name and its options. One that runs no
            node is a `ProfileError`, but for the CPU's at the end of the list.
        inputs: Arrays by name or an npz file, or a list of such for several shapes. Others are random.
        dims: The size of each dynamic dimension, or a list of sizes. Every combination is run.
        threads: The threads that share one node's work.
        optimization: How far ONNX Runtime optimises the graph.
        session_config: Entries of the session's configuration.
        processes: How many are profiled; otherwise 5. As many more run with the profiler off.
        inferences: Per process and shape; otherwise half a second's, from 5 to 100.
        seed: Of the random inputs.
        device: The chip, from the view `devices`, for the roofline.
        store: As for `vaisql.open`.
        run: The run's name; otherwise the model's.
        tags: Its labels. The key "model" names its model.
        replace: Overwrite a run of that name.
        configurations: Several ways to run it, such as `[{"threads": 1}, {"threads": 2}]`, or a
            dictionary that names them. Each overrides some of the arguments from `providers` to `seed`.
            Their processes take turns, and the result is a run for each, which `Store.compare` ranks.
    """
    store = store if isinstance(store, Store) else Store(store)
    shared = {
        "providers": providers,
        "inputs": inputs,
        "dims": dims,
        "threads": threads,
        "optimization": optimization,
        "session_config": session_config,
        "processes": processes,
        "inferences": inferences,
        "seed": seed,
    }
    with tempfile.TemporaryDirectory(prefix="vaisql-") as folder:
        if not isinstance(model, str | os.PathLike):
            content = model if isinstance(model, bytes) else model.SerializeToString()
            with open(model := os.path.join(folder, "model.onnx"), "wb") as file:
                file.write(content)
        each: list[tuple[str, dict[str, object]]] = []
        for name, own in [("", {})] if configurations is None else named(configurations):
            if unknown := sorted(own.keys() - shared.keys()):
                raise TypeError(f"a configuration takes {', '.join(shared)}, and not {unknown[0]}")
            how = request({**shared, **own}, os.path.join(folder, str(len(each))))
            each.append((name, {**how, "device": device}))
        names = store._native.profile(whole(model), labels(run, None, tags, replace), each)
    runs = store._announce([(name, True) for name in names])
    return runs[0] if configurations is None else runs


def named(configurations: Configurations) -> list[tuple[str, Mapping[str, object]]]:
    """A list's are named after their values, as in `threads_2`; or by number if that would be long."""
    is_named = isinstance(configurations, Mapping)
    listed = list(
        configurations.values() if isinstance(configurations, Mapping) else configurations
    )
    if not all(isinstance(it, Mapping) for it in listed):
        raise TypeError('configurations is a list of dictionaries, such as [{"threads": 1}]')
    names = [re.sub(r"\W+", "_", str(it), flags=re.ASCII).strip("_") or "default" for it in listed]
    if is_named:
        names = [str(name) for name in configurations]
    elif any(len(name) > 48 for name in names) or len(set(names)) < len(names):
        names = [str(number + 1) for number in range(len(listed))]
    return list(zip(names, listed, strict=True))


def request(how: dict[str, Any], stem: str) -> dict[str, object]:
    """One configuration as the native module takes it. Its arrays go to files that start with `stem`."""
    providers, inputs, dims = (how.pop(name) for name in ("providers", "inputs", "dims"))
    listed = [providers] if isinstance(providers, str) else providers or ()
    if not all(
        isinstance(it, str) or (isinstance(it, tuple | list) and len(it) == 2) for it in listed
    ):
        raise TypeError("providers is a list of names, or of pairs of a name and its options")
    sizes = {
        name: list(it) if isinstance(it, Iterable) else [it] for name, it in (dims or {}).items()
    }
    if not all(
        isinstance(size, Integral) and int(size) >= 0 for it in sizes.values() for size in it
    ):
        raise ValueError(f"each size in dims is a whole number from 0, and they are {sizes}")
    feeds = inputs if isinstance(inputs, list | tuple) else [] if inputs is None else [inputs]
    return {
        **how,
        "providers": [(it, []) if isinstance(it, str) else (it[0], pairs(it[1])) for it in listed],
        "inputs": [save(feed, f"{stem}-{at}.npz") for at, feed in enumerate(feeds)],
        "dimensions": list(sizes.items()),
        "session_config": numbers(how["session_config"] or {}),
        "python": sys.executable,
    }


def save(feed: object, path: str) -> str:
    """As `numpy.savez`, which would take an input called `file` for its own argument."""
    if isinstance(feed, str | os.PathLike):
        return whole(feed)
    if not isinstance(feed, Mapping):
        raise TypeError("inputs is a dictionary of arrays by name, or a list of such")
    import zipfile

    import numpy

    with zipfile.ZipFile(path, "w") as archive:
        for name, value in feed.items():
            array = numpy.asarray(value)
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                numpy.save(file, array.astype(str) if array.dtype == object else array)
    return path
