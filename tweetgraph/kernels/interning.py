"""Number distinct strings in order of first appearance, for words and for text ids.

Arrow's dictionary_encode gives the same answer, but it takes several times as long and needs each
word copied out of its tweet first.
"""

import secrets

import numpy as np
import pyarrow as pa

from tweetgraph.kernels.compiled import SLACK, Vector, empty, kernel, pack_strings, unpack_strings
from tweetgraph.kernels.intrinsics import load_word, prefetch, store_word

MIX = np.uint64(0x9E3779B97F4A7C15)
_BLOCK, _HALF = 64, np.uint64(32)
_LOW_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)


def new_seed() -> int:
    """Seeds are random so that no input can make every string collide. No result shows them."""
    return secrets.randbits(62)


def _padded(data: Vector, ends: Vector) -> Vector:
    """The kernels read in words of eight bytes, so they may look past the last string."""
    if len(ends) and ends[-1] + SLACK > len(data):
        data = np.concatenate([data[: ends[-1]], np.zeros(SLACK, np.uint8)])
        data.flags.writeable = False
    return data


def fingerprints(data: Vector, starts: Vector, ends: Vector, seed: int) -> Vector:
    # Only the strings near the end need room after them, which spares a copy of all the rest.
    safe = int(np.searchsorted(ends, len(data) - SLACK, "right"))
    prints = _fingerprints(data, starts[:safe], ends[:safe], seed)
    if safe == len(starts):
        return prints
    bounds = np.stack([starts[safe:], ends[safe:]]) - starts[safe]
    bounds.flags.writeable = starts.flags.writeable  # or Numba would compile the kernel again
    tail = _padded(data[starts[safe] :], bounds[1])
    return np.concatenate([prints, _fingerprints(tail, bounds[0], bounds[1], seed)])


@kernel
def _fingerprints(data: Vector, starts: Vector, ends: Vector, seed: int) -> Vector:
    prints = np.empty(len(starts), np.uint64)
    for index in range(len(starts)):
        start, size = starts[index], ends[index] - starts[index]
        state = np.uint64(seed + size) * MIX
        # Sixteen bytes a turn: one turn for most words, so the branch is well predicted.
        for done in range(0, size, 16):
            for step in (done, done + 8):
                state ^= load_word(data, start + step) & _LOW_BYTES[min(8, max(0, size - step))]
                state *= MIX
                state = (state ^ (state >> np.uint64(32))) * MIX
        prints[index] = state
    return prints


class Vocabulary:
    """Distinct strings, numbered as they first come. Many threads may find, or one may add."""

    def __init__(self) -> None:
        self.size = 0
        self._slots = np.zeros((16, 3), np.uint64)
        self._text, self._offsets = np.empty(16, np.uint8), np.zeros(1, np.int64)
        self._seed = new_seed()

    def clear(self) -> None:
        """Start again in the same table, since new memory is slow to touch."""
        self.size = 0
        self._slots.fill(0)
        self._text, self._offsets = np.empty_like(self._text), np.zeros(1, np.int64)

    @property
    def strings(self) -> pa.Array:
        """Those so far. Adding more leaves this array as it is."""
        return pack_strings(self._text[: self._offsets[self.size]], self._offsets[: self.size + 1])

    def add(self, data: Vector, starts: Vector, ends: Vector) -> Vector:
        """The code of each span of `data`. The spans are in order and do not overlap."""
        codes, index = empty(len(starts), np.int32), 0
        data = _padded(data, ends)
        while index < len(starts):
            self._make_room(len(starts) - index, int(ends[index] - starts[index]))
            index, self.size = _intern(data, starts, ends, codes, index, True, *self._state)
        return codes

    def find(self, data: Vector, starts: Vector, ends: Vector) -> Vector:
        """As `add`, but a span that is not known gets -1."""
        codes = empty(len(starts), np.int32)
        _intern(_padded(data, ends), starts, ends, codes, 0, False, *self._state)
        return codes

    @property
    def _state(self) -> tuple[int, Vector, Vector, Vector, int]:
        return self._seed, self._slots, self._text, self._offsets, self.size

    def _make_room(self, spans: int, length: int) -> None:
        if 2 * self.size >= len(self._slots) or len(self._slots) < spans >> 5:
            full = self._slots
            self._slots = empty((max(2 * len(full), 1 << (spans >> 5).bit_length()), 3), np.uint64)
            self._slots.fill(0)
            _move_slots(full, self._slots)
        used, most = self._offsets[self.size], len(self._slots) // 2
        if len(self._offsets) <= most:
            self._offsets = _grown(self._offsets, self.size + 1, most + 1)
        if used + length + 16 > len(self._text):
            self._text = _grown(self._text, used, max(2 * (used + length + 16), 8 * most))


