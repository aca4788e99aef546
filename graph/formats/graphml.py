"""GraphML. The user is a node's id, and each edge goes one way or both as the file says."""

import re
from dataclasses import dataclass

lazy from networkx.readwrite.graphml import GraphMLReader

from tweetgraph.graph.read.documents import Edge, GraphDocument, Parsed, require_ends, xml_tree
from tweetgraph.graph.read.layout import EdgeFormat, EdgeLayout
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.sources.detect import Format
from tweetgraph.sources.head import Head


@dataclass(frozen=True, kw_only=True)
class GraphML(GraphDocument):
    def read(self, text: str) -> Parsed:
        reader = GraphMLReader(edge_key_type=str, force_multigraph=True)
        root = xml_tree(text, reader.NS_GRAPHML)
        for key in root.iterfind("{*}key"):  # as text, so that a value nobody reads cannot fail
            key.attrib.pop("yfiles.type", None)
            key.attrib |= {"attr.type": "string", "attr.name": key.get("attr.name", "")}
        keys, defaults = reader.find_graphml_keys(root)
        if len(root.findall("{*}graph")) != 1:
            raise ValueError("it should hold exactly one graph")

        users, edges = [], []
        for graph in root.iterfind(".//{*}graph"):  # yEd nests the members of a group
            elements = graph.findall("{*}edge")
            require_ends(elements)
            # NetworkX refuses a mix of directions, so each edge carries its own in its id.
            usual = "true" if graph.get("edgedefault") == "directed" else "false"
            for number, edge in enumerate(elements):
                edge.set("id", f"{edge.attrib.pop('directed', usual)} {number}")
            graph.set("edgedefault", "directed")
            for node in graph.iterfind("{*}node"):
                node.attrib = {"id": node.attrib["id"]}
            found = reader.make_graph(graph, keys, {})
            users += list(found)
            edges += [
                Edge(src, dst, key.startswith(("false", "0")), data)
                for src, dst, key, data in found.edges(keys=True, data=True)
            ]
        named = {k["name"]: defaults.get(id_) for id_, k in keys.items() if k["for"] == "edge"}
        return Parsed(users, edges, named)


def recognises(head: Head, options: EdgeOptions) -> bool:
    return head.opening.startswith("<") and bool(re.search(r"<graphml[\s>]", head.opening))


def layout(head: Head, options: EdgeOptions) -> EdgeLayout:
    return GraphML(description="GraphML", name=head.file.name, options=options)


FORMAT: EdgeFormat = Format("graphml", recognises, layout)
