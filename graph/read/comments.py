"""Lines that start with # or % and could be rows, which are never dropped unasked."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from tweetgraph.errors import ways_out
from tweetgraph.graph.read.ids import SHEET_ERROR
from tweetgraph.kernels.compiled import unpack_strings
from tweetgraph.sources.cells import Cells, mask
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.dialect import Comments, Dialect
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.framing import frame

_QUESTION = "this could be a comment, or a row whose id starts with that mark"
_ANSWERS = ways_out(
    {"such lines are comments": "pass --comments", "they are rows": "pass --no-comments"}
)


def check_comments(
    cells: Cells,
    dialect: Dialect,
    needed: int,
    widths: tuple[int, int] | None = None,
    *,
    has_header: bool = False,
) -> None:
    """Note the comments that have `needed` cells and the width of a row."""
    chunk, numbers = cells.chunk, cells.comment_lines
    if not len(numbers):
        return
    lines = chunk.lines.take(numbers)
    is_error = mask(pc.match_substring_regex(lines, rf"^[ \t]*{SHEET_ERROR}"))
    chunk.note(Kind.BAD, numbers[is_error], "an id is missing")
    chunk.left_out["comment_lines"] -= int(is_error.sum())

    # Below a header of text ids only `# note` was left out, and then that is what is in doubt.
    surely = Comments.SPACED if dialect.comments == Comments.ALL else Comments.NONE
    data, offsets = unpack_strings(pc.replace_substring(lines.filter(~is_error), '"', "'"))
    text = data[offsets[0] : offsets[-1]].tobytes()
    as_rows = frame(Chunk(text), replace(dialect, comments=surely))
    fewest, most = widths or (needed, np.inf)
    fits = (as_rows.widths >= fewest) & (as_rows.filled >= needed) & (as_rows.filled <= most)
    kind = Kind.FATAL if has_header else Kind.DOUBTFUL_COMMENT
    chunk.note(kind, numbers[~is_error][as_rows.lines[fits]], _QUESTION, _ANSWERS)
