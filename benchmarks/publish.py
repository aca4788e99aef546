"""Write the tables and the chart of docs/performance.md from saved results."""

from matplotlib.figure import Figure

from benchmarks.figures import PAGE, Results, after_start, against, computing, table, write_table
from benchmarks.plan import (
    ANALYSES,
    ENTRIES,
    FEW_TWEETS,
    INSIGHT,
    MANY_BLOCKS,
    ON_GRAPHFRAMES,
    ON_POLARS,
    POST_JOBS,
    SIX,
    TWEETS,
)
from benchmarks.posts import POSTS

LARGE, HUGE = "rmat-24m", "rmat-240m"


def _large(r: Results) -> str:
    def row(job: str) -> list[object]:
        ours = r.time(LARGE, job, "command")
        targets = {
            "GraphX": {"pagerank": 4, "triangles": 8}.get(job, 2),
            "GraphFrames": 5,
            "NetworKit": 1,
        }
        peers = [against(ours, r.time(LARGE, job, peer), n) for peer, n in targets.items()]
        return [job, ours, *peers, r.peak(LARGE, job)]

    return table("Job|tweetgraph|GraphX|GraphFrames|NetworKit|Our peak memory", map(row, SIX))


def _computing(r: Results) -> str:
    def row(job: str) -> list[object]:
        one = r.time(LARGE, job, "command", computing)
        four = r.time(LARGE, SIX, "4 blocks", lambda run: computing(run["jobs"][SIX.index(job)]))
        graphx = r.time(LARGE, job, "GraphX", computing)
        return [job, one, against(one, graphx, 10), four, against(four, graphx, 2)]

    return table("Job|One block|GraphX|Four blocks on executors|GraphX", map(row, SIX))


def _executors(r: Results) -> str:
    def row(
        job: str, ours: str = "4 blocks", peer: str = "GraphX", target: int = 3
    ) -> list[object]:
        time = r.time(LARGE, job, ours)
        label = job if ours == "4 blocks" else f"{job}, on two separate executors"
        return [
            label,
            r.time(LARGE, job, "command"),
            time,
            against(time, r.time(LARGE, job, peer), target),
        ]

    rows = [row(job, target=6 if job == "pagerank" else 3) for job in SIX]
    rows.append(row("pagerank", "2 executors", "GraphX on 2 executors"))
    for label, tool in (
        ("degrees of ten lines", "4 blocks"),
        ("the same in Spark SQL", "Spark SQL"),
    ):
        rows.append([label, "", r.time("ten-lines", "degrees", tool), ""])
    return table("Job|One block|Four blocks|GraphX", rows)


def _many_blocks(r: Results) -> str:
    def cells(job: str, tool: str) -> str:
        return f"{r.time('sparse', job, tool)}, {r.peak('sparse', job, tool)}"

    rows = (
        [job, cells(job, "4 blocks"), f"{n}: {cells(job, n)}"] for job, n in MANY_BLOCKS.items()
    )
    return table("Job|Four blocks|Many", rows)


def _twitter(r: Results) -> str:
    def row(label: str, jobs: object, theirs: object, target: float) -> list[object]:
        ours = r.time("twitter", jobs, "command")
        return [label, ours, against(ours, r.time("twitter", theirs, "GraphX"), target)]

    rows = [row(job, job, job, 1) for job in SIX]
    rows += [
        row("all six in one run", SIX, SIX, 3),
        row("report, against all six", "report", SIX, 1),
    ]
    return table("Job|tweetgraph|GraphX", rows)


def _shapes(r: Results) -> str:
    def row(name: str) -> list[object]:
        ours = r.time(name, SIX, "command")
        peers = [
            against(ours, r.time(name, SIX, p), n) for p, n in (("GraphX", 2), ("NetworKit", 1))
        ]
        return [name, ours, *peers]

    return table("Graph|tweetgraph|GraphX|NetworKit", map(row, ("circles", "grid")))


def _graphframes(r: Results) -> str:
    def row(name: str, job: str) -> list[object]:
        ours = r.time(name, job, "our GraphFrames")
        return [name, job, ours, against(ours, r.time(name, job, "GraphFrames"), 1 / 1.1)]

    rows = (row(name, job) for name, job in ON_GRAPHFRAMES)
    return table("Graph|Job|`--engine graphframes`|GraphFrames by hand", rows)


def _tweets(r: Results) -> str:
    def row(job: str, peer: str, target: float) -> list[object]:
        ours = r.time(TWEETS, job, "command", after_start)
        theirs = against(ours, r.time(TWEETS, job, peer, after_start), target)
        return [job, r.time(FEW_TWEETS, job, "command", after_start), ours, f"{peer}: {theirs}"]

    rows = [row("wordcount", "Spark SQL", 3), row("median", "DuckDB", 2)]
    return table("Job|50 MB|500 MB|Peer, 500 MB", rows)


