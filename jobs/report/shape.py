"""The page's section on how a follow graph is connected."""

import numpy as np

from tweetgraph.graph.algorithms.components import weak_labels
from tweetgraph.graph.algorithms.degrees import DegreeOptions, degrees
from tweetgraph.graph.algorithms.stats import graph_figures, is_sampled, pairs_by_hops
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.jobs.report import charts
from tweetgraph.jobs.report.panels import Panel, Section
from tweetgraph.result import Totals


def shape_of(graph: BlockGraph) -> tuple[Section, Totals]:
    """With the figures of `stats`."""
    pairs_at, panels = pairs_by_hops(graph), []
    figures, counts = graph_figures(graph, pairs_at), degrees.run(graph, DegreeOptions()).table()
    names = ("followers",) if graph.options.undirected else ("followers", "following")
    sides = {side: counts[side].to_numpy() for side in names}
    if sides["followers"].max() > 1:
        caption = (
            "How many users have at least so many followers, or follow so many. On these log "
            "axes a straight line would be a power law."
        )
        panels.append(Panel("Degree distribution", caption, charts.degree_distribution(sides)))
    if len(pairs_at) > 2:
        source = "a sample of users" if is_sampled(graph) else "every user"
        caption = f"How many follows, in either direction, lie between {source} and the others."
        panels.append(Panel("Degrees of separation", caption, charts.separation(pairs_at)))
    if figures["components"] != 1:
        sizes = np.bincount(weak_labels(graph))
        caption = (
            f"Sets of users with no follow to or from the rest. The largest of "
            f"{figures['components']:,} holds {sizes.max() / graph.size:.1%}."
        )
        panels.append(Panel("Component sizes", caption, charts.component_sizes(sizes[sizes > 0])))

    about, is_directed = "≈ " if is_sampled(graph) else "", not graph.options.undirected
    headlines = [
        (f"{figures['edges']:,}", "follows" if is_directed else "links"),
        *([(f"{figures['reciprocity']:.0%}", "of follows are returned")] if is_directed else []),
        (f"{about}{figures['effective_diameter']:.1f}", "steps join 90% of connected pairs"),
        (f"{figures['triangles']:,}", "triangles"),
        (f"{figures['avg_clustering']:.2f}", "average clustering"),
        (f"{figures['components']:,}", "component" if figures["components"] == 1 else "components"),
    ]
    return Section("How the follows connect them", panels, headlines), figures
