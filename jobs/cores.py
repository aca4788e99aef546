from tweetgraph.graph.cores import cores
from tweetgraph.jobs.job import Job, graph_job
from tweetgraph.jobs.options import Common, GraphInput


def command(graph: GraphInput, common: Common) -> Job:
    """How deep in the graph's dense core each user is."""
    return graph_job("cores", graph, common, cores)
