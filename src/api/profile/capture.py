"""One process of `vaisql run`: loads the model, makes its inputs, and times each call.

It is given a JSON request, and needs only ONNX Runtime and numpy.
"""

from __future__ import annotations

import itertools
import json
import mmap
import os
import re
import shutil
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

CPU = "CPUExecutionProvider"
FEWEST_CALLS, MOST_CALLS, ENOUGH_NS = 5, 100, 500_000_000
MOST_SHAPES = 256
LEVELS = {
    "disable": "ORT_DISABLE_ALL",
    "basic": "ORT_ENABLE_BASIC",
    "extended": "ORT_ENABLE_EXTENDED",
    "all": "ORT_ENABLE_ALL",
}
NUMPY_TYPES = {"float": "float32", "double": "float64"}

request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
options = request["options"]
model = request["model"]


def refuse(summary: str, remedy: str, found: object = "") -> NoReturn:
    Path(request["refusal"]).write_text(json.dumps([summary, str(found).strip(), remedy]))
    sys.exit(1)


@contextmanager
def refusing(summary: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except Exception as cause:
        refuse(summary, remedy, cause)


with refusing(
    f"{sys.executable} has no working ONNX Runtime",
    "run `pip install onnxruntime`, or use the environment that has your vendor's build of it",
):
    import numpy
    import onnxruntime
    from onnxruntime import InferenceSession


def short(provider: str) -> str:
    return re.sub("ExecutionProvider$", "", provider, flags=re.IGNORECASE)


def whole_path(key: str, value: str) -> str:
    """The model runs in another folder than the one that the user's paths start from."""
    is_a_file = key.lower().endswith(("file", "path", "xclbin")) and os.path.exists(value)
    return os.path.abspath(value) if is_a_file or key.lower().endswith("dir") else value


def choose_providers() -> dict[str, dict[str, str]]:
    available = {short(name).lower(): name for name in onnxruntime.get_available_providers()}
    chosen = {}
    for provider in options["providers"] or [{"name": CPU, "options": []}]:
        name = available.get(short(provider["name"]).lower()) or refuse(
            f"this ONNX Runtime has no provider {provider['name']}",
            "choose one of those, or use the environment that has your vendor's build",
            f"release {onnxruntime.__version__} has {', '.join(map(short, available.values()))}",
        )
        chosen[name] = {key: whole_path(key, value) for key, value in provider["options"]}
    return chosen


def load(providers: dict[str, dict[str, str]]) -> InferenceSession:
    settings = onnxruntime.SessionOptions()
    settings.enable_profiling = request["is_profiled"]
    settings.intra_op_num_threads = options["threads"] or 0
    level = LEVELS[options["optimization"] or "all"]
    settings.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, level)
    for key, value in options["session_config"]:
        settings.add_session_config_entry(key, whole_path(key, value))
    os.chdir(request["folder"])
    with refusing(
        f"ONNX Runtime cannot load {model}",
        "check the options, and that any external data lies beside it; for a profile, use `vaisql ingest`",
    ):
        # Otherwise a provider that fails gives way to the CPU, and the times would be the CPU's.
        session = InferenceSession(
            model, settings, list(providers), list(providers.values()), enable_fallback=False
        )
    session.disable_fallback()
    inputs = [it.name for it in session.get_inputs()]
    for value in *session.get_inputs(), *session.get_outputs():
        is_a_tensor = value.type.startswith("tensor(") or value.name not in inputs
        if not is_a_tensor or re.search(r"bfloat|float8|float4|int4", value.type):
            refuse(
                f"{value.name} of {model} is a {value.type}, which numpy's arrays cannot hold",
                "run the model in a script of your own, and give that to `vaisql bench`",
            )
    for name in set(providers) - set(session.get_providers()):
        refuse(
            f"the provider {short(name)} did not start", "check its options, driver and libraries"
        )
    return session


def dimensions_of(name: str, shape: list[Any]) -> list[int | str]:
    return [f"{name}:{axis}" if size in (None, "", -1) else size for axis, size in enumerate(shape)]


def numeric_type(kind: str) -> numpy.dtype[Any] | None:
    found = re.fullmatch(r"tensor\((float|float16|double|bool|u?int(8|16|32|64))\)", kind)
    return numpy.dtype(NUMPY_TYPES.get(found[1], found[1])) if found else None


def converted(array: numpy.ndarray[Any, Any], kind: str) -> numpy.ndarray[Any, Any]:
    """numpy makes floats wider than most models take, and on Windows integers narrower."""
    dtype = numeric_type(kind)
    if dtype is None or not numpy.can_cast(array.dtype, dtype, "same_kind"):
        return array
    made = array.astype(dtype)
    return made if dtype.kind == "f" or numpy.array_equal(made, array) else array


def random_input(name: str, kind: str, shape: list[int], seeded: numpy.random.Generator) -> object:
    if (dtype := numeric_type(kind)) is None:
        refuse(f"the input {name} is a {kind}, which has no random values", "give it with --inputs")
    if dtype.kind == "f":
        return numpy.asarray(seeded.random(shape), dtype)
    if "mask" in name.lower():
        return numpy.ones(shape, dtype)
    # Wider integers are indices, mostly, and nearly every table has two rows.
    most = numpy.iinfo(dtype).max if dtype.kind in "iu" and dtype.itemsize == 1 else 1
    return numpy.asarray(seeded.integers(0, most, shape, endpoint=True), dtype)


