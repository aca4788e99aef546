"""Split delimited text into cells, in one pass. This is the only parser of delimited text.

Arrow's CSV reader wants one separator, one width, doubled quotes and no comments, and it cannot
say which line a row came from.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tweetgraph.kernels.compiled import (
    SLACK,
    Vector,
    byte_vector,
    empty,
    helper,
    kernel,
    pack_strings,
    read_only,
)
from tweetgraph.kernels.integers import parse_integers
from tweetgraph.kernels.intrinsics import byte_at, copy_bytes, find_byte, first_of
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.dialect import Comments, Dialect
from tweetgraph.sources.faults import MAX_LINE_BYTES

_TAB, _NEWLINE, _SPACE, _QUOTE, _BACKSLASH, _N, _A = b'\t\n "\\NA'
_IS_MARK = np.isin(np.arange(256), list(b"#%"))
_ALL = int(Comments.ALL)
BROKEN = -1
"""The width of a record whose quotes do not close at the end of a cell."""


class Spans(NamedTuple):
    """Cells as places in a chunk, trimmed and without their quotes. Nothing is copied yet."""

    data: Vector
    starts: Vector
    ends: Vector
    escapes: Vector
    """The byte that escapes a quote inside each, or 0."""

    def strings(self) -> pa.Array:
        text = empty(int(self.ends.sum() - self.starts.sum()) + SLACK, np.uint8)
        _copy_cells(*self, text, offsets := empty(len(self.starts) + 1, np.int64))
        return pack_strings(text, offsets)

    def integers(self) -> pa.Array | None:
        """If every one is written as an integer."""
        if parse_integers(self.data, self.starts[:1], self.ends[:1])[1].any():
            return None
        values, is_odd = parse_integers(self.data, self.starts, self.ends)
        return None if is_odd.any() else pa.array(values)


class Framed(NamedTuple):
    columns: list[Spans]
    """Those that were asked for, from left to right."""
    lines: Vector
    widths: Vector
    filled: Vector
    """The widths without empty cells at the end."""
    comment_lines: Vector


def frame(chunk: Chunk, dialect: Dialect, positions: Collection[int] = ()) -> Framed:
    """A record that is short gets empty cells, and one with only empty cells is left out."""
    chunk.drop_inner_boms()
    is_wanted = np.zeros(max(positions, default=0) + 1, np.bool_)
    is_wanted[list(positions)] = True
    data, shape = byte_vector(chunk.data), (len(positions), chunk.line_count)
    starts, ends, escapes = empty(shape, np.int64), empty(shape, np.int64), empty(shape, np.uint8)
    records, comment_lines = empty((3, chunk.line_count), np.int32), empty(shape[1], np.int32)
    count, comment_count, read_to, chunk.line_count = _frame(
        data,
        is_wanted,
        ord(dialect.separator),
        _QUOTE if dialect.has_quotes else -1,
        int(dialect.comments),
        dialect.falls_back_to_spaces,
        dialect.has_bare_na,
        chunk.is_last,
        (starts, ends, escapes, records, comment_lines),
    )
    chunk.leftover = chunk.data[read_to:]
    starts, ends = read_only(starts), read_only(ends)
    columns = zip(starts[:, :count], ends[:, :count], escapes[:, :count], strict=True)
    lines, widths, filled = records[:, :count]
    spans = [Spans(data, *column) for column in columns]
    return Framed(spans, lines, widths, filled, comment_lines[:comment_count])


@kernel
def _frame(
    data: Vector,
    is_wanted: Vector,
    separator: int,
    quote: int,
    comments: int,
    falls_back_to_spaces: bool,
    has_bare_na: bool,
    is_last: bool,
    found: tuple[Vector, ...],
) -> tuple[int, int, int, int]:
    """Gives the numbers of records and of comments, and of the bytes and the lines read."""
    starts, ends, escapes, records, comment_lines = found
    at = line = count = comment_count = 0
    # A broken record was read up to here. Quotes that open before it must close on their own
    # line, or each of those lines would be read as far again.
    broken_to = 0
    while at < len(data):
        record_at, record_line = at, line
        by_spaces = separator == _SPACE
        if falls_back_to_spaces and not by_spaces:
            by_spaces = byte_at(data, _find_stop(data, at, _TAB, _TAB)) != _TAB
        pad = _TAB if by_spaces or separator != _TAB else _SPACE
        stop, other_stop = (_SPACE, _TAB) if by_spaces else (separator, separator)
        at = first = _skip(data, at, pad)
        cells = filled = column = 0
        is_comment = comments > 0 and _IS_MARK[byte_at(data, at)]
        is_comment = is_comment and (comments == _ALL or _is_spaced(data, at, other_stop))
        while not is_comment:
            start, escape = at, 0
            if byte_at(data, at) != quote:
                at = end = _find_stop(data, at, stop, other_stop)
                while end > start and _is_blank(byte_at(data, end - 1), pad):
                    end -= 1
                if (
                    has_bare_na
                    and end - start == 2
                    and byte_at(data, start) == _N
                    and byte_at(data, end - 1) == _A
                ):
                    end = start
            else:
                end = after = find_byte(data, at + 1, len(data), _QUOTE) + 1
                # Nearly every quoted cell ends at its first quote, which needs no more thought.
                is_simple = (
                    at >= broken_to and end < len(data) and byte_at(data, end - 2) != _BACKSLASH
                )
                if not (
                    is_simple and (byte_at(data, end) == stop or byte_at(data, end) == _NEWLINE)
                ):
                    end, after, escape = _quoted_cell(
                        data, at, at < broken_to, -1 if by_spaces else separator
                    )
                    if end == len(data) and not is_last and end - record_at <= MAX_LINE_BYTES:
                        return count, comment_count, record_at, record_line
                    if after == BROKEN:
                        # Blame this line alone, so that a stray quote swallows no others.
                        at, line, cells, filled, column = record_at, record_line, BROKEN, 1, 0
                        broken_to = end - 1 if end - 1 > broken_to else broken_to
                        break
                at = find_byte(data, at, end, _NEWLINE)
                while at < end:
                    at, line = find_byte(data, at + 1, end, _NEWLINE), line + 1
                at, start, end = after, start + 1, end - 1
            filled = cells + 1 if end > start else filled
            if cells < len(is_wanted) and is_wanted[np.uint64(cells)]:
                place = np.uint64(column), np.uint64(count)
                starts[place], ends[place], escapes[place] = start, end, escape
                column += 1
            cells += 1
            if byte_at(data, at) == _NEWLINE:
                break
            at = _skip(data, at + 1, pad)
            if by_spaces and byte_at(data, at) == _NEWLINE:
                break
        while byte_at(data, at) != _NEWLINE:
            at += 1
        at, line = at + 1, line + 1
        # A spreadsheet puts quotes round a comment that holds its separator.
        if filled == 1 and comments > 0 and byte_at(data, first) == quote:
            is_comment = _IS_MARK[byte_at(data, first + 1)] and _is_spaced(
                data, first + 1, other_stop
            )
        if is_comment:
            comment_lines[comment_count] = record_line
            comment_count += 1
        elif filled:
            row = np.uint64(count)
            records[0, row], records[1, row], records[2, row] = record_line, cells, filled
            while column < len(starts):
                starts[column, row] = ends[column, row] = escapes[column, row] = 0
                column += 1
            count += 1
    return count, comment_count, at, line


@kernel
def _copy_cells(
    data: Vector, starts: Vector, ends: Vector, escapes: Vector, text: Vector, offsets: Vector
) -> None:
    offsets[0] = to = 0
    for cell in range(len(starts)):
        at, end, escape = starts[cell], ends[cell], escapes[cell]
        while escape:
            mark = find_byte(data, at, end, escape)
            if mark == end:
                break
            copy_bytes(text, to, data, at, mark)
            to += mark - at
            mark += byte_at(data, mark + 1) == _QUOTE or byte_at(data, mark + 1) == escape
            text[to] = byte_at(data, mark)
            at, to = mark + 1, to + 1
        copy_bytes(text, to, data, at, end)
        offsets[cell + 1] = to = to + end - at


@helper
def _find_stop(data: Vector, at: int, one: int, other: int) -> int:
    """Where either byte or the line's end next is."""
    while at + 16 <= len(data):
        distance: int = first_of(data, at, one, other)
        if distance < 16:
            return at + distance
        at += 16
    while byte_at(data, at) != one and byte_at(data, at) != other and byte_at(data, at) != _NEWLINE:
        at += 1
    return at


