"""The `tweetgraph` command: run, and turn whatever goes wrong into a few lines and a status."""

import gc
import logging
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from io import TextIOWrapper
from typing import NoReturn

from tweetgraph.jobs.failures import INTERRUPTED, explained
from tweetgraph.redaction import redacted
lazy from tweetgraph.jobs import cli
lazy from tweetgraph.sinks.screen import Screen

_STARTED = time.perf_counter()


def main() -> NoReturn:
    exit_after(lambda: run(sys.argv[1:], started=_STARTED))


def run(
    words: Sequence[str], settings: dict[str, str] | None = None, started: float | None = None
) -> int:
    """The rest is imported only now, so that Ctrl-C during the imports is handled too."""
    return cli.run(words, settings or {}, started)


def exit_after(action: Callable[[], int]) -> NoReturn:
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) == signal.SIG_DFL:  # nohup's choice stands
            signal.signal(ending, signal.default_int_handler)  # so that it cleans up like Ctrl-C
    sys.unraisablehook = _interrupt_again
    sys.excepthook = lambda *error: sys.stderr.write(
        redacted("".join(traceback.format_exception(*error)))
    )
    gc.set_threshold(1_000_000)  # the usual 700 would go over all the imports' objects many times
    _hold_closed_streams()
    if isinstance(sys.stdout, TextIOWrapper):  # a name that the terminal lacks is spelled out
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.disable()  # Py4J and PySpark log a trace for each error that they also raise
    # No job hands Spark a pandas table.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")

    def flushed() -> int:
        status = action()
        sys.stdout.flush()
        return status

    status = reported(flushed)
    # Everything is cleaned up. A normal exit would wait for kernels that Ctrl-C left running.
    os._exit(status)


def _hold_closed_streams() -> None:
    """The next file to be opened would take a closed stream's number, and get what is printed."""
    if sys.stdin is None:
        os.open(os.devnull, os.O_RDONLY)
    if sys.stdout is None:  # for reading only, so that a result that goes there is an error
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def _interrupt_again(unraisable: sys.UnraisableHookArgs) -> None:
    """Python drops a Ctrl-C that lands in a finalizer, and Py4J runs one for every object."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(unraisable)


def reported(action: Callable[[], int]) -> int:
    """The action's status, or that of its error, which is shown."""
    try:
        return action()
    except BrokenPipeError:
        return 1
    except (Exception, KeyboardInterrupt) as error:
        if not (explanation := explained(error)):
            raise
        message, status = explanation
        if status == INTERRUPTED:
            return status
        if os.environ.get("TWEETGRAPH_TRACE"):
            raise
        with suppress(OSError):  # standard error may be what failed
            Screen().error(message)
        return status
