"""What is timed, in named suites."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.inputs import graph_file, tweets_file
from benchmarks.posts import POSTS, posts_file

LARGE, TWITTER, TWEETS, SOME_POSTS = "rmat-24m.txt", "twitter.txt", "tweets.txt", "2m-posts.csv"
SIX = ("degrees", "separation", "dijkstra", "pagerank", "components", "triangles")
SHAPES = (LARGE, "rmat-24m.parquet", "crawl.csv")
FORMATS = {
    "rmat-24m.csv": "CSV with a header",
    "rmat-24m-text.csv": "The same with text ids",
    "rmat-24m.txt.gz": "gzip",
    "rmat-24m.jsonl": "JSON Lines",
    "rmat-24m.folder": "10,000 CSV files",
}
POST_JOBS = [
    *((f"posts.{form}", job) for form in POSTS for job in ("wordcount", "hashtags", "network")),
    *((f"folder-posts.{form}", "wordcount") for form in POSTS),
    (TWEETS, "wordcount"),
    (TWEETS, "median"),
]
ANALYSES = {
    "strong": "Polars with SciPy",
    "cores": "NetworKit",
    "communities": "NetworKit",
    "recommend": "igraph",
    "stats": "igraph",
    "scores": "igraph",
}
WAYS_IN = ("command", "spark-submit.sh", "library")
_MORE = ("betweenness", "closeness", "hits", "similar", "subgraph", "report")
_ON_POSTS = ("wordcount", "terms", "median", "network", "timeline", "topics", "posts-report")
EVERY_JOB = [
    ("three-lines.txt", "degrees"),
    (LARGE, "pagerank"),
    *((TWITTER, job) for job in (*SIX, *ANALYSES, *_MORE)),
    *((SOME_POSTS, job) for job in _ON_POSTS),
]
FRAMES = ("Polars frame", "Spark frame", "Connect frame")
MANY_BLOCKS = {"degrees": "64 blocks", "components": "64 blocks", "triangles": "16 blocks"}
ON_GRAPHFRAMES = [(TWITTER, "pagerank"), (TWITTER, "triangles"), ("circles.txt", "degrees")]
_CAPS = {"igraph": 120, "NetworKit": 120, "GraphX": 120, "GraphFrames": 60}


@dataclass(frozen=True)
class Trial:
    input: str
    job: str
    tool: str

    @property
    def key(self) -> str:
        return f"{self.input} | {self.job} | {self.tool}"

    @property
    def cap(self) -> float:
        """Seconds after which a peer is stopped, and its time reported as a bound."""
        return _CAPS.get(self.tool, 1200)

    def path(self) -> Path:
        if "posts." in self.input:
            return posts_file(self.input)
        if self.input == TWEETS:
            return tweets_file(4_000_000)
        return graph_file(self.input, weighted=self.job == "dijkstra")


def peers_for(job: str, *, every: bool = False) -> list[str]:
    """Those that can be the fastest on one machine, or all that have the job."""
    if job == "degrees":
        return ["DuckDB", "Polars with SciPy"]
    quick = [] if job == "triangles" else ["Polars with SciPy"]  # its product would not fit
    return [*quick, "NetworKit", "igraph"] if every else quick or ["NetworKit"]


def _beside(name: str, job: str, *tools: str) -> list[Trial]:
    """The command goes first, since the others' answers are checked against its own."""
    return [Trial(name, job, tool) for tool in ("command", *tools)]


def _all(groups: object) -> list[Trial]:
    return [trial for group in groups for trial in group]


SUITES = {
    "small": [
        *_beside("three-lines.txt", "degrees", "NetworkX", "first run", "--help"),
        *_beside("three-lines.txt", "pagerank", "NetworkX"),
    ],
    "graphs": _all(
        _beside(name, job, *peers_for(job, every=name == LARGE)) for name in SHAPES for job in SIX
    ),
    "formats": _all(
        _beside(name, job, *peers_for(job)) for name in FORMATS for job in ("degrees", "pagerank")
    ),
    "scale": _all(_beside("rmat-240m.txt", job) for job in ("pagerank", "components")),
    "posts": _all(_beside(name, job, "DuckDB") for name, job in POST_JOBS),
    "analyses": _all(
        _beside(name, job, peer)
        for name in (TWITTER, "circles.txt")
        for job, peer in ANALYSES.items()
    ),
    "ways-in": _all(_beside(name, job, *WAYS_IN[1:]) for name, job in EVERY_JOB),
    "frames": _beside("rmat-24m.parquet", "pagerank", *FRAMES, "GraphFrames"),
    "executors": [
        *_all(_beside(LARGE, job, "4 blocks", "GraphX", "GraphFrames") for job in SIX),
        *_beside(LARGE, "pagerank", "2 executors", "GraphX on 2 executors"),
        *_beside("three-lines.txt", "degrees", "4 blocks", "Spark SQL"),
    ],
    "many-blocks": _all(_beside("sparse.txt", j, "4 blocks", n) for j, n in MANY_BLOCKS.items()),
    "graphframes": _all(
        _beside(name, job, "our GraphFrames", "GraphFrames") for name, job in ON_GRAPHFRAMES
    ),
}
SUITES["quick"] = SUITES["small"] + SUITES["formats"]
