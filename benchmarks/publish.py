"""Write the tables of docs/performance.md and the README from saved results."""

from benchmarks.figures import README, Results, after_start, against, table, write_table
from benchmarks.plan import (
    ANALYSES,
    EVERY_JOB,
    FORMATS,
    FRAMES,
    LARGE,
    MANY_BLOCKS,
    ON_GRAPHFRAMES,
    POST_JOBS,
    SHAPES,
    SIX,
    TWITTER,
    WAYS_IN,
    peers_for,
)

_PEERS = ("DuckDB", "Polars with SciPy", "NetworKit", "igraph")


def _beside(r: Results, name: str, job: str, columns: tuple[str, ...]) -> list[object]:
    ours, timed = r.time(name, job), peers_for(job, every=name == LARGE)
    peers = (peer in timed and against(ours, r.time(name, job, peer)) for peer in columns)
    return [job, ours, *peers, r.peak(name, job)]


def _graphs(r: Results) -> str:
    rows = ([name, *_beside(r, name, job, _PEERS)] for name in SHAPES for job in SIX)
    return table(f"Input|Job|tweetgraph|{'|'.join(_PEERS)}|Our memory", rows)


def _formats(r: Results) -> str:
    rows = (
        [label, *_beside(r, name, job, _PEERS[:2])]
        for name, label in FORMATS.items()
        for job in ("degrees", "pagerank")
    )
    return table(f"rmat-24m as|Job|tweetgraph|{'|'.join(_PEERS[:2])}|Our memory", rows)


def _small(r: Results) -> str:
    def row(label: str, job: str, tool: str = "command") -> list[object]:
        ours = r.time("three-lines.txt", job, tool)
        peer = r.time("three-lines.txt", job, "NetworkX")
        return [label, ours, tool != "--help" and against(ours, peer)]

    rows = [row(job, job) for job in ("degrees", "pagerank")]
    rows.append(row("degrees, the first time after a plain `pip install`", "degrees", "first run"))
    rows.append(row("`--help`", "degrees", "--help"))
    return table("Three lines|tweetgraph|NetworkX", rows)


def _scale(r: Results) -> str:
    name = "rmat-240m.txt"
    rows = ([job, r.time(name, job), r.peak(name, job)] for job in ("pagerank", "components"))
    return table("240 million rows|tweetgraph|Memory", rows)


def _posts(r: Results) -> str:
    def row(name: str, job: str) -> list[object]:
        ours = r.time(name, job)
        return [name, job, ours, against(ours, r.time(name, job, "DuckDB")), r.peak(name, job)]

    return table("Input|Job|tweetgraph|DuckDB|Our memory", (row(*each) for each in POST_JOBS))


def _analyses(r: Results) -> str:
    def cells(name: str, job: str) -> list[object]:
        ours, peer = (r.time(name, job, tool, after_start) for tool in ("command", ANALYSES[job]))
        return [ours, against(ours, peer)]

    rows = (
        [job, peer, *cells(TWITTER, job), *cells("circles.txt", job)]
        for job, peer in ANALYSES.items()
    )
    return table("Job|Peer|Ours on Twitter|Peer|Ours on circles|Peer", rows)


def _ways_in(r: Results) -> str:
    rows = ([name, job, *(r.time(name, job, way) for way in WAYS_IN)] for name, job in EVERY_JOB)
    return table("Input|Job|Command|spark-submit.sh|Library", rows)


def _frames(r: Results) -> str:
    def row(tool: str) -> list[object]:
        ours, peer = (r.time("rmat-24m.parquet", "pagerank", t) for t in (tool, "GraphFrames"))
        return [tool, ours, tool != FRAMES[0] and against(ours, peer)]

    return table("PageRank of a|tweetgraph|GraphFrames", map(row, FRAMES))


def _on_executors(r: Results, job: str) -> list[object]:
    ours = r.time(LARGE, job, "4 blocks")
    return [ours, *(against(ours, r.time(LARGE, job, p)) for p in ("GraphX", "GraphFrames"))]


def _executors(r: Results) -> str:
    ours, peer = (r.time(LARGE, "pagerank", t) for t in ("2 executors", "GraphX on 2 executors"))
    rows = [[job, *_on_executors(r, job)] for job in SIX]
    rows.append(["pagerank, on two separate executors", ours, against(ours, peer), ""])
    for label, tool in (("degrees of three lines", "4 blocks"), ("That in Spark SQL", "Spark SQL")):
        rows.append([label, r.time("three-lines.txt", "degrees", tool), "", ""])
    return table("Job|Four blocks|GraphX|GraphFrames", rows)


def _many_blocks(r: Results) -> str:
    def cells(job: str, tool: str) -> str:
        return f"{r.time('sparse.txt', job, tool)}, {r.peak('sparse.txt', job, tool)}"

    rows = ([j, cells(j, "4 blocks"), f"{n}: {cells(j, n)}"] for j, n in MANY_BLOCKS.items())
    return table("Job|Four blocks|Many", rows)


def _graphframes(r: Results) -> str:
    def row(name: str, job: str) -> list[object]:
        ours = r.time(name, job, "our GraphFrames")
        return [name, job, ours, against(ours, r.time(name, job, "GraphFrames"))]

    rows = (row(name, job) for name, job in ON_GRAPHFRAMES)
    return table("Input|Job|`--engine graphframes`|GraphFrames by hand", rows)


def _headline_one_machine(r: Results) -> str:
    def row(job: str) -> list[object]:
        ours, peers = r.time(LARGE, job), peers_for(job, every=True)
        times = {peer: time for peer in peers if (time := r.time(LARGE, job, peer))}
        best = min(times, key=lambda peer: times[peer].seconds, default="")
        return [job, ours, best, against(ours, times.get(best))]

    return table("On one machine, with no JVM|tweetgraph|The fastest peer|Its time", map(row, SIX))


def _headline_executors(r: Results) -> str:
    rows = ([job, *_on_executors(r, job)] for job in SIX)
    return table("On Spark's executors|tweetgraph|GraphX|GraphFrames", rows)


def publish(saved: dict[str, list[dict]]) -> None:
    results = Results(saved)
    headlines = (_headline_one_machine, _headline_executors)
    one_machine = (_graphs, _formats, _small, _scale, _posts, _analyses, _ways_in)
    for make in (*headlines, *one_machine, _frames, _executors, _many_blocks, _graphframes):
        results.lacks_one = False
        made, name = make(results), make.__name__.strip("_").replace("_", "-")
        if not results.lacks_one:  # else the table of an earlier, fuller run stays
            write_table(name, made, *([README] if make in headlines else []))
