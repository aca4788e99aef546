"""A job is the same through the command, a run file and the library, since it is declared once."""

import csv
import inspect
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import tweetgraph as tg
from scripts.jobs_table import with_table
from tests.support import EXAMPLES, ROOT, write
from tweetgraph.jobs import catalog

GRAPH, TWEETS = str(EXAMPLES / "follows.txt"), str(EXAMPLES / "tweets.csv")
KEYWORDS = {"from": "source", "to": "target", "for": "user"}
ONLY_FOR_FILES = {"output", "overwrite", "top", "shards", "follow", "once", "checkpoint"}
ONLY_FOR_RUNS = {"json", "quiet", "master", "remote", "conf"}
# For each job: the options that it must have, some that change its answer, and one that is wrong.
JOBS = {
    "betweenness": ({}, {"samples": 9, "seed": 2}, {"samples": "most"}),
    "closeness": ({}, {"samples": 9}, {"seed": -1}),
    "hits": ({}, {"tolerance": 0.01}, {"max-iterations": 1}),
    "scores": ({}, {"measures": "core,hub"}, {"measures": "core,core"}),
    "similar": ({"for": 1}, {"undirected": True}, {"for": "nobody"}),
    "subgraph": ({}, {"around": 1, "hops": 2, "mutual": True}, {"min-core": -1}),
    "communities": ({}, {"seed": 4, "resolution": 3}, {"resolution": 0}),
    "components": ({}, {"strong": True}, {"only": ["nobody"]}),
    "cores": ({}, {"only": [1, 2]}, {"blocks": 0}),
    "degrees": ({}, {"undirected": True, "columns": "2,1"}, {"engine": "fast"}),
    "dijkstra": ({"from": 1}, {"to": 9}, {"to": "nobody"}),
    "pagerank": ({}, {"iterations": 3, "personalize": [1, 2], "scale": "n"}, {"damping": "high"}),
    "recommend": ({"for": 1}, {"undirected": True}, {"engine": "graphframes"}),
    "separation": ({"from": 1}, {"to": 9}, {"format": "dot"}),
    "stats": ({}, {"undirected": True}, {"separator": "tabs"}),
    "triangles": ({}, {"names": str(EXAMPLES / "users.tsv")}, {"skip-lines": -1}),
    "median": ({}, {"text-column": "user"}, {"since": "lately"}),
    "network": ({}, {"kind": "retweets"}, {"kind": "likes"}),
    "timeline": ({}, {"by": "week"}, {"by": "year"}),
    "topics": ({}, {"kind": "hashtags", "terms": 1}, {"terms": 0}),
    "wordcount": ({}, {"kind": "hashtags", "lowercase": True}, {"text-column": "said"}),
    "report": ({}, {"tweets": TWEETS}, {"blocks": 1.5}),
}
every_job = pytest.mark.parametrize("job", catalog.NAMES)


class Ways:
    """Each gives the rows as text and the totals, or the refusal."""

    def __init__(self, tweetgraph, job):
        self.tweetgraph, self.job = tweetgraph, job
        is_graph = "graph" in inspect.signature(getattr(tg, job)).parameters
        self.input = GRAPH if is_graph else TWEETS
        self.output = "out.html" if job == "report" else "out.tsv"

    def command(self, options):
        words = [self.job, self.input, "-o", self.output]
        for flag, value in options.items():
            for each in value if isinstance(value, list) else [value]:
                words.append(f"--{flag}" if each is True else f"--{flag}={each}")
        return self._outcome(shlex.join(words))

    def run_file(self, options):
        keys = {"name": self.job, "input": self.input, "output": self.output} | options
        write(
            "run.toml", "\n".join(["[[job]]", *(f"{k} = {json.dumps(v)}" for k, v in keys.items())])
        )
        return self._outcome("run run.toml")

    def library(self, options):
        keywords = {KEYWORDS.get(k, k.replace("-", "_")): value for k, value in options.items()}
        keywords |= {"output": self.output} if self.job == "report" else {}
        try:
            frame = getattr(tg, self.job)(self.input, **keywords)
        except tg.TweetgraphError as error:
            return error.status, str(error)
        if self.job != "report":
            frame.to_csv(self.output, sep="\t", index=False)
        return self._answer(tg.totals(frame))

    def _outcome(self, words):
        outcome = self.tweetgraph(f"{words} --json --quiet")
        if outcome.status:
            return outcome.status, re.sub(r"Error: (run.toml: .*?\): )?", "", outcome.err).strip()
        record = json.loads(outcome.out)
        return self._answer(record["jobs"][0] if "jobs" in record else record)

    def _answer(self, record):
        def cell(text):
            return float(text) if re.fullmatch(r"-?\d[\d.]*(e-?\d+)?", text) else text

        text = Path(self.output).read_text("utf-8")
        Path(self.output).unlink()
        rows = [list(map(cell, row)) for row in csv.reader(text.splitlines(), delimiter="\t")]
        assert list(record.pop("seconds")) == ["start", "load", "compute", "write"]
        record.pop("output")
        return len(text) if self.job == "report" else rows, record


