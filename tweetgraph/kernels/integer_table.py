"""Number distinct integers in order of first appearance, as `interning` does strings."""

import numpy as np

from tweetgraph.kernels.compiled import Vector, empty, helper, kernel, read_only
from tweetgraph.kernels.interning import MIX, new_seed
from tweetgraph.kernels.intrinsics import prefetch

_AHEAD = 32  # how many lookups ahead a slot is fetched


class IntegerTable:
    """Any number of threads may find at once, or one may add."""

    def __init__(self, room: int = 1 << 10) -> None:
        self.size, self._seed = 0, new_seed()
        self._known, self._slots = _room_for(room)

    @property
    def values(self) -> Vector:
        return self._known[: self.size]

    def find(self, keys: Vector) -> Vector:
        """The code of each key, or -1."""
        self._run(keys, codes := empty(len(keys), np.int32), may_add=False)
        return codes

    def add(self, keys: Vector) -> Vector:
        codes, done = empty(len(keys), np.int32), 0
        while (done := done + self._run(keys[done:], codes[done:], may_add=True)) < len(keys):
            known, slots = _room_for(2 * self.size + 1)
            known[: self.size] = self._known
            _move_slots(self._slots, slots, self._seed)
            self._known, self._slots = known, slots
        return codes

    def _run(self, keys: Vector, codes: Vector, *, may_add: bool) -> int:
        done, self.size = _look_up(
            read_only(keys), codes, self._slots, self._known, self.size, self._seed, may_add
        )
        return done


def _room_for(count: int) -> tuple[Vector, Vector]:
    slots = empty((2 * count + 1, 2), np.int64)
    slots.fill(0)
    return empty(count, np.int64), slots


@helper
def _home(key: int, seed: int, size: int) -> np.uint64:
    return (np.uint64(key ^ seed) * MIX >> np.uint64(32)) * np.uint64(size) >> np.uint64(32)


@kernel
def _look_up(
    keys: Vector, codes: Vector, slots: Vector, known: Vector, count: int, seed: int, may_add: bool
) -> tuple[int, int]:
    """A slot holds a key and its code + 1. Gives the keys done before it was full, and the size."""
    size = len(slots)
    for at in range(len(keys)):
        if at + _AHEAD < len(keys):
            prefetch(slots, 2 * np.int64(_home(keys[np.uint64(at + _AHEAD)], seed, size)))
        key = keys[at]
        slot = _home(key, seed, size)
        while slots[slot, 0] != key and slots[slot, 1]:
            slot = slot + np.uint64(1) if np.int64(slot) + 1 < size else np.uint64(0)
        if may_add and not slots[slot, 1]:
            if count == len(known):
                return at, count
            known[count] = slots[slot, 0] = key
            slots[slot, 1] = count = count + 1
        codes[at] = slots[slot, 1] - 1
    return len(keys), count


@kernel
def _move_slots(slots: Vector, grown: Vector, seed: int) -> None:
    """Homes keep their order as the table grows, so this writes from one end to the other."""
    for old in range(len(slots)):
        if slots[old, 1]:
            slot = np.int64(_home(slots[old, 0], seed, len(grown)))
            while grown[slot, 1]:
                slot = slot + 1 if slot + 1 < len(grown) else np.int64(0)
            grown[slot, 0], grown[slot, 1] = slots[old, 0], slots[old, 1]
