"""The entry point under spark-submit."""

import json
import os
import signal
import socket
import sys
import threading
import time
from typing import NoReturn

lazy from pyspark import SparkConf, SparkContext

from tweetgraph.jobs.main import exit_after, run

LAUNCHER = "TWEETGRAPH_LAUNCHER"


def main() -> NoReturn:
    started = time.perf_counter()
    settings = _attach(os.environ[LAUNCHER]) if LAUNCHER in os.environ else None
    exit_after(lambda: run(sys.argv[1:], settings or _submitted_settings(), started))


def _attach(address: str) -> dict[str, str]:
    """Take over spark-submit.sh's streams and settings, and stop when it does."""
    launcher = socket.socket(socket.AF_UNIX)
    launcher.connect(address)
    for stream, descriptor in enumerate(socket.recv_fds(launcher, 1, 3)[1]):
        os.dup2(descriptor, stream)
        os.close(descriptor)
    messages = launcher.makefile()
    settings: dict[str, str] = json.loads(messages.readline())

    def interrupt_when_closed() -> None:
        messages.read()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=interrupt_when_closed, daemon=True).start()
    return settings


def _submitted_settings() -> dict[str, str]:
    SparkContext._ensure_initialized()
    return dict(SparkConf().getAll())
