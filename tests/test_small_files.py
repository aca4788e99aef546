"""Small files share their detection and their chunks, and no answer or fault shows it."""

import gzip
import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tweetgraph as tg
from tests.support import read_back, split_every, write, write_edges
from tweetgraph.graph import load
from tweetgraph.sources import tasks
from tweetgraph.text import tweets

POSTS = pd.DataFrame({"id": range(120), "text": [f'tea,\n"number" {n}' for n in range(120)]})


def as_document(rows, path):
    write(path, json.dumps(rows.to_dict("records"), indent=2))


WRITERS = {
    ".csv": lambda rows, path: rows.to_csv(path, index=False),
    ".windows.csv": lambda rows, path: rows.to_csv(path, index=False, lineterminator="\r\r\n"),
    ".csv.gz": lambda rows, path: rows.to_csv(path, index=False),
    ".jsonl": lambda rows, path: rows.to_json(path, orient="records", lines=True),
    ".jsonl.gz": lambda rows, path: rows.to_json(path, orient="records", lines=True),
    ".json": as_document,
    ".parquet": lambda rows, path: rows.to_parquet(path, index=False),
    ".orc": lambda rows, path: rows.reset_index(drop=True).to_orc(path),
}


def write_posts(suffix):
    """Four to a file, of which the last comes again in the next."""
    Path("in").mkdir()
    for start in range(0, len(POSTS), 3):
        WRITERS[suffix](POSTS[start : start + 4], f"in/{start:03}{suffix}")


@pytest.mark.parametrize("suffix", WRITERS)
def test_posts_share_a_chunk_and_keep_their_order(tweetgraph, monkeypatch, suffix):
    write_posts(suffix)
    monkeypatch.setattr(tasks, "parse_split", None)
    found = tg.read_tweets("in")
    assert found.text.tolist() == POSTS.text.tolist()
    assert tg.totals(found)["repeats"] == 39


@pytest.mark.parametrize("suffix", [".csv", ".jsonl.gz", ".json", ".parquet"])
@pytest.mark.parametrize("size", [1500, 20_000])
def test_repeats_are_found_between_shared_chunks(tweetgraph, suffix, size):
    write_posts(suffix)
    assert tweetgraph.values(f"wordcount in {split_every(size)}")["tea,"] == len(POSTS)


def test_posts_with_one_header_are_not_all_detected(tweetgraph, monkeypatch):
    looked_at, detect = [], tweets.detect_posts
    monkeypatch.setattr(tweets, "detect_posts", lambda *args: looked_at.append(1) or detect(*args))
    write_posts(".csv")
    write("in/200.csv", "text,id\ncake,7\n")
    assert tg.read_tweets("in").text.tolist() == [*POSTS.text, "cake"]
    assert len(looked_at) == 21


@pytest.mark.parametrize(
    ("suffix", "content", "fault"),
    [
        (".csv", b"id,text\n1,a\n2,th\xe9\n", ", line 3: this is not UTF-8"),
        (".json", b'[\n{"text": "a"},\n{"text": }]', ", line 3: this is not JSON"),
        (".json", b'[\n{"text": "a"}' + b"\n," * 300 + b'"\xe9"]', ", line 302: this is not UTF-8"),
        (".jsonl.gz", gzip.compress(b'{"id": 1, "text": "a"}\n{"te'), ", line 2: this is not JSON"),
        (".jsonl.gz", gzip.compress(b'{"id": 1, "text": "a"}\n' * 9000)[:-9], " is cut short"),
    ],
    ids=["encoding", "syntax", "late encoding", "packed", "truncated"],
)
def test_a_fault_among_posts_has_its_file_and_line(tweetgraph, suffix, content, fault):
    write_posts(suffix)
    write(f"in/090{suffix}", content)
    assert f"in/090{suffix}{fault}" in tweetgraph.refusal("wordcount in")


def test_documents_of_other_shapes_keep_their_places(tweetgraph):
    values = [[{"text": "a"}], {"text": "b"}, [], {"data": [{"text": "c"}]}, [{"text": "d"}]]
    for number, value in enumerate(values):
        write(f"in/{number}.json", json.dumps(value, indent=1))
    write("in/2-empty.json", "")
    assert tg.read_tweets("in", format="json").text.tolist() == list("abcd")


def test_a_file_that_only_looks_small_is_read_whole(tweetgraph):
    write_posts(".jsonl.gz")
    write("in/090-long.jsonl.gz", gzip.compress(b'{"id": null, "text": "cake"}\n' * 200_000))
    counts = tweetgraph.values("wordcount in")
    assert (counts["cake"], counts["tea,"]) == (200_000, len(POSTS))


