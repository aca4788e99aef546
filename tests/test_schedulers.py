"""What a nightly pipeline needs: JSON on failure, variables, and no password in its logs."""

import json
from pathlib import Path

import pytest

from tests.support import write
from tweetgraph.jobs.cli import parse
from tweetgraph.jobs.submit import launcher
from tweetgraph.jobs.variables import Variables
from tweetgraph.redaction import redacted

RUN = """
overwrite = "${AGAIN}"
job = [
  { name = "degrees", input = "${DAY}.txt", output = "${OUT}.txt" },
  { name = "separation", input = "${DAY}.txt", from = "${USER_ID}" },
]"""


@pytest.fixture
def run(tweetgraph, monkeypatch):
    write("mon.txt", "1 2\n")
    write("run.toml", RUN)
    for name, value in {"DAY": "tue", "OUT": "out", "USER_ID": "1", "AGAIN": "true"}.items():
        monkeypatch.setenv(name, value)
    return "run run.toml --set DAY=mon"


def test_a_failure_prints_one_object_with_the_jobs_that_finished(tweetgraph, run):
    outcome = tweetgraph(f"{run} --set USER_ID=9 --json")
    failure = json.loads(outcome.out)
    assert (failure["error"], failure["status"]) == ("There is no user 9 in the graph.", 1)
    assert [(job["job"], job["output"]) for job in failure["jobs"]] == [("degrees", "out.txt")]
    assert outcome.status == 1


@pytest.mark.parametrize(
    ("words", "status"), [("degrees --wrong", 2), ("degrees absent.txt", 1), ("run absent.toml", 1)]
)
def test_so_does_one_before_any_job(tweetgraph, capsys, words, status):
    failure = json.loads(tweetgraph(f"{words} --json").out)
    assert (failure["status"], failure["jobs"]) == (status, [])
    with pytest.raises(Exception, match=r"wrong|absent"):
        launcher.submit([*words.split(), "--json"])
    assert json.loads(capsys.readouterr().out) == failure


def test_a_long_query_is_not_looked_for_on_disk():
    (task,) = parse(["degrees", f"sql:SELECT 1 AS src, 2 AS dst {' ' * 5000}"]).tasks
    assert not launcher._is_checkable(task)


def test_a_value_stays_a_value(tweetgraph, run):
    name = 'x", undirected = true, only = "${DAY}'
    tweetgraph.ok(f"{run} --set 'OUT={name}'")
    assert Path(f"{name}.txt").read_text() == "1\t0\t1\t1\n2\t1\t0\t1\n"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("${OUT}", "${ABSENT}", "${ABSENT} is not set"),
        ("from =", '"${OUT}" =', "only be in a value"),
        ('"${USER_ID}"', "${USER_ID}", "between quotes"),
    ],
)
def test_a_misused_variable(tweetgraph, run, old, new, cause):
    write("run.toml", RUN.replace(old, new))
    outcome = tweetgraph(run)
    assert (outcome.status, cause in outcome.err) == (2, True), outcome.err


def test_a_value_stays_a_value_in_a_query(spark):
    text = "it's \\' OR \"1\" -- ${spark.app.name}\n"
    variables = Variables([f"TEXT={text}", "N=-2", "COLUMN=id"])
    query = "sql:SELECT '${TEXT}', 1-${N}, ${COLUMN}, '$${N}' FROM range(1) -- ${ABSENT}"
    assert tuple(spark.sql(variables.fill(query)[4:]).first()) == (text, 3, 0, "${N}")
    with pytest.raises(Exception, match="between 'quotes'"):
        variables.fill("sql:SELECT ${TEXT}")


@pytest.mark.parametrize(
    "text",
    [
        "s3a://ann:hunter22@bucket/e.txt",
        "s3a://ann:hun/ter@22@bucket/e.txt",
        "sc://host/;token=hunter22;use_ssl=true",
        "wasbs://c@host/e.txt?sv=1&sig=hunter22",
        'PlainLoginModule required username="ann" password="hunter22 too";',
        "spark.hadoop.fs.s3a.secret.key=hunter22",
    ],
)
def test_a_password_is_hidden(text):
    assert "22" not in redacted(text)
    assert redacted("hdfs://host:8020/ann@home.txt") == "hdfs://host:8020/ann@home.txt"


@pytest.mark.parametrize(
    "words",
    [
        "degrees nowhere://ann:hunter22@host/e.txt",
        "degrees e.txt -o nowhere://ann:hunter22@host/e.xyz",
        "median kafka://ann:hunter22@127.0.0.1:9/t --once --checkpoint state -o m.txt",
        "degrees e.txt --remote http://host/;token=hunter22",
        "degrees e.txt --conf spark.hadoop.fs.s3a.secret.key:hunter22",
        "degrees hunter22 --conf spark.hadoop.fs.s3a.secret.key=hunter22",
    ],
)
def test_no_failure_shows_a_password(tweetgraph, monkeypatch, words):
    monkeypatch.setattr("tweetgraph.redaction._known", set())
    write("e.txt", "1 2\n")
    outcome = tweetgraph(f"{words} --json".replace("nowhere://", "file://"))
    assert outcome.status
    assert "hunter22" not in outcome.out + outcome.err
