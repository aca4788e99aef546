"""Triangles: how many of a user's neighbours know each other.

Gives   (id, triangles, clustering) on the undirected simple graph.
Method  Point each edge at its end of higher degree, so that no row is long, even a hub's. Each
        triangle is then one user with two neighbours of whom one points at the other.
Cost    At most edges ** 1.5 steps, over pairs of as few blocks as memory and the cores allow.
Source  Chiba and Nishizeki, 1985; Schank and Wagner, 2005.
"""

import math

import numpy as np
import pyarrow as pa

from tweetgraph.graph.base import Graph, Step, with_columns
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.messages import Combine, Messages
from tweetgraph.graph.blocks.packing import Block, Direction, Edges, Repeats, View
from tweetgraph.graph.engine import ROWS_PER_BLOCK
from tweetgraph.graph.options import PerUserOptions
from tweetgraph.job import Needs, job
from tweetgraph.kernels.compiled import Vector, helper, kernel
from tweetgraph.kernels.intrinsics import count_bits, prefetch
from tweetgraph.result import Result, aggregate
from tweetgraph.workers.parts import Parts


@job(PerUserOptions, "id triangles clustering", Needs(graphframes=True, one_view=True))
def triangles(graph: Graph, options: PerUserOptions) -> Result:
    """Triangles through each user, and their clustering."""

    def with_clustering(table: pa.Table) -> pa.Table:
        neighbours, found = table["neighbours"].to_numpy(), table["triangles"].to_numpy()
        pairs = neighbours * (neighbours - 1) / 2
        return with_columns(
            table, triangles=found, clustering=found / np.maximum(pairs, 1), pairs=pairs
        )

    tables = triangle_counts(graph).map(with_clustering)
    sums = aggregate(
        tables, **{name: (name, "sum") for name in ("triangles", "clustering", "pairs")}
    )
    corners, clustering, pairs = (float(value or 0) for value in sums.values())
    return Result(
        tables,
        {
            "triangles": int(sums["triangles"] or 0) // 3,
            "avg_clustering": clustering / graph.size,
            "transitivity": corners / max(pairs, 1),
        },
        [("triangles", "descending"), ("id", "ascending")],
    )


@Step
def triangle_counts(graph: BlockGraph) -> Parts[pa.Table]:
    pairs = graph.view(View(Direction.PAIRS))
    neighbours = pairs.lengths + pairs.column_totals().astype(np.int64)
    # Numbering by degree also puts the users who are looked at most side by side in memory.
    rank = np.empty(graph.size, np.int32)
    rank[np.argsort(neighbours, kind="stable")] = np.arange(graph.size)
    with graph.workers.share(rank) as shared:

        def upwards(edges: Edges) -> Edges:
            one, other = shared.value[edges.src], shared.value[edges.dst]
            return Edges(edges.key, np.minimum(one, other), np.maximum(one, other))

        oriented = graph.pack(pairs.edges(), upwards, Repeats.KEEP, _block_count(graph))
        found = oriented.reduce_pairs(_corners, Combine.SUM).astype(np.int64)
        oriented.parts.release()
    return graph.tables(triangles=found[rank], neighbours=neighbours)


def _block_count(graph: BlockGraph) -> int:
    """Each is sent to every pair that it is in, so there are only enough to keep the cores busy."""
    return max(graph.rows_read // ROWS_PER_BLOCK + 1, math.isqrt(8 * graph.workers.count))


def _corners(low: Block, middle: Block, users: int) -> Messages:
    found = _count(low, middle, users)
    corners = np.flatnonzero(found).astype(np.int32)
    return Messages(corners, found[corners].astype(np.float64))


@kernel
def _count(low: Block, middle: Block, users: int) -> Vector:
    """Count the triangles whose lowest corner is in one block and middle corner in the other."""
    found, is_neighbour = np.zeros(users, np.int64), np.zeros(users, np.uint8)
    first, starts, thirds, _ = middle
    for row in range(len(low.starts) - 1):
        neighbours = low.neighbours[low.starts[row] : low.starts[row + 1]]
        for neighbour in neighbours:
            is_neighbour[neighbour] = 1
            if 0 <= neighbour - first < len(starts) - 1:
                prefetch(thirds, starts[neighbour - first])
        for neighbour in neighbours:
            at = neighbour - first
            if 0 <= at < len(starts) - 1:
                closed = _credit_marked(thirds, starts[at], starts[at + 1], is_neighbour, found)
                if closed:
                    found[neighbour] += closed
                    found[low.first + row] += closed
        for neighbour in neighbours:
            is_neighbour[neighbour] = 0
    return found


@helper
def _credit_marked(users: Vector, start: int, end: int, marks: Vector, found: Vector) -> int:
    """Add one for each marked user in users[start:end], and give their number.

    The marks are gathered 64 at a time as bits: a branch or a store for each user is slower.
    """
    count, one = 0, np.uint64(1)
    for first in range(start, end, 64):
        last, bits = np.uint64(min(first + 64, end) - 1), np.uint64(0)
        for at in range(np.uint64(first), last + one):
            bits += bits + np.uint64(marks[np.uint32(users[at])])
        count += count_bits(bits)
        while bits:
            lowest = np.uint64(count_bits(~bits & (bits - one)))
            found[np.uint32(users[last - lowest])] += 1
            bits &= bits - one
    return count
