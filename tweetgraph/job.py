"""A job's one declaration, from which the command, run files, the library and the manual come."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, cast, overload

import pyarrow as pa
lazy import pandas as pd
lazy from narwhals.typing import IntoDataFrameT
lazy from pyspark.sql import DataFrame

from tweetgraph.options import Options
from tweetgraph.output import Output
from tweetgraph.result import Result
from tweetgraph.session import Session


@dataclass(frozen=True)
class Needs:
    """What a job asks of its graph, known before any of it is read."""

    weights: bool = False
    whole_graph: int = 0
    """If it must be in one process: the peak bytes for each row read."""
    on_each_executor: int = 0
    """If executors share its work: the bytes for each row that every task there needs."""
    graphframes: bool = False
    """Whether each of its steps can run on GraphFrames too."""
    one_view: bool = False
    """Whether it uses the rows only to pack one view of them."""


class _Loaded(Protocol):
    """A graph, or posts."""

    session: Session


class GraphFrameLike(Protocol):
    @property
    def vertices(self) -> DataFrame: ...
    @property
    def edges(self) -> DataFrame: ...


@dataclass(frozen=True)
class Job[**P]:
    algorithm: Callable[..., Result]
    options: type[Options]
    columns: tuple[str, ...]
    needs: Callable[[Any], Needs]
    output: type[Output]

    @property
    def name(self) -> str:
        return self.algorithm.__name__

    @property
    def summary(self) -> str:
        return self.algorithm.__doc__ or ""

    def run(self, loaded: _Loaded, options: Options, *more: object) -> Result:
        """The declared columns, then the users' names if there are any."""
        with loaded.session.progress.phase("compute", f"Running {self.name}"):
            result = self.algorithm(loaded, options, *more)
        columns = result.columns or self.columns

        def shaped(table: pa.Table) -> pa.Table:
            has_names = "id" in columns and "name" in table.column_names
            return table.select([*columns, "name"] if has_names else columns)

        return replace(result, tables=result.tables.map(shaped))

    if TYPE_CHECKING:  # as editors see the function that the library makes of it

        @overload
        def __call__(
            self, data: DataFrame | GraphFrameLike, /, *args: P.args, **kwargs: P.kwargs
        ) -> DataFrame: ...
        @overload
        def __call__(
            self, data: IntoDataFrameT, /, *args: P.args, **kwargs: P.kwargs
        ) -> IntoDataFrameT: ...
        @overload
        def __call__(
            self, data: str | PathLike[str], /, *args: P.args, **kwargs: P.kwargs
        ) -> pd.DataFrame: ...
        @overload
        def __call__(self, data: object, /, *args: P.args, **kwargs: P.kwargs) -> Any: ...
        def __call__(self, data: object, /, *args: P.args, **kwargs: P.kwargs) -> Any: ...


def job[**P, Own: Options](
    options: Callable[P, Own],
    columns: str,
    needs: Needs | Callable[[Own], Needs] = Needs(),
    output: type[Output] = Output,
) -> Callable[[Callable[[Any, Own], Result]], Job[P]]:
    """Declare the function below as a job, which takes its name and its help from it."""
    needs_of = needs if callable(needs) else lambda _: needs
    declared = cast(type[Options], options), tuple(columns.split()), needs_of, output
    return lambda algorithm: Job(algorithm, *declared)
