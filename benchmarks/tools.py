"""The command line that runs one job on one input with each tool."""

import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pyarrow.parquet as pq
import pyspark

from benchmarks.inputs import WORK
from benchmarks.jobs import output_name, request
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
    "first run": [],
}
_MODULES = {
    "library": ("library", "path"),
    "Polars frame": ("library", "polars"),
    "Spark frame": ("on_spark", "library"),
    "Connect frame": ("on_spark", "connect"),
    "GraphFrames": ("on_spark", "graphframes"),
    "Spark SQL": ("on_spark", "sql"),
    "Polars with SciPy": ("graph_libraries", "scipy"),
    "NetworKit": ("graph_libraries", "networkit"),
    "igraph": ("graph_libraries", "igraph"),
    "NetworkX": ("on_networkx", "networkx"),
    "DuckDB": ("on_duckdb", "duckdb"),
}
ENVIRONMENT = os.environ | {
    "TWEETGRAPH_PYTHON": sys.executable,
    "PYSPARK_PYTHON": sys.executable,
    **_LOCAL_CLUSTER,
}


def on_two_executors() -> None:
    os.environ.update(_LOCAL_CLUSTER)


def writes_a_header(tool: str) -> bool:
    return tool in OURS or tool == "library" or tool.endswith("frame")


def _first_user(path: Path) -> str:
    if path.suffix == ".parquet" and "posts" not in path.name:
        return str(pq.ParquetFile(path).read_row_group(0)[0][0])
    if path.is_dir() or path.suffix not in (".txt", ".csv"):
        return "0"
    with path.open(errors="replace") as file:
        found = re.search(r"(?m)^\d+", file.read(1000))
    return found[0] if found else "0"


def command(tool: str, path: Path, output: Path, job: str) -> list[str]:
    """The result goes to output/JOB.tsv, or from Spark to the folder output/JOB."""
    source = _first_user(path)
    if tool == "--help":
        return [str(BIN / "tweetgraph"), tool]
    if tool in OURS:
        return _ours(tool, path, output, source, job)
    arguments = [str(path), str(output), source, job]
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


def _ours(tool: str, path: Path, output: Path, source: str, label: str) -> list[str]:
    name, options = request(label, source)
    words = [f"--{key}" if value is True else f"--{key}={value}" for key, value in options.items()]
    words += [f"--tweets={path}" if label == "posts-report" else str(path)]
    words += [f"--output={output / output_name(label)}", "--json", "--quiet", *OURS[tool]]
    program = ROOT / tool if tool == "spark-submit.sh" else BIN / "tweetgraph"
    uncached = ["env", f"NUMBA_CACHE_DIR={output}/kernels"] if tool == "first run" else []
    return [*uncached, str(program), name, *words]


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
