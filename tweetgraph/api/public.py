"""What `tweetgraph.NAME` gives: a function for each job in the catalog, and a few for loading."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Any, Protocol, cast, get_args, overload

lazy from graphframes import GraphFrame
lazy from pyspark.sql import DataFrame, SparkSession

from tweetgraph.api.calls import call, load, totals
from tweetgraph.api.kinds import is_instance, on_spark
from tweetgraph.api.loaded import LoadedGraph
from tweetgraph.graph.options import GraphOptions, LoadOptions
from tweetgraph.job import GraphFrameLike, Job
from tweetgraph.jobs import catalog
from tweetgraph.options import Options
from tweetgraph.text.read.options import TweetOptions
lazy from tweetgraph.text import table

_ERRORS = ("InputError", "NotConverged", "TooLarge", "TweetgraphError", "UsageError")


def named(name: str) -> Any:
    listed = (LoadedGraph, load_graph, read_graph, read_tweets, totals, with_result)
    others = {cast(Any, each).__name__: each for each in listed}
    if name == "__all__":
        return sorted([*_ERRORS, *others, *catalog.NAMES])
    if name in catalog.NAMES:
        return function_of(catalog.find(name))
    if name in others:
        return others[name]
    raise AttributeError(f"module 'tweetgraph' has no attribute {name!r}")


def function_of(job: Job[Any]) -> Callable[..., Any]:
    first = "graph" if issubclass(job.options, GraphOptions) else "tweets"

    def function(*args: Any, **kwargs: Any) -> Any:
        keywords = _by_name(function, args, kwargs)
        return call(job, keywords.pop(first, None), keywords)

    doc = f"{job.summary} Gives ({', '.join(job.columns)})."
    return _documented(function, job.name, doc, first, job.options)


def _documented(
    function: Any, name: str, doc: str, first: str, options: type[Options]
) -> Callable[..., Any]:
    """Give it the options as its own parameters, for help() and a notebook's completion."""
    types = {field.name: (get_args(field.type) or [Any])[0] for field in fields(options)}
    own = inspect.signature(options).parameters.values()
    function.__signature__ = inspect.Signature(
        [inspect.Parameter(first, inspect.Parameter.POSITIONAL_OR_KEYWORD)]
        + [parameter.replace(annotation=types[parameter.name]) for parameter in own]
    )
    helps = (f"{each.name}: {each.option.help}" for each in options.parameters())
    function.__doc__ = "\n".join([doc, "", *helps])
    function.__name__, function.__qualname__, function.__module__ = name, name, "tweetgraph"
    return cast(Callable[..., Any], function)


def _by_name(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Unknown keywords are left for the job to refuse, with a list of those that it takes."""
    signature = inspect.signature(function)
    known = {name: value for name, value in kwargs.items() if name in signature.parameters}
    return signature.bind_partial(*args, **known).arguments | kwargs


class _Reader[**P, R](Protocol):
    @overload
    def __call__(self, spark: SparkSession, data: Any, /, *a: P.args, **k: P.kwargs) -> R: ...
    @overload
    def __call__(self, data: Any, /, *a: P.args, **k: P.kwargs) -> R: ...


def _reader[**P, R](
    name: str, first: str, options: Callable[P, Options], read: Callable[..., R], doc: str
) -> _Reader[P, R]:
    """A function that may take a SparkSession first, and then gives Spark's DataFrames."""

    def function(*args: Any, spark: Any = None, **kwargs: Any) -> R:
        modules = ("pyspark.sql", "pyspark.sql.connect.session")
        if args and any(is_instance(args[0], module, "SparkSession") for module in modules):
            spark, args = args[0], args[1:]
        keywords = _by_name(function, args, kwargs)
        return read(keywords.pop(first, None), keywords, spark and on_spark(spark))

    return cast(_Reader[P, R], _documented(function, name, doc, first, cast(Any, options)))


_LOADING = "Load a graph once for several jobs. A SparkSession may come first."
load_graph = _reader("load_graph", "edges", LoadOptions, load, _LOADING)
read_graph = _reader("read_graph", "edges", LoadOptions, load, _LOADING)
read_tweets = _reader(
    "read_tweets",
    "paths",
    TweetOptions,
    lambda *arguments: call(table.read_tweets, *arguments),
    "The table of posts, in order. A SparkSession may come first.",
)


def with_result(graph: GraphFrameLike, result: DataFrame) -> Any:
    """A GraphFrame with the result's columns on its vertices, ready for motif queries."""
    columns = result.drop("name") if "name" in graph.vertices.columns else result
    kept = graph.vertices.drop(*(name for name in columns.columns if name != "id"))
    return GraphFrame(kept.join(columns, "id", how="left"), graph.edges)
