"""Bring each edge to the range of rows that it belongs in, ready for packing.

Range b has the rows from bounds[b] up to bounds[b + 1]. On executors a range is a block. One
block is packed in ranges too, each small enough for the processor's cache.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from tweetgraph.graph.blocks.packing import Block, Edges, Repeats, pack
from tweetgraph.kernels.compiled import Vector, empty, helper, in_small_pages, kernel
from tweetgraph.workers.parts import Workers

_GUESS_BITS = 12
_EDGES_PER_RELEASE = 1 << 21


class _Ranges:
    def __init__(self, bounds: Vector) -> None:
        # A coarse table finds the range in one step, where a binary search would mispredict often.
        shift = max(0, int(bounds[-1]).bit_length() - _GUESS_BITS)
        guesses = np.searchsorted(bounds, np.arange(0, bounds[-1] + 1, 1 << shift), "right") - 1
        self._table, self._count = (bounds, guesses, shift), len(bounds) - 1

    def sizes(self, edges: Edges) -> Vector:
        _tally(edges.src, sizes := np.zeros(self._count, np.int64), *self._table)
        return sizes

    def scatter(self, edges: Edges, target: Edges, starts: Vector) -> None:
        """Copy each range's edges, in order, to its start in `target`."""
        _scatter(*edges[1:], *target[1:], starts.copy(), *self._table)


def _room_for(count: int, allocate: Callable[..., Vector], *, has_weights: bool) -> Edges:
    weights = allocate(count if has_weights else 0, np.float64)
    return Edges((0, 0, 0), allocate(count, np.int32), allocate(count, np.int32), weights)


def route(edges: Edges, bounds: Vector) -> Iterator[tuple[int, Edges]]:
    """Each range gets a share, if an empty one."""
    ranges = _Ranges(bounds)
    cuts = np.r_[0, np.cumsum(ranges.sizes(edges))]
    routed = _room_for(len(edges.src), empty, has_weights=len(edges.weights) > 0)
    routed = routed._replace(key=edges.key)
    ranges.scatter(edges, routed, cuts)
    for number in range(len(bounds) - 1):
        yield number, routed.where(slice(cuts[number], cuts[number + 1]))


def joined_shares(shares: list[Edges]) -> Edges:
    shares = sorted(shares, key=lambda share: share.key)
    src, dst, weights = (np.concatenate([share[at] for share in shares]) for at in (1, 2, 3))
    return Edges(shares[0].key, src, dst, weights)


def pack_as_one(
    threads: Workers,
    pieces: list[Edges],
    arrange: Callable[[Edges], Edges],
    bounds: Vector,
    repeats: Repeats,
) -> Block:
    """The ranges lie side by side in one array, which is then closed up into the block."""
    routed, cuts = _side_by_side(threads, pieces, arrange, bounds)
    users = int(bounds[-1])

    def packed(number: int) -> Block:
        first, end = bounds[number : number + 2].tolist()
        return pack(routed.where(slice(cuts[number], cuts[number + 1])), first, end, users, repeats)

    starts = np.zeros(users + 1, np.int64)
    for block in threads.spread(range(len(bounds) - 1)).map(packed).stream():
        starts[block.first : block.end + 1] = block.starts + starts[block.first]
        own = slice(starts[block.first], starts[block.end])
        routed.dst[own] = block.neighbours
        if len(block.weights):
            routed.weights[own] = block.weights
    return Block(0, starts, routed.dst[: starts[-1]], routed.weights[: starts[-1]])


def _side_by_side(
    threads: Workers, pieces: list[Edges], arrange: Callable[[Edges], Edges], bounds: Vector
) -> tuple[Edges, Vector]:
    """With where each range starts. Empties `pieces`, so that those held nowhere else are freed."""
    ranges = _Ranges(bounds)
    pieces.sort(key=lambda piece: piece.key)

    def survey(piece: Edges) -> tuple[Vector, bool]:
        return ranges.sizes(arranged := arrange(piece)), len(arranged.weights) > 0

    surveys = threads.spread(pieces).map(survey).collect()
    sizes = np.array([np.zeros(len(bounds) - 1, np.int64), *(own for own, _ in surveys)])
    cuts = np.r_[0, np.cumsum(sizes.sum(axis=0))]
    routed = _room_for(cuts[-1], in_small_pages, has_weights=any(own for _, own in surveys))
    starts = cuts[:-1] + np.cumsum(sizes, axis=0)
    waiting, moved = dict(enumerate(pieces)), 0
    pieces.clear()

    def move(number: int) -> int:
        ranges.scatter(arrange(piece := waiting.pop(number)), routed, starts[number])
        return len(piece.src)

    for count in threads.spread(list(waiting)).map(move).stream():
        if (moved := moved + count) > _EDGES_PER_RELEASE:
            pa.default_memory_pool().release_unused()
            moved = 0
    return routed, cuts


@helper
def _range_of(row: int, bounds: Vector, guesses: Vector, shift: int) -> np.uint64:
    number = guesses[np.uint64(row >> shift)]
    while row >= bounds[np.uint64(number + 1)]:
        number += 1
    return np.uint64(number)


@kernel
def _tally(src: Vector, sizes: Vector, bounds: Vector, guesses: Vector, shift: int) -> None:
    for row in src:
        sizes[_range_of(row, bounds, guesses, shift)] += 1


@kernel
def _scatter(
    src: Vector,
    dst: Vector,
    weights: Vector,
    new_src: Vector,
    new_dst: Vector,
    new_weights: Vector,
    free: Vector,
    bounds: Vector,
    guesses: Vector,
    shift: int,
) -> None:
    for edge in range(len(src)):
        number = _range_of(src[edge], bounds, guesses, shift)
        at = np.uint64(free[number])
        free[number] += 1
        new_src[at], new_dst[at] = src[edge], dst[edge]
        if len(weights):
            new_weights[at] = weights[edge]
