"""Typed tables of edges: Parquet, ORC and DataFrames."""

from dataclasses import dataclass

import pyarrow as pa

from tweetgraph.graph.read.ends import choose_edge_columns, describe_ends
from tweetgraph.graph.read.ids import ENDS, holds_integers, require_id_type
from tweetgraph.graph.read.layout import EdgeFormat, EdgeLayout
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.graph.read.weights import require_weight_type
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.columnar import FRAME, Footer, stored_cells
from tweetgraph.sources.columns import Choice, Columns
from tweetgraph.sources.detect import Format
from tweetgraph.sources.head import Head


@dataclass(frozen=True, kw_only=True)
class StoredEdges(EdgeLayout):
    choice: Choice

    def parse(self, chunk: Chunk) -> pa.Table:
        return self.edges(stored_cells(chunk, self.choice, is_exact=self.keeps_text))


def typed_layout(columns: Columns, footer: Footer, options: EdgeOptions) -> EdgeLayout:
    choice = choose_edge_columns(columns, options)
    ends = [footer.schema[choice.positions[end]] for end in ENDS if end in choice.positions]
    for end in ends:
        require_id_type(columns.source, end)
    if "weight" in choice.positions:
        require_weight_type(columns.source, footer.schema[choice.positions["weight"]])
    is_frame, is_text = footer.kind == FRAME, not all(map(holds_integers, ends))
    return StoredEdges(
        description=f"{footer.kind} edges, {describe_ends(choice)}",
        stored=footer.selecting(choice),
        choice=choice,
        seems_text=is_text,
        keeps_text=is_frame and is_text,
    )


def _format(kind: str) -> EdgeFormat:
    def recognises(head: Head, options: EdgeOptions) -> bool:
        return head.footer is not None and head.footer.kind == kind

    def layout(head: Head, options: EdgeOptions) -> EdgeLayout:
        footer = head.require_footer(kind)
        return typed_layout(head.columns(footer.schema.names), footer, options)

    return Format(kind.lower(), recognises, layout)


PARQUET, ORC = _format("Parquet"), _format("ORC")
