"""Tables that a program already holds. They are read as a Parquet file's rows are."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from tweetgraph.session import Session
from tweetgraph.sources.columnar import FRAME, Footer
from tweetgraph.sources.columns import Columns
from tweetgraph.sources.inputs import InputFile
from tweetgraph.workers.parts import Key, Parts, Workers


@dataclass(frozen=True)
class Selection:
    """Some of a frame's columns, computed once, in the driver or on executors or both."""

    bytes: int
    rows: int
    in_driver: Sequence[pa.Table] | None
    on_executors: Parts[tuple[Key, pa.Table]] | None = None
    release: Callable[[], None] = lambda: None

    @classmethod
    def of(cls, tables: list[pa.Table]) -> Selection:
        return cls(sum(table.nbytes for table in tables), sum(map(len, tables)), tables)

    def tables(self, session: Session, workers: Workers) -> Parts[tuple[Key, pa.Table]]:
        is_threads = workers is session.threads
        if self.on_executors and not is_threads:
            return self.on_executors
        if self.on_executors and self.in_driver is None:
            return workers.spread(list(self.on_executors.stream()))
        tables = (table if is_threads else compact(table) for table in self.in_driver or ())
        return workers.spread([((0, 0, at), table) for at, table in enumerate(tables)])


def compact(table: pa.Table) -> pa.Table:
    """A slice would be pickled with the whole of its buffers."""
    return table.take(np.arange(len(table)))


class Frame(ABC):
    name: str
    schema: pa.Schema
    """With each struct's fields as columns, such as user.name."""
    is_streaming = False

    @abstractmethod
    def select(self, session: Session, positions: Sequence[int], room: float) -> Selection:
        """Rows that are elsewhere come to the driver if they fit in `room` bytes."""

    @cached_property
    def columns(self) -> Columns:
        return Columns.named(self.name, self.schema.names)

    @cached_property
    def footer(self) -> Footer:
        return Footer(FRAME, self.schema, tuple(self.schema.names), rows=0, groups=0)


type Input = Sequence[InputFile] | Frame
