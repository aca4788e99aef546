"""Searches from many users, shared among threads or executors that each hold the whole graph."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from tweetgraph.errors import UsageError
from tweetgraph.graph.blocks.exchange import exchanged
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.messages import Combine, Messages, delivered
from tweetgraph.graph.blocks.packing import Block
from tweetgraph.graph.options import PerUserOptions, Seeded
from tweetgraph.graph.search_in_bits import BITS
from tweetgraph.job import Needs
from tweetgraph.kernels.compiled import Vector
from tweetgraph.options import Option
from tweetgraph.result import Totals
from tweetgraph.workers.parts import Parts, Workers

NEEDS = Needs(whole_graph=56, on_each_executor=32, one_view=True)
_FEWEST_SAMPLES, _MOST_SAMPLES = 256, 4096
_STEPS_PER_TASK = {True: 2e8, False: 4e9}  # on threads, and on executors
_TASKS_PER_WORKER = 4


@dataclass(frozen=True, kw_only=True)
class SampleOptions(Seeded, PerUserOptions):
    samples: Annotated[
        int | str | None,
        Option("Estimate from this many sources. All, while that takes seconds.", "N|all"),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        text = str(self.samples)
        if self.samples not in (None, "all") and not (text.isdecimal() and int(text)):
            raise UsageError(f"--samples is a number from 1, or all, not {self.samples!r}.")


class Sources(NamedTuple):
    users: Vector
    is_estimate: bool

    @property
    def totals(self) -> Totals:
        return {"estimate": self.is_estimate, "sources": len(self.users)}

    def remark(self, measure: str) -> str | None:
        if not self.is_estimate:
            return None
        count = len(self.users)
        return f"{measure} is an estimate from {count:,} sources. --samples all makes it exact."


def choose_sources(graph: BlockGraph, options: SampleOptions, steps: float) -> Sources:
    """By default as many as `steps` pay for, where a search takes one for each user and edge."""
    count = graph.size
    if options.samples is None:
        affordable = int(steps / (graph.size + graph.follows().lengths.sum()))
        if affordable < graph.size:
            count = min(_MOST_SAMPLES, max(_FEWEST_SAMPLES, affordable // BITS * BITS))
    elif options.samples != "all":
        count = int(options.samples)
    if count >= graph.size:
        return Sources(np.arange(graph.size), False)
    return Sources(np.random.default_rng(options.seed).permutation(graph.size)[:count], True)


class Searches:
    def __init__(self, graph: BlockGraph, whole: Block, name: str, together: int = BITS) -> None:
        """One search takes `together` sources for little more than it takes one."""
        session = graph.session
        is_spread = graph.engine.is_on_executors(session.settings)
        self.workers: Workers = session.executors if is_spread else session.threads
        self._graph, self._whole, self._name, self._together = graph, whole, name, together

    def each[T](self, search: Callable[[Block, Vector], T], sources: Vector) -> Iterator[T]:
        """search(whole graph, some sources) for runs of the sources, in order."""
        for results, _ in self._waves(search, sources):
            yield from (result for _, result in results.stream())

    def total(self, search: Callable[[Block, Vector], Vector], sources: Vector) -> Vector:
        """The sum of the searches' values for each user."""

        def sent(whole: Block, some: Vector) -> Messages:
            values = search(whole, some)
            users = np.flatnonzero(values).astype(np.int32)
            return Messages(users, values[users])

        size = self._graph.size
        messages = (
            batch
            for results, count in self._waves(sent, sources)
            for batch in exchanged(self.workers, results, count, Combine.SUM, size)
        )
        return delivered(messages, Combine.SUM, 0, size)

    def _waves[T](
        self, search: Callable[[Block, Vector], T], sources: Vector
    ) -> Iterator[tuple[Parts[tuple[Any, T]], int]]:
        workers, progress = self.workers, self._graph.session.progress
        steps = self._graph.size + len(self._whole.neighbours)
        size = int(_STEPS_PER_TASK[workers.share_memory] / steps)
        size = min(size, -(-len(sources) // workers.count))
        size = max(1, size // self._together) * self._together
        wave, began = size * workers.count * _TASKS_PER_WORKER, time.monotonic()
        with progress.phase("compute", self._name), workers.share(self._whole) as shared:
            for first in range(0, len(sources), wave):
                left = (time.monotonic() - began) * (len(sources) - first) / max(1, first)
                progress.activity = f"{self._name}, {first:,} of {len(sources):,} sources"
                progress.activity += f", about {_duration(left)} left" if first else ""
                starts = range(first, min(len(sources), first + wave), size)
                tasks = workers.spread([(at, sources[at : at + size]) for at in starts])
                yield tasks.map(lambda task: (task[0], search(shared.value, task[1]))), len(starts)


def _duration(seconds: float) -> str:
    for unit, length in (("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"
