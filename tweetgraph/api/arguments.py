"""From a call's arguments to the input and the options that the command would have been given."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, NamedTuple

from tweetgraph.api.kinds import PANDAS, Kind, as_input, is_instance, networkx_tables
from tweetgraph.errors import UnusedArgument, UsageError
from tweetgraph.graph.options import GraphOptions
from tweetgraph.job import Job
from tweetgraph.jobs.task import LAYOUT_OPTIONS, SIDE_INPUTS, Given
from tweetgraph.options import Options
from tweetgraph.output import StreamedOutput
from tweetgraph.sources.frames import Frame


class Arguments(NamedTuple):
    given: Given | None
    options: Any
    frames: dict[str, Frame]
    """The tables that stand in for an option's files."""
    kind: Kind


def options_of(kind: type[Options], keywords: dict[str, Any]) -> tuple[Any, dict[str, Frame]]:
    known = [field.name for field in fields(kind)]
    if unknown := sorted(keywords.keys() - known):
        raise UnusedArgument(f"This job has no {unknown[0]}. It takes {', '.join(known)}.")
    values = {name: value for name, value in keywords.items() if value is not None}
    if "users" in values and not any(each.name == "users" for each in kind.parameters()):
        if "names" in values:
            raise UsageError("Give users or names, not both.")
        values["names"] = values.pop("users")
    values |= {
        name: as_input(values[name], SIDE_INPUTS[name])[0] for name in SIDE_INPUTS.keys() & values
    }
    frames = {name: values.pop(name) for name in SIDE_INPUTS if isinstance(values.get(name), Frame)}
    return kind.among(values), frames


def stream_arguments(
    job: Job[Any], keywords: dict[str, Any]
) -> tuple[StreamedOutput | None, dict[str, Any]]:
    """Where a stream writes, if the call asks for one, and the other keywords."""
    if job.output is not StreamedOutput or not (keywords.get("follow") or keywords.get("once")):
        return None, keywords
    own = {parameter.name for parameter in StreamedOutput.parameters()} - {"top"}
    return StreamedOutput.among(keywords), {k: v for k, v in keywords.items() if k not in own}


def arguments_of(
    declared: type[Options], data: Any, keywords: dict[str, Any], has_weights: Callable[[Any], bool]
) -> Arguments:
    options, frames = options_of(declared, keywords)
    is_graph, users = isinstance(options, GraphOptions), None
    if data is None and "tweets" in frames:  # a report on posts alone
        return Arguments(None, options, frames, as_input(keywords["tweets"], "")[1])
    if data is None and vars(options).get("tweets"):
        return Arguments(None, options, frames, PANDAS)
    if is_graph and is_instance(data, "graphframes", "GraphFrame"):
        users, (given, kind) = data.vertices, as_input(data.edges, "The GraphFrame")
    elif is_graph and is_instance(data, "networkx", "Graph"):
        weight = next(iter(options.stated_columns[2:]), "weight" if has_weights(options) else None)
        edges, users = networkx_tables(data, weight)
        given, kind = as_input(edges, "The graph")[0], PANDAS
        options = replace(options, undirected=options.undirected or not data.is_directed())
    else:
        given, kind = as_input(data, "The DataFrame")
    if users is not None and not options.names:
        frames = options_of(GraphOptions, {"names": users})[1] | frames
    if isinstance(given, Frame):
        for_files = [*LAYOUT_OPTIONS, "comments"] if is_graph else LAYOUT_OPTIONS
        has_files = any(map(vars(options).get, SIDE_INPUTS))
        options.refuse(for_files if has_files else [*for_files, "encoding"], "is only for files")
    elif not given:
        raise UsageError("The list of input paths is empty.")
    return Arguments(given, options, frames, kind)
