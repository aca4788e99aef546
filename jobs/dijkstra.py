from tweetgraph.graph.paths import dijkstra
from tweetgraph.jobs.job import Job, graph_job
from tweetgraph.jobs.options import Common, GraphInput, Source, Target


def command(graph: GraphInput, common: Common, source: Source, target: Target = None) -> Job:
    """Weighted distances from one user, or the lightest path between two."""
    return graph_job(
        "dijkstra", graph, common, lambda g: dijkstra(g, source, target), weighted=True
    )
