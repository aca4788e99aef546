"""The whole graph in one process, as the SciPy matrix that libraries take."""

from typing import TypeAlias

import numpy as np

from tweetgraph import lazy
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Block
from tweetgraph.kernels.compiled import Vector

Matrix: TypeAlias = "lazy.sparse.csr_matrix[np.bool_]"


def _matrix(block: Block, users: int) -> Matrix:
    present = np.ones(len(block.neighbours), bool)
    return lazy.sparse.csr_matrix((present, block.neighbours, block.starts), shape=(users, users))


def follow_matrix(graph: BlockGraph) -> Matrix:
    return _matrix(graph.follows().whole(), graph.size)


def lowest_of_each(groups: Vector) -> Vector:
    """Label each user's group by its lowest member."""
    lowest = np.full(groups.max() + 1, len(groups))
    np.minimum.at(lowest, groups, np.arange(len(groups)))
    return lowest[groups]
