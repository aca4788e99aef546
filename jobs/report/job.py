"""The report as a job. It reads a follow graph, posts, or both."""

from dataclasses import dataclass
from typing import Annotated, Any

import pyarrow as pa

from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.options import GraphOptions
from tweetgraph.job import Needs, job
from tweetgraph.options import Option
from tweetgraph.output import PageOutput
from tweetgraph.result import Result
from tweetgraph.text.counting import CountOptions, Language
from tweetgraph.text.read.options import FORMATS, PostColumns
lazy from tweetgraph.jobs.report.page import build_page
lazy from tweetgraph.text.tweets import Tweets


@dataclass(frozen=True, kw_only=True)
class ReportOptions(PostColumns, GraphOptions, PageOutput):
    tweets: Annotated[
        Any, Option("Posts, with or without follows.", "INPUT", repeats=True, is_path=True)
    ] = ()
    title: Annotated[str | None, Option("The page's title.")] = None
    language: Language = "en"
    # With no follows it is the posts' format, and whichever input has it checks it.
    known_formats = tuple(dict.fromkeys([*GraphOptions.known_formats, *FORMATS]))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.language != "en":
            CountOptions(kind="terms", language=self.language)  # refuses an unknown one


@job(ReportOptions, "page", Needs(whole_graph=160), output=PageOutput)
def report(
    first: BlockGraph | Tweets,
    options: ReportOptions,
    tweets: Tweets | None = None,
) -> Result:
    """One offline HTML page: who matters, which groups there are, and what they say."""
    graph, tweets = (first, tweets) if isinstance(first, BlockGraph) else (None, first)
    page, totals = build_page(graph, tweets, options.title, options.top, options.language)
    path = pa.table({"page": pa.array([options.output], pa.large_string())})
    return Result(first.session.threads.spread([path]), totals, page=page)
