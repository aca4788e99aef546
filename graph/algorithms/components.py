"""Components: who is connected to whom, by follows in any direction or along them both ways.

Gives   (id, component), labelled by the lowest id.
Method  Weak: each block reduces to a spanning forest by union-find, and the forests merge the
        same way. Strong: Tarjan's depth-first search, on the whole graph in one process.
Cost    One pass over the edges, at any diameter.
Source  Tarjan, 1972; Pearce, 2016, for one number to a user.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pyarrow as pa

from tweetgraph.graph.base import Graph, Step
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Block
from tweetgraph.graph.options import PerUserOptions
from tweetgraph.job import Needs, job
from tweetgraph.kernels.compiled import Vector, kernel
from tweetgraph.kernels.intrinsics import prefetch
from tweetgraph.options import Option
from tweetgraph.result import Result
from tweetgraph.workers.parts import Parts

_LABELLED = 1 << 31  # above every place on the stack
_AHEAD, _EDGES_AHEAD = 8, 32


@dataclass(frozen=True, kw_only=True)
class ComponentOptions(PerUserOptions):
    strong: Annotated[bool, Option("Users must reach each other.")] = False


def _needs(options: ComponentOptions) -> Needs:
    is_strong = options.strong and not options.undirected
    return Needs(whole_graph=48 if is_strong else 0, graphframes=True, one_view=True)


@job(ComponentOptions, "id component", _needs)
def components(graph: Graph, options: ComponentOptions) -> Result:
    """Who is connected to whom, labelled by lowest id."""
    is_strong = options.strong and not graph.options.undirected
    tables, count, largest = label_components(graph, is_strong)
    return Result(tables, {"components": count, "largest": largest})


@Step
def label_components(graph: BlockGraph, strong: bool) -> tuple[Parts[pa.Table], int, int]:
    """The rows, the number of components, and the size of the largest."""
    labels = strong_labels(graph) if strong else weak_labels(graph)
    sizes = np.bincount(labels)
    tables = graph.tables(component=graph.ids.take(labels))
    return tables, int(np.count_nonzero(sizes)), int(sizes.max())


def strong_labels(graph: BlockGraph) -> Vector:
    low = np.zeros(graph.size, np.uint32)
    stack, path = np.empty((2, graph.size), np.int32)
    _search_strong(graph.follows().whole(), low, stack, path, np.empty(graph.size, np.int64))
    return (low - _LABELLED).astype(np.int32)


def weak_labels(graph: BlockGraph) -> Vector:
    users = graph.size

    def merged(pieces: list[Block | Vector]) -> Block | Vector:
        parents = np.arange(users, dtype=np.int32)
        one_each = np.arange(users + 1 if any(not isinstance(p, Block) for p in pieces) else 0)
        for piece in pieces:
            _unite(parents, piece if isinstance(piece, Block) else Block(0, one_each, piece))
        _flatten(parents)
        return parents

    def smaller(block: Block) -> Block | Vector:
        """A forest takes room for every user, which a block with few edges does not."""
        return merged([block]) if block.starts[-1] - block.starts[0] > users else block

    return np.asarray(graph.follows().fold(smaller, merged))


@kernel
def _unite(parents: Vector, block: Block) -> None:
    """Join each row with its neighbours. A root is the lowest user in its tree."""
    first, starts, neighbours, _ = block
    for row in range(len(starts) - 1):
        root = first + row
        for edge in range(starts[row], starts[row + 1]):
            prefetch(parents, neighbours[min(edge + _EDGES_AHEAD, len(neighbours) - 1)])
            other = neighbours[edge]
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


@kernel
def _flatten(parents: Vector) -> None:
    for user in range(len(parents)):
        parents[user] = parents[parents[user]]  # a parent is lower, so it is done already


@kernel
def _search_strong(block: Block, low: Vector, stack: Vector, path: Vector, resume: Vector) -> None:
    """`low` is 0 for a user not yet met, then the lowest place on the stack that they reach,
    from 1, and at last _LABELLED plus their label. `resume` has each step's edge in `path`.
    """
    _, starts, neighbours, _ = block
    for root in range(len(low)):
        depth, height = -1 if low[root] else 0, 0
        path[0], resume[0] = root, starts[root]
        while depth >= 0:
            user = path[depth]
            edge, end, least = resume[depth], starts[user + 1], int(low[user])
            if not least:
                stack[height], low[user], height, least = user, height + 1, height + 1, height + 1
                for other in neighbours[edge : edge + _AHEAD]:
                    prefetch(starts, other)
                    prefetch(low, other)
            while edge < end:
                reached = int(low[np.uint32(neighbours[np.uint64(edge)])])
                if not reached:
                    break
                least, edge = reached if reached < least else least, edge + 1
            low[user] = least
            if edge < end:  # it is looked at again, once that neighbour's `low` is known
                resume[depth], depth = edge, depth + 1
                path[depth], resume[depth] = neighbours[edge], starts[neighbours[edge]]
                continue
            depth -= 1
            prefetch(neighbours, resume[max(0, depth - _AHEAD)])
            if stack[least - 1] == user:
                members, height = stack[least - 1 : height], least - 1
                for member in members:
                    user = min(user, member)
                for member in members:
                    low[member] = _LABELLED + user
