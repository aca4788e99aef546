"""The options that graph jobs share: how the graph is read and held, and whose rows are kept."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from tweetgraph.errors import UsageError, require_choice
from tweetgraph.graph import formats
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.options import Option, Options, Reading, Running, Writing

MAX_BLOCKS = 10_000
UserId = int | str
Users = UserId | Iterable[UserId]
Names = Annotated[
    Any, Reading("A file of ids and their names.", "INPUT", repeats=True, is_path=True)
]


@dataclass(frozen=True, kw_only=True)
class GraphOptions(EdgeOptions):
    names: Names = ()
    users: Any = None
    """The library's other word for `names`, since a table of users need not name them."""
    undirected: Annotated[bool, Reading("Each row goes both ways.")] = False
    keep_duplicates: Annotated[bool, Reading("Count every row of a repeated follow.")] = False
    engine: Annotated[
        Literal["auto", "blocks", "graphframes"], Running("auto, blocks or graphframes.", "NAME")
    ] = "auto"
    blocks: Annotated[int | None, Running("1 is in the driver; more, on executors.")] = None

    known_formats = (None, *formats.NAMES)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("--format", self.format, self.known_formats)
        if self.blocks is not None and not 1 <= self.blocks <= MAX_BLOCKS:
            raise UsageError(f"--blocks is from 1 to {MAX_BLOCKS:,}, not {self.blocks}.")
        if self.blocks and self.engine == "graphframes":
            raise UsageError("--blocks is for --engine blocks, not --engine graphframes.")


@dataclass(frozen=True, kw_only=True)
class PerUserOptions(GraphOptions):
    """For a job that has a row for each user."""

    only: Annotated[Users, Writing("Keep this user's row.", "ID", repeats=True)] = ()


@dataclass(frozen=True, kw_only=True)
class Seeded(Options):
    seed: Annotated[int, Option("One seed gives one answer.")] = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.seed < 2**32:
            raise UsageError(f"--seed is from 0 to {2**32 - 1}, not {self.seed}.")


@dataclass(frozen=True, kw_only=True)
class LoadOptions(GraphOptions):
    """For one load, which may serve several jobs."""

    names: Names = field(default=(), kw_only=False)
    weighted: Annotated[bool, Reading("Keep the weights, for the jobs that use them.")] = False
