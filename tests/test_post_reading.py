"""Repeats, periods, users and advice, whatever the source."""

import csv
import gzip
import io
import json
import random
import shutil
import subprocess
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.post_writers import conversation, lines, table, v1
from tests.support import COMMAND, ON_SPARK, split_every, write
from tweetgraph.sources import streams
from tweetgraph.text import entities
from tweetgraph.text.read.times import parse_times
from tweetgraph.text.stream import inbox

ONCE = "median in --once --checkpoint state -o out.txt"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0.05)


def overlapping(seed):
    """Three collections that share posts, and each post where it first comes."""
    rng = random.Random(seed)
    posts = conversation(rng)
    collections = [rng.choices(posts, k=20) for _ in range(3)]
    return collections, list(dict.fromkeys(post for some in collections for post in some))


def sizes(posts):
    return [len(set(post.text().split())) for post in posts]


@pytest.mark.parametrize("way", ["", split_every(900), f"{ON_SPARK} {split_every('4k')}"])
def test_a_repeat_counts_where_it_first_comes(tweetgraph, way):
    collections, distinct = overlapping(2)
    for number, posts in enumerate(collections):
        write(f"in/{number}.jsonl", lines(map(v1, posts)))
    assert [int(row[1]) for row in tweetgraph.rows(f"median in {way}")] == sizes(distinct)
    assert tweetgraph.totals["repeats"] == 60 - len(distinct)
    words = Counter(word for post in distinct for word in post.text().split())
    assert tweetgraph.values(f"wordcount in {way}") == words
    assert len(tweetgraph.rows(f"median in --keep-duplicates {way}")) == 60


def test_a_stream_and_a_pipe_drop_the_same_repeats_as_a_batch(tweetgraph):
    texts = [lines(map(v1, posts)) for posts in overlapping(3)[0]]
    for number, text in enumerate(texts):
        write(f"in/{number}.jsonl", text)
        tweetgraph.ok(ONCE)
    tweetgraph.ok("median in -o batch.txt")
    piped = subprocess.check_output([COMMAND, "median", "-"], input="".join(texts).encode())
    assert Path("out.txt").read_bytes() == Path("batch.txt").read_bytes() == piped


def test_only_the_same_id_author_time_and_text_make_a_repeat(tweetgraph):
    rows = ["1,ann,2024-03-01,a", "1,Ann,2024-03-01T00:00:00Z,a", "2,ann,2024-03-01,a"]
    rows += ["1,bo,2024-03-01,a", "1,ann,2024-03-02,a", "1,ann,2024-03-01,a a", ",cy,,a", ",cy,,a"]
    write("t.csv", "id,user,date,text\n" + "\n".join(rows))
    assert tweetgraph.values("wordcount t.csv") == {"a": 8}
    assert tweetgraph.totals["repeats"] == 1


@pytest.mark.parametrize("stored", ["format-1-with-ids", "format-2"])
def test_a_stored_checkpoint_knows_its_posts(tweetgraph, stored):
    """Each counted "a" with id 1 and "a b c" with id 2."""
    shutil.copytree(Path(__file__).parent / "checkpoints" / stored, ".", dirs_exist_ok=True)
    write("in/b.csv", "id,user,date,text\n2,bo,2024-03-02,a b c\n3,cy,2024-03-03,a b c d\n")
    tweetgraph.ok(ONCE)
    assert Path("out.txt").read_text().split() == ["1.00", "2.00", "3.00"]
    assert json.loads(Path("state/state.json").read_text())["posts"] == 3


def test_a_checkpoint_that_has_lost_its_posts_is_refused(tweetgraph):
    shutil.copytree(Path(__file__).parent / "checkpoints/format-2", ".", dirs_exist_ok=True)
    write("state/posts.bin", b"short")
    assert "damaged" in tweetgraph.refusal(ONCE)


@pytest.mark.parametrize(
    ("other", "option", "expected"),
    [
        ("13/01/2024", "", {"doubtful": 1}),
        ("01/13/2024", "", {}),
        ("01/01/2024", "--time-format %d/%m/%Y", {"doubtful": 1}),
        ("01/01/2024", "--time-format %m/%d/%Y", {}),
    ],
)
def test_day_or_month_is_settled_by_any_other_row(tweetgraph, other, option, expected):
    write("t.csv", "date,text\n03/04/2024,doubtful\n" + "01/01/2024,x\n" * 50 + f"{other},x\n")
    found = tweetgraph.values(f"wordcount t.csv --since 2024-04-01 {option} {split_every(100)}")
    assert found == expected


@pytest.mark.parametrize("day", ["%d/%m/%Y", "%m-%d-%y"])
def test_a_slashed_date_may_have_any_clock(day):
    moment = datetime(2024, 4, 13, 21, 5, 7, tzinfo=UTC)
    clocks = ["", " %H:%M", " %H:%M:%S", "  %I:%M %p", " %I:%M:%S %p"]
    written = [moment.strftime(day + clock) for clock in clocks]
    expected = [
        datetime.strptime(w + "Z", f"{day}{c}%z") for w, c in zip(written, clocks, strict=True)
    ]
    unread = [f"{written[0]} 25:00", "31/02/2024 10:00", None]
    assert parse_times(pa.array(written + unread)).values.to_pylist() == expected + [None] * 3


