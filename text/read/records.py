"""Many records at once, whose fields a format asks for by name and gets as columns.

Asking is remembered. So a format is first run on no records, which shows the fields that it uses,
and only those are decoded.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.kernels.compiled import Vector, joined

TEXT = pa.large_string()
TEXTS = pa.large_list(TEXT)
LEAF = "VARCHAR"
DOT_IN_KEY = "\0"


class Records:
    """JSON objects. A field is null wherever it is missing or of another shape."""

    is_exact = False

    def __init__(self, values: pa.Array | None = None, shape: dict[str, Any] | None = None) -> None:
        self.values = pa.nulls(0) if values is None else values
        self.shape = {} if shape is None else shape
        """The fields asked for so far, in the form that DuckDB's from_json takes."""

    def __len__(self) -> int:
        return len(self.values)

    def _find(self, path: str, empty: Any) -> tuple[pa.Array, Any]:
        values, shape = self.values, self.shape
        keys = [key.replace(DOT_IN_KEY, ".") for key in path.split(".")]
        inners: list[Any] = [*({} for _ in keys[1:]), empty]
        for key, inner in zip(keys, inners, strict=True):
            shape = shape.setdefault(key, inner)
            if type(shape) is not type(inner):
                return pa.nulls(len(self)), empty
            is_there = pa.types.is_struct(values.type) and values.type.get_field_index(key) >= 0
            values = pc.struct_field(values, [key]) if is_there else pa.nulls(len(self))
        return values, shape

    def __getitem__(self, path: str) -> pa.Array:
        """A string, number or boolean as text. An object or list comes as its JSON."""
        return self._find(path, LEAF)[0].cast(TEXT)

    def raw(self, path: str) -> pa.Array:
        """With a table's own type, and with words such as NA left as they are."""
        return self[path]

    def first(self, *paths: str) -> pa.Array:
        return either(*(self[path] for path in paths))

    def at(self, path: str) -> Records:
        return Records(*self._find(path, {}))

    def each(self, path: str) -> Items:
        lists, shape = self._find(path, [{}])
        if pa.types.is_null(lists.type):
            return Items(Records(None, shape[0]), np.zeros(0, np.int64), len(self))
        owners = pc.list_parent_indices(lists).to_numpy()
        return Items(Records(lists.flatten(), shape[0]), owners, len(self))

    def texts(self, path: str) -> pa.Array:
        """A list of strings."""
        return self._find(path, [LEAF])[0].cast(TEXTS)


class TableRecords(Records):
    """The rows of a table, by their columns' names."""

    def __init__(self, columns: Mapping[str, pa.ChunkedArray], size: int, is_exact: bool) -> None:
        super().__init__(pa.nulls(size))
        self._columns, self.is_exact = columns, is_exact

    def raw(self, path: str) -> pa.Array:
        self.shape[path] = LEAF
        return joined(self._columns[path]) if path in self._columns else self.values.cast(TEXT)

    def __getitem__(self, path: str) -> pa.Array:
        column = self.raw(path)
        if pa.types.is_nested(column.type):
            return self.values.cast(TEXT)
        is_text = not pa.types.is_integer(column.type)
        return without(column.cast(TEXT), "", "NA") if is_text else column.cast(TEXT)

    def texts(self, path: str) -> pa.Array:
        column = self.raw(path)
        is_list = pa.types.is_list(column.type) or pa.types.is_large_list(column.type)
        is_usable = is_list and not pa.types.is_nested(column.type.value_type)
        return (column if is_usable else self.values).cast(TEXTS)


class Items(NamedTuple):
    """The objects in a list that each of `size` records has."""

    records: Records
    owners: Vector
    size: int

    def lists(self, values: pa.Array, *, empty_is_null: bool = False) -> pa.Array:
        """For each record, its items' values that are not null."""
        return lists_of(values, self.owners, self.size, empty_is_null=empty_is_null)

    def first(self, values: pa.Array) -> pa.Array:
        """For each record, the first of its items' values that is not null."""
        valid = np.flatnonzero(values.is_valid())[::-1]
        places = np.full(self.size, -1)
        places[self.owners[valid]] = valid
        return values.take(pa.array(places, mask=places < 0))

    def look_up(self, keys: pa.Array, wanted: pa.Array, among: Vector) -> pa.Array:
        """The place of the item whose key is wanted[i] in the list of record among[i]."""

        def scoped(owners: Vector, texts: pa.Array) -> pa.Array:
            return glued(pa.array(owners).cast(TEXT), " ", texts)

        return pc.index_in(scoped(among, wanted), scoped(self.owners, keys), skip_nulls=True)


def lists_of(
    values: pa.Array, owners: Vector, size: int, *, empty_is_null: bool = False
) -> pa.Array:
    """`owners` is in order."""
    sizes = np.bincount(owners[np.asarray(values.is_valid())], minlength=size)
    mask = pa.array(sizes == 0) if empty_is_null else None
    return pa.LargeListArray.from_arrays(np.r_[0, np.cumsum(sizes)], values.drop_null(), mask=mask)


def concatenated(*lists: pa.Array) -> pa.Array:
    """Each record's lists as one, or null if they hold nothing."""
    owners = np.concatenate([pc.list_parent_indices(each).to_numpy() for each in lists])
    order = np.argsort(owners, kind="stable")
    values = pa.concat_arrays([each.flatten() for each in lists]).take(order)
    return lists_of(values, owners[order], len(lists[0]), empty_is_null=True)


def either(*columns: pa.Array) -> pa.Array:
    """The first value that is not null."""
    filled = [column for column in columns if column.null_count < len(column)] or columns[:1]
    return filled[0] if len(filled) == 1 or not filled[0].null_count else pc.coalesce(*filled)


def glued(*pieces: pa.Array | str) -> pa.Array:
    """Null where any piece is."""
    typed = (pa.scalar(p, TEXT) if isinstance(p, str) else p for p in (*pieces, ""))
    return pc.binary_join_element_wise(*typed)


def where(condition: pa.Array, values: pa.Array) -> pa.Array:
    return pc.if_else(condition, values, pa.scalar(None, values.type))


def equals(column: pa.Array, *values: str) -> pa.Array:
    """False where the column is null."""
    return pc.is_in(column, pa.array(values, TEXT))


def without(column: pa.Array, *values: str) -> pa.Array:
    # Most columns have no value as short as these, which is far quicker to see.
    shortest = pc.min(pc.binary_length(column)).as_py()
    if shortest is None or shortest > max(map(len, values)):
        return column
    return where(pc.invert(equals(column, *values)), column)


def extracted(column: pa.Array, pattern: str) -> pa.Array:
    """The pattern's one group, which is written (?P<it>...)."""
    return pc.struct_field(pc.extract_regex(column, pattern), "it")


def found_in(column: pa.Array, before: str, pattern: str) -> pa.Array:
    """A list of what matches the pattern after each `before`, or null if nothing does."""
    pieces = pc.split_pattern_regex(column, before).cast(TEXTS)
    owners = pc.list_parent_indices(pieces).to_numpy()
    values = where(np.diff(owners, prepend=-1) == 0, extracted(pieces.flatten(), f"^{pattern}"))
    return lists_of(values, owners, len(column), empty_is_null=True)


def split(column: pa.Array, separator: str) -> pa.Array:
    return pc.split_pattern(column, separator).cast(TEXTS)
