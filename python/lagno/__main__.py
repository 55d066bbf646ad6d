"""The `lagno` command."""

import signal
import sys

from . import _lagno


def main() -> int:
    """Runs the program with this process's arguments, and gives its exit status."""
    # The program has its own ways with Ctrl-C.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _lagno.main(["lagno", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
