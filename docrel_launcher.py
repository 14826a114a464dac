"""Starts `docrel`. It stands outside the package, whose import takes seconds, so that Ctrl-C
gives no traceback in those seconds either."""

import os
import signal
import sys

_INTERRUPTED = 130


def main() -> None:
    # torch's threads would spin for milliseconds while they wait for one that has lost its core to
    # another program. OpenMP reads this when torch is imported.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    # Being told to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from spacy_docrel import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
