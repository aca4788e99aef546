"""Breadth-first searches from 64 users at once, as the bits of one word for each user.

Cost    A user's row is read once for each distance at which some search arrives there.
Source  Then et al., "The More the Merrier", 2014.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tweetgraph.graph.blocks.packing import Block
from tweetgraph.kernels.compiled import Vector, kernel
from tweetgraph.kernels.intrinsics import count_bits

BITS = 64
_NOBODY = np.empty(0, np.uint64)


class Found(NamedTuple):
    pairs_at: Vector
    """How many pairs of a source and a user are 0, 1, 2 ... hops apart."""
    arrivals: Vector
    """For each wanted pair that was joined: the source's place, the user and the hops."""


def in_words(sources: Vector) -> Iterator[Vector]:
    return (sources[at : at + BITS] for at in range(0, len(sources), BITS))


def search_together(
    graph: Block, sources: Vector, nearness: Vector | None = None, wanted: Vector = _NOBODY
) -> Found:
    """Adds 1 / hops to `nearness`. Stops once each user's `wanted` searches have arrived."""
    return _search(graph, sources, np.empty(0) if nearness is None else nearness, wanted)


@kernel
def _search(graph: Block, sources: Vector, nearness: Vector, wanted: Vector) -> Found:
    _, starts, neighbours, _ = graph
    users = len(starts) - 1
    seen, arriving = np.zeros(users, np.uint64), np.zeros(users, np.uint64)
    frontier, searches = np.empty(users + 1, np.int32), np.empty(users + 1, np.uint64)
    queue, queued = np.empty(users + 1, np.int32), len(sources)
    for place, source in enumerate(sources):
        queue[place], arriving[source] = source, np.uint64(1) << np.uint64(place)
    awaited = sum([count_bits(word) for word in wanted])
    arrivals, arrived, pairs_at = np.empty((awaited, 3), np.int64), 0, [0][:0]
    while queued:
        hops, size, pairs, edges = len(pairs_at), 0, 0, 0
        for user in queue[:queued]:
            new, arriving[user] = arriving[user] & ~seen[user], 0
            if new:
                seen[user] |= new
                frontier[size], searches[size], size = user, new, size + 1
                pairs, edges = pairs + count_bits(new), edges + starts[user + 1] - starts[user]
                if hops and len(nearness):
                    nearness[user] += count_bits(new) / hops
                for place in range(BITS if len(wanted) and wanted[user] & new else 0):
                    if (wanted[user] & new) >> np.uint64(place) & np.uint64(1):
                        arrivals[arrived], arrived = (place, np.int64(user), hops), arrived + 1
        if pairs:
            pairs_at.append(pairs)
        if len(wanted) and arrived == awaited:
            break
        # A wide frontier reaches most users, so it is quicker to look at all than to list them.
        is_wide, queued = edges > users, 0
        for at in range(size):
            own, row = searches[at], neighbours[starts[frontier[at]] : starts[frontier[at] + 1]]
            if is_wide:
                for other in row:
                    arriving[np.uint32(other)] |= own
            else:
                for other in row:
                    queue[queued] = other
                    queued += arriving[np.uint32(other)] == 0
                    arriving[np.uint32(other)] |= own
        for user in range(users if is_wide else 0):
            queue[queued] = user
            queued += arriving[user] != 0
    return Found(np.array(pairs_at), arrivals[:arrived])