def _posts(r: Results) -> str:
    def row(form: str, job: str) -> list[object]:
        name = f"posts.{form}"
        ours, tenth = r.time(name, job, "command"), r.time(f"tenth-{name}", job, "command")
        peer = against(
            ours, r.time(name, job, "DuckDB on posts"), 1 / 1.5 if form == "jsonl" else 1
        )
        growth = ours and tenth and f"{ours.seconds / tenth.seconds:.1f}x"
        return [name, job, ours, peer, r.peak(name, job), growth]

    rows = (row(form, job) for form in POSTS for job in POST_JOBS)
    return table("Input|Job|tweetgraph|DuckDB|Our peak memory|Against a tenth of it", rows)


def _insight(r: Results) -> str:
    name = "2m-posts.csv"
    plain = r.time(name, "wordcount", "DuckDB on posts")

    def row(job: str) -> list[object]:
        ours = r.time(name, job, "command")
        times = ours and plain and f"{ours.seconds / plain.seconds:.1f}"
        return [job.removeprefix("posts-"), ours, times, r.peak(name, job)]

    return table(
        "Job|tweetgraph|In DuckDB's word counts|Peak memory", map(row, ("wordcount", *INSIGHT))
    )


def _analyses(r: Results) -> str:
    def cells(name: str, job: str) -> list[object]:
        ours = r.time(name, job, "command", after_start)
        return [ours, against(ours, r.time(name, job, ANALYSES[job], after_start))]

    rows = (
        [job, peer, *cells("twitter", job), *cells("circles", job)]
        for job, peer in ANALYSES.items()
    )
    return table("Job|Peer|Twitter|Peer|circles|Peer", rows)


def _entries(r: Results) -> str:
    tools = ("command", "spark-submit.sh", "library")
    rows = [[name, job, *(r.time(name, job, tool) for tool in tools)] for name, job in ENTRIES]
    rows.append(
        ["ten-lines", "stock PySpark script", "", "", r.time("ten-lines", "degrees", "Spark SQL")]
    )
    return table("Input|Job|Command|spark-submit.sh|Script with a SparkSession", rows)


def _polars(r: Results) -> str:
    def row(job: str) -> list[object]:
        name = f"{LARGE}.parquet"
        call = r.time(name, job, "library on Polars", computing)
        return [job, call, against(call, r.time(name, job, "command"))]

    return table("Job|A first call on a Polars frame|The command on Parquet", map(row, ON_POLARS))


def _frames(r: Results) -> str:
    def row(label: str, tool: str) -> list[object]:
        ours, peer = (r.time(f"{LARGE}.parquet", "pagerank", t) for t in (tool, "GraphFrames"))
        return [label, ours, against(ours, peer, 5)]

    rows = [row("Classic", "library"), row("Connect", "library on Connect")]
    return table("Session|tweetgraph|GraphFrames by hand, on classic Spark", rows)


def _growth(r: Results) -> str:
    def row(name: str, job: str, limit: int) -> list[object]:
        base, grown = r.time(LARGE, job, "command"), r.time(name, job, "command")
        ratio = grown.seconds / base.seconds if base and grown else 0
        verdict = f"{ratio:.1f}x" if ratio <= limit else f"**{ratio:.1f}x, over {limit}x**"
        return [name, job, grown, ratio and verdict, r.peak(name, job)]

    rows = [
        row(f"{LARGE}-text", "pagerank", 2),
        row(HUGE, "pagerank", 12),
        row(HUGE, "components", 12),
    ]
    return table("Input|Job|Time|Against rmat-24m|Peak memory", rows)


def _chart(r: Results) -> None:
    axes = Figure((7, 4.6), layout="constrained").add_subplot()
    colours = {
        "command": "#2f6db5",
        "NetworKit": "#2e8b57",
        "GraphX": "#d9822b",
        "GraphFrames": "#8b949e",
    }
    for place, (tool, colour) in enumerate(colours.items()):
        times = {at: t for at, job in enumerate(SIX) if (t := r.time(LARGE, job, tool))}
        rows = [at + 0.21 * (place - 1.5) for at in times]
        label = "tweetgraph" if tool == "command" else tool
        bars = axes.barh(rows, [t.seconds for t in times.values()], 0.19, color=colour, label=label)
        axes.bar_label(bars, [str(t).rstrip("¹²") for t in times.values()], padding=3, fontsize=8)
    axes.set_yticks(range(len(SIX)), SIX)
    axes.set(xlabel="seconds, file to file, 24 million rows (> marks a run that was stopped)")
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    axes.figure.savefig(PAGE.with_suffix(".png"), dpi=110)


def publish(saved: dict[str, list[dict]]) -> None:
    results = Results(saved)
    for make in (
        _large,
        _computing,
        _executors,
        _many_blocks,
        _twitter,
        _shapes,
        _graphframes,
        _tweets,
        _posts,
        _insight,
        _analyses,
        _entries,
        _polars,
        _frames,
        _growth,
    ):
        results.lacks_one = False
        made = make(results)
        if not results.lacks_one:  # else the table of an earlier, fuller run stays
            write_table(make.__name__.lstrip("_"), made)
            if make is _large:
                _chart(results)
