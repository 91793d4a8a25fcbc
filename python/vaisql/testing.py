"""For test suites."""

from typing import Literal

from ._result import Comparison
from ._store import Run, Store
from ._values import Path


def assert_not_slower(
    base: str,
    candidate: str,
    *,
    store: Store | Path | None = None,
    gate: Literal["layers", "ops", "total"] = "layers",
    allow_undecided: bool = False,
    **settings: float,
) -> Comparison:
    """Fails with the comparison's text if the candidate is slower, or if work left the NPU.

    It also fails if the captures cannot tell, unless `allow_undecided`. The store is that of a `Run`, else as for
    `vaisql.open`. Further keywords are settings, such as `min_change_pct=10`.
    """
    __tracebackhide__ = True
    if store is None:
        store = next((run.store for run in (base, candidate) if isinstance(run, Run)), None)
    store = store if isinstance(store, Store) else Store(store)
    by: Literal["layer", "op"] = "op" if gate == "ops" else "layer"
    comparison = store.compare(
        base, candidate, by=by, gate=gate, all=False, each_model=False, **settings
    )
    if comparison.outcome == "fail" or (comparison.outcome == "undecided" and not allow_undecided):
        raise AssertionError(str(comparison))
    return comparison
