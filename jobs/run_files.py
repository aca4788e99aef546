"""Run files: several jobs in TOML, with the same options as their commands."""

import glob
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from tweetgraph.errors import InputError, UsageError
from tweetgraph.graph.options import GraphOptions, PerUserOptions
from tweetgraph.jobs import catalog
from tweetgraph.jobs.task import INPUT, RunOptions, Task, parameters_of
from tweetgraph.jobs.variables import Variables
from tweetgraph.options import Option, Options, Parameter, listed
from tweetgraph.output import Output
from tweetgraph.sources.catalog import is_in_catalog
from tweetgraph.sources.inputs import encoding_named, is_uri
from tweetgraph.text.read.options import PostColumns, TweetOptions


def _flags(*groups: type[Options]) -> set[str]:
    return {parameter.flag for group in groups for parameter in group.parameters()}


@dataclass(frozen=True, kw_only=True)
class _Assignments(Options):
    set: Annotated[
        tuple[str, ...], Option("The value of ${NAME} in the file.", "NAME=VALUE", repeats=True)
    ] = ()


_WHOLE_RUN = _flags(RunOptions)
_EVERY_JOB = {"overwrite", "top", "encoding", "skip-bad-lines", "engine", "blocks"}
OVERRIDES = [
    parameter
    for group in (_Assignments, RunOptions, GraphOptions, Output)
    for parameter in group.parameters()
    if parameter.flag in {*_WHOLE_RUN, *_EVERY_JOB, "set"}
]
"""What the command line may set, over the file's top level."""


def read_tasks(file: Path, overrides: Mapping[str, Any], variables: Variables) -> list[Task]:
    run = variables.fill(_read(file, overrides.get("encoding", "utf-8")))
    if "master" in overrides or "remote" in overrides:
        run = {key: value for key, value in run.items() if key not in ("master", "remote")}
    _require_known(run, {*_WHOLE_RUN, *_EVERY_JOB, "graph", "tweets", "job"}, str(file))
    graph, tweets = (_table(run.pop(key, {}), f"{file}: {key}") for key in ("graph", "tweets"))
    _require_known(graph, {"input", *_EVERY_JOB, *_flags(PerUserOptions)}, f"{file}: graph")
    _require_known(tweets, {"input", "overwrite", "top", *_flags(TweetOptions)}, f"{file}: tweets")
    entries = run.pop("job", None)
    if not isinstance(entries, list) or not entries:
        raise UsageError(f'{file} has no jobs. List them as job = [{{ name = "degrees" }}].')
    overrides = {**overrides, "conf": [*_conf(run.get("conf")), *overrides.get("conf", ())]}
    # A graph job that reads posts too takes these from the table of the tweet jobs.
    borrowed = {key: tweets[key] for key in _flags(PostColumns) & tweets.keys()}
    graph |= borrowed | {"tweets": tweets.get("input")}

    tasks = []
    for number, entry in enumerate(entries, 1):
        own = _table(entry, where := f"{file}: job {number}")
        if (name := own.pop("name", "")) not in catalog.NAMES:
            raise UsageError(f"{where} needs a name such as pagerank, not {name!r}.")
        job = catalog.find(name)
        known = parameters_of(job) | {"input": INPUT}
        _require_known(own, known.keys() - _WHOLE_RUN, where)
        given = run | (graph if issubclass(job.options, GraphOptions) else tweets) | own
        try:
            values = {
                known[key].name: _from_folder(file.parent, known[key], given[key])
                for key in given.keys() & known
            }
            tasks.append(Task.of(job, values | overrides))
        except UsageError as error:
            raise UsageError(f"{where} ({name}): {error}") from None
    return tasks


def _read(file: Path, encoding: str) -> dict[str, Any]:
    try:
        text = file.read_text(encoding_named(encoding))
    except UnicodeError:
        raise InputError(f"{file} is not {encoding}. Give its --encoding.") from None
    try:
        return _table(tomllib.loads(text.removeprefix("\ufeff")), str(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = ' A variable stands between quotes, as "${NAME}".' if "${" in text else ""
        raise UsageError(f"{file} is not TOML: {error}.{advice}") from None


def _table(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"{where} must be a table, such as {{ key = value }}.")
    return {key.replace("_", "-"): item for key, item in value.items()}


def _require_known(table: dict[str, Any], known: Collection[str], where: str) -> None:
    if unknown := sorted(table.keys() - known):
        raise UsageError(
            f"{where} has an unknown key, {unknown[0]}. It takes {', '.join(sorted(known))}."
        )


def _conf(value: object, prefix: str = "") -> list[str]:
    """A list of KEY=VALUE, or a table, whose keys TOML splits at their dots."""
    if isinstance(value, dict):
        return [pair for key, item in value.items() for pair in _conf(item, f"{prefix}{key}.")]
    if prefix:
        return [f"{prefix[:-1]}={str(value).lower() if isinstance(value, bool) else value}"]
    return list(map(str, listed(value)))


def _from_folder(folder: Path, parameter: Parameter, value: Any) -> Any:
    """Paths are relative to the run file."""

    def placed(path: str) -> str:
        if path == "-" or is_uri(path) or is_in_catalog(path) or path.startswith(("file:/", "~")):
            return path
        is_pattern = parameter.option.repeats and glob.has_magic(path)
        is_literal = not is_pattern or (folder / path).exists()
        return str(Path(folder if is_literal else glob.escape(str(folder)), path))

    if not parameter.option.is_path:
        return value
    paths = parameter.converted(value)
    return list(map(placed, paths)) if parameter.option.repeats else placed(paths)
