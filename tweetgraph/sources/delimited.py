"""Detect the separator and the header of delimited text, be it edges, names or posts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tweetgraph.sources.cells import Row
from tweetgraph.sources.dialect import Comments, Dialect
from tweetgraph.sources.head import Head
from tweetgraph.sources.options import SEPARATORS

MAX_TITLES = 20
_NOT_SPACES = "".join(SEPARATORS).replace(" ", "")


@dataclass(frozen=True)
class Content:
    """What a kind of table is known by."""

    is_header: Callable[[Sequence[str]], bool]
    is_typical: Callable[[Row], int] = lambda _: 0
    """How surely a row was split in the right places, from 0 up."""
    separators: str = _NOT_SPACES
    comments: Comments = Comments.NONE


class _Fit(NamedTuple):
    """The evidence for a separator, the weightiest first. It goes by the majority of rows, so
    that one bad line cannot change how the others are read."""

    header_height: int
    typical: int
    steadiness: float
    """The share of the rows that have the commonest width above 1."""


def detect_dialect(head: Head, content: Content) -> Dialect:
    if head.dialect is None:
        head.dialect = _with_bare_na(head, _best_dialect(head, content))
    return head.dialect


def _best_dialect(head: Head, content: Content) -> Dialect:
    if head.separator:
        return Dialect(head.separator, content.comments)
    present = head.data + (b" " if b"\t" in head.data else b"")
    marks = [mark for mark in content.separators if mark.encode() in present]
    if len(marks) < 2:
        return _with_one_column(head, content, marks[0] if marks else content.separators[-1])
    fits = {mark: _fit(head, content, mark) for mark in marks}
    best = max(marks, key=lambda mark: fits[mark])
    rivals = [mark for mark in marks if mark != best and _is_rival(head, best, mark, fits)]
    if rivals == [","] and best == " " and head.file.suffix == ".csv":
        best = ","
    elif rivals == ["\t"] and head.file.suffix == ".tsv":
        best = "\t"
    elif rivals:
        names = [SEPARATORS[mark] for mark in (best, *rivals)]
        raise head.doubt(
            _sample(head, content, best)[0].line,
            f"the cells could be split at {' or at '.join(f'{name}s' for name in names)}",
            {f"{name}s split them": f"pass --separator {name}" for name in names},
        )
    return _with_one_column(head, content, best)


def _with_one_column(head: Head, content: Content, separator: str) -> Dialect:
    """Below a header of one cell, a comma or a semicolon is part of a value."""
    header = known_header(head.rows(Dialect(separator, content.comments)), content)
    return Dialect("\t" if header and header.width == 1 else separator, content.comments)


def _sample(head: Head, content: Content, separator: str) -> list[Row]:
    """Where every line starts with a mark, those like `#tea,#cake` are the evidence."""
    rows = head.records(Dialect(separator, content.comments))
    return rows or head.records(Dialect(separator, min(content.comments, Comments.SPACED)))


def _fit(head: Head, content: Content, separator: str) -> _Fit:
    rows = _sample(head, content, separator)
    header = known_header(rows, content, by_spaces=separator == " ")
    if not rows:
        return _Fit(0, 0, 0)
    scores = sorted(map(content.is_typical, rows[1:] or rows))  # the first may be a header
    widths = Counter(row.width for row in rows if row.width > 1)
    typical = scores[(len(scores) - 1) // 2]
    # Any text has spaces, so they count only where they give a pair or a typical row.
    steady = widths[2] if separator == " " and not typical else max(widths.values(), default=0)
    height = len(head.lines) - header.line if header else 0
    return _Fit(height, typical, steady / len(rows))


def _is_rival(head: Head, best: str, other: str, fits: dict[str, _Fit]) -> bool:
    """Whether `other` splits the rows about as well."""
    won, lost = fits[best], fits[other]
    # A tab is seldom part of a value, so it yields only to the surest evidence.
    margin = 1 if other == "\t" and best != " " and not lost.typical else 0
    if won.header_height or won.typical > lost.typical + margin or lost.steadiness < 0.5:
        return False
    if best == " ":
        return other != "\t"
    if won.steadiness > lost.steadiness:
        return False
    suffix = head.file.suffix
    if other == " ":
        return best != "\t" and suffix != ".csv" and head.data.count(b" ") > head.data.count(b", ")
    is_prose = head.data.count(other.encode()) == head.data.count(f"{other} ".encode())
    return not is_prose and (best != "\t" or suffix == ".csv")


def known_header(rows: list[Row], content: Content, *, by_spaces: bool = False) -> Row | None:
    """The first row near the top that has the names of this kind of table."""
    for index, row in enumerate(rows[: MAX_TITLES + 1]):
        below = rows[index + 1 :]
        # "Follows from March to May" is a title. R's header is one cell short.
        is_title = by_spaces and below and all(r.width - row.width not in (0, 1) for r in below)
        if content.is_header(row.cells) and not is_title:
            return row
    return None


def require_titles(head: Head, header: Row, above: Sequence[Row], what: str) -> None:
    """`above` are the rows above the header that could be data. None may be dropped as a title."""
    if above:
        raise head.doubt(
            header.line,
            f"this looks like a header, but line {above[0].line + 1} above it could be {what}",
            {
                "the lines above it are titles": f"pass --skip-lines {header.line}",
                f"it is {what} too": "pass --no-header",
                "it is a header below some of its rows": "move it to the top",
            },
        )


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(row.width for row in rows if row.width > 1) or Counter([1])
    return widths.most_common(1)[0][0]


def _with_bare_na(head: Head, dialect: Dialect) -> Dialect:
    """R quotes all text, which shows in quotes that nothing calls for, and leaves NA bare."""
    if b'"' not in head.data:
        return dialect
    texts = [
        (cell, f'"{cell}"' in head.lines[row.line])
        for row in head.rows(dialect)
        for cell in row.cells
        if cell.isidentifier() and cell not in ("NA", "TRUE", "FALSE", "NaN", "Inf")
    ]
    return replace(dialect, has_bare_na=bool(texts) and all(is_quoted for _, is_quoted in texts))
