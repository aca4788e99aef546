"""Find the posts that have come before: those with the same id, author, time and text.

Method  A post is known by 128 bits. Each chunk drops its own repeats, and a shuffle of the bits
        finds those across chunks. Only a chunk that has such a repeat is read a second time.
Cost    20 bytes for each post that has an id.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.kernels.compiled import Vector, kernel, unpack_strings
from tweetgraph.kernels.interning import MIX, fingerprints
from tweetgraph.sources.cells import mask
from tweetgraph.workers.parts import Key, Parts, Workers

PRINT_COLUMNS = ("print", "second_print")
# Checkpoints hold these prints, so neither the seeds nor the hash may change without a new format.
_SEEDS = (0x1F3A5C7E9B2D4F61, 0x2B4D6F8A1C3E5A79)
_POSTS_PER_RANGE = 1 << 20


def fingerprint_columns(
    columns: Mapping[str, pa.Array], times: pa.Array, written_times: pa.Array
) -> dict[str, pa.Array]:
    """Null for a post with no id. A time that cannot be read counts as it was written."""

    def hashed(column: pa.Array, seed: int) -> Vector:
        data, offsets = unpack_strings(column.fill_null("") if column.null_count else column)
        return fingerprints(data, offsets[:-1], offsets[1:], seed)

    ids, size = columns["id"], len(times)
    seconds = (times.cast(pa.int64()).fill_null(0).to_numpy() // 10**6).view(np.uint64)
    if times.null_count > written_times.null_count and not pa.types.is_nested(written_times.type):
        written = hashed(written_times.cast(pa.large_string()), _SEEDS[0])
        is_unread = mask(times.is_null()) & (written != hashed(pa.array([""]), _SEEDS[0]))
        seconds = np.where(is_unread, written, seconds)
    authors = pc.ascii_lower(columns.get("author", pa.nulls(size, pa.large_string())))
    content = (
        hashed(columns["text"], _SEEDS[0]) * MIX + hashed(authors, _SEEDS[0])
    ) * MIX + seconds
    has_no_id = mask(ids.is_null()) if ids.null_count else None
    return {
        name: pa.array((hashed(ids, seed) + content * MIX).view(np.int64), mask=has_no_id)
        for name, seed in zip(PRINT_COLUMNS, _SEEDS, strict=True)
    }


class Prints(NamedTuple):
    """In the order of `first`."""

    first: Vector
    second: Vector

    @classmethod
    def of(cls, *parts: Prints) -> Prints:
        none = np.zeros(0, np.int64)
        first, second = (np.concatenate([none, *(part[at] for part in parts)]) for at in (0, 1))
        order = np.argsort(first, kind="stable")  # which merges runs that are in order
        return cls(first[order], second[order])


class SeenPosts:
    """The posts of a stream so far, in sorted runs that double, so adding a few costs little."""

    def __init__(self) -> None:
        self.runs: list[Prints] = []

    def add(self, prints: Prints) -> None:
        while self.runs and len(self.runs[-1].first) <= 2 * len(prints.first):
            prints = Prints.of(self.runs.pop(), prints)
        self.runs.append(prints)


class Distinct(NamedTuple):
    """The posts with ids in one chunk, once its own repeats are gone."""

    prints: Prints
    rows: Vector
    size: int
    """Of all the rows that are left."""
    dropped: int


def drop_own_repeats(
    table: pa.Table, earlier: SeenPosts | None = None
) -> tuple[pa.Table, Distinct]:
    """Also those among the `earlier` posts of a stream."""
    first, second = (table[name].drop_null().to_numpy() for name in PRINT_COLUMNS)
    rows = np.flatnonzero(mask(table[PRINT_COLUMNS[0]].is_valid())).astype(np.int32)
    table = table.drop_columns(list(PRINT_COLUMNS))
    order = np.argsort(first)
    first, second, rows = first[order], second[order], rows[order]
    is_repeat = _is_later(first, second, rows.astype(np.int64))
    for run in earlier.runs if earlier else ():
        is_repeat |= _is_among(first, second, *run)
    if dropped := int(is_repeat.sum()):
        is_kept = np.ones(len(table), bool)
        is_kept[rows[is_repeat]] = False
        table, renumbered = table.filter(is_kept), (np.cumsum(is_kept) - 1).astype(np.int32)
        first, second, rows = first[~is_repeat], second[~is_repeat], renumbered[rows[~is_repeat]]
    return table, Distinct(Prints(first, second), rows, len(table), dropped)


def later_copies(workers: Workers, chunks: Parts[tuple[Key, Distinct]]) -> dict[Key, Vector]:
    """For each chunk that repeats an earlier one's posts, a packed bit for each row that does."""
    sizes = dict(chunks.map(lambda item: (item[0], (len(item[1].rows), item[1].size))).collect())
    keys = sorted(key for key, (with_ids, _) in sizes.items() if with_ids)
    if len(keys) < 2:
        return {}
    places = {key: place for place, key in enumerate(keys)}
    count = max(workers.count, sum(with_ids for with_ids, _ in sizes.values()) // _POSTS_PER_RANGE)
    bounds = np.linspace(-(2.0**63), 2.0**63, count + 1)[1:-1].astype(np.int64)

    def routed(item: tuple[Key, Distinct]) -> Iterator[tuple[int, tuple[int, Prints, Vector]]]:
        key, ((first, second), rows, _, _) = item
        cuts = [0, *np.searchsorted(first, bounds).tolist(), len(first)]
        for number in np.flatnonzero(np.diff(cuts)).tolist():
            share = slice(cuts[number], cuts[number + 1])
            yield number, (places[key], Prints(first[share], second[share]), rows[share])

    def repeats(
        shares: list[tuple[int, Prints, Vector]],
    ) -> Iterator[tuple[int, tuple[int, Vector]]]:
        first = np.concatenate([np.zeros(0, np.int64), *(prints.first for _, prints, _ in shares)])
        if np.all(np.diff(np.sort(first))):  # as it nearly always is, and sooner seen
            return
        second = np.concatenate([prints.second for _, prints, _ in shares])
        where = np.concatenate([rows + (np.int64(place) << 32) for place, _, rows in shares])
        order = np.argsort(first)
        later = np.sort(where[order][_is_later(first[order], second[order], where[order])])
        owners, starts = np.unique(later >> 32, return_index=True)
        for place, rows in zip(
            owners.tolist(), np.split(later & 0xFFFFFFFF, starts[1:]), strict=False
        ):
            yield place % count, (place, rows)

    def as_bits(found: list[tuple[int, Vector]]) -> Iterator[tuple[Key, Vector]]:
        for place in {place for place, _ in found}:
            is_repeat = np.zeros(sizes[keys[place]][1], bool)
            is_repeat[np.concatenate([rows for own, rows in found if own == place])] = True
            yield keys[place], np.packbits(is_repeat)

    found = chunks.flat_map(routed).shuffle(count).flat_map(repeats)
    return dict(found.shuffle(count).flat_map(as_bits).collect())


@kernel
def _is_later(first: Vector, second: Vector, places: Vector) -> Vector:
    """Which have an equal at a lower place. `first` is sorted."""
    is_later = np.zeros(len(first), np.bool_)
    start = 0
    while start < len(first):
        end = start + 1
        while end < len(first) and first[end] == first[start]:
            end += 1
        earliest = start
        for at in range(start + 1, end):
            earliest = at if places[at] < places[earliest] else earliest
        for at in range(start, end):
            is_later[at] = at != earliest and second[at] == second[earliest]
        start = end
    return is_later


@kernel
def _is_among(first: Vector, second: Vector, known: Vector, known_second: Vector) -> Vector:
    found = np.zeros(len(first), np.bool_)
    for index, at in enumerate(np.searchsorted(known, first)):
        while at < len(known) and known[at] == first[index]:
            found[index] |= known_second[at] == second[index]
            at += 1
    return found
