"""Degrees of separation: the fewest follows from one user to each of the others.

Gives   (id, hops), null where unreachable. With a target, the users on one shortest path. For a
        list of pairs, (src, dst, hops) in its order.
Method  graph/shortest_paths.py, with every edge one hop long. Pairs go by graph/search_in_bits.py,
        with a search for each distinct src.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from tweetgraph.errors import UsageError
from tweetgraph.graph.base import Graph
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Block
from tweetgraph.graph.many_sources import NEEDS, Searches
from tweetgraph.graph.options import UserId
from tweetgraph.graph.search_in_bits import in_words, search_together
from tweetgraph.graph.shortest_paths import PathOptions, shortest_paths
from tweetgraph.job import Needs, job
from tweetgraph.kernels.compiled import Vector
from tweetgraph.options import Option
from tweetgraph.result import Result, aggregate


@dataclass(frozen=True)
class SeparationOptions(PathOptions):
    source: Annotated[UserId | None, Option("The user to start from.", "ID", flag="from")] = None  # type: ignore[assignment]
    pairs: Annotated[
        Any, Option("Give the hops for each src and dst here.", "FILE", repeats=True, is_path=True)
    ] = ()

    def require_inputs(self, given: Collection[str]) -> None:
        if "pairs" in given:
            self.refuse(("source", "target", "only"), "does not go with --pairs")
        elif self.source is None:
            raise UsageError("--from is needed, the user to start from, or else --pairs.")


def _needs(options: SeparationOptions) -> Needs:
    return NEEDS if options.source is None else Needs(graphframes=True, one_view=True)


@job(SeparationOptions, "id hops", _needs)
def separation(graph: Graph, options: SeparationOptions, pairs: pa.Table | None = None) -> Result:
    """Degrees of separation from one user, the path between two, or the hops of many pairs."""
    if pairs is None:
        return shortest_paths(graph, options, pa.field("hops", pa.int64()), weighted=False)
    assert isinstance(graph, BlockGraph)
    src, dst = (graph.numbers(pairs[end], are_required=True) for end in ("src", "dst"))
    hops = _hops(graph, src, dst)
    ids = {"src": graph.ids.take(src), "dst": graph.ids.take(dst)}
    rows = graph.session.threads.spread([pa.table(ids | {"hops": pa.array(hops, mask=hops < 0)})])
    totals = aggregate(rows, pairs=("src", "count"), joined=("hops", "count"))
    return Result(rows, totals, columns=("src", "dst", "hops"))


def _hops(graph: BlockGraph, src: Vector, dst: Vector) -> Vector:
    """-1 where there is no path."""
    users = graph.size
    keys, inverse = np.unique(src * users + dst, return_inverse=True)

    def search(follows: Block, sources: Vector) -> Vector:
        found = []
        for some in in_words(sources):
            start, end = np.searchsorted(keys, [some[0] * users, (some[-1] + 1) * users])
            own, wanted = keys[start:end], np.zeros(users, np.uint64)
            places = np.searchsorted(some, own // users).astype(np.uint64)
            np.bitwise_or.at(wanted, own % users, np.uint64(1) << places)
            place, user, hops = search_together(follows, some, wanted=wanted).arrivals.T
            found.append(np.full(len(own), -1))
            found[-1][np.searchsorted(own, some[place] * users + user)] = hops
        return np.concatenate(found)

    searches = Searches(graph, graph.follows().whole(), "Separation")
    return np.concatenate(list(searches.each(search, np.unique(src))))[inverse]
