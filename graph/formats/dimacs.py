"""DIMACS: `p sp USERS ARCS` above lines `a SRC DST WEIGHT`, or `p edge ...` above `e ONE OTHER`."""

import re
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import InputError
from tweetgraph.graph.read.ends import choose_edge_columns
from tweetgraph.graph.read.layout import EdgeFormat, EdgeLayout
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.sources.cells import mask, read_cells
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.columns import Choice
from tweetgraph.sources.detect import Format
from tweetgraph.sources.dialect import Comments, Dialect
from tweetgraph.sources.head import Head

_SPACES = Dialect(" ", Comments.ALL)
_PROBLEM = re.compile(r"p\s+(sp|edges?|col|clq)\s+(\d{1,18})\s+(\d{1,18})")


def recognises(head: Head, options: EdgeOptions) -> bool:
    is_tagged = head.opening[:2].strip() in ("c", "p")
    return head.file.suffix == ".gr" or (is_tagged and any(map(_PROBLEM.match, head.lines)))


@dataclass(frozen=True, kw_only=True)
class Dimacs(EdgeLayout):
    choice: Choice
    tag: str

    def parse(self, chunk: Chunk) -> pa.Table:
        if b'"' in chunk.data:  # only comments have them, and there they need not pair up
            chunk.data = chunk.data.replace(b'"', b"'")
        cells = read_cells(chunk, _SPACES, {**self.choice.positions, "tag": 0})
        # `n` gives a user a value, which no job reads.
        is_comment = mask(pc.is_in(cells.columns["tag"], pa.array(["c", "n"], pa.large_string())))
        chunk.left_out["comment_lines"] += int(is_comment.sum())
        cells.drop(is_comment)
        is_other = mask(pc.not_equal(cells.columns["tag"], self.tag)) | (cells.filled > 4)
        cells.reject(is_other, f"this is not an edge, which starts with {self.tag}")
        return self.edges(cells)


def layout(head: Head, options: EdgeOptions) -> EdgeLayout:
    lines = [(n, line.strip()) for n, line in enumerate(head.lines) if line.strip()[:1] not in "c"]
    if not lines or not (problem := _PROBLEM.fullmatch(lines[0][1])):
        raise InputError(f"{head.file.name} is not DIMACS: it has no `p sp NODES ARCS` line.")
    is_directed = problem[1] == "sp"
    choice = choose_edge_columns(head.columns(["source", "target", "weight"]), options)
    return Dimacs(
        description="DIMACS arcs" if is_directed else "DIMACS edges, each both ways",
        start=head.start_at(lines[0][0], header_lines=1, comment_marks="c"),
        choice=replace(choice, positions={name: at + 1 for name, at in choice.positions.items()}),
        tag="a" if is_directed else "e",
        is_symmetric=not is_directed,
        declared_users=int(problem[2]),
        # Undirected files differ on whether an edge that they list both ways counts twice.
        declared_rows=int(problem[3]) if is_directed else None,
        fewest_rows=0 if is_directed else int(problem[3]) // 2,
    )


FORMAT: EdgeFormat = Format("dimacs", recognises, layout)
