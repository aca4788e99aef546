"""The running median as tweet files arrive in a folder."""

import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from tweetgraph.errors import InputError
from tweetgraph.result import Totals
from tweetgraph.session import Session
from tweetgraph.sources.inputs import InputFile
from tweetgraph.sources.layout import Start
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.read.posts import PostLayout
from tweetgraph.text.repeats import Prints, SeenPosts
from tweetgraph.text.stream.inbox import Arrival, Inbox, bytes_at, changed
from tweetgraph.text.stream.running import Destination, RunningMedian
from tweetgraph.text.tweets import Tweets

_TRIES = 10
_SECONDS_BETWEEN_LOOKS = 0.5
_BYTES_PER_STEP = 256 << 20


class FolderStream(RunningMedian):
    def __init__(
        self, session: Session, folder: Path, destination: Destination, options: TweetOptions
    ) -> None:
        super().__init__(session, "folder", destination, options)
        self.folder, self._saved_files = folder, dict(self.state.files)
        self.inbox = Inbox(session, folder, options.encoding, self.state.files)

    def migrate(self) -> None:
        """Format 1 kept no prints, so take them from the counted files that are still there."""
        if self.state.posts is not None:
            return
        found: list[Prints] = []
        options = replace(self.options, skip_bad_lines=True, keep_duplicates=False)
        for file in self.inbox.counted_files():
            with self.session.child() as session:
                session.say = session.warn = lambda _: None
                try:
                    tweets = Tweets(session, [file], options)
                    tweets.earlier = SeenPosts()
                    tweets.digest(len)
                    found += tweets.prints
                except InputError:
                    self.session.warn(f"Repeats of the posts in {file.name} will not be known.")
        self.remember(Prints.of(*found))

    @property
    def totals(self) -> Totals:
        left_out = self.left_out + Counter(files_passed_over=len(self.inbox.passed_over))
        return {**self.history.totals, **left_out}

    def run(self, *, once: bool) -> None:
        if once:
            self._take_what_has_arrived()
            return
        self.catch_up()
        self.session.say(f"Following {self.folder}. Stop with Ctrl-C.")
        while True:
            began = time.thread_time()
            self.catch_up()
            # A folder of very many files is slow to list, and must not keep a core busy.
            time.sleep(max(_SECONDS_BETWEEN_LOOKS, min(10, 3 * (time.thread_time() - began))))

    def _take_what_has_arrived(self) -> None:
        self.catch_up(trust_dates=True)
        if self.inbox.unfinished:
            self.inbox.wait_for_quiet()
            self.catch_up(trust_dates=True)
        for name in self.inbox.unfinished:
            self.session.warn(f"{name} is still being written. The rest waits for the next run.")

    def catch_up(self, *, trust_dates: bool = False) -> None:
        """Take what is new in the folder. A file that moves meanwhile means looking again."""
        for tries_left in reversed(range(_TRIES)):
            try:
                return self._take_all(trust_dates)
            except _Moved, FileNotFoundError:
                if not tries_left:
                    raise InputError(f"The files in {self.folder} keep moving.") from None
                self.state.files.clear()
                self.state.files.update(self._saved_files)
        return None

    def _take_all(self, trust_dates: bool) -> None:
        step: list[Arrival] = []
        size = 0
        for arrival in self.inbox.news(trust_dates=trust_dates):
            if size > _BYTES_PER_STEP:
                self._take(step)
                step, size = [], 0
            step.append(arrival)
            size += arrival.file.likely_size - arrival.counted
        if step or self.state.files != self._saved_files:
            self._take(step)

    def _take(self, arrivals: list[Arrival]) -> None:
        def require_unmoved() -> None:
            if any(arrival.has_moved() for arrival in arrivals):
                raise _Moved

        try:
            step = self.extend(lambda session: self._posts(session, arrivals))
        except InputError:
            require_unmoved()
            raise
        require_unmoved()
        for arrival in arrivals:
            self.state.files[arrival.entry.below] = arrival.seen
            if arrival.file.is_copy:
                self.state.files.pop(f"{arrival.entry.below}/", None)
                Path(str(arrival.file.path)).unlink()
        self.accept(step)
        self._saved_files = dict(self.state.files)

    def _posts(self, session: Session, arrivals: list[Arrival]) -> Tweets:
        arrivals = [arrival for arrival in arrivals if arrival.file.size > arrival.counted]
        tweets = Tweets(session, [arrival.file for arrival in arrivals], self.options)
        tweets.detected = [
            (file, _resumed(file, layout, arrival))
            for (file, layout), arrival in zip(tweets.detected, arrivals, strict=True)
            if isinstance(file, InputFile)
        ]
        return tweets


class _Moved(Exception):
    """A file was renamed or rotated while it was being read."""


def _resumed(file: InputFile, layout: PostLayout, arrival: Arrival) -> PostLayout:
    if not (counted := arrival.counted):
        return layout
    if not file.is_plain or layout.document or layout.unit != "line" or file != arrival.file:
        raise changed(file, "grew after it was read")
    if not set(bytes_at(file, counted - 1, 2)) & set(b"\r\n"):
        raise changed(file, "grew in the middle of a line that was already counted")
    if layout.start.offset >= counted:
        return layout
    return replace(layout, start=Start(counted, is_resumed=True))
