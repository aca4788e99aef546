"""Many measures in one table, or with the graph in one file for Gephi.

Gives   id, then each measure as its own job gives it.
Method  One load, on which each job runs once and shares its views of the edges with the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from tweetgraph.errors import UsageError, require_choice
from tweetgraph.graph.algorithms.betweenness import betweenness
from tweetgraph.graph.algorithms.closeness import closeness
from tweetgraph.graph.algorithms.communities import communities
from tweetgraph.graph.algorithms.components import components
from tweetgraph.graph.algorithms.cores import cores
from tweetgraph.graph.algorithms.degrees import degrees
from tweetgraph.graph.algorithms.hits import hits
from tweetgraph.graph.algorithms.pagerank import pagerank
from tweetgraph.graph.algorithms.triangles import triangles
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.edge_list import edge_list
from tweetgraph.graph.many_sources import SampleOptions
from tweetgraph.job import Job, Needs, job
from tweetgraph.options import Option, listed
from tweetgraph.output import GraphOutput
from tweetgraph.result import Links, Result, Totals

_JOBS: dict[str, Job[Any]] = {
    "followers": degrees,
    "following": degrees,
    "pagerank": pagerank,
    "component": components,
    "community": communities,
    "core": cores,
    "triangles": triangles,
    "clustering": triangles,
    "betweenness": betweenness,
    "closeness": closeness,
    "hub": hits,
    "authority": hits,
}
_TOTALS = ("components", "communities", "modularity")


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(SampleOptions):
    measures: Annotated[
        str | Sequence[str] | None,
        Option(f"Some of {', '.join(_JOBS)}. All if not set.", "A,B,..."),
    ] = None
    weighted: Annotated[bool, Option("Use weights in degrees, PageRank and communities.")] = False

    def __post_init__(self) -> None:
        if self.measures is not None:
            object.__setattr__(self, "measures", ",".join(map(str, listed(self.measures))))
        super().__post_init__()
        for measure in self.chosen:
            require_choice("A measure", measure, _JOBS)
        if len(set(self.chosen)) < len(self.chosen):
            raise UsageError("--measures names a measure twice.")

    @property
    def chosen(self) -> list[str]:
        text = ",".join(_JOBS) if self.measures is None else str(self.measures)
        return [measure.strip() for measure in text.split(",")]


def _needs(options: ScoreOptions) -> Needs:
    jobs = [_JOBS[measure] for measure in options.chosen]
    needs = [each.needs(each.options.among(vars(options))) for each in jobs]
    return Needs(
        weights=options.weighted,
        whole_graph=sum(sorted(each.whole_graph for each in set(needs))[-2:]),  # views are kept
        on_each_executor=max(each.on_each_executor for each in needs),
    )


@job(ScoreOptions, "id ...", _needs, output=GraphOutput)
def scores(graph: BlockGraph, options: ScoreOptions) -> Result:
    """Many measures in one table, or with the graph as GEXF or GraphML."""
    columns = {}
    remarks: list[str] = []
    totals: Totals = {}
    for each in dict.fromkeys(_JOBS[measure] for measure in options.chosen):
        result = each.run(graph, each.options.among(vars(options)))
        table = result.table()
        for measure in (measure for measure in options.chosen if _JOBS[measure] is each):
            columns[measure] = table["rank" if measure == "pagerank" else measure]
        totals |= {name: value for name, value in result.totals.items() if name in _TOTALS}
        if "sources" in result.totals:
            totals["estimate"] = bool(totals.get("estimate") or result.totals["estimate"])
            totals[f"{each.name}_sources"] = result.totals["sources"]
        remarks += filter(None, [result.remark])
    return Result(
        graph.tables(**columns),
        totals,
        [(options.chosen[0], "descending"), ("id", "ascending")],
        " ".join(remarks) or None,
        columns=("id", *options.chosen),
        links=Links(lambda: edge_list(graph, options.weighted), not graph.options.undirected),
    )
