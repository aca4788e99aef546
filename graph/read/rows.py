"""Parse delimited rows of edges, and tell them from comments and joined files' headers."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import ways_out
from tweetgraph.graph.read.comments import check_comments
from tweetgraph.graph.read.ids import ENDS
from tweetgraph.graph.read.layout import EdgeLayout
from tweetgraph.graph.read.vocabulary import SOURCE_WORDS, TARGET_WORDS, USER_WORD
from tweetgraph.kernels.compiled import Vector, kernel, unpack_strings
from tweetgraph.sources.cells import Cells, mask, read_cells
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.columns import Choice
from tweetgraph.sources.dialect import Dialect
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.options import FORMULA


@dataclass(frozen=True, kw_only=True)
class DelimitedEdges(EdgeLayout):
    dialect: Dialect
    choice: Choice
    widths: tuple[int, int] | None
    """The fewest and the most cells that a row may have. None lets it have any number."""
    header: tuple[str, ...] = ()
    finds_headers: bool = True
    """A row of column names further down is a fault, not a follow."""
    doubts_comments: bool = False
    possible_header: tuple[str, str] | None = field(default=None, compare=False)
    """The ends of the first row, if only the whole input can tell that they are users."""
    possible_count: int | None = None
    """The first row ends in this, which may be the number of the rows below."""

    @property
    def can_share_a_chunk(self) -> bool:
        return super().can_share_a_chunk and self.possible_count is None

    @property
    def suits_similar_files(self) -> bool:
        return super().suits_similar_files and not self.possible_header

    def parse(self, chunk: Chunk) -> pa.Table:
        return self.edges(self.cells(chunk), self._tidy)

    def cells(self, chunk: Chunk) -> Cells:
        cells = read_cells(chunk, self.dialect, self.choice.positions, numeric=(*ENDS, "weight"))
        if self.doubts_comments:
            needed = 1 + max(self.choice.positions.get(end, 0) for end in ENDS)
            check_comments(cells, self.dialect, needed, self.widths, has_header=bool(self.header))
        if self.widths:
            self._check_widths(cells, *self.widths)
        return cells.with_constants(self.choice.constants)

    def _check_widths(self, cells: Cells, fewest: int, most: int) -> None:
        is_ragged = (cells.widths < fewest) | (cells.filled > most)
        if not is_ragged.any():
            return
        ends = ",".join(str(self.choice.positions.get(end, 0) + 1) for end in ENDS)
        answers = {f"an id holds the {str(self.dialect).partition('-')[0]}": "give it quotes"}
        if not self.header:
            answers["each line is a user and all whom they follow"] = "pass --format adjacency"
        if not self.header or self.dialect.separator == " ":
            answers["only the last cells come and go"] = f"pass --columns {ends}"
        advice = ways_out(answers) if (is_ragged & (cells.filled > 1)).any() else ""
        cells.reject(is_ragged, f"the line should have {most} cells", advice)

    def _tidy(self, cells: Cells) -> None:
        if b'"' in cells.chunk.data and len(cells.lines) < cells.chunk.line_count:
            _reject_swallowed_rows(cells, self.dialect.separator)
        if self.header or self.finds_headers:
            self._check_for_headers(cells)
        if self.header and self.dialect.separator == ",":
            remove_guards(cells, ENDS)

    def _check_for_headers(self, cells: Cells) -> None:
        names = [name for name in self.header if name]
        rows = _starting_like(cells, [*names, *SOURCE_WORDS, *TARGET_WORDS])
        if not len(rows):
            return
        src, dst = (pc.utf8_lower(cells.columns[end].take(rows)) for end in ENDS)

        def matching(one: str, other: str) -> Vector:
            return _matches(src, one) & _matches(dst, other)

        is_repeat = np.zeros(len(rows), bool)
        if self.header:
            is_repeat = matching(*(re.escape(self.choice.labels[end].lower()) for end in ENDS))
            cells.chunk.note(Kind.REPEATED_HEADER, cells.lines[rows[is_repeat]], _HEADER_OR_FOLLOW)
        is_dropped = is_repeat
        if self.finds_headers:
            own = "|".join(re.escape(name.lower()) for name in names)
            is_alike = matching(_SOURCE, _TARGET) & ~is_repeat
            is_unlike = (matching(_TARGET, _SOURCE) | matching(own, own)) & ~is_repeat & ~is_alike
            as_follow = {"it is a follow": f"pass {'--header' if self.header else '--no-header'}"}
            cells.chunk.note(
                Kind.BAD,
                cells.lines[rows[is_alike]],
                "this looks like a header among the follows",
                ways_out({"it is a header": "pass --skip-bad-lines", **as_follow}),
            )
            cells.chunk.note(
                Kind.FATAL,
                cells.lines[rows[is_unlike]],
                "this looks like a header that puts the columns in another order",
                ways_out({"files were joined here": "give them as separate inputs", **as_follow}),
            )
            is_dropped = is_repeat | is_alike | is_unlike
        cells.drop(np.isin(np.arange(len(cells.lines)), rows[is_dropped]))


_HEADER_OR_FOLLOW = "this could be the header again or a follow, as one of its names is a user too"
_SOURCE, _TARGET = (
    rf"({'|'.join(words)})([\W_]*{USER_WORD})*" for words in (SOURCE_WORDS, TARGET_WORDS)
)


def _matches(column: pa.ChunkedArray, pattern: str) -> Vector:
    return mask(pc.match_substring_regex(column, f"^({pattern})$")) & (pattern != "")


def _starting_like(cells: Cells, words: list[str]) -> Vector:
    """The rows in which both ids start as one of the words does: a quick first sieve."""
    openings = np.zeros((256, 256), bool)
    for word in words:
        first, second = (word.encode() + b"\0")[:2]
        openings[first | 32, second | 32] = True
    src, dst = (_opens_with(*unpack_strings(cells.columns[end]), openings) for end in ENDS)
    return np.flatnonzero(src & dst)


@kernel
def _opens_with(data: Vector, offsets: Vector, openings: Vector) -> Vector:
    found = np.zeros(len(offsets) - 1, np.bool_)
    for index in range(len(found)):
        start, length = offsets[index], offsets[index + 1] - offsets[index]
        if length:  # the bit 32 is an ASCII letter's case
            found[index] = openings[data[start] | 32, (data[start + 1] if length > 1 else 0) | 32]
    return found


def _reject_swallowed_rows(cells: Cells, separator: str) -> None:
    """Two stray quotes make one valid cell of all the rows between them."""
    mark = "[ \t]" if separator == " " else f"\\x{ord(separator):02x}"
    rest_of_row = f"{mark}[^\n]+\n"
    # Commas and line breaks do meet in quoted names, so there it takes a whole row more.
    pattern = rest_of_row if separator in " \t" else f"{rest_of_row}[^\n]+{rest_of_row}"
    cells.reject(
        np.any([mask(pc.match_substring_regex(cells.columns[e], pattern)) for e in ENDS], axis=0),
        "a quote opens here, and takes in lines that look like rows",
        'Remove it, or put the id in quotes and write its own as "".',
        Kind.FATAL,
    )


def remove_guards(cells: Cells, fields: tuple[str, ...]) -> None:
    """Take off the apostrophe that our own .csv puts before what looks like a formula."""
    if b"'" in cells.chunk.data:
        for name in fields:
            is_guarded = pc.starts_with(cells.columns[name], "'")
            if pc.any(is_guarded).as_py():
                bare = pc.replace_substring_regex(cells.columns[name], f"^'({FORMULA})", r"\1")
                cells.columns[name] = bare
