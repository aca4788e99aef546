"""GML. A graph is undirected unless it says `directed 1`."""

import re
from dataclasses import dataclass

lazy import networkx as nx

from tweetgraph.graph.read.documents import Edge, GraphDocument, Parsed, labels_or_ids
from tweetgraph.graph.read.layout import EdgeFormat, EdgeLayout
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.sources.detect import Format
from tweetgraph.sources.head import Head

_GRAPH = re.compile(r"^[ \t]*graph\s*\[", re.MULTILINE)
_ABOVE_GRAPH = re.compile(r"(graph\s*\[|#|creator\s|version\s|comment\s)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Gml(GraphDocument):
    def read(self, text: str) -> Parsed:
        # NetworkX refuses a repeated edge unless the file declares them, and few files do.
        declared = _GRAPH.sub(r"\g<0> multigraph 1 ", text, count=1)
        graph = nx.parse_gml(declared.split("\n"), label=None)
        users = labels_or_ids(dict(graph.nodes(data="label")))
        edges = []
        for src, dst, data in graph.edges(data=True):
            both_ways = not data.get("directed", graph.is_directed())
            edges.append(Edge(users[src], users[dst], both_ways, data))
        return Parsed(list(users.values()), edges, {})


def recognises(head: Head, options: EdgeOptions) -> bool:
    return bool(_ABOVE_GRAPH.match(head.opening) and _GRAPH.search(head.opening))


def layout(head: Head, options: EdgeOptions) -> EdgeLayout:
    return Gml(description="GML", name=head.file.name, options=options)


FORMAT: EdgeFormat = Format("gml", recognises, layout)
