"""An embedded analytics database for NPU profiles.

>>> import vaisql
>>> run = vaisql.profile("model.onnx", dims={"batch_size": 1})
>>> print(run.report("layers"))
>>> run.store.sql("SELECT * FROM layer_stats WHERE run_id = ?", [run]).df()

`vaisql.open().ingest(PATH)` reads a capture that you made yourself.
"""

from ._native import VERSION as __version__
from ._profile import profile
from ._result import Comparison, Result
from ._server import Server
from ._store import Run, Store, open
from .errors import (
    CaptureError,
    DamagedStoreError,
    Error,
    FileError,
    MemoryLimitError,
    NameTakenError,
    ProfileError,
    SqlError,
    UnknownRunError,
    VaisqlWarning,
)
from .testing import assert_not_slower

__all__ = [
    "CaptureError",
    "Comparison",
    "DamagedStoreError",
    "Error",
    "FileError",
    "MemoryLimitError",
    "NameTakenError",
    "ProfileError",
    "Result",
    "Run",
    "Server",
    "SqlError",
    "Store",
    "UnknownRunError",
    "VaisqlWarning",
    "__version__",
    "assert_not_slower",
    "open",
    "profile",
]
