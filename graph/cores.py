"""Cores: the largest k for which a user is in a group where everyone has k neighbours.

Gives   (id, core) on the undirected simple graph.
Method  scikit-network's peeling, on the whole graph in one process, or GraphFrames' k_core.
Source  Seidman, 1983.
"""

import numpy as np

from tweetgraph.graph.base import Graph, with_columns
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.whole import friend_matrix, whole_graph
from tweetgraph.result import Result, aggregate


def cores(graph: Graph) -> Result:
    if isinstance(graph, BlockGraph):
        from sknetwork.topology import get_core_decomposition

        friends = friend_matrix(whole_graph(graph, "cores"))
        core = get_core_decomposition(friends) if friends.nnz else np.zeros(graph.size)
        found = graph.tables(core=core.astype(np.int64))
    else:
        from tweetgraph.graph.frames.groups import core_numbers

        found = core_numbers(graph.as_frames())
    tables = found.map(lambda table: with_columns(table, core=table["core"]))
    totals = aggregate(tables, highest_core=("core", "max"))
    return Result(tables, totals, [("core", "descending"), ("id", "ascending")])
