"""What is timed, in named suites."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.inputs import graph_file, parquet_file, tweets_file
from benchmarks.posts import POSTS, posts_file

SIX = ("degrees", "separation", "dijkstra", "pagerank", "components", "triangles")
ANALYSES = {
    "strong": "NetworKit",
    "cores": "NetworKit",
    "communities": "NetworKit",
    "recommend": "igraph",
    "stats": "igraph",
    "scores": "igraph",
}
TWEETS, FEW_TWEETS = "tweets-4000000", "tweets-400000"
POST_JOBS = ("wordcount", "hashtags", "network")
INSIGHT = ("terms", "timeline", "topics", "posts-report")
MANY_BLOCKS = {"degrees": "64 blocks", "components": "64 blocks", "triangles": "16 blocks"}
ON_POLARS = ("degrees", "pagerank", "components")
ON_GRAPHFRAMES = [*(("twitter", job) for job in SIX), ("circles", "degrees")]
ENTRIES = [
    ("ten-lines", "degrees"),
    ("twitter", "pagerank"),
    ("rmat-24m", "pagerank"),
    (TWEETS, "wordcount"),
    (TWEETS, "median"),
]


@dataclass(frozen=True)
class Trial:
    input: str
    jobs: tuple[str, ...]
    tool: str

    @property
    def key(self) -> str:
        return f"{self.input} | {' '.join(self.jobs)} | {self.tool}"

    @property
    def cap(self) -> float:
        """Seconds after which a peer is stopped, and its time reported as a bound."""
        if self.input.endswith(".parquet"):
            return 300
        is_large = self.input != "twitter"
        if is_large and (self.tool == "GraphFrames" or (self.tool, self.jobs) == ("GraphX", SIX)):
            return 60
        return 120 if self.tool in ("GraphX", "GraphFrames", "NetworKit", "igraph") else 1200

    def path(self) -> Path:
        if "posts." in self.input:
            return posts_file(self.input)
        if self.input.endswith(".parquet"):
            return parquet_file(self.input)
        if self.input.startswith("tweets"):
            return tweets_file(int(self.input.partition("-")[2]))
        name = self.input.removesuffix("-text")
        return graph_file(name, weighted="dijkstra" in self.jobs, text_ids=name != self.input)


def _each(name: str, jobs: tuple[str, ...], *tools: str) -> list[Trial]:
    return [Trial(name, (job,), tool) for job in jobs for tool in ("command", *tools)]


def _together(name: str, *tools: str) -> list[Trial]:
    return [Trial(name, SIX, tool) for tool in ("command", *tools)]


SUITES = {
    "large": _each("rmat-24m", SIX, "GraphX", "GraphFrames", "NetworKit"),
    "twitter": [
        *_each("twitter", SIX, "GraphX"),
        *_together("twitter", "GraphX"),
        *_each("twitter", ("report",)),
    ],
    "blocks": _together("rmat-24m", "4 blocks"),
    "executors": [
        *_each("rmat-24m", SIX, "4 blocks", "GraphX"),
        *_each("rmat-24m", ("pagerank",), "2 executors", "GraphX on 2 executors"),
        *_each("ten-lines", ("degrees",), "4 blocks", "Spark SQL"),
    ],
    "many-blocks": [
        trial
        for job, many in MANY_BLOCKS.items()
        for trial in _each("sparse", (job,), "4 blocks", many)
    ],
    "tweets": [
        *_each(TWEETS, ("wordcount",), "Spark SQL"),
        *_each(TWEETS, ("median",), "DuckDB"),
        *_each(FEW_TWEETS, ("wordcount", "median")),
    ],
    "posts": [
        trial
        for form in POSTS
        for trial in _each(f"posts.{form}", POST_JOBS, "DuckDB on posts")
        + _each(f"tenth-posts.{form}", POST_JOBS)
    ],
    "insight": _each("2m-posts.csv", ("wordcount",), "DuckDB on posts")
    + _each("2m-posts.csv", INSIGHT),
    "analyses": [
        trial
        for name in ("twitter", "circles")
        for job, peer in ANALYSES.items()
        for trial in _each(name, (job,), peer)
    ],
    "graphframes": [
        trial
        for name, job in ON_GRAPHFRAMES
        for trial in _each(name, (job,), "GraphFrames", "our GraphFrames")
    ],
    "entries": [
        *_each("ten-lines", ("degrees",), "Spark SQL"),
        *(t for name, job in ENTRIES for t in _each(name, (job,), "spark-submit.sh", "library")),
    ],
    "polars": _each("rmat-24m.parquet", ON_POLARS, "library on Polars"),
    "frames": _each(
        "rmat-24m.parquet", ("pagerank",), "library", "library on Connect", "GraphFrames"
    ),
    "shapes": [
        *_together("circles", "GraphX", "NetworKit"),
        *_together("grid", "GraphX", "NetworKit"),
        *_each("rmat-24m-text", ("pagerank",)),
    ],
    "scale": _each("rmat-240m", ("pagerank", "components")),
}
