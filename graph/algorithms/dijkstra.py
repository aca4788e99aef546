"""Weighted distances: the lightest way from one user to each of the others.

Gives   (id, distance), null where unreachable. With a target, the users on one lightest path.
Method  graph/shortest_paths.py, on the lightest of each pair's edges.
"""

import pyarrow as pa

from tweetgraph.graph.base import Graph
from tweetgraph.graph.shortest_paths import PathOptions, shortest_paths
from tweetgraph.job import Needs, job
from tweetgraph.result import Result


@job(PathOptions, "id distance", Needs(weights=True, graphframes=True, one_view=True))
def dijkstra(graph: Graph, options: PathOptions) -> Result:
    """Weighted distances from one user, or the lightest path between two."""
    return shortest_paths(graph, options, pa.field("distance", pa.float64()), weighted=True)
