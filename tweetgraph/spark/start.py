"""Start and stop a Spark session of our own, with its noise in a log file."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from tweetgraph.errors import TweetgraphError
from tweetgraph.settings import Settings
from tweetgraph.spark.connect import connected
from tweetgraph.spark.java import java_problem
from tweetgraph.spark.launch import jvm_environment, jvm_settings, root_cause


@contextmanager
def started_spark(settings: Settings, scratch: Path) -> Iterator[SparkSession]:
    if settings.remote:
        with _explained(), connected(settings) as spark:
            yield spark
    else:
        with _classic(settings, scratch) as spark:
            yield spark


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (Py4JError, PySparkException) as error:
        reason = f"Spark failed: {root_cause(str(error))}\nSet TWEETGRAPH_TRACE=1 for the trace."
        raise TweetgraphError(reason) from error


@contextmanager
def _classic(settings: Settings, scratch: Path) -> Iterator[SparkSession]:
    is_submitted = "PYSPARK_GATEWAY_PORT" in os.environ  # spark-submit has started the JVM
    log = scratch / "spark.log"
    os.environ.update(jvm_environment(settings))
    os.environ.pop("SPARK_REMOTE", None)  # --master has won over it
    if is_submitted:
        SparkContext._ensure_initialized()
    conf = SparkConf(loadDefaults=is_submitted)
    for key, value in (
        settings.values if is_submitted else jvm_settings(settings, scratch)
    ).items():
        conf.set(key, value)
    if not is_submitted:
        _launch_jvm(conf, log)
    try:
        with _explained():  # an error's text can be had only while the JVM lives
            spark = SparkSession.builder.config(conf=conf).getOrCreate()
            # PySpark's own handler would turn Ctrl-C into a failed call on a busy connection.
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, signal.default_int_handler)
            try:
                yield spark
            finally:
                with suppress(Exception):  # a JVM that died must not hide why
                    spark.stop()
    finally:
        if not is_submitted:
            _stop_jvm()


def _launch_jvm(conf: SparkConf, log: Path) -> None:
    if problem := java_problem():
        raise TweetgraphError(problem)
    os.environ.setdefault("PYSPARK_DRIVER_PYTHON", sys.executable)
    with log.open("wb") as noise:
        try:
            gateway = launch_gateway(conf, {"stdout": noise, "stderr": noise})
        except RuntimeError:
            reason = root_cause(log.read_text(errors="replace"))
            raise TweetgraphError(f"Spark did not start: {reason}") from None
    SparkContext._ensure_initialized(gateway=gateway)


def _stop_jvm() -> None:
    """Wait for the JVM to end, or it would write into scratch space that is being removed."""
    gateway = SparkContext._gateway
    if gateway is not None:
        gateway.proc.kill()
        gateway.proc.wait()
        SparkContext._gateway = SparkContext._jvm = None
