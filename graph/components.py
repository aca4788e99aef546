"""Components: who is connected to whom, by follows in any direction or along them both ways.

Gives   (id, component), labelled by the lowest id.
Method  Weak: each block reduces to a spanning forest by union-find, and the forests merge the
        same way. Strong: SciPy's, on the whole graph in one process.
Cost    One pass over the edges, at any diameter.
"""

import numpy as np

from tweetgraph.compiled import Vector, kernel
from tweetgraph.graph.base import Graph, with_columns
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Block
from tweetgraph.graph.whole import follow_matrix, lowest_of_each, whole_graph
from tweetgraph.result import Result


def components(graph: Graph, *, strong: bool = False) -> Result:
    strong = strong and not graph.options.undirected
    if isinstance(graph, BlockGraph):
        labels = strong_labels(graph) if strong else weak_labels(graph)
        sizes = np.bincount(labels)
        tables = graph.tables(component=graph.ids.take(labels))
        count, largest = int(np.count_nonzero(sizes)), int(sizes.max())
    else:
        from tweetgraph.graph.frames.groups import label_components

        tables, count, largest = label_components(graph.as_frames(), strong=strong)
    tables = tables.map(lambda table: with_columns(table, component=table["component"]))
    return Result(tables, {"components": count, "largest": largest})


def strong_labels(graph: BlockGraph) -> Vector:
    from scipy.sparse.csgraph import connected_components

    matrix = follow_matrix(whole_graph(graph, "components --strong")).astype(np.float64)
    return lowest_of_each(connected_components(matrix, connection="strong")[1])


def weak_labels(graph: BlockGraph) -> Vector:
    forests = graph.follows().each(_forest, graph.size)
    labels, one_each = next(forests).copy(), np.arange(graph.size + 1)
    for forest in forests:
        _unite(labels, Block(0, one_each, forest))
    return labels


def _forest(block: Block, users: int) -> Vector:
    parents = np.arange(users, dtype=np.int32)
    _unite(parents, block)
    return parents


@kernel
def _unite(parents: Vector, block: Block) -> None:
    """Join each row with its neighbours, then point every user at the lowest in their tree."""
    first, starts, neighbours, _ = block
    for row in range(len(starts) - 1):
        root = first + row
        for other in neighbours[starts[row] : starts[row + 1]]:
            if parents[other] == root:
                continue
            while parents[root] != root:
                parents[root] = parents[parents[root]]
                root = parents[root]
            while parents[other] != other:
                parents[other] = parents[parents[other]]
                other = parents[other]
            parents[max(root, other)] = min(root, other)
            root = min(root, other)
    for user in range(len(parents)):
        parents[user] = parents[parents[user]]  # a parent is lower, so it is done already
