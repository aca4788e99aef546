"""Find and load a run's inputs, each once however many jobs use it."""

import glob
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

import pyarrow as pa

from tweetgraph.errors import UsageError
from tweetgraph.graph.base import Graph
from tweetgraph.graph.engine import JobNeeds, require_room
from tweetgraph.jobs.task import LAYOUT_OPTIONS, Given, GraphRequest, Task, TweetRequest
from tweetgraph.session import Session
from tweetgraph.sources.catalog import is_in_catalog, is_query, is_table, may_be_same
from tweetgraph.sources.frames import Frame, Input
from tweetgraph.sources.inputs import InputFile, is_topic, is_uri, local_path
from tweetgraph.sources.listing import Listing, entries_of, find_files, input_file
lazy from tweetgraph.graph.lists import read_pairs, read_users
lazy from tweetgraph.graph.load import load_graph
lazy from tweetgraph.sources.spark_frames import catalog_frame
lazy from tweetgraph.text.tweets import Tweets


class Loader:
    def __init__(self, session: Session, tasks: list[Task], loaded: Graph | None = None) -> None:
        """`loaded` is a graph that serves in place of the tasks' own."""
        self.session, self.tasks, self._loaded = session, tasks, loaded
        self.inputs: list[InputFile] = loaded.files + loaded.name_files if loaded else []
        """Every file that the run reads and does not write first, which no output may replace."""
        self.input_tables: list[str] = []
        self._listings: dict[tuple[tuple[str, ...], str], Listing] = {}
        self._pipes: dict[str, InputFile] = {}
        self._graphs: dict[GraphRequest, Graph] = {}
        self._tweets: dict[TweetRequest, Tweets] = {}

    def _listing(self, names: tuple[str, ...], encoding: str) -> Listing:
        if (names, encoding) not in self._listings:
            self._listings[names, encoding] = find_files(self.session, names, encoding, self._pipes)
        return self._listings[names, encoding]

    def _found(self, given: Given, encoding: str) -> tuple[Input, list[str]]:
        """With the names of the files that were passed over."""
        if isinstance(given, Frame):
            return given, []
        if any(map(is_in_catalog, given)):
            return catalog_frame(self.session, given[0]), []
        listing = self._listing(given, encoding)
        return listing.files, listing.passed_over

    def find_inputs(self, task: Task, earlier_outputs: list[str]) -> None:
        """What earlier jobs will write, or what a stream waits for, need not be there yet."""
        places = list(map(place_of, earlier_outputs))
        for names in task.path_groups:
            awaited = [n for n in names if task.is_stream or any(_reaches(n, p) for p in places)]
            if any(map(is_topic, names)):
                if not (task.is_stream and names == task.input):
                    raise UsageError("A Kafka topic is for median --follow and median --once.")
                continue
            if any(map(is_in_catalog, names)):
                self._find_in_catalog(task, names, is_awaited=bool(awaited))
                continue
            present = tuple(name for name in names if name not in awaited)
            self.inputs += self._listing(present, task.encoding).files
            self.inputs += [
                input_file(entry, task.encoding)
                for name in awaited
                for entry in entries_of(self.session, name)
                if entry.size is not None
                and not any(overlap(place_of(entry.name), p) for p in places)
            ]

    def _find_in_catalog(self, task: Task, names: tuple[str, ...], *, is_awaited: bool) -> None:
        if len(names) > 1:
            raise UsageError("A table or a query is a whole input. Join several with UNION ALL.")
        if names == task.input:
            task.options.refuse(LAYOUT_OPTIONS, "is only for files")
        if not is_awaited:
            self._found(names, task.encoding)
            self.input_tables += filter(is_table, names)

    def forget(self, output: str) -> None:
        """It has been written, so an input that takes it in is no longer what was loaded."""
        place = place_of(output)

        def is_fresh(*inputs: Given) -> bool:
            names = (name for given in inputs if isinstance(given, tuple) for name in given)
            return not any(_reaches(name, place) for name in names)

        self._listings = {k: v for k, v in self._listings.items() if is_fresh(k[0])}
        self._graphs = {k: v for k, v in self._graphs.items() if is_fresh(k.edges, k.names)}
        self._tweets = {k: v for k, v in self._tweets.items() if is_fresh(k.posts)}

    def left_out(self, task: Task) -> Counter[str]:
        """The lines and files of its input that gave the job no data."""
        counts = self.graph(task).left_out if task.graph else Counter()
        return counts + (self.tweets(task).left_out if task.tweets else Counter())

    def graph(self, task: Task) -> Graph:
        assert task.graph
        options, key = task.graph.options, task.graph.load_key
        if key not in self._graphs:
            if loaded := self._loaded:
                settings = self.session.settings
                require_room(task.job.name, task.needs, settings, loaded.options, loaded.engine)
            self._graphs[key] = loaded or self._shared_graph(key)
        return self._graphs[key].seen_as(options.undirected, options.keep_duplicates)

    def _shared_graph(self, key: GraphRequest) -> Graph:
        sharing = [task for task in self.tasks if task.graph and task.graph.load_key == key]
        options = replace(
            key.options,
            weighted=any(task.needs.weights for task in sharing),
            undirected=all(task.graph and task.graph.options.undirected for task in sharing),
        )
        needs = [(task.job.name, task.needs) for task in sharing]
        graph = self.load_graph(replace(key, options=options), needs)
        graph.packs_once = len(sharing) == 1 and sharing[0].needs.one_view
        return graph

    def load_graph(self, request: GraphRequest, needs: JobNeeds = ()) -> Graph:
        session, options = self.session, request.options
        edges, passed_over = self._found(request.edges, options.encoding)
        names, others = self._found(request.names, options.encoding)
        with session.progress.phase("load", "Reading the graph"):
            graph = load_graph(session, edges, names, options, needs)
        graph.left_out += Counter(files_passed_over=len(passed_over + others))
        return graph

    def lists(self, task: Task) -> Iterator[pa.Table]:
        """The users or the pairs that the job is asked about, if any."""
        for option in ("users", "pairs"):
            if task.graph and (given := task.given(option)):
                read = read_users if option == "users" else read_pairs
                with self.session.progress.phase("load", f"Reading the {option}"):
                    found, _ = self._found(given, task.encoding)
                    table = read(self.session, found, task.graph.options)
                yield table

    def tweets(self, task: Task) -> Tweets:
        request = task.tweets
        assert request
        if request not in self._tweets:
            posts, passed_over = self._found(request.posts, request.options.encoding)
            # Posts that are not a job's main input are a report's, which goes over them often.
            keep = (
                bool(task.given("tweets")) or sum(each.tweets == request for each in self.tasks) > 1
            )
            tweets = Tweets(self.session, posts, request.options, keep=keep)
            tweets.passed_over |= set(passed_over)
            self._tweets[request] = tweets
        return self._tweets[request]


def place_of(name: str) -> str:
    is_path = not (is_uri(name) or is_in_catalog(name))
    return os.path.realpath(local_path(name)) if is_path else name.rstrip("/")


def overlap(one: str, other: str) -> bool:
    """Whether the places are the same, or one lies inside the other."""
    if is_table(one) and is_table(other):
        return may_be_same(one, other)
    return f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")


def _reaches(name: str, place: str) -> bool:
    """Whether this input, which may be a folder or a glob, takes in anything at that place."""
    if is_query(name):
        return True  # it may read any table or file
    own = place_of(name)
    if not glob.has_magic(name) or overlap(own, place):
        return name != "-" and overlap(own, place)
    patterns = own.partition("/**")[0].split("/")
    return all(map(fnmatchcase, place.split("/"), patterns, strict=False))
