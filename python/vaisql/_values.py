"""Python's values on their way to and from the native module."""

import os
from collections.abc import Mapping
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal as Decimal
from typing import TypeAlias

Path: TypeAlias = str | os.PathLike[str]
EPOCH = datetime(1970, 1, 1)


def length(us: int) -> timedelta:
    return timedelta(microseconds=us)


def local_time(us: int) -> datetime:
    return EPOCH + length(us)


def moment(us: int) -> datetime:
    return local_time(us).replace(tzinfo=timezone.utc)


def day(us: int) -> date:
    return local_time(us).date()


def parameter(value: object) -> object:
    """One of the few types that the native module takes. A time with no zone is in UTC, as in SQL."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=timezone.utc)
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day, tzinfo=timezone.utc)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return [parameter(item) for item in value]
    # A time of numpy's would become a bare number.
    if hasattr(value, "tolist") and getattr(getattr(value, "dtype", None), "kind", "") not in (
        "M",
        "m",
    ):
        return parameter(value.tolist())
    raise TypeError(
        f"a {type(value).__name__} cannot be a parameter; give a number, text, a time or a list"
    )


def pairs(items: Mapping[str, object] | None, **more: object) -> list[tuple[str, str]]:
    """Tags, or options. None stands for the empty value, and any of `more` that is None is left out."""
    merged = {**(items or {}), **{key: value for key, value in more.items() if value is not None}}
    return [(key, "" if value is None else str(value)) for key, value in merged.items()]


def whole(path: Path) -> str:
    return os.path.expanduser(path)


def numbers(settings: Mapping[str, object]) -> list[tuple[str, str]]:
    """For settings that spell True as 1."""
    return pairs({name: int(it) if isinstance(it, bool) else it for name, it in settings.items()})
