"""The running median of a Kafka topic, with the offsets in our own checkpoint.

A step is whatever has arrived. Its partitions are merged by the messages' times, each in its own
order. Its end is saved before it starts, so a step that is done again has the same posts.
"""

import json
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from tweetgraph.errors import InputError, TweetgraphError, UsageError
from tweetgraph.kernels.compiled import unpack_strings
from tweetgraph.session import Session
from tweetgraph.settings import KAFKA_PREFIX, Settings
from tweetgraph.sources.inputs import InputFile, encoding_named
from tweetgraph.sources.layout import Start
from tweetgraph.sources.spark_frames import computed
from tweetgraph.spark.jars import load_jars
from tweetgraph.spark.launch import root_cause
from tweetgraph.text.read.detect import Lines, json_lines
from tweetgraph.text.read.json_shapes import SAMPLE_RECORDS
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.read.posts import PostLayout
from tweetgraph.text.stream.micro_batches import MicroBatches
from tweetgraph.text.stream.running import Destination
from tweetgraph.text.tweets import Tweets

_ADDRESS = re.compile(r"kafka://([\w.:,\[\]-]+:\d+)/([\w.-]+)")
_CLIENT = {"kafka.isolation.level": "read_committed"}
# Only for the first question. A stream that is running waits out a broker's restart.
_IMPATIENT = {
    "kafka.default.api.timeout.ms": "20000",
    "kafka.request.timeout.ms": "20000",
    "fetchOffset.numRetries": "1",
}