@helper
def _is_blank(byte: int, pad: int) -> bool:
    return (byte == _SPACE) | (byte == pad)


@helper
def _skip(data: Vector, at: int, pad: int) -> int:
    while _is_blank(byte_at(data, at), pad):
        at += 1
    return at


@helper
def _is_spaced(data: Vector, at: int, separator: int) -> bool:
    """Whether white space follows the marks at `at`."""
    while _IS_MARK[byte_at(data, at)]:
        at += 1
    return bool(
        byte_at(data, at) == _SPACE
        or byte_at(data, at) == _NEWLINE
        or byte_at(data, at) == _TAB == separator
    )


@helper
def _quoted_cell(data: Vector, at: int, is_one_line: bool, separator: int) -> tuple[int, int, int]:
    """Where the quotes at `at` end, where the cell does or BROKEN, and what escapes a quote in it.

    CSV doubles a quote inside quotes, while Spark and R put a backslash before it. A cell is read
    the way that fits, and is broken if both fit and differ. A separator of -1 is white space.
    """
    limit = find_byte(data, at, len(data), _NEWLINE) if is_one_line else len(data)
    first = end = find_byte(data, at + 1, limit, _QUOTE)
    while end < limit and byte_at(data, end + 1) == _QUOTE:
        end = find_byte(data, end + 2, limit, _QUOTE)
    end = end + 1 if end < limit else BROKEN if is_one_line else limit
    after = _end_of_cell(data, end, separator)
    if first == limit or byte_at(data, first - 1) != _BACKSLASH:
        return end, after, _QUOTE

    other = at + 1
    while other < limit and byte_at(data, other) != _QUOTE:
        other += 2 if byte_at(data, other) == _BACKSLASH else 1
    other = other + 1 if other < limit else BROKEN if is_one_line else limit
    other_after = _end_of_cell(data, other, separator)
    if other != end and after != BROKEN and other_after != BROKEN:
        return end, BROKEN, _QUOTE
    if after == BROKEN and (other_after != BROKEN or other == len(data)):
        return other, other_after, _BACKSLASH
    return end, after, _QUOTE


@helper
def _end_of_cell(data: Vector, at: int, separator: int) -> int:
    if at == BROKEN or at == len(data):
        return BROKEN
    if separator < 0:
        return (
            at
            if byte_at(data, at) == _SPACE
            or byte_at(data, at) == _TAB
            or byte_at(data, at) == _NEWLINE
            else BROKEN
        )
    at = _skip(data, at, _SPACE if separator == _TAB else _TAB)
    return at if byte_at(data, at) == separator or byte_at(data, at) == _NEWLINE else BROKEN
