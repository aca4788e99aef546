"""PageRank and components on two executors, at the size of Twitter's 2010 graph.

    python -m benchmarks.twitter_size [ROWS [USERS]]

The tasks make the rows as they need them. It takes a quarter of an hour, and 45 GB of disk.
"""

import json
import resource
import sys
import threading
import time
from contextlib import suppress

import numba
import numpy as np
import psutil
import pyarrow as pa

from benchmarks.tools import TWO_EXECUTORS, on_two_executors
from tweetgraph.graph.algorithms.components import ComponentOptions, components
from tweetgraph.graph.algorithms.pagerank import PageRankOptions, pagerank
from tweetgraph.graph.load import load_graph
from tweetgraph.graph.options import LoadOptions
from tweetgraph.session import Session
from tweetgraph.settings import Settings
from tweetgraph.sources.frames import Frame, Selection

ROWS = int(sys.argv[1]) if sys.argv[1:] else 1_500_000_000
USERS = int(sys.argv[2]) if sys.argv[2:] else 42_000_000
CROWD = USERS - USERS // 2000 * 2  # the rest follow each other in pairs
_TABLE, _TASK = 2_000_000, 16_000_000
_SCATTER, _SPACING = 2_654_435_761, 23  # so that neither the rows nor fame go in id order


@numba.njit(nogil=True)
def follows(first: int, end: int) -> tuple[np.ndarray, np.ndarray]:
    """Grouped by follower, as the real file is. A tenth of all follows go to 4,200 users."""
    src, dst = np.empty(end - first, np.int64), np.empty(end - first, np.int64)
    for row in range(first, end):
        draw = np.uint64(row + 1) * np.uint64(0x9E3779B97F4A7C15)
        draw = (draw ^ draw >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
        user = int(USERS * row / ROWS * np.sqrt(row / ROWS))
        other = int(CROWD * (draw / 2.0**64) ** 4) % CROWD if user < CROWD else user ^ 1
        src[row - first], dst[row - first] = user * _SCATTER % USERS, other * _SCATTER % USERS
    return src, dst


class Generated(Frame):
    name, schema = "The generated graph", pa.schema({"src": pa.int64(), "dst": pa.int64()})

    def select(self, session: Session, positions: object, room: float) -> Selection:
        def tables(start: int):
            for first in range(start, min(ROWS, start + _TASK), _TABLE):
                ends = follows(first, min(ROWS, first + _TABLE))
                yield (
                    (0, first // _TABLE, 0),
                    pa.table([e * _SPACING for e in ends], ["src", "dst"]),
                )

        parts = session.executors.spread(range(0, ROWS, _TASK)).flat_map(tables)
        return Selection(16 * ROWS, ROWS, None, parts)


@numba.njit(nogil=True)
def one_more_round(rank: np.ndarray) -> np.ndarray:
    """Straight from the rows, with none of tweetgraph's code. Everyone here follows someone."""
    following, after = np.zeros(USERS, np.int32), np.full(USERS, 0.15 / USERS)
    for is_counted in (False, True):
        for first in range(0, ROWS, _TABLE):
            src, dst = follows(first, min(ROWS, first + _TABLE))
            for row in range(len(src)):
                if is_counted:
                    after[dst[row]] += 0.85 * rank[src[row]] / following[src[row]]
                else:
                    following[src[row]] += 1
    return after


def expected_labels() -> np.ndarray:
    labels, paired = np.zeros(USERS, np.int64), np.arange(CROWD, USERS)
    own, other = paired * _SCATTER % USERS, (paired ^ 1) * _SCATTER % USERS
    labels[own] = np.minimum(own, other) * _SPACING
    return labels


def watch_memory(peaks: dict[str, float]) -> None:
    us = psutil.Process()
    while True:
        with suppress(psutil.Error):
            sizes = {each: each.memory_info().rss / 1e9 for each in [us, *us.children(True)]}
            own = (size for each, size in sizes.items() if us.pid in (each.pid, each.ppid()))
            peaks.update(all=max(peaks["all"], sum(sizes.values())))
            peaks.update(driver=max(peaks["driver"], sum(own)))
        time.sleep(0.5)


def main() -> None:
    on_two_executors()
    peaks, figures = {"all": 0.0, "driver": 0.0}, {}
    threading.Thread(target=watch_memory, args=[peaks], daemon=True).start()
    memory = {"spark.driver.memory": "1g", "spark.driver.maxResultSize": "1g"}  # Spark's defaults
    memory |= {"spark.tweetgraph.memory": "5g", "spark.executor.memory": "3g"}
    with Session(Settings.for_new_session(TWO_EXECUTORS | memory)) as session:

        def lap(name: str) -> None:
            figures[name] = session.progress.lap()
            print(name, figures[name], peaks, flush=True)

        with session.progress.phase("load", ""):
            options = LoadOptions(keep_duplicates=True, blocks=ROWS // _TASK + 2)
            graph = load_graph(session, Generated(), [], options)
        lap("numbering")
        with session.progress.phase("compute", ""):
            ranks = pagerank.run(graph, PageRankOptions(iterations=20))
            rank, change = ranks.table()["rank"].to_numpy(), ranks.totals["last_change"]
            del ranks
            lap("pagerank")
            labels = components.run(graph, ComponentOptions()).table()["component"]
            lap("components")
    measured = {**peaks, "python": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}

    assert np.array_equal(labels, expected_labels())
    moved = np.abs(one_more_round(rank) - rank).sum()
    # Each round changes the ranks by at most the damping times what the one before did.
    assert moved <= 0.85 * change + 1e-9, moved
    print(json.dumps({"seconds": figures, "peak GB": measured, "one more round": moved}))


if __name__ == "__main__":
    main()
