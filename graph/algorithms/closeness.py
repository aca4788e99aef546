"""Closeness: how few steps lead from the others to each user.

Gives   (id, closeness): the mean, over the other users, of 1 / hops from them. One who cannot
        reach the user counts 0. Over a sample of the others it is marked as an estimate.
Method  graph/search_in_bits.py from each source.
Source  Marchiori and Latora, 2000; Eppstein and Wang, 2001, for sampling.
"""

import numpy as np

from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Block
from tweetgraph.graph.many_sources import NEEDS, SampleOptions, Searches, choose_sources
from tweetgraph.graph.search_in_bits import in_words, search_together
from tweetgraph.job import job
from tweetgraph.kernels.compiled import Vector
from tweetgraph.result import Result

_STEPS = 3e10


@job(SampleOptions, "id closeness", NEEDS)
def closeness(graph: BlockGraph, options: SampleOptions) -> Result:
    """How near the others are to each user: harmonic closeness."""
    sources = choose_sources(graph, options, _STEPS)
    total = Searches(graph, graph.follows().whole(), "Closeness").total(_nearness, sources.users)
    others = np.full(graph.size, len(sources.users))
    others[sources.users] -= 1
    return Result(
        graph.tables(closeness=total / np.maximum(others, 1)),
        sources.totals,
        [("closeness", "descending"), ("id", "ascending")],
        sources.remark("Closeness"),
    )


def _nearness(follows: Block, sources: Vector) -> Vector:
    nearness = np.zeros(follows.end)
    for some in in_words(sources):
        search_together(follows, some, nearness)
    return nearness
