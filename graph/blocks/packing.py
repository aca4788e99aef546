"""Pack numbered edges into CSR blocks: route each edge to its row's block, then sort by row."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tweetgraph.kernels.compiled import Vector, kernel
from tweetgraph.workers.parts import Key

NO_WEIGHTS = np.empty(0)


class Edges(NamedTuple):
    key: Key
    """Fixes the order in which weights are added, whatever order a shuffle delivers them in."""
    src: Vector
    dst: Vector
    weights: Vector = NO_WEIGHTS

    def where(self, chosen: Vector) -> "Edges":
        weights = self.weights[chosen] if len(self.weights) else self.weights
        return Edges(self.key, self.src[chosen], self.dst[chosen], weights)


class Block(NamedTuple):
    """User first + i has neighbours[starts[i] : starts[i + 1]]. Weights are empty or match them."""

    first: int
    starts: Vector
    neighbours: Vector
    weights: Vector = NO_WEIGHTS

    @property
    def end(self) -> int:
        return self.first + len(self.starts) - 1

    def slices(self, count: int) -> list["Block"]:
        """Views with about equal numbers of edges."""
        marks = np.linspace(self.starts[0], self.starts[-1], count + 1)[1:-1]
        cuts = [0, *np.searchsorted(self.starts, marks).tolist(), len(self.starts) - 1]
        return [
            self._replace(first=self.first + start, starts=self.starts[start : end + 1])
            for start, end in pairwise(cuts)
        ]


class Direction(IntEnum):
    """Whose row an edge goes in."""

    BY_SOURCE = 0
    BY_TARGET = 1
    BOTH_WAYS = 2
    PAIRS = 3
    """The row of its lower user, and no self-follows: the undirected simple graph, once."""
    FRIENDS = 4
    """The rows of both its users, and no self-follows: the undirected simple graph, both ways."""


class Repeats(IntEnum):
    """What becomes of a repeated pair. The last two keep weights."""

    KEEP = 0
    DROP = 1
    LIGHTEST = 2
    TOTAL = 3


@dataclass(frozen=True)
class View:
    direction: Direction
    repeats: Repeats = Repeats.DROP

    def arrange(self, edges: Edges) -> Edges:
        """The edges with their row as src."""
        key, src, dst, weights = edges
        weights = weights if self.repeats >= Repeats.LIGHTEST else NO_WEIGHTS
        if self.direction == Direction.BY_SOURCE:
            return Edges(key, src, dst, weights)
        if self.direction == Direction.BY_TARGET:
            return Edges(key, dst, src, weights)
        is_link = src != dst
        if self.direction == Direction.PAIRS:
            return Edges(key, np.minimum(src, dst)[is_link], np.maximum(src, dst)[is_link])
        if self.direction == Direction.FRIENDS:
            _, src, dst, weights = Edges(key, src, dst, weights).where(is_link)
            return Edges(key, np.r_[src, dst], np.r_[dst, src], np.r_[weights, weights])
        weights = np.r_[weights, weights[is_link]] if len(weights) else weights
        return Edges(key, np.r_[src, dst[is_link]], np.r_[dst, src[is_link]], weights)


def route(edges: Edges, bounds: Vector) -> Iterator[tuple[int, Edges]]:
    """Block b gets the rows from bounds[b] up to bounds[b + 1]. Each gets a share, if empty."""
    src, dst, weights, cuts = _group(edges.src, edges.dst, edges.weights, bounds)
    for block in range(len(bounds) - 1):
        share = slice(cuts[block], cuts[block + 1])
        yield block, Edges(edges.key, src[share], dst[share], weights[share])


@kernel
def _group(
    src: Vector, dst: Vector, weights: Vector, bounds: Vector
) -> tuple[Vector, Vector, Vector, Vector]:
    # A coarse table finds the block in one step, where a binary search would mispredict often.
    shift = max(0, int(np.log2(bounds[-1] + 1)) - 12)
    guesses = np.searchsorted(bounds, np.arange((bounds[-1] >> shift) + 1) << shift, "right") - 1
    blocks = np.empty(len(src), np.int32)
    cuts = np.zeros(len(bounds), np.int64)
    for edge, row in enumerate(src):
        block = guesses[row >> shift]
        while row >= bounds[block + 1]:
            block += 1
        blocks[edge] = block
        cuts[block + 1] += 1
    cuts = np.cumsum(cuts)
    free = cuts.copy()
    new_src, new_dst, new_weights = np.empty_like(src), np.empty_like(dst), np.empty_like(weights)
    for edge, block in enumerate(blocks):
        at = free[block]
        free[block] += 1
        new_src[at], new_dst[at] = src[edge], dst[edge]
        if len(weights):
            new_weights[at] = weights[edge]
    return new_src, new_dst, new_weights, cuts


def pack(shares: list[Edges], first: int, end: int, users: int, repeats: Repeats) -> Block:
    shares = sorted(shares, key=lambda share: share.key)
    columns = (np.concatenate([share[at] for share in shares]) for at in (1, 2, 3))
    src, dst, weights = columns
    starts, neighbours, weights = _sort_by_row(src, dst, weights, first, end - first)
    if repeats != Repeats.KEEP:
        kept = _merge_repeats(starts, neighbours, weights, users, repeats == Repeats.TOTAL)
        neighbours, weights = neighbours[:kept], weights[:kept]
    return Block(first, starts, neighbours, weights)


@kernel
def _sort_by_row(
    src: Vector, dst: Vector, weights: Vector, first: int, rows: int
) -> tuple[Vector, Vector, Vector]:
    starts = np.zeros(rows + 1, np.int64)
    for row in src:
        starts[row - first + 1] += 1
    starts = np.cumsum(starts)
    free = starts.copy()
    neighbours, sorted_weights = np.empty_like(dst), np.empty_like(weights)
    for edge, row in enumerate(src):
        at = free[row - first]
        free[row - first] += 1
        neighbours[at] = dst[edge]
        if len(weights):
            sorted_weights[at] = weights[edge]
    return starts, neighbours, sorted_weights


@kernel
def _merge_repeats(
    starts: Vector, neighbours: Vector, weights: Vector, users: int, add: bool
) -> int:
    """Close up the arrays in place, and return how many edges are left."""
    seen = np.zeros(users // 64 + 1, np.uint64)  # bits, so that it stays in the cache
    kept_at = np.empty(users if len(weights) else 0, np.int64)
    kept = 0
    for row in range(len(starts) - 1):
        start, starts[row] = starts[row], kept
        for edge in range(start, starts[row + 1]):
            user = neighbours[edge]
            bit = np.uint64(1) << np.uint64(user & 63)
            if not seen[user >> 6] & bit:
                seen[user >> 6] |= bit
                neighbours[kept] = user
                if len(weights):
                    weights[kept], kept_at[user] = weights[edge], kept
                kept += 1
            elif len(weights):
                old = weights[kept_at[user]]
                weights[kept_at[user]] = old + weights[edge] if add else min(old, weights[edge])
        for user in neighbours[starts[row] : kept]:
            seen[user >> 6] = 0
    starts[-1] = kept
    return kept


def compacted(block: Block) -> Block:
    """Spark sends a block to Python in every round, so halve its weights if that loses nothing."""
    with np.errstate(over="ignore"):
        narrow = block.weights.astype(np.float32)
    is_exact = len(narrow) and np.array_equal(narrow, block.weights)
    return block._replace(weights=narrow) if is_exact else block


def concatenate(blocks: list[Block]) -> Block:
    """Neighbouring blocks, in order, as one."""
    degrees = np.concatenate([[0], *(np.diff(block.starts) for block in blocks)])
    return Block(
        blocks[0].first,
        np.cumsum(degrees),
        np.concatenate([block.neighbours for block in blocks]),
        np.concatenate([block.weights for block in blocks]),
    )
