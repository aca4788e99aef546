from typing import Annotated

from typer import Option

from tweetgraph.graph.communities import CommunityOptions, communities
from tweetgraph.jobs.job import Job, graph_job
from tweetgraph.jobs.options import Common, GraphInput


def command(
    graph: GraphInput,
    common: Common,
    seed: Annotated[int, Option(help="One seed gives one answer.")] = 0,
    resolution: Annotated[float, Option(help="Higher gives smaller communities.")] = 1.0,
) -> Job:
    """Groups that follow each other, by Louvain. Needs the graph in one process."""
    options = CommunityOptions(seed, resolution)
    return graph_job("communities", graph, common, lambda g: communities(g, options))
