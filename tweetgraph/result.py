"""What every job returns, on every engine."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.workers.parts import Parts

type Totals = dict[str, int | float | str | bool | None]


class Links(NamedTuple):
    """The edges between a result's users, for a graph file."""

    tables: Callable[[], Parts[pa.Table]]
    is_directed: bool


@dataclass
class Result:
    tables: Parts[pa.Table]
    """The rows, in the order that files get them. There is always a table, if only an empty one."""
    totals: Totals = field(default_factory=dict)
    ranking: list[tuple[str, str]] = field(default_factory=list)
    """Arrow sort keys that bring the most telling rows to the top of the screen."""
    remark: str | None = None
    is_short: bool = False
    """The screen shows every row unless --top is given, since half a path is of no use."""
    rows_are_totals: bool = False
    """So the summary need not repeat them."""
    page: str | None = None
    """HTML to write in place of the rows."""
    plain: Callable[[pa.Table], pa.Table] | None = None
    """What a .txt file holds, where that is not every column."""
    columns: tuple[str, ...] | None = None
    """Where its options make them other than those that the job declares."""
    links: Links | None = None

    def top(self, count: int) -> pa.Table:
        ranking = self.ranking

        def best(table: pa.Table) -> pa.Table:
            if not ranking or not len(table):
                return table.take(pa.array(range(min(count, len(table))), pa.int64()))
            known = table.filter(pc.is_valid(table[ranking[0][0]]))
            chosen = (
                known.take(pc.select_k_unstable(known, count, ranking)) if len(known) else known
            )
            unknown = table.filter(pc.is_null(table[ranking[0][0]]))[:count]
            return pa.concat_tables([chosen, unknown]).sort_by(ranking)[:count].combine_chunks()

        return best(pa.concat_tables(self.tables.map(best).collect()))

    def tables_for(self, suffix: str) -> Parts[pa.Table]:
        return self.tables.map(self.plain) if suffix == ".txt" and self.plain else self.tables

    def table(self) -> pa.Table:
        return pa.concat_tables(self.tables.collect())


def aggregate(tables: Parts[pa.Table], **measures: tuple[str, str]) -> Totals:
    """Totals such as reached=("hops", "count"). The functions are count, sum and max."""

    def measure(table: pa.Table) -> Totals:
        return {
            name: pc.call_function(function, [table[column]]).as_py()
            for name, (column, function) in measures.items()
        }

    partial = pa.Table.from_pylist(tables.map(measure).collect())
    return {
        name: (pc.max if function == "max" else pc.sum)(partial[name]).as_py()
        for name, (_, function) in measures.items()
    }
