import csv
import json
import os
import shlex
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.servers import connect_server
from tests.support import unavailable
from tweetgraph.errors import TweetgraphError
from tweetgraph.jobs import main
from tweetgraph.session import Session
from tweetgraph.settings import Settings
from tweetgraph.spark.connect import connected
from tweetgraph.spark.start import started_spark

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
csv.field_size_limit(sys.maxsize)


@pytest.fixture(scope="session")
def spark():
    """The one SparkSession. Each task gets two tries, so that a test can fail one."""
    environment = dict(os.environ)
    given = {
        "spark.master": "local[2,2]",
        "spark.driver.memory": "3g",
        "spark.sql.shuffle.partitions": "2",
    }
    with Session(Settings.for_new_session(given)) as session:
        started = session.spark
        os.environ.clear()  # commands that tests start must not inherit its settings
        os.environ.update(environment)
        yield started


@pytest.fixture(scope="session")
def connect_url(tmp_path_factory):
    with connect_server(tmp_path_factory.mktemp("connect")) as url:
        yield url


@pytest.fixture(scope="session")
def connect(connect_url):
    """The one session of Spark Connect, whose Python workers take seconds to start."""
    environment = dict(os.environ)
    with connected(Settings({"spark.remote": connect_url})) as started:
        os.environ.clear()  # or PySpark would take every other session for Connect's too
        os.environ.update(environment)
        yield started


@pytest.fixture(scope="session")
def graphframes_jar(spark):
    from tweetgraph.graph.graphframes.jar import require_graphframes

    try:
        with Session(Settings({}), spark) as session:
            require_graphframes(session)
    except TweetgraphError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def data():
    if "TWEETGRAPH_DATA" not in os.environ:
        pytest.skip("set TWEETGRAPH_DATA to the folder of public data sets")
    return Path(os.environ["TWEETGRAPH_DATA"]).resolve()


@pytest.fixture
def engine(request):
    """The command's words for the engine that a test is parametrized with."""
    if "graphframes" in request.param:
        request.getfixturevalue("graphframes_jar")
    if "--remote" in request.param:
        return request.param.replace("URL", request.getfixturevalue("connect_url"))
    return request.param


@dataclass
class Outcome:
    status: int
    out: str
    err: str


class Command:
    """Runs `tweetgraph` in this process, in an empty folder, on the shared SparkSession."""

    def __init__(self, capture):
        self._capture = capture

    def __call__(self, words):
        self._capture.readouterr()
        status = main.reported(lambda: main.run(shlex.split(words)))
        return Outcome(status, *self._capture.readouterr())

    def ok(self, words):
        outcome = self(words)
        assert outcome.status == 0, outcome.err
        return outcome

    def rows(self, words):
        """The result below its header, as text."""
        self.totals = json.loads(self.ok(f"{words} -o out.tsv --overwrite --json").out)
        with Path("out.tsv").open(newline="", encoding="utf-8") as file:
            self.header, *rows = csv.reader(file, delimiter="\t")
        Path("out.tsv").unlink()
        return rows

    def values(self, words, column=1):
        """Each user's value, as a number or None."""
        return {row[0]: float(row[column]) if row[column] else None for row in self.rows(words)}

    def refusal(self, words, status=None):
        outcome = self(f"{words} -o refused.tsv" if " -o " not in words else words)
        assert outcome.status == status if status else outcome.status in (1, 2), outcome.err
        assert not Path("refused.tsv").exists()
        assert "Traceback" not in outcome.err
        return outcome.err[outcome.err.index("Error: ") :]


@pytest.fixture
def tweetgraph(request, tmp_path, monkeypatch, capsys):
    def shared_spark(settings, scratch):
        if settings.master == "local[2,2]":  # the `spark` fixture itself
            return started_spark(settings, scratch)
        return nullcontext(request.getfixturevalue("connect" if settings.remote else "spark"))

    monkeypatch.setattr("tweetgraph.session.started_spark", shared_spark)
    monkeypatch.chdir(tmp_path)
    return Command(capsys)
