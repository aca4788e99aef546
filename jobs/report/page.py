"""Run the analyses on one loaded graph, and fill in the page. Every list in it has a fixed cap."""

from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jinja2 import Environment, StrictUndefined

from tweetgraph.graph.algorithms.communities import CommunityOptions, find_communities
from tweetgraph.graph.algorithms.components import weak_labels
from tweetgraph.graph.algorithms.degrees import DegreeOptions, degrees
from tweetgraph.graph.algorithms.pagerank import PageRankOptions, pagerank
from tweetgraph.graph.algorithms.stats import graph_figures, is_sampled, pairs_by_hops
from tweetgraph.graph.base import Graph
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.in_memory import friend_matrix
from tweetgraph.jobs.report import charts
from tweetgraph.jobs.report.community_map import Community, community_map, largest_communities
from tweetgraph.result import Result, Totals
from tweetgraph.text.algorithms.median import History, medians_after
from tweetgraph.text.algorithms.wordcount import WordCountOptions, wordcount
from tweetgraph.text.tweets import Tweets

_MOST_BARS = 50
_MEDIAN_POINTS = 600
_FILLER = """
    a about all an and any are as at be but by can do for from had has have he her his how i i'm
    if in is it it's just me more my no not of on or our out rt she so some that the their them
    they this to up us was we were what when who will with you your
"""


@dataclass(frozen=True)
class Panel:
    title: str
    caption: str
    svg: str
    communities: list[Community] | None = None


def build_page(
    graph: BlockGraph, tweets: Tweets | None, title: str, top: int | None
) -> tuple[str, Totals]:
    bars = min(top or 10, _MOST_BARS)
    pairs_at = pairs_by_hops(graph)
    figures = graph_figures(graph, pairs_at)
    counts, ranks = degrees.run(graph, DegreeOptions()), pagerank.run(graph, PageRankOptions())
    groups, group_totals = _groups(graph, ranks.table())
    sections = {
        "Who matters": _leaders(counts, ranks, bars),
        "Which groups there are": groups,
        "How it is connected": _shape(graph, counts.table(), pairs_at, figures),
    }
    totals = figures | group_totals
    if tweets:
        sections["What they talk about"], tweet_totals = _talk(tweets, bars)
        totals |= tweet_totals

    template = (files(__package__) / "template.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.from_string(template).render(
        title=charts.shortened(title, 120),
        headlines=_headlines(graph, totals),
        sections=sections,
        skipped=sum(source.left_out["skipped_lines"] for source in (graph, tweets) if source),
    )
    summary: Totals = {
        k: totals[k] for k in ("edges", "communities", "modularity", "tweets") if k in totals
    }
    return page, summary


def _headlines(graph: Graph, totals: Totals) -> list[tuple[str, str]]:
    about = "≈ " if is_sampled(graph) else ""
    headlines = [
        (f"{totals['nodes']:,}", "users"),
        (f"{totals['edges']:,}", "links" if graph.options.undirected else "follows"),
        (f"{totals['reciprocity']:.0%}", "of follows are returned"),
        (f"{about}{totals['effective_diameter']:.1f}", "steps join 90% of connected pairs"),
        (f"{totals['communities']:,}", "communities"),
        (f"{totals['triangles']:,}", "triangles"),
        (f"{totals['avg_clustering']:.2f}", "average clustering"),
    ]
    last = ("tweets", "tweets") if "tweets" in totals else ("components", "components")
    return [*headlines, (f"{totals[last[0]]:,}", last[1])]


def user_labels(users: pa.Table) -> list[str]:
    return [str(user.get("name") or user["id"]) for user in users.to_pylist()]


def _leaders(counts: Result, ranks: Result, bars: int) -> list[Panel]:
    followed = Result(counts.tables, ranking=[("followers", "descending"), ("id", "ascending")])
    by_followers, by_rank = followed.top(bars), ranks.top(bars)
    return [
        Panel(
            "Most followed",
            "The users with the most followers inside this graph.",
            charts.ranking(
                user_labels(by_followers), by_followers["followers"].to_pylist(), "{:,}"
            ),
        ),
        Panel(
            "Highest PageRank",
            "Each user's share of all rank: high if their followers are well followed too.",
            charts.ranking(user_labels(by_rank), by_rank["rank"].to_pylist(), "{:.2%}"),
        ),
    ]


def _groups(graph: BlockGraph, ranks: pa.Table) -> tuple[list[Panel], Totals]:
    friends = friend_matrix(graph)
    labels, score = find_communities(graph, CommunityOptions())
    count = len(np.unique(labels))
    shown = largest_communities(
        labels, ranks["rank"].to_numpy(), lambda u: user_labels(ranks.take(u))
    )
    which = (
        "communities" if len(shown) == count else f"{len(shown)} largest of {count:,} communities"
    )
    caption = (
        f"The {which}: a circle's area is its number of users, and a line's width the links "
        f"between two. Modularity is {score:.2f}, where 0 is chance and 1 the sharpest split."
    )
    panel = Panel("Communities", caption, community_map(friends, labels, shown), shown)
    return [panel], {"communities": count, "modularity": score}


def _shape(
    graph: BlockGraph, counts: pa.Table, pairs_at: np.ndarray, figures: Totals
) -> list[Panel]:
    sides = {side: counts[side].to_numpy() for side in ("followers", "following")}
    sizes = np.bincount(weak_labels(graph))
    largest = f"The largest of {figures['components']:,} holds {sizes.max() / graph.size:.1%}."
    largest = "Here everyone is in one." if figures["components"] == 1 else largest
    source = "a sample of users" if is_sampled(graph) else "every user"
    return [
        Panel(
            "Degree distribution",
            "How many users have at least so many followers, or follow so many. On these log "
            "axes a straight line would be a power law.",
            charts.degree_distribution(sides),
        ),
        Panel(
            "Degrees of separation",
            f"How many follows, in either direction, lie between {source} and the others.",
            charts.separation(pairs_at),
        ),
        Panel(
            "Component sizes",
            f"Sets of users with no follow to or from the rest. {largest}",
            charts.component_sizes(sizes[sizes > 0]),
        ),
    ]


def _telling(counts: pa.Table) -> pa.Table:
    is_word = pc.match_substring_regex(counts["word"], r"^\pL[^/]*$")
    is_filler = pc.is_in(counts["word"], pa.array(_FILLER.split(), pa.large_string()))
    return counts.filter(pc.and_not(is_word, is_filler))


def _talk(tweets: Tweets, bars: int) -> tuple[list[Panel], Totals]:
    def top(kind: Literal["words", "hashtags"]) -> str:
        counts = wordcount.run(tweets, WordCountOptions(kind=kind, lowercase=True))
        tables = counts.tables.map(_telling) if kind == "words" else counts.tables
        rows = replace(counts, tables=tables).top(bars)
        return charts.ranking(rows["word"].to_pylist(), rows["count"].to_pylist(), "{:,}")

    result, history = medians_after(History(), tweets)
    marks = np.unique(np.linspace(1, len(history), _MEDIAN_POINTS).round())
    points = pa.concat_tables(
        result.tables.map(lambda rows: rows.filter(np.isin(rows["tweet"], marks))).collect()
    )
    panels = [
        Panel("Top hashtags", "The most used hashtags, whatever their case.", top("hashtags")),
        Panel("Top words", "The most used, without tags, links or English filler.", top("words")),
        Panel(
            "Running median",
            "The median number of distinct words in a tweet, over all tweets up to that one.",
            charts.running_median(points["tweet"].to_numpy(), points["median"].to_numpy()),
        ),
    ]
    return panels, {"tweets": len(history)}
