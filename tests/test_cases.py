import tomllib
from pathlib import Path

import pytest

from tests.support import ON_SPARK, write

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text("utf-8"))["case"]
# One case for each job, and for each of PageRank's forms, runs on GraphFrames by default.
EVERY_JOB = (
    "a repeated follow counts once",
    "two users' separation",
    "the lightest of repeated edges",
    "one round spreads",
    "an adjacency list with names",
    "mutual follows and self-follows",
    "a cycle is one strong",
    "mutual follows do not double",
)
ON_CONNECT = "one round spreads"


def variants():
    for case in CASES:
        job = case["args"].split()[0]
        ways = {"": []}
        if job in ("wordcount", "median", "network", "timeline"):
            ways[ON_SPARK] = []
        elif case["area"] == "analyses":  # test_analyses.py runs each of them on executors
            ways = {"--blocks 1": [], "--blocks 3": [pytest.mark.exhaustive]}
        elif case["area"] not in ("input", "reading"):
            ways = {"--blocks 1": [], "--blocks 3": []}
            if job != "communities":
                is_common = case["name"].startswith(EVERY_JOB)
                ways["--engine graphframes"] = [] if is_common else [pytest.mark.exhaustive]
        if case["area"] in ("graph", "beyond", "analyses", "text"):
            on_executors = ON_SPARK if ON_SPARK in ways else "--blocks 3"
            is_quick = case["name"].startswith(ON_CONNECT)
            ways["--remote URL"] = []
            ways[f"--remote URL {on_executors}"] = [] if is_quick else [pytest.mark.exhaustive]
        for way, marks in ways.items():
            yield pytest.param(case, way, id=f"{case['name']} {way}".strip(), marks=marks)


@pytest.mark.parametrize(("case", "engine"), list(variants()), indirect=["engine"])
def test_case(tweetgraph, case, engine):
    for name, content in case.get("files", {}).items():
        write(name, content)
    words = f"{case['args']} {engine}"

    is_refused = "rows" not in case or ("error" in case and tweetgraph(words).status)
    if is_refused:
        message = tweetgraph.refusal(words)
        assert all(part in message for part in case["error"]), message
        return
    rows, expected = tweetgraph.rows(words), case["rows"]
    if not case.get("ordered"):
        rows, expected = sorted(rows), sorted(expected)
    assert len(rows) == len(expected)
    for row, wanted in zip(rows, expected, strict=True):
        cells = [c if isinstance(w, str) else float(c) for c, w in zip(row, wanted, strict=True)]
        assert cells == pytest.approx(wanted, abs=1e-5)
