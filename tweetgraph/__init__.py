"""Fast follow-graph and tweet analysis for PySpark. docs/python-api.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tweetgraph.errors import InputError, NotConverged, TooLarge, TweetgraphError, UsageError

if TYPE_CHECKING:
    from tweetgraph.api.graphs import (
        communities,
        components,
        cores,
        degrees,
        dijkstra,
        pagerank,
        recommend,
        report,
        separation,
        stats,
        triangles,
        with_result,
    )
    from tweetgraph.api.loading import LoadedGraph, load_graph, read_graph
    from tweetgraph.api.tweets import median, network, read_tweets, wordcount

__all__ = [
    "InputError",
    "LoadedGraph",
    "NotConverged",
    "TooLarge",
    "TweetgraphError",
    "UsageError",
    "communities",
    "components",
    "cores",
    "degrees",
    "dijkstra",
    "load_graph",
    "median",
    "network",
    "pagerank",
    "read_graph",
    "read_tweets",
    "recommend",
    "report",
    "separation",
    "stats",
    "triangles",
    "with_result",
    "wordcount",
]


def __getattr__(name: str) -> Any:
    """Import the API on first use: the command and Spark's workers do without its imports."""
    if name in __all__:
        modules = (
            import_module(f"tweetgraph.api.{api}") for api in ("loading", "graphs", "tweets")
        )
        return next(getattr(module, name) for module in modules if hasattr(module, name))
    raise AttributeError(f"module 'tweetgraph' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
