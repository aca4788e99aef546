"""An adjacency list: `user friend friend ...`. A user alone on a line follows nobody."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import Doubt, InputError
from tweetgraph.graph.read.comments import check_comments
from tweetgraph.graph.read.directions import count_directions
from tweetgraph.graph.read.header import edge_dialect, find_header
from tweetgraph.graph.read.ids import check_ids
from tweetgraph.graph.read.layout import EdgeFormat, EdgeLayout
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.sources.cells import Cells, mask
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.detect import Format
from tweetgraph.sources.dialect import Comments, Dialect
from tweetgraph.sources.head import Head
from tweetgraph.sources.options import SEPARATORS

_WIDEST_EDGE = 4  # two ids, a weight and a time
_NETWORKX_BANNER = re.compile(r"#.*\n# GMT .*\n#.*\n")


def recognises(head: Head, options: EdgeOptions) -> bool | Doubt:
    """Never surely: an edge list with more columns looks the same."""
    if options.columns:
        return False
    dialect = edge_dialect(head, options)
    rows = head.rows(dialect)
    lengths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    is_ragged = len(lengths) > 2 and max(lengths.values()) < 0.8 * len(rows)
    is_wide = min(lengths, default=0) > _WIDEST_EDGE and all(
        cell.isdecimal() for row in rows for cell in row.cells
    )
    is_named = head.file.suffix in (".adj", ".adjlist") or _NETWORKX_BANNER.match(head.opening)
    if not rows or not (is_ragged or is_wide or is_named) or find_header(head, dialect, options):
        return False
    answers = {
        "each line is a user and all whom they follow": "pass --format adjacency",
        "only the first two cells are users": "pass --columns 1,2",
    }
    if dialect.separator == " " and not all(c.isdecimal() for row in rows for c in row.cells):
        answers["ids have spaces in them"] = "put them in quotes, or split the cells by tabs"
    longest = max(rows, key=lambda row: len(row.cells))
    return head.doubt(longest.line, "this looks like an adjacency list", answers)


@dataclass(frozen=True, kw_only=True)
class Adjacency(EdgeLayout):
    dialect: Dialect
    has_colons: bool
    """As in `user: friend friend`."""
    doubts_comments: bool

    def parse(self, chunk: Chunk) -> pa.Table:
        # Rows of any length are no table, so Arrow splits them into lists instead.
        chunk.drop_inner_boms()
        lines = pc.utf8_trim_whitespace(chunk.lines)
        is_comment = mask(pc.match_substring_regex(lines, r'^[#%]|^"[#%]+ '))
        is_comment = is_comment & (self.dialect.comments != Comments.NONE)
        chunk.left_out["comment_lines"] += int(is_comment.sum())
        numbers = np.flatnonzero(~is_comment)
        tokens = self._split(lines.take(numbers), is_quoted=b'"' in chunk.data)
        owners = numbers[pc.list_parent_indices(tokens).to_numpy()]
        cells = Cells(chunk, {"src": pa.chunked_array([tokens.flatten()])}, owners)
        cells.comment_lines = np.flatnonzero(is_comment)
        if self.doubts_comments:
            check_comments(cells, self.dialect, 1)
        cells.drop(mask(pc.equal(cells.columns["src"], "")))
        check_ids(cells, ["src"])
        ids = cells.columns["src"].combine_chunks()
        is_user = np.diff(cells.lines, prepend=-1) != 0
        users = np.maximum.accumulate(np.where(is_user, np.arange(len(ids)), 0))
        table = pa.table({"src": ids.take(users), "dst": pc.if_else(is_user, None, ids)})
        chunk.counts.update(count_directions(table))
        return table

    def _split(self, lines: pa.Array, *, is_quoted: bool) -> pa.Array:
        separator = self.dialect.separator
        if self.has_colons:
            lines = pc.replace_substring_regex(lines, r"^([^:]*):", rf"\1{separator}")
        if separator == " " and not is_quoted:
            return pc.ascii_split_whitespace(lines)
        mark = r"[ \t]" if separator == " " else f"\\x{ord(separator):02x}"
        cell = rf'[ ]*(?:"((?:[^"]|"")*)"[ ]*|(.*?))(?:{mark}|$)'
        lines = pc.replace_substring_regex(lines, cell, "\\1\\2\n")
        return pc.split_pattern(pc.replace_substring(lines, '""', '"'), "\n")


def layout(head: Head, options: EdgeOptions) -> EdgeLayout:
    name = head.file.name
    if options.weighted or options.columns:
        raise InputError(f"{name} is an adjacency list, which has no weights or columns.")
    lines = [line for line in head.lines if line.strip() and line.lstrip('" ')[:1] not in "#%"]
    bare = re.sub(r'"[^"]*"', "", "\n".join(lines))
    if re.search(r"\d\t", bare) and re.search(r"\d, ?\d", bare):
        raise InputError(f"{name} splits its ids by both tabs and commas. Use one.")
    if lines and 2 * sum(line.rstrip(", ").endswith(("]", "}")) for line in lines) >= len(lines):
        raise InputError(f"{name} holds printed lists or dicts. Write the ids without brackets.")
    found = [separator for separator in SEPARATORS if separator in bare]
    # Tabs keep the spaces in text ids, but among numbers any white space splits.
    separator = " " if not found or not re.search(r"[^\d\s:-]", bare) else found[0]
    dialect = Dialect(head.separator or separator, options.comment_lines)
    rows = head.rows(dialect)
    return Adjacency(
        description=f"a {dialect} adjacency list",
        start=head.start(rows[0] if options.header and rows else None),
        dialect=dialect,
        has_colons=bool(lines) and all(re.match(r"\d+ ?:|[^\s:]+:(\s|$)", line) for line in lines),
        doubts_comments=options.comments is None and not _NETWORKX_BANNER.match(head.opening),
        bytes_per_row=8,
    )


FORMAT: EdgeFormat = Format("adjacency", recognises, layout)
