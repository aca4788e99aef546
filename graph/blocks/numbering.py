"""Number users from 0 in id order, so that the lowest number is also the lowest id."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.kernels.compiled import Vector, joined, kernel, unpack_strings
from tweetgraph.kernels.hashing import rows_by_hash
from tweetgraph.kernels.interning import AHEAD, MIX, fingerprints, intern, new_seed
from tweetgraph.kernels.intrinsics import prefetch


def distinct(columns: list[pa.Array]) -> pa.Array:
    """The ids in these columns, each once, and sorted if they are integers."""
    ids = pa.concat_arrays([column.drop_null() for column in columns])
    if ids.type != pa.int64():
        return intern(ids)[1]
    values = np.sort(ids.to_numpy())  # NumPy's vectorised sort beats any hash table here
    return pa.array(values[np.r_[True, values[1:] != values[:-1]][: len(values)]])


def union(
    first: pa.Array, others: Iterable[pa.Array], check: Callable[[int], None] = lambda _: None
) -> pa.Array:
    """The distinct ids of them all. `check` is told how many there are so far."""
    waiting = [first]
    for ids in others:
        waiting.append(ids)
        # Merge whenever as much is waiting again, so that memory follows the users, not the edges.
        if sum(map(len, waiting)) > 4 * len(waiting[0]) + (1 << 20):
            waiting = [distinct(waiting)]
            check(len(waiting[0]))
    check(len(users := distinct(waiting)))
    return users


def by_hash(ids: pa.Array, count: int) -> Iterator[tuple[int, pa.Array]]:
    """In that many numbered groups, with an id always in the same one."""
    return ((number, ids.take(rows)) for number, rows in rows_by_hash(ids, count))


def in_order(ids: pa.Array) -> pa.Array:
    return ids if ids.type == pa.int64() else ids.take(pc.sort_indices(ids))


class Index:
    """A hash table from id to number. Executors are sent only its keys, a quarter of its size.

    It holds only fingerprints. That is exact, because it is asked only about ids that it has,
    and it takes a new seed until their fingerprints all differ.
    """

    def __init__(self, users: pa.Array) -> None:
        is_exact = False
        while not is_exact:
            self._seed = new_seed()
            self._keys = self._fingerprints(users)
            self._slots, is_exact = _build(self._keys, self._seed)

    def __getstate__(self) -> tuple[Vector, int]:
        return self._keys, self._seed

    def __setstate__(self, state: tuple[Vector, int]) -> None:
        self._keys, self._seed = state
        self._keys.flags.writeable = False  # or Numba would compile the kernel again
        self._slots, _ = _build(self._keys, self._seed)

    def _fingerprints(self, ids: pa.Array) -> Vector:
        if ids.type == pa.int64():
            values: Vector = ids.to_numpy()
            return values
        data, offsets = unpack_strings(ids)
        prints = fingerprints(data, offsets[:-1], offsets[1:], self._seed).view(np.int64)
        prints.flags.writeable = False
        return prints

    def numbers(self, ids: pa.Array | pa.ChunkedArray) -> Vector:
        return _look_up(self._slots, self._fingerprints(joined(ids)), self._seed)


@kernel
def _home(key: int, seed: int, size: int) -> int:
    mixed = (np.uint64(key ^ seed) * MIX >> np.uint64(32)) * np.uint64(size) >> np.uint64(32)
    return np.int64(mixed)  # type: ignore[return-value]


@kernel
def _build(keys: Vector, seed: int) -> tuple[Vector, bool]:
    size = 2 * len(keys) + 1
    slots = np.full((size, 2), -1, np.int64)
    for number, key in enumerate(keys):
        prefetch(slots, 2 * _home(keys[min(number + AHEAD, len(keys) - 1)], seed, size))
        slot = _home(key, seed, size)
        while slots[slot, 1] >= 0:
            if slots[slot, 0] == key:
                return slots, False
            slot = slot + 1 if slot + 1 < size else 0
        slots[slot, 0], slots[slot, 1] = key, number
    return slots, True


@kernel
def _look_up(slots: Vector, keys: Vector, seed: int) -> Vector:
    numbers = np.empty(len(keys), np.int32)
    size = len(slots)
    for position, key in enumerate(keys):
        prefetch(slots, 2 * _home(keys[min(position + AHEAD, len(keys) - 1)], seed, size))
        slot = _home(key, seed, size)
        while slots[slot, 0] != key and slots[slot, 1] >= 0:
            slot = slot + 1 if slot + 1 < size else 0
        numbers[position] = slots[slot, 1]
    return numbers
