"""Similar users: those with the same followers.

Gives   (id, similarity, shared), best first, for those who share a follower with one user. The
        similarity is Jaccard's: the followers of both over the followers of either.
Cost    Three passes over the edges.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from tweetgraph.graph.base import with_columns
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.options import PerUserOptions, UserId
from tweetgraph.job import Needs, job
from tweetgraph.options import Option
from tweetgraph.result import Result


@dataclass(frozen=True)
class SimilarOptions(PerUserOptions):
    user: Annotated[UserId, Option("The user to compare with.", "ID", flag="for")]


@job(SimilarOptions, "id similarity shared", Needs(one_view=True))
def similar(graph: BlockGraph, options: SimilarOptions) -> Result:
    """Who has the same followers as one user, best first."""
    user, follows = graph.number(graph.user(options.user)), graph.follows()
    is_user = np.zeros(graph.size)
    is_user[user] = 1
    shared = follows.column_totals(follows.sum_over_rows(is_user) > 0).astype(np.int64)
    own, shared[user] = shared[user], 0
    others = np.flatnonzero(shared)
    both, theirs = shared[others], follows.column_totals()[others]
    rows = with_columns(
        graph.users.take(others), similarity=both / (own + theirs - both), shared=both
    ).sort_by([("similarity", "descending"), ("id", "ascending")])
    remark = None if len(rows) else f"Nobody shares a follower with {options.user}."
    totals = {"followers": int(own), "similar": len(rows)}
    return Result(graph.session.threads.spread([rows]), {**totals}, remark=remark)
