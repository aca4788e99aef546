"""Word counts, the running median, entities and networks, and the formats that they read."""

import csv
import gzip
import io
import json
import random
import re
import shutil
import statistics
from collections import Counter
from itertools import combinations
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support import EXAMPLES, ON_SPARK, split_every, write
from tweetgraph.text import entities, hashtag_pairs
from tweetgraph.text.algorithms import wordcount

SPACES = [c for c in map(chr, range(0x3001)) if regex.match(r"\p{White_Space}", c)]
WORDS = st.text('abB"é😀\u200b\x1f\u2030\u3001©', min_size=1, max_size=3) | st.text(
    "xy", min_size=14, max_size=18
)
GAPS = st.sampled_from([space for space in SPACES if space not in "\r\n"])
TWEETS = st.lists(st.lists(WORDS | GAPS | st.just(" "), max_size=20).map("".join), max_size=15)
LONG_POST = " ".join(f"w{n % 3000}é" for n in range(5000))[:25_000]


def words_in(tweet):
    return regex.findall(r"\P{White_Space}+", tweet)


def check_against_the_standard_library(tweetgraph, files, shards, way):
    shutil.rmtree("in", ignore_errors=True)
    for number, tweets in enumerate(files):
        write(f"in/{number}.txt", ["\n", "\r\n"][number % 2].join(tweets))
    tweets = [words for file in files for tweet in file if (words := words_in(tweet))]

    tweetgraph.ok(f"wordcount in {way} --shards {shards} -o words --overwrite")
    parts = sorted(Path("words").glob("part-*"))
    joined = io.StringIO("".join(part.read_text("utf-8") for part in parts), newline="")
    counts = sorted(Counter(word for words in tweets for word in words).items())
    assert len(parts) == shards
    assert [(word, int(n)) for word, n in csv.reader(joined, delimiter="\t")] == counts

    sizes = [len(set(words)) for words in tweets]
    expected = [[n + 1, size, statistics.median(sizes[: n + 1])] for n, size in enumerate(sizes)]
    assert [list(map(float, row)) for row in tweetgraph.rows(f"median in {way}")] == expected


@settings(max_examples=60)
@given(st.lists(TWEETS, min_size=1, max_size=4), st.integers(1, 200), st.integers(1, 6))
@example([["a", LONG_POST, "b c"], [LONG_POST]], 100, 4)
def test_any_files_splits_and_shards(tweetgraph, files, size, shards):
    check_against_the_standard_library(tweetgraph, files, shards, split_every(size))


def test_the_same_on_executors(tweetgraph):
    files = [["a", LONG_POST, "b\u2003c"], [], ["é a", "", LONG_POST[::-1], "x y z"]]
    check_against_the_standard_library(tweetgraph, files, 3, f"{ON_SPARK} {split_every(9000)}")


def test_shards_are_of_equal_size_however_the_words_cluster(tweetgraph):
    write("t.txt", "".join(f"https://t.co/{n} w{n % 900} the\n" for n in range(20_000)))
    tweetgraph.ok("wordcount t.txt -o words --conf spark.tweetgraph.shards=7")
    sizes = [part.stat().st_size for part in Path("words").glob("part-*")]
    assert len(sizes) == 7
    assert max(sizes) - min(sizes) < 60

    tweetgraph.ok("wordcount t.txt --shards 3 -o words.parquet")
    assert len(list(Path("words.parquet").glob("*.parquet"))) == 3
    assert sum(pq.read_table("words.parquet")["count"].to_pylist()) == 60_000


def test_a_task_that_fails_once_changes_nothing(tweetgraph, monkeypatch, tmp_path):
    words = f"wordcount {EXAMPLES}/tweets.csv --shards 4 {ON_SPARK} {split_every('10k')}"
    tweetgraph.ok(f"{words} -o calm")
    marker = str(tmp_path / "failed")

    count = wordcount._occurrences

    def failing_once(*arguments):
        found = count(*arguments)
        try:
            Path(marker).touch(exist_ok=False)
        except FileExistsError:
            return found
        raise RuntimeError("the first try fails")

    monkeypatch.setattr(wordcount, "_occurrences", failing_once)
    tweetgraph.ok(f"{words} -o shaken")
    assert Path(marker).exists()
    assert {p.name: p.read_bytes() for p in Path("shaken").iterdir()} == {
        p.name: p.read_bytes() for p in Path("calm").iterdir()
    }


