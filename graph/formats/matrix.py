"""An adjacency matrix: a cell that is not 0 or empty is a follow from its row to its column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import Doubt, InputError
from tweetgraph.graph.read.documents import with_users
from tweetgraph.graph.read.ends import is_edge_header
from tweetgraph.graph.read.header import edge_dialect
from tweetgraph.graph.read.layout import EdgeFormat, EdgeLayout
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.graph.read.vocabulary import default_stem
from tweetgraph.graph.read.weights import doubtful_marks, is_number
from tweetgraph.sources.cells import Cells, Row, mask, read_cells
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.detect import Format
from tweetgraph.sources.dialect import Dialect
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.head import Head
from tweetgraph.sources.layout import Document

_ZERO = r"^([+-]?0*([.,]0*)?([eE][+-]?\d+)?|NA|nan|NaN)$"
_is_zero = re.compile(_ZERO).match
_is_one = re.compile(r"1([.,]0*)?(e\+00)?$").match
_DOCUMENT = Document(1 << 30, "Export its edges as CSV.")
_SURELY_NO_EDGE = 5  # columns of numbers


class _Shape(NamedTuple):
    header: Row | None
    has_labels: bool
    """Each row starts with its user."""
    size: int
    """The number of columns of cells."""
    rows: Sequence[Row]

    @property
    def names(self) -> list[str]:
        return self.header.cells[self.header.width - self.size :] if self.header else []

    @property
    def body(self) -> list[list[str]]:
        return [row.cells[self.has_labels :] for row in self.rows]


def _shape(head: Head, dialect: Dialect) -> _Shape | None:
    rows = [row for row in head.rows(dialect) if row.width > 1]
    rows = rows[next((at for at, row in enumerate(rows) if len(row.cells) > 1), 0) :]
    if len(rows) < 2 or rows[-1].width < 2 or any(row.width != rows[-1].width for row in rows[1:]):
        return None
    first, *rest = rows
    width = rest[0].width - all(len(row.cells) < row.width for row in rows)  # a closing separator
    is_text = not all(is_number(cell) or _is_zero(cell) for cell in first.cells[1:])
    is_counted = default_stem(first.cells) == ""
    is_short = first.width == rest[0].width - 1
    if not (is_text or is_counted or is_short or not first.cell(0)):
        return _Shape(
            None, not is_number(first.cell(0)), width - (not is_number(first.cell(0))), rows
        )
    has_labels = is_short or not first.cell(0) or not all(is_number(row.cell(0)) for row in rest)
    has_labels = has_labels or [row.cell(0) for row in rest] == first.cells[1 : len(rest) + 1]
    header = first._replace(width=width - is_short)
    return _Shape(header, has_labels, width - has_labels, rest)


def _unmangled(label: str) -> str:
    """R makes `Ann.Fir` of `Ann Fir`, and `X7` of `7`, but only above the columns."""
    return re.sub(r"^X(?=\d)|[\W_]", "", label).casefold() or label


def recognises(head: Head, options: EdgeOptions) -> bool | Doubt:
    shape = None if options.columns else _shape(head, edge_dialect(head, options))
    if not shape or shape.size < 2 or (shape.header and is_edge_header(shape.names, options)):
        return False
    body, size = shape.body, shape.size
    is_square = len(body) == size or (not head.is_whole_file and size >= len(body))
    names = set(map(_unmangled, shape.names))
    labelled = (
        sum(_unmangled(row.cell(0)) in names for row in shape.rows) if shape.has_labels else 0
    )
    # pandas numbers the rows and columns of a short edge list in the same way.
    if size < _SURELY_NO_EDGE and default_stem(shape.names) == "":
        labelled = 0
    if is_square and labelled >= min(len(body), len(shape.names)) > 0:
        return True
    if size < 3 or not (is_square or shape.header):
        return False
    values = {cell for cells in body for cell in cells}
    are_numbers = all(is_number(cell) or _is_zero(cell) for cell in values)
    is_binary = are_numbers and all(_is_zero(cell) or _is_one(cell) for cell in values)
    if is_square and is_binary and size > 3:
        return True
    has_no_loops = all(_is_zero("".join(cells[at : at + 1])) for at, cells in enumerate(body))
    is_likely = is_square and are_numbers and (is_binary or has_no_loops or size >= _SURELY_NO_EDGE)
    is_labelled = 2 * labelled > size and 2 * len({row.cell(0) for row in shape.rows}) > len(body)
    if not (is_likely or (is_binary and shape.has_labels) or is_labelled):
        return False
    first = 1 + (shape.has_labels and not shape.header.cell(0) if shape.header else 0)
    return head.doubt(
        shape.rows[0].line,
        "this looks like a row of an adjacency matrix",
        {
            "it is": "pass --format matrix",
            "each row is one follow": f"pass --columns {first},{first + 1}",
        },
    )


@dataclass(frozen=True, kw_only=True)
class Matrix(EdgeLayout):
    name: str
    dialect: Dialect
    has_header: bool
    has_labels: bool
    size: int
    weighted: bool
    document: Document | None = _DOCUMENT
    bytes_per_row: float = field(default=40, compare=False)

    def parse(self, chunk: Chunk) -> pa.Table:
        width = self.size + self.has_labels
        rows = read_cells(chunk, self.dialect, {str(at): at for at in range(width)})
        is_short_header = self.has_header and len(rows.lines) and rows.widths[0] < width
        names = [column[0].as_py() for column in rows.columns.values()] if len(rows.lines) else []
        names = names[: self.size] if is_short_header else names[self.has_labels :]
        rows.drop(np.arange(len(rows.lines)) < self.has_header)
        is_ragged = (rows.widths < width) | (rows.filled > width)
        rows.reject(is_ragged, f"the row should have {width} cells", kind=Kind.FATAL)
        if chunk.findings:  # a row that is left out would renumber the others
            chunk.findings = {Kind.FATAL: min(chunk.findings.values(), key=lambda f: f.line)}
            return pa.table({})
        labels = rows.columns.pop("0").to_pylist() if self.has_labels else None
        sources, targets = self._users(labels, names if self.has_header else None, len(rows.lines))

        filled = [
            np.flatnonzero(~mask(pc.match_substring_regex(c, _ZERO))) for c in rows.columns.values()
        ]
        values = pa.chunked_array(
            [
                c.combine_chunks().take(at)
                for c, at in zip(rows.columns.values(), filled, strict=True)
            ]
        )
        row, column = (
            np.concatenate(filled),
            np.repeat(np.arange(self.size), list(map(len, filled))),
        )
        order = np.argsort(row, kind="stable")
        ends = {"src": sources.take(row[order]), "dst": targets.take(column[order])}
        cells = Cells(chunk, {**ends, "weight": values.take(order)}, rows.lines[row[order]])
        if not self.weighted:
            is_word = ~mask(pc.match_substring_regex(cells.columns.pop("weight"), r"^[+-]?[.,]?\d"))
            cells.reject(is_word, "a cell is not a number", kind=Kind.FATAL)
        users = pa.chunked_array([*sources.chunks, *targets.chunks])
        lines = np.concatenate([rows.lines, np.zeros(self.size, int)])
        return with_users(self.edges(cells), Cells(chunk, {"src": users}, lines))

    def _users(
        self, labels: list[str] | None, names: list[str] | None, count: int
    ) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
        """Those of the rows and those of the columns."""
        if (labels is None or names is None) and count != self.size:
            raise InputError(
                f"{self.name} has {count:,} rows of {self.size:,} cells. A matrix that is not "
                "square needs a label on each row and each column."
            )
        is_numbered = names is not None and default_stem(names) not in (None, "")
        sources = labels or (None if is_numbered else names) or [str(n + 1) for n in range(count)]
        is_alike = list(map(_unmangled, names or sources)) == list(map(_unmangled, sources))
        is_same = count == self.size and (is_numbered or is_alike)
        targets = sources if is_same or names is None else names
        return pa.chunked_array([sources], pa.string()), pa.chunked_array([targets], pa.string())


def layout(head: Head, options: EdgeOptions) -> EdgeLayout:
    dialect = edge_dialect(head, options)
    if not (shape := _shape(head, dialect)) or options.columns:
        raise InputError(
            f"{head.file.name} is not a matrix: one has rows of one length, and no --columns."
        )
    top = shape.header or shape.rows[0]
    return Matrix(
        description=f"a {dialect} matrix, in which rows follow columns",
        start=head.start_at(top.line),
        name=head.file.name,
        dialect=dialect,
        has_header=shape.header is not None,
        has_labels=shape.has_labels,
        size=shape.size,
        weighted=options.weighted,
        doubtful_marks=doubtful_marks(
            (c for cells in shape.body for c in cells), dialect.separator
        ),
        seems_text=True,
        has_exact_ids=True,
    )


FORMAT: EdgeFormat = Format("matrix", recognises, layout)
