from tweetgraph.graph.paths import separation
from tweetgraph.jobs.job import Job, graph_job
from tweetgraph.jobs.options import Common, GraphInput, Source, Target


def command(graph: GraphInput, common: Common, source: Source, target: Target = None) -> Job:
    """Degrees of separation from one user, or the path between two."""
    return graph_job("separation", graph, common, lambda g: separation(g, source, target))
