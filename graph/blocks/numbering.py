"""Number users from 0 in id order, so that the lowest number is also the lowest id.

On threads the rows have codes already, which only need putting in order. Executors first find the
ids by a shuffle, and are then sent an index of them.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.graph.base import Rows
from tweetgraph.graph.blocks.packing import NO_WEIGHTS, Edges
from tweetgraph.graph.engine import require_room_for_users
from tweetgraph.graph.id_codes import IdCodes, are_all_edges
from tweetgraph.kernels.compiled import Vector, joined, kernel, owned, unpack_strings
from tweetgraph.kernels.hashing import rows_by_hash
from tweetgraph.kernels.integer_table import IntegerTable
from tweetgraph.kernels.interning import fingerprints, intern, new_seed
from tweetgraph.session import Session
from tweetgraph.workers.parts import Key, Parts

_ROWS_PER_RANGE = 16_000_000
_USERS_PER_TASK = 1 << 18


def number_on_threads(session: Session, rows: Rows) -> tuple[pa.Array, Parts[Edges]]:
    """The ids in order, and the edges."""
    threads = session.threads
    codes = rows.codes or IdCodes(partial(require_room_for_users, session.settings))

    def coded(item: tuple[Key, pa.Table]) -> tuple[list[Edges], list[Vector]]:
        """With the codes of all the table's users."""
        edges = list(_numbered(item, codes.of))
        listed = [] if are_all_edges(item[1]) else [codes.of(joined(item[1]["src"]))]
        return edges, [*listed, *(end for some in edges for end in (some.src, some.dst))]

    found = rows.tables.map(coded).collect()
    rows.tables.release()
    known = codes.ids(rows.id_type)
    require_room_for_users(session.settings, len(known))
    is_user, rank = np.zeros(len(known), np.bool_), np.empty(len(known), np.int32)
    columns = threads.spread([column for _, columns in found for column in columns])
    columns.map(lambda column: _mark(column, is_user)).collect()
    ids = _in_order(known if is_user.all() else known.filter(is_user))

    def rank_from(first: int) -> None:
        own = codes.of(ids[first : first + _USERS_PER_TASK])
        rank[own] = np.arange(first, first + len(own), dtype=np.int32)

    threads.spread(range(0, len(ids), _USERS_PER_TASK)).map(rank_from).collect()
    columns.map(lambda column: _renumber(column, rank)).collect()
    return ids, threads.spread([some for edges, _ in found for some in edges])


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


def _numbered(item: tuple[Key, pa.Table], numbers: Callable[[pa.Array], Vector]) -> Iterator[Edges]:
    key, table = item
    if "dst" in table.column_names:
        table = table if are_all_edges(table) else table.filter(table["dst"].is_valid())
        weights = owned(joined(table["weight"])) if "weight" in table.column_names else NO_WEIGHTS
        src, dst = (numbers(joined(table[end])) for end in ("src", "dst"))
        yield Edges(key, src, dst, weights)


@kernel
def _mark(codes: Vector, is_user: Vector) -> None:
    for code in codes:
        if not is_user[np.uint32(code)]:  # or threads would keep taking its line from each other
            is_user[np.uint32(code)] = True


@kernel
def _renumber(codes: Vector, rank: Vector) -> None:
    for at in range(len(codes)):
        codes[at] = rank[np.uint32(codes[at])]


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
    if ids.type == pa.int64():
        return pa.array(np.sort(ids.to_numpy()))
    return ids.take(pc.sort_indices(ids))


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
