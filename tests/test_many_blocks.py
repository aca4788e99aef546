"""With many blocks, results are combined on the executors and are still the same."""

import pickle
import random

import pytest

from tests.support import split_every, write_edges
from tweetgraph.graph.blocks import blocks, exchange
from tweetgraph.workers.executors import SparkParts

USERS = 3000


@pytest.fixture
def received(monkeypatch):
    """The size of everything that comes to the driver."""
    sizes = []

    def counted(fetch, kind):
        def fetched(parts, *size):
            items = list(fetch(parts, *size))
            sizes.append(len(pickle.dumps(items)))
            return kind(items)

        return fetched

    monkeypatch.setattr(SparkParts, "collect", counted(SparkParts.collect, list))
    monkeypatch.setattr(SparkParts, "stream", counted(SparkParts.stream, iter))
    return sizes


@pytest.mark.parametrize(
    "job",
    [
        "degrees",
        "components",
        "triangles",
        "pagerank --weighted --iterations 1",
        "dijkstra --from 0 --to 7",
        pytest.param("recommend --for 0", marks=pytest.mark.exhaustive),
    ],
)
def test_the_driver_gets_no_more_from_more_blocks(tweetgraph, received, monkeypatch, job):
    monkeypatch.setattr(exchange, "_USERS_PER_RANGE", 2500)
    monkeypatch.setattr(blocks, "_FAN_IN", 4)
    rng = random.Random(1)
    follows = [(rng.randrange(USERS), rng.randrange(USERS)) for _ in range(60 * USERS)]
    write_edges((*follow, rng.choice([3, 4])) for follow in [*follows, (-1, -2)])
    expected, sizes = tweetgraph.values(f"{job} e.txt --blocks 1"), []
    for count in (5, 17):
        received.clear()
        words = f"{job} e.txt --blocks {count} {split_every(4_000_000 // count)}"
        assert tweetgraph.values(words) == pytest.approx(expected)
        sizes.append(sum(received))
    # A block's own few words in each fetch, and none for each user.
    assert sizes[1] < sizes[0] + 17 * (1500 + 100 * len(received))
