"""PageRank: whose followers are themselves well followed.

Gives   (id, rank), with ranks summing to 1, or to the number of users.
Method  Power iteration from 1/N, as LDBC Graphalytics defines it. The rank of users who follow
        nobody is spread like the restart; dropping it instead would leak rank each round.
Cost    One pass over the edges a round.
Limits  Raises NotConverged after max_iterations instead of returning a rough answer.
Source  Page, Brin, Motwani and Winograd, 1999.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import NotConverged, UsageError
from tweetgraph.graph.base import Graph, Step, with_columns
from tweetgraph.graph.blocks.blocks import Blocks
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Edges, Repeats, View
from tweetgraph.graph.options import PerUserOptions, UserId, Users
from tweetgraph.job import Needs, job
from tweetgraph.kernels.compiled import Vector
from tweetgraph.options import Option, listed
from tweetgraph.result import Result
from tweetgraph.workers.parts import Parts

Update = Callable[[Any, float, Any], Any]
EXTREME_WEIGHT = 2.0**600
"""A user's weights count only against each other. If their sum is beyond this or its inverse,
they are scaled by it, which is exact, so that no sum or share overflows."""


@dataclass(frozen=True, kw_only=True)
class PageRankOptions(PerUserOptions):
    iterations: Annotated[int | None, Option("Run exactly this many rounds.")] = None
    tolerance: Annotated[
        float | None, Option("Stop when a round changes the ranks by less (1e-6).")
    ] = None
    max_iterations: Annotated[int, Option("Fail if not converged by then.")] = 1000
    damping: Annotated[float, Option("The chance of following an edge.")] = 0.85
    personalize: Annotated[Users, Option("Restart at this user only.", "ID", repeats=True)] = ()
    weighted: Annotated[bool, Option("Share rank by weight.")] = False
    scale: Annotated[Literal["one", "n"], Option("Ranks sum to one, or to n as in GraphX.")] = "one"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.iterations is not None and self.tolerance is not None:
            raise UsageError("Give --iterations or --tolerance, not both.")
        if (self.iterations or 0) < 0 or self.max_iterations < 1:
            raise UsageError("--iterations starts at 0, and --max-iterations at 1.")
        if self.tolerance is not None and not 0 < self.tolerance < math.inf:
            raise UsageError(f"--tolerance must be above 0, not {self.tolerance}.")
        if not 0 <= self.damping <= 1:
            raise UsageError(f"--damping is from 0 to 1, not {self.damping}.")


def _needs(options: PageRankOptions) -> Needs:
    """Extreme weights are packed a second time, rescaled."""
    return Needs(weights=options.weighted, graphframes=True, one_view=not options.weighted)


@job(PageRankOptions, "id rank", _needs)
def pagerank(graph: Graph, options: PageRankOptions) -> Result:
    """Whose followers are themselves well followed."""
    restarts = sorted(set(map(graph.user, listed(options.personalize))))
    walk = start_walk(graph, restarts, options.weighted)

    def update(inflow: Any, sink_rank: float, restart: Any) -> Any:
        """The same arithmetic on Spark columns and, in place, on NumPy vectors."""
        inflow *= options.damping
        inflow += restart * (1 - options.damping * (1 - sink_rank))
        return inflow

    is_fixed, tolerance = options.iterations is not None, options.tolerance or 1e-6
    rounds, change = 0, math.inf
    while rounds < (options.iterations or 0) if is_fixed else change >= tolerance:
        if not is_fixed and rounds == options.max_iterations:
            raise NotConverged(
                f"PageRank did not converge in {rounds:,} rounds: the last moved the ranks by "
                f"{change:.3g}, and --tolerance is {tolerance:g}. Raise --max-iterations."
            )
        rounds += 1
        graph.session.progress.activity = f"PageRank, round {rounds}"
        change = walk.step(update)

    scale = float(graph.size if options.scale == "n" else 1)
    tables = walk.ranks().map(lambda t: with_columns(t, rank=pc.multiply(t["rank"], scale)))
    totals = {"rounds": rounds, "last_change": change if rounds else None}
    return Result(tables, {**totals}, [("rank", "descending"), ("id", "ascending")])


class _Walk(Protocol):
    def step(self, update: Update) -> float:
        """Run a round, and return the sum of its absolute changes."""

    def ranks(self) -> Parts[pa.Table]: ...


@Step
def start_walk(graph: BlockGraph, restarts: list[UserId], weighted: bool) -> _Walk:
    return _BlockWalk(graph, restarts, weighted)


class _BlockWalk:
    def __init__(self, graph: BlockGraph, restarts: list[UserId], weighted: bool) -> None:
        self.graph = graph
        self.followers = graph.followers(Repeats.TOTAL if weighted else graph.counted_repeats)
        outflow = self.followers.column_totals()
        if weighted and np.any((factors := _rescaling(outflow)) != 1):
            self.followers = _rescaled(graph, factors)
            outflow = self.followers.column_totals()
        self.sinks = np.flatnonzero(outflow == 0)
        self.per_edge = np.divide(1, outflow, out=np.zeros(graph.size), where=outflow > 0)
        self.rank = np.full(graph.size, 1 / graph.size)
        self.restart: Vector | float = 1 / graph.size
        if restarts:
            self.restart = np.zeros(graph.size)
            self.restart[[graph.number(user) for user in restarts]] = 1 / len(restarts)

    def step(self, update: Update) -> float:
        inflow = self.followers.sum_over_rows(self.rank * self.per_edge)
        old, self.rank = self.rank, update(inflow, self.rank[self.sinks].sum(), self.restart)
        old -= self.rank
        return float(np.abs(old, out=old).sum())

    def ranks(self) -> Parts[pa.Table]:
        return self.graph.tables(rank=self.rank)


def _rescaling(outflow: Vector) -> Vector:
    is_tiny = (outflow > 0) & (outflow < 1 / EXTREME_WEIGHT)
    return np.select([outflow > EXTREME_WEIGHT, is_tiny], [1 / EXTREME_WEIGHT, EXTREME_WEIGHT], 1.0)


def _rescaled(graph: BlockGraph, factors: Vector) -> Blocks:
    view = View(graph.towards_followers, Repeats.TOTAL)
    shared = graph.session.enter_context(graph.workers.share(factors))

    def scaled(edges: Edges) -> Edges:
        return edges._replace(weights=edges.weights * shared.value[edges.dst])

    return graph.pack(graph.edges, lambda edges: scaled(view.arrange(edges)), view.repeats)
