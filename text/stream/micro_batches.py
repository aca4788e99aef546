"""The running median of Structured Streaming's micro-batches."""

import threading
from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyspark.errors import StreamingQueryException
from pyspark.sql import DataFrame

from tweetgraph.errors import InputError
from tweetgraph.session import Session
from tweetgraph.sources.spark_frames import SparkFrame
from tweetgraph.spark.connect import require_classic
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.stream.running import Destination, RunningMedian
from tweetgraph.text.tweets import Tweets

_SECONDS_BETWEEN_LOOKS = 0.5


class MicroBatches(RunningMedian):
    def __init__(
        self, session: Session, source: str, destination: Destination, options: TweetOptions
    ) -> None:
        # There, a batch would be handed to a process on the server, far from the output.
        require_classic(session.spark, "A streamed median", "Run it with spark-submit.sh.")
        super().__init__(session, source, destination, options)

    @abstractmethod
    def take(self, batch: DataFrame, number: int) -> None:
        """Spark may hand over a batch twice."""

    def query(
        self,
        stream: DataFrame,
        log: Path,
        once: bool,
        finished: Callable[[Any], None] = lambda _: None,
    ) -> None:
        """Spark keeps its own `log`. `finished` gets the progress of a batch that was taken."""
        busy, errors = threading.Lock(), []

        def take(batch: DataFrame, number: int) -> None:
            with busy:
                try:
                    self.take(batch, number)
                except Exception as error:  # Spark would give back only its text
                    errors.append(error)
                    raise

        writer = stream.writeStream.foreachBatch(take)
        writer = writer.option("checkpointLocation", f"file:{log.absolute()}")
        if once:
            query = writer.trigger(availableNow=True).start()
        else:
            query = writer.trigger(processingTime=f"{_SECONDS_BETWEEN_LOOKS} seconds").start()
        try:
            has_ended = False
            while not has_ended:
                has_ended = bool(query.awaitTermination(1))
                with busy:
                    if not errors and (progress := query.lastProgress):
                        finished(progress)
        except StreamingQueryException:
            if errors:
                raise errors[0] from None
            raise
        finally:
            query.stop()
            with busy:  # no step may outlive the locks on its files
                pass


class FrameStream(MicroBatches):
    """Any streaming DataFrame. Spark's log says what is in each batch, and ours which are done."""

    def __init__(
        self, session: Session, frame: SparkFrame, destination: Destination, options: TweetOptions
    ) -> None:
        Tweets(session, frame, options)  # refuses a frame without text, before anything is stored
        super().__init__(session, "frame", destination, options)
        self.frame = frame

    def run(self, *, once: bool) -> None:
        log = self.checkpoint / "spark"
        if self.state.batches and not (log / "offsets").is_dir():
            raise InputError(f"{log} is missing, so the checkpoint is damaged.")
        self.query(self.frame.frame, log, once)

    def take(self, batch: DataFrame, number: int) -> None:
        if number < self.state.batches:
            batch.write.format("noop").mode("append").save()  # a stateful query needs its rows run
            return
        posts = SparkFrame(self.frame.name, batch)
        step = self.extend(lambda session: Tweets(session, posts, self.options))
        self.state.batches = number + 1
        self.accept(step)
