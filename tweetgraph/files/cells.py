"""Split delimited lines into columns of text. This is the only parser of delimited text.

Arrow's CSV reader does the parsing. It wants one separator, one width and no comments, and it
cannot say which line a row came from, so one pass first frames the records in that form.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyarrow import csv

from tweetgraph.compiled import Vector, byte_vector, kernel
from tweetgraph.files.chunk import Chunk, Kind
from tweetgraph.files.streams import MAX_LINE_BYTES

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_TAB, _NEWLINE, _SPACE, _QUOTE, _HASH, _PERCENT = b'\t\n "#%'
_BROKEN = -1


@dataclass(frozen=True)
class Dialect:
    separator: str
    """A space stands for any run of spaces and tabs."""
    has_comments: bool = False
    falls_back_to_spaces: bool = False
    """A line with no tab in a tab-separated file is split at its spaces."""

    def __str__(self) -> str:
        return f"{SEPARATORS[self.separator]}-separated"


@dataclass
class Cells:
    chunk: Chunk
    columns: list[pa.ChunkedArray]
    lines: Vector
    widths: Vector
    """How many cells each record has."""
    filled: Vector
    """The same, without empty cells at its end."""

    def drop(self, is_dropped: Vector) -> None:
        if is_dropped.any():
            kept = ~is_dropped
            self.columns = [column.filter(kept) for column in self.columns]
            self.lines, self.widths, self.filled = (
                vector[kept] for vector in (self.lines, self.widths, self.filled)
            )

    def reject(self, is_bad: Vector, reason: str, kind: Kind = Kind.BAD) -> None:
        self.chunk.note(kind, self.lines[is_bad], reason)
        self.drop(is_bad)


def read_cells(chunk: Chunk, dialect: Dialect, positions: list[int]) -> Cells:
    """The columns at `positions`, with "" where a record is short. Empty records are left out."""
    width = max(positions) + 1
    chunk.drop_inner_boms()
    framed, records, read_to, chunk.line_count = _frame(
        byte_vector(chunk.data),
        chunk.line_count,
        ord(dialect.separator),
        dialect.has_comments,
        dialect.falls_back_to_spaces,
        width,
        chunk.is_last,
    )
    chunk.leftover = chunk.data[read_to:]
    names = [str(position) for position in range(width)]
    wanted = {names[position]: pa.large_string() for position in positions}
    table = pa.schema(wanted).empty_table()
    if len(framed):
        table = csv.read_csv(
            pa.py_buffer(framed),
            csv.ReadOptions(use_threads=False, column_names=names, block_size=len(framed) + 1),
            csv.ParseOptions(
                delimiter=dialect.separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            csv.ConvertOptions(check_utf8=False, column_types=wanted, include_columns=list(wanted)),
        )
    cells = Cells(chunk, [table[names[position]] for position in positions], *records)
    cells.reject(
        cells.widths == _BROKEN,
        'a cell opens with a quote but does not end with one. A quote inside quotes is written ""',
    )
    return cells


@kernel
def _frame(
    data: Vector,
    line_count: int,
    separator: int,
    has_comments: bool,
    falls_back_to_spaces: bool,
    width: int,
    is_last: bool,
) -> tuple[Vector, Vector, int, int]:
    """Copy each record as `width` trimmed cells, and list its line, width and filled width."""
    out = np.empty(len(data) + line_count * width, np.uint8)
    records = np.empty((3, line_count), np.int32)
    at = to = line = count = 0
    while at < len(data):
        record_at, record_to, record_line = at, to, line
        by_spaces = separator == _SPACE or (falls_back_to_spaces and not _has_tab(data, at))
        pad = _TAB if by_spaces or separator != _TAB else _SPACE
        stop, other_stop = (_SPACE, _TAB) if by_spaces else (separator, separator)
        at = first = _skip(data, at, pad)
        cells = filled = 0
        is_comment = has_comments and (data[at] == _HASH or data[at] == _PERCENT)
        while not is_comment:
            cell_to = to
            if data[at] != _QUOTE:
                byte = data[at]
                while byte != stop and byte != other_stop and byte != _NEWLINE:
                    out[np.uint64(to)] = byte  # unsigned, to spare the check for a negative index
                    at, to = at + 1, to + 1
                    byte = data[np.uint64(at)]
                while to > cell_to and (out[to - 1] == _SPACE or out[to - 1] == pad):
                    to -= 1
                is_empty = to == cell_to
            else:
                end = _after_quotes(data, at)
                if end == len(data) and not is_last and end - record_at <= MAX_LINE_BYTES:
                    return out[:record_to], records[:, :count], record_at, record_line
                after = end if by_spaces or end == len(data) else _skip(data, end, pad)
                if after == len(data) or data[after] not in (stop, other_stop, _NEWLINE):
                    # Blame this line alone, so that a stray quote swallows no others.
                    at, to, line, cells, filled = record_at, record_to, record_line, _BROKEN, 1
                    break
                for byte in data[at:end]:
                    out[to] = byte
                    to, line = to + 1, line + (byte == _NEWLINE)
                at, is_empty = after, end - at == 2
            cells += 1
            filled = filled if is_empty else cells
            if cells > width:
                to = cell_to
            else:
                out[to] = separator
                to += 1
            if data[at] == _NEWLINE:
                break
            at = _skip(data, at + 1, pad)
            if by_spaces and data[at] == _NEWLINE:
                break
        while data[at] != _NEWLINE:
            at += 1
        at, line = at + 1, line + 1
        # A spreadsheet puts quotes round a comment that holds its separator.
        is_quoted = has_comments and filled == 1 and data[first] == _QUOTE
        if not filled or (is_quoted and data[first + 1] in (_HASH, _PERCENT)):
            to = record_to
            continue
        for _ in range(max(cells, 0), width):
            out[to] = separator
            to += 1
        out[to - 1] = _NEWLINE
        records[0, count], records[1, count], records[2, count] = record_line, cells, filled
        count += 1
    return out[:to], records[:, :count], at, line


@kernel
def _skip(data: Vector, at: int, pad: int) -> int:
    while data[at] == _SPACE or data[at] == pad:
        at += 1
    return at


@kernel
def _has_tab(data: Vector, at: int) -> bool:
    while data[at] != _TAB and data[at] != _NEWLINE:
        at += 1
    return bool(data[at] == _TAB)


@kernel
def _after_quotes(data: Vector, at: int) -> int:
    """The position after the quote that closes the one at `at`, or the end of the data."""
    while at < len(data) and data[at] == _QUOTE:
        at += 1
        while at < len(data) and data[at] != _QUOTE:
            at += 1
        at += 1
    return min(at, len(data))
