"""Ids are integers when every one is written as an integer, and text otherwise.

A chunk cannot know which holds, so it keeps its odd ids as text, and counts and notes them. The
loader decides for the whole graph, and `as_integers` or `as_text` brings each table into line.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import InputError
from tweetgraph.kernels.compiled import Vector, kernel, unpack_strings
from tweetgraph.kernels.integers import parse_integers
from tweetgraph.sources.cells import Cells, mask
from tweetgraph.sources.faults import Kind

ENDS = ("src", "dst")
# 1.23457E+18 from a spreadsheet, 12.0 from pandas, and 1,234,567 from a formatted cell.
_DAMAGED = r"^-?(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d+[.,]0+|\d{1,3}(,\d{3})+(\.0+)?)$"
SHEET_ERROR = r"#(N/A|REF!|VALUE!|NAME\?)"
_MISSING = rf"^(NA|[Nn]/[Aa]|NaN|nan|NAN|NULL|[Nn]ull|None|<NA>|\\N|{SHEET_ERROR})$"
_NUMBER_OR_GAP = re.compile(rf"^-?\d+$|{_DAMAGED}|{_MISSING}", re.ASCII)
_IN_NUMBERS, _OPENS_MISSING = np.zeros((2, 256), np.bool_)
_IN_NUMBERS[list(b"0123456789.,eE+-")] = _OPENS_MISSING[list(b"Nn<\\#")] = True


def is_number_or_gap(cell: str) -> bool:
    """An integer id, or what is left of one."""
    return bool(_NUMBER_OR_GAP.match(cell))


def are_mostly_numbers(counts: Counter[str]) -> bool:
    """By what `check_ids` has counted. If so, an id such as 12.0 or NA is a bad one."""
    return counts["number_ids"] > counts["text_ids"]


def _value_type(column: pa.Field) -> pa.DataType:
    return column.type.value_type if pa.types.is_dictionary(column.type) else column.type


def holds_integers(column: pa.Field) -> bool:
    return bool(pa.types.is_integer(_value_type(column)))


def require_id_type(source: str, column: pa.Field) -> None:
    kind = _value_type(column)
    is_unfit = (pa.types.is_floating, pa.types.is_nested, pa.types.is_temporal, pa.types.is_boolean)
    if any(check(kind) for check in is_unfit):
        raise InputError(
            f"{source}: column {column.name} holds {kind}, which cannot hold ids exactly. "
            "Make them integers or text."
        )


@kernel
def _may_be_suspect(data: Vector, offsets: Vector, is_odd: Vector) -> Vector:
    """Spares nearly every text id the patterns, which are far slower."""
    found = np.zeros(len(is_odd), np.bool_)
    for index in range(len(found)):
        start, end = offsets[index], offsets[index + 1]
        if is_odd[index] and end > start:
            at = start
            while at < end and _IN_NUMBERS[data[at]]:
                at += 1
            found[index] = at == end or (end - start <= 7 and _OPENS_MISSING[data[start]])
    return found


def _integers(column: pa.ChunkedArray) -> tuple[Vector, Vector]:
    data, offsets = unpack_strings(column)
    return parse_integers(data, offsets[:-1], offsets[1:])


def _suspects(column: pa.ChunkedArray, is_odd: Vector) -> tuple[Vector, Vector]:
    """The rows whose id is a damaged number, and those whose id is a word for a missing one."""
    rows = np.flatnonzero(_may_be_suspect(*unpack_strings(column), is_odd))
    if not len(rows):
        return rows, rows
    candidates = column.take(rows)
    damaged, missing = (mask(pc.match_substring_regex(candidates, p)) for p in (_DAMAGED, _MISSING))
    return rows[damaged], rows[missing]


def check_ids(
    cells: Cells,
    fields: Sequence[str],
    tidy: Callable[[Cells], None] = lambda _: None,
    *,
    are_exact: bool = False,
) -> None:
    """Turn these columns into integers if they can be, and note what is odd.

    `tidy` is a format's own care for text ids, which a chunk of integers is spared.
    """
    given = [cells.columns[field] for field in fields]
    if not all(pa.types.is_signed_integer(ids.type) and not ids.null_count for ids in given):
        given = [ids.cast(pa.large_string()) for ids in given]
        given = [ids.fill_null("") if ids.null_count else ids for ids in given]
        cells.columns |= zip(fields, given, strict=True)
        parsed = list(map(_integers, given))
        if any(is_odd.any() for _, is_odd in parsed):
            _clean(cells, fields, tidy)
            if any(cells.columns[f] is not ids for f, ids in zip(fields, given, strict=True)):
                parsed = [_integers(cells.columns[field]) for field in fields]
        if any(is_odd.any() for _, is_odd in parsed):
            _note_odd_ids(cells, fields, [is_odd for _, is_odd in parsed], are_exact)
            return
        given = [pa.chunked_array([values]) for values, _ in parsed]
    cells.columns |= {field: ids.cast(pa.int64()) for field, ids in zip(fields, given, strict=True)}
    cells.chunk.counts["number_ids"] += len(fields) * len(cells.lines)


def _clean(cells: Cells, fields: Sequence[str], tidy: Callable[[Cells], None]) -> None:
    chunk = cells.chunk
    is_framed = len(cells.widths) and chunk.is_ascii and b'"' not in chunk.data
    if not (is_framed or cells.is_exact):  # framing trims plain cells
        cells.columns |= {field: pc.utf8_trim_whitespace(cells.columns[field]) for field in fields}
    tidy(cells)
    bounds = (unpack_strings(cells.columns[field])[1] for field in fields)
    is_empty = [offsets[1:] == offsets[:-1] for offsets in bounds]
    cells.reject(np.any(is_empty, axis=0), "an id is missing")


def _note_odd_ids(
    cells: Cells, fields: Sequence[str], is_odd: list[Vector], are_exact: bool
) -> None:
    chunk, size = cells.chunk, len(cells.lines)
    has_text, is_damaged, is_missing = np.zeros((3, size), bool)
    for field, odd in zip(fields, is_odd, strict=True):
        damaged, missing = _suspects(cells.columns[field], odd & (not are_exact))
        is_damaged[damaged] = is_missing[missing] = True
        is_text = odd.copy()
        is_text[damaged] = is_text[missing] = False
        has_text |= is_text
        texts = int(np.count_nonzero(is_text))
        chunk.counts.update(text_ids=texts, number_ids=size - texts - len(missing))
    if has_text.any():
        chunk.note(Kind.TEXT_ID, [cells.lines[has_text.argmax()]], "this id is not an integer")
    chunk.note(
        Kind.SUSPECT_ID,
        cells.lines[is_damaged],
        "an id has been turned into a decimal number, perhaps by a spreadsheet, and may have "
        "lost digits",
        "Export the ids again, as text or as integers.",
    )
    chunk.note(Kind.SUSPECT_ID, cells.lines[is_missing & ~is_damaged], "an id is missing")


def as_integers(table: pa.Table) -> pa.Table:
    """Leave out the rows with other ids, which the caller has judged already."""
    is_kept = np.ones(len(table), bool)
    for name in ENDS:
        if name in table.column_names and table[name].type != pa.int64():
            values, is_odd = _integers(table[name])
            is_null = mask(table[name].is_null())
            is_kept &= is_null | ~is_odd
            table = _replaced(table, name, pa.array(values, mask=is_null))
    return table if is_kept.all() else table.filter(is_kept)


def as_text(table: pa.Table, *, keep_suspects: bool = True) -> pa.Table:
    is_kept = np.ones(len(table), bool)
    for name in ENDS:
        if name in table.column_names:
            if not keep_suspects and table[name].type != pa.int64():
                is_kept[np.concatenate(_suspects(table[name], _integers(table[name])[1]))] = False
            table = _replaced(table, name, table[name].cast(pa.large_string()))
    return table if is_kept.all() else table.filter(is_kept)


def _replaced(table: pa.Table, name: str, column: pa.Array | pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, column)
