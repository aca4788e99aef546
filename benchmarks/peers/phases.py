"""Report a peer's phases as --json does, but a line at a time, so that a cap loses none."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager


def report_start() -> None:
    """Once the imports are done."""
    seconds = time.time() - float(os.environ["BENCHMARK_BEGAN"])
    print(json.dumps({"seconds": {"start": seconds}}), flush=True)


@contextmanager
def timed(phase: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    print(json.dumps({"seconds": {phase: time.perf_counter() - began}}), flush=True)
