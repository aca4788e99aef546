"""What a JVM needs from us, whether spark-submit.sh starts it or the command does."""

import re
import sys
import zipfile
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from os import environ
from pathlib import Path

from tweetgraph.settings import Settings, conf_text

CODE_ARCHIVE = "tweetgraph-code.zip"


def jvm_settings(settings: Settings, scratch: Path) -> dict[str, str]:
    values = {"spark.master": settings.master}
    if settings.is_local:
        values["spark.local.dir"] = str(scratch)
        # Halves the cost of a task. A socket's path has to be short.
        values["spark.python.unix.domain.socket.enabled"] = str(len(bytes(scratch)) < 60).lower()
        # Spark's 200 would be mostly empty tasks.
        values["spark.sql.shuffle.partitions"] = str(2 * settings.cores)
    values |= settings.values
    if values.get("spark.submit.deployMode") != "cluster":
        logging = scratch / "log4j2.properties"
        logging.write_text(conf_text(logging.name))
        ours = f'-Dlog4j2.configurationFile={logging.as_uri()} "-Djava.io.tmpdir={scratch}"'
        key = "spark.driver.defaultJavaOptions"
        values[key] = f"{ours} {values.get(key, '')}"
        if values.get("spark.sql.catalogImplementation") != "hive":
            values.setdefault("spark.sql.warehouse.dir", (scratch / "warehouse").as_uri())
    return values


def jvm_environment(settings: Settings) -> dict[str, str]:
    if settings.is_local:
        return {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    return {"PYSPARK_PYTHON": executor_python(settings)}


def executor_python(settings: Settings) -> str:
    """Unless told otherwise, executors use the Python at the same path as the driver's."""
    stated = settings.values.get("spark.pyspark.python")
    return stated or environ.get("PYSPARK_PYTHON") or sys.executable


def write_code_archive(folder: Path) -> Path:
    """With no dates and in one order, since Spark refuses other bytes under a name that it has."""

    def entries(item: Traversable, name: str) -> Iterator[tuple[str, Traversable]]:
        if item.is_file():
            yield name, item
        elif item.name != "__pycache__":
            for child in sorted(item.iterdir(), key=lambda child: child.name):
                yield from entries(child, f"{name}/{child.name}")

    with zipfile.ZipFile(folder / CODE_ARCHIVE, "w") as archive:
        for name, item in entries(files("tweetgraph"), "tweetgraph"):
            archive.writestr(zipfile.ZipInfo(name), item.read_bytes())
    return folder / CODE_ARCHIVE


def root_cause(trace: str) -> str:
    """The one line of a Java or Python trace that says what happened."""
    lines = re.findall(r"^.*?\b(\w*(?:Error|Exception)\b: .*)$", trace, re.MULTILINE)
    return str((lines or trace.strip().splitlines() or ["no reason given"])[-1])[:500]
