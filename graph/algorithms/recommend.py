"""Whom to follow.

Gives   (id, score, mutuals), best first, for the users that one user reaches and does not yet
        follow. `mutuals` counts those whom the user follows who follow them.
Method  PageRank that restarts at the user, as in Twitter's own service.
Source  Gupta et al., "WTF: the Who to Follow service at Twitter", 2013.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from tweetgraph.graph.algorithms.pagerank import PageRankOptions, pagerank
from tweetgraph.graph.base import with_columns
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.options import PerUserOptions, UserId
from tweetgraph.graph.shortest_paths import distances_from
from tweetgraph.job import job
from tweetgraph.options import Option
from tweetgraph.result import Result


@dataclass(frozen=True)
class RecommendOptions(PerUserOptions):
    user: Annotated[UserId, Option("The user to advise.", "ID", flag="for")]


@job(RecommendOptions, "id score mutuals")
def recommend(graph: BlockGraph, options: RecommendOptions) -> Result:
    """Whom to follow, best first."""
    user = options.user
    hops = distances_from(graph.follows(), graph.number(graph.user(user)))
    mutuals = graph.follows().column_totals(hops == 1).astype(np.int64)
    ranks = pagerank.run(graph, PageRankOptions(personalize=[user])).table()
    ranking = [("score", "descending"), ("id", "ascending")]
    is_new = (hops > 1) & np.isfinite(hops)
    rows = with_columns(ranks, score=ranks["rank"], mutuals=mutuals).filter(is_new).sort_by(ranking)
    remark = None if len(rows) else f"{user} reaches nobody whom they do not follow already."
    return Result(graph.session.threads.spread([rows]), {"candidates": len(rows)}, remark=remark)
