"""Work on a user's own SparkSession, classic or Connect, and leave it as it was."""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pyspark import SparkContext
from pyspark.sql import SparkSession

from tweetgraph.scratch import scratch_folder
from tweetgraph.settings import Settings
from tweetgraph.spark.connect import is_connect
from tweetgraph.spark.start import started_spark


def settings_of(spark: SparkSession) -> Settings:
    if is_connect(spark):
        values = {"spark.remote": f"sc://{spark.client.host}"}
    else:
        values = dict(spark.sparkContext.getConf().getAll())
    for key in Settings.OWN_KEYS:
        if (value := spark.conf.get(key, None)) is not None:
            values[key] = value
    return Settings(values)


def running_or_new(settings: Settings) -> SparkSession:
    """A new one lasts as long as the program, since later calls and the program may use it too."""
    if SparkContext._gateway is not None or "SPARK_CONNECT_MODE_ENABLED" in os.environ:
        return SparkSession.builder.getOrCreate()
    lasting = ExitStack()
    atexit.register(lasting.close)
    return lasting.enter_context(started_spark(settings, lasting.enter_context(scratch_folder())))


@contextmanager
def our_python(spark: SparkSession, settings: Settings) -> Iterator[None]:
    """Local workers default to the first python3 on the PATH, which may lack our packages."""
    if not settings.is_local or "PYSPARK_PYTHON" in os.environ:
        yield
        return
    context = spark.sparkContext
    theirs, context.pythonExec = context.pythonExec, sys.executable
    try:
        yield
    finally:
        context.pythonExec = theirs
