"""Fast follow-graph and tweet analysis on any DataFrame. docs/python-api.md is the guide."""

from typing import TYPE_CHECKING

from tweetgraph.errors import InputError as InputError
from tweetgraph.errors import NotConverged as NotConverged
from tweetgraph.errors import TooLarge as TooLarge
from tweetgraph.errors import TweetgraphError as TweetgraphError
from tweetgraph.errors import UsageError as UsageError

if TYPE_CHECKING:
    from tweetgraph.api.calls import totals as totals
    from tweetgraph.api.loaded import LoadedGraph as LoadedGraph
    from tweetgraph.api.public import load_graph as load_graph
    from tweetgraph.api.public import read_graph as read_graph
    from tweetgraph.api.public import read_tweets as read_tweets
    from tweetgraph.api.public import with_result as with_result
    from tweetgraph.graph.algorithms.betweenness import betweenness as betweenness
    from tweetgraph.graph.algorithms.closeness import closeness as closeness
    from tweetgraph.graph.algorithms.communities import communities as communities
    from tweetgraph.graph.algorithms.components import components as components
    from tweetgraph.graph.algorithms.cores import cores as cores
    from tweetgraph.graph.algorithms.degrees import degrees as degrees
    from tweetgraph.graph.algorithms.dijkstra import dijkstra as dijkstra
    from tweetgraph.graph.algorithms.hits import hits as hits
    from tweetgraph.graph.algorithms.pagerank import pagerank as pagerank
    from tweetgraph.graph.algorithms.recommend import recommend as recommend
    from tweetgraph.graph.algorithms.scores import scores as scores
    from tweetgraph.graph.algorithms.separation import separation as separation
    from tweetgraph.graph.algorithms.similar import similar as similar
    from tweetgraph.graph.algorithms.stats import stats as stats
    from tweetgraph.graph.algorithms.subgraph import subgraph as subgraph
    from tweetgraph.graph.algorithms.triangles import triangles as triangles
    from tweetgraph.jobs.report.job import report as report
    from tweetgraph.jobs.topics import topics as topics
    from tweetgraph.text.algorithms.median import median as median
    from tweetgraph.text.algorithms.network import network as network
    from tweetgraph.text.algorithms.timeline import timeline as timeline
    from tweetgraph.text.algorithms.wordcount import wordcount as wordcount
else:
    lazy from tweetgraph.api.public import named as _named

    def __getattr__(name: str) -> object:
        """The library is imported on first use: the command and Spark's workers do without it."""
        if name.startswith("_") and name != "__all__":
            raise AttributeError(name)
        return globals().setdefault(name, _named(name))

    def __dir__() -> list[str]:
        return _named("__all__")
