"""Hash tables over Arrow's columns of integers or of text, with one interface."""

from typing import Any

import numpy as np
import pyarrow as pa

from tweetgraph.kernels.compiled import Vector, joined, take_strings, unpack_strings
from tweetgraph.kernels.integer_table import IntegerTable
from tweetgraph.kernels.interning import Vocabulary


class IntegerCodes:
    """Values are numbered as they first come, and `find` gives -1 for one that has not."""

    def __init__(self) -> None:
        self._table = IntegerTable()

    @property
    def values(self) -> pa.Array:
        return pa.array(self._table.values)

    def find(self, values: pa.Array) -> Vector:
        return self._table.find(values.to_numpy())

    def add(self, values: pa.Array) -> Vector:
        return self._table.add(values.to_numpy())

    @staticmethod
    def take(values: pa.Array, places: Vector) -> pa.Array:
        return values.take(places)


class TextCodes:
    def __init__(self) -> None:
        self._vocabulary = Vocabulary()

    @property
    def values(self) -> pa.Array:
        return self._vocabulary.strings

    def find(self, values: pa.Array) -> Vector:
        data, offsets = unpack_strings(values)
        return self._vocabulary.find(data, offsets[:-1], offsets[1:])

    def add(self, values: pa.Array) -> Vector:
        data, offsets = unpack_strings(values)
        return self._vocabulary.add(data, offsets[:-1], offsets[1:])

    take = staticmethod(take_strings)


class Places:
    """Where values first are in a column. Arrow's index_in would hash it anew for each chunk."""

    def __init__(self, column: pa.Array | pa.ChunkedArray) -> None:
        self._column = column = joined(column)
        self._table = IntegerCodes() if column.type == pa.int64() else TextCodes()
        codes = self._table.add(column.drop_null())
        self._by_code = np.flatnonzero(column.is_valid())[np.unique(codes, return_index=True)[1]]

    def __reduce__(self) -> tuple[Any, ...]:
        """The column is a fraction of the table's size."""
        return Places, (self._column,)

    def of(self, values: pa.Array | pa.ChunkedArray) -> pa.Array:
        """Null for a value that is null, or is not there."""
        values = joined(values)
        codes = np.full(len(values), -1)
        codes[np.asarray(values.is_valid())] = self._table.find(values.drop_null())
        return pa.array(self._by_code).take(pa.array(codes, mask=codes < 0))
