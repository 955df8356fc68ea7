"""`python -m cbank`, and the `cbank` that pip puts on the path. Both become the real command."""

import os
import signal
import sys

from . import _paths

_FOLDERS = {
    "--cmake-dir": _paths.get_cmake_dir,
    "--include-dir": _paths.get_include,
    "--library-dir": _paths.get_library_dir,
}


def main() -> None:
    arguments = sys.argv[1:]
    if len(arguments) == 1 and arguments[0] in _FOLDERS:
        print(_FOLDERS[arguments[0]]())
        return
    # Python ignores these, and the command and the program that it watches would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(_paths.COMMAND, ["cbank", *arguments])


if __name__ == "__main__":
    main()