@pytest.mark.parametrize("name", ["t.json", "t.json.gz", "t"])
def test_a_json_list_on_one_line_may_pass_the_limit_on_a_line(tweetgraph, monkeypatch, name):
    monkeypatch.setattr(streams, "MAX_LINE_BYTES", 100_000)
    text = json.dumps([{"text": "thé"}] * 20_000, ensure_ascii=False).encode()
    write(name, gzip.compress(text) if name.endswith(".gz") else text)
    assert tweetgraph.values(f"wordcount {name}") == {"thé": 20_000}
    write("prose.txt", b"[tea] " * 40_000)
    assert "line 1: the line is longer than" in tweetgraph.refusal(
        f"wordcount prose.txt {split_every(50_000)}"
    )


def test_only_a_job_that_cuts_by_time_refuses_a_date(tweetgraph):
    write("t.csv", "id,date,text\n1,03/04/2024,a\n2,soon,a\n")
    assert tweetgraph.values("wordcount t.csv") == {"a": 2}
    assert "--time-format" in tweetgraph.refusal("wordcount t.csv --since 2024-01-01")
    cut = "wordcount t.csv --since 2024-01-01 --time-format %d/%m/%Y"
    assert "line 3:" in tweetgraph.refusal(cut)
    assert tweetgraph.values(f"{cut} --skip-bad-lines") == {"a": 1}


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-01 12:30", "2024-03-01T13:30:00+01:00", "2024/03/01 12:30:00", "1709296200"),
        *(
            "1709296200000",
            "Fri Mar 01 12:30:00 +0000 2024",
            "01.03.2024 12:30",
            "1 Mar 2024 12:30",
        ),
        *("2024-03-01 12:30:00 UTC", "Fri, 01 Mar 2024 07:30:00 -0500"),
    ],
)
def test_times_as_people_write_them(tweetgraph, written):
    write("t.csv", table([{"date": written, "text": "a"}]))
    period = "--since 2024-03-01T12:30 --until 2024-03-01T12:30:01"
    assert tweetgraph.values(f"wordcount t.csv {period}") == {"a": 1}


@pytest.mark.parametrize(
    ("name", "content", "job", "advice", "expected"),
    [
        (
            "t.csv",
            "user_id,nick,text\n7,ann,hi @bo\n",
            "network",
            "--author-column nick",
            [["ann", "bo", "1"]],
        ),
        (
            "t.jsonl",
            lines([{"text": "hi @bo", "by": {"nick": "ann", "id": 7}}]),
            "network --author-column by",
            "--author-column by.nick",
            [["ann", "bo", "1"]],
        ),
        (
            "t.tsv",
            'user\ttext\nann\t"a\nbo\tb\ncy\tc"\n',
            "wordcount",
            "--format tsv",
            [['"a', "1"], ["b", "1"], ['c"', "1"]],
        ),
        (
            "t.csv",
            "when,text\n2024-03-01,a\n2023-03-01,b\n",
            "wordcount --since 2024-01-01",
            "--time-column when",
            [["a", "1"]],
        ),
    ],
)
def test_advice_gives_the_right_answer(tweetgraph, name, content, job, advice, expected):
    write(name, content)
    assert advice.split()[0] in tweetgraph.refusal(f"{job} {name}")
    assert tweetgraph.rows(f"{job} {name} {advice}") == expected


def test_a_time_before_1970_is_a_time(tweetgraph):
    write("t.csv", "timestamp,text\n-62142368029,early\n1709296200,late\n")
    assert tweetgraph.values("wordcount t.csv --until 1960-01-01") == {"early": 1}


def test_nested_parquet_by_dotted_names(tweetgraph):
    posts = {"post": [{"said": "hi @bo"}], "by": [{"nick": "ann", "id": 7}]}
    pq.write_table(pa.table(posts), "t.parquet")
    columns = "--text-column post.said --author-column by.nick"
    assert tweetgraph.rows(f"network t.parquet {columns}") == [["ann", "bo", "1"]]


@settings(max_examples=40)
@given(st.lists(st.text('ab "\n,', min_size=1, max_size=30), min_size=1), st.integers(1, 120))
def test_quoted_line_breaks_wherever_a_file_is_split(tweetgraph, texts, size):
    out = io.StringIO()
    csv.writer(out).writerows([["id", "user", "text"], *((n, "u", t) for n, t in enumerate(texts))])
    write("t.csv", out.getvalue())
    expected = Counter(word for text in texts for word in text.split())
    assert tweetgraph.values(f"wordcount t.csv {split_every(size)}") == expected


PIECES = ["#", "＃", "@", "＠", "a", "Z9", "_", "1", "é", ".", ",", ")", " ", "\n", ".com", "/"]


@pytest.mark.parametrize("finder", [entities.HASHTAGS, entities.MENTIONS, entities.LINKS])
@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from([*PIECES, "https://t.co/"])).map("".join), min_size=1))
def test_the_kernel_finds_what_the_rules_do(finder, texts):
    found = entities.find_in(pa.array(texts, pa.large_string()), finder).lists(len(texts))
    expected = [[e for word in text.split() for e in finder.find(word)] for text in texts]
    assert found.to_pylist() == expected
