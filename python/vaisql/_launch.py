"""How a server starts further processes of vaisql: this file, run as a script.

Python then imports from this folder, and never from the working directory, which may hold a capture.
"""

import importlib
import os
import sys

WHILE_INPUT_IS_OPEN = "--while-input-is-open"


def launcher() -> list[str]:
    """The interpreter's arguments. Without `site` it starts sooner."""
    return ["-S", os.path.abspath(__file__)]


def end_with_input() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    # Loaded first: on Windows, a library cannot be loaded while a thread reads standard input.
    native, arguments = importlib.import_module("_native"), sys.argv[1:]
    if arguments[0] == WHILE_INPUT_IS_OPEN:
        import threading

        threading.Thread(target=end_with_input, daemon=True).start()
        del arguments[0]
    sys.exit(native.main(sys.executable, launcher(), arguments))
