"""One run: its settings, its workers, its progress, and everything that it must clean up."""

import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

lazy from pyspark.sql import SparkSession

from tweetgraph.redaction import redacted
from tweetgraph.scratch import scratch_folder
from tweetgraph.settings import Settings
from tweetgraph.workers.parts import Workers
from tweetgraph.workers.threads import Threads
lazy from tweetgraph.spark.start import started_spark
lazy from tweetgraph.workers.connect import ConnectExecutors
lazy from tweetgraph.workers.executors import Executors
lazy from tweetgraph.workers.shared_folder import SharedFolder

PHASES = ("start", "load", "compute", "write")


class Progress:
    """What the run is doing, and how long each of its phases has taken."""

    def __init__(self) -> None:
        self.activity = ""
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._phase, self._since = "start", time.perf_counter()

    @contextmanager
    def phase(self, name: str, activity: str) -> Iterator[None]:
        """Charge the time inside to `name`, and not to the phase around it."""
        outer = self._phase, self.activity
        self._switch(name, activity)
        try:
            yield
        finally:
            self._switch(*outer)

    def _switch(self, name: str, activity: str) -> None:
        now = time.perf_counter()
        self.seconds[self._phase] += now - self._since
        self._phase, self._since, self.activity = name, now, activity

    def lap(self) -> dict[str, float]:
        """The seconds of each phase since the last lap."""
        self._switch(self._phase, self.activity)
        return {name: round(self.seconds.pop(name, 0), 3) for name in PHASES}


class Session(ExitStack):
    """Starts Spark on first need: a JVM takes longer to start than most jobs take to run."""

    def __init__(
        self,
        settings: Settings,
        spark: SparkSession | None = None,
        say: Callable[[str], None] = lambda _: None,
        warn: Callable[[str], None] = lambda _: None,
    ) -> None:
        super().__init__()
        self.settings, self.running_spark = settings, spark
        self.say: Callable[[str], None] = lambda message: say(redacted(message))
        self.warn: Callable[[str], None] = lambda message: warn(redacted(message))
        self.progress, self.threads = Progress(), Threads(settings.cores)
        self.callback(self.threads.close)
        self._owns_spark = False

    def __exit__(self, *error: Any) -> None:
        if error[0] and self._owns_spark and not self.settings.remote:
            with suppress(Exception):  # else tasks would go on writing into what is cleaned up
                self.spark.sparkContext.cancelAllJobs()
        super().__exit__(*error)

    @property
    def spark(self) -> SparkSession:
        if self.running_spark is None:
            with self.progress.phase("start", "Starting Spark"):
                self.running_spark = self.start_spark()
        return self.running_spark

    def start_spark(self) -> SparkSession:
        spark = self.enter_context(started_spark(self.settings, self.scratch))
        self._owns_spark = True
        return spark

    @cached_property
    def executors(self) -> Executors | ConnectExecutors:
        with self.progress.phase("start", "Starting Spark"):
            spark = self.spark  # a program's own brings its settings
            if not self.settings.remote:
                return self.classic_executors
            parent = self.settings.own("scratch") or str(self.scratch)
            folder = SharedFolder(f"{parent.rstrip('/')}/tweetgraph-{uuid.uuid4().hex}")
            self.callback(folder.remove)
            return ConnectExecutors(spark, folder)

    @cached_property
    def classic_executors(self) -> Executors:
        spark = self.spark
        return Executors(spark, self, self.settings, self.scratch)

    @cached_property
    def scratch(self) -> Path:
        return self.enter_context(scratch_folder())

    def child(self) -> Session:
        """For one step of a long run: what it keeps is released when it closes."""
        return _Step(self)

    @property
    def room_for_threads(self) -> int:
        """The bytes that a job may need and still leave Spark's executors out."""
        settings = self.settings
        is_allowed = settings.has_own_machine and settings.own("inProcess") != "false"
        return settings.memory if is_allowed else 0

    def workers(self, memory_needed: float) -> Workers:
        room = self.room_for_threads
        return self.threads if room and memory_needed <= room else self.executors


class _Step(Session):
    def __init__(self, parent: Session) -> None:
        super().__init__(parent.settings, parent.running_spark, parent.say, parent.warn)
        self._parent, self.progress, self.threads = parent, parent.progress, parent.threads

    def start_spark(self) -> SparkSession:
        spark, self.settings = self._parent.spark, self._parent.settings
        return spark
