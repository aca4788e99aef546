"""Run the analyses on what was given, and fill in the page. Every list in it has a fixed cap."""

from base64 import b64encode
from collections import Counter
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from tweetgraph.errors import InputError, TooLarge
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.jobs.conversation import conversation_graph
from tweetgraph.jobs.report.charts import shortened
from tweetgraph.jobs.report.network import CONVERSATION, FOLLOWS, Network
from tweetgraph.jobs.report.panels import Section, counted
from tweetgraph.jobs.report.posts import Posts
from tweetgraph.jobs.report.shape import shape_of
from tweetgraph.result import Totals
from tweetgraph.text.tweets import Tweets

_MOST_BARS = 50
_HEADLINES = 8
_MAP_SCRIPTS = (("plotly", "package_data/plotly.min.js"), (__package__, "map.js"))


def build_page(
    graph: BlockGraph | None,
    tweets: Tweets | None,
    title: str | None,
    top: int | None,
    language: str,
) -> tuple[str, Totals]:
    bars, posts = min(top or 10, _MOST_BARS), Posts(tweets, language) if tweets else None
    sections: list[Section] = []
    totals: Totals = {}
    notes: list[str] = []
    if posts:
        totals["tweets"] = posts.count
        if ties := posts.has_authors and _ties_or_why_not(posts.tweets, notes):
            conversation = Network(ties, CONVERSATION)
            sections.append(conversation.section(bars, posts))
            totals |= {"users": ties.size, **conversation.totals}
        sections.append(posts.section(bars))
    if graph:
        follows, (shape, figures) = Network(graph, FOLLOWS), shape_of(graph)
        sections += [follows.section(bars, posts), shape]
        totals |= {"users": graph.size, "edges": figures["edges"], **follows.totals}

    left_out = sum((source.left_out for source in (graph, tweets) if source), Counter())
    has_map = any(panel.users for section in sections for panel in section.panels)
    scripts = [_text(*place) for place in _MAP_SCRIPTS if has_map]
    headlines = [figure for section in sections for figure in section.headlines]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    page = environment.from_string(_text(__package__, "template.html")).render(
        title=shortened(title or _title(graph, posts), 120),
        headlines=[*(posts.headlines if posts else []), *headlines][:_HEADLINES],
        sections=[section for section in sections if section.panels],
        scripts={_digest(script): script for script in scripts},
        notes=notes,
        skipped=left_out["skipped_lines"],
    )
    return page, totals


def _ties_or_why_not(tweets: Tweets, notes: list[str]) -> BlockGraph | None:
    """Posts whose network is refused, as when their authors are only ids, still have words."""
    try:
        return conversation_graph(tweets)
    except (InputError, TooLarge) as error:
        notes.append("Who talks to whom could not be worked out from these posts.")
        tweets.session.warn(f"The page leaves out who talks to whom. {error}")
        return None


def _text(package: str, name: str) -> str:
    return (files(package) / name).read_text(encoding="utf-8")


def _digest(script: str) -> str:
    """By which the page's policy lets it run, and nothing else."""
    return b64encode(sha256(script.encode()).digest()).decode()


def _title(graph: BlockGraph | None, posts: Posts | None) -> str:
    parts = [posts.title] if posts else []
    if graph:
        parts.append(f"{'the' if posts else 'The'} follows of {counted(graph.size, 'user')}")
    return ", and ".join(parts)
