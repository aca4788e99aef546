from typing import Annotated

from typer import Option

from tweetgraph.graph.recommend import recommend
from tweetgraph.jobs.job import Job, graph_job
from tweetgraph.jobs.options import Common, GraphInput


def command(
    graph: GraphInput,
    common: Common,
    user: Annotated[str, Option("--for", metavar="ID", help="The user to advise.")],
) -> Job:
    """Whom to follow."""
    return graph_job("recommend", graph, common, lambda g: recommend(g, user))
