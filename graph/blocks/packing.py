"""Numbered edges, the views that algorithms take of them, and their packing into CSR blocks."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tweetgraph.kernels.compiled import Vector, empty, kernel
from tweetgraph.workers.parts import Key

NO_WEIGHTS = np.empty(0)


class Edges(NamedTuple):
    key: Key
    """Fixes the order in which weights are added, whatever order a shuffle delivers them in."""
    src: Vector
    dst: Vector
    weights: Vector = NO_WEIGHTS

    def where(self, chosen: Vector | slice) -> Edges:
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

    def slices(self, count: int) -> list[Block]:
        """Views with about equal numbers of edges."""
        marks = np.linspace(self.starts[0], self.starts[-1], count + 1, dtype=np.int64)[1:-1]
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


def pack(edges: Edges, first: int, end: int, users: int, repeats: Repeats) -> Block:
    """`edges` are all those of the rows from `first` up to `end`. A row keeps their order."""
    _, src, dst, given = edges
    starts = np.zeros(end - first + 2, np.int64)
    neighbours, weights = empty(len(src), np.int32), empty(len(given), np.float64)
    _sort_by_row(src, dst, given, Block(first, starts, neighbours, weights))
    starts = starts[:-1]
    if repeats != Repeats.KEEP:
        seen = np.zeros(users // 64 + 1, np.uint64)  # bits, so that it stays in the cache
        kept_at = empty(users if len(weights) else 0, np.int64)
        _merge_repeats(starts, neighbours, weights, seen, kept_at, repeats == Repeats.TOTAL)
    return Block(first, starts, neighbours[: starts[-1]], weights[: starts[-1]])


@kernel
def _sort_by_row(src: Vector, dst: Vector, given: Vector, block: Block) -> None:
    """A counting sort. Each row's next free place is kept where the next row's start belongs."""
    first, starts, neighbours, weights = block
    for row in src:
        starts[np.uint64(row - first + 2)] += 1
    for row in range(2, len(starts)):
        starts[row] += starts[row - 1]
    for edge in range(len(src)):
        free = np.uint64(src[edge] - first + 1)
        at = np.uint64(starts[free])
        starts[free] += 1
        neighbours[at] = dst[edge]
        if len(weights):
            weights[at] = given[edge]


@kernel
def _merge_repeats(
    starts: Vector, neighbours: Vector, weights: Vector, seen: Vector, kept_at: Vector, add: bool
) -> None:
    """Close up the arrays in place."""
    kept, one, six = np.uint64(0), np.uint64(1), np.uint64(6)
    for row in range(len(starts) - 1):
        start, starts[row] = starts[row], kept
        for edge in range(np.uint64(start), np.uint64(starts[row + 1])):
            user = np.uint64(neighbours[edge])
            bit = one << (user & np.uint64(63))
            if not seen[user >> six] & bit:
                seen[user >> six] |= bit
                neighbours[kept] = user
                if len(weights):
                    weights[kept], kept_at[user] = weights[edge], kept
                kept += one
            elif len(weights) and add:
                weights[kept_at[user]] += weights[edge]
            elif len(weights) and weights[edge] < weights[kept_at[user]]:
                weights[kept_at[user]] = weights[edge]
        for edge in range(np.uint64(starts[row]), kept):
            seen[np.uint64(neighbours[edge]) >> six] = 0
    starts[-1] = kept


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
