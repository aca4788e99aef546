"""Posts in a table: delimited text, a workbook's sheet, Parquet, ORC or a DataFrame."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import Doubt, InputError, ways_out
from tweetgraph.sources.cells import QUOTE_ADVICE, Cells, Row, mask, read_cells
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.columnar import Footer, stored_cells
from tweetgraph.sources.columns import Choice, Columns
from tweetgraph.sources.delimited import (
    Content,
    detect_dialect,
    known_header,
    require_titles,
    usual_width,
)
from tweetgraph.sources.dialect import Dialect
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.head import Head
from tweetgraph.text.formats import TABLE_ORIGINS, other_table
from tweetgraph.text.read.known_names import is_post_header, name_columns
from tweetgraph.text.read.options import Request, TweetOptions
from tweetgraph.text.read.origin import Origin
from tweetgraph.text.read.posts import PostLayout, fields_used, labels_of, read_posts
from tweetgraph.text.read.records import TableRecords

_NO_QUOTING = {"quotes are part of the text": "pass --format tsv"}


@dataclass(frozen=True, kw_only=True)
class TablePosts(PostLayout):
    """As it is, this reads typed columns, whose text is exact."""

    origin: Origin
    columns: Columns
    footer: Footer | None = field(default=None, compare=False)
    choice: Choice = field(default_factory=lambda: Choice({}))

    @property
    def unit(self) -> str:
        return "row"

    def reading(self, request: Request) -> Self:
        names = _unique_names(self.columns)
        used = fields_used(self.origin, request.needed, True)
        choice = self.columns.choose({name: names.index(name) for name in used if name in names})
        stored = self.footer.selecting(choice) if self.footer else None
        return replace(self, request=request, choice=choice, stored=stored)

    def parse(self, chunk: Chunk) -> pa.Table:
        return self.posts(stored_cells(chunk, self.choice), is_exact=True)

    def posts(self, cells: Cells, *, is_exact: bool) -> pa.Table:
        records = TableRecords(cells.columns, len(cells.lines), is_exact)
        return read_posts(self.origin, records, self.request, cells.chunk, cells.lines)[0]


def _unique_names(columns: Columns) -> list[str]:
    names = columns.names
    return [n if n and names.index(n) == at else f"column {at + 1}" for at, n in enumerate(names)]


def table_origin(columns: Columns, options: TweetOptions) -> Origin:
    shown = dict.fromkeys(columns.names)
    kind = next((each for each in TABLE_ORIGINS if each.recognises(shown)), other_table.OtherTable)
    is_other = kind is other_table.OtherTable
    for column, stated in options.stated_columns.items():
        inner = [name for name in columns.names if name.startswith(f"{stated}.")]
        if inner and stated not in columns.names:
            raise holds_an_object(columns.source, column, stated, inner)
    positions, names = name_columns(columns, options, known=is_other), _unique_names(columns)
    if is_other and "text" not in positions:
        raise Doubt(
            f"{columns.source} has no column that is known to be the text. {columns.listing}",
            {
                "one of them is": "pass --text-column NAME_OR_POSITION",
                "it is no table": "pass --format lines",
            },
        )
    return kind(tuple((column, names[at]) for column, at in positions.items()))


def holds_an_object(source: str, column: str, stated: str, inner: list[str]) -> InputError:
    return InputError(
        f"{source}: {stated} holds an object, not the {column}. Give --{column}-column one of its "
        f"fields: {', '.join(inner[:20])}."
    )


def typed_layout(columns: Columns, options: TweetOptions, footer: Footer) -> TablePosts:
    origin = table_origin(columns, options)
    text = dict(origin.stated).get("text")
    if text in columns.header and pa.types.is_nested(
        footer.schema[columns.header.index(text)].type
    ):
        raise InputError(f"{columns.source}: the text column does not hold text.")
    return TablePosts(
        description=_described(footer.kind, origin),
        origin=origin,
        columns=replace(columns, source=""),
        footer=footer,
        labels=labels_of(origin, True),
        text_share=0.4,
    )


def _described(container: str, origin: Origin) -> str:
    text = dict(origin.stated).get("text")
    return f"{container} {origin.name}{f', text in column {text}' if text else ''}"


@dataclass(frozen=True, kw_only=True)
class DelimitedPosts(TablePosts):
    dialect: Dialect
    doubts_quotes: bool

    @property
    def unit(self) -> str:
        return "line"

    def parse(self, chunk: Chunk) -> pa.Table:
        # A repeat of the header is known by two columns, or it could be a tweet that says "text".
        header, width = self.columns.header, self.columns.width
        positions = {**self.choice.positions, "\0": 0, "\1": min(1, width - 1)}
        advice = f"{QUOTE_ADVICE}\n{ways_out(_NO_QUOTING)}" if self.doubts_quotes else QUOTE_ADVICE
        cells = read_cells(chunk, self.dialect, positions, advice)
        if self.doubts_quotes and len(cells.lines) < chunk.line_count:
            _doubt_swallowed_rows(cells, width)
        reason = f"the row should have {width} cells"
        cells.reject(cells.filled > width, reason, "Text that holds the separator needs quotes.")
        text = next(iter(fields_used(self.origin, ("text",), True)))
        cells.reject(cells.widths <= self.choice.positions.get(text, 0), reason)
        if len(header) > 1:
            is_first, is_second = (pc.equal(cells.columns[chr(at)], header[at]) for at in (0, 1))
            is_repeat = mask(pc.and_(is_first, is_second))
            chunk.left_out["repeated_headers"] += int(is_repeat.sum())
            cells.drop(is_repeat)
        return self.posts(cells.with_constants(self.choice.constants), is_exact=False)


def _doubt_swallowed_rows(cells: Cells, width: int) -> None:
    """Few tools quote between tabs, and two stray quotes make one cell of the rows between."""
    like_rows = rf"\n([^\t\n]*\t){{{min(width - 1, 999)}}}[^\t\n]*\n|\n[^\n]*\t[^\n]*$"
    found = [mask(pc.match_substring_regex(c, like_rows)) for c in cells.columns.values()]
    cells.reject(
        np.logical_or.reduce(found),
        "a quote opens here, and takes in lines that look like rows",
        ways_out({**_NO_QUOTING, "it is one cell": "pass --format csv"}),
        Kind.FATAL,
    )


def post_content(options: TweetOptions) -> Content:
    return Content(lambda cells: options.header is not False and is_post_header(cells, options))


def delimited_layout(head: Head, options: TweetOptions) -> PostLayout:
    dialect = replace(detect_dialect(head, post_content(options)), has_bare_na=False)
    if options.format == "tsv":
        dialect = Dialect("\t", has_quotes=False)
    rows = head.rows(dialect)
    header = _header(head, rows, options)
    columns = head.columns([], usual_width(rows))
    if header:
        columns = head.columns(header.cells, header.width)
    elif rows and not (options.text_column or "").isdecimal():
        table_origin(head.columns([cell[:30] for cell in rows[0].cells]), options)  # to list them
    origin = table_origin(columns, options)
    if not header and options.header is None and rows and _looks_like_header(rows):
        answers = {"it is a header": "pass --header", "it is a tweet": "pass --no-header"}
        raise head.doubt(rows[0].line, "this could be a header or a tweet", answers)
    return DelimitedPosts(
        description=_described(f"sheet {head.sheet} of" if head.sheet else str(dialect), origin),
        start=head.start(header),
        multiline_separator=dialect.separator if _has_line_breaks(head, rows) else None,
        dialect=dialect,
        doubts_quotes=dialect.separator == "\t" and columns.width > 1 and not options.format,
        origin=origin,
        columns=replace(columns, source=""),
        labels=labels_of(origin, True),
    )


def _has_line_breaks(head: Head, rows: list[Row]) -> bool:
    return b'"' in head.data and any("\n" in cell for row in rows for cell in row.cells)


def _header(head: Head, rows: list[Row], options: TweetOptions) -> Row | None:
    header = known_header(rows, post_content(options))
    above = [row for row in rows if header and row.line < header.line]
    if header and (alike := [row for row in above if len(row.cells) == len(header.cells) > 1]):
        if options.header:
            return rows[0]
        require_titles(head, header, alike, "a tweet")
    return header or (rows[0] if options.header and rows else None)


def _looks_like_header(rows: list[Row]) -> bool:
    """Single words with no digit, above rows that have numbers or sentences."""
    first, *rest = rows
    has_only_names = not any(re.search(r"[\d\s]", cell) for cell in first.cells)
    return has_only_names and any(re.search(r"[\d\s]", cell) for row in rest for cell in row.cells)
