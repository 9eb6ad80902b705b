"""The `fairdesk` command. The commands' modules are imported late, so that the window does not wait for them."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from fairdesk.cli.terminal import check_libraries, send, write
from fairdesk.engine.base import FairDeskError

BAD_INPUT, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # These libraries read this as they load. Their idle threads otherwise spin, against ours and any other program's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    try:
        if not arguments or _is_a_file(arguments):
            check_libraries(window=True)
            from fairdesk.gui.app import open_window

            return open_window(Path(arguments[0]) if arguments else None)
        return _command(arguments)
    except FairDeskError as error:
        write(sys.stderr, f"{error}\n")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _is_a_file(arguments: list[str]) -> bool:
    from fairdesk.cli.arguments import parser_and_commands

    return len(arguments) == 1 and arguments[0] not in parser_and_commands()[1] and arguments[0][:1] != "-"


def _command(arguments: list[str]) -> int:
    """Run a command, and print only once its work is done, so an output fault undoes none and hides no breach."""
    from fairdesk.cli.arguments import parser_and_commands

    # A command makes little garbage, and looking for it among the libraries' objects is slow, also at the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    output = io.StringIO()
    try:
        with redirect_stdout(output):
            options = parser_and_commands()[0].parse_args(arguments)
            status = int(options.command(options))
    except SystemExit:  # argparse has printed the help, the version or the usage
        if send(output.getvalue()):
            raise
        return BAD_INPUT
    return status if send(output.getvalue()) else status or BAD_INPUT
