"""The command line that runs some jobs on one input with each tool."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pyspark

from benchmarks.inputs import WORK
from benchmarks.peers.on_spark import SETTINGS

BIN, ROOT = Path(sys.executable).parent, Path(__file__).parent.parent
# Spark's own small cluster: a master and two workers in the driver, and a JVM for each executor.
TWO_EXECUTORS = {
    "spark.master": "local-cluster[2,1,6144]",
    "spark.executor.memory": "6g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.cores.max": "2",
}
_LOCAL_CLUSTER = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_HOME": str(Path(pyspark.__file__).parent),
    "SPARK_SCALA_VERSION": "2.13",
}
OURS = {
    "command": [],
    "4 blocks": ["--blocks", "4"],
    "16 blocks": ["--blocks", "16"],
    "64 blocks": ["--blocks", "64", "--conf", "spark.default.parallelism=64"],
    "2 executors": ["--blocks", "4", *(f"--conf={k}={v}" for k, v in TWO_EXECUTORS.items())],
    "our GraphFrames": ["--engine", "graphframes"],
    "spark-submit.sh": [],
}
_MODULES = {
    "GraphFrames": ("on_spark", "graphframes"),
    "Spark SQL": ("on_spark", "sql"),
    "library": ("on_spark", "library"),
    "library on Connect": ("on_spark", "connect"),
    "library on Polars": ("on_polars", "polars"),
    "NetworKit": ("native", "networkit"),
    "igraph": ("native", "igraph"),
    "DuckDB": ("native", "duckdb"),
    "DuckDB on posts": ("posts", "duckdb"),
}
ENVIRONMENT = os.environ | {
    "TWEETGRAPH_PYTHON": sys.executable,
    "PYSPARK_PYTHON": sys.executable,
    **_LOCAL_CLUSTER,
}


def on_two_executors() -> None:
    os.environ.update(_LOCAL_CLUSTER)


def command(tool: str, path: Path, output: Path, jobs: tuple[str, ...]) -> list[str]:
    """Each job's result goes to output/JOB, or for tweetgraph's command to output/JOB.tsv."""
    with path.open(errors="replace") as file:
        first = file.readline().split()[0]
    source = first if first.isdecimal() else "0"
    if tool in OURS:
        return _ours(tool, path, output, source, jobs)
    arguments = [str(path), str(output), source, *jobs]
    if tool.startswith("GraphX"):
        spread = TWO_EXECUTORS | {"spark.driver.memory": "2g"} if tool != "GraphX" else {}
        settings = [f"--conf={key}={value}" for key, value in (SETTINGS | spread).items()]
        return [
            str(BIN / "spark-submit"),
            *settings,
            "--class=GraphXJobs",
            _graphx_jar(),
            *arguments,
        ]
    module, name = _MODULES[tool]
    return [sys.executable, "-m", f"benchmarks.peers.{module}", name, *arguments]


def _ours(tool: str, path: Path, output: Path, source: str, jobs: tuple[str, ...]) -> list[str]:
    options = {
        "separation": {"from": source},
        "dijkstra": {"from": source},
        "recommend": {"for": source},
        "pagerank": {"iterations": 20},
        "hashtags": {"name": "wordcount", "kind": "hashtags"},
        "scores": {"samples": 256},
        "terms": {"name": "wordcount", "kind": "terms"},
        "posts-report": {"name": "report", "input": [], "tweets": str(path)},
        "strong": {"name": "components", "strong": True},
    }
    lines = []
    for job in jobs:
        target = output / f"{job}{'.html' if job.endswith('report') else '.tsv'}"
        keys = {"name": job, "input": str(path), "output": str(target)} | options.get(job, {})
        lines += ["[[job]]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
    (WORK / "run.toml").write_text("\n".join(lines))
    program = ROOT / tool if tool == "spark-submit.sh" else BIN / "tweetgraph"
    return [str(program), "run", str(WORK / "run.toml"), "--json", "--quiet", *OURS[tool]]


@cache
def _graphx_jar() -> str:
    """PySpark ships both GraphX and the Scala compiler."""
    jar, source = (
        WORK / f"graphx-{pyspark.__version__}.jar",
        ROOT / "benchmarks/peers/GraphXJobs.scala",
    )
    if not jar.exists() or jar.stat().st_mtime < source.stat().st_mtime:
        jars = Path(pyspark.__file__).parent / "jars" / "*"
        compiler = ["java", "-cp", str(jars), "scala.tools.nsc.Main", "-usejavacp", "-nowarn"]
        subprocess.run([*compiler, "-d", str(jar), str(source)], check=True)
    return str(jar)
