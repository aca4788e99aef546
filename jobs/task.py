"""A job as asked for: what to read, with which options, and where to write. Nothing has run yet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Self

from tweetgraph.errors import UsageError
from tweetgraph.graph.options import GraphOptions, LoadOptions
from tweetgraph.job import Job, Needs
from tweetgraph.options import Options, Parameter, Reading, Running, Writing, listed
from tweetgraph.output import Output, StreamedOutput
from tweetgraph.settings import Settings
from tweetgraph.sources.catalog import is_in_catalog
from tweetgraph.sources.frames import Frame
from tweetgraph.text.read.options import TweetOptions

type Given = tuple[str, ...] | Frame
"""The paths that a user named, or their DataFrame."""
LAYOUT_OPTIONS = ("format", "header", "separator", "skip_lines", "sheet")
"""Those that describe one input's files, and no other's."""
SIDE_INPUTS = {
    "names": "The table of users",
    "users": "The table of users",
    "pairs": "The table of pairs",
    "tweets": "The table of tweets",
}
"""The options that name a further input, and what errors call a DataFrame there."""


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    """Those of a whole run, however many jobs it has."""

    json: Annotated[bool, Writing("Print totals and times as JSON.")] = False
    quiet: Annotated[bool, Writing("No table, notes or progress.")] = False
    master: Annotated[str | None, Running("Spark's master. All local cores if not set.", "URL")] = (
        None
    )
    remote: Annotated[str | None, Running("A Spark Connect server, as sc://HOST.", "URL")] = None
    conf: Annotated[tuple[str, ...], Running("A Spark setting.", "KEY=VALUE", repeats=True)] = ()

    @property
    def spark_settings(self) -> dict[str, str]:
        pairs = [setting.partition("=") for setting in self.conf]
        for key, equals, _ in pairs:
            if not key or not equals:
                start = re.match(r"(spark[\w.]*)?", key)  # what follows may be a password
                raise UsageError(f"--conf takes KEY=VALUE, not '{start and start[0]}...'.")
        places = {"spark.master": self.master, "spark.remote": self.remote}
        return {key: value for key, _, value in pairs} | {k: v for k, v in places.items() if v}


@dataclass(frozen=True, kw_only=True)
class _Inputs(Options):
    input: Annotated[
        tuple[str, ...],
        Reading(
            "Files, folders, globs, URIs, - for standard input, table:NAME or sql:QUERY.",
            repeats=True,
            is_path=True,
        ),
    ] = ()


(INPUT,) = _Inputs.parameters()


def parameters_of(job: Job[Any]) -> dict[str, Parameter]:
    """All that the command or a run file may say of this job, by their names there."""
    groups = (job.options, job.output, RunOptions)
    return {each.flag: each for group in groups for each in group.parameters()}


@dataclass(frozen=True)
class GraphRequest:
    edges: Given
    names: Given
    options: LoadOptions

    @property
    def load_key(self) -> Self:
        """Requests with equal keys can share a load."""
        options = self.options
        # A line that is skipped for its weight is a good line to a job that reads none.
        weighted = options.weighted and options.skip_bad_lines
        shared = replace(options, weighted=weighted, undirected=False, keep_duplicates=False)
        return replace(self, options=shared)


@dataclass(frozen=True)
class TweetRequest:
    posts: Given
    options: TweetOptions


@dataclass(frozen=True)
class Task:
    job: Job[Any]
    input: Given | None
    """None for a report on posts alone."""
    options: Options
    output: Output
    run: RunOptions = field(default_factory=RunOptions)
    frames: Mapping[str, Frame] = field(default_factory=dict)
    """DataFrames that stand in for the files of an option, by its name."""

    def __post_init__(self) -> None:
        self.options.require_inputs(list(filter(self.given, SIDE_INPUTS)))
        if self.input is None:
            self.options.refuse(("names", "columns", "undirected"), "is for follows")

    @classmethod
    def of(cls, job: Job[Any], values: Mapping[str, Any]) -> Self:
        """From the values that the command or a run file has, by their fields' names."""
        paths, reads_posts_too = _Inputs.among(values).input, "tweets" in parameters_of(job)
        if not paths and not (reads_posts_too and values.get("tweets")):
            raise UsageError(f"{job.name} needs an input. {INPUT.option.help}")
        options, output = job.options.among(values), job.output.among(values)
        return cls(job, paths or None, options, output, RunOptions.among(values))

    @property
    def needs(self) -> Needs:
        return self.job.needs(self.options)

    @cached_property
    def graph(self) -> GraphRequest | None:
        if not isinstance(self.options, GraphOptions) or self.input is None:
            return None
        values = vars(self.options) | {"names": (), "weighted": self.needs.weights}
        return GraphRequest(self.input, self.given("names"), LoadOptions.among(values))

    @cached_property
    def tweets(self) -> TweetRequest | None:
        values = vars(self.options)
        if isinstance(self.options, TweetOptions):
            assert self.input is not None
            return TweetRequest(self.input, TweetOptions.among(values))
        if posts := self.given("tweets"):
            for_edges = LAYOUT_OPTIONS if self.graph else ()
            own = {name: value for name, value in values.items() if name not in for_edges}
            return TweetRequest(posts, TweetOptions.among(own))
        return None

    def given(self, option: str) -> Given:
        return self.frames.get(option) or tuple(listed(getattr(self.options, option, None)))

    @property
    def encoding(self) -> str:
        return str(vars(self.options)["encoding"])

    @property
    def path_groups(self) -> list[tuple[str, ...]]:
        """The paths of each of its inputs."""
        groups = (self.input, *map(self.given, SIDE_INPUTS))
        return [group for group in groups if isinstance(group, tuple) and group]

    @property
    def is_stream(self) -> bool:
        """It finds its own input and writes its own output, as they come."""
        output, options = self.output, self.options
        if not (isinstance(output, StreamedOutput) and isinstance(options, TweetOptions)):
            return False
        is_unstated = not (options.format or options.text_column or options.separator)
        is_line_by_line = is_unstated or options.format in ("lines", "jsonl")
        waits_for_all = output.output or self.run.json or options.skip_lines or any(options.period)
        is_live = self.input == ("-",) and is_line_by_line and not waits_for_all
        return output.follow or output.once or is_live


def settings_for(tasks: Sequence[Task], settings: Settings) -> Settings:
    names = [name for task in tasks for group in task.path_groups for name in group]
    names += [task.output.output or "" for task in tasks]
    return settings.with_catalog() if any(map(is_in_catalog, names)) else settings
