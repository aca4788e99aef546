import os
import socket
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
COMMAND = str(Path(sys.executable).with_name("tweetgraph"))
ON_SPARK = "--conf spark.tweetgraph.inProcess=false"


def engines(graphframes="exhaustive"):
    """Run a test on every engine. `graphframes=None` puts that engine in the default run too."""
    marks = [getattr(pytest.mark, graphframes)] if graphframes else []
    return pytest.mark.parametrize(
        "engine",
        [
            pytest.param("--blocks 1", id="one block"),
            pytest.param("--blocks 3", id="three blocks"),
            pytest.param("--engine graphframes", id="graphframes", marks=marks),
        ],
        indirect=True,
    )


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_edges(edges, name="e.txt"):
    return write(name, "".join(" ".join(map(str, edge)) + "\n" for edge in edges))


def split_every(size):
    return f"--conf spark.tweetgraph.splitBytes={size}"


def unavailable(reason):
    """What a laptop may lack, CI must have."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
