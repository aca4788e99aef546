"""Settle a names file's layout: an id on each line and, if it has one, a name."""

import re
from collections import Counter

from tweetgraph.errors import InputError
from tweetgraph.files.cells import Dialect
from tweetgraph.files.head import Head, Header, plain_name
from tweetgraph.files.layout import Start
from tweetgraph.graph.read.formats import require_id_type
from tweetgraph.graph.read.layouts import Names

_ID_NAMES = ("id", "userid", "idstr", "nodeid", "vertexid", "node", "vertex", "user")
_NAME_NAMES = ("name", "label", "screenname", "username", "handle", "displayname", "fullname")


def _find(names: list[str], known: tuple[str, ...]) -> int | None:
    plain = [plain_name(name) for name in names]
    return next((plain.index(name) for name in known if name in plain), None)


def _is_known_header(cells: list[str]) -> bool:
    has_name = len(cells) == 1 or _find(cells, _NAME_NAMES) is not None
    return has_name and _find(cells, _ID_NAMES) is not None


def _columns(names: list[str]) -> tuple[int, int]:
    id_at, name_at = _find(names, _ID_NAMES) or 0, _find(names, _NAME_NAMES)
    return id_at, int(id_at == 0) if name_at in (None, id_at) else name_at or 0


def names_layout(head: Head) -> Names:
    if head.parquet:
        schema = head.parquet_schema
        columns = [schema.names[at] for at in _columns(schema.names) if at < len(schema)]
        require_id_type(head, schema.field(columns[0]))
        return Names(description="Parquet", dialect=Dialect("\t"), parquet_columns=tuple(columns))

    separators = head.separators("\t;|,") or ["\t"]
    dialect = max((Dialect(s, has_comments=True) for s in separators), key=lambda d: _fit(head, d))
    rows = head.rows(dialect)
    header = head.find_header(_is_known_header, [dialect.separator], comments=True)
    if header and len(header.row.cells) == 1 and (header.row != rows[0] or header.row.width > 1):
        header = None  # a user who happens to be called "user"
    has_integers = [bool(re.fullmatch(r"-?\d+", row.cells[0])) for row in rows]
    is_above_integers = len(rows) > 1 and all(has_integers[1:]) and rows[0].width == rows[1].width
    if not header and is_above_integers and not re.match(r"-?\d", rows[0].cells[0]):
        header = Header(Dialect(dialect.separator), rows[0])
    if header and not any(
        is_id for is_id, row in zip(has_integers, rows, strict=True) if row.line < header.row.line
    ):
        id_at, name_at = _columns(header.row.cells)
        return Names(
            description=f"{header.dialect} names with a header",
            start=head.start_after(header.row),
            dialect=header.dialect,
            id_column=id_at,
            name_column=name_at,
            most_cells=max(2, header.row.width),
            header=(header.row.cells[id_at],),
        )

    if spaced := next((r for r in rows if re.match(r"\d+ +\S", r.cells[0]) and r.width == 1), None):
        raise InputError(
            f"{head.file.name}, line {spaced.line + 1}: put a tab or a comma between the id and "
            f"the name.\n    {head.lines[spaced.line][:200]}"
        )
    widths = Counter(row.width for row in rows if row.width > 1)
    # More than two cells on only some lines are a name with a comma in it.
    most = next(iter(widths)) if len(widths) == 1 and len(rows) > 1 else 2
    return Names(description=f"{dialect} names", start=Start(), dialect=dialect, most_cells=most)


def _fit(head: Head, dialect: Dialect) -> tuple[int, bool]:
    """The separator is the one that ends the id; the others may be inside names."""
    ids = [row.cells[0] for row in head.rows(dialect) if row.width > 1]
    return sum(bool(re.fullmatch(r"[^\t;|,]+", id_)) for id_ in ids), dialect.separator == "\t"
