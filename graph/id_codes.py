"""Codes for ids, in order of first appearance, which all threads give from one table.

A chunk's ids are encoded as soon as it is parsed, so a row is held in eight bytes however long
they are. Its columns are then Arrow dictionaries, which can be decoded where that is needed.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from tweetgraph.kernels.codes import IntegerCodes, TextCodes
from tweetgraph.kernels.compiled import Vector, joined, owned


class IdCodes:
    """Integers and text are numbered apart, since only the whole input tells which the ids are."""

    def __init__(self, require_room: Callable[[int], None]) -> None:
        """`require_room` is told how many ids there are, each time that has doubled."""
        self._tables: dict[pa.DataType, IntegerCodes | TextCodes]
        self._tables = {pa.int64(): IntegerCodes(), pa.large_string(): TextCodes()}
        self._lock, self._require_room = _SharedLock(), require_room

    def ids(self, kind: pa.DataType) -> pa.Array:
        """By code. Some may be of rows that were left out later."""
        with self._lock.shared():
            return self._tables[kind].values

    def of(self, ids: pa.Array) -> Vector:
        if pa.types.is_dictionary(ids.type):
            return owned(ids.indices)
        table = self._tables[ids.type]
        with self._lock.shared():
            codes = table.find(ids)
        if len(places := np.flatnonzero(codes < 0)):
            unknown = table.take(ids, places)
            with self._lock.alone():
                before = len(table.values)
                codes[places] = table.add(unknown)
                # It asks the system, while the other threads wait for this lock.
                if len(table.values).bit_length() > before.bit_length():
                    self._require_room(len(table.values))
        return codes

    def encoded(self, table: pa.Table) -> pa.Table:
        """A table of edges with its ids as codes, in memory of its own. Any other as it is."""
        if not are_all_edges(table):
            return table
        columns = {name: joined(table[name]) for name in table.column_names}
        for end in ("src", "dst"):
            codes, known = self.of(columns[end]), self.ids(columns[end].type)
            columns[end] = pa.DictionaryArray.from_arrays(codes, known, safe=False)
        if "weight" in columns:  # which may be a view of a frame that its user changes later
            columns["weight"] = pa.concat_arrays([columns["weight"]])
        return pa.table(columns)


def are_all_edges(table: pa.Table) -> bool:
    return "dst" in table.column_names and not table["dst"].null_count


def is_encoded_as(table: pa.Table, kind: pa.DataType) -> bool:
    return bool(table["src"].type == pa.dictionary(pa.int32(), kind))


def decoded(table: pa.Table) -> pa.Table:
    def plain(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
        return joined(column).dictionary_decode() if pa.types.is_dictionary(column.type) else column

    return pa.table(list(map(plain, table.columns)), table.column_names)


class _SharedLock:
    """Held by any number of threads that read, or by one that writes."""

    def __init__(self) -> None:
        self._gate, self._leaving, self._readers = threading.Lock(), threading.Condition(), 0

    @contextmanager
    def shared(self) -> Iterator[None]:
        with self._gate, self._leaving:
            self._readers += 1
        try:
            yield
        finally:
            with self._leaving:
                self._readers -= 1
                self._leaving.notify()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._gate:
            with self._leaving:
                self._leaving.wait_for(lambda: not self._readers)
            yield
