"""Extend a file of running medians, exactly once, as tweet files arrive in a folder.

Each step appends to the output and then saves the state, which holds the output's length. A
restart cuts the output back to that length, so a step that was killed is simply done again.
"""

import os
import time
from dataclasses import replace
from pathlib import Path

from tweetgraph.errors import InputError, TweetgraphError, UsageError
from tweetgraph.files.inputs import InputFile, encoding_named, files_below, is_litter, local_file
from tweetgraph.files.layout import Start
from tweetgraph.output.forms import encode, header
from tweetgraph.scratch import locked
from tweetgraph.session import Session
from tweetgraph.text.checkpoint import STATE_FILE, Seen, State
from tweetgraph.text.median import History, median
from tweetgraph.text.read.formats import TweetOptions
from tweetgraph.text.tweets import FileTweets

_QUIET_SECONDS = 2.0
_BYTES_PER_STEP = 256 << 20


class Follower:
    def __init__(
        self, session: Session, folder: Path, checkpoint: Path, output: Path, options: TweetOptions
    ) -> None:
        self.session, self.options = session, options
        self.folder, self.checkpoint, self.output = folder, checkpoint, output
        self._checked: dict[str, tuple[int, int]] = {}
        self._waiting: dict[str, tuple[int, float]] = {}
        self._is_trimmed = False  # of whatever a killed step left at the end of the output
        checkpoint.mkdir(parents=True, exist_ok=True)
        try:
            session.enter_context(locked(checkpoint, wait=False))
        except BlockingIOError:
            raise TweetgraphError(f"Another run is using the checkpoint {checkpoint}.") from None
        self.stored = State.load(checkpoint)
        self.state = self.stored or State(os.path.relpath(output, checkpoint))
        if not self.stored and any(not p.name.startswith(STATE_FILE) for p in checkpoint.iterdir()):
            raise UsageError(f"{checkpoint} holds other files. Give the checkpoint its own folder.")

    def open_output(self) -> None:
        """The caller has checked that a new stream may replace whatever is at the output."""
        state, output = self.state, self.output
        is_same = output.exists() and state.output.is_start_of(output)
        if not state.output.size:  # nothing is there yet to know it by but its path
            is_same = state.output_path == os.path.relpath(output, self.checkpoint)
        if not is_same or Path(state.output_path).suffix != output.suffix:
            raise InputError(
                f"{output} is not the output that the checkpoint {self.checkpoint} was writing. "
                "Restore it, or start again with a new checkpoint."
            )
        output.parent.mkdir(parents=True, exist_ok=True)
        output.touch()
        try:
            self.session.enter_context(locked(output, wait=False))
        except BlockingIOError:
            raise TweetgraphError(f"Another run is writing {output}.") from None
        state.save(self.checkpoint)

    @property
    def history(self) -> History:
        return History(self.state.tweets_by_count)

    def catch_up(self, *, wait_for_writers: bool) -> None:
        """Take what is new in the folder, in name order."""
        step: list[InputFile] = []
        for file in self._news(wait_for_writers):
            if step and sum(file.likely_size for file in step) > _BYTES_PER_STEP:
                self._take(step)
                step = []
            step.append(file)
        if step or not self._is_trimmed:
            self._take(step)

    def _name(self, file: InputFile) -> str:
        return str(Path(file.name).relative_to(self.folder))

    def files(self) -> list[InputFile]:
        return [local_file(path, self.options.encoding) for path in self._listing()]

    def _listing(self) -> list[Path]:
        def listed() -> set[Path]:
            paths = files_below(self.folder)
            return {path for path in paths if not is_litter(str(path.relative_to(self.folder)))}

        # One listing may miss a file that came during it and yet show a later one.
        last = max(map(str, listed()), default="")
        return sorted((path for path in listed() if str(path) <= last), key=str)

    def _news(self, wait_for_writers: bool) -> list[InputFile]:
        news = []
        for path in self._listing():
            try:
                file, stat = local_file(path, encoding_named(self.options.encoding)), path.stat()
            except FileNotFoundError:  # renamed since the listing
                break
            name, version = self._name(file), (file.size, stat.st_mtime_ns)
            seen = self.state.files.get(name, Seen())
            if self._checked.get(name) == version:
                continue
            if not seen.is_start_of(path):
                raise self._changed(file, "was changed after it was read")
            if file.size > seen.size:
                if wait_for_writers and not self._is_finished(file):
                    break  # later files wait too, to keep the order
                news.append(file)
            else:
                self._checked[name] = version
        return news

    def _is_finished(self, file: InputFile) -> bool:
        """Whether it has stopped growing or, for a log that never stops, is between lines."""
        size, since = self._waiting.get(file.name, (-1, 0.0))
        if size != file.size:
            since = time.monotonic()
            self._waiting[file.name] = file.size, since
        is_between_lines = file.is_plain and _bytes_at(file, file.size - 1, 1) == b"\n"
        is_log = is_between_lines and file.suffix not in (".csv", ".tsv", ".js", ".json")
        return is_log or time.monotonic() - since >= _QUIET_SECONDS

    def _changed(self, file: InputFile, what: str) -> InputError:
        return InputError(
            f"{file.name} {what}, so the medians so far do not match it. Move it out of the "
            "folder to go on without the change, or start again with a new checkpoint."
        )

    def _take(self, files: list[InputFile]) -> None:
        with self.session.child() as session:
            tweets = FileTweets(session, files, self.options)
            for number, file in enumerate(files):
                if seen := self.state.files.get(self._name(file)):
                    source = tweets.sources[number]
                    layout = replace(
                        source.layout, start=self._resume(file, seen, source.layout.start)
                    )
                    if source.layout.is_document or source.layout.parquet_columns is not None:
                        raise self._changed(file, "grew after it was read")
                    tweets.sources[number] = replace(source, layout=layout)
            result, history = median(tweets, self.history)
            form = self.output.suffix.lower()
            tables = result.tables_for(form)
            with self.output.open("r+b") as output:
                output.truncate(self.state.output.size)
                if not output.seek(0, os.SEEK_END):
                    output.write(header(form, ["tweet", "unique_words", "median"]))
                output.writelines(tables.map(lambda table: encode(table, form).data).stream())
                output.flush()
                os.fsync(output.fileno())
                self.state.output = Seen.of(self.output, output.tell())
        self.state.tweets_by_count = history.tweets_by_count
        self.state.files |= {self._name(f): Seen.of(Path(f.name), f.size) for f in files}
        self.state.save(self.checkpoint)
        self._is_trimmed = True
        if files:
            self.session.say(f"{len(history):,} tweets so far; median {result.totals['median']}.")

    def _resume(self, file: InputFile, seen: Seen, data_start: Start) -> Start:
        if not file.is_plain:
            raise self._changed(file, "grew after it was read")
        if not set(_bytes_at(file, seen.size - 1, 2)) & set(b"\r\n"):
            raise self._changed(file, "grew in the middle of a line that was already counted")
        if data_start.offset >= seen.size:
            return data_start
        return Start(seen.size, is_resumed=True)


def _bytes_at(file: InputFile, offset: int, count: int) -> bytes:
    with file.open() as stream:
        stream.seek(offset)
        return stream.read(count)
