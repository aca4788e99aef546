"""Terms, timelines and topics, against plain references."""

import csv
import math
import random
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest

import tweetgraph as tg
from tests.support import ON_SPARK, split_every, write
from tweetgraph.text import counting, terms

anywhere = pytest.mark.parametrize("where", ["", ON_SPARK], ids=["threads", "executors"])


def write_posts(rows, header="created_at,username,text"):
    with Path("t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def terms_of(*texts, lang=None, **options):
    found = tg.wordcount(pd.DataFrame({"text": texts, "lang": lang}), kind="terms", **options)
    return dict(zip(found.word, found["count"], strict=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @ann: I’m home, world... don't work!", "home world work"),
        ("Café CAFÉ cafe\u0301 (#Café)", "café café café café"),
        ("ΟΔΟΣ Москва, İstanbul İzmir-Ankara", "οδος москва istanbul izmir ankara"),
        ("tea,example.com/x see:https://t.co/abc https://t… ann@a.test u/bo", "tea see"),
        ("雨です@bo @ann.bsky.social @cy@a.test", "雨 です"),
        ("covid-19 3.5 🎉 jam🎉toast 1️⃣ --", "covid 19 3.5 jam toast"),
        ("สวัสดีครับ", "สวัสดี ครับ"),
    ],
)
def test_terms(text, expected):
    assert terms_of(text) == Counter(expected.split())


@pytest.mark.parametrize(
    "letters",
    ["aZéЖİß9.,!'\"#(*)@…", "aΣ東京ですカคสรกा\u0301\u200d\0\ufeff🇯🇵🎉@._"],
    ids=["plain", "other"],
)
def test_pieces_give_what_icu_would_for_each_alone(letters):
    rng = random.Random(1)
    pieces = ["".join(rng.choices(letters, k=rng.randint(1, 5))) for _ in range(2000)]
    alone = (terms._split([piece])[0].as_py() for piece in pieces)
    expected = Counter(term for own in alone for term in own if term)
    assert terms_of(*pieces, language="none") == expected


def test_stop_words_go_by_the_posts_language():
    texts, tags = ["die the yang"] * 4, ["de-AT", "in", "und", None]
    assert terms_of(*texts, lang=tags) == {"die": 3, "the": 2, "yang": 3}
    assert terms_of(*texts, lang=tags, language="de") == {"die": 1, "the": 4, "yang": 3}
    assert terms_of(*texts, lang=tags, language="none") == {"die": 4, "the": 4, "yang": 4}


def test_an_ngram_stops_at_a_gap_or_a_clause():
    text = "hot #green tea @bo cold tea. iced well-known tea https://a.test jam"
    assert terms_of(text, ngrams=3) == {
        "hot green tea": 1,
        "iced well known": 1,
        "well known tea": 1,
    }


@anywhere
def test_counts_by_period_and_author(tweetgraph, monkeypatch, where):
    monkeypatch.setattr(counting, "_MOST_SHARED_WORDS", 5)
    rng, start = random.Random(2), datetime(2023, 12, 20)
    posts = [
        (
            start + timedelta(hours=rng.expovariate(1 / 300) // 1),
            rng.choice(["Ann", "ann", "bo", "cy", ""]),
            rng.choice(["", "RT @bo: "])
            + " ".join(rng.choices(["Tea", "jam!", "rye", "the"], k=3)),
        )
        for _ in range(300)
    ]
    write_posts(posts)
    names = {
        "week": lambda t: f"{t - timedelta(t.weekday()):%F}",
        "hour": lambda t: f"{t:%FT%H}:00",
        "month": lambda t: f"{t:%Y-%m}-01",
    }
    words = f"t.csv {where} {split_every(4000)}"

    def own_terms(text):
        return [w for w in text.lower().replace("!", "").split() if w in ("tea", "jam", "rye")]

    def expected(group):
        counts = Counter((group(post), term) for post in posts for term in own_terms(post[2]))
        return [[*key, str(count)] for key, count in sorted(counts.items())]

    assert tweetgraph.rows(f"wordcount {words} --kind terms") == [r[1:] for r in expected(len)]
    rows = tweetgraph.rows(f"wordcount {words} --kind terms --by author")
    assert (tweetgraph.header[0], rows) == ("author", expected(lambda post: post[1].lower()))
    for period, name in list(names.items())[: 1 if where else None]:
        rows = tweetgraph.rows(f"wordcount {words} --kind terms --by {period}")
        assert rows == expected(lambda post: name(post[0]))  # noqa: B023
        first, last = min(posts)[0], max(posts)[0]
        hours = (
            first + timedelta(hours=n) for n in range((last - first) // timedelta(hours=1) + 1)
        )
        timeline = []
        for label in sorted(set(map(name, hours))):
            own = [post for post in posts if name(post[0]) == label]
            authors = {post[1].lower() for post in own} - {""}
            counts = len(own), len(authors), sum(post[2].startswith("RT") for post in own)
            timeline.append([label, *map(str, counts)])
        assert tweetgraph.rows(f"timeline {words} --by {period}") == timeline


def test_shards_of_counts_by_day_join_up(tweetgraph):
    write_posts(("2024-03-01", "ann", f"w{n}") for n in range(3000))
    tweetgraph.ok("wordcount t.csv --by day --shards 3 -o out")
    rows = "".join(path.read_text() for path in sorted(Path("out").glob("part*"))).splitlines()
    assert rows == sorted(f"2024-03-01\tw{n}\t1" for n in range(3000))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("timeline t.txt", "no time column"),
        ("wordcount t.txt --by author", "no author column"),
        ("timeline t.csv", "line 4: the time is missing"),
        ("timeline t.csv --skip-bad-lines --by hour", "pass --since"),
        ("wordcount t.txt --ngrams 2", "only for --kind terms"),
        ("wordcount t.txt --kind terms --language english", "one of af"),
        ("topics t.csv", "there are no camps"),
    ],
)
def test_refusals(tweetgraph, words, cause):
    write("t.txt", "a\n")
    write_posts([("1700-01-01", "ann", "a"), ("2024-03-01", "bo", "b"), ("", "cy", "c")])
    assert cause in tweetgraph.refusal(words)


@anywhere
def test_a_reply_and_a_mention_of_one_user_count_once(tweetgraph, where):
    comment = '{"id":"%s","author":"%s","body":"%s","parent_id":"%s","subreddit":"s"}\n'
    rows = [
        ("a", "ann", "hi", "t3_x"),
        ("b", "bo", "u/ann u/cy", "t1_a"),
        ("c", "bo", "so", "t1_a"),
    ]
    write("t.jsonl", "".join(comment % row for row in rows))
    found = tweetgraph.rows(f"network t.jsonl --kind all {where} {split_every(60)}")
    assert found == [["bo", "ann", "2"], ["bo", "cy", "1"]]


@anywhere
def test_topics_finds_the_planted_words_with_the_papers_scores(tweetgraph, where):
    rng, posts = random.Random(3), []
    planted = {camp: [f"{camp}{n}x" for n in range(4)] for camp in ("red", "blue", "green")}
    for camp in rng.choices(list(planted), [3, 2, 1], k=1500):
        other = camp if rng.random() < 0.95 else rng.choice(list(planted))
        words = rng.choices([f"usual{n}" for n in range(40)], k=6) + rng.choices(planted[camp])
        words += rng.choices(planted[other])
        text = f"@{other}_{rng.randrange(15)} {' '.join(words)}"
        posts.append((f"{camp}_{rng.randrange(15)}", text))
    write_posts(posts, "username,text")
    rows = tweetgraph.rows(f"topics t.csv --terms 4 {where} {split_every(40_000)}")
    assert {(row[0], row[1]) for row in rows} == {
        (f"{camp}_0", word) for camp, words in planted.items() for word in words
    }

    tweetgraph.ok("network t.csv --kind all -o n.tsv")
    label = dict(tweetgraph.rows("communities n.tsv --weighted"))
    counts = Counter((label[user], word) for user, text in posts for word in text.split()[1:])
    total = counts.total()
    for camp, word, count, score in rows:
        size = sum(n for (own, _), n in counts.items() if own == camp)
        others = sum(n for (own, term), n in counts.items() if term == word and own != camp)
        prior = 500 * (counts[camp, word] + others) / total
        here, there = counts[camp, word] + prior, others + prior
        odds = math.log(here / (size + 500 - here)) - math.log(there / (total - size + 500 - there))
        expected = odds / math.sqrt(1 / here + 1 / there)
        assert (int(count), float(score)) == (counts[camp, word], pytest.approx(expected))