def own_inputs(file: str, known: list[str]) -> dict[str, Any]:
    with (
        refusing(
            f"cannot read the inputs in {file}", "write them with numpy.savez(FILE, NAME=array)"
        ),
        numpy.load(file, allow_pickle=False) as arrays,
    ):
        given = dict(arrays)
    for name in set(given) - set(known):
        refuse(f"the model has no input {name}", f"its inputs are {', '.join(known)}")
    return given


def make_feeds(session: InferenceSession) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each set of inputs, with the words that tell it from the others."""
    wanted = {it.name: (it.type, dimensions_of(it.name, it.shape)) for it in session.get_inputs()}
    named = (size for _, shape in wanted.values() for size in shape if isinstance(size, str))
    dynamic = list(dict.fromkeys(named))
    asked: dict[str, list[int]] = defaultdict(list)
    for name, values in options["dimensions"]:
        asked[name] += values
    for name in set(asked) - set(dynamic):
        own = (
            f"its dynamic ones are {', '.join(dynamic)}" if dynamic else "its shapes are all fixed"
        )
        refuse(f"the model has no dynamic dimension {name}", own)
    known = [*wanted, *(it.name for it in session.get_overridable_initializers())]
    sets = [own_inputs(file, known) for file in request["inputs"]] or [{}]

    for number, given in enumerate(sets, 1):
        choices = {name: list(dict.fromkeys(sizes)) for name, sizes in asked.items()}
        for name in given.keys() & wanted.keys():
            given[name] = converted(given[name], wanted[name][0])
            for dimension, size in zip(wanted[name][1], given[name].shape):  # noqa: B905
                if dimension in asked and choices[dimension] != [size]:
                    refuse(
                        f"the input {name} makes {dimension} {size}, and another size was given",
                        "leave out that dimension's size",
                    )
                if isinstance(dimension, str):
                    choices[dimension] = [size]
        if missing := [name for name in dynamic if name not in choices]:
            shapes = (
                f"{it} is [{', '.join(map(str, shape))}]" for it, (_, shape) in wanted.items()
            )
            flags = " ".join(f'--dim "{it}=1"' if " " in it else f"--dim {it}=1" for it in missing)
            refuse(
                f"the model needs a size for {', '.join(missing)}",
                f"give the sizes you use, as in {flags}; in Python, dims={dict.fromkeys(missing, 1)}",
                "\n".join(itertools.islice(shapes, 8)),
            )
        every = itertools.product(*(choices[name] for name in dynamic))
        combinations = list(itertools.islice(every, MOST_SHAPES + 1))
        if len(combinations) > MOST_SHAPES:
            refuse(f"the sizes make over {MOST_SHAPES} shapes, which is the limit", "give fewer")
        for combination in combinations:
            sizes = dict(zip(dynamic, combination))  # noqa: B905
            seeded, feed = numpy.random.default_rng(options["seed"]), dict(given)
            words = [f"inputs {number}"] * (len(sets) > 1) + [f"{k}={v}" for k, v in sizes.items()]
            for name, (kind, dimensions) in wanted.items():
                shape = [sizes[it] if isinstance(it, str) else it for it in dimensions]
                if name not in feed:
                    with refusing(f"cannot make the input {name} of {shape}", "give smaller sizes"):
                        feed[name] = random_input(name, kind, shape, seeded)
            yield ", ".join(words), feed


def time_calls(session: InferenceSession, feed: dict[str, Any]) -> list[int]:
    times: list[int] = []
    while len(times) <= (options["inferences"] or MOST_CALLS):
        start = time.perf_counter_ns()
        session.run(None, feed)
        times.append(time.perf_counter_ns() - start)
        if not options["inferences"] and len(times) > FEWEST_CALLS and sum(times[1:]) >= ENOUGH_NS:
            break
    return times


def check_that_each_ran(providers: list[str], profile: str) -> None:
    """The CPU at the end of a list is only the fallback."""
    asked = providers[:-1] if providers[-1] == CPU else providers
    with open(profile, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        for name in asked:
            if not re.search(rb'"provider"\s*:\s*"%s"' % re.escape(name.encode()), text):
                refuse(
                    f"the provider {short(name)} ran no node of {model}",
                    "check that it supports the model's types and shapes, or leave it out",
                    "every node went to another provider, so the times would not be its own",
                )


def end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    shutil.rmtree(Path(request["folder"]).parent, ignore_errors=True)
    os._exit(1)


def main() -> None:
    # On Windows, no library can be loaded while a thread reads the standard input itself.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=end_with_parent, args=[lifeline], daemon=True).start()

    providers = choose_providers()
    session = load(providers)
    series = []
    for inputs, feed in make_feeds(session):
        with refusing(
            f"{model} fails with these inputs" + (f": {inputs}" if inputs else ""),
            "check their sizes and types; if the model needs particular values, give them with --inputs",
        ):
            series.append({"inputs": inputs or None, "ns": time_calls(session, feed)})
    if request["is_profiled"]:
        check_that_each_ran(list(providers), session.end_profiling())
    properties = {
        "model_file": os.path.basename(model),
        "onnxruntime_version": onnxruntime.__version__,
        "providers": ", ".join(map(short, providers)),
        "optimization": options["optimization"] or "all",
        **dict(options["session_config"]),
    }
    facts = {"is_profiled": request["is_profiled"], "properties": properties, "series": series}
    Path(request["times"]).write_text(json.dumps({"vaisql_stopwatch": 1, **facts}))


main()
