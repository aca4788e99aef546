"""Settle a delimited edge list's separator, header and columns from its head."""

import re
from collections import Counter
from dataclasses import replace
from statistics import fmean

from tweetgraph.errors import InputError
from tweetgraph.files.cells import Dialect
from tweetgraph.files.head import Head, Header, Row, plain_name
from tweetgraph.files.layout import Start
from tweetgraph.graph.read.headers import choose_columns, is_known_header
from tweetgraph.graph.read.layouts import DelimitedEdges
from tweetgraph.graph.read.weights import doubtful_marks

_INTEGER = re.compile(r"-?\d+")
_NUMBER = re.compile(r"[+-]?[\d.,]*\d([eE][+-]?\d+)?")
_COLUMN_WORDS = re.compile(
    r"(id|user|node|vertex|account|person|friend|name|screen|handle|author|sender|receiver|"
    r"recipient|mention(ed)?|retweet(er|ed)|follow(s|er|ee|ed|ing)s?|source|target|src|dst|from|"
    r"to|ego|alter|left|right|start|end|first|second|col(umn)?)+[12ab]?"
)


def delimited_layout(
    head: Head, wanted: list[str], *, weighted: bool, has_header: bool | None
) -> DelimitedEdges:
    header = _known_header(head, wanted) if has_header is not False else None
    dialect = header.dialect if header else _dialect(head)
    rows = head.rows(replace(dialect, has_comments=True))
    is_unknown_header = has_header is None and _is_unknown_header(head, rows, wanted, header)
    if not header and rows and (has_header or is_unknown_header):
        header = Header(replace(dialect, has_comments=False), rows[0])

    if header:
        dialect, names, start = header.dialect, header.row.cells, head.start_after(header.row)
        rows = [row for row in head.rows(dialect) if row.line > header.row.line]
        widths = (0, header.row.width)
    else:
        names, start = None, Start()
        widths = _usual_widths(head, rows, wanted) if rows else (2, 3)
    width = max([widths[1], *(row.width for row in rows if wanted)])
    columns = choose_columns(head.file.name, names, width, wanted, weighted=weighted)

    at = columns.weight
    weights = [row.cells[at] for row in rows if at is not None and at < len(row.cells)]
    used = (columns.src, columns.dst, *([] if at is None else [at]))
    labels = [names[p] if names and p < len(names) else f"column {p + 1}" for p in used]
    titles = f" on line {header.row.line + 1}" if header and header.row.line else ""
    return DelimitedEdges(
        description=f"{dialect} edges, {f'header{titles}' if header else 'no header'}, "
        f"{labels[0]} follows {labels[1]}{f', weight in {labels[2]}' if weighted else ''}",
        start=start,
        dialect=dialect,
        columns=columns,
        widths=None if wanted and not header else widths,
        weighted=weighted,
        header=tuple(labels[:2]) if header else None if has_header is False else (),
        doubtful_marks=doubtful_marks(weights, dialect.separator),
        bytes_per_row=head.bytes_per_line,
        seems_text=not any(_has_integer_ids(row, [str(p + 1) for p in used]) for row in rows),
    )


def _has_integer_ids(row: Row, wanted: list[str] | None = None) -> bool:
    positions = [int(part) - 1 for part in (wanted or [])[:2] if part.isdecimal()] or [0, 1]
    return all(at < len(row.cells) and _INTEGER.fullmatch(row.cells[at]) for at in positions)


def _known_header(head: Head, wanted: list[str]) -> Header | None:
    def is_header(cells: list[str]) -> bool:
        return is_known_header(cells, wanted)

    candidates = (head.find_header(is_header, [s], comments=True) for s in head.separators())
    for header in sorted(filter(None, candidates), key=lambda header: header.row.line):
        rows = head.rows(replace(header.dialect, has_comments=True))
        above = [row for row in rows if row.line < header.row.line]
        below = [row for row in rows if row.line > header.row.line]
        alike = [row for row in above if len(row.cells) == len(header.row.cells)]
        # "Follows from March to May" is a title, and rows above a repeated header are edges.
        is_spaced = header.dialect.separator == " "
        if below and is_header(below[0].cells) and below[0].cells != header.row.cells:
            header = Header(header.dialect, below[0])
        elif below and is_spaced and all(row.width != header.row.width for row in below):
            continue
        if len(alike) <= 3 and not any(map(_has_integer_ids, above)):
            return header
    return None


