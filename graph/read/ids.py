"""Ids are integers when every one is written as an integer, and text otherwise.

A chunk cannot know which holds, so it keeps its odd ids as text and notes them. The loader
decides for the whole graph, and `as_integers` or `as_text` brings each table into line.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.compiled import Vector, kernel, unpack_strings
from tweetgraph.files.cells import Cells
from tweetgraph.files.chunk import Kind
from tweetgraph.files.head import plain_name
from tweetgraph.graph.read.headers import SOURCE_NAMES, TARGET_NAMES, role_name

ID_COLUMNS = ("src", "dst")
# 1.23457E+18 from a spreadsheet, 12.0 from pandas, and 1,234,567 from a formatted cell.
FLOAT_ID = r"^-?(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d+[.,]0+|\d{1,3}(,\d{3})+(\.0+)?)$"


@kernel
def _parse_integers(data: Vector, offsets: Vector) -> tuple[Vector, Vector]:
    """Accept only what prints back the same. Arrow's cast would take 007 and 0x7 for 7."""
    values = np.zeros(len(offsets) - 1, np.int64)
    is_odd = np.ones(len(values), np.bool_)
    for index in range(len(values)):
        start, end = offsets[index], offsets[index + 1]
        is_negative = end > start and data[start] == 45
        start += is_negative
        if not 0 < end - start <= 19 or (data[start] == 48 and (is_negative or end - start > 1)):
            continue
        value = np.uint64(0)
        for at in range(start, end):
            digit = np.uint64(data[np.uint64(at)]) - np.uint64(48)
            if digit > np.uint64(9):
                break
            value = value * np.uint64(10) + digit
        else:
            is_odd[index] = value - np.uint64(is_negative) >= np.uint64(2**63)
            values[index] = -np.int64(value) if is_negative else np.int64(value)
    return values, is_odd


def _integers(column: pa.ChunkedArray) -> tuple[Vector, Vector]:
    return _parse_integers(*unpack_strings(column))


def mask(booleans: pa.Array | pa.ChunkedArray) -> Vector:
    return np.asarray(booleans.fill_null(False))


def settle_ids(cells: Cells, count: int, header: tuple[str, ...] | None = None) -> None:
    """Turn the first `count` columns into integers if they can be, and note what is odd."""
    parsed = [_integers(column) for column in cells.columns[:count]]
    if any(is_odd.any() for _, is_odd in parsed):
        before = cells.columns[0]
        _clean(cells, count, header or ())
        if cells.columns[0] is not before:
            parsed = [_integers(column) for column in cells.columns[:count]]
        if any(is_odd.any() for _, is_odd in parsed):
            _note_odd_ids(cells, [is_odd for _, is_odd in parsed], header is not None)
            return
    cells.columns[:count] = [pa.chunked_array([values]) for values, _ in parsed]


def _clean(cells: Cells, count: int, header: tuple[str, ...]) -> None:
    if b'"' in cells.chunk.data or not cells.chunk.is_ascii:  # other padding is gone already
        cells.columns[:count] = map(pc.utf8_trim_whitespace, cells.columns[:count])
    if header:
        rows = np.arange(len(cells.lines))
        for column, name in zip(cells.columns, header, strict=False):
            rows = rows[mask(pc.equal(pc.utf8_lower(column.take(rows)), pc.utf8_lower(name)))]
        cells.drop(np.isin(np.arange(len(cells.lines)), rows))
    is_missing = [mask(pc.equal(pc.binary_length(ids), 0)) for ids in cells.columns[:count]]
    cells.reject(np.any(is_missing, axis=0), "an id is missing")


def _note_odd_ids(cells: Cells, is_odd: list[Vector], may_have_header: bool) -> None:
    odd_rows = np.flatnonzero(np.any(is_odd, axis=0))
    # One real text id settles the matter, and in a graph of handles the first row has one.
    for rows in (odd_rows[:16], odd_rows):
        ids = [column.take(rows) for column in cells.columns[: len(is_odd)]]
        is_text = np.any(
            [
                odd[rows] & ~mask(pc.match_substring_regex(column, FLOAT_ID))
                for odd, column in zip(is_odd, ids, strict=True)
            ],
            axis=0,
        )
        is_header = np.zeros(len(rows), bool)
        if may_have_header and len(ids) == 2:
            for row in np.flatnonzero(is_text):
                names = {role_name(plain_name(column[row].as_py())) for column in ids}
                is_header[row] = bool(names & SOURCE_NAMES and names & TARGET_NAMES)
                if not is_header[row]:
                    break
        if (real := rows[is_text & ~is_header]).size:
            cells.chunk.note(Kind.TEXT_ID, cells.lines[real[:1]], "this id is not an integer")
            return
    cells.chunk.note(
        Kind.SUSPECT_ID, cells.lines[rows[is_header]], "this is a header, not a follow"
    )
    cells.chunk.note(
        Kind.SUSPECT_ID,
        cells.lines[rows[~is_header]],
        "an id has been turned into a decimal number, perhaps by a spreadsheet, and may have "
        "lost digits. Export the ids as text",
    )


def as_integers(table: pa.Table) -> pa.Table:
    """Leave out the rows with suspect ids, which the caller has judged already."""
    is_kept = np.ones(len(table), bool)
    for name in ID_COLUMNS:
        if name in table.column_names and table[name].type != pa.int64():
            values, is_odd = _integers(table[name])
            is_null = mask(table[name].is_null())
            is_kept &= is_null | ~is_odd
            table = _replaced(table, name, pa.array(values, mask=is_null))
    return table if is_kept.all() else table.filter(is_kept)


def as_text(table: pa.Table) -> pa.Table:
    for name in ID_COLUMNS:
        if name in table.column_names:
            table = _replaced(table, name, table[name].cast(pa.large_string()))
    return table


def _replaced(table: pa.Table, name: str, column: pa.Array | pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, column)
