from tweetgraph.graph.triangles import triangles
from tweetgraph.jobs.job import Job, graph_job
from tweetgraph.jobs.options import Common, GraphInput


def command(graph: GraphInput, common: Common) -> Job:
    """Triangles through each user, and their clustering."""
    return graph_job("triangles", graph, common, triangles)
