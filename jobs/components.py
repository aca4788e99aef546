from typing import Annotated

from typer import Option

from tweetgraph.graph.components import components
from tweetgraph.jobs.job import Job, graph_job
from tweetgraph.jobs.options import Common, GraphInput


def command(
    graph: GraphInput,
    common: Common,
    strong: Annotated[bool, Option("--strong", help="Users must reach each other.")] = False,
) -> Job:
    """Who is connected to whom, labelled by lowest id."""
    name = "components --strong" if strong and not graph.undirected else "components"
    return graph_job(name, graph, common, lambda g: components(g, strong=strong))
