"""What the page says of posts: when they came, what is in them, and what each community says."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.jobs.report import charts
from tweetgraph.jobs.report.panels import Community, Item, Panel, Section, counted
from tweetgraph.kernels.compiled import Vector, joined
from tweetgraph.result import Result
from tweetgraph.sources.cells import mask
from tweetgraph.text.algorithms.median import History, medians_after
from tweetgraph.text.algorithms.wordcount import WordCountOptions, wordcount
from tweetgraph.text.periods import Period, period_numbers, period_starts
from tweetgraph.text.tally import Tally, merge
from tweetgraph.text.telling import telling_terms
from tweetgraph.text.tweets import Tweets
from tweetgraph.text.users import Groups, retweeted

_MOST_PERIODS = 200
_POSTS_FOR_A_SHARE = 40  # in a usual period, or the shares are mostly chance
_FEWEST_FOR_A_SHARE = 5
_MEDIAN_POINTS = 600
_HASHTAGS, _LINKS = WordCountOptions(kind="hashtags", lowercase=True), WordCountOptions(kind="urls")
_MOST_ITEMS, _LONGEST_TEXT, _LONGEST_LINK = 20, 280, 2000
_PERIODS: tuple[Period, ...] = ("hour", "day", "week", "month")
_HOURS = pa.schema({"hour": pa.timestamp("us"), "series": pa.int64(), "count_all": pa.int64()})


class Posts:
    def __init__(self, tweets: Tweets, language: str) -> None:
        def survey(posts: pa.Table) -> tuple[Counter[str], pa.Table]:
            is_retweet = mask(retweeted(posts).is_valid())
            authored = len(posts) - posts["author"].null_count
            counts = Counter(posts=len(posts), authored=authored, retweets=int(is_retweet.sum()))
            return counts, _by_hour(posts, is_retweet)

        self.tweets = tweets
        self._terms = WordCountOptions(kind="terms", language=language)
        found = [
            item for _, item in tweets.digest(survey, ("author", "retweet_of", "time")).collect()
        ]
        counts = sum((own for own, _ in found), Counter())
        self.count, self._retweets = counts["posts"], counts["retweets"]
        self.has_authors = bool(counts["authored"])
        self._hours = pa.concat_tables([_HOURS.empty_table(), *(hours for _, hours in found)])

    @property
    def title(self) -> str:
        days = [f"{t.day} {t:%B %Y}" for t in pc.min_max(self._hours["hour"]).as_py().values() if t]
        posts = counted(self.count, "post")
        return f"{posts} from {' to '.join(dict.fromkeys(days))}" if days else posts

    @property
    def headlines(self) -> list[tuple[str, str]]:
        figures = [(f"{self.count:,}", "posts")]
        if 100 * self._retweets > self.count:
            figures.append((f"{self._retweets / self.count:.0%}", "are retweets"))
        return figures

    def section(self, bars: int) -> Section:
        panels = self._activity()
        for options, title, caption in [
            (
                self._terms,
                "Top terms",
                "The most used words, without links, mentions or stop words.",
            ),
            (_HASHTAGS, "Top hashtags", "The most used hashtags, whatever their case."),
        ]:
            if rows := [row for row in self._top(options, 3 * bars) if _says_much(row[0])][:bars]:
                words, counts = zip(*rows, strict=True)
                panels.append(Panel(title, caption, charts.ranking(words, counts, "{:,}".format)))
        panels += self._median()
        most = min(bars, _MOST_ITEMS)
        if links := [(link, count) for link, count in self._top(_LINKS, most) if count > 1]:
            items = [Item(count, charts.shortened(link, 90), _safe(link)) for link, count in links]
            panels.append(Panel("Most shared links", "How often each was posted.", items=items))
        if items := self._most_retweeted(most):
            caption = "How often each post was retweeted within this collection."
            panels.append(Panel("Most shared posts", caption, is_wide=True, items=items))
        return Section("What they talk about", panels, [])

    def _top(self, options: WordCountOptions, count: int) -> list[tuple[str, int]]:
        rows = wordcount.run(self.tweets, options).top(count)
        return list(zip(rows["word"].to_pylist(), rows["count"].to_pylist(), strict=True))

    def _activity(self) -> list[Panel]:
        if not (binned := _binned(self._hours, 2, _MOST_PERIODS)):
            return []
        period, starts, counts, left_out = binned
        left_out += self.count - pc.sum(self._hours["count_all"]).as_py()
        caption = f"Posts each {period}, in UTC."
        if left_out:
            caption += f" Left out for a time that is missing or far from the rest: {left_out:,}."
        series = {"posts": charts.BLUE, "retweets": charts.ORANGE}
        return [Panel("Activity", caption, charts.over_time(starts, counts, series))]

    def _median(self) -> list[Panel]:
        result, history = medians_after(History(), self.tweets)
        if len(history.tweets_by_count) < 2:
            return []
        marks = np.unique(np.linspace(1, len(history), _MEDIAN_POINTS).round())
        points = pa.concat_tables(
            result.tables.map(lambda rows: rows.filter(np.isin(rows["tweet"], marks))).collect()
        )
        caption = "The median number of distinct words in a post, over all posts up to that one."
        chart = charts.running_median(points["tweet"].to_numpy(), points["median"].to_numpy())
        return [Panel("Running median", caption, chart)]

    def _most_retweeted(self, count: int) -> list[Item]:
        def retweets(posts: pa.Table) -> Tally:
            texts = joined(posts["text"]).filter(retweeted(posts).is_valid()).drop_null()
            found = pc.value_counts(pc.utf8_slice_codeunits(texts, 0, _LONGEST_TEXT + 1))
            return Tally(found.field("values"), found.field("counts").to_numpy())

        tallies = self.tweets.digest(retweets, ("author", "retweet_of"))
        merged = merge(self.tweets.workers, tallies.map(lambda item: item[1]))
        tables = merged.map(lambda tally: pa.table({"text": tally.keys, "count": tally.counts}))
        rows = Result(tables, ranking=[("count", "descending"), ("text", "ascending")]).top(count)
        return [
            Item(
                row["count"],
                charts.shortened(" ".join(row["text"].removeprefix("RT ").split()), _LONGEST_TEXT),
            )
            for row in rows.to_pylist()
            if row["count"] > 1 and row["text"].strip()
        ]

    def share_by(self, groups: Groups) -> float:
        """Of the posts, those whose authors are in one."""
        shared = self.tweets.share(groups)
        found = self.tweets.digest(lambda p: (shared.value.of(p["author"]) >= 0).sum(), ("author",))
        return float(sum(count for _, count in found.collect()) / max(1, self.count))

    def describe(self, rows: list[Community], groups: Groups, shown: Vector) -> list[Panel]:
        """Fill in what those groups say, and give a chart of their shares over time."""
        for options, most in [(self._terms, 7), (_HASHTAGS, 3)]:
            found = telling_terms(self.tweets, groups, options, 3 * most)
            for row, number in zip(rows, shown, strict=True):
                own = found.filter((pc.field("group") == number) & (pc.field("count") > 1))
                terms = list(filter(_says_much, own["term"].to_pylist()))[:most]
                setattr(row, options.kind, [charts.shortened(term, 30) for term in terms])
        if len(rows) < 2 or not len(self._hours):
            return []

        places = np.full(groups.size + 1, len(rows))  # the last is for an author in no group
        places[shown] = np.arange(len(rows))
        shared = self.tweets.share((groups, places))

        def by_hour(posts: pa.Table) -> pa.Table:
            return _by_hour(posts, shared.value[1][shared.value[0].of(posts["author"])])

        found = self.tweets.digest(by_hour, ("author", "retweet_of", "time")).collect()
        hours = pa.concat_tables(own for _, own in found)
        most = min(_MOST_PERIODS, max(12, self.count // _POSTS_FOR_A_SHARE))
        if not (binned := _binned(hours, len(rows) + 1, most)):
            return []
        period, starts, counts, _ = binned
        counts[:, counts.sum(axis=0) < _FEWEST_FOR_A_SHARE] = 0
        if np.count_nonzero(counts[:-1].sum(axis=0)) < 2:
            return []
        series = {str(place): row.colour for place, row in enumerate(rows)}
        chart = charts.over_time(starts, counts, series, as_shares=True)
        caption = f"Each community's share of all the posts in each {period} that has enough."
        return [Panel("Share over time", caption, chart)]


def _by_hour(posts: pa.Table, series: Vector) -> pa.Table:
    """How many of the posts that have a time are in each hour and series."""
    hours = pc.floor_temporal(posts["time"].cast(pa.timestamp("us")), unit="hour")
    table = pa.table({"hour": hours, "series": series.astype(np.int64)}).drop_null()
    return table.group_by(["hour", "series"], use_threads=False).aggregate([([], "count_all")])


def _binned(hours: pa.Table, series: int, most: int) -> tuple[Period, Vector, Vector, int] | None:
    """The period, its bounds, each series' counts, and the posts left out. None for one period."""
    if not len(hours):
        return None
    times, counts = period_numbers(hours["hour"], "hour"), hours["count_all"].to_numpy()
    # A few posts from long before, such as pinned ones, would squeeze all the rest into one bar.
    low, high = np.quantile(times, [0.01, 0.99], weights=counts, method="inverted_cdf")
    is_near = np.abs(times - (low + high) / 2) <= 1.5 * (high - low + 1)
    for period in _PERIODS:
        numbers = period_numbers(hours["hour"], period)
        first, last = numbers[is_near].min(), numbers[is_near].max()
        if last - first < most:
            break
    first = max(first, last - 6 * _MOST_PERIODS)
    if first == last:
        return None
    is_near &= numbers >= first
    binned = np.zeros((series, last - first + 1))
    places = hours["series"].to_numpy()[is_near], numbers[is_near] - first
    np.add.at(binned, places, counts[is_near])
    bounds = period_starts(np.arange(first, last + 2), period)
    return period, bounds, binned, int(counts[~is_near].sum())


def _says_much(term: str) -> bool:
    """A number or a lone letter does not, out of its sentence."""
    return not re.fullmatch(r"[\d.,]+|[a-z]", term)


def _safe(link: str) -> str | None:
    is_web = re.fullmatch(r"https?://[^\s\x00-\x1f]+", link, re.IGNORECASE)
    return link if is_web and len(link) <= _LONGEST_LINK else None
