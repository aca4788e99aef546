from tweetgraph.graph.degrees import degrees
from tweetgraph.jobs.job import Job, graph_job
from tweetgraph.jobs.options import Common, GraphInput


def command(graph: GraphInput, common: Common) -> Job:
    """Followers and following for every user."""
    return graph_job("degrees", graph, common, degrees)
