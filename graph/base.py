"""What a loaded graph is on either engine."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass, field, replace
from functools import singledispatch
from typing import Any, Concatenate, Self

import pyarrow as pa

from tweetgraph.errors import InputError
from tweetgraph.graph.engine import Engine, Size
from tweetgraph.graph.id_codes import IdCodes
from tweetgraph.graph.options import LoadOptions, UserId
from tweetgraph.graph.read.ids import as_integers
from tweetgraph.session import Session
from tweetgraph.sources.inputs import InputFile
from tweetgraph.workers.parts import Key, Parts


@dataclass(frozen=True)
class Rows:
    """A graph as read. A table has src and dst, or src and name; a null dst is no edge."""

    tables: Parts[tuple[Key, pa.Table]]
    id_type: pa.DataType
    size: Size
    has_names: bool = False
    is_undirected: bool = False
    """The input says so of every edge."""
    left_out: Counter[str] = field(default_factory=Counter)
    """The lines that gave no row, by the summary's names for them."""
    release: Callable[[], None] = lambda: None
    codes: IdCodes | None = None
    """Where some of the tables have their ids encoded."""


class Graph(ABC):
    size: int
    """The number of users."""
    rows_read: int

    def __init__(self, session: Session, rows: Rows, options: LoadOptions, engine: Engine) -> None:
        self.session, self.options, self.engine = session, options, engine
        self.id_type, self.left_out = rows.id_type, rows.left_out
        self.call: ExitStack = session
        """Releases what an algorithm keeps for its result."""
        self.files: list[InputFile] = []
        self.name_files: list[InputFile] = []
        self.packs_once = False
        """Whether its rows serve one view of one job, and can be freed as they are packed."""

    def seen_as(self, undirected: bool, keep_duplicates: bool) -> Self:
        """The same loaded rows under other options. A symmetric file stays undirected."""
        other = copy(self)
        undirected = undirected or self.options.undirected
        other.options = replace(
            self.options, undirected=undirected, keep_duplicates=keep_duplicates
        )
        return other

    def for_one_call(self, call: ExitStack) -> Self:
        """The graph, with what its algorithms store on Spark released when `call` closes."""
        other = copy(self)
        other.call = call
        return other

    @abstractmethod
    def _has(self, user: UserId) -> bool: ...

    def user(self, given: UserId) -> UserId:
        """The id as the graph holds it, whether it was given as text or as a number."""
        text = str(given).encode(errors="backslashreplace").decode()
        user: UserId | None = text
        if self.id_type == pa.int64():
            user = next(iter(as_integers(pa.table({"src": [text]}))["src"].to_pylist()), None)
        if user is None or not self._has(user):
            raise InputError(f"There is no user {given} in the graph.")
        return user


class Step[**P, R]:
    """A part of an algorithm that is written for blocks, and that another engine may do its way."""

    def __init__(self, on_blocks: Callable[Concatenate[Any, P], R]) -> None:
        self._dispatch = singledispatch(on_blocks)

    def register(self, kind: type[Graph], own_way: Callable[Concatenate[Any, P], R]) -> None:
        self._dispatch.register(kind, own_way)

    def __call__(self, graph: Graph, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._dispatch(graph, *args, **kwargs)


def with_columns(table: pa.Table, **columns: pa.Array | pa.ChunkedArray) -> pa.Table:
    """The table's id, then these columns, then its name if it has one."""
    name = {"name": table["name"]} if "name" in table.column_names else {}
    return pa.table({"id": table["id"], **columns, **name})
