"""The running median of any stream, exactly once.

Each step appends to the output and then saves the state, which holds the output's length. A
restart cuts the output back to that length, so a step that was killed is simply done again.
"""

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

from tweetgraph.errors import InputError, TweetgraphError, UsageError
from tweetgraph.result import Result, Totals
from tweetgraph.scratch import locked
from tweetgraph.session import Session
from tweetgraph.text.algorithms.median import History, medians_after
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.repeats import Prints, SeenPosts
from tweetgraph.text.stream.checkpoint import STATE_FILE, Seen, State
from tweetgraph.text.tweets import Tweets


class Appender(Protocol):
    path: Path

    def claim(self) -> None: ...
    def append(self, result: Result, after: int) -> int: ...


class Destination(NamedTuple):
    checkpoint: Path
    output: Appender


class Step(NamedTuple):
    history: History
    output: Seen
    tweets: Tweets


class RunningMedian(ABC):
    def __init__(
        self, session: Session, source: str, destination: Destination, options: TweetOptions
    ) -> None:
        """`source` is what the checkpoint calls the input."""
        self.session, self.options = session, options
        self.checkpoint, self.output = checkpoint, output = destination
        self.left_out: Counter[str] = Counter()
        checkpoint.mkdir(parents=True, exist_ok=True)
        try:
            session.enter_context(locked(checkpoint, wait=False))
        except BlockingIOError:
            raise TweetgraphError(f"Another run is using the checkpoint {checkpoint}.") from None
        self.stored = State.load(checkpoint)
        self.state = self.stored or State(os.path.relpath(output.path, checkpoint), source=source)
        if not self.stored and any(not p.name.startswith(STATE_FILE) for p in checkpoint.iterdir()):
            raise UsageError(f"{checkpoint} holds other files. Give the checkpoint its own folder.")
        if self.state.source != source:
            raise UsageError(
                f"{checkpoint} is the checkpoint of another input ({self.state.source}). Give "
                "this one its own."
            )
        self._seen = SeenPosts()
        self._seen.add(self.state.read_posts(checkpoint))

    @abstractmethod
    def run(self, *, once: bool) -> None:
        """Take what has arrived, and unless `once`, go on until interrupted."""

    def open_output(self) -> None:
        """The caller has checked that a new stream may replace whatever is at the output."""
        state, output = self.state, self.output.path
        is_same = output.exists() and state.output.is_start_of(output)
        if not state.output.size:  # nothing is there yet to know it by but its path
            is_same = state.output_path == os.path.relpath(output, self.checkpoint)
        if not is_same or Path(state.output_path).suffix != output.suffix:
            raise InputError(
                f"{output} is not the output that the checkpoint {self.checkpoint} was writing. "
                "Restore it, or start again with a new checkpoint."
            )
        if self.stored:
            self.output.claim()
            self.migrate()
        else:
            self._begin()
        # This drops whatever a killed step left, and gives a new table its header.
        self.accept(self.extend(lambda session: Tweets(session, [], self.options)))

    def _begin(self) -> None:
        # First, since a restart would refuse an output that no checkpoint names.
        self.save()
        try:
            self.output.claim()
        except TweetgraphError, OSError:
            (self.checkpoint / STATE_FILE).unlink()  # or the next run would take it for its own
            raise

    def migrate(self) -> None:  # noqa: B027 (only a folder has an older format)
        """Fill in what an older checkpoint lacks."""

    @property
    def history(self) -> History:
        return History(self.state.tweets_by_count)

    @property
    def totals(self) -> Totals:
        return {**self.history.totals, **self.left_out}

    def extend(self, read: Callable[[Session], Tweets]) -> Step:
        """Write the rows of the next posts, which are not final until they are accepted."""
        with self.session.child() as session:
            tweets = read(session)
            tweets.earlier = self._seen
            result, history = medians_after(self.history, tweets)
            size = self.output.append(result, after=self.state.output.size)
            return Step(history, Seen.of(self.output.path, size), tweets)

    def accept(self, step: Step) -> None:
        """Save the state, in which the caller has already noted how far the input is read."""
        has_news = step.history.tweets_by_count != self.state.tweets_by_count
        self.remember(Prints.of(*step.tweets.prints))
        self.state.tweets_by_count, self.state.output = step.history.tweets_by_count, step.output
        self.save()
        self.left_out += step.tweets.left_out
        if has_news:
            totals = step.history.totals
            self.session.say(f"{totals['tweets']:,} tweets so far; median {totals['median']}.")

    def remember(self, prints: Prints) -> None:
        self.state.posts = self.state.append_posts(self.checkpoint, prints)
        self._seen.add(prints)

    def save(self) -> None:
        self.state.save(self.checkpoint)
