"""A names file: an id on each line and, if it has one, a name."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import Doubt, InputError
from tweetgraph.graph.read.comments import check_comments
from tweetgraph.graph.read.ids import check_ids, holds_integers, is_number_or_gap, require_id_type
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.graph.read.rows import remove_guards
from tweetgraph.graph.read.vocabulary import default_stem, is_column_word, is_index
from tweetgraph.sources.cells import Row, read_cells
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.columnar import FRAME, Footer, stored_cells
from tweetgraph.sources.columns import Choice, Columns, Field, plain_name
from tweetgraph.sources.delimited import Content, detect_dialect, known_header, require_titles
from tweetgraph.sources.dialect import Comments, Dialect
from tweetgraph.sources.head import Head
from tweetgraph.sources.layout import Layout

NAME_SHEETS = ("nodes", "vertices", "users", "names")
_ID = Field("src", ("id", "userid", "idstr", "nodeid", "vertexid", "node", "vertex", "user"))
_NAME = Field(
    "name", ("name", "label", "screenname", "username", "handle", "displayname", "fullname")
)


@dataclass(frozen=True, kw_only=True)
class Names(Layout):
    choice: Choice
    dialect: Dialect | None = None
    """None for a typed table."""
    has_names: bool = True
    most_cells: int = 2
    has_header: bool = False
    doubts_comments: bool = False

    def parse(self, chunk: Chunk) -> pa.Table:
        if not self.dialect:
            cells = stored_cells(chunk, self.choice, is_exact=self.keeps_text)
        else:
            cells = read_cells(chunk, self.dialect, self.choice.positions)
            if self.doubts_comments:
                widths = (min(2, len(self.choice.positions)), self.most_cells)
                check_comments(cells, self.dialect, 1, widths, has_header=self.has_header)
            advice = "A name that holds the separator needs quotes."
            cells.reject(cells.filled > self.most_cells, "there are too many cells", advice)
            if self.has_header:
                is_repeat = pc.equal(cells.columns["src"], self.choice.labels["src"]).to_numpy()
                if "name" in cells.columns:
                    is_repeat &= pc.equal(
                        cells.columns["name"], self.choice.labels["name"]
                    ).to_numpy()
                chunk.left_out["repeated_headers"] += int(is_repeat.sum())
                cells.drop(is_repeat)
            if self.has_header and self.dialect.separator == ",":
                remove_guards(cells, tuple(cells.columns))
        check_ids(cells, ["src"])
        if not self.has_names:
            return pa.table({"src": cells.columns["src"]})
        names = cells.columns.get("name", pa.nulls(len(cells.lines))).cast(pa.large_string())
        named = pc.if_else(pc.equal(names, ""), None, names)
        return pa.table({"src": cells.columns["src"], "name": named})


def typed_names(columns: Columns, footer: Footer) -> Names:
    """A frame of users may have any other columns, so there only known names count."""
    is_frame = footer.kind == FRAME
    choice = columns.choose(columns.find([_ID, _NAME])) if is_frame else _choose(columns)
    if "src" not in choice.positions:
        raise InputError(f"{columns.source} needs a column called id. {columns.listing}")
    require_id_type(columns.source, ids := footer.schema[choice.positions["src"]])
    return Names(
        description=f"{footer.kind} names",
        choice=choice,
        stored=footer.selecting(choice),
        has_names="name" in choice.positions or not is_frame,
        keeps_text=is_frame and not holds_integers(ids),
    )


def names_layout(head: Head, options: EdgeOptions) -> Names:
    if footer := head.footer:
        return typed_names(head.columns(footer.schema.names), footer)
    try:
        return _delimited(head, options)
    except Doubt as doubt:  # its options are about the edges
        advice = "Start a names file with the header id,name, and quote cells that hold commas."
        raise InputError(f"{doubt.question}\n{advice}") from None


def _delimited(head: Head, options: EdgeOptions) -> Names:
    if head.opening.startswith(("<?xml", '{"', "[{")):
        raise InputError(f"{head.file.name} is not a table of names. Export the users as CSV.")
    content = Content(_is_known_header, _is_typical, comments=options.comment_lines)
    dialect = detect_dialect(head, content)
    rows = head.rows(dialect)
    layout = Names(
        description=f"{dialect} names",
        choice=Choice({"src": 0, "name": 1}),
        dialect=dialect,
        doubts_comments=options.comments is None,
    )
    if header := _header(head, rows, content):
        below = [row for row in rows if row.line > header.line]
        # R leaves the column of its row names out of the header.
        is_short = bool(below) and all(
            row.width == header.width + 1 and head.lines[row.line].startswith('"') for row in below
        )
        columns = head.columns(["", *header.cells] if is_short else header.cells, header.width)
        choice = _choose(replace(columns, partition={}))
        has_numbers = bool(below) and is_number_or_gap(below[0].cell(choice.positions["src"]))
        if options.comments is None and not has_numbers:
            dialect = replace(dialect, comments=Comments.SPACED)
        return replace(
            layout,
            description=f"{dialect} names with a header",
            start=head.start(header),
            dialect=dialect,
            choice=choice,
            most_cells=max(2, columns.width),
            has_header=True,
        )
    if spaced := next((r for r in rows if re.match(r"\d+ +\S", r.cell(0)) and r.width == 1), None):
        raise InputError(head.at(spaced.line, "put a tab or a comma between the id and the name"))
    widths = Counter(row.width for row in rows if row.width > 1)
    # More than two cells on only some lines are a name with a comma in it.
    most = next(iter(widths)) if len(widths) == 1 and len(rows) > 1 else 2
    return replace(layout, most_cells=most)


def _is_typical(row: Row) -> int:
    """The separator is the one that ends the id; the others may be inside names."""
    if row.width < 2 or re.search(r"[\t;|,]", row.cell(0)):
        return 0
    return 1 + is_number_or_gap(row.cell(0))


def _is_known_header(cells: Sequence[str]) -> bool:
    plain = {plain_name(cell) for cell in cells}
    return bool(plain & set(_ID.known) and (len(cells) == 1 or plain & set(_NAME.known)))


def _header(head: Head, rows: list[Row], content: Content) -> Row | None:
    header = known_header(rows, content)
    if header and len(header.cells) == 1 and (header != rows[0] or header.width > 1):
        header = None  # a user who happens to be called "user"
    if header:
        above = [row for row in rows if row.line < header.line]
        if any(is_number_or_gap(row.cell(0)) for row in above):
            return None
        below = [row for row in rows if row.line > header.line]
        if not (below and any(map(is_number_or_gap, below[0].cells))):
            require_titles(head, header, [row for row in above if len(row.cells) > 1], "a user")
        return header
    if len(rows) < 2 or rows[0].width != rows[1].width:
        return None
    first, *rest = rows
    are_numbers = all(is_number_or_gap(row.cell(0)) for row in rest)
    is_above_numbers = are_numbers and not re.match(r"-?\d", first.cell(0))
    is_worded = len(first.cells) > 1 and plain_name(first.cell(1)) in (*_NAME.known, *_ID.known)
    has_column_words = len(first.cells) > 1 and all(map(is_column_word, first.cells))
    has_default_names = default_stem(first.cells) is not None
    is_header = is_above_numbers or is_worded or has_column_words or has_default_names
    return first if is_header else None


def _choose(columns: Columns) -> Choice:
    """Where no name is known, the id is the first column after any index, and the name the next."""
    positions = columns.find([_ID, _NAME])
    free = [at for at, name in enumerate(columns.names) if not (is_index(name) and at == 0)]
    free = [at for at in free if at not in positions.values()]
    if "src" not in positions:
        # A lone column of handles is the id, and so is one before the only other column.
        is_first = not free or positions.get("name", len(columns.names)) < free[0]
        positions["src"] = positions.pop("name", 0) if is_first else free.pop(0)
    if "name" not in positions and free:
        positions["name"] = free[0]
    return columns.choose({name: positions[name] for name in ("src", "name") if name in positions})
