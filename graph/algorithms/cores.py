"""Cores: the largest k for which a user is in a group where everyone has k neighbours.

Gives   (id, core) on the undirected simple graph.
Method  Peel off the users with fewest neighbours, level by level, on the whole graph in one
        process; or GraphFrames' k_core. scikit-network peels with a heap, several times slower.
Cost    One pass over the edges.
Source  Seidman, 1983.
"""

import numpy as np
import pyarrow as pa

from tweetgraph.graph.base import Graph, Step
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Block, Direction, View
from tweetgraph.graph.options import PerUserOptions
from tweetgraph.job import Needs, job
from tweetgraph.kernels.compiled import Vector, kernel
from tweetgraph.result import Result, aggregate
from tweetgraph.workers.parts import Parts


@job(PerUserOptions, "id core", Needs(whole_graph=72, graphframes=True, one_view=True))
def cores(graph: Graph, options: PerUserOptions) -> Result:
    """How deep in the graph's dense core each user is."""
    tables = core_numbers(graph)
    totals = aggregate(tables, highest_core=("core", "max"))
    return Result(tables, totals, [("core", "descending"), ("id", "ascending")])


@Step
def core_numbers(graph: BlockGraph) -> Parts[pa.Table]:
    friends = graph.view(View(Direction.FRIENDS)).whole()
    return graph.tables(core=_peel(friends).astype(np.int64))


@kernel
def _peel(friends: Block) -> Vector:
    """A user's count of neighbours falls as they are peeled off, and stops at the user's core."""
    _, starts, neighbours, _ = friends
    core = (starts[1:] - starts[:-1]).astype(np.int32)
    left = np.arange(len(core))
    while len(left):
        level = min(core[left])  # NumPy's own would import SciPy
        peeled = list(left[core[left] == level])
        while peeled:
            user = peeled.pop()
            for other in neighbours[starts[user] : starts[user + 1]]:
                if core[other] > level:
                    core[other] -= 1
                    if core[other] == level:
                        peeled.append(np.int64(other))
        left = left[core[left] > level]
    return core
