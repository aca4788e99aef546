"""Betweenness: how many shortest paths between other users go through each.

Gives   (id, betweenness), along edges, unweighted and not normalised. Undirected, a pair counts
        once. From a sample of sources it is scaled up, and marked as an estimate.
Method  From each source, a search keeps the edges that lie on shortest paths. Paths are counted
        forwards along them, and each user's share is summed backwards.
Cost    One pass over the edges for each source.
Limits  None on the number of paths: where it would overflow, its logarithm is kept.
Source  Brandes, 2001; Brandes and Pich, 2007, for sampling.
"""

import numpy as np

from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Block
from tweetgraph.graph.many_sources import NEEDS, SampleOptions, Searches, choose_sources
from tweetgraph.job import job
from tweetgraph.kernels.compiled import Vector, kernel
from tweetgraph.kernels.intrinsics import prefetch
from tweetgraph.result import Result

_STEPS = 8e9
_MOST_PATHS = 1e280
_UNSEEN = 2**31 - 1
_AHEAD = 8


@job(SampleOptions, "id betweenness", NEEDS)
def betweenness(graph: BlockGraph, options: SampleOptions) -> Result:
    """The brokers: who lies on the shortest paths between others."""
    sources = choose_sources(graph, options, _STEPS)
    searches = Searches(graph, graph.follows().whole(), "Betweenness", together=1)
    scale = graph.size / len(sources.users) / (2 if graph.options.undirected else 1)
    return Result(
        graph.tables(betweenness=searches.total(_dependencies, sources.users) * scale),
        sources.totals,
        [("betweenness", "descending"), ("id", "ascending")],
        sources.remark("Betweenness"),
    )


@kernel
def _dependencies(graph: Block, sources: Vector) -> Vector:
    users = len(graph.starts) - 1
    total, paths = np.zeros(users), np.empty(users)
    place = np.full(users, _UNSEEN, np.int32)
    queue, ends = np.empty(users + 1, np.int32), np.zeros(users + 1, np.int64)
    onward = np.empty(len(graph.neighbours) + 1, np.int32)
    for source in sources:
        reached = _search(graph, source, place, queue, ends, onward)
        in_logs = _count_paths(paths[:reached], ends, onward, False) > _MOST_PATHS
        if in_logs:
            _count_paths(paths[:reached], ends, onward, True)
        # Going back, a user's paths give way to what one path into them is worth.
        for at in range(reached - 1, 0, -1):
            own, share = paths[at], 0.0
            if in_logs:
                for later in onward[ends[at] : ends[at + 1]]:
                    share += np.exp(own + paths[later])
                paths[at] = np.log1p(share) - own
            else:
                for later in onward[ends[at] : ends[at + 1]]:
                    share += paths[np.uint32(later)]
                share *= own
                paths[at] = (1 + share) / own
            total[queue[at]] += share
            place[queue[at]] = _UNSEEN
        place[source] = _UNSEEN
    return total


@kernel
def _search(
    graph: Block, source: int, place: Vector, queue: Vector, ends: Vector, onward: Vector
) -> int:
    """Queue the users that are reached. Each one's next steps are listed by their places in it."""
    _, starts, neighbours, _ = graph
    queue[0], place[source] = source, 0
    at, queued, kept, next_level = 0, 1, 0, 1
    while at < queued:
        if at == next_level:
            next_level = queued
        prefetch(starts, queue[min(at + 3 * _AHEAD, queued - 1)])
        prefetch(neighbours, starts[queue[min(at + _AHEAD, queued - 1)]])
        first = kept
        # No branches: they would be mispredicted often.
        for other in neighbours[starts[queue[at]] : starts[queue[at] + 1]]:
            onward[np.uint64(kept)] = other
            kept += place[np.uint32(other)] >= next_level
        for edge in range(np.uint64(first), np.uint64(kept)):
            other = np.uint32(onward[edge])
            queue[np.uint64(queued)], own = other, min(place[other], queued)
            onward[edge] = place[other] = own
            queued += own == queued
        at += 1
        ends[at] = kept
    return queued


@kernel
def _count_paths(paths: Vector, ends: Vector, onward: Vector, in_logs: bool) -> float:
    """From the source to each place in the queue. Gives the most."""
    paths[:] = -np.inf if in_logs else 0.0
    paths[0] = most = 0.0 if in_logs else 1.0
    for at in range(len(paths)):
        own = paths[at]
        most = max(most, own)
        if in_logs:
            for later in onward[ends[at] : ends[at + 1]]:
                paths[later] = np.logaddexp(paths[later], own)
        else:
            for later in onward[ends[at] : ends[at + 1]]:
                paths[np.uint32(later)] += own
    return most
