"""The chosen columns of a chunk's records, each record with the line that it came from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tweetgraph.kernels.compiled import Vector
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.dialect import Dialect
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.framing import BROKEN, frame

QUOTE_ADVICE = 'Close the quote. A quote inside quotes is written "".'
_MAX_COLUMNS = 2_000


@dataclass
class Cells:
    chunk: Chunk
    columns: dict[str, pa.ChunkedArray]
    """By field."""
    lines: Vector
    widths: Vector = field(default_factory=lambda: np.zeros(0))
    """In delimited text, how many cells each record has."""
    filled: Vector = field(default_factory=lambda: np.zeros(0))
    """The same, without empty cells at its end."""
    comment_lines: Vector = field(default_factory=lambda: np.zeros(0))
    is_exact: bool = False
    """Space around a value is part of it."""

    def drop(self, is_dropped: Vector) -> None:
        if is_dropped.any():
            kept = ~is_dropped
            self.columns = {name: column.filter(kept) for name, column in self.columns.items()}
            self.lines = self.lines[kept]
            if len(self.widths):
                self.widths, self.filled = self.widths[kept], self.filled[kept]

    def reject(self, is_bad: Vector, reason: str, advice: str = "", kind: Kind = Kind.BAD) -> None:
        self.chunk.note(kind, self.lines[is_bad], reason, advice)
        self.drop(is_bad)

    def with_constants(self, constants: Mapping[str, str | None]) -> Cells:
        for name, value in constants.items():
            scalar = pa.scalar(value, pa.large_string())
            self.columns[name] = pa.chunked_array([pa.repeat(scalar, len(self.lines))])
        return self


def mask(booleans: pa.Array | pa.ChunkedArray) -> Vector:
    return np.asarray(booleans.fill_null(False) if booleans.null_count else booleans)


def read_cells(
    chunk: Chunk,
    dialect: Dialect,
    positions: Mapping[str, int],
    quote_advice: str = QUOTE_ADVICE,
    numeric: Collection[str] = (),
) -> Cells:
    """Each field's column of text, with "" where a record is short.

    A `numeric` field comes as integers instead, if all its cells are written as such.
    """
    wanted = sorted(set(positions.values()))
    framed = frame(chunk, dialect, wanted)
    if len(chunk.files) > 1 and len(framed.lines) < chunk.line_count:
        inside = np.setdiff1d(chunk.seams, np.r_[framed.lines, framed.comment_lines])
        chunk.note(Kind.FATAL, inside, "a quote that the file before left open may close here")
    spans = dict(zip(wanted, framed.columns, strict=True))

    @cache
    def column(position: int, is_numeric: bool) -> pa.ChunkedArray:
        integers = spans[position].integers() if is_numeric else None
        return pa.chunked_array([spans[position].strings() if integers is None else integers])

    columns = {name: column(position, name in numeric) for name, position in positions.items()}
    cells = Cells(chunk, columns, *framed[1:])
    chunk.left_out["comment_lines"] += len(framed.comment_lines)
    cells.reject(
        cells.widths == BROKEN,
        "a cell opens with a quote but does not end with one",
        quote_advice,
    )
    return cells


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Without empty cells at the end."""
    width: int

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""


def read_rows(data: bytes, dialect: Dialect, count: int) -> list[Row]:
    """The first few records in full, for detection."""
    chunk = Chunk(data)
    outline = frame(chunk, dialect)
    if len(outline.lines) > count:
        chunk = Chunk(data[: chunk.offsets[outline.lines[count]]])
    width = min(_MAX_COLUMNS, int(outline.filled[:count].max(initial=1)))
    framed = frame(chunk, dialect, range(width))
    columns = (map(str.strip, spans.strings().to_pylist()) for spans in framed.columns)
    shapes = framed.lines.tolist(), framed.widths.tolist(), framed.filled.tolist()
    records = zip(*shapes, *columns, strict=True)
    return [Row(line, cells[:filled], size) for line, size, filled, *cells in records]
