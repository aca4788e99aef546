"""The graph of who mentions, retweets, answers or quotes whom, and its communities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tweetgraph.graph.algorithms.communities import (
    CommunityOptions,
    communities,
    find_communities,
)
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.options import LoadOptions
from tweetgraph.graph.read.ids import as_integers
from tweetgraph.kernels.codes import Places
from tweetgraph.kernels.compiled import Vector
from tweetgraph.session import Session
from tweetgraph.sources.frames import Frame, Selection
from tweetgraph.text.algorithms.network import NetworkOptions, network
from tweetgraph.text.tweets import Tweets
from tweetgraph.text.users import Groups
lazy from tweetgraph.graph.load import load_graph


class _Ties(Frame):
    name = "The network of the posts"

    def __init__(self, tables: list[pa.Table]) -> None:
        # As a file of them would be read, so that the lowest id is the same.
        self._tables = _as_numbers(tables) or tables
        self.schema = self._tables[0].schema

    def select(self, session: Session, positions: Sequence[int], room: float) -> Selection:
        return Selection.of([table.select(positions) for table in self._tables])


def _as_numbers(tables: list[pa.Table]) -> list[pa.Table] | None:
    """None unless every id is an integer."""
    converted = []
    for table in tables:
        converted.append(as_integers(table))
        if len(converted[-1]) < len(table):
            return None
    return converted


def conversation_graph(tweets: Tweets) -> BlockGraph | None:
    """`network --kind all`, with its weights. None if it has no edges."""
    ties = network.run(tweets, NetworkOptions(kind="all"))
    if not ties.totals["edges"]:
        return None
    options = LoadOptions(weighted=True, engine="blocks")
    needs = [("Finding communities", communities.needs(CommunityOptions(weighted=True)))]
    session = tweets.session.enter_context(tweets.session.child())
    session.say = lambda _: None  # the user gave no such input
    with session.progress.phase("load", "Building the network"):
        frame = _Ties(list(filter(len, ties.tables.collect())))
        graph = load_graph(session, frame, [], options, needs)
    assert isinstance(graph, BlockGraph)
    return graph


class Camps(NamedTuple):
    """A graph's communities, numbered from 0 in the order of their labels."""

    labels: Vector
    """The number of each one's lowest user."""
    numbers: Vector
    """Each user's."""
    modularity: float

    @classmethod
    def of(cls, graph: BlockGraph, options: CommunityOptions) -> Camps:
        with graph.session.progress.phase("compute", "Finding communities"):
            lowest, modularity = find_communities(graph, options)
        return cls(*np.unique(lowest, return_inverse=True), modularity)

    def as_groups(self, handles: pa.Array) -> Groups:
        return Groups(Places(handles.cast(pa.large_string())), self.numbers, len(self.labels))
