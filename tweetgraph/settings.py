"""Spark's settings and tweetgraph's own: conf/, then the site's defaults, then the caller's."""

import os
import re
from collections.abc import Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import javaproperties

from tweetgraph.allowance import free_memory, usable_cores
from tweetgraph.errors import UsageError
from tweetgraph.redaction import remember_secrets

_LOCAL_MASTER = re.compile(r"local(?:\[(\*|[1-9]\d*)(?:\s*,\s*\d+)?\])?")
KAFKA_PREFIX = "spark.tweetgraph.kafka."
_BASELINE_BYTES = 512 << 20  # the JVM outside its heap, and Python before it has read anything
# Spark trims a value of everything up to the space, except line ends, which were escaped.
_TRIMMED = "".join(chr(code) for code in range(33) if chr(code) not in "\r\n")


def conf_text(name: str) -> str:
    return _conf_file(name).read_text(encoding="utf-8")


def _conf_file(name: str) -> Traversable:
    return files("tweetgraph") / "conf" / name


def read_properties(file: Traversable) -> dict[str, str]:
    """As Spark reads spark-defaults.conf: by Java's rules, and only its own keys."""
    try:
        values = javaproperties.loads(file.read_bytes().decode("utf-8-sig", "replace"))
    except ValueError as error:
        raise UsageError(f"{file} is not a properties file: {error}.") from None
    return {key: value.strip(_TRIMMED) for key, value in values.items() if key.startswith("spark.")}


def format_bytes(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return f"{size:.0f} bytes"


def format_limit(size: int) -> str:
    return f"{size >> 30} GiB" if size >= 1 << 30 else f"{size >> 20} MiB"


class Settings:
    OWN_KEYS = tuple(
        f"spark.tweetgraph.{name}"
        for name in ("memory", "splitBytes", "shards", "scratch", "inProcess", "graphframesJars")
    )

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = dict(values)
        remember_secrets(values)
        self.remote = self.values.get("spark.remote")
        """The address of a Spark Connect server."""
        self.master = self.remote or self.values.get("spark.master", "local[*]")
        self.is_local = not self.remote and bool(_LOCAL_MASTER.fullmatch(self.master))
        for key in self.values:
            is_known = key in self.OWN_KEYS or key.startswith(KAFKA_PREFIX)
            if key.startswith("spark.tweetgraph.") and not is_known:
                raise UsageError(f"{key} is no setting. There are {', '.join(self.OWN_KEYS)}.")

    @classmethod
    def for_new_session(cls, given: Mapping[str, str], *, with_site: bool = True) -> Settings:
        usual = os.environ.get("SPARK_REMOTE", "")  # it may be local[*], as we are already
        remote = given.get("spark.remote") or (usual if usual.startswith("sc://") else None)
        if "spark.remote" in given and "spark.master" in given:
            raise UsageError("Give --master or --remote, not both.")
        if remote and "spark.master" not in given:
            if not remote.startswith("sc://"):
                raise UsageError(f"--remote is such as sc://HOST:15002, not {remote}.")
            return cls({**given, "spark.remote": remote})  # the server has its own settings
        ours = read_properties(_conf_file("spark-defaults.conf"))
        chosen = ours | (site_defaults() if with_site else {}) | dict(given)
        is_local = cls(chosen).is_local
        defaults = read_properties(_conf_file("local.conf" if is_local else "cluster.conf"))
        if is_local:
            # Spark's 1 GB would be the whole of a local run's executor memory.
            defaults["spark.driver.memory"] = f"{max(1024, free_memory() // 3 >> 20)}m"
        return cls(defaults | chosen)

    def with_catalog(self) -> Settings:
        """With the lasting catalog that spark-sql has, unless another is chosen."""
        usual = {} if self.remote else {"spark.sql.catalogImplementation": "hive"}
        return Settings(usual | self.values)

    def own(self, name: str) -> str | None:
        return self.values.get(f"spark.tweetgraph.{name}")

    def amount(self, key: str, unit: str = "") -> int | None:
        """A count, or a size such as 512m."""
        if key not in self.values:
            return None
        found = re.fullmatch(r"(\d+)([kmgt]?)(b?)", self.values[key].strip().lower())
        if not found:
            raise UsageError(f"{key} must be a number such as 8 or 4g, not {self.values[key]!r}.")
        suffix = found[2] or ("" if found[3] else unit)
        return int(found[1]) << 10 * " kmgt".index(suffix or " ")

    @property
    def cores(self) -> int:
        local = _LOCAL_MASTER.fullmatch(self.master)
        if local and local[1] != "*":
            return int(local[1] or 1)
        return usable_cores()

    @property
    def memory(self) -> int:
        """The bytes that tweetgraph may use in the driver."""
        if stated := self.amount("spark.tweetgraph.memory"):
            return stated
        free = int(0.8 * free_memory())
        return free if self.has_own_machine else min(free, self._granted)

    @property
    def has_own_machine(self) -> bool:
        """The driver is on the user's machine, and not on what a cluster has granted it."""
        return self.is_local or bool(self.remote)

    @property
    def heap(self) -> int:
        return self.amount("spark.driver.memory", "m") or 1 << 30

    @property
    def task_memory(self) -> int:
        """The bytes that Python may use for one task on an executor."""
        if self.is_local:
            return self.memory // self.cores
        heap = self.amount("spark.executor.memory", "m") or 1 << 30
        overhead = self.amount("spark.executor.memoryOverhead", "m") or heap
        allowed = self.amount("spark.executor.pyspark.memory", "m") or overhead
        return allowed // (self.amount("spark.executor.cores") or 1)

    @property
    def _granted(self) -> int:
        heap = self.heap
        is_in_pod = self.values.get("spark.kubernetes.submitInDriver") == "true"
        if self.values.get("spark.submit.deployMode") != "cluster" and not is_in_pod:
            return heap  # the driver shares its machine, so it takes no more than its JVM does
        # In a container, Python lives in the overhead, beside the JVM's own needs outside its heap.
        usual = (
            self.values.get("spark.kubernetes.memoryOverheadFactor", "0.4") if is_in_pod else "0.1"
        )
        factor = float(self.values.get("spark.driver.memoryOverheadFactor", usual))
        least = self.amount("spark.driver.minMemoryOverhead", "m") or 384 << 20
        overhead = self.amount("spark.driver.memoryOverhead", "m") or max(least, int(factor * heap))
        return max(overhead // 4, overhead - _BASELINE_BYTES)


def site_defaults() -> dict[str, str]:
    home = os.environ.get("SPARK_HOME")
    folder = os.environ.get("SPARK_CONF_DIR") or (home and f"{home}/conf")
    path = Path(folder or os.devnull) / "spark-defaults.conf"
    return read_properties(path) if path.is_file() else {}
