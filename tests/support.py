import os
import socket
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tweetgraph.graph.load import load_graph
from tweetgraph.graph.options import LoadOptions
from tweetgraph.session import Session
from tweetgraph.settings import Settings
from tweetgraph.sources.listing import find_files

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


@contextmanager
def session_settings(spark, values):
    for key, value in values.items():
        spark.conf.set(key, value)
    try:
        yield
    finally:
        for key in values:
            spark.conf.unset(key)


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


def read_back(name, **options):
    """The users, and each follow's lightest weight, as the reader gives them."""
    with Session(Settings({})) as session:
        files = find_files(session, [str(name)]).files
        graph = load_graph(session, files, [], LoadOptions(**options))
        users, follows = [str(user) for user in graph.ids.to_pylist()], {}
        for edges in graph.edges.collect():
            weights = edges.weights if len(edges.weights) else [1] * len(edges.src)
            for src, dst, weight in zip(edges.src, edges.dst, weights, strict=True):
                pair = users[src], users[dst]
                for follow in [pair, pair[::-1]] if graph.options.undirected else [pair]:
                    follows[follow] = min(weight, follows.get(follow, weight))
        return set(users), follows
