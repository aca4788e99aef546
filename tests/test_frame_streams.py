"""The running median of a streaming DataFrame."""

import json
import shutil
from pathlib import Path

import pytest

import tweetgraph as tg
from tests.support import write
from tweetgraph.text.stream.checkpoint import State
from tweetgraph.text.stream.micro_batches import FrameStream

ONCE = {"once": True, "checkpoint": "state", "output": "out.txt"}


@pytest.fixture
def stream(spark, tweetgraph):
    write("in/a.txt", "a\na b c\n")
    return spark.readStream.text(str(Path("in").absolute()))


def medians():
    return Path("out.txt").read_text().split()


def test_each_post_counts_once_wherever_a_run_stops(stream, monkeypatch):
    assert tg.totals(tg.median(stream, **ONCE))["tweets"] == 2

    def stopping(real):
        def stop(*arguments):
            real(*arguments)
            raise tg.InputError("stopped")

        return stop

    write("in/b.txt", "a b c d e\n")
    # With its rows written but not saved; then saved, but not yet in Spark's own log.
    for owner, name in [(State, "append_posts"), (FrameStream, "take")]:
        with monkeypatch.context() as patch, pytest.raises(tg.InputError, match="stopped"):
            patch.setattr(FrameStream, "open_output", lambda _: None)
            patch.setattr(owner, name, stopping(getattr(owner, name)))
            tg.median(stream, **ONCE)
    write("in/c.txt", "a b c d e f\n")
    tg.median(stream, **ONCE)
    assert medians() == ["1.00", "2.00", "3.00", "4.00"]

    shutil.rmtree("state/spark")
    with pytest.raises(tg.InputError, match="damaged"):
        tg.median(stream, **ONCE)


def test_a_stream_is_only_for_a_streamed_median(stream):
    for job in (tg.median, tg.wordcount):
        with pytest.raises(tg.UsageError, match="once=True"):
            job(stream)
    tg.median("in", **ONCE)
    assert medians() == ["1.00", "2.00"]
    with pytest.raises(tg.UsageError, match=r"another input \(folder\)"):
        tg.median(stream, **ONCE)
    assert json.loads(Path("state/state.json").read_text())["format"] == 3
