"""GEXF, Gephi's own format. The user is a node's id, and an edge without a weight has 1."""

import re
from dataclasses import dataclass

lazy from networkx.readwrite.gexf import GEXFReader

from tweetgraph.graph.read.documents import Edge, GraphDocument, Parsed, require_ends, xml_tree
from tweetgraph.graph.read.layout import EdgeFormat, EdgeLayout
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.sources.detect import Format
from tweetgraph.sources.head import Head


@dataclass(frozen=True, kw_only=True)
class Gexf(GraphDocument):
    def read(self, text: str) -> Parsed:
        reader = GEXFReader()
        graphs = xml_tree(text, reader.NS_GEXF).findall("{*}graph")
        if len(graphs) != 1:
            raise ValueError("it should hold exactly one graph")
        graph = graphs[0]
        nodes, elements = graph.findall(".//{*}node"), graph.findall(".//{*}edge")
        require_ends(elements)
        usual = graph.get("defaultedgetype", "undirected")
        # NetworkX refuses a mix of directions, and fails on times and values that no job reads.
        # So it gets only the ends and the values, as text, with each direction in the edge's id.
        graph.attrib = {"defaultedgetype": "directed", "timeformat": "string"}
        for attribute in graph.iterfind("{*}attributes/{*}attribute"):
            attribute.set("type", "string")
        users: list[object] = [node.attrib["id"] for node in nodes]
        for parent in graph.findall("{*}nodes"):
            graph.remove(parent)
        for number, edge in enumerate(elements):
            edge.set("id", f"{edge.attrib.pop('type', usual).lower()} {number}")
        found = reader.make_graph(graph)
        if found.number_of_edges() != len(elements):
            raise ValueError("some of its edges are nested, or in a second list")
        edges = [
            Edge(src, dst, not data.pop("id").startswith("directed"), data)
            for src, dst, data in found.edges(data=True)
        ]
        return Parsed(users, edges, {"weight": 1})


def recognises(head: Head, options: EdgeOptions) -> bool:
    return head.opening.startswith("<") and bool(re.search(r"<gexf[\s>]", head.opening))


def layout(head: Head, options: EdgeOptions) -> EdgeLayout:
    return Gexf(description="GEXF", name=head.file.name, options=options)


FORMAT: EdgeFormat = Format("gexf", recognises, layout)
