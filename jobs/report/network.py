"""The page's section on a network: its map, its communities, its leaders and its brokers."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from jinja2.utils import htmlsafe_json_dumps

from tweetgraph.graph.algorithms.betweenness import betweenness
from tweetgraph.graph.algorithms.communities import CommunityOptions
from tweetgraph.graph.algorithms.degrees import DegreeOptions, degrees
from tweetgraph.graph.algorithms.pagerank import PageRankOptions, pagerank
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.many_sources import SampleOptions
from tweetgraph.jobs.conversation import Camps
from tweetgraph.jobs.report import charts
from tweetgraph.jobs.report.panels import Community, Panel, Section, counted
from tweetgraph.jobs.report.posts import Posts
from tweetgraph.jobs.report.user_map import COLOURS, UserMap
from tweetgraph.kernels.compiled import Vector, joined
from tweetgraph.result import Totals
from tweetgraph.text.users import Groups, handles

_LEADERS, _IN_A_ROW = 4, 3
_STEPS_FOR_BROKERS = 1.5e9  # a ranking's first few need far fewer sources than every score does
_FEWEST_SOURCES = 128


class Wording(NamedTuple):
    heading: str
    weighted: bool
    ties: str
    incoming: str
    outgoing: str
    most: str
    most_caption: str
    rank_caption: str
    users: str
    camps: str


FOLLOWS = Wording(
    "Who follows whom",
    False,
    "follows",
    "Followers",
    "Following",
    "Most followed",
    "The users with the most followers inside this graph.",
    "Each user's share of all rank: high if their followers are well followed too.",
    "users in the follow graph",
    "communities of followers",
)
CONVERSATION = Wording(
    "Who talks to whom",
    True,
    "mentions, retweets, replies and quotes",
    "Addressed",
    "Addresses others",
    "Most addressed",
    "How many posts by others mention, retweet, answer or quote each user.",
    "Each user's share of all rank: high if those who address them are much addressed too.",
    "users in the conversation",
    "communities in it",
)


class Network:
    def __init__(self, graph: BlockGraph, wording: Wording) -> None:
        self.graph, self.wording, weighted = graph, wording, wording.weighted
        self.camps = Camps.of(graph, CommunityOptions(weighted=weighted))
        if wording is CONVERSATION:  # or whoever writes long threads would lead it
            graph = graph.with_edges(graph.edges.map(lambda e: e.where(e.src != e.dst)))
        counts = degrees.run(graph, DegreeOptions(weighted=weighted)).table()
        ranks = pagerank.run(graph, PageRankOptions(weighted=weighted)).table()
        sources = max(_FEWEST_SOURCES, int(_STEPS_FOR_BROKERS / (graph.size + graph.rows_read)))
        brokers = betweenness.run(graph, SampleOptions(samples=sources))
        self.incoming, self.outgoing = (counts[n].to_numpy() for n in ("followers", "following"))
        self.rank = ranks["rank"].to_numpy()
        self.between = brokers.table()["betweenness"].to_numpy()
        self.sources = sources if brokers.totals["estimate"] else None
        self.sizes = np.bincount(self.camps.numbers)
        largest = np.argsort(-self.sizes, kind="stable")[: len(COLOURS) - 1]
        self.shown: Vector = largest[self.sizes[largest] > 1]
        """The communities that get a colour and a row, largest first."""
        places = np.full(len(self.sizes), len(COLOURS) - 1)
        places[self.shown] = np.arange(len(self.shown))
        self.colours: Vector = places[self.camps.numbers]

    @property
    def totals(self) -> Totals:
        return {"communities": len(self.sizes), "modularity": self.camps.modularity}

    def _paths(self, betweenness: float) -> str:
        return charts.roughly(betweenness) if self.sources else _whole(betweenness)

    def names(self, users: Vector) -> list[str]:
        rows = self.graph.users.take(users).to_pylist()
        return [_brief(str(row.get("name") or row["id"])) for row in rows]

    def ids(self, users: Vector) -> list[str]:
        return [_brief(str(user)) for user in self.graph.ids.take(users).to_pylist()]

    def section(self, bars: int, posts: Posts | None) -> Section:
        wording, panels = self.wording, []
        if len(self.shown):
            panels += [self._map(), *self._communities(posts)]
        estimate = f" An estimate from {self.sources:,} starting users." if self.sources else ""
        brokers = f"How many of the shortest paths between other users go through each.{estimate}"
        rankings = [
            (wording.most, wording.most_caption, self.incoming, _whole),
            ("Brokers", brokers, self.between, self._paths),
            ("Highest PageRank", wording.rank_caption, self.rank, "{:.2%}".format),
        ]
        for title, caption, values, shown in rankings:
            best, has_room = _best(values, bars), sum(not p.is_wide for p in panels) < _IN_A_ROW
            if has_room and np.count_nonzero(values) > 1 and np.ptp(values) > 1e-9 * values.max():
                colours = [COLOURS[number] for number in self.colours[best]]
                chart = charts.ranking(self.names(best), values[best].tolist(), shown, colours)
                panels.append(Panel(title, caption, chart))
        headlines = [
            (f"{self.graph.size:,}", wording.users),
            (f"{len(self.sizes):,}", wording.camps),
        ]
        return Section(wording.heading, panels, headlines)

    def _map(self) -> Panel:
        drawn, wording = UserMap(self.graph, self.camps.numbers, self.rank), self.wording
        users = drawn.users
        caption = (
            f"Users are drawn together by their {wording.ties}. A larger dot has more PageRank."
        )
        if len(users) < self.graph.size:
            count = len(np.unique(self.camps.numbers[users]))
            which = (
                "every community"
                if count == len(self.sizes)
                else f"the {count:,} largest communities"
            )
            caption += (
                f" These are the leading {len(users):,} of {self.graph.size:,} users, from {which}."
            )
        scores = {
            "Community": self.ids(self.camps.labels[self.camps.numbers[users]]),
            wording.incoming: list(map(_whole, self.incoming[users])),
            wording.outgoing: list(map(_whole, self.outgoing[users])),
            "PageRank": [f"{value:.3%}" for value in self.rank[users]],
            "Betweenness": list(map(self._paths, self.between[users])),
        }
        names, colours = self.names(users), self.colours[users]
        data = drawn.data(names, colours) | {"ids": self.ids(users), "scores": [*scores.items()]}
        return Panel("Map", caption, drawn.svg(names, colours), is_wide=True, users=data)

    def _communities(self, posts: Posts | None) -> list[Panel]:
        rows = []
        for place, (number, label) in enumerate(
            zip(self.shown, self.ids(self.camps.labels[self.shown]), strict=True)
        ):
            leaders = _best(np.where(self.colours == place, self.rank, 0), _LEADERS)
            size = int(self.sizes[number])
            rows.append(
                Community(label, size, size / self.graph.size, COLOURS[place], self.names(leaders))
            )
        total = counted(len(self.sizes), "community", "communities")
        which = total if len(rows) == len(self.sizes) else f"{len(rows)} largest of {total}"
        caption = (
            f"The {which}, each labelled by its lowest id. Modularity is "
            f"{self.camps.modularity:.2f}, where 0 is chance and 1 the sharpest split."
        )
        over_time = []
        if posts and (groups := self._as_authors(posts)):
            over_time = posts.describe(rows, groups, self.shown)
            caption += " Terms and hashtags are those that mark each out from the others."
        return [Panel("Communities", caption, is_wide=True, communities=rows), *over_time]

    def _as_authors(self, posts: Posts) -> Groups | None:
        """If the users' ids, or else their names, are what most posts give as their authors."""
        for column in self.graph.users.columns:
            groups = self.camps.as_groups(handles(joined(column).cast(pa.large_string())))
            if self.wording is CONVERSATION or posts.share_by(groups) > 0.5:
                return groups
        return None


def _whole(value: float) -> str:
    return f"{value:,.0f}"


def _brief(text: str) -> str:
    """Short in bytes too, since the page has thousands and an escaped character takes six."""
    columns = 40
    while (
        len(
            htmlsafe_json_dumps(cut := charts.shortened(text, columns), ensure_ascii=False).encode()
        )
        > 90
    ):
        columns -= 4
    return cut


def _best(values: Vector, count: int) -> Vector:
    best = np.argsort(-values, kind="stable")[:count]
    return best[values[best] > 0]
