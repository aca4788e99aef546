"""Number users from 0 in id order, so that the lowest number is also the lowest id.

Threads share one table of ids, so they number the rows in one pass. Executors first find the ids
by a shuffle, and are then sent an index of them.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.graph.base import Rows
from tweetgraph.graph.blocks.packing import NO_WEIGHTS, Edges
from tweetgraph.graph.engine import require_room_for_users
from tweetgraph.kernels.compiled import Vector, empty, joined, kernel, take_strings, unpack_strings
from tweetgraph.kernels.hashing import rows_by_hash
from tweetgraph.kernels.integer_table import IntegerTable
from tweetgraph.kernels.interning import Vocabulary, fingerprints, intern, new_seed
from tweetgraph.session import Session
from tweetgraph.workers.parts import Key, Parts

_ROWS_PER_RANGE = 16_000_000
_ROWS_PER_TURN = 1 << 19
"""How many a thread looks up before the new ids among them are added."""


def number_on_threads(session: Session, rows: Rows) -> tuple[pa.Array, Parts[Edges]]:
    """The ids in order, and the edges. Each table is let go as soon as it is numbered."""
    threads, waiting = session.threads, deque(rows.tables.collect())
    rows.tables.release()
    rows.release()
    users = _Integers() if rows.id_type == pa.int64() else _Texts()

    def look_up(item: tuple[Key, pa.Table]) -> tuple[list[Edges], list[_Unknown]]:
        unknown: list[_Unknown] = []

        def codes_of(ids: pa.Array) -> Vector:
            places = np.flatnonzero((codes := users.find(ids)) < 0)
            unknown.append(_Unknown(users.take(ids, places), codes, places))
            return codes

        if not _are_all_edges(table := item[1]):
            codes_of(joined(table["src"]).drop_null())
        return list(_numbered(item, codes_of)), unknown

    edges: list[Edges] = []
    while waiting:
        turn = threads.spread(_next_turn(waiting, threads.count if edges else 1))
        for numbered, unknown in turn.map(look_up).collect():
            edges += numbered
            for ids, codes, places in unknown:
                codes[places] = users.add(ids)
        require_room_for_users(session.settings, users.size)

    ids = _in_order(users.ids)
    rank = np.empty(len(ids), np.int32)

    def rank_from(first: int) -> None:
        codes = users.find(ids[first : first + _ROWS_PER_TURN])
        rank[codes] = np.arange(first, first + len(codes), dtype=np.int32)

    threads.spread(range(0, len(ids), _ROWS_PER_TURN)).map(rank_from).collect()
    parts = threads.spread(edges)
    parts.map(lambda some: _renumber(some.src, some.dst, rank)).collect()
    return ids, parts


def number_on_executors(session: Session, rows: Rows) -> tuple[pa.Array, Parts[Edges]]:
    def ids_in(item: tuple[Key, pa.Table]) -> pa.Array:
        ends = [name for name in ("src", "dst") if name in item[1].column_names]
        return _distinct([joined(item[1][name]) for name in ends])

    def by_hash(some: Iterator[pa.Array]) -> Iterator[tuple[int, pa.Array]]:
        ids = _union(none, some)
        return ((number, ids.take(own)) for number, own in rows_by_hash(ids, count))

    # By a shuffle, or the driver would get a user from every task that meets them.
    none, count = pa.array([], rows.id_type), int(rows.size.rows) // _ROWS_PER_RANGE + 1
    shares = rows.tables.map(ids_in).map_partitions(by_hash).shuffle(count)
    found = shares.map(partial(_union, none)).stream()
    ids = _in_order(_union(none, found, partial(require_room_for_users, session.settings)))
    # Held to the end, since Spark needs it again to rebuild a lost block.
    index = session.enter_context(session.executors.share(_Index(ids)))
    edges = rows.tables.flat_map(lambda item: _numbered(item, index.value.numbers)).keep()
    return ids, edges


def _are_all_edges(table: pa.Table) -> bool:
    return "dst" in table.column_names and not table["dst"].null_count


def _numbered(item: tuple[Key, pa.Table], numbers: Callable[[pa.Array], Vector]) -> Iterator[Edges]:
    key, table = item
    if "dst" in table.column_names:
        table = table if _are_all_edges(table) else table.filter(table["dst"].is_valid())
        weights = table["weight"].to_numpy() if "weight" in table.column_names else NO_WEIGHTS
        src, dst = (numbers(joined(table[end])) for end in ("src", "dst"))
        own = empty(len(weights), np.float64)  # the table's may be the memory of a user's frame
        own[:] = weights
        yield Edges(key, src, dst, own)


def _next_turn(waiting: deque[tuple[Key, pa.Table]], threads: int) -> list[tuple[Key, pa.Table]]:
    turn: list[tuple[Key, pa.Table]] = []
    rows = 0
    while waiting and (rows < threads * _ROWS_PER_TURN or len(turn) % threads):
        turn.append(waiting.popleft())
        rows += len(turn[-1][1])
    return turn


class _Unknown(NamedTuple):
    ids: pa.Array
    codes: Vector
    places: Vector
    """Where among the codes theirs go."""


class _Integers:
    def __init__(self) -> None:
        self._table = IntegerTable()

    @property
    def size(self) -> int:
        return self._table.size

    @property
    def ids(self) -> pa.Array:
        return pa.array(np.sort(self._table.values))

    def find(self, ids: pa.Array) -> Vector:
        return self._table.find(ids.to_numpy())

    def add(self, ids: pa.Array) -> Vector:
        return self._table.add(ids.to_numpy())

    @staticmethod
    def take(ids: pa.Array, places: Vector) -> pa.Array:
        return ids.take(places)


class _Texts:
    def __init__(self) -> None:
        self._vocabulary = Vocabulary()

    @property
    def size(self) -> int:
        return self._vocabulary.size

    @property
    def ids(self) -> pa.Array:
        return self._vocabulary.strings

    def find(self, ids: pa.Array) -> Vector:
        data, offsets = unpack_strings(ids)
        return self._vocabulary.find(data, offsets[:-1], offsets[1:])

    def add(self, ids: pa.Array) -> Vector:
        data, offsets = unpack_strings(ids)
        return self._vocabulary.add(data, offsets[:-1], offsets[1:])

    take = staticmethod(take_strings)


@kernel
def _renumber(src: Vector, dst: Vector, rank: Vector) -> None:
    for at in range(len(src)):
        src[at], dst[at] = rank[np.uint32(src[at])], rank[np.uint32(dst[at])]


def _distinct(columns: list[pa.Array]) -> pa.Array:
    """The ids in these columns, each once, and sorted if they are integers."""
    ids = pa.concat_arrays([column.drop_null() for column in columns])
    if ids.type != pa.int64():
        return intern(ids)[1]
    values = np.sort(ids.to_numpy())  # NumPy's vectorised sort beats a new hash table here
    return pa.array(values[np.r_[True, values[1:] != values[:-1]][: len(values)]])


def _union(
    first: pa.Array, others: Iterable[pa.Array], check: Callable[[int], None] = lambda _: None
) -> pa.Array:
    """The distinct ids of them all. `check` is told how many there are so far."""
    waiting = [first]
    for ids in others:
        waiting.append(ids)
        # Merge whenever as much is waiting again, so that memory follows the users, not the edges.
        if sum(map(len, waiting)) > 4 * len(waiting[0]) + (1 << 20):
            waiting = [_distinct(waiting)]
            check(len(waiting[0]))
    check(len(users := _distinct(waiting)))
    return users


def _in_order(ids: pa.Array) -> pa.Array:
    """Integers come sorted."""
    return ids if ids.type == pa.int64() else ids.take(pc.sort_indices(ids))


class _Index:
    """A hash table from id to number. Executors are sent only its keys, a quarter of its size.

    It holds only fingerprints. That is exact, because it is asked only about ids that it has,
    and it takes a new seed until their fingerprints all differ.
    """

    def __init__(self, users: pa.Array) -> None:
        while True:
            self._seed = new_seed()
            self.__setstate__((self._fingerprints(users), self._seed))
            if self._table.size == len(users):
                return

    def __getstate__(self) -> tuple[Vector, int]:
        return self._table.values, self._seed

    def __setstate__(self, state: tuple[Vector, int]) -> None:
        keys, self._seed = state
        self._table = IntegerTable(len(keys))
        self._table.add(keys)

    def _fingerprints(self, ids: pa.Array) -> Vector:
        if ids.type == pa.int64():
            values: Vector = ids.to_numpy()
            return values
        data, offsets = unpack_strings(ids)
        return fingerprints(data, offsets[:-1], offsets[1:], self._seed).view(np.int64)

    def numbers(self, ids: pa.Array) -> Vector:
        return self._table.find(self._fingerprints(ids))