class KafkaStream(MicroBatches):
    def __init__(
        self, session: Session, url: str, destination: Destination, options: TweetOptions
    ) -> None:
        if not (address := _ADDRESS.fullmatch(url)):
            raise UsageError(
                f"A topic is kafka://HOST:PORT/TOPIC, not {url}. Give a client's settings, such "
                f"as passwords, with --conf {KAFKA_PREFIX}KEY=VALUE."
            )
        if options.format not in (None, "lines", "jsonl"):
            raise UsageError("A Kafka message is text or JSON, so --format is lines or jsonl.")
        options.refuse(("header", "separator", "skip_lines", "sheet"), "is only for files")
        self.url, (self.servers, self.topic) = url, address.groups()
        super().__init__(session, f"kafka:{self.topic}", destination, options)

    def run(self, *, once: bool) -> None:
        self._require_connector()
        try:
            self._require_no_loss()
            if not once:
                self.session.say(f"Following {self.url}. Stop with Ctrl-C.")
            stream = self._stream({"startingOffsets": json.dumps({self.topic: self.state.offsets})})
            try:
                self.query(stream, self.session.scratch / "stream", once, self._finished)
            except PySparkException, Py4JError:
                self._require_no_loss()  # Spark's own reason may be "UnknownReason"
                raise
        except (PySparkException, Py4JError) as error:
            raise InputError(f"Cannot read {self.url}: {root_cause(str(error))}") from error

    def _require_no_loss(self) -> None:
        """Notes where each new partition starts."""
        (oldest, ends), state = self._extent(), self.state
        # One that was added to a topic that we know has had its first message since.
        offsets = (dict.fromkeys(oldest, 0) | state.offsets) if state.offsets else oldest
        if not all(p in ends and oldest[p] <= at <= ends[p] for p, at in offsets.items()):
            raise InputError(
                f"{self.url} no longer has the messages that come next: they were deleted before "
                "they were counted, or the topic was made anew. Start again with a new checkpoint."
            )
        state.offsets = offsets
        self.save()

    def _require_connector(self) -> None:
        spark = self.session.spark
        wanted = f"org.apache.spark:spark-sql-kafka-0-10_2.13:{spark.version}"
        jar = f"ivy://{wanted}?exclude=org.apache.hadoop:hadoop-client-runtime"  # Spark has it
        with self.session.progress.phase("start", "Fetching the Kafka connector"):
            if not load_jars(spark, "org.apache.spark.sql.kafka010.KafkaSourceProvider", [jar]):
                raise TweetgraphError(
                    f"Kafka needs {wanted}, which could not be fetched. Give it and what it "
                    "depends on to spark-submit.sh with --jars."
                )

    def _stream(self, own: Mapping[str, str]) -> DataFrame:
        stated = {
            key.replace(KAFKA_PREFIX, "kafka."): value
            for key, value in self.session.settings.values.items()
            if key.startswith(KAFKA_PREFIX)
        }
        place = {"kafka.bootstrap.servers": self.servers, "subscribe": self.topic}
        options = {**_CLIENT, **own, **stated, **place, "failOnDataLoss": "true"}
        return self.session.spark.readStream.format("kafka").options(**options).load()

    def _extent(self) -> tuple[dict[int, int], dict[int, int]]:
        """Each partition's oldest offset, and its end. Spark tells only in a query's progress."""
        nothing = {"startingOffsets": "earliest", "maxOffsetsPerTrigger": "0"}
        writer = self._stream(_IMPATIENT | nothing).writeStream.format("noop")
        log = tempfile.mkdtemp(dir=self.session.scratch)
        query = (
            writer.option("checkpointLocation", f"file:{log}").trigger(availableNow=True).start()
        )
        try:
            query.awaitTermination()
            progress = query.lastProgress
            return self._offsets(progress, "endOffset"), self._offsets(progress, "latestOffset")
        finally:
            query.stop()

    def _offsets(self, progress: Any, which: str) -> dict[int, int]:
        found = (json.loads(progress.json)["sources"][0][which] or {}).get(self.topic, {})
        return {int(partition): offset for partition, offset in found.items()}

    def _finished(self, progress: Any) -> None:
        """The end of a batch may lie past its last message, as after a transaction's marker."""
        offsets, ends = self.state.offsets, self._offsets(progress, "endOffset")
        if later := {p: end for p, end in ends.items() if end > offsets.get(p, 0)}:
            offsets.update(later)
            self.save()

    def take(self, batch: DataFrame, number: int) -> None:
        if self.state.step_ends:
            self._take_step(batch.where(F.col("offset") < _by_partition(self.state.step_ends)))
        self._take_step(batch)

    def _take_step(self, batch: DataFrame) -> None:
        state = self.state
        news = batch.where(F.col("offset") >= _by_partition(state.offsets))
        # A producer's clock may run backwards, and a partition's order must not.
        due = F.max("timestamp").over(Window.partitionBy("partition").orderBy("offset"))
        ordered = news.withColumn("due", due).orderBy("due", "partition", "offset")
        with self.session.child() as session:
            found = computed(session, ordered.select("partition", "offset", "value"), room=0)
            session.callback(found.release)
            tables = found.tables(session, session.executors).map(lambda item: item[1])
            for ends in tables.map(_ends).collect():
                state.step_ends |= ends
            self.save()
            for messages in tables.stream():
                step = self.extend(partial(self._posts, messages))
                state.offsets |= _ends(messages)
                self.accept(step)
        state.step_ends = {}
        self.save()

    def _posts(self, messages: pa.Table, session: Session) -> Tweets:
        session.settings = Settings({})  # a table at a time is work for the driver's threads
        tweets = Tweets(session, [], self.options)
        tweets.detected = list(self._as_files(messages, session))
        return tweets

    def _as_files(
        self, messages: pa.Table, session: Session
    ) -> Iterator[tuple[InputFile, PostLayout]]:
        """A line for each message, and a file for each run of text or of JSON."""
        values = messages["value"].cast(pa.large_binary()).fill_null(b"").combine_chunks()
        # A line break is white space, in a post and between JSON's values.
        for ending in (b"\r", b"\n"):
            values = pc.replace_substring(values, ending, b" ")
        is_json = pc.match_substring_regex(values, r'^\s*\{\s*"').to_numpy(zero_copy_only=False)
        if self.options.format:
            is_json = np.full(len(values), self.options.format == "jsonl")
        marks = (pa.scalar(mark, pa.large_binary()) for mark in (b"", b"\n"))
        lines = pc.binary_join_element_wise(values, *marks)
        data, offsets = unpack_strings(lines.view(pa.large_string()))
        encoding = encoding_named(self.options.encoding)
        start = Start(is_resumed=True)  # a few bad messages say nothing of the whole topic
        for first, end in pairwise([0, *(np.flatnonzero(np.diff(is_json)) + 1), len(values)]):
            path = session.scratch / str(first)
            size = path.write_bytes(data[offsets[first] : offsets[end]].tobytes())
            file = InputFile(self.url, size, encoding, str(path))
            file = replace(file, place_of=_places(messages[first:end]))
            if is_json[first]:
                sample = values[first:end][:SAMPLE_RECORDS].to_pylist()
                texts = [value.decode(encoding, "replace") for value in sample]
                yield file, json_lines(self.url, texts, self.options, start)
            else:
                yield file, Lines(start=start)


def _by_partition(offsets: Mapping[int, int]) -> Column:
    pairs = [F.lit(number).cast("long") for pair in offsets.items() for number in pair]
    found = F.try_element_at(F.create_map(*pairs), F.col("partition").cast("long"))
    return F.coalesce(found, F.lit(0)) if pairs else F.lit(0)


def _ends(messages: pa.Table) -> dict[int, int]:
    """The offset after each partition's last."""
    last = messages.group_by("partition").aggregate([("offset", "max")]).to_pylist()
    return {row["partition"]: row["offset_max"] + 1 for row in last}


def _places(messages: pa.Table) -> Callable[[int], str]:
    return lambda row: f"partition {messages['partition'][row]}, offset {messages['offset'][row]}"
