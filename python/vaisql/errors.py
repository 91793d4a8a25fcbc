"""What vaisql raises. The text of each names the cause, and ends with the remedy."""

import inspect
import re
import warnings


class Error(Exception):
    """Any failure of vaisql's. `remedy` says what to do, where that is known."""

    remedy: str | None = None


class FileError(Error, OSError):
    """A file or a folder cannot be read or written."""


class CaptureError(Error):
    """A path holds no profiling data, or `strict` refuses it."""


class ProfileError(Error):
    """The model could not be run as asked."""


class UnknownRunError(Error, LookupError):
    """No run has that name, or matches that selector."""


class NameTakenError(Error):
    """Another run has that name."""


class DamagedStoreError(Error):
    """A file of the store is not as it was written."""


class SqlError(Error):
    """The SQL is wrong, or failed on the data."""


class MemoryLimitError(Error):
    """A query needs more memory than `memory_limit`."""


class VaisqlWarning(UserWarning):
    """A fault that stopped nothing, such as a loss in a capture."""


_KINDS: dict[str, type[Error]] = {
    "Io": FileError,
    "BadCapture": CaptureError,
    "NotRun": ProfileError,
    "UnknownRun": UnknownRunError,
    "NameTaken": NameTakenError,
    "Damaged": DamagedStoreError,
    "OutOfMemory": MemoryLimitError,
    **dict.fromkeys(
        ["Syntax", "UnknownRelation", "UnknownColumn", "Unsupported", "Query"], SqlError
    ),
}
_SWITCHES = "replace|strict|all-files|merge|each-model|ignore-shapes"
_KEYWORDS = "run|design|names|frequency|model|inputs|processes|inferences|threads|memory-limit|store|port|pg-port|bind"


def _in_keywords(remedy: str) -> str:
    """A remedy names the command's flags. Those in a quoted command stay."""

    def keyword(found: re.Match[str]) -> str:
        switch, other = found.groups()
        if not (switch or other):
            return found[0]
        return (switch or other).replace("-", "_") + ("=True" if switch else "=")

    return re.sub(rf"`[^`]*`|(?<!\S)--(?:({_SWITCHES})|({_KEYWORDS}))(?![\w-])", keyword, remedy)


def _reworded(text: str) -> str:
    return re.sub(r"(?m)^  help: .*", lambda line: _in_keywords(line[0]), text)


def _of_kind(kind: str, text: str, remedy: str | None) -> Error:
    error = _KINDS.get(kind, Error)(_reworded(text))
    error.remedy = remedy and _in_keywords(remedy)
    return error


def _warn(text: str) -> None:
    """It is about the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(_reworded(text), VaisqlWarning, stacklevel=level)
