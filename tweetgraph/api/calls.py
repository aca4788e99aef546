"""One call of the library: from its arguments to a task, and from the result to a table."""

import logging
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tweetgraph.api.arguments import Arguments, arguments_of, options_of, stream_arguments
from tweetgraph.api.kinds import Kind
from tweetgraph.api.loaded import LoadedGraph
from tweetgraph.errors import UnusedArgument, UsageError
from tweetgraph.graph.options import GraphOptions, LoadOptions
from tweetgraph.job import Job
from tweetgraph.jobs.compute import check_tasks, compute, record, write
from tweetgraph.jobs.loader import Loader
from tweetgraph.jobs.task import GraphRequest, Task, settings_for
from tweetgraph.output import Output
from tweetgraph.session import Session
from tweetgraph.settings import Settings
from tweetgraph.sinks.progress import progress_in_a_notebook
from tweetgraph.sources.catalog import is_in_catalog
lazy from tweetgraph.api.on_spark import our_python, running_or_new, settings_of
lazy from tweetgraph.jobs import streaming

_log = logging.getLogger("tweetgraph")
_records: dict[int, dict[str, Any]] = {}


def totals(result: object) -> dict[str, Any]:
    """What the command's --json prints, for a table just as a job returned it."""
    if id(result) not in _records:
        raise UsageError("Only the table that a job returned has totals, not one made from it.")
    return dict(_records[id(result)])


def call(job: Job[Any], data: Any, keywords: dict[str, Any], kind: Kind | None = None) -> Any:
    """`kind` is that of the result, where it is not the input's own."""
    streamed, keywords = stream_arguments(job, keywords)
    with ExitStack() as stack:
        graph = None
        if isinstance(data, LoadedGraph) and issubclass(job.options, GraphOptions):
            given, options, frames, kind = _on_loaded(job, data, keywords)
            session = stack.enter_context(data.graph.session.child())
            graph = data.graph.for_one_call(stack)
        else:
            given, options, frames, own_kind = arguments_of(
                job.options, data, keywords, lambda options: job.needs(options).weights
            )
            session = stack.enter_context(_session_for(kind := kind or own_kind))
        stack.enter_context(_working(session))
        output = options if isinstance(options, Output) else streamed or Output()
        task = Task(job, given, options, output, frames=frames)
        if not session.running_spark:
            session.settings = settings_for([task], session.settings)
        check_tasks(loader := Loader(session, [task], graph))
        result = streaming.stream(task, loader) if streamed else compute(task, loader)
        with session.progress.phase("write", "Making the result"):
            remarks = write(task, result, loader) if output.output and not streamed else []
            table = kind.convert(session, result)
        for remark in filter(None, [result.remark, *remarks]):
            session.say(remark)
        _records[id(table)] = record(task, result, loader)
        weakref.finalize(table, _records.pop, id(table), None)
        return table


def _on_loaded(job: Job[Any], loaded: LoadedGraph, keywords: dict[str, Any]) -> Arguments:
    usual = {"keep_duplicates": loaded.graph.options.keep_duplicates}
    options, frames = options_of(job.options, usual | keywords)
    fixed = {each.name for each in GraphOptions.parameters()} - {"undirected", "keep_duplicates"}
    options.refuse(fixed, "must be given when the graph is loaded")
    if "names" in frames:
        raise UnusedArgument("users must be given when the graph is loaded.")
    if job.needs(options).weights and not loaded.graph.options.weighted:
        raise UsageError(f"{job.name} needs a graph that was loaded with weighted=True.")
    return Arguments((), options, frames, loaded.kind)


def load(data: Any, keywords: dict[str, Any], kind: Kind | None) -> LoadedGraph:
    given, options, frames, own_kind = arguments_of(
        LoadOptions, data, keywords, lambda options: options.weighted
    )
    request = GraphRequest(given or (), frames.get("names") or options.names, options)
    with ExitStack() as on_failure:
        session = on_failure.enter_context(_session_for(kind := kind or own_kind))
        if isinstance(given, tuple) and any(map(is_in_catalog, given)) and not kind.spark:
            session.settings = session.settings.with_catalog()
        with _working(session):
            graph = Loader(session, []).load_graph(request)
        on_failure.pop_all()
    return LoadedGraph(graph, kind)


class _LibrarySession(Session):
    def start_spark(self) -> Any:
        """For several blocks or a URI. The program's own Spark is used if it has one."""
        spark = running_or_new(self.settings)
        self.settings = settings_of(spark)
        self.enter_context(our_python(spark, self.settings))
        return spark


def _session_for(kind: Kind) -> Session:
    if kind.spark:
        settings = settings_of(kind.spark)
    else:  # whatever cluster the site's defaults name
        settings = Settings.for_new_session({"spark.master": "local[*]"})
    return _LibrarySession(settings, kind.spark, _log.info, _log.warning)


@contextmanager
def _working(session: Session) -> Iterator[None]:
    session.progress.lap()  # the time since the last call is the caller's
    with progress_in_a_notebook(session), ExitStack() as stack:
        if spark := session.running_spark:
            stack.enter_context(our_python(spark, session.settings))
        yield
