"""The running median as a stream: of a pipe, a folder, a Kafka topic or a streaming DataFrame."""

from io import BufferedIOBase
from pathlib import Path
from typing import cast

import numpy as np

from tweetgraph.errors import UsageError
from tweetgraph.jobs.loader import Loader
from tweetgraph.jobs.task import Given, Task
from tweetgraph.output import StreamedOutput
from tweetgraph.result import Result, Totals
from tweetgraph.session import Session
from tweetgraph.sinks.formats import encode
from tweetgraph.sinks.growing import GrowingFile
from tweetgraph.sinks.screen import write_out
from tweetgraph.sinks.target import open_target
from tweetgraph.sources.frames import Frame
from tweetgraph.sources.inputs import is_topic, is_uri, local_path
from tweetgraph.sources.listing import standard_input
from tweetgraph.text.algorithms.median import History, plain_medians
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.stream.folder import FolderStream
from tweetgraph.text.stream.pipe import live_medians
from tweetgraph.text.stream.running import Destination, RunningMedian
lazy from tweetgraph.sources.spark_frames import SparkFrame
lazy from tweetgraph.text.stream.kafka import KafkaStream
lazy from tweetgraph.text.stream.micro_batches import FrameStream


def stream(task: Task, loader: Loader) -> Result:
    """Writes its own rows, so the result has only totals."""
    session, output, options = loader.session, task.output, task.options
    assert isinstance(output, StreamedOutput)
    assert isinstance(options, TweetOptions)
    totals: Totals = {}
    with session.progress.phase("compute", ""):  # mostly waiting, which is no progress to show
        if output.checkpoint:
            totals = _follow(task, output, options, loader)
        else:
            for rows in live_medians(session, cast(BufferedIOBase, standard_input()), options):
                write_out(encode(plain_medians(rows), ".txt").data)
    return Result(session.threads.spread([History().rows(np.zeros(0, np.int32))]), totals)


def _follow(task: Task, output: StreamedOutput, options: TweetOptions, loader: Loader) -> Totals:
    session, names = loader.session, (str(output.checkpoint), str(output.output))
    if any(map(is_uri, names)):
        raise UsageError("A stream's checkpoint and output must be mounted paths.")
    checkpoint, path = map(local_path, names)
    destination = Destination(checkpoint, GrowingFile(session, path, task.job.columns))
    medians = _stream_of(session, task.input or (), destination, options)
    if not medians.stored:
        open_target(session, names[1], loader.inputs, overwrite=output.overwrite)
    medians.open_output()
    medians.run(once=output.once)
    return medians.totals


def _stream_of(
    session: Session, given: Given, destination: Destination, options: TweetOptions
) -> RunningMedian:
    if isinstance(given, Frame):
        if not given.is_streaming:
            raise UsageError(f"{given.name} is no stream, so leave out follow and once.")
        frame = cast("SparkFrame", given)
        return FrameStream(session, frame, destination, options)
    if len(given) == 1 and is_topic(given[0]):
        return KafkaStream(session, given[0], destination, options)
    return FolderStream(session, _folder(given, destination), destination, options)


def _folder(names: tuple[str, ...], destination: Destination) -> Path:
    folder, own = local_path(names[0]), (destination.checkpoint, destination.output.path)
    if is_uri(names[0]):
        raise UsageError("A followed folder must be a mounted path.")
    if len(names) > 1 or not folder.is_dir():
        raise UsageError(f"--follow takes one folder or topic, and {' '.join(names)} is not that.")
    if any(each.resolve().is_relative_to(folder.resolve()) for each in own):
        raise UsageError(
            f"Keep the output and the checkpoint outside {folder}, or they become input."
        )
    return folder
