"""`vaisql serve` in a process of its own, which ends when this one does."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile

from ._launch import WHILE_INPUT_IS_OPEN, launcher
from .errors import Error


class Server:
    """A running server. Use it in a `with` block, or call `stop`."""

    url: str
    """The address of the pages, with the token."""
    postgres_url: str | None
    """The address for PostgreSQL clients, if `pg_port` was given."""

    def __init__(self, arguments: list[str], token: str | None, has_postgres: bool) -> None:
        from secrets import token_hex
        from urllib.parse import quote

        # Anyone on the machine can read a command line.
        token = os.environ.get("VAISQL_TOKEN", token_hex(16)) if token is None else token
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                [sys.executable, *launcher(), WHILE_INPUT_IS_OPEN, "serve", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**os.environ, "VAISQL_TOKEN": token},
                encoding="utf-8",
                # Interrupting a notebook's cell does not stop it.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            assert self._process.stdout
            lines = [self._process.stdout.readline().strip() for _ in range(1 + has_postgres)]
            if not lines[0]:
                self._process.communicate()
                log.seek(0)
                raise Error(log.read().decode(errors="replace").removeprefix("error: ").strip())
        secret = quote(token, safe="")
        self.url = lines[0].replace("$VAISQL_TOKEN", secret)
        self.postgres_url = lines[1].replace("@", f":{secret}@", 1) if has_postgres else None
        _running.add(self)

    def stop(self) -> None:
        """Ends the server, and frees its ports."""
        if self in _running:
            _running.remove(self)
            # Closing the pipe would not do: a forked process holds it too.
            self._process.communicate("\n")

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return self.url if self in _running else "<vaisql.Server, stopped>"


# A server goes on though its caller kept no reference to it.
_running: set[Server] = set()
