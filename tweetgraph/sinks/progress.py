"""Say what a long run is doing, in a terminal, a log or a notebook."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from IPython.display import DisplayHandle

from tweetgraph.session import Session

_SECONDS_BETWEEN_UPDATES = 1.0


def progress_line(session: Session) -> Callable[[], str]:
    """A function that gives the line for this moment, which is empty while nothing is going on."""
    began, threads = time.monotonic(), session.threads

    def line() -> str:
        activity = session.progress.activity
        share = f", {threads.finished}/{threads.started}" if threads.started > 1 else ""
        return f"{activity}{share} ({time.monotonic() - began:.0f} s)" if activity else ""

    return line


@contextmanager
def every(seconds: float, line: Callable[[], str], show: Callable[[str], None]) -> Iterator[None]:
    def repeat() -> None:
        while not done.wait(seconds):
            if text := line():
                show(text)

    done, thread = threading.Event(), threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def progress_in_a_notebook(session: Session) -> Iterator[None]:
    """One line below the cell, which appears if the call takes a while, and goes when it ends."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not hasattr(shell, "kernel"):
        yield
        return
    handle, is_shown = DisplayHandle(), False

    def show(text: str) -> None:
        nonlocal is_shown
        (handle.update if is_shown else handle.display)({"text/plain": text}, raw=True)
        is_shown = True

    try:
        with every(_SECONDS_BETWEEN_UPDATES, progress_line(session), show):
            yield
    finally:
        if is_shown:
            show("")
