"""What every edge format's parser gives: a table of src, dst and perhaps weight and both_ways."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from tweetgraph.errors import InputError
from tweetgraph.graph.read.directions import count_directions, from_gephi_types
from tweetgraph.graph.read.ids import ENDS, check_ids
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.graph.read.weights import check_weights
from tweetgraph.sources.cells import Cells
from tweetgraph.sources.detect import Format
from tweetgraph.sources.head import Head
from tweetgraph.sources.layout import Layout


@dataclass(frozen=True, kw_only=True)
class EdgeLayout(Layout):
    is_symmetric: bool = False
    """The file says that each row goes both ways."""
    declared_users: int = 0
    """The file says that its users are numbered from 1 to this."""
    declared_rows: int | None = None
    fewest_rows: int = 0
    """With fewer it is cut short, where it declares their number only roughly."""
    bytes_per_row: float = field(default=16, compare=False)
    seems_text: bool = False
    """The head already has text ids, so they come as no surprise."""
    has_exact_ids: bool = False
    """The file lists its users, so 12.0 or NA is one of them and no accident."""
    doubtful_marks: str = ","

    thread_bytes = 4 << 20

    @property
    def can_share_a_chunk(self) -> bool:
        return super().can_share_a_chunk and self.declared_rows is None and not self.fewest_rows

    def edges(self, cells: Cells, tidy: Callable[[Cells], None] = lambda _: None) -> pa.Table:
        check_ids(cells, ENDS, tidy, are_exact=self.has_exact_ids)
        if self.declared_users:
            self._check_declared(cells)
        if "weight" in cells.columns:
            check_weights(cells, self.doubtful_marks)
        columns = cells.columns
        if "type" in columns:
            columns["both_ways"] = from_gephi_types(columns["type"])
        if self.is_symmetric:
            columns["both_ways"] = pa.repeat(True, len(cells.lines))
        names = [name for name in (*ENDS, "weight", "both_ways") if name in columns]
        table = pa.table([columns[name] for name in names], names)
        cells.chunk.counts.update(count_directions(table))
        return table

    def _check_declared(self, cells: Cells) -> None:
        if cells.columns["src"].type == pa.int64():
            ends = np.array([cells.columns[end].to_numpy() for end in ENDS])
            cells.reject(
                np.logical_or(*(ends < 1) | (ends > self.declared_users)),
                f"the file declares users 1 to {self.declared_users:,}, and this is not one",
                "Mend the count, or number the users from 1.",
            )


type EdgeFormat = Format[EdgeOptions, EdgeLayout]


def not_an_edge_list(head: Head, what: str, step: str = "Export its edges as CSV.") -> InputError:
    return InputError(f"{head.file.name} is not an edge list: it {what}. {step}")
