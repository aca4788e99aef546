"""The parsers: one for each way that edges and names are laid out in a file."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.compiled import joined
from tweetgraph.files.cells import Cells, Dialect, read_cells
from tweetgraph.files.chunk import Chunk
from tweetgraph.files.json_lines import json_records
from tweetgraph.files.layout import Layout
from tweetgraph.graph.read.headers import Columns
from tweetgraph.graph.read.ids import mask, settle_ids
from tweetgraph.graph.read.weights import settle_weights


@dataclass(frozen=True, kw_only=True)
class EdgeLayout(Layout):
    weighted: bool = False
    is_symmetric: bool = False
    """The file says that each row goes both ways."""
    declared_rows: int | None = None
    bytes_per_row: float = 16
    seems_text: bool = False
    """The head already has text ids, so they come as no surprise."""
    header: tuple[str, ...] | None = ()
    """The names above src and dst, by which a repeat is known. None: no row is a header."""
    doubtful_marks: str = ","

    def edges(self, cells: Cells) -> pa.Table:
        settle_ids(cells, 2, self.header)
        if self.weighted:
            settle_weights(cells, self.doubtful_marks)
        return pa.table(cells.columns, ["src", "dst", "weight"][: len(cells.columns)])


@dataclass(frozen=True, kw_only=True)
class DelimitedEdges(EdgeLayout):
    dialect: Dialect
    columns: Columns
    widths: tuple[int, int] | None
    """The fewest and the most cells that a row may have."""
    row_tag: str | None = None
    """DIMACS starts each edge with a letter, and each comment with c."""

    def parse(self, chunk: Chunk) -> pa.Table:
        wanted = (self.columns.src, self.columns.dst, self.columns.weight, self.row_tag and 0)
        cells = read_cells(chunk, self.dialect, [at for at in wanted if isinstance(at, int)])
        if self.row_tag:
            cells.drop(mask(pc.equal(cells.columns[-1], "c")))
            cells.reject(mask(pc.not_equal(cells.columns[-1], self.row_tag)), "this is not an arc")
            cells.columns.pop()
        if self.widths:
            fewest, most = self.widths
            advice = (
                "A cell that holds the separator needs quotes"
                if self.header
                else "If each line is a user and all whom they follow, pass --format adjacency; "
                "if only some lines have extra cells, pass --columns 1,2"
            )
            is_ragged = (cells.widths < fewest) | (cells.filled > most)
            cells.reject(is_ragged, f"the line should have {most} cells. {advice}")
        return self.edges(cells)


def _text_cells(chunk: Chunk, lines: list[int], columns: list[pa.ChunkedArray]) -> Cells:
    widths = np.full(len(lines), len(columns))
    texts = [column.cast(pa.large_string()).fill_null("") for column in columns]
    return Cells(chunk, texts, np.array(lines, np.int64), widths, widths)


@dataclass(frozen=True, kw_only=True)
class ParquetEdges(EdgeLayout):
    def parse(self, chunk: Chunk) -> pa.Table:
        assert chunk.table is not None
        rows = np.arange(len(chunk.table))
        cells = Cells(chunk, chunk.table.columns, rows, rows, rows)
        ids = cells.columns[:2]
        if not all(pa.types.is_signed_integer(c.type) and not c.null_count for c in ids):
            cells.columns[:2] = [column.cast(pa.large_string()).fill_null("") for column in ids]
            settle_ids(cells, 2)
        else:
            cells.columns[:2] = [column.cast(pa.int64()) for column in ids]
        if self.weighted:
            if not pa.types.is_floating(cells.columns[2].type):
                cells.columns[2] = cells.columns[2].cast(pa.large_string())
            settle_weights(cells)
        return pa.table(cells.columns, ["src", "dst", "weight"][: len(cells.columns)])


@dataclass(frozen=True, kw_only=True)
class JsonEdges(EdgeLayout):
    keys: tuple[str, ...]

    def parse(self, chunk: Chunk) -> pa.Table:
        def text(record: object, key: str) -> str:
            value = record.get(key) if isinstance(record, dict) else None
            is_usable = type(value) in (str, int, float)
            return str(value).encode(errors="backslashreplace").decode() if is_usable else ""

        records = dict(json_records(chunk))
        columns = [
            pa.chunked_array([[text(record, key) for record in records.values()]], pa.string())
            for key in self.keys
        ]
        return self.edges(_text_cells(chunk, list(records), columns))


@dataclass(frozen=True, kw_only=True)
class Adjacency(EdgeLayout):
    """`user friend friend ...`. A user alone on a line is a row with no dst."""

    separator: str

    def parse(self, chunk: Chunk) -> pa.Table:
        # Rows of any length are no table, so Arrow splits them into lists instead.
        chunk.drop_inner_boms()
        lines = pc.utf8_trim_whitespace(chunk.lines)
        numbers = np.flatnonzero(~mask(pc.match_substring_regex(lines, r'^"?[#%]')))
        lines = lines.take(numbers)
        if b'"' in chunk.data or self.separator != " ":
            mark = r"[ \t]" if self.separator == " " else f"[{self.separator}]"
            cell = rf'[ ]*(?:"((?:[^"]|"")*)"[ ]*|(.*?))(?:{mark}|$)'
            lines = pc.replace_substring_regex(lines, cell, "\\1\\2\n")
            tokens = pc.split_pattern(pc.replace_substring(lines, '""', '"'), "\n")
        else:
            tokens = pc.ascii_split_whitespace(lines)
        owners = numbers[pc.list_parent_indices(tokens).to_numpy()]
        cells = Cells(chunk, [pa.chunked_array([tokens.flatten()])], owners, owners, owners)
        cells.drop(mask(pc.equal(cells.columns[0], "")))
        settle_ids(cells, 1)
        ids = joined(cells.columns[0])
        is_user = np.diff(cells.lines, prepend=-1) != 0
        users = np.maximum.accumulate(np.where(is_user, np.arange(len(ids)), 0))
        friends = pc.if_else(is_user, None, ids)
        return pa.table({"src": ids.take(users), "dst": friends})


@dataclass(frozen=True, kw_only=True)
class Names(Layout):
    dialect: Dialect
    id_column: int = 0
    name_column: int = 1
    most_cells: int = 2
    header: tuple[str, ...] = ()

    def parse(self, chunk: Chunk) -> pa.Table:
        if chunk.table is None:
            cells = read_cells(chunk, self.dialect, [self.id_column, self.name_column])
            reason = "there are too many cells. A name that holds the separator needs quotes"
            cells.reject(cells.filled > self.most_cells, reason)
        else:
            ids, *names = chunk.table.columns
            blank = pa.chunked_array([pa.nulls(len(ids))])
            cells = _text_cells(chunk, list(range(len(ids))), [ids, *(names or [blank])])
        settle_ids(cells, 1, self.header)
        ids, names = cells.columns
        return pa.table({"src": ids, "name": pc.if_else(pc.equal(names, ""), None, names)})
