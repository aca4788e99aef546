"""What a failure tells a person, and with --json a scheduler."""

import errno
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from tweetgraph.errors import TweetgraphError
from tweetgraph.redaction import redacted

INTERRUPTED = 130


def explained(error: BaseException) -> tuple[str, int] | None:
    """Its message and status. None for a fault of ours, whose trace is worth having."""
    if _follows_interrupt(error):
        return "Interrupted.", INTERRUPTED
    if isinstance(error, TweetgraphError):
        return str(error), error.status
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return "Out of memory. Pass --blocks N or --engine graphframes, or free some.", 1
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else str(error), 1
    return None


def _follows_interrupt(error: BaseException | None) -> bool:
    """Code that is interrupted may fail in its own clean-up, as PySpark's sockets do."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


@dataclass
class Outcome:
    wants_json: bool
    jobs: list[dict[str, Any]] = field(default_factory=list)
    """The records of those that have finished."""


@contextmanager
def json_on_failure(words: Sequence[str]) -> Iterator[Outcome]:
    """The words themselves are looked at, since it may be their parsing that fails."""
    outcome = Outcome("--json" in words)
    try:
        yield outcome
    except (Exception, KeyboardInterrupt) as error:
        if outcome.wants_json:
            message, status = explained(error) or (repr(error), 1)
            failure = {"error": redacted(message), "status": status, "jobs": outcome.jobs}
            with suppress(OSError):  # standard output may be what failed
                print(json.dumps(failure), file=sys.stdout, flush=True)
        raise
