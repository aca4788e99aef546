"""Find the header of a delimited edge list, or ask where the first row could be one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from tweetgraph.errors import Doubt
from tweetgraph.graph.read.ends import first_data_column, is_edge_header
from tweetgraph.graph.read.ids import is_number_or_gap
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.graph.read.vocabulary import WEIGHT_NAMES, default_stem, is_column_word, is_no_user
from tweetgraph.graph.read.weights import is_number
from tweetgraph.sources.cells import Row
from tweetgraph.sources.columns import plain_name
from tweetgraph.sources.delimited import (
    MAX_TITLES,
    Content,
    detect_dialect,
    known_header,
    require_titles,
    usual_width,
)
from tweetgraph.sources.dialect import Dialect
from tweetgraph.sources.head import Head
from tweetgraph.sources.options import SEPARATORS

HEADER_OR_NOT = {"it is a header": "pass --header", "it is a follow": "pass --no-header"}
_MAX_DOUBTFUL_TITLES = 3


@dataclass(frozen=True)
class Header:
    row: Row
    """Whose last line the data starts below."""
    names: Sequence[str]
    is_comment: bool = False


def edge_content(head: Head, options: EdgeOptions) -> Content:
    folders = [name for name, _ in head.file.partition]
    folders = [] if folders and is_edge_header(folders, options) else folders

    def is_typical(row: Row) -> int:
        if has_number_ids(row, options):
            return 2
        # "Ann Lee 5,Bo" has no weight, and "ann bo 1,5" no comma between cells.
        return bool(is_number(row.cell(2)) and not re.search("[,;|]\\S", " ".join(row.cells[:2])))

    def is_header(cells: Sequence[str]) -> bool:
        return options.header is not False and is_edge_header([*cells, *folders], options)

    return Content(is_header, is_typical, "".join(SEPARATORS), options.comment_lines)


def edge_dialect(head: Head, options: EdgeOptions) -> Dialect:
    return detect_dialect(head, edge_content(head, options))


def has_number_ids(row: Row, options: EdgeOptions) -> bool:
    stated = [int(p) - 1 for p in options.stated_columns[:2] if p.isdecimal() and len(p) < 10]
    return all(is_number_or_gap(row.cell(at)) for at in stated or (0, 1))


def find_header(head: Head, dialect: Dialect, options: EdgeOptions) -> Header | None:
    if options.header is False:
        return None
    rows = head.rows(dialect)
    header = _known(head, dialect, rows, options) or _unknown(head, dialect, rows, options)
    if not header:
        return _commented(head, dialect, rows, options)
    below = [row for row in rows if row.line > header.line]
    names = [*header.cells, *[""] * (header.width - len(header.cells))]
    if _has_row_names(head, header, below):
        names.insert(0, "")
    # Markdown and psql draw a line below the header.
    line_below = head.lines[below[0].line] if below else ""
    is_ruled = "---" in line_below and not line_below.strip("-+|: ")
    return Header(below[0] if is_ruled else header, names)


def _known(head: Head, dialect: Dialect, rows: list[Row], options: EdgeOptions) -> Row | None:
    header = known_header(rows, edge_content(head, options), by_spaces=dialect.separator == " ")
    if not header:
        return None
    below = [row for row in rows if row.line > header.line]
    are_numbers = bool(below) and all(has_number_ids(row, options) for row in below[:5])

    def could_be_follow(row: Row) -> bool:
        fits = row.width == header.width or (dialect.separator != " " and row.width < header.width)
        has_ends = row.cell(0) and row.cell(1) and not row.cell(0).endswith(":")
        return has_number_ids(row, options) or bool(fits and has_ends and not are_numbers)

    above = [row for row in rows if row.line < header.line and could_be_follow(row)]
    is_among_follows = len(above) > _MAX_DOUBTFUL_TITLES or any(
        has_number_ids(row, options) for row in above
    )
    if is_among_follows or (above and options.header):
        return None
    require_titles(head, header, above, "a follow")
    ends = {cell for row in below if set(row.cells) != set(header.cells) for cell in row.cells[:2]}
    if not options.header and not options.columns and ends & set(header.cells[:2]) - {""}:
        raise _header_or_follow(head, header)
    return header


def _unknown(head: Head, dialect: Dialect, rows: list[Row], options: EdgeOptions) -> Row | None:
    rows = _without_titles(dialect, rows, options)
    if not rows or options.header:
        return rows[0] if rows and not _commented(head, dialect, rows, options) else None
    first, *rest = rows
    is_short = _has_row_names(head, first, rest)
    if not rest or not (is_short or first.width == usual_width(rest)):
        return None
    start = first_data_column(first.cells)
    names = first.cells[start:]
    ids = [row.cell(at + start + is_short) for row in rest for at in (0, 1)]
    if (stem := default_stem(names)) is not None:
        return first if start or is_short or _is_default(head, first, stem, ids, dialect) else None
    if any(is_number(name) or is_number_or_gap(name) for name in names):
        return None
    if start or is_short:
        return first
    return first if _stands_apart(head, first, rest, options) else None


def _stands_apart(head: Head, first: Row, rest: list[Row], options: EdgeOptions) -> bool:
    """Whether a first row of text is so unlike the rest as to be a header. Asks if it may be."""
    names, rest = first.cells, [row for row in rest if row.cells != first.cells]
    ids = {cell for row in rest for cell in row.cells[:2]}
    if not rest or ids & set(names[:2]):
        return False
    number_rows = fmean(has_number_ids(row, options) for row in rest)
    above_numbers = [
        name for at, name in enumerate(names[2:], 2) if all(is_number(r.cell(at)) for r in rest)
    ]
    if number_rows > 0.9 or any(plain_name(name) in WEIGHT_NAMES for name in above_numbers):
        return True
    worded = [name for name in names if is_column_word(name) or (name and is_no_user(name))]
    is_worded = worded[:2] == names[:2] or sum(map(is_column_word, names)) > 1
    # `user1,user2` above `user2,user3` is a follow.
    sounds_like_one = is_worded and not set(map(_stem, worded)) & set(map(_stem, ids))
    is_above_numbers = any(all(is_number_or_gap(r.cell(at)) for r in rest) for at in (0, 1))
    if sounds_like_one or above_numbers or is_above_numbers or number_rows > 0.5:
        raise _header_or_follow(head, first)
    return False


def _stem(name: str) -> str:
    return plain_name(name).rstrip("0123456789")


def _is_default(head: Head, first: Row, stem: str, ids: list[str], dialect: Dialect) -> bool:
    """Whether `V1,V2` or pandas' `0,1` is a header. Such names could be users too."""
    alike = [cell for cell in ids if re.fullmatch(rf"{stem}\d+", cell)]
    if not alike:
        return True
    if stem or dialect.separator == " " or set(first.cells[:2]) & set(ids):
        return False
    raise _header_or_follow(head, first)