@every_job
def test_the_same_rows_totals_and_refusals_every_way(tweetgraph, job):
    ways, (needed, others, wrong) = Ways(tweetgraph, job), JOBS[job]
    answers = []
    for options in (needed, needed | others, needed | wrong):
        answers.append(ways.command(options))
        assert ways.run_file(options) == answers[-1]
        assert ways.library(options) == answers[-1]
    usual, changed, refused = answers
    assert usual[1]["job"] == changed[1]["job"] == job
    assert usual != changed
    assert refused[0] in (1, 2)
    if needed:
        assert ways.command({}) == ways.run_file({}) == ways.library({})


@every_job
def test_the_same_options_and_defaults_every_way(tweetgraph, job):
    shown = " ".join(tweetgraph.ok(f"{job} --help").out.split())
    assert "bool" not in shown.lower()
    flags = set(re.findall(r"(?<!/) --([a-z-]+)", shown))
    write("run.toml", f'job = [{{ name = "{job}", colour = 1 }}]')
    keys = tweetgraph("run run.toml").err.strip(".\n").partition("It takes ")[2].split(", ")
    assert set(keys) == flags - ONLY_FOR_RUNS | {"input"}

    _, *parameters = inspect.signature(getattr(tg, job)).parameters.values()
    flag_of = {keyword: flag for flag, keyword in KEYWORDS.items()}
    defaults = {flag_of.get(p.name, p.name.replace("_", "-")): p.default for p in parameters}
    if job != "subgraph":
        defaults.pop("users", None)
    assert defaults.keys() == flags - ONLY_FOR_RUNS - (set() if job == "report" else ONLY_FOR_FILES)
    stated = {flag: str(d) for flag, d in defaults.items() if type(d) in (int, float, str)}
    assert dict(re.findall(r"--([a-z-]+)(?:(?! --).)*?\[default: (.*?)\]", shown)) == stated


def test_the_manuals_table_of_jobs_is_current():
    page = (ROOT / "docs/jobs.md").read_text("utf-8")
    assert page == with_table(page), "run make docs"


def test_editors_know_every_public_name():
    declared = re.findall(r"import (\w+) as \1$", Path(tg.__file__).read_text(), re.MULTILINE)
    assert sorted(declared) == sorted(tg.__all__) == dir(tg)


@pytest.mark.exhaustive
def test_mypy_sees_each_jobs_own_signature(tmp_path):
    pytest.importorskip("mypy")
    lines = [
        "import polars as pl, tweetgraph as tg",
        "from pyspark.sql import DataFrame",
        "def f(local: pl.DataFrame, spread: DataFrame) -> tuple[pl.DataFrame, DataFrame]:",
        "    tg.pagerank(local, dampening=0.5)  # wrong",
        "    tg.dijkstra(local)  # wrong",
        "    tg.wordcount(local, kind='emoji')  # wrong",
        "    tg.page_rank(local)  # wrong",
        "    tg.read_graph('e.txt', 'n.tsv', weighted=True).close()",
        "    return tg.separation(local, 1, only=[2]), tg.pagerank(spread, damping=0.5)",
    ]
    words = [sys.executable, "-m", "mypy", write(tmp_path / "theirs.py", "\n".join(lines))]
    printed = subprocess.run(words, cwd=ROOT, capture_output=True, text=True).stdout
    faulted = {int(number) for number in re.findall(r"theirs.py:(\d+): error", printed)}
    assert faulted == {at for at, line in enumerate(lines, 1) if "wrong" in line}, printed
