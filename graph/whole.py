"""The whole graph in one process, as the SciPy matrix that libraries take."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from tweetgraph.compiled import Vector
from tweetgraph.errors import TooLarge, UsageError
from tweetgraph.graph.base import Graph
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Block, Direction, View
from tweetgraph.graph.engine import Engine
from tweetgraph.graph.load import Adjust
from tweetgraph.graph.options import GraphOptions
from tweetgraph.settings import Settings, format_bytes

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Matrix: TypeAlias = "csr_matrix[np.bool_]"
# Peak bytes for each row read, with the copies that the library makes.
_BYTES_PER_ROW = {
    "components --strong": 48,
    "cores": 72,
    "stats": 96,
    "communities": 160,
    "report": 160,
    "recommend": 0,  # works on any number of blocks
}
_IN_GRAPHFRAMES = ("components --strong", "cores")


def engine_for(jobs: Iterable[str], settings: Settings, options: GraphOptions) -> Adjust:
    """Before the graph is read: move to GraphFrames or refuse, if these jobs will not fit."""

    def adjust(engine: Engine) -> Engine:
        special = [job for job in jobs if job in _BYTES_PER_ROW]
        is_free = options.engine == "auto" and not options.blocks
        too_large = [job for job in special if engine.rows * _BYTES_PER_ROW[job] > settings.memory]
        if is_free and too_large and set(special) <= set(_IN_GRAPHFRAMES):
            reason = f"{too_large[0]} would not fit in the driver"
            return Engine("graphframes", None, reason, engine.rows)
        for job in special:
            if engine.blocks or job not in _IN_GRAPHFRAMES:
                _require_room(job, settings, options, engine)
        return engine

    return adjust


def _require_room(job: str, settings: Settings, options: GraphOptions, engine: Engine) -> None:
    if options.engine == "graphframes":
        raise UsageError(f"{job} does not run on GraphFrames. Leave --engine out.")
    need = engine.rows * _BYTES_PER_ROW[job]
    if need > settings.memory or engine.blocks is None:
        way_out = "--engine graphframes" if job in _IN_GRAPHFRAMES else "a larger driver"
        what = (
            f"the whole graph in one process, about {format_bytes(need)}" if need else "more room"
        )
        raise TooLarge(
            f"For {engine.rows:,.0f} rows {job} needs {what}, and "
            f"{format_bytes(settings.memory)} is at hand. Use {way_out}."
        )


def whole_graph(graph: Graph, job: str) -> BlockGraph:
    _require_room(job, graph.session.settings, graph.options, graph.engine)
    assert isinstance(graph, BlockGraph)
    return graph


def _matrix(block: Block, users: int) -> Matrix:
    from scipy.sparse import csr_matrix

    present = np.ones(len(block.neighbours), bool)
    return csr_matrix((present, block.neighbours, block.starts), shape=(users, users))


def follow_matrix(graph: BlockGraph) -> Matrix:
    return _matrix(graph.follows().whole(), graph.size)


def friend_matrix(graph: BlockGraph) -> Matrix:
    """The undirected simple graph, with each edge in both of its rows."""
    return _matrix(graph.view(View(Direction.FRIENDS)).whole(), graph.size)


def lowest_of_each(groups: Vector) -> Vector:
    """Label each user's group by its lowest member."""
    _, lowest, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return lowest[inverse]
