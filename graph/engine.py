"""Choose one block, many blocks or GraphFrames from the input's size and the driver's memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tweetgraph.errors import TooLarge, UsageError
from tweetgraph.graph.options import LoadOptions
from tweetgraph.job import Needs
from tweetgraph.settings import Settings, format_bytes

_BYTES_PER_USER = 100
# Guesses, checked once the users are counted. Twitter's own graph has 35, and must not be refused.
_ROWS_PER_USER, _MANY_ROWS_PER_USER = 20, 40
ROWS_PER_BLOCK = 16_000_000


@dataclass(frozen=True)
class Engine:
    name: str
    blocks: int | None
    reason: str
    rows: float
    """The estimate that the choice rests on."""

    @property
    def place(self) -> str:
        if self.blocks is None:
            return "GraphFrames"
        return (
            "one block in the driver" if self.blocks == 1 else f"{self.blocks} blocks on executors"
        )

    def is_on_executors(self, settings: Settings) -> bool:
        """For work that each of them could do a share of, given the whole graph."""
        return self.blocks != 1 or not settings.has_own_machine

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


class Size(NamedTuple):
    rows: float
    memory: float
    """What they need as one block."""


def one_block_size(rows: float, options: LoadOptions, text_bytes: float = 0) -> Size:
    """The numbered rows, and room for a job that packs them in two views."""
    per_row = (56 if options.weighted else 32) * (1.5 if options.undirected else 1)
    return Size(rows, rows * (per_row + _BYTES_PER_USER / _ROWS_PER_USER) + text_bytes)


type JobNeeds = Sequence[tuple[str, Needs]]


def choose_engine(settings: Settings, options: LoadOptions, size: Size, jobs: JobNeeds) -> Engine:
    """Refuses before the graph is read, if one of these jobs could not run on it."""
    engine = _for_size(settings, options, size)
    too_large = [job for job, needs in jobs if size.rows * needs.whole_graph > settings.memory]
    is_free = options.engine == "auto" and not options.blocks
    if is_free and too_large and all(needs.graphframes for _, needs in jobs):
        return Engine("graphframes", None, f"{too_large[0]} would not fit in the driver", size.rows)
    for job, needs in jobs:
        require_room(job, needs, settings, options, engine)
    return engine


def require_room(
    job: str, needs: Needs, settings: Settings, options: LoadOptions, engine: Engine
) -> None:
    if needs.graphframes and not engine.blocks:
        return
    if options.engine == "graphframes":
        raise UsageError(f"{job} does not run on GraphFrames. Leave --engine out.")
    need = engine.rows * needs.whole_graph
    if need > settings.memory or not engine.blocks:
        what = f"the whole graph in one process, about {format_bytes(need)}"
        raise TooLarge(
            f"For {engine.rows:,.0f} rows {job} needs {what if need else 'more room'}, and "
            f"{format_bytes(settings.memory)} is at hand. "
            f"Use {'--engine graphframes' if needs.graphframes else 'a larger driver'}."
        )
    need = engine.rows * needs.on_each_executor
    if engine.is_on_executors(settings) and need > settings.task_memory:
        raise TooLarge(
            f"For {engine.rows:,.0f} rows {job} needs the whole graph in every task, about "
            f"{format_bytes(need)}, and each has {format_bytes(settings.task_memory)}. Raise "
            "spark.executor.memoryOverhead, or lower spark.executor.cores."
        )


def _for_size(settings: Settings, options: LoadOptions, size: Size) -> Engine:
    rows, whole = size
    if options.engine == "graphframes":
        return Engine("graphframes", None, "as asked", rows)
    memory = settings.memory
    per_user = rows / _MANY_ROWS_PER_USER * _BYTES_PER_USER
    need = f"about {rows:,.0f} rows need {format_bytes(whole)} as one block"
    at_hand = f"{format_bytes(memory)} is at hand"
    if options.blocks == 1 and whole > memory:
        raise TooLarge(f"--blocks 1 will not fit: {need}, and {at_hand}. Leave --blocks out.")
    if not options.blocks and whole <= memory:
        return Engine("blocks", 1, f"{need}, and {at_hand}", rows)
    if per_user > memory:
        need = f"blocks would need {format_bytes(per_user)} in the driver for the users"
        if options.blocks or options.engine == "blocks":
            raise TooLarge(f"The {need}, and {at_hand}. Use --engine graphframes.")
        return Engine("graphframes", None, f"{need}, and only {at_hand}", rows)
    if options.blocks:
        return Engine("blocks", options.blocks, "as asked", rows)
    blocks = max(2, math.ceil(rows * (2 if options.undirected else 1) / ROWS_PER_BLOCK))
    return Engine("blocks", blocks, f"{need}, and only {at_hand}", rows)


class TooManyUsers(TooLarge):
    """The guess at the users was too low. `auto` turns to GraphFrames."""


def require_room_for_users(settings: Settings, users: int) -> None:
    need = users * _BYTES_PER_USER
    if need > settings.memory or users >= 2**31:
        raise TooManyUsers(
            f"{users:,} users or more need {format_bytes(need)} in the driver, and "
            f"{format_bytes(settings.memory)} is at hand. Use --engine graphframes."
        )
