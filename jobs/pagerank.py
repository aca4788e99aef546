from typing import Annotated

from typer import Option

from tweetgraph.graph.pagerank import PageRankOptions, pagerank
from tweetgraph.jobs.job import Job, graph_job
from tweetgraph.jobs.options import Common, GraphInput


def command(
    graph: GraphInput,
    common: Common,
    iterations: Annotated[int | None, Option(help="Run exactly this many rounds.")] = None,
    tolerance: Annotated[
        float | None, Option(help="Stop when a round changes the ranks by less (1e-6).")
    ] = None,
    max_iterations: Annotated[int, Option(help="Fail if not converged by then.")] = 1000,
    damping: Annotated[float, Option(help="The chance of following an edge.")] = 0.85,
    personalize: Annotated[
        list[str] | None, Option(metavar="ID", help="Restart at this user only. Repeats.")
    ] = None,
    weighted: Annotated[bool, Option("--weighted", help="Share rank by weight.")] = False,
    scale: Annotated[str, Option(help="Ranks sum to one, or to n users as in GraphX.")] = "one",
) -> Job:
    """Whose followers are themselves well followed."""
    options = PageRankOptions(
        iterations, tolerance, max_iterations, damping, personalize or (), weighted, scale
    )
    return graph_job("pagerank", graph, common, lambda g: pagerank(g, options), weighted=weighted)