def _grown(vector: Vector, used: int, size: int) -> Vector:
    larger = empty(size, vector.dtype.type)
    larger[:used] = vector[:used]
    return larger


@kernel
def _intern(
    data: Vector,
    starts: Vector,
    ends: Vector,
    codes: Vector,
    index: int,
    may_add: bool,
    seed: int,
    slots: Vector,
    text: Vector,
    offsets: Vector,
    count: int,
) -> tuple[int, int]:
    """Go on from span `index` with `count` strings known, until the table or the text is full.

    A slot holds a string's first 15 bytes and its length, then the top of its hash above its
    code + 1. So a lookup of a short string reads one place in memory, which is fetched ahead.
    """
    keys, last = np.empty((_BLOCK, 3), np.uint64), np.uint64(len(slots) - 1)
    while index < len(starts):
        block = min(_BLOCK, len(starts) - index)
        for at in range(block):
            start, size = starts[index + at], ends[index + at] - starts[index + at]
            low = load_word(data, start) & _LOW_BYTES[np.uint64(min(size, 8))]
            high = load_word(data, start + 8) & _LOW_BYTES[np.uint64(min(max(size - 8, 0), 7))]
            high |= np.uint64(min(size, 16)) << np.uint64(56)
            state = (low ^ np.uint64(seed)) * MIX
            state = (state ^ (state >> _HALF) ^ high) * MIX
            for step in range(15, size, 8):
                word = load_word(data, start + step) & _LOW_BYTES[min(8, size - step)]
                state = (state ^ (state >> _HALF) ^ word) * MIX
            tag = (state ^ (state >> _HALF)) * MIX >> _HALF
            keys[at, 0], keys[at, 1], keys[at, 2] = low, high, tag
            prefetch(slots, np.int64(tag & last) * 3)
            prefetch(slots, np.int64(tag & last) * 3 + 2)
        for at in range(block):
            start, end, slot = starts[index], ends[index], keys[at, 2] & last
            while True:
                entry = slots[slot, 2]
                code = np.int64(entry & np.uint64(0xFFFFFFFF)) - 1
                is_alike = slots[slot, 0] == keys[at, 0] and slots[slot, 1] == keys[at, 1]
                if not entry or (is_alike and end - start < 16):
                    break
                if (
                    is_alike
                    and entry >> _HALF == keys[at, 2]
                    and offsets[code + 1] - offsets[code] == end - start
                ):
                    difference = np.uint64(0)
                    for step in range(15, end - start, 8):
                        words = load_word(text, offsets[code] + step) ^ load_word(
                            data, start + step
                        )
                        difference |= words & _LOW_BYTES[min(8, end - start - step)]
                    if not difference:
                        break
                slot = (slot + np.uint64(1)) & last
            if may_add and not entry:
                if 2 * count >= len(slots) or offsets[count] + end - start + 16 > len(text):
                    return index, count
                for step in range(0, end - start, 8):
                    store_word(text, offsets[count] + step, load_word(data, start + step))
                offsets[count + 1] = offsets[count] + end - start
                code, count = np.int64(count), count + 1
                slots[slot, 0], slots[slot, 1] = keys[at, 0], keys[at, 1]
                slots[slot, 2] = keys[at, 2] << _HALF | np.uint64(count)
            codes[index] = code
            index += 1
    return index, count


@kernel
def _move_slots(slots: Vector, grown: Vector) -> None:
    last = np.uint64(len(grown) - 1)
    for old in range(len(slots)):
        if slots[old, 2]:
            slot = slots[old, 2] >> _HALF & last
            while grown[slot, 2]:
                slot = (slot + np.uint64(1)) & last
            for part in range(3):
                grown[slot, part] = slots[old, part]


def intern_spans(data: Vector, starts: Vector, ends: Vector) -> tuple[Vector, pa.Array]:
    """Return a code for each span of `data`, and the distinct strings that the codes index."""
    vocabulary = Vocabulary()
    return vocabulary.add(data, starts, ends), vocabulary.strings


def intern(strings: pa.Array | pa.ChunkedArray) -> tuple[Vector, pa.Array]:
    data, offsets = unpack_strings(strings)
    return intern_spans(data, offsets[:-1], offsets[1:])