def _dialect(head: Head) -> Dialect:
    def share(values: list[bool]) -> float:
        return fmean(values) if values else 0

    def evidence(separator: str) -> tuple[bool, bool, bool]:
        """By majority, so that one bad line cannot change how the others are read."""
        rows = head.rows(Dialect(separator, has_comments=True))
        rows = rows[1:] if len(rows) > 1 and not _has_integer_ids(rows[0]) else rows
        has_weight = [len(r.cells) > 2 and bool(_NUMBER.fullmatch(r.cells[2])) for r in rows]
        # "Ann Lee 5,Bo" has no weight, and "ann bo 1,5" no comma between cells.
        has_whole_ids = separator != " " or not any(
            re.search("[,;|]", "".join(row.cells[:2])) for row in rows
        )
        return (
            share([_has_integer_ids(row) for row in rows]) > 0.5,
            has_whole_ids and share(has_weight) > 0.5 and not _splits_at_tabs(head, separator),
            share([row.width > 1 for row in head.rows(Dialect(separator, True))]) >= 0.5,
        )

    separator = max(head.separators() or [" "], key=evidence)
    if separator != "\t":
        return Dialect(separator, has_comments=True)
    rows = head.rows(Dialect(separator, has_comments=True))
    has_spaced_ids = any(" " in cell for row in rows if row.width > 1 for cell in row.cells)
    is_mixed = any(row.width == 1 and " " in row.cells[0] for row in rows[1:])
    return Dialect(separator, True, not has_spaced_ids and (is_mixed or evidence("\t")[0]))


def _splits_at_tabs(head: Head, separator: str) -> bool:
    """In "Ann Lee<TAB>5" the space is part of an id."""
    rows = head.rows(Dialect("\t", has_comments=True)) if separator == " " else []
    return bool(rows) and all(len(row.cells) > 1 and all(row.cells) for row in rows)


def _is_unknown_header(
    head: Head, rows: list[Row], wanted: list[str], known: Header | None
) -> bool:
    if known or len(rows) < 2 or len(rows[0].cells) < 2:
        return False
    first, rest = rows[0], rows[1:]
    is_text = not any(_NUMBER.fullmatch(cell) for cell in first.cells)
    fits = first.width == Counter(row.width for row in rest).most_common(1)[0][0]
    # pandas writes its row numbers under an empty name, and 0 and 1 for unnamed columns.
    if first.cells[:3] == ["", "0", "1"] and fits:
        return True
    if not (is_text and fits):
        return False
    if fmean(_has_integer_ids(row, wanted) for row in rest) > 0.5:
        return True
    ids = {plain_name(cell).rstrip("0123456789") for row in rest for cell in row.cells[:2]}
    names = [plain_name(cell) for cell in first.cells[:2]]
    sounds_like_one = all(_COLUMN_WORDS.fullmatch(n) and n.rstrip("12") not in ids for n in names)
    has_numbers_below = first.width > 2 and all(
        len(row.cells) > 2 and _NUMBER.fullmatch(row.cells[2]) for row in rest
    )
    if sounds_like_one or has_numbers_below:
        raise InputError(
            f"{head.file.name}, line {first.line + 1} could be a header or a follow. "
            f"Pass --header or --no-header.\n    {head.lines[first.line][:200]}"
        )
    return False


def _usual_widths(head: Head, rows: list[Row], wanted: list[str]) -> tuple[int, int]:
    filled = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    if not wanted and len(filled) > 2 and max(filled.values()) < 0.8 * len(rows):
        raise InputError(
            f"{head.file.name} has lines of many lengths, like an adjacency list. If each is a "
            "user and all whom they follow, pass --format adjacency; if not, pass --columns 1,2."
        )
    fewest = filled.most_common(1)[0][0] if filled else 2
    return fewest, max(fewest, Counter(row.width for row in rows).most_common(1)[0][0])
