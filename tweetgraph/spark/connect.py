"""Sessions of Spark Connect, whose client has no JVM."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from tweetgraph.errors import TweetgraphError, UsageError
from tweetgraph.settings import Settings

_PATIENCE_SECONDS = 30


def is_connect(spark: SparkSession) -> bool:
    return not isinstance(spark, SparkSession) or ".connect." in type(spark).__module__


def require_classic(spark: SparkSession, what: str, advice: str) -> None:
    if is_connect(spark):
        raise UsageError(f"{what} needs a classic Spark session, not Spark Connect. {advice}")


@contextmanager
def connected(settings: Settings) -> Iterator[SparkSession]:
    outcome: Future[SparkSession] = Future()

    def connect() -> None:
        try:
            spark = SparkSession.builder.config(map=dict(settings.values)).create()
            spark.version  # noqa: B018 (the first call that needs the server)
            outcome.set_result(spark)
        except Exception as error:
            outcome.set_exception(error)

    # On a thread, since the client would go on trying a wrong address for ten minutes.
    threading.Thread(target=connect, daemon=True).start()
    try:
        spark = outcome.result(_PATIENCE_SECONDS)
    except TimeoutError:
        raise TweetgraphError(
            f"No Spark Connect server answered at {settings.remote} in {_PATIENCE_SECONDS} s."
        ) from None
    except (PySparkException, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise TweetgraphError(f"Cannot connect to {settings.remote}: {reason}") from None
    try:
        yield spark
    finally:
        with suppress(Exception):  # a server that died must not hide why
            spark.interruptAll()
            spark.stop()
