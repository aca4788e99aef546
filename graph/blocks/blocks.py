"""Run a kernel on every block, wherever the blocks are. Algorithms are written against this.

A step gives either a value for each of its own rows, or messages to any users. Messages are
combined on the workers, so what the driver receives follows the users and not the blocks.
"""

from bisect import bisect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tweetgraph.graph.blocks.exchange import FEW_PARTS, exchanged
from tweetgraph.graph.blocks.messages import Combine, Messages, delivered
from tweetgraph.graph.blocks.packing import Block, Edges, concatenate
from tweetgraph.kernels.compiled import Vector, kernel
from tweetgraph.kernels.intrinsics import prefetch
from tweetgraph.workers.parts import Parts, Workers

Send = Callable[..., Messages]
_EDGES_WORTH_A_THREAD = 200_000
_FAN_IN = 8
_AHEAD = np.uint64(32)  # how many edges ahead a user's value is fetched


class Blocks:
    """Blocks persisted on executors: a step is one Spark job, with its vectors broadcast."""

    def __init__(
        self, workers: Workers, parts: Parts[Block], bounds: Vector, lengths: Vector
    ) -> None:
        """Block b has the users from bounds[b] up to bounds[b + 1], and `lengths` their rows'."""
        self.workers, self.parts, self.bounds, self.lengths = workers, parts, bounds, lengths

    def each(self, step: Callable[..., Vector], *vectors: Any) -> Vector:
        """A number for each user, from step(block, *vectors), which gives those of its rows."""
        values, first = np.empty(len(self.lengths)), 0
        with self.workers.share(vectors) as shared:
            results = self._sliced()[0].map(lambda block: step(block, *shared.value))
            for own in results.stream(values.nbytes):
                values[first : first + len(own)] = own
                first += len(own)
        return values

    def reduce(self, step: Send, how: Combine, *vectors: Any) -> Vector:
        """For each user, the sum or the least of the messages from step(block, *vectors)."""
        users = len(self.lengths)
        return delivered(self._send(*self._sliced(), step, how, users, vectors), how, 0, users)

    def send_from_whole(
        self, step: Send, how: Combine, size: int, *vectors: Any
    ) -> Iterator[Messages]:
        """The messages to `size` addresses, partly combined, of a step that wants blocks uncut."""
        return self._send(self.parts, len(self.bounds) - 1, step, how, size, vectors)

    def reduce_pairs(self, step: Send, how: Combine) -> Vector:
        """As `reduce`, with step(one, other, users) for each block and those from it on."""
        users = len(self.lengths)
        pairs, count = self._pairs()
        sent = pairs.map(lambda pair: ([block.first for block in pair], step(*pair, users)))
        return delivered(exchanged(self.workers, sent, count, how, users), how, 0, users)

    def fold[R](self, step: Callable[[Block], R], merge: Callable[[list[R]], R]) -> R:
        """Merge the blocks' results a few at a time, until one is left."""
        bounds, count = self.bounds[1:-1].tolist(), len(self.bounds) - 1
        placed = self.parts.map(lambda block: (bisect(bounds, block.first), step(block)))

        def merged(group: list[tuple[int, R]]) -> list[tuple[int, R]]:
            return (
                [(group[0][0] // _FAN_IN, merge([result for _, result in group]))] if group else []
            )

        while count > FEW_PARTS:
            count = (count - 1) // _FAN_IN + 1
            placed = (
                placed.map(lambda item: (item[0] // _FAN_IN, item)).shuffle(count).flat_map(merged)
            )
        return merge([result for _, result in placed.stream(4 * len(self.lengths) * count)])

    def _send(
        self, parts: Parts[Block], count: int, step: Send, how: Combine, size: int, vectors: Any
    ) -> Iterator[Messages]:
        with self.workers.share(vectors) as shared:
            sent = parts.map(lambda block: (block.first, step(block, *shared.value)))
            yield from exchanged(self.workers, sent, count, how, size)

    def _sliced(self) -> tuple[Parts[Block], int]:
        return self.parts, len(self.bounds) - 1

    def _pairs(self) -> tuple[Parts[Any], int]:
        firsts = np.unique(self.bounds)[:-1].tolist()
        pairs = [(low, high) for low in firsts for high in firsts if low <= high]

        def copies(block: Block) -> Iterator[tuple[int, Block]]:
            is_empty = block.first == block.end
            return (
                (n, block) for n, pair in enumerate(pairs) if block.first in pair and not is_empty
            )

        def in_order(blocks: list[Block]) -> tuple[Block, Block]:
            blocks.sort(key=lambda block: block.first)
            return blocks[0], blocks[-1]

        return self.parts.flat_map(copies).shuffle(len(pairs)).map(in_order), len(pairs)

    def edges(self) -> Parts[Edges]:
        return self.parts.map(edges_of)

    def whole(self) -> Block:
        return concatenate(list(self.parts.stream()))

    def sum_over_rows(self, values: Vector) -> Vector:
        """For each user, the sum of their neighbours' values, each times its weight."""
        return self.each(_sum_over_rows, values)

    def row_totals(self) -> Vector:
        """How many neighbours each user has, or with what weight."""
        return self.each(_row_totals)

    def column_totals(self, is_chosen: Vector | None = None) -> Vector:
        """How often each user is a neighbour, or with what weight: of anyone, or of the chosen."""
        if is_chosen is None:
            return self.reduce(_to_neighbours, Combine.SUM)
        return self.reduce(_from_chosen, Combine.SUM, is_chosen)


class OneBlock(Blocks):
    """A graph that fits in the driver. Threads take slices of it."""

    def __init__(self, workers: Workers, block: Block) -> None:
        bounds = np.array([0, block.end])
        super().__init__(workers, workers.spread([block]), bounds, np.diff(block.starts))
        self.block = block

    def _slices(self, per_worker: int) -> list[Block]:
        worthwhile = len(self.block.neighbours) // _EDGES_WORTH_A_THREAD + 1
        return self.block.slices(min(worthwhile, per_worker * self.workers.count))

    def _sliced(self) -> tuple[Parts[Block], int]:
        slices = self._slices(1)
        return self.workers.spread(slices), len(slices)

    def _pairs(self) -> tuple[Parts[Any], int]:
        pairs = [(rows, self.block) for rows in self._slices(8)]
        return self.workers.spread(pairs), len(pairs)

    def fold[R](self, step: Callable[[Block], R], merge: Callable[[list[R]], R]) -> R:
        return merge(self._sliced()[0].map(step).collect())

    def edges(self) -> Parts[Edges]:
        return self.workers.spread(self._slices(4)).map(edges_of)

    def whole(self) -> Block:
        return self.block


def edges_of(block: Block) -> Edges:
    rows = np.repeat(np.arange(block.first, block.end, dtype=np.int32), np.diff(block.starts))
    return Edges((block.first, 0, 0), rows, *_to_neighbours(block))


def _row_totals(block: Block) -> Vector:
    if not len(block.weights):
        return np.diff(block.starts)
    edges = edges_of(block)
    return np.bincount(edges.src - block.first, edges.weights, block.end - block.first)


def _from_chosen(block: Block, is_chosen: Vector) -> Messages:
    edges = edges_of(block)
    return Messages(*edges.where(is_chosen[edges.src])[2:])


def _to_neighbours(block: Block) -> Messages:
    span = slice(block.starts[0], block.starts[-1])
    return Messages(block.neighbours[span], block.weights[span])


@kernel
def _sum_over_rows(block: Block, values: Vector) -> Vector:
    """SciPy's product would need a stored 1.0 for every edge, which triples the memory read."""
    _, starts, neighbours, weights = block
    sums, last = np.empty(len(starts) - 1), np.uint64(len(neighbours) - 1)
    for row in range(len(sums)):
        total = 0.0
        # Unsigned, to spare the check for a negative index.
        for edge in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            prefetch(values, neighbours[min(edge + _AHEAD, last)])
            value = values[np.uint32(neighbours[edge])]
            total += value * weights[edge] if len(weights) else value
        sums[row] = total
    return sums