def test_only_the_mark_that_opens_a_file_is_no_text(tweetgraph):
    write("t.txt", "\ufeffa\n\ufeffa\n")
    assert tweetgraph.values(f"wordcount t.txt {split_every(1)}") == {"a": 1, "\ufeffa": 1}


def test_lowercase_knows_every_script(tweetgraph):
    write("t.txt", "Tea TEA ΟΔΟΣ οδος\n")
    assert tweetgraph.values("wordcount t.txt --lowercase") == {"tea": 2, "οδος": 2}


def test_plain_forms(tweetgraph):
    write("t.txt", 'b "a\nb\n')
    tweetgraph.ok("wordcount t.txt -o w.txt")
    tweetgraph.ok("median t.txt -o m.txt")
    assert Path("w.txt").read_text() == '"a\t1\nb\t2\n'
    assert Path("m.txt").read_text() == "2.00\n1.50\n"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


RETWEET = "RT @Bo: tea & cake"
FORMATS = {
    "t.txt.gz": gzip.compress(f"\ufeff{RETWEET}\r".encode()),
    "t.csv": f'Export;;\n;;\nLikes;TEXT;User\n3;"{RETWEET}";Ann\n;;\nLikes;TEXT;User\n',
    "t.tsv": f"screen_name\ttext\tfull_text\nAnn\tRT…\t{RETWEET}\n",
    "v1.jsonl": lines(
        {
            "text": "RT @Bo: tea &amp;…",
            "user": {"screen_name": "Ann"},
            "retweeted_status": {"text": "…", "extended_tweet": {"full_text": "tea &amp; cake"}},
        }
    ),
    "v2.json": lines(
        {
            "data": {
                "text": "RT @Bo: tea…",
                "author_id": "1",
                "referenced_tweets": [{"type": "retweeted", "id": "7"}],
            },
            "includes": {
                "users": [{"id": "1", "username": "Ann"}],
                "tweets": [{"id": "7", "text": "tea…", "note_tweet": {"text": "tea &amp; cake"}}],
            },
        },
        {"meta": {"result_count": 0}},
    ),
    "list.json": json.dumps([{"text": RETWEET, "user": "Ann"}], indent=2),
    "tweets.js": "window.YTD.tweets.part0 = "
    + json.dumps([{"tweet": {"full_text": "RT @Bo: tea &amp; cake"}}], indent=2),
    "t.parquet": None,
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_tweet(tweetgraph, name):
    write("account.js", 'window.YTD.account.part0 = [{"account": {"username": "Ann"}}]')
    if FORMATS[name] is None:
        pq.write_table(pa.table({"author": ["Ann", "Cy"], "text": [RETWEET, None]}), name)
    else:
        write(name, FORMATS[name])
    assert tweetgraph.values(f"wordcount {name}") == dict.fromkeys(RETWEET.split(), 1)
    if name != "t.txt.gz":
        assert tweetgraph.rows(f"network {name} --kind retweets") == [["ann", "bo", "1"]]


def test_half_an_emoji_is_no_crash(tweetgraph):
    write("t.jsonl", '{"text": "cut \\ud83d"}\n')
    assert tweetgraph.values("wordcount t.jsonl") == {"cut": 1, "\ufffd": 1}


@pytest.mark.parametrize(
    ("name", "content", "words", "parts"),
    [
        ("t.txt", b"ok\n" * 300 + b"caf\xe9\n", "wordcount", ["line 301:", "--encoding"]),
        ("t.txt", b"\x81", "median --encoding cp1252", ["--encoding"]),
        ("t.csv", "id,said\n1,hi\n", "median", ["--text-column"]),
        ("t.csv", "id,text\n1,hi, you\n", "median", ["line 2:", "quotes"]),
        ("t.csv", "id,said\n1,hi\n", "median --text-column 2", ["--header"]),
        ("t.jsonl", '{"text":"a"}\n{"text":\n', "median", ["line 2:", "--skip-bad-lines"]),
        ("t.jsonl", '{"said":"a"}\n', "median", ["line 1:", "--text-column"]),
        ("t.jsonl", '{"text":"a"}\n' + "[" * 10**6, "median", ["line 2:", "100 levels"]),
        ("t.js", 'window.YTD.tweets.part0 = [\n{"tweet":', "median --skip-bad-lines", ["line 2:"]),
        ("t.txt", "hi @bo\n", "network", ["--author-column"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named(tweetgraph, name, content, words, parts):
    write(name, content)
    message = tweetgraph.refusal(f"{words} {name}", status=1)
    assert all(part in message for part in [name, *parts]), message


@pytest.mark.parametrize(
    ("kind", "word", "expected"),
    [
        ("hashtags", "＃東京、#2nd_day!", ["#東京", "#2nd_day"]),
        ("hashtags", "❤\ufe0f#love", ["#love"]),
        ("hashtags", "#می\u200cخواهم", ["#می\u200cخواهم"]),
        *(
            ("hashtags", w, [])
            for w in ["a#b", "&#x27;", "#1", "#a#b", "#\ufe0f\u20e3", "x.com/#a"]
        ),
        ("mentions", ".@Bo_1's,@cy:", ["@Bo_1", "@cy"]),
        ("mentions", "RT@bo", ["@bo"]),
        ("mentions", "の@bo", ["@bo"]),
        *(
            ("mentions", w, [])
            for w in ["a@b.org", "@zoë", "@a@b", "https://m.com/@bo", "@" + "a" * 21]
        ),
        ("links", "(https://t.co/Ab1).", ["https://t.co/Ab1"]),
        ("links", "http://w.org/A_(b)", ["http://w.org/A_(b)"]),
        ("links", "見てhttps://a.jp/x?y=1です", ["https://a.jp/x?y=1"]),
        ("links", "www.a.de,b.com", ["www.a.de", "b.com"]),
        *(("links", w, []) for w in ["me@example.com", "end.Next", "http://", "a." * 12_000]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_entities(kind, word, expected):
    assert getattr(entities, kind)(word) == expected


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("mentions", [["ann", "bo", "2"], ["ann", "cy", "1"]]),
        ("replies", [["ann", "bo", "1"]]),
        ("retweets", [["cy", "ann", "1"]]),
        ("hashtags", [["cake", "tea", "2"], ["cake", "é", "1"], ["tea", "é", "1"]]),
    ],
)
def test_networks(tweetgraph, kind, expected):
    write(
        "t.csv",
        "who,text\n@Ann,@Bo #Tea #cake #tea @bo\nann,hi @bo @cy #É #tea #cake\n"
        "cy,RT @ann: @bo #x #y\n",
    )
    assert tweetgraph.rows(f"network t.csv --kind {kind} --author-column who") == expected


@pytest.mark.parametrize("form", ["n.tsv", "n.csv", "n.txt", "n.jsonl", "n.parquet", "n"])
def test_the_graph_jobs_read_a_network_as_it_is(tweetgraph, form):
    with (EXAMPLES / "tweets.csv").open(encoding="utf-8") as file:
        found = [(user, re.match(r"RT @(\w+)", text)) for *_, user, text in csv.reader(file)]
    expected = Counter(retweeted for _, retweeted in {(user, m[1]) for user, m in found if m})
    tweetgraph.ok(f"network {EXAMPLES}/tweets.csv --kind retweets -o {form}")
    assert {user: n for user, n in tweetgraph.values(f"degrees {form}").items() if n} == expected
    assert sum(tweetgraph.values(f"pagerank {form} --weighted").values()) == pytest.approx(1)


@pytest.mark.parametrize("way", ["", ON_SPARK])
def test_hashtag_pairs_in_any_number_of_ranges(tweetgraph, monkeypatch, way):
    monkeypatch.setattr(hashtag_pairs, "_PAIRS_PER_RANGE", 2_000)
    rng = random.Random(5)
    posts = [rng.sample([f"t{n}" for n in range(60)], rng.randrange(1, 30)) for _ in range(80)]
    write("t.txt", "".join(f"#{' #'.join(tags)}\n" for tags in posts))
    expected = Counter(pair for tags in posts for pair in combinations(sorted(tags), 2))
    rows = tweetgraph.rows(f"network t.txt --kind hashtags {way} {split_every('2k')}")
    assert rows == [[*pair, str(count)] for pair, count in sorted(expected.items())]


def test_hashtag_pairs_take_no_room_for_each_tweets_own(tweetgraph):
    """These 5,000 tweets have 100 million pairs, of which 19,900 are distinct."""
    write("t.txt", (" ".join(f"#t{n}" for n in range(200)) + "\n") * 5_000)
    peak_before = pa.default_memory_pool().max_memory()
    assert len(tweetgraph.rows("network t.txt --kind hashtags")) == 19_900
    assert pa.default_memory_pool().max_memory() < peak_before + 500e6
    write("t.txt", " ".join(f"#t{n}" for n in range(2_001)))
    assert "limit is 2,000" in tweetgraph.refusal("network t.txt --kind hashtags")
