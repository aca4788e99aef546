"""Hubs and authorities: a good hub follows good authorities, whom good hubs follow.

Gives   (id, hub, authority), each summing to 1.
Method  The limit of power iteration from equal hubs. Each round takes the best mix of the hubs,
        their change and the step before, which needs far fewer where two groups are close rivals.
Cost    Two passes over the edges a round.
Limits  Raises NotConverged after max_iterations instead of returning a rough answer.
Source  Kleinberg, 1999; Knyazev, 2001, for that mix (LOBPCG).
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Annotated

import numpy as np

from tweetgraph.errors import NotConverged, UsageError
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.options import PerUserOptions
from tweetgraph.job import job
from tweetgraph.kernels.compiled import Vector
from tweetgraph.options import Option
from tweetgraph.result import Result


@dataclass(frozen=True, kw_only=True)
class HitsOptions(PerUserOptions):
    tolerance: Annotated[float, Option("Stop when a round changes the hubs by less.")] = 1e-8
    max_iterations: Annotated[int, Option("Fail if not converged by then.")] = 1000

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_iterations < 1:
            raise UsageError("--max-iterations starts at 1.")
        if not 0 < self.tolerance < math.inf:
            raise UsageError(f"--tolerance must be above 0, not {self.tolerance}.")


@job(HitsOptions, "id hub authority")
def hits(graph: BlockGraph, options: HitsOptions) -> Result:
    """Hubs, who follow the best authorities, and authorities, whom the best hubs follow."""
    follows, followers, rounds = graph.follows(), graph.followers(), count(1)

    def one_round(hubs: Vector) -> Vector:
        graph.session.progress.activity = f"Hubs and authorities, round {next(rounds)}"
        return follows.sum_over_rows(followers.sum_over_rows(hubs))

    for done, (hub, after) in enumerate(_improving(one_round, graph.size), 1):
        change = float(np.abs(_shares(hub) - _shares(after)).sum())
        if change < options.tolerance:
            break
        if done == options.max_iterations:
            raise NotConverged(
                f"HITS did not converge in {done:,} rounds: the last moved the hubs by "
                f"{change:.3g}, and --tolerance is {options.tolerance:g}. Raise --max-iterations "
                "or, in scores, leave hub and authority out of --measures."
            )
    authority = _shares(followers.sum_over_rows(np.maximum(hub, 0)))
    return Result(
        graph.tables(hub=_shares(follows.sum_over_rows(authority)), authority=authority),
        {"rounds": done, "last_change": change},
        [("authority", "descending"), ("id", "ascending")],
    )


def _improving(one_round: Callable[[Vector], Vector], size: int) -> Iterator[tuple[Vector, Vector]]:
    """Better and better hubs, each with what a plain round makes of them."""
    # Orthonormal rows: the hubs, the last step, and the residual. einsum starts no BLAS threads.
    basis, images = np.zeros((2, 3, size))
    basis[0] = size**-0.5
    images[0] = one_round(basis[0])
    while True:
        yield basis[0], images[0]
        basis[2] = images[0]
        for _ in range(2):  # once leaves too much rounding in so small a vector
            basis[2] -= np.einsum("i,ij", np.einsum("ij,j", basis[:2], basis[2]), basis[:2])
        basis[2] /= np.sqrt(np.einsum("i,i", basis[2], basis[2])) or 1
        images[2] = one_round(basis[2])
        best = np.linalg.eigh(np.einsum("ik,jk", basis, images))[1][:, -1]
        best *= np.sign(best @ basis.sum(axis=1))
        turn = np.hypot(*best[1:])
        mixes = np.array([best, [-turn, *(best[0] * best[1:] / (turn or 1))]])
        basis[:2], images[:2] = (np.einsum("ij,jk", mixes, rows) for rows in (basis, images))


def _shares(values: Vector) -> Vector:
    """Equal, if all are zero."""
    total = values.sum()
    return values / total if total else np.full(len(values), 1 / len(values))