def _without_titles(dialect: Dialect, rows: list[Row], options: EdgeOptions) -> list[Row]:
    """From the first row that could be a header."""
    start = next((at for at, row in enumerate(rows[: MAX_TITLES + 1]) if len(row.cells) > 1), 0)
    if dialect.separator == " ":  # there a title has several cells too, so it takes numbers to tell
        first_edge = next((at for at, r in enumerate(rows) if has_number_ids(r, options)), 0)
        is_above_edges = start < first_edge <= MAX_TITLES + 1
        if is_above_edges and all(
            row.width != rows[first_edge].width for row in rows[: first_edge - 1]
        ):
            start = first_edge - 1
    return rows[start:]


def _has_row_names(head: Head, header: Row, below: list[Row]) -> bool:
    """R's write.table names its rows, and leaves their column out of the header."""
    if not below or any(row.width != header.width + 1 for row in below):
        return False
    names = [row.cell(0) for row in below]
    is_quoted = all(head.lines[row.line].startswith('"') for row in [header, *below])
    is_counted = names in ([str(start + at) for at in range(len(below))] for start in (0, 1))
    has_text_ids = not any(is_number(row.cell(1)) or is_number(row.cell(2)) for row in below)
    return len(set(names)) == len(names) and (is_quoted or (is_counted and has_text_ids))


def _commented(
    head: Head, dialect: Dialect, rows: list[Row], options: EdgeOptions
) -> Header | None:
    """Such as `# source, target, weight`, among the comments above the first row."""
    above = head.lines[: rows[0].line] if rows else head.lines[:1]
    for number, line in reversed(list(enumerate(above))[-MAX_TITLES:]):
        if line.lstrip().startswith(("#", "%")):
            text = line.strip().lstrip("#%")
            cells = text.split(dialect.separator) if dialect.separator in text.strip() else []
            names = [name.strip() for name in cells if dialect.separator != " "] or text.split()
            if is_edge_header(names, options) and (not rows or len(names) == usual_width(rows)):
                return Header(Row(number, [], 0), names, is_comment=True)
    return None


def _header_or_follow(head: Head, row: Row) -> Doubt:
    return head.doubt(row.line, "this could be a header or a follow", HEADER_OR_NOT)