def test_a_row_keeps_its_number_after_groups_that_shared_a_chunk(tweetgraph):
    Path("in").mkdir()
    edges = pa.table({"src": range(300), "dst": [*range(290), None, *range(9)]})
    pq.write_table(edges[:10], "in/a.parquet")
    pq.write_table(edges, "in/b.parquet", row_group_size=10)
    assert "in/b.parquet, row 291:" in tweetgraph.refusal(f"degrees in {split_every(4000)}")


def test_parts_of_a_table_of_edges_share_a_chunk(tweetgraph, monkeypatch):
    Path("in").mkdir()
    for size in range(1, 6):
        pq.write_table(pa.table({"src": [f"u{size}"] * size, "dst": ["bo"] * size}), f"in/{size}")
    monkeypatch.setattr(tasks, "parse_split", None)
    assert tweetgraph.values("degrees in --keep-duplicates", 2) == {"bo": 0} | {
        f"u{size}": size for size in range(1, 6)
    }


def test_files_whose_rows_are_counted_are_judged_alone(tweetgraph):
    for name in "ab":
        write_edges([(3, 4), (1, 2), (2, 3), (3, 1), (1, 3)], f"counted/{name}.txt")
        write(f"dimacs/{name}.col", "p edge 3 2\ne 1 2\ne 2 3\n")
    assert "could count the users" in tweetgraph.refusal("degrees counted")
    assert read_back("dimacs")[0] == {"1", "2", "3"}


class TestEdges:
    @pytest.fixture(autouse=True)
    def files(self, tweetgraph):
        for n in range(300):
            write(f"in/{n:03}.csv", f"\ufeffsrc,dst\r\nu{n},u{n + 1}")

    def test_they_share_a_chunk(self, tweetgraph, monkeypatch):
        monkeypatch.setattr(tasks, "parse_split", None)
        assert read_back("in")[1] == {(f"u{n}", f"u{n + 1}"): 1 for n in range(300)}

    def test_a_fault_still_has_its_file_and_line(self, tweetgraph):
        write("in/150.csv", "src,dst\nann,bo\ncy,\n")
        assert "in/150.csv, line 3:" in tweetgraph.refusal("degrees in")

    @pytest.mark.parametrize("user", ["ann", 'a"nn'], ids=["odd quotes", "even quotes"])
    def test_a_quote_does_not_run_on_into_the_next(self, tweetgraph, user):
        write("in/150.csv", f'src,dst\n{user},bo\ncy,"di\n')
        write("in/151.csv", f'src,dst\ned"\n{user},cy\n')
        assert "in/150.csv, line 3:" in tweetgraph.refusal("degrees in")


def write_pieces(text_of, suffix):
    for number in range(40):
        write(f"in/{number:02}{suffix}", text_of(10**9 + number, 2 * 10**9))
    return {(str(10**9 + number), str(2 * 10**9)) for number in range(40)}


@pytest.mark.parametrize(
    ("text_of", "suffix"),
    [
        (lambda src, dst: f"dst,src\n{dst},{src}\n", ".csv"),
        (lambda src, dst: f"{src} {dst}\n", ".txt"),
        (lambda src, dst: json.dumps({"dst": dst, "src": src}) + "\n", ".jsonl"),
    ],
    ids=["header", "bare", "json"],
)
def test_pieces_of_one_table_are_not_all_detected(tweetgraph, monkeypatch, text_of, suffix):
    looked_at, detect = [], load.edge_layout
    monkeypatch.setattr(load, "edge_layout", lambda *args: looked_at.append(1) or detect(*args))
    follows = write_pieces(text_of, suffix)
    assert set(read_back("in")[1]) == follows
    assert len(looked_at) == 20


def test_a_late_piece_keeps_its_own_header_and_its_own_faults(tweetgraph):
    follows = write_pieces(lambda src, dst: f"src,dst\n{src},{dst}\n", ".csv")
    write("in/50.csv", "dst,src\n1,2\n")
    assert set(read_back("in")[1]) == {*follows, ("2", "1")}
    write("in/60.csv", "src,dst\n1,2\n3\n")
    assert "60.csv, line 3" in tweetgraph.refusal("degrees in")


def test_a_late_piece_that_may_start_with_its_counts_is_still_doubted(tweetgraph):
    write_pieces(lambda src, dst: f"{src} {dst}\n", ".txt")
    write_edges([(3, 4), (1, 2), (2, 3), (3, 1), (1, 3)], "in/50.txt")
    assert "could count the users" in tweetgraph.refusal("degrees in")
