"""A graph on the blocks engine: its users in the driver, and its edges packed on demand."""

from collections.abc import Callable, Iterator
from copy import copy
from itertools import pairwise
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import InputError
from tweetgraph.graph.base import Graph, Rows, with_columns
from tweetgraph.graph.blocks.blocks import Blocks, OneBlock
from tweetgraph.graph.blocks.numbering import number_on_executors, number_on_threads
from tweetgraph.graph.blocks.packing import (
    Block,
    Direction,
    Edges,
    Repeats,
    View,
    compacted,
    pack,
)
from tweetgraph.graph.blocks.routing import joined_shares, pack_as_one, route
from tweetgraph.graph.engine import Engine
from tweetgraph.graph.options import MAX_BLOCKS, LoadOptions, UserId
from tweetgraph.kernels.compiled import Vector
from tweetgraph.session import Session
from tweetgraph.workers.parts import Parts

_ROWS_PER_TABLE = 1 << 18
_EDGES_PER_SHARE = 1 << 20  # small enough for a counting sort to stay in the cache
_SAMPLE_SIZE = 1 << 16


class BlockGraph(Graph):
    def __init__(self, session: Session, rows: Rows, options: LoadOptions, engine: Engine) -> None:
        super().__init__(session, rows, options, engine)
        self.workers = session.threads if engine.blocks == 1 else session.executors
        named = _named(rows) if rows.has_names else None
        number = number_on_threads if self.workers.share_memory else number_on_executors
        self.ids, self.edges = number(session, rows)
        self.size = len(self.ids)
        step = int(rows.size.rows) // _SAMPLE_SIZE + 1
        surveys = self.edges.map(lambda edges: (len(edges.src), _every(step, edges))).collect()
        self.rows_read = sum(count for count, _ in surveys)
        self._samples = [sample for _, sample in surveys]
        self.users = pa.table({"id": self.ids})
        if named is not None:
            self.users = self.users.append_column("name", self._names(named))
        rows.release()
        pa.default_memory_pool().release_unused()  # the blocks are too large to use it again
        self._views: dict[View, Blocks] = {}
        self._is_derived = False

    def with_edges(self, edges: Parts[Edges]) -> Self:
        """The same users with some of the edges, for the call in hand."""
        other = copy(self)
        other.edges, other._views, other._is_derived = edges, {}, True
        return other

    def _names(self, named: pa.Table) -> pa.Array:
        positions = np.full(self.size, -1)
        positions[self.numbers(named["src"])] = np.arange(len(named))
        return named["name_min"].take(pa.array(positions, mask=positions < 0))

    def _has(self, user: UserId) -> bool:
        return self.number(user) >= 0

    def number(self, user: UserId) -> int:
        return int(pc.index(self.ids, pa.scalar(user, self.id_type)).as_py())

    def numbers(self, ids: pa.ChunkedArray, *, are_required: bool = False) -> Vector:
        """-1 for an id that is no user's. An integer and its text are the same."""
        known = self.ids if ids.type == self.id_type else self.ids.cast(pa.large_string())
        numbers: Vector = pc.index_in(ids.cast(known.type), known).fill_null(-1).to_numpy()
        if are_required and (numbers < 0).any():
            raise InputError(
                f"There is no user {ids[int(numbers.argmin())]} in the graph. A user who is "
                "listed in --names is there, even with no edge."
            )
        return numbers.astype(np.int64)

    def follows(self, repeats: Repeats = Repeats.DROP) -> Blocks:
        """Each user's row holds whom they follow."""
        direction = Direction.BOTH_WAYS if self.options.undirected else Direction.BY_SOURCE
        return self.view(View(direction, repeats))

    def followers(self, repeats: Repeats = Repeats.DROP) -> Blocks:
        return self.view(View(self.towards_followers, repeats))

    @property
    def towards_followers(self) -> Direction:
        return Direction.BOTH_WAYS if self.options.undirected else Direction.BY_TARGET

    @property
    def counted_repeats(self) -> Repeats:
        return Repeats.KEEP if self.options.keep_duplicates else Repeats.DROP

    def view(self, view: View) -> Blocks:
        if view not in self._views:
            with self.session.progress.phase("load", "Packing edges"):
                self._views[view] = self.pack(self.edges, view.arrange, view.repeats)
            if self._is_derived:
                self.call.callback(self._views[view].parts.release)
        return self._views[view]

    def pack(
        self,
        edges: Parts[Edges],
        arrange: Callable[[Edges], Edges],
        repeats: Repeats,
        most: int = MAX_BLOCKS,
    ) -> Blocks:
        """At most so many blocks, whose rows are the sources of the graph's edges as arranged."""
        users = self.size
        if self.engine.blocks == 1:
            bounds = self._bounds(arrange, self.rows_read // _EDGES_PER_SHARE + 1)
            pieces = edges.collect()
            if self.packs_once:
                edges.release()
            return OneBlock(
                self.workers, pack_as_one(self.workers, pieces, arrange, bounds, repeats)
            )
        count = min(self.engine.blocks or 1, most)
        bounds = self._bounds(arrange, count)

        def routed(some: Edges) -> Iterator[tuple[int, tuple[int, Edges]]]:
            return ((block, (block, share)) for block, share in route(some, bounds))

        def packed(received: list[tuple[int, Edges]]) -> Block:
            first, end = bounds[received[0][0] :][:2].tolist()
            return pack(joined_shares([share for _, share in received]), first, end, users, repeats)

        parts = edges.map(arrange).flat_map(routed).shuffle(count).map(packed)
        parts = parts.map(compacted).keep()
        lengths = parts.map(lambda block: np.diff(block.starts)).stream(8 * users)
        return Blocks(self.workers, parts, bounds, np.concatenate(list(lengths)))

    def _bounds(self, arrange: Callable[[Edges], Edges], count: int) -> Vector:
        """Ranges of users with about equal numbers of edges."""
        sample = np.sort(np.concatenate([[0], *(arrange(some).src for some in self._samples)]))
        return np.concatenate(
            [[0], sample[len(sample) * np.arange(1, count) // count], [self.size]]
        )

    def tables(self, **columns: Vector | pa.Array) -> Parts[pa.Table]:
        """A row for each user."""
        table = with_columns(self.users, **columns)
        cuts = pairwise([*range(0, max(1, self.size), _ROWS_PER_TABLE), self.size])
        return self.session.threads.spread([table[start:end] for start, end in cuts])


def _named(rows: Rows) -> pa.Table:
    """A user with several names gets the lowest, as on the other engine."""
    empty = pa.schema({"src": rows.id_type, "name": pa.large_string()}).empty_table()
    tables = rows.tables.flat_map(
        lambda item: [item[1].select(["src", "name"])] if "name" in item[1].column_names else []
    )
    listed = pa.concat_tables([empty, *tables.collect()])
    return listed.filter(listed["name"].is_valid()).group_by("src").aggregate([("name", "min")])


def _every(step: int, edges: Edges) -> Edges:
    return Edges(edges.key, *(column[::step].copy() for column in edges[1:]))
