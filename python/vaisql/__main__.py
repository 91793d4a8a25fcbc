"""The `vaisql` command."""

import signal
import sys

from . import _native
from ._launch import launcher


def main() -> int:
    # Python's own handler would only make a note of Ctrl-C, for when the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.executable, launcher(), sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
